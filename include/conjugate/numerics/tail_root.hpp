/// \file
/// The quantile of a law that has nothing but its tails.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <utility>

#include <boost/math/tools/toms748_solve.hpp>

#include <conjugate/numerics/boost_policy.hpp>
#include <conjugate/numerics/peak.hpp>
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
  std::pair<Real, Real> inner{0, excess(0)};
  const Real direction = inner.second > 0 ? -1 : 1;
  std::pair<Real, Real> outer{direction, excess(direction)};
  while (inner.second != 0 && outer.second * direction < 0) {
    if (magnitude(outer.first) >= range.reach()) {
      return direction > 0 ? range.upper : range.lower;
    }
    const Real next = direction * std::min(4 * magnitude(outer.first), range.reach());
    inner = std::exchange(outer, {next, excess(next)});
  }
  if (inner.second == 0) {
    return range.point(0);
  }
  const auto [low, high] = std::minmax(inner, outer);
  const auto close = [&](Real a, Real b) -> bool {
    const Real x = range.point(a);
    return magnitude(a - b) <= 2 * epsilon<Real> * magnitude(a) ||
           magnitude(x - range.point(b)) <= 4 * epsilon<Real> * magnitude(x);
  };
  std::uintmax_t rounds = 200;
  const auto root = boost::math::tools::toms748_solve(excess, low.first, high.first, low.second,
                                                      high.second, close, rounds, BoostPolicy{});
  return range.point((root.first + root.second) / 2);
}

}  // namespace conjugate::detail
