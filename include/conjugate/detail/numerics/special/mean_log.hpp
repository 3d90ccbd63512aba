/// \file
/// E[log X] of a Gamma, ψ(a) − log b, and of a Beta, ψ(a) − ψ(a + b).
#pragma once

#include <concepts>

#include <conjugate/detail/numerics/special/double_double_log.hpp>
#include <conjugate/detail/numerics/special/information.hpp>

namespace conjugate::detail {

/// k (ψ(shape) − log rate). The digits are kept that the factorial of a large count k will cancel.
template <std::floating_point Real>
DoubleDouble<Real> times_gamma_mean_log(DoubleDouble<Real> k, Real shape, DoubleDouble<Real> rate) {
  if (k.high == 0) {
    return {};
  }
  if (shape < asymptotic_from<Real> || !in_normal_range(shape / rate.high)) {
    return k.high * (digamma(shape) - std::log(rate.high));
  }
  if (k.high < 64) {
    const Real mean = shape / rate.high;
    const Real rounding = fused(-mean, rate.high, shape) / shape;
    return k.high * (std::log(mean) + (rounding - digamma_remainder(shape)));
  }
  return x_log_y(k, DoubleDouble<Real>{shape} / rate) - k.high * digamma_remainder(shape);
}

/// ψ(a) − ψ(a + b), with its own digits when b is small. Small arguments climb by
/// ψ(x + 1) = ψ(x) + 1/x.
template <std::floating_point Real>
Real beta_mean_log(Real a, Real b) {
  Real sum = 0;
  Real x = a;
  while (x < asymptotic_from<Real>) {
    sum += b / (x + b) / x;
    x += 1;
  }
  if (b / x * (b / x) < epsilon<Real>) {  // b ψ′, at the midpoint
    const Real middle = x + b / 2;
    return -(sum + b / middle * (1 + scaled_trigamma_remainder(middle) / middle));
  }
  return -(sum + log1p_ratio(b, x) + (digamma_remainder(x) - digamma_remainder(x + b)));
}

/// k times that, with the digits that a large count k needs.
template <std::floating_point Real>
DoubleDouble<Real> times_beta_mean_log(DoubleDouble<Real> k, Real a, DoubleDouble<Real> b) {
  if (k.high < 64 || a < asymptotic_from<Real> || b.high < 1) {
    return k.high == 0 ? 0 : k.high * beta_mean_log(a, b.high);
  }
  const DoubleDouble<Real> total = b + a;
  return times_gamma_mean_log(k, a, total) + k.high * digamma_remainder(total.high);
}

}  // namespace conjugate::detail
