/// \file
/// Tails that are heavier than any power, such as those of a log-t. The expectation of any power of
/// x then diverges, though often only at probabilities that no quadrature reaches.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <functional>
#include <limits>
#include <string_view>

#include <conjugate/detail/numerics/special/tail.hpp>
#include <conjugate/detail/support/failure.hpp>
#include <conjugate/distributions/concepts.hpp>
#include <conjugate/distributions/detail/mixture/left_out_tails.hpp>

namespace conjugate::detail {

/// Whether a distribution that is bounded below states that its mean is infinite.
template <class D, class Real = typename D::real_type>
bool has_infinite_mean([[maybe_unused]] const D& d) {
  check_optional_members<D, Real>();
  if constexpr (ContinuousDistribution<D> && requires { d.mean(); }) {
    return is_finite(d.support().lower) && !is_finite(d.support().upper) && !is_finite(d.mean());
  } else {
    return false;
  }
}

/// The slopes of `log_g(x)` against log x, over the last two quarters of a range of log x. They are
/// equal for a power, and the second is about 0.7 of the first for a power of log x.
template <std::floating_point Real, std::invocable<Real> Function>
std::array<Real, 2> log_log_slopes(Function log_g, Real from, Real to) {
  const Real step = (to - from) / 4;
  const Real middle = log_g(std::exp(to - step));
  return {(middle - log_g(std::exp(to - 2 * step))) / step, (log_g(std::exp(to)) - middle) / step};
}

/// The power of x as which |f| grows: 0 if it grows more slowly than any, and +∞ if it overflows
/// even at the start of the range.
template <std::floating_point Real, std::invocable<Real> Function>
Real growth_order(Function f, Real from, Real to) {
  for (int halvings = 0; halvings < 4; ++halvings, to = (from + to) / 2) {
    if (is_finite(f(std::exp(to)))) {
      const auto [inner, outer] =
          log_log_slopes<Real>([&](Real x) -> Real { return std::log(magnitude(f(x))); }, from, to);
      return is_finite(inner + outer) && outer > std::max(Real{0.9F} * inner, Real{1e-5F}) ? outer
                                                                                           : 0;
    }
  }
  return is_nan(f(std::exp(to))) ? 0 : plus_infinity<Real>();
}

/// The `growth_order` of f towards an end of the support, in 1/distance if that end is finite.
template <ContinuousDistribution D, class Function, class Value = typename D::value_type>
double growth_order(const D& d, Function& f, Side side) {
  const auto lower = static_cast<double>(d.support().lower);
  const auto upper = static_cast<double>(d.support().upper);
  const double end = side == Side::lower ? lower : upper;
  const double sign = side == Side::lower ? -1 : 1;
  const auto outwards = [&](double y) -> double {
    const double x = is_finite(end) ? end - sign / y : sign * y;
    return x > lower && x < upper ? static_cast<double>(std::invoke(f, static_cast<Value>(x))) : 0;
  };
  const double to = std::same_as<Value, float> ? 80 : 600;
  return growth_order(outwards, 0.0, is_finite(end) && end != 0 ? 30 : to);
}

/// What the tail on the side of `sign` adds to a finite quadrature of E[f(X)]: 0, or ±∞ if the mean
/// is infinite and f grows at least linearly. It throws for any other power under such a tail.
template <ContinuousDistribution D, class Function, class Real = typename D::real_type>
Real far_tail_term(std::string_view context, const D& d, Function& f, Exactly<Real> sign) {
  const Real from = std::log(std::max(magnitude(d.quantile(Real{0.5})), Real{1}));
  const Real to = Real{0.96F} * std::log(std::numeric_limits<Real>::max());
  const auto [inner, outer] = log_log_slopes<Real>(
      [&](Real x) -> Real { return sign > 0 ? -d.log_sf(x) : -d.log_cdf(-x); }, from, to);
  if (from > to - 1 || !is_finite(inner + outer) || outer >= 2 * inner) {
    return 0;  // lighter than a log-normal tail
  }
  const bool flattens = outer < Real{0.98F} * inner;
  const bool has_no_mean = (flattens || outer > Real{1.01F}) && has_infinite_mean(d);
  const auto outwards = [&](Real x) -> Real { return static_cast<Real>(std::invoke(f, sign * x)); };
  const Real order = flattens || has_no_mean ? growth_order(outwards, from, to) : 0;
  if (order > 0 && !(has_no_mean && order > Real{0.9999F})) {
    refuse(context,
           "the function grows as a power of x, and the tail is heavier than any power, so the "
           "result depends on values beyond the limit of the real type");
  }
  return order > 0 ? std::copysign(plus_infinity<Real>(), outwards(std::exp((from + to) / 2))) : 0;
}

/// Throws if f grows too fast for the tails that a quadrature has left out.
template <ScalarDistribution D, class Function, class Value = typename D::value_type>
void require_slow_growth(std::string_view context, const D& d, Function& f) {
  LeftOutTails tails = d.left_out_tails();
  // The limit of a mixture of counts may have too heavy a tail to be summed.
  if constexpr (DiscreteDistribution<D> && requires { limit_of(d)->variance(); }) {
    if (limit_of(d) != nullptr && !is_finite(limit_of(d)->variance())) {
      tails.variance = Convergence::infinite;
      tails.mean = is_finite(limit_of(d)->mean()) ? tails.mean : Convergence::infinite;
    }
  }
  if (tails.variance == Convergence::finite) {
    return;
  }
  const double to = 0.9 * std::log(static_cast<double>(std::numeric_limits<Value>::max()));
  for (const double sign : std::array{d.support().lower < 0 ? -1.0 : 1.0, 1.0}) {
    const auto outwards = [&](double x) -> double {
      return static_cast<double>(std::invoke(f, static_cast<Value>(sign * x)));
    };
    if (growth_order(outwards, 0.0, to) > (tails.mean == Convergence::finite ? 1.001 : 0)) {
      checked_moment(context, "result", Convergence::unknown, 0.0);
    }
  }
}

/// `far_tail_term` for every unbounded tail of a distribution, or of its components.
template <ScalarDistribution D, class Function, class Real = typename D::real_type>
Real far_tail_terms(std::string_view context, const D& d, Function& f) {
  Real sum = 0;
  if constexpr (Mixed<D>) {
    for_each_component(d, [&](const auto& part, Real /*weight*/, Real /*log_weight*/) -> void {
      sum += far_tail_terms(context, part, f);
    });
  } else if constexpr (ContinuousDistribution<D>) {
    for (const Real end : std::array{d.support().lower, d.support().upper}) {
      sum += is_finite(end) ? 0 : far_tail_term(context, d, f, end > 0 ? 1 : -1);
    }
  }
  return sum;
}

}  // namespace conjugate::detail
