/// \file
/// The quantile of a mixture, which lies among those of its components.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <optional>

#include <conjugate/detail/numerics/solvers/integer_search.hpp>
#include <conjugate/detail/numerics/solvers/roots.hpp>
#include <conjugate/detail/numerics/special/log_sum.hpp>
#include <conjugate/detail/numerics/special/tail.hpp>
#include <conjugate/detail/support/double_double.hpp>
#include <conjugate/distributions/comparable.hpp>
#include <conjugate/distributions/concepts.hpp>

namespace conjugate::detail {

/// The least interval that holds `interval_of` each component.
template <class M, class Function, class Value = typename M::value_type>
Interval<Value> span_of(const M& mixture, Function interval_of) {
  std::optional<Interval<Value>> span;
  using Real = typename M::real_type;
  for_each_component(mixture, [&](const auto& d, Real /*weight*/, Real /*log_weight*/) -> void {
    const Interval<Value> own = interval_of(d);
    span = hull(own, span.value_or(own));
  });
  return span.value_or(Interval<Value>{});
}

/// A number with the sign of cdf(x) − p, where the level is p or 1 − p. Each component gives its
/// smaller tail, so the sign is right even between modes, where the cdf is flat to rounding.
template <class M, std::floating_point Real>
Real quantile_balance(const M& mixture, TailProbability<Real> level, typename M::value_type x) {
  LogSum<Real> surplus;
  LogSum<Real> deficit;
  DoubleDouble<Real> whole = level.side == Side::lower ? -level.mass : level.mass;
  for_each_component(mixture, [&](const auto& d, Real weight, Real log_weight) -> void {
    if (const Real below = d.log_cdf(x); below < -std::numbers::ln2_v<Real>) {
      surplus.add(log_weight + below);
      whole += level.side == Side::upper ? -weight : 0;
    } else {
      deficit.add(log_weight + d.log_sf(x));
      whole += level.side == Side::lower ? weight : 0;
    }
  });
  if (whole.value() != 0) {
    (whole.value() > 0 ? surplus : deficit).add(std::log(magnitude(whole.value())));
  }
  // Between the supports of two components, the quantile is the start of the gap.
  return is_finite(deficit.value()) ? std::asinh(surplus.value() - deficit.value()) : 1000;
}

/// The probability on one side of x, without the grid that keeps a public cdf monotone.
template <class D, std::floating_point Real>
Real tail_mass(const D& d, Real x, Side side) {
  if constexpr (requires { DistributionAccess::tail(d, x); }) {
    if (const auto [first, last] = d.support(); x > first && x < last) {
      return DistributionAccess::tail(d, x).mass(side);
    }
  }
  return side == Side::lower ? d.cdf(x) : d.sf(x);
}

/// A quantile of a mixture of many continuous components, in a few passes over them. A systematic
/// sample of them brackets it. There is none if that fails, or where the cdf is nearly flat.
template <class M, std::floating_point Real>
std::optional<Real> quantile_of_many(const M& mixture, TailProbability<Real> level) {
  constexpr int strata = 16;
  const Real sign = level.side == Side::lower ? 1 : -1;
  std::optional<Interval<Real>> span;
  Real due = level.mass;
  for_each_component(mixture, [&](const auto& d, Real weight, Real /*log_weight*/) -> void {
    due -= weight;
    if (due < 0 || weight > 0.5) {
      due = 1 / Real{strata};
      const Interval<Real> own{
          tail_quantile<Real>(d, {level.side, level.mass / 64}),
          tail_quantile<Real>(d, {level.side, std::min(2 * level.mass, Real{0.75})})};
      span = hull(hull(own, {own.upper, own.lower}),
                  span.value_or(Interval<Real>{own.lower, own.lower}));
    }
  });
  const Real negligible = epsilon<Real> * level.mass / static_cast<Real>(mixture.weights().size());
  const auto excess = [&](Real x) -> Real {
    DoubleDouble<Real> mass;
    for_each_component(mixture, [&](const auto& d, Real weight, Real /*log_weight*/) -> void {
      mass += weight > negligible ? weight * tail_mass(d, x, level.side) : 0;
    });
    const Real gap = std::log(std::max(mass.value() / level.mass, Real{1e-30}));
    return magnitude(gap) < 4 * epsilon<Real> ? 0 : sign * gap;
  };
  if (!span || !is_finite(span->upper - span->lower)) {
    return std::nullopt;
  }
  const auto [first, last] = mixture.support();
  Real x = solve_between<Real>(excess, span->lower, span->upper);
  if (x <= span->lower || x >= span->upper) {
    x = x <= span->lower ? solve_between<Real>(excess, first, x)
                         : solve_between<Real>(excess, x, last);
  }
  const Real step = std::min(span->upper - span->lower, x - first) / 1024;
  return is_finite(x) && step > 0 && excess(x - step) < Real{-1e-6} ? std::optional{x}
                                                                    : std::nullopt;
}

template <Side side, class M, std::floating_point Real, class Value = typename M::value_type>
Value mixture_quantile(const M& mixture, Real p) {
  if constexpr (std::same_as<Value, Real> && ContinuousDistribution<typename M::component_type>) {
    if (mixture.components().size() > few_components && std::min(p, 1 - p) > Real{1e-100}) {
      if (const auto x = quantile_of_many(mixture, TailProbability<Real>{side, p}.smaller())) {
        return *x;
      }
    }
  }
  const auto [first, last] = span_of(mixture, [p](const auto& d) -> Interval<Value> {
    if constexpr (side == Side::lower) {
      return Interval<Value>{d.quantile(p), d.quantile(p)};
    } else {
      return Interval<Value>{d.upper_quantile(p), d.upper_quantile(p)};
    }
  });
  const TailProbability<Real> level = TailProbability<Real>{side, p}.smaller();
  if (level.mass == 0 || first == last) {
    return level.side == Side::lower ? first : last;
  }
  const auto excess = [&](Value x) -> Real {
    if constexpr (ContinuousDistribution<typename M::component_type>) {
      return quantile_balance(mixture, level, x);
    } else if constexpr (side == Side::lower) {
      return mixture.cdf(x) - p;
    } else {
      return p - mixture.sf(x);
    }
  };
  if constexpr (std::integral<Value>) {
    return static_cast<Value>(
        least_count(first, last, first + (last - first) / 2, last - first,
                    [&](std::int64_t k) -> bool { return excess(static_cast<Value>(k)) >= 0; }));
  } else {
    return static_cast<Value>(solve_between<Real>(
        [&](Real x) -> Real { return excess(static_cast<Value>(x)); }, first, last));
  }
}

}  // namespace conjugate::detail
