/// \file
/// Points so close together that a law's density does nothing unseen between them.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <utility>
#include <vector>

#include <conjugate/distributions/access.hpp>
#include <conjugate/distributions/concepts.hpp>

namespace conjugate::detail {

/// A law that may have several peaks, and so lists its own landmarks.
template <class D>
concept ListsLandmarks = requires(const D& d) { DistributionAccess::landmarks(d); };

template <class T>
void sort_distinct(std::vector<T>& values) {
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
}

/// The quantiles at normal scores from −8 to 8, and both sides of each end of the support.
template <ContinuousDistribution D, class Real = typename D::real_type>
std::vector<Real> quantile_grid(const D& d) {
  const auto [first, last] = d.support();
  std::vector<Real> points{std::nextafter(first, -plus_infinity<Real>()), first,
                           d.quantile(Real{0.5}), last,
                           std::nextafter(last, plus_infinity<Real>())};
  for (int quarters = 1; quarters <= 32; quarters += quarters < 12 ? 1 : 2) {
    const auto mass = static_cast<Real>(std::erfc(quarters / (4 * std::numbers::sqrt2)) / 2);
    points.insert(points.end(), {d.quantile(mass), d.upper_quantile(mass)});
  }
  sort_distinct(points);
  return points;
}

/// In rising order.
template <ContinuousDistribution D>
std::vector<typename D::real_type> landmarks_of(const D& d) {
  if constexpr (ListsLandmarks<D>) {
    return DistributionAccess::landmarks(d);
  } else {
    return quantile_grid(d);
  }
}

/// The union of several lists, without the points that a neighbour from another list makes idle.
template <std::floating_point Real>
std::vector<Real> merge_landmarks(const std::vector<std::vector<Real>>& lists) {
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
