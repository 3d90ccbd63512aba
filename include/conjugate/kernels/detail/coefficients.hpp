/// \file
/// The kernel of a linear regression whose noise has a known variance v, (2πv)^(−n/2) exp(−‖y −
/// Xβ‖²/2v). Its conjugate prior is a MultivariateNormal.
#pragma once

#include <concepts>
#include <string_view>

#include <conjugate/kernels/detail/linear_fit.hpp>

namespace conjugate {

template <std::floating_point Real = double, int Size = Eigen::Dynamic>
class CoefficientKernel
    : public detail::RegressionStatistic<Real, Size, 1, detail::RowKind::regression> {
 public:
  /// The kernel of no data, 1.
  explicit CoefficientKernel(Real variance) : variance_{variance} {}

  template <std::floating_point P, int N>
  [[nodiscard]] MultivariateNormal<P, N> posterior(const MultivariateNormal<P, N>& prior) const {
    return this->count() == 0 ? prior
                              : square_root_information(*this, prior)
                                    .updated("update", *this)
                                    .template as_normal<P>();
  }

  template <std::floating_point P, int N>
  [[nodiscard]] Real log_evidence(const MultivariateNormal<P, N>& prior) const {
    return detail::linear_evidence(square_root_information(*this, prior), *this);
  }

  /// The kernel as a distribution. With the noise known, Jeffreys' prior is the flat one.
  [[nodiscard]] MultivariateNormal<Real, Size> normalized(std::string_view context,
                                                          detail::NoisePrior /*prior*/ = {}) const {
    const auto unit = detail::least_squares_fit<Size, 1>(context, *this).template as_normal<Real>();
    return {unit.mean(), detail::DistributionAccess::factor(unit).scaled(variance_)};
  }

  [[nodiscard]] Eigen::Matrix<Real, Size, 1> peak(std::string_view context) const {
    return detail::least_squares_fit<Size, 1>(context, *this).coefficients();
  }

 private:
  template <std::floating_point P, int N>
  friend detail::SquareRootInformation<Real, N, 1> square_root_information(
      const CoefficientKernel& kernel, const MultivariateNormal<P, N>& prior) {
    return {prior, kernel.variance_};
  }

  Real variance_;
};

}  // namespace conjugate
