/// \file
/// ConjugatePredictive(prior): the distribution of an observation of an exponential family, whose
/// parameters follow a `ConjugatePrior`. Each density is one quadrature. It has tails and draws if
/// the family has a `distribution`, and quantiles if that is continuous.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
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
    return family.log_base_measure(x) + log_average(one);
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

  /// The search for a peak goes far outside the prior's mass, and beyond a distribution's limits.
  static Point within_limits(Point point) noexcept {
    for (std::size_t i = 0; i < detail::natural_size<F>; ++i) {
      double& eta = detail::part_of(point, i);
      eta = std::copysign(std::clamp(detail::magnitude(eta), 1e-90, 1e90), eta);
    }
    return point;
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

  [[nodiscard]] detail::Tail<double> tail(double x) const {
    detail::check_point(x).in("x").require(name);
    const auto log_mass = [&](detail::Side side) -> double {
      return std::min(0.0, log_average([&](Point point) -> double {
                        const auto member = parameters_.family().distribution(within_limits(point));
                        return side == detail::Side::lower ? member.log_cdf(x) : member.log_sf(x);
                      }));
    };
    return detail::precise_tail(log_mass, std::log(0.99));
  }

  [[nodiscard]] double at_level(detail::Side side, double p) const {
    const auto level =
        detail::TailProbability<double>{side, detail::require_probability<double>(name, "p", p)}
            .smaller();
    const auto [lower, upper] = support();
    if (level.mass == 0) {
      return level.side == detail::Side::lower ? lower : upper;
    }
    return detail::solve_tail<double>([this](double x) -> detail::Tail<double> { return tail(x); },
                                      {lower, upper}, level);
  }

  ConjugatePrior<F> parameters_;
};

}  // namespace conjugate
