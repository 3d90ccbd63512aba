/// \file
/// ConjugatePredictive(prior): the distribution of an observation of an exponential family, whose
/// parameters follow a `ConjugatePrior`. Each density is one quadrature. It has tails and draws if
/// the family has a `distribution`, and quantiles if that is continuous.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <optional>
#include <string_view>
#include <utility>

#include <conjugate/distributions/derived/conjugate_prior.hpp>

namespace conjugate {

namespace detail {

template <NaturalFamily F>
using FamilyMember =
    decltype(std::declval<const F&>().distribution(std::declval<NaturalPoint<F>>()));

template <class F>
concept HasMembers = ScalarDistribution<FamilyMember<F>>;

template <class F>
concept HasContinuousMembers = ContinuousDistribution<FamilyMember<F>>;

}  // namespace detail

template <NaturalFamily F>
class ConjugatePredictive {
 public:
  static constexpr std::string_view name = "ConjugatePredictive";
  using real_type = double;
  using value_type = double;

  explicit ConjugatePredictive(const ConjugatePrior<F>& parameters) : parameters_{parameters} {}

  [[nodiscard]] const ConjugatePrior<F>& parameters() const& noexcept { return parameters_; }
  [[nodiscard]] ConjugatePrior<F> parameters() const&& { return parameters_; }
  [[nodiscard]] Fields<Field<"parameters", ConjugatePrior<F>>> fields() const {
    return {parameters_};
  }

  [[nodiscard]] double log_pdf(double x) const {
    detail::check_point(x).in("x").require(name);
    const F& family = parameters_.family();
    if (!detail::check_observation(family, x)) {
      return -detail::plus_infinity<double>();
    }
    const detail::NaturalDensity<F> one{family, 1, family.statistic(x)};
    const double log_mean = log_average(one);
    require_in_range(detail::is_finite(log_mean), x);
    return family.log_base_measure(x) + log_mean;
  }

  [[nodiscard]] double pdf(double x) const { return std::exp(log_pdf(x)); }

  [[nodiscard]] Interval<double> support() const
    requires detail::HasMembers<F>
  {
    const auto [lower, upper] = parameters_.family().distribution(inner_point()).support();
    return {static_cast<double>(lower), static_cast<double>(upper)};
  }

  [[nodiscard]] double cdf(double x) const
    requires detail::HasMembers<F>
  {
    return tail(x).mass(detail::Side::lower);
  }
  [[nodiscard]] double sf(double x) const
    requires detail::HasMembers<F>
  {
    return tail(x).mass(detail::Side::upper);
  }
  [[nodiscard]] double log_cdf(double x) const
    requires detail::HasMembers<F>
  {
    return tail(x).log_mass(detail::Side::lower);
  }
  [[nodiscard]] double log_sf(double x) const
    requires detail::HasMembers<F>
  {
    return tail(x).log_mass(detail::Side::upper);
  }
  [[nodiscard]] double quantile(double p) const
    requires detail::HasContinuousMembers<F>
  {
    return at_level(detail::Side::lower, p);
  }
  [[nodiscard]] double upper_quantile(double p) const
    requires detail::HasContinuousMembers<F>
  {
    return at_level(detail::Side::upper, p);
  }

  template <RandomGenerator Generator>
    requires detail::HasMembers<F>
  double sample(Generator& generator) const {
    return static_cast<double>(
        parameters_.family().distribution(parameters_.sample(generator)).sample(generator));
  }

 private:
  friend detail::DistributionAccess;
  static constexpr bool costly_quantiles = true;
  using Point = detail::NaturalPoint<F>;

  [[nodiscard]] const detail::NaturalDistribution<F>& natural() const noexcept {
    return detail::DistributionAccess::natural_distribution(parameters_);
  }

  [[nodiscard]] Point inner_point() const {
    return natural().density.at(0, natural().density.range(0).point(0),
                                natural().density.range(1).point(0));
  }

  static void require_in_range(bool holds, double x) {
    detail::refuse_if(!holds, name, "x", x,
                      "the result there depends on parameters beyond the limit of a double");
  }

  /// log E[exp(log_f(η))].
  template <std::invocable<Point> Function>
  [[nodiscard]] double log_average(Function log_f) const {
    natural().require_digits();
    const detail::NaturalDensity<F>& density = natural().density;
    const auto log_term = [&](const Point& point) -> double {
      return density(point) + log_f(point);
    };
    return density.log_mass(log_term) - natural().log_normalizer;
  }

  struct ClampedTail {
    double log_mass;
    bool is_exact;  // whether the points that were moved add nothing to it
  };

  /// The search for a peak goes far outside the prior's mass, and beyond a distribution's limits.
  /// So the size of each parameter is clamped to a range.
  [[nodiscard]] ClampedTail clamped_tail(Interval<double> sizes, double x,
                                         detail::Side side) const {
    double log_moved = -detail::plus_infinity<double>();  // the most, for a unit of log |η|
    const double result = log_average([&](const Point& point) -> double {
      Point clamped = point;
      double log_volume = 0;
      for (std::size_t i = 0; i < detail::natural_size<F>; ++i) {
        double& eta = detail::part_of(clamped, i);
        log_volume += std::log(detail::magnitude(eta));
        eta = std::copysign(std::clamp(detail::magnitude(eta), sizes.lower, sizes.upper), eta);
      }
      const auto member = parameters_.family().distribution(clamped);
      const double log_mass = side == detail::Side::lower ? member.log_cdf(x) : member.log_sf(x);
      if (clamped != point) {
        log_moved = std::max(log_moved, natural().density(point) + log_volume + log_mass);
      }
      return log_mass;
    });
    const double log_share = log_moved - natural().log_normalizer - result;
    return {std::min(result, 0.0),
            detail::is_finite(result) && log_share < -25 - 1e-9 * detail::magnitude(result)};
  }

  /// Nothing if it depends on parameters that are out of range.
  [[nodiscard]] std::optional<double> log_tail(double x, detail::Side side) const {
    constexpr double widest = detail::natural_size<F> == 1 ? 1e299 : 1e150;  // ratios stay in range
    const ClampedTail usual = clamped_tail({1e-90, 1e90}, x, side);
    if (usual.is_exact) {
      return usual.log_mass;
    }
    // Rounding hides where so small a mass lies, but not whether the range matters to its log.
    if (detail::is_finite(usual.log_mass) && usual.log_mass < -1e9 &&
        detail::magnitude(clamped_tail({1e-80, widest}, x, side).log_mass / usual.log_mass - 1) <
            1e-9) {
      return usual.log_mass;
    }
    const ClampedTail wide = clamped_tail({1 / widest, widest}, x, side);
    return wide.is_exact ? std::optional{wide.log_mass} : std::nullopt;
  }

  /// A tail that depends on parameters out of range is given as 0, and clears `is_known`.
  [[nodiscard]] detail::Tail<double> tail(double x, bool& is_known) const {
    const auto [lower, upper] = support();
    constexpr bool is_continuous = detail::HasContinuousMembers<F>;
    if (x < lower || (is_continuous && x == lower)) {
      return {detail::Side::lower, 0};
    }
    // Counts with no bound go on beyond the last integer.
    if (x >= upper && (is_continuous || upper < 0x1p63 || !detail::is_finite(x))) {
      return {detail::Side::upper, 0};
    }
    const auto log_mass = [&](detail::Side side) -> double {
      const std::optional<double> result = log_tail(x, side);
      is_known = is_known && result.has_value();
      return result.value_or(-detail::plus_infinity<double>());
    };
    return detail::precise_tail(log_mass, std::log(0.99));
  }

  [[nodiscard]] detail::Tail<double> tail(double x) const {
    detail::check_point(x).in("x").require(name);
    bool is_known = true;
    const detail::Tail<double> result = tail(x, is_known);
    require_in_range(is_known, x);
    return result;
  }

  [[nodiscard]] double at_level(detail::Side side, double p) const {
    const auto level =
        detail::TailProbability<double>{side, detail::require_probability<double>(name, "p", p)}
            .smaller();
    const auto [lower, upper] = support();
    if (level.mass == 0) {
      return level.side == detail::Side::lower ? lower : upper;
    }
    // The search may overshoot to where the tails are unknown, but must not end there.
    bool is_known = true;
    const auto x = detail::solve_tail<double>(
        [&](double point) -> detail::Tail<double> { return tail(point, is_known); }, {lower, upper},
        level);
    require_in_range(
        is_known || detail::magnitude(tail(x).log_mass_over(level.side, level.mass)) < 1e-6, x);
    return x;
  }

  ConjugatePrior<F> parameters_;
};

}  // namespace conjugate
