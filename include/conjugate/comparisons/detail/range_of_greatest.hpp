/// \file
/// Where a quadrature must look for the greatest of some arms.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <functional>
#include <utility>
#include <vector>

#include <conjugate/detail/numerics/quadrature/rays.hpp>
#include <conjugate/distributions/detail/any_distribution.hpp>

namespace conjugate::detail {

/// The rays that cover a range, from its finite ends and from each upper end of a support in it. A
/// peak near or above `floor` that is too narrow to be seen from any of those starts rays too.
template <std::floating_point Real>
std::vector<Ray<Real>> rays_over(const std::vector<AnyDistribution<Real>>& arms,
                                 Interval<Real> range, Real floor) {
  std::vector<Real> ends{range.lower};
  Real highest_centre = arms.front().centre();
  Real highest_start = range.lower;
  for (const AnyDistribution<Real>& arm : arms) {
    ends.push_back(std::clamp(arm.support().upper, range.lower, range.upper));
    highest_centre = std::max(highest_centre, arm.centre());
    highest_start = std::max(highest_start, arm.support().lower);
  }
  ends.push_back(std::min(highest_start, range.upper));
  std::erase_if(ends, [](Real x) -> bool { return !is_finite(x); });
  if (ends.empty()) {
    ends.push_back(highest_centre);
  }
  sort_distinct(ends);
  for (const AnyDistribution<Real>& arm : arms) {
    for (const CentreAndWidth<Real>& peak : arm.cores()) {
      if (peak.centre + 100 * peak.width > floor && range.lower < peak.centre &&
          peak.centre < range.upper &&
          std::ranges::all_of(
              ends,
              [&](Real end) -> bool {
                return magnitude(peak.centre - end) > Real{1e10} * peak.width;
              })) {
        ends.push_back(peak.centre);
      }
    }
  }
  sort_distinct(ends);
  return rays_from(std::vector<DoubleDouble<Real>>(ends.begin(), ends.end()), range.lower,
                   range.upper);
}

/// A guess at where the greatest of the arms lies. It is below the 52nd highest median with a
/// chance of 2⁻⁵² at most, and a peak is seldom wider than its `width` on each side.
template <std::floating_point Real>
Interval<Real> likely_greatest(const std::vector<AnyDistribution<Real>>& arms,
                               const std::vector<Real>& counts) {
  Interval<Real> likely{-plus_infinity<Real>(), -plus_infinity<Real>()};
  std::vector<std::pair<Real, Real>> medians;
  for (std::size_t i = 0; i < arms.size(); ++i) {
    Interval<Real> own{arms[i].centre(), arms[i].centre()};
    for (const auto& [centre, width] : arms[i].cores()) {
      own = hull(own, {centre - Real{1.2} * width, centre + Real{1.2} * width});
    }
    likely = {std::max(likely.lower, own.lower), std::max(likely.upper, own.upper)};
    medians.emplace_back(arms[i].centre(), counts[i]);
  }
  std::ranges::sort(medians, std::greater{});
  Real count = 0;
  for (const auto& [median, own] : medians) {
    count += own;
    likely.lower = count >= 52 ? std::max(likely.lower, median) : likely.lower;
  }
  return likely;
}

}  // namespace conjugate::detail
