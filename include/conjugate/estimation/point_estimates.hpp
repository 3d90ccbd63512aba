/// \file
/// Point estimates, and the weight of the prior in the posterior mean.
#pragma once

#include <concepts>

#include <conjugate/core/conjugacy.hpp>
#include <conjugate/core/summary.hpp>
#include <conjugate/detail/support/diagnostics.hpp>
#include <conjugate/priors/improper.hpp>

namespace conjugate {

/// The prior's share in the posterior mean; the rest is the data's estimate.
template <class Prior, Likelihood L, std::floating_point Real>
[[nodiscard]] auto prior_weight(const Prior& prior, const Summary<L, Real>& summary)
    -> decltype(conjugacy<Prior, L>::prior_weight(prior, summary)) {
  return conjugacy<Prior, L>::prior_weight(prior, summary);
}

template <class Prior, Likelihood L, DataOf<L> Data>
[[nodiscard]] auto prior_weight(const Prior& prior, const L& likelihood, Data&& data)
    -> decltype(prior_weight(prior, detail::summary_for_update<Prior>(likelihood, data))) {
  return prior_weight(prior, detail::summary_for_update<Prior>(likelihood, data));
}

template <class Prior, detail::PicksLikelihood<Prior> Data>
[[nodiscard]] detail::RealOf<Prior> prior_weight(const Prior& prior, Data&& data) {
  return prior_weight(prior, detail::DefaultFor<Prior, Data>::of(prior), data);
}

/// The sampling distribution at the posterior's mode (MAP), taken in the posterior's own parameter.
template <class Posterior, Likelihood L>
  requires ConjugateTo<Posterior, L>
[[nodiscard]] constexpr auto plug_in(const Posterior& posterior, const L& likelihood)
    -> decltype(conjugacy<Posterior, L>::plug_in(posterior, likelihood)) {
  return conjugacy<Posterior, L>::plug_in(posterior, likelihood);
}

template <class Posterior, class L>
  requires(!ConjugateTo<Posterior, L>)
void plug_in(const Posterior&, const L&)
    CONJUGATE_DETAIL_REFUSED_CALL("the posterior is not conjugate to this likelihood");

/// The sampling distribution at the maximum-likelihood estimate. That may be on a boundary, as
/// `Bernoulli{0}` is. It throws if no distribution results.
template <Likelihood L, std::floating_point Real>
[[nodiscard]] constexpr auto mle(const Summary<L, Real>& summary)
    -> decltype(summary.likelihood().distribution(summary.kernel().peak("mle"))) {
  return summary.likelihood().distribution(detail::estimable_kernel("mle", summary).peak("mle"));
}

template <Likelihood L, DataOf<L> Data>
[[nodiscard]] constexpr auto mle(const L& likelihood, Data&& data)
    -> decltype(mle(Summary<L>{likelihood})) {
  return mle(detail::summary_for_update<Flat>(likelihood, data));
}

}  // namespace conjugate
