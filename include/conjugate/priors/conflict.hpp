/// \file
/// The check for prior-data conflict (Box 1980; Evans and Moshonov 2006). It tests the sufficient
/// statistic, so data that merely fits the likelihood badly raises no alarm.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <string_view>

#include <conjugate/core/update.hpp>
#include <conjugate/distributions/continuous/beta_prime.hpp>
#include <conjugate/distributions/derived/mixture.hpp>
#include <conjugate/distributions/discrete/beta_binomial.hpp>
#include <conjugate/distributions/discrete/gamma_poisson.hpp>
#include <conjugate/kernels/beta.hpp>
#include <conjugate/kernels/normal_mean.hpp>
#include <conjugate/likelihoods/continuous/normal.hpp>
#include <conjugate/likelihoods/detail/rates.hpp>
#include <conjugate/likelihoods/discrete/bernoulli.hpp>
#include <conjugate/likelihoods/discrete/binomial.hpp>
#include <conjugate/likelihoods/discrete/negative_binomial.hpp>
#include <conjugate/priors/detail/unit_information.hpp>

namespace conjugate {
namespace detail {

inline constexpr std::string_view conflict_context = "prior_data_conflict";

/// P(T ≤ t) and P(T ≥ t) under the prior predictive, for the observed value t of the statistic T.
template <std::floating_point Real>
struct TailAreas {
  Real at_most;
  Real at_least;

  template <std::floating_point Result>
  [[nodiscard]] Result two_sided() const noexcept {
    return static_cast<Result>(std::min(Real{1}, 2 * std::min(at_most, at_least)));
  }
};

template <std::floating_point Real, class D, Number T>
TailAreas<Real> tail_areas(const D& distribution, T t) {
  if constexpr (DiscreteDistribution<D>) {
    return {distribution.cdf(t), distribution.sf(static_cast<std::int64_t>(t) - 1)};
  } else if constexpr (ContinuousDistribution<D>) {
    return {distribution.cdf(t), distribution.sf(t)};
  } else {
    return {distribution.cdf(t), 1 - distribution.cdf(t)};
  }
}

// Each overload names its statistic.

/// The successes in the trials.
template <std::floating_point P, class L, std::floating_point Real>
  requires std::same_as<L, likelihood::Bernoulli> || std::same_as<L, likelihood::Binomial>
TailAreas<Wide<Real>> statistic_tails(const Beta<P>& prior, const Summary<L, Real>& data) {
  const std::int64_t successes =
      require_count(conflict_context, "the total of successes", data.kernel().successes());
  const std::int64_t trials = require_count(conflict_context, "the total of trials",
                                            data.kernel().successes() + data.kernel().failures());
  return tail_areas<Wide<Real>>(BetaBinomial<Wide<Real>>{trials, prior.alpha(), prior.beta()},
                                successes);
}

/// The failures before the successes.
template <std::floating_point P, class L, std::floating_point Real>
  requires std::same_as<PredictiveOf<Beta<P>, L>, BetaNegativeBinomial<P>>
TailAreas<Wide<Real>> statistic_tails(const Beta<P>& prior, const Summary<L, Real>& data) {
  return tail_areas<Wide<Real>>(
      BetaNegativeBinomial<Wide<Real>>{data.kernel().successes(), prior.alpha(), prior.beta()},
      require_count(conflict_context, "the total of failures", data.kernel().failures()));
}

/// The events in the exposure, for counts and for lifetimes of which some are censored. Otherwise
/// the number of events was fixed, and the statistic is the exposure that they took.
template <std::floating_point P, class L, std::floating_point Real>
  requires CountsEvents<L> || MeasuresRate<L>
TailAreas<Wide<Real>> statistic_tails(const Gamma<P>& prior, const Summary<L, Real>& data) {
  const Wide<Real> events = data.kernel().count();
  const Wide<Real> exposure = data.kernel().exposure();
  if (CountsEvents<L> || (std::derived_from<L, HazardLikelihood> && events < data.count())) {
    const std::int64_t count = require_count(conflict_context, "the total of events", events);
    if (exposure == 0) {
      return {1, count == 0 ? Wide<Real>{1} : 0};
    }
    return tail_areas<Wide<Real>>(
        GammaPoisson<Wide<Real>>{prior.shape(), Rate{prior.rate() / exposure}}, count);
  }
  return tail_areas<Wide<Real>>(BetaPrime<Wide<Real>>{events, prior.shape(), Scale{prior.rate()}},
                                exposure);
}

template <std::floating_point P, MeasuresRate L, std::floating_point Real>
TailAreas<Wide<Real>> statistic_tails(const InverseGamma<P>& prior, const Summary<L, Real>& data) {
  return statistic_tails(Gamma<P>{prior.shape(), Rate{prior.scale()}}, data);
}

/// The mean of the values.
template <std::floating_point P, MeasuresMean L, std::floating_point Real>
TailAreas<Wide<Real>> statistic_tails(const Normal<P>& prior, const Summary<L, Real>& data) {
  return tail_areas<Wide<Real>>(
      Normal<Wide<Real>>{prior.mean(), Variance{prior.variance() + 1 / data.kernel().precision()}},
      data.kernel().mean());
}

/// The mean of the values, whose variance is that of the prior's mean, times 1 + κ/n.
template <class Prior, class L, std::floating_point Real>
  requires std::same_as<KernelOf<L, double>, NormalKernel<double>> &&
           requires(const Prior& prior) { prior.kappa(); }
TailAreas<Wide<Real>> statistic_tails(const Prior& prior, const Summary<L, Real>& data) {
  const auto mean = widened(prior).mean_marginal();
  const Wide<Real> scale = mean.scale() * std::sqrt(1 + prior.kappa() / data.count());
  return tail_areas<Wide<Real>>(StudentT<Wide<Real>>{mean.dof(), mean.location(), Scale{scale}},
                                data.kernel().mean());
}

template <class D, class L, std::floating_point Real>
  requires requires(const D& d, const Summary<L, Real>& data) { statistic_tails(d, data); }
TailAreas<Wide<Real>> statistic_tails(const Mixture<D>& prior, const Summary<L, Real>& data) {
  TailAreas<Wide<Real>> sum{0, 0};
  for_each_component(prior, [&](const D& d, Wide<Real> weight, Wide<Real> /*log_weight*/) -> void {
    const auto [at_most, at_least] = statistic_tails(d, data);
    sum = {sum.at_most + weight * at_most, sum.at_least + weight * at_least};
  });
  return sum;
}

template <class Prior, class L>
concept HasStatistic =
    ConjugateTo<Prior, L> && requires(const Prior& prior, const SummaryFor<Prior, L>& data) {
      statistic_tails(prior, data);
    };

}  // namespace detail

/// The two-sided prior predictive p-value of the sufficient statistic: twice the smaller tail area,
/// and at most 1. A small value is a conflict.
template <class Prior, Likelihood L, std::floating_point Real>
  requires detail::HasStatistic<Prior, L>
[[nodiscard]] detail::RealOf<Prior> prior_data_conflict(const Prior& prior,
                                                        const Summary<L, Real>& data) {
  return data.count() == 0
             ? 1
             : detail::statistic_tails(prior, data).template two_sided<detail::RealOf<Prior>>();
}

template <class Prior, Likelihood L, DataOf<L> Data>
  requires detail::HasStatistic<Prior, L>
[[nodiscard]] detail::RealOf<Prior> prior_data_conflict(const Prior& prior, const L& likelihood,
                                                        Data&& data) {
  return prior_data_conflict(prior,
                             detail::summary_for<Prior>(likelihood, data, Purpose::posterior));
}

/// Any other pair can check one observation, against its prior predictive.
template <class Prior, Likelihood L, Number T>
  requires(!detail::HasStatistic<Prior, L>) && ObservationOf<T, L> &&
          requires(const detail::PredictiveOf<Prior, L>& distribution, T x) { distribution.cdf(x); }
[[nodiscard]] detail::RealOf<Prior> prior_data_conflict(const Prior& prior, const L& likelihood,
                                                        T x) {
  using Real = detail::RealOf<Prior>;
  likelihood.check(x).for_observation(0).require(L::name);
  return detail::tail_areas<Real>(predictive(prior, likelihood), x).template two_sided<Real>();
}

template <class Prior, detail::PicksLikelihood<Prior> Data>
[[nodiscard]] auto prior_data_conflict(const Prior& prior, Data&& data)
    -> decltype(prior_data_conflict(prior, detail::DefaultFor<Prior, Data>::of(prior), data)) {
  return prior_data_conflict(prior, detail::DefaultFor<Prior, Data>::of(prior), data);
}

}  // namespace conjugate
