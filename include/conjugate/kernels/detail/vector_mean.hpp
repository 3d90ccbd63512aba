/// \file
/// The whole density of normal vectors of known covariance Σ, as a kernel of their mean. Its
/// conjugate prior is a MultivariateNormal.
#pragma once

#include <cmath>
#include <concepts>
#include <cstdint>
#include <string_view>

#include <conjugate/kernels/detail/linear_fit.hpp>

namespace conjugate {

template <std::floating_point Real = double, int Size = Eigen::Dynamic>
class VectorMeanKernel
    : public detail::RegressionStatistic<Real, 1, Size, detail::RowKind::vectors> {
  using Base = detail::RegressionStatistic<Real, 1, Size, detail::RowKind::vectors>;
  using Column = detail::Vector<Real, Size>;

 public:
  /// The kernel of no data, 1.
  explicit VectorMeanKernel(const detail::PositiveDefinite<Real, Size>& covariance)
      : Base{1, covariance.size()}, covariance_{covariance} {}

  template <std::floating_point P, int N>
  Status check_fits(const MultivariateNormal<P, N>& prior) const {
    return detail::check_size("the size of the covariance", covariance_.size(), prior.size());
  }

  template <std::floating_point P, int N>
  [[nodiscard]] MultivariateNormal<P, N> posterior(const MultivariateNormal<P, N>& prior) const {
    check_fits(prior).require("update");
    return this->count() == 0 ? prior
                              : with_mean(detail::SquareRootInformation<Real, N, 1>{prior, 1})
                                    .template as_normal<P>();
  }

  /// That of the data's mean, less the squared distances of the data from it.
  template <std::floating_point P, int N>
  [[nodiscard]] Real log_evidence(const MultivariateNormal<P, N>& prior) const {
    check_fits(prior).require("log_evidence");
    if (this->count() == 0) {
      return 0;
    }
    const std::int64_t size = covariance_.size();
    Real squares = this->count() * (static_cast<Real>(size) * detail::log_two_pi<Real> +
                                    covariance_.log_determinant());
    for (std::int64_t j = 0; j < size; ++j) {
      Column row = Column::Unit(size, j);
      for (std::int64_t k = j + 1; k < size; ++k) {
        row[k] = this->factor().entry(j + 1, k + 1).high;
      }
      squares +=
          covariance_.whiten(row * std::sqrt(this->factor().pivot(j + 1).high)).squaredNorm();
      if (const Real jitter = this->jitter()[j + 1]; jitter > 0) {
        squares -= jitter * covariance_.whiten(Column::Unit(size, j)).squaredNorm();
      }
    }
    const detail::SquareRootInformation<Real, N, 1> before{prior, 1};
    return with_mean(before).log_evidence_since(before) - squares / 2;
  }

  /// The kernel as a distribution. With the covariance known, Jeffreys' prior is the flat one.
  [[nodiscard]] MultivariateNormal<Real, Size> normalized(std::string_view context,
                                                          detail::NoisePrior /*prior*/ = {}) const {
    return {peak(context), covariance_.scaled(1 / this->count())};
  }

  [[nodiscard]] Eigen::Vector<Real, Size> peak(std::string_view context) const {
    if (this->count() == 0) {
      Status{"the mean is not determined until there is an observation"}.require(context);
    }
    return detail::least_squares_fit<1, Size>(context, *this).coefficients().transpose();
  }

 private:
  /// The mean of n vectors says what d rows of a regression would: one for each term of nΣ⁻¹.
  template <class Information>
  [[nodiscard]] Information with_mean(Information belief) const {
    const std::int64_t size = covariance_.size();
    covariance_.inverse().for_each_term([&](const Column& direction, Real weight) -> void {
      typename Information::Factor::Row row{size + 1};
      for (std::int64_t k = 0; k < size; ++k) {
        row.set(k, direction[k]);
        row.set(size, row[size] + this->factor().entry(0, k + 1) * direction[k]);
      }
      belief.add(row, detail::DoubleDouble<Real>::product(weight, this->count()));
    });
    return belief;
  }

  detail::PositiveDefinite<Real, Size> covariance_;
};

}  // namespace conjugate
