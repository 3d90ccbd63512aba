/// \file
/// ConjugatePrior(family, count, totals): the distribution on the natural parameters η of an
/// exponential family whose density is proportional to exp(η · totals − count × A(η)). It is the
/// posterior from a flat prior and `count` observations whose sufficient statistics add up to
/// `totals`. It works in `double`.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include <conjugate/distributions/detail/natural_distribution.hpp>
#include <conjugate/distributions/detail/points.hpp>

namespace conjugate {

namespace detail {

/// What the priors on one parameter and on two have in common.
template <NaturalFamily F>
class NaturalPrior {
  using Point = NaturalPoint<F>;

 public:
  static constexpr std::string_view name = "ConjugatePrior";

  /// Throws if the distribution is improper.
  template <Number N>
  NaturalPrior(const F& family, N count, const Point& totals)
      : natural_{name, family, require_nonnegative<double>(name, "count", count),
                 require_totals(totals)} {}

  [[nodiscard]] const F& family() const& noexcept { return natural_.density.family; }
  [[nodiscard]] F family() const&& { return natural_.density.family; }
  [[nodiscard]] double count() const noexcept { return natural_.density.count; }
  [[nodiscard]] Point totals() const noexcept { return natural_.density.totals; }

  /// The log of the normalising constant.
  [[nodiscard]] double log_normalizer() const noexcept { return natural_.log_normalizer; }

  [[nodiscard]] Point mode() const {
    return count() > 0 ? natural_.density.precise_mode(name) : natural_.mode;
  }
  [[nodiscard]] double entropy() const { return natural_.entropy(); }

  [[nodiscard]] Fields<Field<"family", F>, Field<"count", double>, Field<"totals", Point>> fields()
      const {
    return {family(), natural_.density.count, natural_.density.totals};
  }

 protected:
  friend DistributionAccess;

  [[nodiscard]] const NaturalDistribution<F>& natural() const noexcept { return natural_; }

 private:
  static Point require_totals(Point totals) {
    for (std::size_t i = 0; i < natural_size<F>; ++i) {
      check_finite(part_of(totals, i)).in("total").at(static_cast<std::int64_t>(i)).require(name);
    }
    return totals;
  }

  NaturalDistribution<F> natural_;
};

}  // namespace detail

/// With one parameter it is a continuous univariate distribution.
template <NaturalFamily F>
class ConjugatePrior : public detail::NaturalPrior<F>,
                       public detail::Continuous<ConjugatePrior<F>, double> {
 public:
  template <Number N>
  ConjugatePrior(const F& family, N count, double total)
      : detail::NaturalPrior<F>{family, count, total} {}

  [[nodiscard]] Interval<double> support() const {
    return {transform().range().lower, transform().range().upper};
  }
  [[nodiscard]] double mean() const { return this->natural().mean(0); }
  [[nodiscard]] double variance() const { return this->natural().covariance(0, 0); }

 private:
  friend detail::DistributionAccess;
  static constexpr bool costly_quantiles = true;

  [[nodiscard]] detail::NaturalCoordinate<F> transform() const noexcept {
    return {&this->natural(), 0};
  }
};

template <NaturalFamily F>
class ConjugateMarginal;

template <NaturalFamily F>
  requires(detail::natural_size<F> == 2)
class ConjugatePrior<F> : public detail::NaturalPrior<F> {
 public:
  using real_type = double;
  using value_type = std::array<double, 2>;

  template <Number N>
  ConjugatePrior(const F& family, N count, const value_type& totals)
      : detail::NaturalPrior<F>{family, count, totals} {}

  template <std::integral Index>
  [[nodiscard]] ConjugateMarginal<F> marginal(Index index) const {
    return {*this, index};
  }

  template <NumberRange Point = value_type>
  [[nodiscard]] double log_pdf(Point&& point) const {
    value_type both{};
    detail::read_point(this->name, point, both);
    return this->natural().log_pdf(both);
  }

  template <NumberRange Point = value_type>
  [[nodiscard]] double pdf(Point&& point) const {
    return std::exp(log_pdf(point));
  }

  [[nodiscard]] value_type mean() const {
    return {this->natural().mean(0), this->natural().mean(1)};
  }
  [[nodiscard]] value_type variance() const {
    return {this->natural().covariance(0, 0), this->natural().covariance(1, 1)};
  }

  [[nodiscard]] std::array<value_type, 2> covariance() const {
    const value_type diagonal = variance();
    const double cross = this->natural().covariance(0, 1);
    return {value_type{diagonal[0], cross}, value_type{cross, diagonal[1]}};
  }

  /// The first parameter from its marginal, and then the second given the first.
  template <RandomGenerator Generator>
  value_type sample(Generator& generator) const {
    detail::Variates source{generator};
    const detail::NaturalDensity<F>& density = this->natural().density;
    const double x = detail::NaturalCoordinate<F>{&this->natural(), 0}.draw(source);
    const auto given = [&, log_total = density.log_slice(density, 0, x)](double y) -> double {
      return density({x, y}) - log_total;
    };
    return {x, detail::log_concave_variate(source, given, density.range(1))};
  }
};

template <NaturalFamily F, Number N>
ConjugatePrior(F, N, detail::NaturalPoint<F>) -> ConjugatePrior<F>;

/// The distribution of one of the two parameters of a `ConjugatePrior`.
template <NaturalFamily F>
class ConjugateMarginal : public detail::Continuous<ConjugateMarginal<F>, double> {
 public:
  static constexpr std::string_view name = "ConjugateMarginal";

  template <std::integral Index>
  ConjugateMarginal(const ConjugatePrior<F>& joint, Index index)
      : joint_{joint}, index_{static_cast<std::size_t>(detail::require_index(name, index, 2))} {}

  [[nodiscard]] Fields<Field<"joint", ConjugatePrior<F>>, Field<"index", std::size_t>> fields()
      const {
    return {joint_, index_};
  }

  [[nodiscard]] Interval<double> support() const {
    return {transform().range().lower, transform().range().upper};
  }
  [[nodiscard]] double mean() const { return transform().joint->mean(index_); }
  [[nodiscard]] double variance() const { return transform().joint->covariance(index_, index_); }
  [[nodiscard]] double mode() const {
    return detail::highest_point<double>(
        [this](double x) -> double { return transform().noisy_log_density(x); },
        transform().range());
  }

 private:
  friend detail::DistributionAccess;
  static constexpr bool costly_quantiles = true;

  [[nodiscard]] detail::NaturalCoordinate<F> transform() const noexcept {
    return {&detail::DistributionAccess::natural_distribution(joint_), index_};
  }

  ConjugatePrior<F> joint_;
  std::size_t index_;
};

/// KL(p ‖ q). The log densities differ by what is linear in η and in A(η).
template <NaturalFamily F>
double kl_divergence(const ConjugatePrior<F>& p, const ConjugatePrior<F>& q) {
  using Access = detail::DistributionAccess;
  return std::max(0.0, Access::natural_distribution(p).average(
                           [&](const detail::NaturalPoint<F>& point) -> double {
                             return Access::natural_distribution(p).log_pdf(point) -
                                    Access::natural_distribution(q).log_pdf(point);
                           }));
}

}  // namespace conjugate
