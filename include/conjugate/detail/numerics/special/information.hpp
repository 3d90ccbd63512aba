/// \file
/// The entropy and the Kullback–Leibler divergence of Gamma distributions, from which those of the
/// Beta, the Dirichlet and Student's t are built. The large terms of log Γ and ψ are cancelled
/// analytically.
#pragma once

#include <concepts>

#include <boost/math/quadrature/gauss.hpp>
#include <boost/math/special_functions/digamma.hpp>

#include <conjugate/detail/numerics/boost_policy.hpp>
#include <conjugate/detail/numerics/special/deviance.hpp>
#include <conjugate/detail/numerics/special/stirling.hpp>
#include <conjugate/detail/support/double_double.hpp>

namespace conjugate::detail {

template <std::floating_point Real>
Real digamma(Real x) {
  return boost::math::digamma(x, BoostPolicy{});
}

/// log x − ψ(x), which is about 1/(2x).
template <std::floating_point Real>
Real digamma_remainder(Real x) {
  if (x < asymptotic_from<Real>) {
    return std::log(x) - digamma(x);
  }
  const Real inverse = 1 / x;
  return inverse * (Real{0.5} + inverse * bernoulli_series<Derivative::first>(inverse * inverse));
}

/// x² (ψ′(x) − 1/x), which falls from 1 to ½. Small arguments climb by ψ′(x) = ψ′(x + 1) + 1/x².
template <std::floating_point Real>
Real scaled_trigamma_remainder(Real x) noexcept {
  Real sum = 0;
  Real y = x;
  while (y < 2 * asymptotic_from<Real>) {
    sum += x / y * (x / y) / (y + 1);
    y += 1;
  }
  const Real inverse = 1 / y;
  return sum + x / y * (x / y) *
                   (Real{0.5} + inverse * bernoulli_series<Derivative::second>(inverse * inverse));
}

/// The entropy of log X for X ~ Gamma(a): log Γ(a) − a ψ(a) + a.
template <std::floating_point Real>
Real log_gamma_entropy(Real a) {
  return log_gamma_remainder(a) + a * digamma_remainder(a);
}

/// The entropy of Gamma(a, rate 1).
template <std::floating_point Real>
Real gamma_entropy(Real a) {
  return log_gamma_entropy(a) + digamma(a);
}

/// KL(Gamma(a) ‖ Gamma(other)) when both have the same mean; `step` is other − a. For a small step
/// it is the integral form of Taylor's remainder.
template <std::floating_point Real>
Real shape_divergence(Real a, Real other, Real step) {
  if (magnitude(step) > a / 2) {
    return log_gamma_remainder(other) - log_gamma_remainder(a) + step * digamma_remainder(a);
  }
  const auto integrand = [&](Real u) -> Real {
    const Real x = a + u * step;
    return (1 - u) * (step / x) * (step / x) * scaled_trigamma_remainder(x);
  };
  return boost::math::quadrature::gauss<Real, 15, BoostPolicy>::integrate(integrand, Real{0},
                                                                          Real{1});
}

/// log Γ(a + 2 step) − 2 log Γ(a + step) + log Γ(a), as the sum of two Taylor remainders about
/// a + step.
template <std::floating_point Real>
Real log_gamma_second_difference(Real a, Real step) {
  const auto above_tangent = [middle = a + step](Real other, Real by) -> Real {
    return shape_divergence(middle, other, by) + deviance(other, middle, by);
  };
  return above_tangent(a + 2 * step, step) + above_tangent(a, -step);
}

/// A standard deviation, from log E[X] and log(E[X²]/E[X]²).
template <std::floating_point Real>
Real stddev_from_logs(Real log_mean, Real log_excess) noexcept {
  return std::exp(log_mean + log_excess / 2) * std::sqrt(-std::expm1(-log_excess));
}

/// KL(Gamma(a, rate b) ‖ Gamma(c, rate d)).
template <std::floating_point Real>
Real gamma_divergence(Real a, Exactly<DoubleDouble<Real>> b, Real c,
                      Exactly<DoubleDouble<Real>> d) {
  const auto log_expected = [&]() -> Real { return std::log(a) + log_ratio(d.high, b.high); };
  const Real ratio = d.high / b.high;
  const Real expected = in_normal_range(ratio) ? a * ratio : std::exp(log_expected());
  return shape_divergence(a, c, c - a) +
         deviance(c, expected, cross_difference<Real>(c, b, a, d, b.high), log_expected);
}

}  // namespace conjugate::detail
