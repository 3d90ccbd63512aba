/// \file
/// Points of the real line, represented by their distance from an anchor. A density may be infinite
/// at an end of its support, and hold much of its mass closer to that end than any `double` is. So
/// integrals run outwards from each such end, over the log of the distance.
#pragma once

#include <concepts>
#include <cstddef>
#include <optional>
#include <vector>

#include <conjugate/detail/numerics/quadrature/breakpoints.hpp>
#include <conjugate/detail/numerics/special/deviance.hpp>
#include <conjugate/detail/support/double_double.hpp>

namespace conjugate::detail {

/// A distance in double-double. Outside the range from `least` to `greatest`, only its log is
/// valid.
template <std::floating_point Real>
struct Distance {
  static constexpr Real least = static_cast<Real>(1e-290);
  static constexpr Real greatest = static_cast<Real>(1e290);

  DoubleDouble<Real> value;
  Real log;

  static Distance of(DoubleDouble<Real> signed_value) noexcept {
    const DoubleDouble<Real> value = signed_value.high < 0 ? -signed_value : signed_value;
    return {value, value.high > 0 ? std::log(value.high) : -plus_infinity<Real>()};
  }

  static Distance from_log(Real log) noexcept { return {std::exp(log), log}; }

  [[nodiscard]] bool is_plain() const noexcept {
    return value.high >= least && value.high <= greatest;
  }

  /// This, times e^step.
  [[nodiscard]] Distance stretched(Real step) const noexcept {
    if (is_plain() && magnitude(step) < Real{0.5}) {
      return {value + value.high * std::expm1(step), log + step};
    }
    return *this * from_log(step);
  }

  /// log(other/this).
  [[nodiscard]] Real log_span_to(const Distance& other) const noexcept {
    const bool close = is_plain() && other.is_plain() && magnitude(other.log - log) < Real{0.5};
    return close ? std::log1p((other.value - value).high / value.high) : other.log - log;
  }

  friend Distance operator*(const Distance& a, const Distance& b) noexcept {
    const Real sum = a.log + b.log;
    return a.is_plain() && b.is_plain() && magnitude(sum) < 690
               ? Distance{(a.value * b.value).normalized(), sum}
               : from_log(sum);
  }

  friend Distance operator/(const Distance& a, const Distance& b) noexcept {
    return a *
           (b.is_plain() ? Distance{DoubleDouble<Real>{1} / b.value, -b.log} : from_log(-b.log));
  }
};

/// A range of distances, parameterised by their log.
template <std::floating_point Real>
struct Span {
  Distance<Real> inner;
  Distance<Real> outer;
  Real width = inner.log_span_to(outer);

  [[nodiscard]] Distance<Real> at(Real share) const noexcept {
    return share < Real{0.5} ? inner.stretched(share * width)
                             : outer.stretched((share - 1) * width);
  }
};

/// anchor + sign × distance.
template <std::floating_point Real>
struct Place {
  DoubleDouble<Real> anchor;
  Real sign;
  Distance<Real> distance;

  /// Distributions are evaluated at distances from 1/`edge` to `edge`, and extrapolated beyond.
  static constexpr Real edge = static_cast<Real>(1e306);

  [[nodiscard]] bool is_far() const noexcept { return distance.value.high > edge; }

  /// The nearest number, which may be infinite.
  [[nodiscard]] Real nearest() const noexcept {
    return is_far() ? sign * distance.value.high : above(0).high;
  }

  /// How far it lies above x, unless it `is_far`.
  [[nodiscard]] DoubleDouble<Real> above(Real x) const noexcept {
    return (anchor - x) + (sign > 0 ? distance.value : -distance.value);
  }
};

/// Lists of points, each monotone, that bracket the features of an integrand.
template <std::floating_point Real>
using BreakpointLists = std::vector<std::vector<DoubleDouble<Real>>>;

/// From an anchor to halfway to the next, or to infinity.
template <std::floating_point Real>
struct Ray {
  std::size_t index;  // of the anchor
  DoubleDouble<Real> anchor;
  Real sign;
  std::optional<Distance<Real>> reach;

  [[nodiscard]] Place<Real> at(const Distance<Real>& distance) const noexcept {
    return {anchor, sign, distance};
  }

  /// The distances of the breakpoints that lie on it, from the anchor outwards, and then its end.
  /// There is at least one.
  [[nodiscard]] std::vector<Distance<Real>> stops(const BreakpointLists<Real>& breakpoints) const {
    std::vector<std::vector<Real>> gaps;
    for (const std::vector<DoubleDouble<Real>>& list : breakpoints) {
      std::vector<Real>& own = gaps.emplace_back();
      own.reserve(list.size());
      for (const DoubleDouble<Real>& point : list) {
        if (const Real gap = sign * (point - anchor).high; is_finite(gap)) {
          own.push_back(gap);
        }
      }
      sort_distinct(own);
    }
    std::vector<Distance<Real>> stops;
    for (const Real gap : merge_breakpoints(gaps)) {
      if (gap > 0 && (!reach || gap < reach->value.high)) {
        stops.push_back(Distance<Real>::of(gap));
      }
    }
    if (reach || stops.empty()) {
      stops.push_back(reach.value_or(Distance<Real>::of(1)));
    }
    return stops;
  }
};

/// The rays that cover a range. Its finite ends are among the anchors, which are in increasing
/// order.
template <std::floating_point Real>
std::vector<Ray<Real>> rays_from(const std::vector<DoubleDouble<Real>>& anchors, Real lower,
                                 Real upper) {
  std::vector<Ray<Real>> rays;
  if (!is_finite(lower)) {
    rays.push_back({0, anchors.front(), -1, std::nullopt});
  }
  for (std::size_t i = 1; i < anchors.size(); ++i) {
    const auto half = Distance<Real>::of((anchors[i] - anchors[i - 1]) * Real{0.5});
    rays.push_back({i - 1, anchors[i - 1], 1, half});
    rays.push_back({i, anchors[i], -1, half});
  }
  if (!is_finite(upper)) {
    rays.push_back({anchors.size() - 1, anchors.back(), 1, std::nullopt});
  }
  return rays;
}

}  // namespace conjugate::detail
