/// \file
/// The whole density of normal vectors of known mean, as a kernel of their precision matrix. Its
/// conjugate prior is a Wishart, or an InverseWishart on the covariance.
#pragma once

#include <concepts>
#include <cstdint>
#include <string_view>

#include <conjugate/kernels/detail/linear_fit.hpp>

namespace conjugate {

template <std::floating_point Real = double, int Size = Eigen::Dynamic>
class ScatterKernel : public detail::RegressionStatistic<Real, 0, Size, detail::RowKind::vectors> {
  using Base = detail::RegressionStatistic<Real, 0, Size, detail::RowKind::vectors>;
  using Information = detail::SquareRootInformation<Real, 0, Size>;

 public:
  static constexpr detail::NoisePrior flat = detail::NoisePrior::flat_in_precision;

  /// The kernel of no data, 1.
  explicit ScatterKernel(std::int64_t size) : Base{0, size} {}

  template <std::floating_point P, int N>
  [[nodiscard]] InverseWishart<P, N> posterior(const InverseWishart<P, N>& prior) const {
    const auto belief = square_root_information(*this, prior).updated("update", *this);
    return this->count() == 0 ? prior : belief.template as_inverse_wishart<P>();
  }

  template <std::floating_point P, int N>
  [[nodiscard]] Wishart<P, N> posterior(const Wishart<P, N>& prior) const {
    return posterior(prior.inverse()).inverse();
  }

  template <class Prior>
    requires requires(const ScatterKernel& kernel, const Prior& prior) {
      square_root_information(kernel, prior);
    }
  [[nodiscard]] Real log_evidence(const Prior& prior) const {
    return detail::linear_evidence(square_root_information(*this, prior), *this);
  }

  /// The posterior mean is (Ψ + S)/(ν − d − 1 + n).
  template <std::floating_point P, int N>
  [[nodiscard]] Real prior_weight(const InverseWishart<P, N>& prior) const {
    static_cast<void>(prior.mean());
    const Real size = static_cast<Real>(prior.dof()) - static_cast<Real>(prior.size() + 1);
    return size / (size + this->count());
  }

  /// The kernel times a prior that is flat in the precision, or Jeffreys'.
  [[nodiscard]] Wishart<Real, Size> normalized(std::string_view context,
                                               detail::NoisePrior prior = flat) const {
    return detail::improper_posterior<Information>(context, *this, prior)
        .template as_inverse_wishart<Real>()
        .inverse();
  }

  [[nodiscard]] Covariance<Eigen::Matrix<Real, Size, Size>> peak(std::string_view context) const {
    return Covariance{detail::improper_posterior<Information>(context, *this,
                                                              detail::NoisePrior::flat_in_precision)
                          .scale()
                          .matrix() /
                      this->count()};
  }

 private:
  template <std::floating_point P, int N>
  friend detail::SquareRootInformation<Real, 0, N> square_root_information(
      const ScatterKernel& /*kernel*/, const InverseWishart<P, N>& prior) {
    return detail::SquareRootInformation<Real, 0, N>{prior};
  }

  template <std::floating_point P, int N>
  friend detail::SquareRootInformation<Real, 0, N> square_root_information(
      const ScatterKernel& kernel, const Wishart<P, N>& prior) {
    return square_root_information(kernel, prior.inverse());
  }
};

}  // namespace conjugate
