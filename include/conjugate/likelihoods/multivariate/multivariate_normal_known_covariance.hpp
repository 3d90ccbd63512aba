/// \file
/// Normal vectors of known covariance Σ, with an unknown mean.
///
///     MultivariateNormal(m, V), n vectors  →  V′⁻¹ = V⁻¹ + nΣ⁻¹,  m′ = V′ (V⁻¹m + nΣ⁻¹ x̄)
///                                          →  MultivariateNormal(m, V + Σ)
#pragma once

#include <concepts>
#include <string_view>
#include <utility>

#include <conjugate/core/detail/restoring.hpp>
#include <conjugate/kernels/detail/vector_mean.hpp>
#include <conjugate/likelihoods/detail/vectors.hpp>

namespace conjugate::likelihood {

template <std::floating_point Real = double, int Size = Eigen::Dynamic>
class MultivariateNormalKnownCovariance : public detail::VectorLikelihood {
  using Factor = detail::PositiveDefinite<detail::Wide<Real>, Size>;

 public:
  static constexpr std::string_view name = "MultivariateNormalKnownCovariance";

  template <MatrixSpread Given>
  explicit MultivariateNormalKnownCovariance(const Given& covariance)
      : covariance_{detail::require_positive_definite<detail::Wide<Real>, Size>(name, covariance)} {
  }

  [[nodiscard]] Eigen::Matrix<Real, Size, Size> covariance() const {
    return covariance_.matrix().template cast<Real>();
  }
  [[nodiscard]] Fields<Field<"covariance", Factor>> fields() const { return {covariance_}; }

  template <std::floating_point Sum>
  [[nodiscard]] detail::VectorMeanKernel<Sum, Size> kernel() const {
    return detail::VectorMeanKernel<Sum, Size>{detail::PositiveDefinite<Sum, Size>{covariance_}};
  }

  template <std::floating_point P, int N, int Options>
  [[nodiscard]] conjugate::MultivariateNormal<P, N> distribution(
      const Eigen::Matrix<P, N, 1, Options>& mean) const {
    detail::require_same_size(name, covariance_.size(), mean.size());
    return {mean, covariance_};
  }

  template <std::floating_point P, int N>
  [[nodiscard]] conjugate::MultivariateNormal<P, N> predictive(
      const conjugate::MultivariateNormal<P, N>& posterior) const {
    using Access = detail::DistributionAccess;
    detail::UpdatableLdlt<detail::Wide<P>, N> sum{posterior.size()};
    Access::factor(distribution(posterior.mean())).add_to(sum);
    Access::factor(posterior).add_to(sum);
    return {posterior.mean(), detail::PositiveDefinite<detail::Wide<P>, N>{sum, 0, sum.size()}};
  }

 private:
  friend detail::Restorer;

  static MultivariateNormalKnownCovariance from_fields(const Factor& covariance) {
    return {covariance, 0};
  }

  MultivariateNormalKnownCovariance(Factor covariance, int /*is_factored*/)
      : covariance_{std::move(covariance)} {}

  Factor covariance_;
};

template <MatrixSpread Given>
MultivariateNormalKnownCovariance(Given) -> MultivariateNormalKnownCovariance<
    detail::DeducedReal<detail::EntryOf<typename Given::value_type>>,
    detail::size_of<typename Given::value_type>>;

}  // namespace conjugate::likelihood
