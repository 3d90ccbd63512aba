/// \file
/// The power prior: historical data that counts for less than new data (Ibrahim and Chen 2000).
#pragma once

#include <concepts>

#include <conjugate/core/update.hpp>

namespace conjugate {

/// The initial prior, times the likelihood of the history to the power `discount`. At 0 the history
/// is ignored, and at 1 it counts in full.
template <class Prior, Weighable L, std::floating_point Real, Number T>
  requires ConjugateTo<Prior, L>
[[nodiscard]] detail::PosteriorOf<Prior, L, Summary<L, Real>> power_prior(
    const Prior& initial, const Summary<L, Real>& history, T discount) {
  check_probability(discount).in("discount").require("power_prior");
  return update(initial, history.scaled(discount));
}

template <class Prior, Weighable L, DataOf<L> Data, Number T>
  requires ConjugateTo<Prior, L>
[[nodiscard]] detail::PosteriorOf<Prior, L> power_prior(const Prior& initial, const L& likelihood,
                                                        Data&& history, T discount) {
  return power_prior(initial, detail::summary_for_update<Prior>(likelihood, history), discount);
}

template <class Prior, detail::PicksLikelihood<Prior> Data, Number T>
[[nodiscard]] detail::PosteriorOf<Prior, detail::PickedLikelihood<Prior, Data>> power_prior(
    const Prior& initial, Data&& history, T discount) {
  return power_prior(initial, detail::DefaultFor<Prior, Data>::of(initial), history, discount);
}

}  // namespace conjugate
