/// \file
/// The prediction step of a Kalman filter: between observations, θ becomes aθ + noise. `drift`
/// turns one step's posterior into the next step's prior, and `update` is the other half.
#pragma once

#include <algorithm>
#include <concepts>
#include <limits>

#include <conjugate/distributions/continuous/normal.hpp>

namespace conjugate {

/// The distribution of `factor` × θ + noise. The noise may have a variance of 0.
template <std::floating_point Real, Number A, Spread V>
[[nodiscard]] constexpr Normal<Real> drift(const Normal<Real>& posterior, A factor, V noise) {
  using Wide = detail::Wide<Real>;
  const auto a = detail::require_finite<Wide>("drift", "factor", factor);
  const bool none =
      !detail::NamedAs<V, Precision> && detail::is_finite(noise.value) && noise.value == 0;
  const Wide variance =
      a * posterior.variance() * a + (none ? 0 : detail::require_variance<Wide>("drift", noise));
  // With no noise the variance may decay to 0, so it is kept above underflow.
  const Wide least = a == 0 ? 0 : 4 * std::numeric_limits<Real>::min();
  return {a * posterior.mean(), Variance{std::max(variance, least)}};
}

/// The distribution of θ + noise.
template <std::floating_point Real, Spread V>
[[nodiscard]] constexpr Normal<Real> drift(const Normal<Real>& posterior, V noise) {
  return drift(posterior, 1, noise);
}

}  // namespace conjugate
