/// \file
/// The maximum of a unimodal function, wherever it lies in a range and however narrow it is.
#pragma once

#include <algorithm>
#include <concepts>
#include <utility>

#include <conjugate/detail/support/floating_point.hpp>

namespace conjugate::detail {

/// Maps the real line onto an interval, by the logistic function, an exponential or the identity.
template <std::floating_point Real>
struct UnconstrainingTransform {
  Real lower;
  Real upper;

  /// Beyond this, either way, the points leave the range of `double`.
  [[nodiscard]] Real reach() const noexcept {
    return is_finite(lower) || is_finite(upper) ? 700 : Real{1e150};
  }

  [[nodiscard]] Real point(Real u) const noexcept {
    if (is_finite(lower) && is_finite(upper)) {
      const Real inset = (upper - lower) / (1 + std::exp(magnitude(u)));
      return u < 0 ? lower + inset : upper - inset;
    }
    if (is_finite(lower) || is_finite(upper)) {
      return is_finite(lower) ? lower + std::exp(u) : upper - std::exp(-u);
    }
    return u;
  }

  [[nodiscard]] Real log_slope(Real u) const noexcept {
    if (is_finite(lower) && is_finite(upper)) {
      return std::log(upper - lower) - magnitude(u) - 2 * std::log1p(std::exp(-magnitude(u)));
    }
    if (is_finite(lower) || is_finite(upper)) {
      return is_finite(lower) ? u : -u;
    }
    return 0;
  }
};

template <std::floating_point Real>
struct Peak {
  Real place;
  Real height;
  Real width;     // of a bracket around it
  bool is_found;  // false if the function was still rising at the limit of the search
};

/// Takes growing steps from 0 until the function falls, and then narrows that bracket by golden
/// sections until both its ends are within `flatness` of the top. The function may be −∞, but not
/// NaN.
template <std::floating_point Real, std::invocable<Real> Function>
Peak<Real> find_peak(Function& f, Real reach, Real flatness) {
  struct Probe {
    Real place;
    Real height;
  };
  const auto probe = [&](Real u) -> Probe { return {u, f(u)}; };
  Probe behind = probe(0);
  Probe top = probe(1);
  for (Real u = -1; !is_finite(behind.height) && !is_finite(top.height) && magnitude(u) < reach;
       u *= -2) {
    top = probe(u);
  }
  if (top.height < behind.height) {
    std::swap(top, behind);
  }
  Probe ahead = top;
  while (true) {
    if (!is_finite(top.height)) {
      return {top.place, top.height, 0, false};
    }
    if (magnitude(top.place) >= reach) {  // the last step may have passed over the peak
      ahead = std::exchange(top, probe(top.place - std::copysign(Real{1}, top.place)));
      if (top.height > ahead.height + Real{1e-6} * (1 + magnitude(ahead.height))) {
        break;
      }
      return {ahead.place, ahead.height, 0, false};
    }
    ahead = probe(std::clamp(top.place + 2 * (top.place - behind.place), -reach, reach));
    if (ahead.height < top.height) {
      break;
    }
    behind = std::exchange(top, ahead);
  }
  for (int round = 0; round < 1000 && std::min(behind.height, ahead.height) < top.height - flatness;
       ++round) {
    if (magnitude(behind.place - top.place) > magnitude(ahead.place - top.place)) {
      std::swap(behind, ahead);
    }
    const Probe inner = probe(top.place + Real{0.382} * (ahead.place - top.place));
    if (inner.place == top.place) {
      break;
    }
    if (inner.height > top.height) {
      behind = std::exchange(top, inner);
    } else {
      ahead = inner;
    }
  }
  return {top.place, top.height, magnitude(ahead.place - behind.place), true};
}

/// The maximiser of a smooth function, which may be an end of the range. Comparing values gives
/// only half the digits, so three Newton steps on a five-point stencil follow.
template <std::floating_point Real, std::invocable<Real> Function>
Real highest_point(Function f, UnconstrainingTransform<Real> range) {
  const auto transformed = [&](Real u) -> Real { return f(range.point(u)); };
  const Peak<Real> peak = find_peak(transformed, range.reach(), Real{1e-6});
  Real u = peak.place;
  const Real h = std::min(peak.width, Real{1e-3} * std::max(Real{1}, magnitude(u)));
  for (int step = 0; step < 3; ++step) {
    const Real before = transformed(u - h);
    const Real after = transformed(u + h);
    const Real slope =
        (8 * (after - before) - (transformed(u + 2 * h) - transformed(u - 2 * h))) / 12;
    const Real bend = 2 * transformed(u) - before - after;
    u += is_finite(slope) && h * magnitude(slope) < std::max(8 * h, peak.width) * bend
             ? h * slope / bend
             : 0;
  }
  return range.point(u);
}

}  // namespace conjugate::detail
