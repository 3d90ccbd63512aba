/// \file
/// The density, entropy and divergence of a Dirichlet, and so of a Beta. Its coordinates are
/// independent Gamma(αᵢ, rate A) variables, A = Σ αᵢ, given that their sum is 1.
#pragma once

#include <algorithm>
#include <concepts>
#include <ranges>

#include <conjugate/detail/numerics/special/information.hpp>
#include <conjugate/detail/numerics/special/log_gamma_distribution.hpp>
#include <conjugate/detail/numerics/special/log_sum.hpp>
#include <conjugate/detail/numerics/special/stirling.hpp>
#include <conjugate/detail/support/double_double.hpp>

namespace conjugate::detail {

template <std::floating_point Real, std::ranges::input_range Range>
DoubleDouble<Real> compensated_sum(const Range& terms) {
  DoubleDouble<Real> sum;
  for (const auto term : terms) {
    sum += static_cast<Real>(term);
  }
  return sum.normalized();
}

/// The log density at a point of the simplex. Where one face gives 0 and another ∞, it is 0.
template <std::floating_point Real, std::ranges::forward_range Alpha,
          std::ranges::input_range Point>
Real dirichlet_log_density(const Alpha& alpha, const Point& point) {
  const DoubleDouble<Real> total = compensated_sum<Real>(alpha);
  LogProduct<Real> density;
  density += log_gamma_remainder(total.high);
  auto shape = std::ranges::begin(alpha);
  for (const DoubleDouble<Real> coordinate : point) {
    density += gamma_log_density<Real>(*shape++, total, coordinate);
  }
  return density.value().high;
}

/// Σ H(αᵢ) − H(A) − (K − 1) ψ(A), where H is the entropy of a Gamma. It is summed as the entropy of
/// the log ratios plus Σ E[log xᵢ].
template <std::floating_point Real, std::ranges::forward_range Alpha>
Real dirichlet_entropy(const Alpha& alpha) {
  const Real total = compensated_sum<Real>(alpha).high;
  const Real total_remainder = digamma_remainder(total);
  DoubleDouble<Real> sum = -log_gamma_entropy(total);
  for (const Real shape : alpha) {
    sum += log_gamma_entropy(shape);
    sum += log_ratio(shape, total) + (total_remainder - digamma_remainder(shape));
  }
  return sum.value();
}

/// KL(Dirichlet(α) ‖ Dirichlet(other)): that of the Gamma coordinates less that of their sum.
template <std::floating_point Real, std::ranges::forward_range Alpha,
          std::ranges::forward_range Other>
Real dirichlet_divergence(const Alpha& alpha, const Other& other) {
  const DoubleDouble<Real> total = compensated_sum<Real>(alpha);
  const DoubleDouble<Real> other_total = compensated_sum<Real>(other);
  DoubleDouble<Real> sum =
      -shape_divergence(total.high, other_total.high, (other_total - total).high);
  auto other_shape = std::ranges::begin(other);
  for (const Real shape : alpha) {
    const Real term = gamma_divergence<Real>(shape, total, *other_shape++, other_total);
    if (!is_finite(term)) {
      return plus_infinity<Real>();
    }
    sum += term;
  }
  return std::max(sum.value(), Real{0});
}

}  // namespace conjugate::detail
