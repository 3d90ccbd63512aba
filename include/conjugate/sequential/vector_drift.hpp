/// \file
/// `drift` for a vector: θ becomes Gθ + noise. As a square-root filter it works on Cholesky
/// factors, so the covariance stays positive definite however ill-conditioned it is.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>

#include <conjugate/detail/numerics/linear_algebra/square_root_covariance.hpp>
#include <conjugate/distributions/multivariate/multivariate_normal.hpp>
#include <conjugate/distributions/multivariate/multivariate_normal_inverse_gamma.hpp>
#include <conjugate/sequential/detail/process_noise.hpp>
#include <conjugate/sequential/drift.hpp>

namespace conjugate {

/// The distribution of `map` × θ + noise, for a square map. The noise's covariance may be singular,
/// if the result is not.
template <std::floating_point Real, int Size, detail::MatrixLike Map, MatrixSpread Noise>
[[nodiscard]] MultivariateNormal<Real, Size> drift(const MultivariateNormal<Real, Size>& posterior,
                                                   const Map& map, const Noise& noise) {
  using Wide = detail::Wide<Real>;
  using Factor = detail::SquareRootCovariance<Wide, Size>;
  const std::int64_t size = posterior.size();
  const auto g =
      detail::require_matrix<detail::Matrix<Wide, Size>>("drift", "map entry", map, size, size);
  Factor covariance{detail::DistributionAccess::factor(posterior)};
  typename Factor::RankOneTerms terms{size};
  detail::for_each_diagonal_block(g, [&](std::int64_t first, std::int64_t length) -> void {
    covariance.transform(g, first, length, terms);
  });
  detail::for_each_noise_term<Wide, Size>(
      "drift", noise, size, [&](const detail::Vector<Wide, Size>& x, Wide weight) -> void {
        std::copy_n(x.data(), x.size(), covariance.new_term(terms, weight));
      });
  covariance.add(terms);
  detail::refuse_if(!(covariance.pivots().minCoeff() > 0), "drift",
                    "the covariance would not be positive definite");
  covariance.keep_from_underflow(size, terms);
  const detail::Vector<Wide, Size> mean = g.lazyProduct(posterior.mean().template cast<Wide>());
  return {mean, covariance.factor()};
}

/// The same where the variance of the observations is unknown. The noise is in units of it.
template <std::floating_point Real, int Size, detail::MatrixLike Map, MatrixSpread Noise>
[[nodiscard]] MultivariateNormalInverseGamma<Real, Size> drift(
    const MultivariateNormalInverseGamma<Real, Size>& posterior, const Map& map,
    const Noise& noise) {
  using Access = detail::DistributionAccess;
  const auto moved = drift(
      MultivariateNormal<Real, Size>{posterior.location(), Access::factor(posterior)}, map, noise);
  return {moved.mean(), Access::factor(moved), posterior.variance_marginal()};
}

/// The distribution of θ + noise.
template <std::floating_point Real, int Size, MatrixSpread Noise>
[[nodiscard]] MultivariateNormal<Real, Size> drift(const MultivariateNormal<Real, Size>& posterior,
                                                   const Noise& noise) {
  return drift(posterior, detail::Matrix<Real, Size>::Identity(posterior.size(), posterior.size()),
               noise);
}

template <std::floating_point Real, int Size, MatrixSpread Noise>
[[nodiscard]] MultivariateNormalInverseGamma<Real, Size> drift(
    const MultivariateNormalInverseGamma<Real, Size>& posterior, const Noise& noise) {
  return drift(posterior, detail::Matrix<Real, Size>::Identity(posterior.size(), posterior.size()),
               noise);
}

}  // namespace conjugate
