/// \file
/// The marginal likelihood of a ridge regression, as a function of its penalty.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <optional>

#include <conjugate/detail/numerics/linear_algebra/simultaneous_diagonalization.hpp>
#include <conjugate/detail/numerics/solvers/profile_search.hpp>
#include <conjugate/detail/support/eigen.hpp>
#include <conjugate/distributions/continuous/gamma.hpp>

namespace conjugate::detail {

/// The profile likelihood in r = λ/α. If X has singular values σ, and y has coordinates z along the
/// left singular vectors, the penalised sum of squares is
///     Q = residual + Σ z² r/(r + σ²),
/// and the best α has a closed form.
template <std::floating_point Real>
class RidgeProfile {
 public:
  using real_type = Real;
  static constexpr bool may_level_off = true;  // with no more rows than columns

  template <class Family, class Statistic>
  RidgeProfile(const Family& ridge, const Statistic& statistic)
      : count_{statistic.count()},
        noise_{ridge.noise_precision},
        coefficients_{ridge.coefficient_precision} {
    refuse_if(count_ == 0 || statistic.inputs() == 0, "empirical_bayes",
              "there must be a row, and a column of predictors");
    // With the Cholesky factor X′X = R′R, column j holds row j of R, and below it (R′⁻¹X′y)ⱼ.
    const std::int64_t size = statistic.inputs();
    Matrix<Real> columns = Matrix<Real>::Zero(size + 1, size);
    for (std::int64_t j = 0; j < size; ++j) {
      const Real root = std::sqrt(statistic.factor().pivot(j).value());
      for (std::int64_t k = j; k <= size; ++k) {
        columns(k, j) = k == j ? root : root * statistic.factor().entry(j, k).value();
      }
    }
    squares_ = orthogonalize(columns);  // the last row is rotated along, and becomes z
    projections_ = columns.row(size).transpose().array().square();
    const Real negligible = static_cast<Real>(size) * epsilon<Real>;
    squares_ = (squares_ > negligible * negligible * squares_.maxCoeff()).select(squares_, 0);
    residual_ = statistic.factor().pivot(size).value() + 2 * noise_.rate;
    refuse_if(residual_ + projections_.sum() == 0, "empirical_bayes",
              "the outcomes are all 0, so there is no noise to estimate");
    discount_centring();
  }

  [[nodiscard]] SizeRange<Real> range() const {
    const Real greatest = squares_.maxCoeff() > 0 ? squares_.maxCoeff() : 1;
    const Real least = (squares_ > 0).select(squares_, greatest).minCoeff();
    const Real total = residual_ + projections_.sum();
    // Where the fit is nearly exact, or λ is drawn to its own prior, r may be far from every σ².
    const Real exact = least * std::max(residual_ / total, epsilon<Real> * epsilon<Real>) / count_;
    const Real drawn =
        coefficients_.rate > 0 ? coefficients_.shape / coefficients_.rate * total / count_ : least;
    return {std::log(std::min({least, residual_ > 0 ? exact : least, drawn})),
            std::log(std::max(greatest, drawn))};
  }

  /// The precision of the data is Σ σ². A hyperprior on λ is information too, and lifts that bound.
  [[nodiscard]] std::optional<DataSize<Real>> data_size(Real /*log_size*/) const {
    if (coefficients_.rate > 0) {
      return std::nullopt;
    }
    return squares_.maxCoeff() > 0 ? DataSize<Real>{squares_.sum(), squares_.maxCoeff()}
                                   : DataSize<Real>{1, 1};
  }

  [[nodiscard]] Real noise_precision(Real r) const {
    return (dof_ + 2 * noise_.shape + 2 * coefficients_.shape) /
           (residual_ + (projections_ * r / (r + squares_)).sum() + 2 * coefficients_.rate * r);
  }

  [[nodiscard]] Slope<Real> slope(Real log_size) const {
    const Real r = std::exp(log_size);
    const Real alpha = noise_precision(r);
    const Array leverage = squares_ / (r + squares_);
    Slope<Real> slope;
    slope.add(leverage.sum() / 2 + coefficients_.shape);
    slope.add(-alpha * r *
              ((projections_ * leverage / (r + squares_)).sum() / 2 + coefficients_.rate));
    return slope;
  }

  /// The objective, up to a constant.
  [[nodiscard]] DoubleDouble<Real> height(Real log_size) const {
    const Real r = std::exp(log_size);
    return (dof_ / 2 + noise_.shape + coefficients_.shape) * std::log(noise_precision(r)) +
           coefficients_.shape * log_size - (squares_ / r).log1p().sum() / 2;
  }

  [[nodiscard]] Real log_evidence(Real r) const {
    const Real alpha = noise_precision(r);
    const Real misfit = residual_ - 2 * noise_.rate + (projections_ * r / (r + squares_)).sum();
    const Real log_precision = std::log(alpha) - log_two_pi<Real>;
    return (count_ * log_precision - alpha * misfit - (squares_ / r).log1p().sum()) / 2;
  }

 private:
  using Array = Eigen::Array<Real, Eigen::Dynamic, 1>;

  struct Hyperprior {
    Real shape;
    Real rate;

    explicit Hyperprior(const std::optional<Gamma<>>& prior)
        : shape{prior ? prior->shape() : 0}, rate{prior ? prior->rate() : 0} {}
  };

  /// Centring removes one degree of freedom. If the columns fit all the others, that one would pass
  /// for a residual of exactly 0, and the marginal likelihood would rise without bound in α.
  void discount_centring() {
    constexpr Real rounding = 1e-20;
    const auto spanned = (squares_ > rounding * squares_.maxCoeff()).eval();
    const auto rank = static_cast<Real>(spanned.count());
    const Real fitted = spanned.select(projections_, 0).sum();
    if (count_ == rank + 1 &&
        residual_ + (!spanned).select(projections_, 0).sum() <= rounding * fitted) {
      dof_ = rank;
      residual_ = 0;
      squares_ = spanned.select(squares_, 0);
      projections_ = spanned.select(projections_, 0);
    }
  }

  Real count_;
  Real dof_ = count_;
  Hyperprior noise_;
  Hyperprior coefficients_;
  Array squares_;      // σ²
  Array projections_;  // z²
  Real residual_ = 0;  // with twice the rate of the prior on α
};

}  // namespace conjugate::detail
