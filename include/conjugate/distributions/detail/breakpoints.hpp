/// \file
/// Breakpoints of a density, close enough together to resolve each of its modes.
#pragma once

#include <numbers>
#include <vector>

#include <conjugate/detail/numerics/quadrature/breakpoints.hpp>
#include <conjugate/distributions/concepts.hpp>
#include <conjugate/distributions/detail/access.hpp>

namespace conjugate::detail {

/// A distribution that may be multimodal, and so lists its own breakpoints.
template <class D>
concept ListsBreakpoints = requires(const D& d) { DistributionAccess::breakpoints(d); };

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

/// In increasing order.
template <ContinuousDistribution D>
std::vector<typename D::real_type> breakpoints_of(const D& d) {
  if constexpr (ListsBreakpoints<D>) {
    return DistributionAccess::breakpoints(d);
  } else {
    return quantile_grid(d);
  }
}

}  // namespace conjugate::detail
