/// \file
/// The whole density of normal vectors of known covariance Σ, as a kernel of their mean. Its
/// conjugate prior is a MultivariateNormal.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string_view>

#include <conjugate/detail/numerics/linear_algebra/simultaneous_diagonalization.hpp>
#include <conjugate/kernels/detail/expected_fit.hpp>
#include <conjugate/kernels/detail/linear_fit.hpp>

namespace conjugate::detail {

/// Each vector changes the posterior's precision in every direction, so no factor of it could be
/// kept up in O(d²). This predictive cache instead finds, once, the axes on which the prior and the
/// noise are both diagonal. On those the model is d scalar ones.
template <std::floating_point Real, int N>
class DiagonalPredictive {
 public:
  static constexpr bool depends_on_data = false;

  DiagonalPredictive(const PositiveDefinite<Real, N>& prior, const PositiveDefinite<Real, N>& noise)
      : noise_{noise}, axes_{prior, noise}, noise_precisions_{Vector<Real, N>::Zero(noise.size())} {
    const PositiveDefinite<Real, N> precision = noise.inverse();
    for (std::int64_t j = 0; j < noise.size(); ++j) {
      noise_precisions_[j] = precision.diagonal(j);
    }
  }

  /// The scatter enters only the marginal likelihood, as tr Σ⁻¹S.
  template <class Kernel>
  [[nodiscard]] bool is_precise(const Kernel& kernel) const {
    const Real total = kernel.count() + 1 / axes_.ratios.maxCoeff();
    bool precise = kernel.removal_error()[0] <= removal_tolerance<Real> * total;
    for (std::int64_t j = 0; precise && j < noise_.size(); ++j) {
      const Real error = kernel.removal_error()[j + 1];
      precise = error <= removal_tolerance<Real> * kernel.factor().pivot(j + 1).high ||
                error * noise_precisions_[j] <= removal_tolerance<Real>;
    }
    return precise;
  }

  template <class Prior, class Kernel, ManyRows Table>
  [[nodiscard]] std::optional<Real> log_predictive(const Prior& prior, const Kernel& kernel,
                                                   const Table& table) const {
    const auto rows = table.slice(0, table.count());
    if (rows.count() != 1 || rows.outputs.columns != noise_.size()) {
      return std::nullopt;
    }
    Vector<Real, N> from_data = noise_precisions_;
    Vector<Real, N> from_prior = noise_precisions_;
    for (std::int64_t k = 0; k < noise_.size(); ++k) {
      const auto x = static_cast<Real>(rows.outputs(0, k));
      from_data[k] = kernel.count() > 0 ? (x - kernel.factor().entry(0, k + 1)).high : 0;
      from_prior[k] = x - static_cast<Real>(prior.mean()[k]);
    }
    from_data = axes_.directions.transpose().lazyProduct(noise_.whiten(from_data));
    from_prior = axes_.directions.transpose().lazyProduct(noise_.whiten(from_prior));
    Real sum = noise_.log_determinant();
    for (std::int64_t k = 0; k < noise_.size(); ++k) {
      const Real prior_share = 1 / (1 + kernel.count() * axes_.ratios[k]);
      const Real variance = axes_.ratios[k] * prior_share;
      const Real gap = prior_share * from_prior[k] + kernel.count() * variance * from_data[k];
      sum += log_two_pi<Real> + std::log1p(variance) + gap / (1 + variance) * gap;
    }
    return is_finite(sum) ? std::optional{-sum / 2} : std::nullopt;
  }

 private:
  PositiveDefinite<Real, N> noise_;
  SimultaneousDiagonalization<Real, N> axes_;
  Vector<Real, N> noise_precisions_;  // the diagonal of Σ⁻¹
};

template <std::floating_point Real, int Size>
class VectorMeanKernel : public RegressionStatistic<Real, 1, Size, RowKind::vectors> {
  using Base = RegressionStatistic<Real, 1, Size, RowKind::vectors>;
  using Column = Vector<Real, Size>;

 public:
  /// The kernel of no data, 1.
  explicit VectorMeanKernel(const PositiveDefinite<Real, Size>& covariance)
      : Base{1, covariance.size()}, covariance_{covariance} {}

  template <std::floating_point P, int N>
  Status check_fits(const MultivariateNormal<P, N>& prior) const {
    return check_size("the size of the covariance", covariance_.size(), prior.size());
  }

  template <std::floating_point P, int N>
  [[nodiscard]] MultivariateNormal<P, N> posterior(const MultivariateNormal<P, N>& prior) const {
    check_fits(prior).require("update");
    return this->count() == 0
               ? prior
               : with_mean(SquareRootInformation<Real, N, 1>{prior, 1}).template as_normal<P>();
  }

  /// That of the data's mean, less the squared distances of the data from it.
  template <std::floating_point P, int N>
  [[nodiscard]] Real log_evidence(const MultivariateNormal<P, N>& prior) const {
    check_fits(prior).require("log_evidence");
    if (this->count() == 0) {
      return 0;
    }
    const std::int64_t size = covariance_.size();
    Real squares = this->count() *
                   (static_cast<Real>(size) * log_two_pi<Real> + covariance_.log_determinant());
    for (std::int64_t j = 0; j < size; ++j) {
      Column row = Column::Unit(size, j);
      for (std::int64_t k = j + 1; k < size; ++k) {
        row[k] = this->factor().entry(j + 1, k + 1).high;
      }
      squares +=
          covariance_.whiten(row * std::sqrt(this->factor().pivot(j + 1).high)).squaredNorm();
      if (const Real ridge = this->ridge()[j + 1]; ridge > 0) {
        squares -= ridge * covariance_.whiten(Column::Unit(size, j)).squaredNorm();
      }
    }
    const SquareRootInformation<Real, N, 1> before{prior, 1};
    return with_mean(before).log_evidence_since(before) - squares / 2;
  }

  template <std::floating_point P, int N>
  [[nodiscard]] DiagonalPredictive<Real, N> predictive_cache(
      const MultivariateNormal<P, N>& prior) const {
    check_fits(prior).require("Model");
    return {DistributionAccess::factor(prior),
            require_positive_definite<Real, N>("Model", covariance_)};
  }

  template <std::floating_point P, int N>
  [[nodiscard]] Real expected_log(const MultivariateNormal<P, N>& posterior) const {
    return fit(posterior).of(*this);
  }

  template <std::floating_point P, int N, ManyRows Table>
  [[nodiscard]] std::optional<Real> expected_log(const MultivariateNormal<P, N>& posterior,
                                                 const Table& table) const {
    return fit(posterior).of(*this, table);
  }

  /// The kernel as a distribution. With the covariance known, Jeffreys' prior is the flat one.
  [[nodiscard]] MultivariateNormal<Real, Size> normalized(std::string_view context,
                                                          NoisePrior /*prior*/ = {}) const {
    return {peak(context), covariance_.scaled(1 / this->count())};
  }

  [[nodiscard]] Eigen::Vector<Real, Size> peak(std::string_view context) const {
    refuse_if(this->count() == 0, context,
              "the mean is not determined until there is an observation");
    return least_squares_fit<1, Size>(context, *this).coefficients().transpose();
  }

 private:
  /// The misfit is r′Σ⁻¹r + x² tr Σ⁻¹C, where C is the posterior's covariance.
  template <std::floating_point P, int N>
  [[nodiscard]] auto fit(const MultivariateNormal<P, N>& posterior) const {
    check_fits(posterior).require(expectation_context);
    Real trace = 0;
    DistributionAccess::factor(posterior).for_each_term(
        [&](const Vector<Wide<P>, N>& direction, Wide<P> weight) -> void {
          Column own = Column::Zero(covariance_.size());
          for (std::int64_t k = 0; k < own.size(); ++k) {
            own[k] = static_cast<Real>(direction[k]);
          }
          trace += static_cast<Real>(weight) * covariance_.whiten(own).squaredNorm();
        });
    return expected_fit<Real>(
        1, covariance_.size(), covariance_.log_determinant(),
        [this, &posterior, trace]<int Length>(const DoubleDoubleVector<Real, Length>& row) -> Real {
          return squared_distance(row, posterior.mean().transpose(), covariance_) +
                 trace * row.high[0] * row.high[0];
        });
  }

  /// The mean of n vectors says what d rows of a regression would: one for each term of nΣ⁻¹.
  template <class Information>
  [[nodiscard]] Information with_mean(Information information) const {
    const std::int64_t size = covariance_.size();
    covariance_.inverse().for_each_term([&](const Column& direction, Real weight) -> void {
      typename Information::Factor::Row row{size + 1};
      for (std::int64_t k = 0; k < size; ++k) {
        row.set(k, direction[k]);
        row.set(size, row[size] + this->factor().entry(0, k + 1) * direction[k]);
      }
      information.add(row, DoubleDouble<Real>::product(weight, this->count()));
    });
    return information;
  }

  PositiveDefinite<Real, Size> covariance_;
};

}  // namespace conjugate::detail
