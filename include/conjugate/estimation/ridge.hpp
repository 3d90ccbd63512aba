/// \file
/// Empirical Bayes for a regression (MacKay 1992): y ~ N(Xβ, I/α) and β ~ N(0, I/λ), with the two
/// precisions α and λ chosen by the evidence.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <optional>

#include <Eigen/Eigenvalues>

#include <conjugate/detail/numerics/solvers/profile_search.hpp>
#include <conjugate/estimation/empirical_bayes.hpp>
#include <conjugate/likelihoods/multivariate/linear.hpp>
#include <conjugate/likelihoods/multivariate/linear_known_variance.hpp>

namespace conjugate {

/// The family of priors N(0, I/λ) on the coefficients. Every column is shrunk, so centre the data
/// instead of adding one for an intercept. A Gamma(a, b) on a precision x adds a log x − bx to what
/// is maximised: its log density for log x.
struct Ridge {
  std::optional<Gamma<>> noise_precision{};
  std::optional<Gamma<>> coefficient_precision{};
};

/// `update(fit.prior, fit.likelihood, data)` is the posterior of the coefficients. They are
/// `pooled` if they differ from 0 by no more than chance.
template <std::floating_point Real = double>
struct RidgeFit : PriorFit<MultivariateNormal<Real, Eigen::Dynamic>> {
  conjugate::likelihood::LinearKnownVariance<> likelihood;
  Real noise_precision;
  Real coefficient_precision;
};

namespace detail {

/// Along r = λ/α. With the singular values σ of X and the parts z of y along them, the misfit is
/// Q = residual + Σ z² r/(r + σ²), and the best α has a closed form.
template <std::floating_point Real>
class RidgeProfile {
 public:
  using real_type = Real;
  static constexpr bool may_level_off = true;  // with no more rows than columns

  template <class Sums>
  RidgeProfile(const Ridge& ridge, const Sums& sums)
      : count_{sums.count()}, noise_{ridge.noise_precision}, weights_{ridge.coefficient_precision} {
    if (count_ == 0 || sums.inputs() == 0) {
      Status{"there must be a row, and a column of predictors"}.require(fit_context);
    }
    // X′X = R′R. The eigenvalues of [0 R; R′ 0] are ±σ, so small ones keep their digits.
    const std::int64_t size = sums.inputs();
    Matrix<Real> doubled = Matrix<Real>::Zero(2 * size, 2 * size);
    Vector<Real> outcome(size);
    for (std::int64_t j = 0; j < size; ++j) {
      const Real root = std::sqrt(sums.factor().pivot(j).value());
      for (std::int64_t k = j; k < size; ++k) {
        doubled(size + k, j) = k == j ? root : root * sums.factor().entry(j, k).value();
      }
      outcome[j] = root * sums.factor().entry(j, size).value();
    }
    const Eigen::SelfAdjointEigenSolver<Eigen::MatrixX<Real>> axes{doubled};
    squares_ = axes.eigenvalues().array().square();
    const Real negligible = static_cast<Real>(size) * epsilon<Real>;
    squares_ = (squares_ > negligible * negligible * squares_.maxCoeff()).select(squares_, 0);
    parts_ = (axes.eigenvectors().topRows(size).transpose() * outcome).array().square();
    residual_ = sums.factor().pivot(size).value() + 2 * noise_.rate;
    if (residual_ + parts_.sum() == 0) {
      Status{"the outcomes are all 0, so there is no noise to estimate"}.require(fit_context);
    }
    discount_centring();
  }

  [[nodiscard]] SizeRange<Real> range() const {
    const Real greatest = squares_.maxCoeff() > 0 ? squares_.maxCoeff() : 1;
    const Real least = (squares_ > 0).select(squares_, greatest).minCoeff();
    const Real total = residual_ + parts_.sum();
    // Where the fit is nearly exact, or λ is drawn to its own prior, r may be far from every σ².
    const Real exact = least * std::max(residual_ / total, epsilon<Real> * epsilon<Real>) / count_;
    const Real drawn = weights_.rate > 0 ? weights_.shape / weights_.rate * total / count_ : least;
    return {std::log(std::min({least, residual_ > 0 ? exact : least, drawn})),
            std::log(std::max(greatest, drawn))};
  }

  /// Σ σ². A prior that the user has put on λ is information too, so then there is no bound.
  [[nodiscard]] std::optional<DataSize<Real>> data_size(Real /*log_size*/) const {
    if (weights_.rate > 0) {
      return std::nullopt;
    }
    return squares_.maxCoeff() > 0 ? DataSize<Real>{squares_.sum() / 2, squares_.maxCoeff()}
                                   : DataSize<Real>{1, 1};
  }

  [[nodiscard]] Real noise_precision(Real r) const {
    return (dof_ + 2 * noise_.shape + 2 * weights_.shape) /
           (residual_ + (parts_ * r / (r + squares_)).sum() + 2 * weights_.rate * r);
  }

  [[nodiscard]] Slope<Real> slope(Real log_size) const {
    const Real r = std::exp(log_size);
    const Real alpha = noise_precision(r);
    const Array determined = squares_ / (r + squares_);
    Slope<Real> slope;
    slope.add(determined.sum() / 4 + weights_.shape);  // each σ is there twice
    slope.add(-alpha * r * ((parts_ * determined / (r + squares_)).sum() / 2 + weights_.rate));
    return slope;
  }

  /// Less a constant.
  [[nodiscard]] DoubleDouble<Real> height(Real log_size) const {
    const Real r = std::exp(log_size);
    return (dof_ / 2 + noise_.shape + weights_.shape) * std::log(noise_precision(r)) +
           weights_.shape * log_size - (squares_ / r).log1p().sum() / 4;
  }

  [[nodiscard]] Real log_evidence(Real r) const {
    const Real alpha = noise_precision(r);
    const Real misfit = residual_ - 2 * noise_.rate + (parts_ * r / (r + squares_)).sum();
    return (count_ * (std::log(alpha) - log_two_pi<Real>)-alpha * misfit) / 2 -
           (squares_ / r).log1p().sum() / 4;
  }

 private:
  using Array = Eigen::Array<Real, Eigen::Dynamic, 1>;

  struct Penalty {
    Real shape;
    Real rate;

    explicit Penalty(const std::optional<Gamma<>>& prior)
        : shape{prior ? prior->shape() : 0}, rate{prior ? prior->rate() : 0} {}
  };

  /// Centring takes one dimension from the data. If the columns fit all the others, that one would
  /// pass for an error of exactly 0, and the evidence would rise for ever with α.
  void discount_centring() {
    constexpr Real rounding = 1e-20;
    const Eigen::Array<bool, Eigen::Dynamic, 1> spanned = squares_ > rounding * squares_.maxCoeff();
    const Real rank = static_cast<Real>(spanned.count()) / 2;
    const Real fitted = spanned.select(parts_, 0).sum();
    if (count_ == rank + 1 && residual_ + (!spanned).select(parts_, 0).sum() <= rounding * fitted) {
      dof_ = rank;
      residual_ = 0;
      squares_ = spanned.select(squares_, 0);
      parts_ = spanned.select(parts_, 0);
    }
  }

  Real count_;
  Real dof_ = count_;
  Penalty noise_;
  Penalty weights_;
  Array squares_;      // σ²
  Array parts_;        // z²
  Real residual_ = 0;  // with twice the rate of the prior on α
};

}  // namespace detail

template <int Size, std::floating_point Real, std::floating_point Wide = detail::Wide<Real>>
[[nodiscard]] RidgeFit<Wide> empirical_bayes(const Ridge& family,
                                             const Summary<likelihood::Linear<Size>, Real>& data) {
  const detail::RidgeProfile<Wide> profile{family, data.kernel()};
  const auto [log_ratio, kind] = detail::best_size(profile);
  const Wide ratio = std::exp(log_ratio);
  const Wide noise = profile.noise_precision(ratio);
  const std::int64_t size = data.kernel().inputs();
  return {{MultivariateNormal<Wide, Eigen::Dynamic>{
               detail::Vector<Wide>::Zero(size),
               Covariance{detail::Matrix<Wide>::Identity(size, size) / (ratio * noise)}},
           profile.log_evidence(ratio), kind == detail::Optimum::inside,
           kind == detail::Optimum::pooled},
          likelihood::LinearKnownVariance<>{Precision{noise}},
          noise,
          ratio * noise};
}

template <DataOf<likelihood::Linear<>> Data>
[[nodiscard]] RidgeFit<> empirical_bayes(const Ridge& family, Data&& data) {
  return empirical_bayes(family, summarize(likelihood::Linear{}, data));
}

}  // namespace conjugate
