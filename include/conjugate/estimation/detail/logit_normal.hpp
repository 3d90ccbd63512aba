/// \file
/// The marginal likelihood of k successes and f failures whose logit is Normal(μ, τ²). It has no
/// closed form. The integrand is log-concave, so the trapezoid rule runs outwards from its mode.
#pragma once

#include <algorithm>
#include <concepts>
#include <numbers>
#include <utility>

#include <conjugate/detail/numerics/solvers/maximum.hpp>
#include <conjugate/distributions/continuous/normal.hpp>
#include <conjugate/distributions/detail/link.hpp>

namespace conjugate::detail {

/// log ∫ exp(log_f), for a concave log_f that is highest near 0.
template <std::floating_point Real, std::invocable<Real> Function>
Real log_trapezoid(Function log_f, Real step) {
  const Real top = log_f(0);
  if (top < Real{-1e12}) {  // the terms would be all rounding
    return top;
  }
  Real sum = 1;
  for (const Real stride : {-step, step}) {
    Real term = 1;
    for (int i = 1; i < 2000 && term > Real{1e-11} * sum; ++i) {
      term = std::exp(std::min(log_f(i * stride) - top, Real{50}));
      sum += term;
    }
  }
  return top + std::log(sum * step);
}

/// With no success, the integrand is a sharp step times a bell that may be wide. By parts, it is
/// instead the normal cdf times the density of the logit of a Beta(1, f).
template <std::floating_point Real>
Real log_marginal_by_parts(Real f, Real mean, Real stddev) {
  const Normal<Real> logit{mean + std::log(f), StdDev{stddev}};
  const auto log_f = [&, shift = std::log(f)](Real x) -> Real {
    const Real score = (logit.mean() - x) / (stddev * std::numbers::sqrt2_v<Real>);
    return (score < 20 ? std::log(std::erfc(score) / 2) : logit.log_cdf(x)) + x -
           (f + 1) * softplus(x - shift);
  };
  const Real mode = find_peak(log_f, Real{1e6}, Real{2}).place;
  return log_trapezoid([&](Real step) -> Real { return log_f(mode + step); }, Real{0.4});
}

/// log E[pᵏ (1 − p)ᶠ], less the maximum of that kernel.
template <std::floating_point Real>
Real log_logit_normal_marginal(Real k, Real f, Real mean, Real stddev) {
  if (k > f) {
    std::swap(k, f);
    mean = -mean;
  }
  if (k == 0 && std::log(f) + mean + stddev * stddev / 2 < -40) {
    return 0;  // that is the log of a bound on the chance of any success
  }
  if (k == 0 && stddev > 2) {
    return log_marginal_by_parts(f, mean, stddev);
  }
  // The logit is base + z, for whichever of μ and the arm's own logit holds it more tightly.
  const Real n = k + f;
  const Real variance = stddev * stddev;
  const Real own = std::log(std::max(k, Real{0.5}) / f);
  const Real information = variance * std::max(k, Real{0.5}) * f / n;
  const Real base = information < 1 ? mean : own;
  const Real centre = mean - base;
  // Newton's method finds the mode, within a bracket.
  Real low = std::min(own - base, centre) - (k > 0 ? 0 : variance);
  Real high = std::max(own - base, centre);
  Real z = (centre + (own - base) * information) / (1 + information);
  Real width = stddev;
  for (int round = 0; round < 200; ++round) {
    const Real p = 1 / (1 + std::exp(std::min(-(base + z), Real{700})));
    const Real bend = 1 + variance * n * p * (1 - p);
    const Real move = (variance * (k - n * p) - (z - centre)) / bend;
    width = stddev / std::sqrt(bend);
    if (magnitude(move) < std::min(width, Real{1}) / 4) {
      break;
    }
    (move > 0 ? low : high) = z;
    z = z + move > low && z + move < high && round % 4 != 3 ? z + move : (low + high) / 2;
  }
  const auto log_f = [&](Real step) -> Real {
    const Real drop =
        k > 0 ? logit_drop(k / n, (base - own) + (z + step)) : softplus(base + z + step);
    return -n * drop - (z - centre + step) / variance * (z - centre + step) / 2;
  };
  return log_trapezoid(log_f, Real{0.9} / std::hypot(1 / width, Real{2})) - std::log(stddev) -
         log_two_pi<Real> / 2;
}

}  // namespace conjugate::detail
