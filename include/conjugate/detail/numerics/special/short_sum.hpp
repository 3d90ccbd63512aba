/// \file
/// The tail of a law on a few counts, by adding up its masses with twice the usual digits. The
/// result is correctly rounded, so a cdf that is exactly ½ comes out as ½.
#pragma once

#include <concepts>
#include <optional>

#include <conjugate/detail/numerics/special/tail.hpp>
#include <conjugate/detail/support/double_double.hpp>

namespace conjugate::detail {

/// The tail at k of a law on 0 to `last`, where `ratio(j)` is mass(j + 1)/mass(j). It is nothing if
/// the law is long, or if its masses span too wide a range.
template <std::floating_point Real, std::invocable<Real> Ratio>
std::optional<Tail<Real>> short_sum_tail(Real k, Real last, Ratio ratio) {
  if (last > 100) {
    return std::nullopt;
  }
  DoubleDouble<Real> mass = 1;
  DoubleDouble<Real> lower = mass;
  DoubleDouble<Real> upper;
  for (int j = 0; j < static_cast<int>(last); ++j) {
    mass = mass * ratio(static_cast<Real>(j));
    if (!(mass.high > Real{1e-140} && mass.high < Real{1e140})) {
      return std::nullopt;
    }
    (static_cast<Real>(j) < k ? lower : upper) += mass;
  }
  const DoubleDouble<Real> total = lower + upper;
  return smaller_tail((lower / total).high, (upper / total).high);
}

}  // namespace conjugate::detail
