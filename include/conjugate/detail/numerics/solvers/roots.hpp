/// \file
/// Where a function changes sign. Geometric bisection narrows the bracket to one order of
/// magnitude, and Boost's TOMS 748 then solves. It is compiled once for each real type, not for
/// each function.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <functional>
#include <limits>
#include <utility>

#include <boost/math/tools/toms748_solve.hpp>

#include <conjugate/detail/numerics/boost_policy.hpp>
#include <conjugate/detail/support/floating_point.hpp>

namespace conjugate::detail {

/// A function is negative at `below` and positive at `above`, or the two are one point.
template <std::floating_point Real>
struct Root {
  Real below;
  Real above;

  [[nodiscard]] Real place() const noexcept {
    return is_finite(below) ? below + (above - below) / 2 : below;
  }
};

/// For a function that is negative before its root and positive after. It may be ±∞.
template <std::floating_point Real>
class RootFinder {
 public:
  /// Errors are measured relative to `unit` + |x|. The finder refers to `f`.
  template <std::invocable<Real> Function>
  RootFinder(Function& f, Real unit) : f_{std::ref(f)}, unit_{unit} {}

  /// The nearer end, if the sign does not change. Either may be infinite.
  [[nodiscard]] Root<Real> between(Real lower, Real upper) const {
    constexpr Real largest = std::numeric_limits<Real>::max();
    const Probe low = probe(std::clamp(lower, -largest, largest));
    if (low.value >= 0) {
      return {lower, lower};
    }
    const Probe high = probe(std::clamp(upper, -largest, largest));
    return high.value <= 0 ? Root<Real>{upper, upper} : finish(low, high);
  }

  /// Brackets the root by growing steps from `start`, and gives up at `reach` from 0.
  [[nodiscard]] Root<Real> from(Real start, Real reach) const {
    Probe inner = probe(start);
    const Real direction = inner.value > 0 ? -1 : 1;
    Probe outer = inner;
    for (Real stride = 1; outer.value * direction < 0; stride *= 4) {
      if (outer.place * direction >= reach) {
        return {outer.place, outer.place};
      }
      inner = std::exchange(outer, probe(std::clamp(start + direction * stride, -reach, reach)));
    }
    if (outer.value == 0) {
      return {outer.place, outer.place};
    }
    return direction > 0 ? finish(inner, outer) : finish(outer, inner);
  }

 private:
  struct Probe {
    Real place;
    Real value;
  };

  [[nodiscard]] Probe probe(Real x) const {
    return {x, std::clamp(f_(x), Real{-1e30F}, Real{1e30F})};
  }

  [[nodiscard]] Root<Real> finish(Probe low, Probe high) const {
    for (Real shrink = Real{0.25};; shrink *= shrink) {
      const bool spans_zero = low.place < 0 && high.place > 0;
      const Real farthest = std::max(-low.place, high.place);
      const Real closest = std::max({spans_zero ? 0 : std::max(low.place, -high.place), unit_,
                                     std::numeric_limits<Real>::min()});
      if (farthest <= 8 * closest) {
        break;
      }
      // -ffast-math would merge the two roots into one, of a product that may be out of range.
      const Real size =
          std::max(opaque(std::sqrt(closest)) * std::sqrt(farthest), farthest * shrink);
      const Probe inner = probe(spans_zero ? 0 : std::copysign(size, low.place + high.place));
      if (inner.value == 0) {
        return {inner.place, inner.place};
      }
      (inner.value < 0 ? low : high) = inner;
    }
    const auto close = [this](Real a, Real b) -> bool {
      return b - a <= 2 * epsilon<Real> * (unit_ + magnitude(a)) + std::numeric_limits<Real>::min();
    };
    std::uintmax_t rounds = 200;
    const auto [below, above] = boost::math::tools::toms748_solve(
        [this](Real x) -> Real { return probe(x).value; }, low.place, high.place, low.value,
        high.value, close, rounds, BoostPolicy{});
    return {below, above};
  }

  std::function<Real(Real)> f_;
  Real unit_;
};

/// The root of an increasing function in a range, to full relative precision.
template <std::floating_point Real, std::invocable<Real> Function>
Real solve_between(Function f, Real lower, Real upper) {
  return RootFinder<Real>{f, 0}.between(lower, upper).place();
}

/// The root of an increasing function of a logarithm or a logit, or ±`reach` if there is none
/// before.
template <std::floating_point Real, std::invocable<Real> Function>
Real solve_outward(Function f, Real start, Real reach) {
  return RootFinder<Real>{f, 1}.from(start, reach).place();
}

}  // namespace conjugate::detail
