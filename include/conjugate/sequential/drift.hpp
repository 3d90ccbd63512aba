/// \file
/// The prediction step of a Kalman filter: between observations, θ becomes aθ + noise. `drift`
/// turns one step's posterior into the next step's prior, and `update` is the other half.
#pragma once

#include <algorithm>
#include <concepts>
#include <limits>
#include <string_view>

#include <conjugate/distributions/continuous/normal.hpp>
#include <conjugate/distributions/multivariate/normal_inverse_gamma.hpp>

namespace conjugate {

namespace detail {

/// The variance of a process noise, which may be 0.
template <std::floating_point Real, Spread V>
constexpr Real require_noise(std::string_view context, V noise) {
  const bool none = !NamedAs<V, Precision> && is_finite(noise.value) && noise.value == 0;
  return none ? 0 : require_variance<Real>(context, noise);
}

}  // namespace detail

/// The distribution of `factor` × θ + noise. The noise may have a variance of 0.
template <std::floating_point Real, Number A, Spread V>
[[nodiscard]] constexpr Normal<Real> drift(const Normal<Real>& posterior, A factor, V noise) {
  using Wide = detail::Wide<Real>;
  const auto a = detail::require_finite<Wide>("drift", "factor", factor);
  const Wide variance = a * posterior.variance() * a + detail::require_noise<Wide>("drift", noise);
  // With no noise the variance may decay to 0, so it is kept above underflow.
  const Wide least = a == 0 ? 0 : 4 * std::numeric_limits<Real>::min();
  return {a * posterior.mean(), Variance{std::max(variance, least)}};
}

/// The distribution of θ + noise.
template <std::floating_point Real, Spread V>
[[nodiscard]] constexpr Normal<Real> drift(const Normal<Real>& posterior, V noise) {
  return drift(posterior, 1, noise);
}

/// The same where the variance of the observations is unknown. The noise is in units of it.
template <std::floating_point Real, Number A, Spread V>
[[nodiscard]] constexpr NormalInverseGamma<Real> drift(const NormalInverseGamma<Real>& posterior,
                                                       A factor, V noise) {
  const Normal<Real> moved =
      drift(Normal<Real>{posterior.location(), Precision{posterior.kappa()}}, factor, noise);
  return {moved.mean(), 1 / moved.variance(), posterior.variance_marginal()};
}

template <std::floating_point Real, Spread V>
[[nodiscard]] constexpr NormalInverseGamma<Real> drift(const NormalInverseGamma<Real>& posterior,
                                                       V noise) {
  return drift(posterior, 1, noise);
}

}  // namespace conjugate
