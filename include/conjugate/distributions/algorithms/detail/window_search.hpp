/// \file
/// A function that is constant but for a narrow window may look constant to a quadrature.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <functional>
#include <numeric>
#include <vector>

#include <conjugate/detail/numerics/quadrature/monotone_interpolant.hpp>
#include <conjugate/distributions/algorithms/detail/expected_value.hpp>

namespace conjugate::detail {

/// Looks at `count` points for each unit of probability, and more in the tails. It adds to `found`
/// the first point of each run of them that `is_inside`.
template <std::floating_point Real>
void search_half(const HalfDistribution<Real>& half, const std::function<bool(Real)>& is_inside,
                 Real count, std::vector<Real>& found) {
  // The tail probability is e^(−t)/2.
  MonotoneInterpolant<Real> point{[&](Real t) -> Real { return half.quantile(std::exp(-t) / 2); },
                                  {0, 1, 2, 4, 8, 16},
                                  half.precision};
  const Real median = half.quantile(Real{0.5});
  const auto [lowest, highest] = std::minmax(median, half.end);
  bool was_inside = false;
  for (int eighths = 0; eighths < 128; ++eighths) {
    const Real from = static_cast<Real>(eighths) / 8;
    const auto steps = static_cast<int>(count * std::max(std::exp(-from), Real{1} / 256) / 16) + 1;
    for (int i = 0; i < steps; ++i) {
      const Real t = from + (static_cast<Real>(i) + Real{0.5}) / static_cast<Real>(8 * steps);
      const Real x = std::clamp(point(t), lowest, highest);
      const bool inside = is_inside(x);
      if (inside && !was_inside) {
        found.push_back(x);
      }
      was_inside = inside;
    }
  }
}

/// The components of a mixture share the points by their weights.
template <ContinuousDistribution D, std::floating_point Real>
void search_for_windows(const D& d, const std::function<bool(Real)>& is_inside, Real count,
                        std::vector<Real>& found) {
  if constexpr (Mixed<D>) {
    for_each_component(
        d, [&](const typename D::component_type& part, Real weight, Real /*log_weight*/) -> void {
          search_for_windows(part, is_inside, count * weight, found);
        });
  } else if (count > Real{0.01}) {
    for (const Side side : std::array<Side, 2>{Side::lower, Side::upper}) {
      search_half(half_of(d, side), is_inside, count, found);
    }
  }
}

/// A point in each window of f, if it has one value at the centre and in both tails. They are
/// sought down to a thousandth of the mass, and if there is none, down to a millionth.
template <ContinuousDistribution D, class Function, class Real = Wide<typename D::real_type>>
std::vector<Real> windows_of(const D& d, Function& f) {
  const auto value = [&f](Real x) -> Real {
    return value_of<Real>(f, static_cast<typename D::real_type>(x));
  };
  const Real usual = value(half_of(d, Side::lower).quantile(Real{0.4375}));
  const auto differs = [&](Real x) -> bool { return value(x) != usual; };
  std::vector<Real> found;
  if (differs(half_of(d, Side::lower).quantile(Real{0x1p-10})) ||
      differs(half_of(d, Side::upper).quantile(Real{0x1p-10}))) {
    return found;
  }
  search_for_windows<D, Real>(d, differs, 0x1p10, found);
  if (found.empty()) {
    search_for_windows<D, Real>(d, differs, 0x1p20, found);
  }
  std::ranges::sort(found);
  const auto share_window = [&](Real a, Real b) -> bool { return differs(std::midpoint(a, b)); };
  found.erase(std::unique(found.begin(), found.end(), share_window), found.end());
  return found;
}

}  // namespace conjugate::detail
