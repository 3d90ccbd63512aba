/// \file
/// The posterior of a model's mean outcome, E[X | θ]. That is what a decision is about, and it is
/// not always the parameter: a high rate of failure is a short life.
#pragma once

#include <concepts>

#include <conjugate/comparisons/mapped_mean.hpp>
#include <conjugate/core/model.hpp>
#include <conjugate/distributions/continuous/beta_prime.hpp>
#include <conjugate/distributions/continuous/log_normal_mean.hpp>
#include <conjugate/likelihoods/continuous/exponential.hpp>
#include <conjugate/likelihoods/continuous/log_normal.hpp>
#include <conjugate/likelihoods/continuous/normal.hpp>
#include <conjugate/likelihoods/continuous/normal_known_variance.hpp>
#include <conjugate/likelihoods/discrete/bernoulli.hpp>
#include <conjugate/likelihoods/discrete/negative_binomial.hpp>
#include <conjugate/likelihoods/discrete/poisson.hpp>

namespace conjugate {
namespace detail {

// The pairs whose mean outcome has a named law.

template <std::floating_point Real>
Beta<Real> named_mean(const Beta<Real>& d, const likelihood::Bernoulli& /*likelihood*/) {
  return d;
}

template <std::floating_point Real>
BetaPrime<Real> named_mean(const Beta<Real>& d, const likelihood::NegativeBinomial& likelihood) {
  return {d.beta(), d.alpha(), Scale{likelihood.successes()}};
}

template <std::floating_point Real>
Gamma<Real> named_mean(const Gamma<Real>& d, const likelihood::Poisson& likelihood) {
  return {d.shape(), Rate{d.rate() / likelihood.exposure()}};
}

template <std::floating_point Real>
InverseGamma<Real> named_mean(const Gamma<Real>& d, const likelihood::Exponential& /*likelihood*/) {
  return {d.shape(), Scale{d.rate()}};
}

template <std::floating_point Real>
InverseGamma<Real> named_mean(const InverseGamma<Real>& d,
                              const likelihood::Exponential& /*likelihood*/) {
  return d;
}

template <std::floating_point Real>
Normal<Real> named_mean(const Normal<Real>& d,
                        const likelihood::NormalKnownVariance& /*likelihood*/) {
  return d;
}

template <std::floating_point Real>
LogNormal<Real> named_mean(const Normal<Real>& d,
                           const likelihood::LogNormalKnownVariance& likelihood) {
  return LogNormal<Real>{
      Normal<Real>{d.mean() + likelihood.logarithm().variance() / 2, Variance{d.variance()}}};
}

template <class Posterior>
auto named_mean(const Posterior& d, const likelihood::Normal& /*likelihood*/)
    -> decltype(d.mean_marginal()) {
  return d.mean_marginal();
}

template <std::floating_point Real>
LogNormalMean<Real> named_mean(const NormalInverseGamma<Real>& d,
                               const likelihood::LogNormal& /*likelihood*/) {
  return LogNormalMean<Real>{d};
}

template <std::floating_point Real>
LogNormalMean<Real> named_mean(const NormalGamma<Real>& d,
                               const likelihood::LogNormal& /*likelihood*/) {
  return LogNormalMean<Real>{d.on_variance()};
}

template <class Posterior, class L>
concept HasNamedMean =
    requires(const Posterior& d, const L& likelihood) { named_mean(d, likelihood); };

}  // namespace detail

/// A named law where there is one, a mixture for a mixture, and otherwise a `MeanOutcome`.
template <class Posterior, Likelihood L>
  requires ConjugateTo<Posterior, L> &&
           (detail::HasNamedMean<Posterior, L> || detail::Mixed<Posterior> ||
            requires { typename MeanOutcome<Posterior, L>; })
[[nodiscard]] auto mean_outcome(const Posterior& posterior, const L& likelihood) {
  if constexpr (detail::HasNamedMean<Posterior, L>) {
    return detail::named_mean(posterior, likelihood);
  } else if constexpr (detail::Mixed<Posterior>) {
    using Part = typename Posterior::component_type;
    return posterior.map([&](const Part& d) -> decltype(mean_outcome(d, likelihood)) {
      return mean_outcome(d, likelihood);
    });
  } else {
    return MeanOutcome<Posterior, L>{posterior, likelihood};
  }
}

template <class Prior, class L>
[[nodiscard]] auto mean_outcome(const Model<Prior, L>& model)
    -> decltype(mean_outcome(model.posterior(), model.likelihood())) {
  return mean_outcome(model.posterior(), model.likelihood());
}

}  // namespace conjugate
