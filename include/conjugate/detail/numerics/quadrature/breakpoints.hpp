/// \file
/// Sorted lists of the points at which the panels of a quadrature or a search end.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <utility>
#include <vector>

namespace conjugate::detail {

template <class T>
void sort_distinct(std::vector<T>& values) {
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
}

/// The union of several lists, less each point that is closer to the last one kept than half its
/// own list's spacing.
template <std::floating_point Real>
std::vector<Real> merge_breakpoints(const std::vector<std::vector<Real>>& lists) {
  std::vector<std::pair<Real, Real>> spaced;  // a point, and its distance from the next in its list
  for (const std::vector<Real>& list : lists) {
    for (std::size_t i = 0; i < list.size(); ++i) {
      const bool inner = i > 0 && i + 1 < list.size();
      spaced.emplace_back(list[i],
                          inner ? std::min(list[i] - list[i - 1], list[i + 1] - list[i]) : 0);
    }
  }
  std::ranges::sort(spaced);
  std::vector<Real> points;
  for (const auto& [point, spacing] : spaced) {
    if (points.empty() || (point > points.back() && point - points.back() >= spacing / 2)) {
      points.push_back(point);
    }
  }
  return points;
}

}  // namespace conjugate::detail
