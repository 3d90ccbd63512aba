/// \file
/// The kernels of linear regressions with unknown noise, det Σ^(−n/2) exp(−½ tr Σ⁻¹ (Y − XB)′(Y −
/// XB)). They take in the constant, a power of 2π.
#pragma once

#include <concepts>
#include <string_view>

#include <conjugate/distributions/multivariate/multivariate_normal_inverse_gamma.hpp>
#include <conjugate/kernels/detail/linear_fit.hpp>

namespace conjugate {

/// With several outputs, whose conjugate prior is a MatrixNormalInverseWishart.
template <std::floating_point Real = double, int Inputs = Eigen::Dynamic,
          int Outputs = Eigen::Dynamic>
class MatrixRegressionKernel
    : public detail::RegressionStatistic<Real, Inputs, Outputs, detail::RowKind::regression> {
  using Information = detail::SquareRootInformation<Real, Inputs, Outputs>;
  using Posterior = MatrixNormalInverseWishart<Real, Inputs, Outputs>;

 public:
  static constexpr detail::NoisePrior flat = detail::NoisePrior::flat;

  /// The kernel of no data, 1.
  MatrixRegressionKernel() {}  // NOLINT(modernize-use-equals-default): the base's is protected

  template <std::floating_point P, int I, int O>
  [[nodiscard]] MatrixNormalInverseWishart<P, I, O> posterior(
      const MatrixNormalInverseWishart<P, I, O>& prior) const {
    return this->count() == 0 ? prior
                              : square_root_information(*this, prior)
                                    .updated("update", *this)
                                    .template as_matrix_normal<P>();
  }

  template <std::floating_point P, int I, int O>
  [[nodiscard]] Real log_evidence(const MatrixNormalInverseWishart<P, I, O>& prior) const {
    return detail::linear_evidence(square_root_information(*this, prior), *this);
  }

  /// The kernel times a prior that is flat in the coefficients and the covariance, or Jeffreys'.
  [[nodiscard]] Posterior normalized(std::string_view context,
                                     detail::NoisePrior prior = flat) const {
    return detail::improper_posterior<Information>(context, *this, prior)
        .template as_matrix_normal<Real>();
  }

  [[nodiscard]] typename Posterior::value_type peak(std::string_view context) const {
    const auto fit = detail::improper_posterior<Information>(context, *this,
                                                             detail::NoisePrior::flat_in_precision);
    return {fit.coefficients(), fit.scale().matrix() / this->count()};
  }

 private:
  template <std::floating_point P, int I, int O>
  friend detail::SquareRootInformation<Real, I, O> square_root_information(
      const MatrixRegressionKernel& /*kernel*/, const MatrixNormalInverseWishart<P, I, O>& prior) {
    return detail::SquareRootInformation<Real, I, O>{prior};
  }
};

/// With one output, whose conjugate prior is a MultivariateNormalInverseGamma.
template <std::floating_point Real = double, int Size = Eigen::Dynamic>
class RegressionKernel
    : public detail::RegressionStatistic<Real, Size, 1, detail::RowKind::regression> {
  using Information = detail::SquareRootInformation<Real, Size, 1>;
  using Posterior = MultivariateNormalInverseGamma<Real, Size>;

 public:
  static constexpr detail::NoisePrior flat = detail::NoisePrior::flat;

  /// The kernel of no data, 1.
  RegressionKernel() {}  // NOLINT(modernize-use-equals-default): the base's is protected

  template <std::floating_point P, int N>
  [[nodiscard]] MultivariateNormalInverseGamma<P, N> posterior(
      const MultivariateNormalInverseGamma<P, N>& prior) const {
    if (this->count() == 0) {
      return prior;
    }
    return MultivariateNormalInverseGamma<P, N>{square_root_information(*this, prior)
                                                    .updated("update", *this)
                                                    .template as_matrix_normal<P>()};
  }

  template <std::floating_point P, int N>
  [[nodiscard]] Real log_evidence(const MultivariateNormalInverseGamma<P, N>& prior) const {
    return detail::linear_evidence(square_root_information(*this, prior), *this);
  }

  /// The kernel times a prior that is flat in the coefficients and the variance, or Jeffreys'.
  [[nodiscard]] Posterior normalized(std::string_view context,
                                     detail::NoisePrior prior = flat) const {
    return Posterior{detail::improper_posterior<Information>(context, *this, prior)
                         .template as_matrix_normal<Real>()};
  }

  [[nodiscard]] typename Posterior::value_type peak(std::string_view context) const {
    const auto fit = detail::improper_posterior<Information>(context, *this,
                                                             detail::NoisePrior::flat_in_precision);
    return {fit.coefficients(), fit.scale().pivot(0) / this->count()};
  }

 private:
  template <std::floating_point P, int N>
  friend detail::SquareRootInformation<Real, N, 1> square_root_information(
      const RegressionKernel& /*kernel*/, const MultivariateNormalInverseGamma<P, N>& prior) {
    return detail::SquareRootInformation<Real, N, 1>{detail::DistributionAccess::general(prior)};
  }
};

}  // namespace conjugate
