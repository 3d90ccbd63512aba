/// \file
/// The distributions of factor × X + shift and of 1/X, which arise where a comparison has a plain
/// number on one side.
#pragma once

#include <algorithm>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/distributions/algorithms/expectation.hpp>
#include <conjugate/distributions/algorithms/regions.hpp>
#include <conjugate/distributions/comparable.hpp>
#include <conjugate/distributions/detail/breakpoints.hpp>
#include <conjugate/distributions/detail/continuous.hpp>

namespace conjugate {
namespace detail {

// These work in `Wide` where the distribution does, so a `float` one is not rounded on the way.

template <Comparable D, std::floating_point Real = Wide<RealOf<D>>>
Real wide_log_pdf(const D& d, Interval<Real> support, Real x) {
  if constexpr (requires { DistributionAccess::log_density(d, x); }) {
    if (x > support.lower && x < support.upper) {
      return DistributionAccess::log_density(d, x);
    }
  }
  return d.log_pdf(static_cast<RealOf<D>>(x));
}

template <Comparable D, std::floating_point Real = Wide<RealOf<D>>>
Tail<Real> wide_tail(const D& d, Interval<Real> support, Real x) {
  if (x <= support.lower || x >= support.upper) {
    return {x <= support.lower ? Side::lower : Side::upper, 0};
  }
  if constexpr (requires { DistributionAccess::tail(d, x); }) {
    return DistributionAccess::tail(d, x);
  } else {
    return precise_tail([&](Side side) -> Real { return log_tail(d, x, side); }, Real{-0.5});
  }
}

template <Comparable D, std::floating_point Real>
Real wide_quantile(const D& d, TailProbability<Real> level) {
  if constexpr (requires { DistributionAccess::inverse(d, level); }) {
    if (level.smaller().mass > 0) {
      return DistributionAccess::inverse(d, level.smaller());
    }
  }
  return tail_quantile(d, level);
}

}  // namespace detail

/// factor × X + shift.
template <Comparable D>
class Affine : public detail::Continuous<Affine<D>, detail::RealOf<D>> {
  using Real = detail::RealOf<D>;
  using Wide = detail::Wide<Real>;

 public:
  static constexpr std::string_view name = "Affine";

  template <Number F, Number S>
  Affine(D base, F factor, S shift)
      : base_{std::move(base)},
        factor_{detail::require_finite<Wide>(name, "factor", factor)},
        shift_{detail::require_finite<Wide>(name, "shift", shift)},
        domain_{detail::central_interval<Wide>(base_, 0)} {
    detail::refuse_if(factor_ == 0, name, "the factor is 0, so the result is a number for certain");
  }

  [[nodiscard]] const D& base() const& noexcept { return base_; }
  [[nodiscard]] D base() const&& { return base_; }
  [[nodiscard]] Wide factor() const noexcept { return factor_; }
  [[nodiscard]] Wide shift() const noexcept { return shift_; }
  [[nodiscard]] Fields<Field<"base", D>, Field<"factor", Wide>, Field<"shift", Wide>> fields()
      const {
    return {base_, factor_, shift_};
  }

  [[nodiscard]] Interval<Real> support() const noexcept {
    const auto [lower, upper] = std::minmax({forward(domain_.lower), forward(domain_.upper)});
    return {lower, upper};
  }

  [[nodiscard]] Real mean() const
    requires requires(const D& d) { d.mean(); }
  {
    return forward(base_.mean());
  }

  [[nodiscard]] Real variance() const {
    return static_cast<Real>(factor_ * factor_ * base_.variance());
  }

  [[nodiscard]] Real mode() const
    requires requires(const D& d) { d.mode(); }
  {
    return forward(base_.mode());
  }

  template <RandomGenerator Generator>
  Real sample(Generator& generator) const {
    return forward(base_.sample(generator));
  }

 private:
  friend detail::DistributionAccess;
  static constexpr bool costly_quantiles = detail::DistributionAccess::has_costly_quantiles<D>();

  [[nodiscard]] Real forward(Wide x) const noexcept {
    return static_cast<Real>(factor_ * x + shift_);
  }

  [[nodiscard]] Wide backward(Wide y) const noexcept { return (y - shift_) / factor_; }

  [[nodiscard]] Wide log_density(Wide y) const {
    return detail::wide_log_pdf(base_, domain_, backward(y)) - std::log(detail::magnitude(factor_));
  }

  [[nodiscard]] detail::Tail<Wide> tail(Wide y) const {
    const detail::Tail<Wide> own = detail::wide_tail(base_, domain_, backward(y));
    return factor_ > 0 ? own : own.flipped();
  }

  [[nodiscard]] Wide inverse(detail::TailProbability<Wide> level) const {
    return factor_ * detail::wide_quantile(base_, factor_ > 0 ? level : level.flipped()) + shift_;
  }

  [[nodiscard]] std::vector<Real> breakpoints() const
    requires detail::ListsBreakpoints<D>
  {
    std::vector<Real> points = detail::breakpoints_of(base_);
    std::ranges::transform(points, points.begin(), [this](Real x) -> Real { return forward(x); });
    detail::sort_distinct(points);
    return points;
  }

  D base_;
  Wide factor_;
  Wide shift_;
  Interval<Wide> domain_;
};

/// 1/X.
template <Comparable D>
class Reciprocal : public detail::Continuous<Reciprocal<D>, detail::RealOf<D>> {
  using Real = detail::RealOf<D>;
  using Wide = detail::Wide<Real>;
  using Side = detail::Side;

 public:
  static constexpr std::string_view name = "Reciprocal";

  explicit Reciprocal(D base)
      : base_{std::move(base)},
        domain_{detail::central_interval<Wide>(base_, 0)},
        at_zero_{detail::wide_tail(base_, domain_, Wide{0})} {}

  [[nodiscard]] const D& base() const& noexcept { return base_; }
  [[nodiscard]] D base() const&& { return base_; }
  [[nodiscard]] Fields<Field<"base", D>> fields() const { return {base_}; }

  [[nodiscard]] Interval<Real> support() const noexcept {
    const Real infinity = detail::plus_infinity<Real>();
    return {
        domain_.lower < 0 && domain_.upper >= 0 ? -infinity : static_cast<Real>(1 / domain_.upper),
        domain_.lower <= 0 && domain_.upper > 0 ? infinity : static_cast<Real>(1 / domain_.lower)};
  }

  [[nodiscard]] Real mean() const
    requires ContinuousDistribution<D>
  {
    detail::refuse_if(domain_.lower < 0 && domain_.upper > 0, "Quotient",
                      "there are no moments where the divisor may have either sign");
    return detail::defined_expectation(base_, [](Real x) -> Real { return 1 / x; });
  }

  [[nodiscard]] Real variance() const {
    const Real centre = mean();
    const auto square = [centre](Real x) -> Real { return (1 / x - centre) * (1 / x - centre); };
    return detail::is_finite(centre) ? detail::defined_expectation(base_, square)
                                     : detail::plus_infinity<Real>();
  }

  /// The highest mode.
  [[nodiscard]] Real mode() const { return detail::highest_mode(*this); }

  template <RandomGenerator Generator>
  Real sample(Generator& generator) const {
    return 1 / base_.sample(generator);
  }

 private:
  friend detail::DistributionAccess;
  static constexpr bool costly_quantiles = detail::DistributionAccess::has_costly_quantiles<D>();

  [[nodiscard]] Wide log_density(Wide y) const {
    y = std::copysign(std::max(detail::magnitude(y), Wide{1e-300}), y);
    return detail::wide_log_pdf(base_, domain_, 1 / y) - 2 * std::log(detail::magnitude(y));
  }

  /// 1/X is farther from 0 than y exactly when X is between 0 and 1/y.
  [[nodiscard]] detail::Tail<Wide> tail(Wide y) const {
    if (y == 0) {
      return at_zero_;
    }
    const Side outer = y > 0 ? Side::upper : Side::lower;
    const Side inner = detail::opposite(outer);
    const detail::Tail<Wide> own = detail::wide_tail(base_, domain_, 1 / y);
    if (at_zero_.mass(inner) == 0) {
      return own.flipped();
    }
    if (const Wide rest = at_zero_.mass(inner) + own.mass(outer); rest < Wide{0.5}) {
      return {inner, rest};
    }
    const Side small = at_zero_.mass(inner) < Wide{0.5} ? inner : outer;
    const Wide between = detail::magnitude(own.mass(small) - at_zero_.mass(small));
    if (between > Wide{1e-5} * at_zero_.mass(small)) {
      return {outer, between};
    }
    // The tails cancel, so it is by the midpoint rule.
    return {outer, 1 / detail::magnitude(y), detail::wide_log_pdf(base_, domain_, 1 / y / 2)};
  }

  [[nodiscard]] Wide inverse(detail::TailProbability<Wide> level) const {
    if (domain_.lower >= 0 || domain_.upper <= 0) {
      return 1 / detail::wide_quantile(base_, level.flipped());
    }
    return detail::solve_tail<Wide>([this](Wide y) -> detail::Tail<Wide> { return tail(y); },
                                    {support().lower, support().upper}, level);
  }

  /// A divisor of either sign gives a mode on each side of 0.
  [[nodiscard]] std::vector<Real> breakpoints() const { return detail::quantile_grid(*this); }

  D base_;
  Interval<Wide> domain_;
  detail::Tail<Wide> at_zero_;
};

}  // namespace conjugate
