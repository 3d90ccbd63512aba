/// \file
/// The log density at many points at once, and its sum.
#pragma once

#include <algorithm>
#include <concepts>
#include <iterator>
#include <ranges>
#include <vector>

#include <conjugate/distributions/algorithms/detail/density_blocks.hpp>

namespace conjugate {
/// Writes the log density at each of the points into `out`, which may be `points` itself. The two
/// must be of one size. After a throw, `out` is as it was.
template <Distribution D, class Points, std::ranges::random_access_range Out>
  requires detail::PointsOf<D, Points> && std::floating_point<detail::Element<Out>>
void log_pdf(const D& d, Points&& points, Out&& out) {
  if constexpr (detail::SimdDensity<D, Points> && std::ranges::forward_range<Points>) {
    detail::write_log_pdf(d, points, out, detail::simd::best_instruction_set());
  } else if constexpr (detail::SimdDensity<D, Points>) {  // these can be read only once
    std::vector<detail::Element<Points>> copy;
    std::ranges::copy(points, std::back_inserter(copy));
    log_pdf(d, copy, out);
  } else {
    std::vector<detail::Element<Out>> results;
    for (const detail::Element<Points>& x : points) {
      results.push_back(static_cast<detail::Element<Out>>(d.log_pdf(x)));
    }
    detail::require_same_size("log_pdf", std::ranges::ssize(out), std::ssize(results));
    std::copy(results.begin(), results.end(), std::ranges::begin(out));
  }
}

/// Σ log_pdf(x) over the data.
template <Distribution D, class Points>
  requires detail::PointsOf<D, Points>
typename D::real_type log_likelihood(const D& d, Points&& data) {
  using Real = typename D::real_type;
  if constexpr (detail::SimdDensity<D, Points>) {
    return static_cast<Real>(
        detail::sum_log_pdf(d, data, detail::simd::best_instruction_set()).high);
  } else {
    detail::LogProduct<detail::Wide<Real>> total;
    for (const detail::Element<Points>& x : data) {
      total += d.log_pdf(x);
    }
    return static_cast<Real>(total.value().high);
  }
}

/// The same for a single point.
template <Distribution D, class Point>
  requires requires(const D& d, const Point& x) { d.log_pdf(x); }
typename D::real_type log_likelihood(const D& d, const Point& point) {
  return d.log_pdf(point);
}

}  // namespace conjugate
