/// \file
/// The quantile of a mixture, which lies among those of its components.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>

#include <conjugate/detail/numerics/solvers/integer_search.hpp>
#include <conjugate/detail/numerics/solvers/roots.hpp>
#include <conjugate/detail/numerics/special/log_sum.hpp>
#include <conjugate/detail/numerics/special/tail.hpp>
#include <conjugate/detail/support/double_double.hpp>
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

template <Side side, class M, std::floating_point Real, class Value = typename M::value_type>
Value mixture_quantile(const M& mixture, Real p) {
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
