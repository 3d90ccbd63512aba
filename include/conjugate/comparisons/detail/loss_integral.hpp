/// \file
/// The general quadratures for an expected loss against several rivals, or against a number.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <optional>
#include <vector>

#include <conjugate/comparisons/detail/range_of_greatest.hpp>
#include <conjugate/detail/numerics/quadrature/ray_integral.hpp>

namespace conjugate::detail {

/// ∫ F(x) (1 − Π Fⱼ(x)) dx, where the rivals j are all the arms but one of the `chosen` group.
template <std::floating_point Real>
Real loss_against_rest(const std::vector<AnyDistribution<Real>>& arms, std::vector<Real> counts,
                       std::size_t chosen) {
  counts[chosen] -= 1;
  Interval<Real> range{arms[chosen].support().lower, -plus_infinity<Real>()};
  BreakpointLists<Real> breakpoints;
  for (std::size_t i = 0; i < arms.size(); ++i) {
    arms[i].require_resolved("expected_losses");
    range.upper = counts[i] > 0 ? std::max(range.upper, arms[i].support().upper) : range.upper;
    breakpoints.emplace_back(arms[i].breakpoints().begin(), arms[i].breakpoints().end());
  }
  if (range.lower >= range.upper) {
    return 0;
  }
  const auto log_term = [&](const Ray<Real>& ray, const Distance<Real>& distance) -> Real {
    const Place<Real> place = ray.at(distance);
    Real log_all = 0;
    for (std::size_t i = 0; i < arms.size() && log_all > -50; ++i) {
      log_all += counts[i] > 0 ? counts[i] * arms[i].at(place, Quantity::lower_tail) : 0;
    }
    LogSum<Real> any;  // the tails add up, where they are tiny
    for (std::size_t i = 0; i < arms.size() && log_all > Real{-1e-200}; ++i) {
      if (counts[i] > 0) {
        any.add(std::log(counts[i]) + arms[i].at(place, Quantity::upper_tail));
      }
    }
    return arms[chosen].at(place, Quantity::lower_tail) +
           (log_all > Real{-1e-200} ? any.value() : std::log(-std::expm1(log_all)));
  };
  const std::vector<Ray<Real>> rays = rays_over(arms, range, range.lower);
  return std::exp(RayIntegral<Real>{"expected_losses", log_term, rays, breakpoints}.log_value());
}

/// The other arms, less those whose upper tail is under 1e-20 of the greatest at each of some
/// points, from far below the chosen arm's centre to far above it.
template <std::floating_point Real>
std::vector<Dependent<std::size_t, Real>> serious_rivals(
    const std::vector<AnyDistribution<Real>>& arms, std::size_t chosen) {
  std::vector<Dependent<bool, Real>> is_serious(arms.size());
  const auto [centre, width] = arms[chosen].cores().front();
  for (const double widths : {-5.0, -2.5, -1.2, -0.6, 0.0, 1.2, 1e3}) {
    const Real x = is_finite(width) ? centre + static_cast<Real>(widths) * width : centre;
    const Place<Real> place{0, std::copysign(Real{1}, x), Distance<Real>::of(x)};
    std::vector<Real> tails(arms.size(), -plus_infinity<Real>());
    for (std::size_t i = 0; i < arms.size(); ++i) {
      tails[i] = i == chosen ? tails[i] : arms[i].at(place, Quantity::upper_tail);
    }
    const Real greatest = std::ranges::max(tails);
    if (!is_finite(greatest) ||
        (widths < 0 && arms[chosen].at(place, Quantity::lower_tail) < -745)) {
      continue;
    }
    for (std::size_t i = 0; i < arms.size(); ++i) {
      is_serious[i] = is_serious[i] || tails[i] > greatest - 46;
    }
  }
  std::vector<Dependent<std::size_t, Real>> rivals;
  for (std::size_t i = 0; i < arms.size(); ++i) {
    if (is_serious[i]) {
      rivals.push_back(i);
    }
  }
  return rivals;
}

/// The mean distance by which X lies on `side` of z, which is the integral of that tail from z on.
/// The tail ends at a distance `reach`, if there is one.
template <std::floating_point Real>
Real excess_by_quadrature(AnyDistribution<Real> d, Real z, Side side, std::optional<Real> reach) {
  d.require_resolved("expected_loss");
  if (side == Side::lower) {
    d.negate();
    z = -z;
  }
  const Real start = std::max(z, d.support().lower);
  const Real end = reach ? std::min(d.support().upper, start + *reach) : d.support().upper;
  if (start >= end) {
    return 0;
  }
  std::vector<Ray<Real>> rays{{0, start, 1, std::nullopt}};
  if (is_finite(end)) {
    rays = rays_from<Real>({start, end}, start, end);
    rays.resize(end == d.support().upper ? 2 : 1, rays.front());
  }
  const auto log_tail = [&](const Ray<Real>& ray, const Distance<Real>& distance) -> Real {
    return d.at(ray.at(distance), Quantity::upper_tail);
  };
  const BreakpointLists<Real> breakpoints(1, {d.breakpoints().begin(), d.breakpoints().end()});
  return (start - z) +
         std::exp(RayIntegral<Real>{"expected_loss", log_tail, rays, breakpoints}.log_value());
}

}  // namespace conjugate::detail
