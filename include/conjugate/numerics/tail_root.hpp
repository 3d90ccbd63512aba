/// \file
/// The quantile of a law that has nothing but its tails.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>

#include <conjugate/numerics/peak.hpp>
#include <conjugate/numerics/roots.hpp>
#include <conjugate/numerics/tail.hpp>

namespace conjugate::detail {

/// The point of the range at which `tail(x)` leaves the level. The search runs on the stretched
/// scale, where log tails are nearly straight.
template <std::floating_point Real, std::invocable<Real> TailAt>
Real solve_tail(TailAt tail, Stretch<Real> range, Level<Real> level) {
  const Real sign = level.side == Side::lower ? 1 : -1;
  const auto excess = [&](Real u) -> Real {
    const Real x = range.point(u);
    if (x <= range.lower || x >= range.upper) {
      return x <= range.lower ? -1000 : 1000;
    }
    const Real log_excess = std::max(tail(x).log_mass_over(level.side, level.mass), Real{-1e300});
    return sign * std::asinh(log_excess);
  };
  // A point near 0 on the whole line has digits beyond those of u + 1.
  const Real unit = is_finite(range.lower) || is_finite(range.upper) ? 1 : 0;
  const Real u = RootFinder<Real>{excess, unit}.from(0, range.reach()).place();
  if (magnitude(u) >= range.reach()) {
    return u > 0 ? range.upper : range.lower;
  }
  return range.point(u);
}

}  // namespace conjugate::detail
