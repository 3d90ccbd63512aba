/// \file
/// The mean x′B and the variance x′Vx of a linear predictor.
///
/// The coefficients B and the factor of V are rounded. Where the predictors are large and nearly
/// collinear, the terms of each sum cancel, and that rounding error is what remains.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <string_view>

#include <conjugate/core/error.hpp>
#include <conjugate/detail/numerics/linear_algebra/positive_definite.hpp>

namespace conjugate::detail {

/// Six digits, or four in `float`.
template <std::floating_point Real>
inline constexpr Real predictor_tolerance = std::max(static_cast<Real>(1e-6), 1000 * epsilon<Real>);

inline constexpr const char* predictors_cancel =
    "it may have a rounding error of {}, as the predictors are large and nearly collinear: centre "
    "them, or drop a redundant one";

/// x′B, whose error is about ε Σ|xⱼ Bⱼₖ|/2. It throws unless each entry has six digits, or errs by
/// under a millionth of the square root of its `variance(k)`, or a hundredth in `float`.
template <class Coefficients, std::floating_point Real, int Size,
          std::invocable<std::int64_t> Spread>
Vector<Real, Coefficients::ColsAtCompileTime> predictor_mean(std::string_view context,
                                                             const Coefficients& coefficients,
                                                             const Vector<Real, Size>& x,
                                                             Spread variance) {
  using Rounded = typename Coefficients::Scalar;
  constexpr Real share_of_spread = std::same_as<Rounded, float> ? Real{1e-2F} : Real{1e-6F};
  Vector<Real, Coefficients::ColsAtCompileTime> mean =
      coefficients.template cast<Real>().transpose().lazyProduct(x);
  for (std::int64_t k = 0; k < mean.size(); ++k) {
    const Real error = epsilon<Rounded> / 2 *
                       coefficients.col(k).template cast<Real>().cwiseProduct(x).cwiseAbs().sum();
    if (error > predictor_tolerance<Rounded> * magnitude(mean[k]) &&
        error > share_of_spread * std::sqrt(static_cast<Real>(variance(k)))) {
      Status{mean[k], predictors_cancel, error}.in("the predicted mean").require(context);
    }
  }
  return mean;
}

/// noise + x′Vx, whose error is at most about ε Σ|xⱼ (Vx)ⱼ|. It throws unless the square root
/// has six digits, or three in `float`.
template <std::floating_point Real, int Size>
Real predictor_variance(std::string_view context, const PositiveDefinite<Real, Size>& covariance,
                        const Vector<Real, Size>& x, Exactly<Real> noise) {
  const Vector<Real, Size> root = covariance.root_times(x);
  const Real variance = noise + root.squaredNorm();
  const Real error = epsilon<Real> * covariance.unwhiten(root).cwiseProduct(x).cwiseAbs().sum();
  if (error > (std::same_as<Real, float> ? 10 : 2) * predictor_tolerance<Real> * variance) {
    Status{variance, predictors_cancel, error}
        .in("the variance x'Vx of the prediction")
        .require(context);
  }
  return variance;
}

}  // namespace conjugate::detail
