/// \file
/// The posterior of a model's mean outcome, E[X | θ]. That is what a decision is about, and it is
/// not always the parameter: a high rate of failure is a short life.
#pragma once

#include <conjugate/comparisons/mapped_mean.hpp>
#include <conjugate/core/model.hpp>

namespace conjugate {
namespace detail {

template <class Posterior, class L>
concept HasNamedMean =
    requires(const Posterior& d, const L& likelihood) { likelihood.mean_outcome(d); };

}  // namespace detail

/// A named distribution where the likelihood has one, a mixture for a mixture, and otherwise a
/// `MeanOutcome`.
template <class Posterior, Likelihood L>
  requires ConjugateTo<Posterior, L> &&
           (detail::HasNamedMean<Posterior, L> || detail::Mixed<Posterior> ||
            requires { typename MeanOutcome<Posterior, L>; })
[[nodiscard]] auto mean_outcome(const Posterior& posterior, const L& likelihood) {
  if constexpr (detail::HasNamedMean<Posterior, L>) {
    return likelihood.mean_outcome(posterior);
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
