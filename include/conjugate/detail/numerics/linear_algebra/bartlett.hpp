/// \file
/// The Wishart distribution by Bartlett's decomposition. If X = U′DU is Wishart(ν, S), its pivots
/// are independent Gammas of shapes (ν − j)/2, and given them the entries of U are normal.
/// Densities built that way do not cancel at a large ν.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <numbers>

#include <conjugate/detail/numerics/linear_algebra/positive_definite.hpp>
#include <conjugate/detail/numerics/random/variates.hpp>
#include <conjugate/detail/numerics/special/information.hpp>
#include <conjugate/detail/numerics/special/log_gamma_distribution.hpp>

namespace conjugate::detail {

/// KL(Normal(0, A) ‖ Normal(0, B)).
template <std::floating_point Real, int Size>
Real covariance_divergence(const PositiveDefinite<Real, Size>& a,
                           const PositiveDefinite<Real, Size>& b) {
  const PositiveDefinite<Real, Size> own = a.uninverted();
  const PositiveDefinite<Real, Size> other = b.uninverted();
  Real sum = own.off_diagonal_trace(other);
  for (std::int64_t j = 0; j < own.size(); ++j) {
    sum += rate_divergence(other.pivot(j), own.pivot(j));
  }
  return sum / 2;
}

template <std::floating_point Real, int Size>
struct BartlettDecomposition {
  using Factor = PositiveDefinite<Real, Size>;

  Real dof;
  Factor scale;

  [[nodiscard]] std::int64_t size() const noexcept { return scale.size(); }
  [[nodiscard]] Real shape(std::int64_t j) const noexcept {
    return (dof - static_cast<Real>(j)) / 2;
  }

  [[nodiscard]] Real log_density(const Factor& point) const {
    const Factor x = point.uninverted();
    const Factor s = scale.uninverted();
    Real sum = -x.off_diagonal_trace(s) / 2;
    for (std::int64_t j = 0; j < size(); ++j) {
      sum += gamma_log_density<Real>(shape(j), Real{0.5} / DoubleDouble<Real>{s.pivot(j)},
                                     x.pivot(j)) -
             (static_cast<Real>(size() - 1 - j) * std::log(x.pivot(j)) +
              static_cast<Real>(j) * (log_two_pi<Real> + std::log(s.pivot(j)))) /
                 2;
    }
    return sum;
  }

  /// E[log det X].
  [[nodiscard]] Real mean_log_determinant() const {
    Real sum = scale.scaled(2).log_determinant();
    for (std::int64_t j = 0; j < size(); ++j) {
      sum += digamma(shape(j));
    }
    return sum;
  }

  [[nodiscard]] Real entropy() const {
    Real sum = static_cast<Real>(size() + 1) / 2 * scale.scaled(2).log_determinant();
    for (std::int64_t j = 0; j < size(); ++j) {
      sum += gamma_entropy(shape(j)) +
             static_cast<Real>(size() - 1 - j) / 2 *
                 (1 + std::log(std::numbers::pi_v<Real>) + digamma(shape(j)));
    }
    return sum;
  }

  [[nodiscard]] Real divergence_to(const BartlettDecomposition& q) const {
    const Factor own = scale.uninverted();
    const Factor other = q.scale.uninverted();
    Real sum = dof / 2 * own.off_diagonal_trace(other);
    for (std::int64_t j = 0; j < size(); ++j) {
      sum += gamma_divergence<Real>(shape(j), other.pivot(j), q.shape(j), own.pivot(j)) +
             static_cast<Real>(j) / 2 * rate_divergence(other.pivot(j), own.pivot(j));
    }
    return sum;
  }

  /// With R the upper Cholesky factor of the scale and B Bartlett's matrix, that of the draw is BR.
  /// For a factor of the inverse it is B⁻¹R, with the shapes in reverse order.
  template <class Source>
  Factor draw(Source& source) const {
    typename Factor::Square root = scale.factor();
    for (std::int64_t j = 0; j < size(); ++j) {
      root(j, j) = 1;
      root.row(j) *= std::sqrt(scale.pivot(j));
    }
    const bool inverted = scale.is_inverted();
    for (std::int64_t step = 0; step < size(); ++step) {
      const std::int64_t j = inverted ? size() - 1 - step : step;
      const Real chi =
          std::max(source.gamma(static_cast<double>(shape(step))).root().over(std::sqrt(Real{0.5})),
                   Real{1e-100});
      root.row(j) *= inverted ? 1 : chi;
      for (std::int64_t k = j + 1; k < size(); ++k) {
        root.row(j) += static_cast<Real>(source.normal()) * root.row(k);
      }
      root.row(j) /= inverted ? chi : 1;
    }
    for (std::int64_t j = 0; j < size(); ++j) {
      const Real lead = root(j, j);
      root.row(j) /= lead;
      root(j, j) = lead * lead;
    }
    return Factor{root, inverted};
  }
};

}  // namespace conjugate::detail
