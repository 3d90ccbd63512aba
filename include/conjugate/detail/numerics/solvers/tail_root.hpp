/// \file
/// A quantile by root finding, from the tail probabilities alone.
#pragma once

#include <algorithm>
#include <concepts>

#include <conjugate/detail/numerics/solvers/maximum.hpp>
#include <conjugate/detail/numerics/solvers/roots.hpp>
#include <conjugate/detail/numerics/special/tail.hpp>

namespace conjugate::detail {

/// The x at which `tail(x)` equals the level. The search runs on the unconstrained scale, where log
/// tails are nearly linear.
template <std::floating_point Real, std::invocable<Real> TailAt>
Real solve_tail(TailAt tail, UnconstrainingTransform<Real> range, TailProbability<Real> level) {
  const Real sign = level.side == Side::lower ? 1 : -1;
  const auto excess = [&](Real x) -> Real {
    if (x <= range.lower || x >= range.upper) {
      return x <= range.lower ? -1000 : 1000;
    }
    const Real log_excess = std::max(tail(x).log_mass_over(level.side, level.mass), Real{-1e300});
    return sign * std::asinh(log_excess);
  };
  const auto transformed = [&](Real u) -> Real { return excess(range.point(u)); };
  // A point near 0 on the whole line has digits beyond those of u + 1.
  const bool has_end = is_finite(range.lower) || is_finite(range.upper);
  const Real reach = has_end ? range.reach() : Real{1e20};
  const Real u = RootFinder<Real>{transformed, has_end ? Real{1} : Real{0}}.from(0, reach).place();
  const Real x = range.point(u);
  // The unconstrained scale stops short of the last numbers, and is coarse near 0 if the ends are
  // not.
  if (magnitude(u) >= reach) {
    return u > 0 ? solve_between(excess, x, range.upper) : solve_between(excess, range.lower, x);
  }
  const bool is_coarse =
      has_end && 1024 * magnitude(x) < std::min(magnitude(range.lower), magnitude(range.upper));
  return is_coarse ? solve_between(excess, range.lower, range.upper) : x;
}

}  // namespace conjugate::detail
