/// \file
/// Empirical Bayes for a regression (MacKay 1992), in which the precisions α and λ maximise the
/// marginal likelihood of
///     y ~ N(Xβ, I/α),  β ~ N(0, I/λ).
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>

#include <conjugate/estimation/detail/ridge_profile.hpp>
#include <conjugate/estimation/empirical_bayes.hpp>
#include <conjugate/likelihoods/multivariate/linear.hpp>
#include <conjugate/likelihoods/multivariate/linear_known_variance.hpp>

namespace conjugate {

/// The family of priors N(0, I/λ) on the coefficients. Every column is shrunk, so centre the data
/// instead of adding an intercept. A Gamma(a, b) hyperprior on a precision x adds the log density
/// of log x, a log x − bx, to the objective.
struct Ridge {
  std::optional<Gamma<>> noise_precision{};
  std::optional<Gamma<>> coefficient_precision{};
};

/// `update(fit.prior, fit.likelihood, data)` is the posterior of the coefficients. They are
/// `pooled` if they differ from 0 by no more than chance.
template <std::floating_point Real = double, int Size = Eigen::Dynamic>
struct RidgeFit : PriorFit<MultivariateNormal<Real, Size>> {
  conjugate::likelihood::LinearKnownVariance<Size> likelihood;
  Real noise_precision;
  Real coefficient_precision;
};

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

template <std::floating_point Real = double, DataOf<likelihood::Linear<>> Data>
[[nodiscard]] RidgeFit<Real> empirical_bayes(const Ridge& family, Data&& data) {
  return empirical_bayes(family, summarize<Real>(likelihood::Linear{}, data));
}

}  // namespace conjugate
