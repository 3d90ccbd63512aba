/// \file
/// The whole density of normal vectors, as a kernel of their mean and their covariance. Its
/// conjugate prior is a NormalInverseWishart, or a NormalWishart.
#pragma once

#include <concepts>
#include <string_view>

#include <conjugate/distributions/multivariate/normal_wishart.hpp>
#include <conjugate/kernels/detail/linear_fit.hpp>

namespace conjugate {

template <std::floating_point Real = double, int Size = Eigen::Dynamic>
class VectorNormalKernel
    : public detail::RegressionStatistic<Real, 1, Size, detail::RowKind::vectors> {
  using Information = detail::SquareRootInformation<Real, 1, Size>;

 public:
  static constexpr detail::NoisePrior flat = detail::NoisePrior::flat;

  /// The kernel of no data, 1.
  VectorNormalKernel() {}  // NOLINT(modernize-use-equals-default): the base's is protected

  template <std::floating_point P, int N>
  [[nodiscard]] NormalInverseWishart<P, N> posterior(
      const NormalInverseWishart<P, N>& prior) const {
    return this->count() == 0
               ? prior
               : as_law<P>(square_root_information(*this, prior).updated("update", *this),
                           prior.kappa() + this->count());
  }

  template <std::floating_point P, int N>
  [[nodiscard]] NormalWishart<P, N> posterior(const NormalWishart<P, N>& prior) const {
    const NormalInverseWishart<P, N> result = posterior(prior.on_covariance());
    return {result.location(), result.kappa(), result.covariance_marginal().inverse()};
  }

  template <class Prior>
    requires requires(const VectorNormalKernel& kernel, const Prior& prior) {
      square_root_information(kernel, prior);
    }
  [[nodiscard]] Real log_evidence(const Prior& prior) const {
    return detail::linear_evidence(square_root_information(*this, prior), *this);
  }

  template <class Prior>
    requires requires(const VectorNormalKernel& kernel, const Prior& prior) {
      square_root_information(kernel, prior);
    }
  [[nodiscard]] Real prior_weight(const Prior& prior) const {
    return static_cast<Real>(prior.kappa() / (prior.kappa() + this->count()));
  }

  /// The kernel times a prior that is flat in the mean and the covariance, or Jeffreys'.
  [[nodiscard]] NormalInverseWishart<Real, Size> normalized(std::string_view context,
                                                            detail::NoisePrior prior = flat) const {
    return as_law<Real>(detail::improper_posterior<Information>(context, *this, prior),
                        this->count());
  }

  [[nodiscard]] typename NormalInverseWishart<Real, Size>::value_type peak(
      std::string_view context) const {
    const auto fit = detail::improper_posterior<Information>(context, *this,
                                                             detail::NoisePrior::flat_in_precision);
    return {fit.coefficients().transpose(), fit.scale().matrix() / this->count()};
  }

 private:
  template <std::floating_point P, int N, Number K>
  static NormalInverseWishart<P, N> as_law(const detail::SquareRootInformation<Real, 1, N>& belief,
                                           K kappa) {
    return {belief.coefficients(), kappa, belief.template as_inverse_wishart<P>()};
  }

  template <std::floating_point P, int N>
  friend detail::SquareRootInformation<Real, 1, N> square_root_information(
      const VectorNormalKernel& /*kernel*/, const NormalInverseWishart<P, N>& prior) {
    return detail::SquareRootInformation<Real, 1, N>{detail::DistributionAccess::general(prior)};
  }

  template <std::floating_point P, int N>
  friend detail::SquareRootInformation<Real, 1, N> square_root_information(
      const VectorNormalKernel& kernel, const NormalWishart<P, N>& prior) {
    return square_root_information(kernel, prior.on_covariance());
  }
};

}  // namespace conjugate
