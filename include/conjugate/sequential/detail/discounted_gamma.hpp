/// \file
/// A positive parameter that moves as λ(t + 1) = λ(t) Beta(δa, (1 − δ)a)/δ, which turns
/// Gamma(a, rate b) into Gamma(δa, rate δb). Backwards in time (West and Harrison 1997,
/// section 10.8),
///
///     λ(t) = δ λ(t + 1) + an independent Gamma((1 − δ)a, rate b).
#pragma once

#include <concepts>

#include <conjugate/distributions/continuous/gamma.hpp>

namespace conjugate::detail {

/// The Gamma with the mean and the variance of λ(t), given all the data.
template <std::floating_point Real>
Gamma<Real> smoothed_gamma(const Gamma<Real>& filtered, Real discount, const Gamma<Real>& next) {
  if (discount == 1) {
    return next;
  }
  const Real carried = discount * next.mean();
  const Real fresh = (1 - discount) * filtered.mean();
  const Real mean = carried + fresh;
  // The variance of a Gamma over its squared mean is 1/shape.
  const Real shape = 1 / (carried / mean / next.shape() * (carried / mean) +
                          fresh / mean / ((1 - discount) * filtered.shape()) * (fresh / mean));
  return {shape, Rate{shape / mean}};
}

/// A draw of λ(t), given λ(t + 1).
template <std::floating_point Real, RandomGenerator Generator>
Real sample_earlier(const Gamma<Real>& filtered, Real discount, Real next, Generator& generator) {
  return discount == 1
             ? next
             : discount * next +
                   Gamma<Real>{(1 - discount) * filtered.shape(), Rate{filtered.rate()}}.sample(
                       generator);
}

}  // namespace conjugate::detail
