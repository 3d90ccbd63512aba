/// \file
/// Bayes' rule and the marginal likelihood, as pure functions. Each takes `(prior, summary)`,
/// `(prior, likelihood, data)`, or `(prior, data)` where the two pick a likelihood. `Weights` may
/// follow the data.
#pragma once

#include <concepts>
#include <type_traits>

#include <conjugate/core/conjugacy.hpp>
#include <conjugate/core/likelihood.hpp>
#include <conjugate/core/predictive_cache.hpp>
#include <conjugate/core/summary.hpp>
#include <conjugate/detail/support/diagnostics.hpp>

namespace conjugate {

/// The posterior. If the prior is a distribution, the posterior has its type.
template <class Prior, Likelihood L, std::floating_point Real>
  requires ConjugateTo<Prior, L>
[[nodiscard]] constexpr detail::PosteriorOf<Prior, L, Summary<L, Real>> update(
    const Prior& prior, const Summary<L, Real>& summary) {
  return conjugacy<Prior, L>::posterior(prior, summary);
}

template <class Prior, Likelihood L, DataOf<L> Data>
  requires ConjugateTo<Prior, L>
[[nodiscard]] constexpr detail::PosteriorOf<Prior, L> update(const Prior& prior,
                                                             const L& likelihood, Data&& data) {
  return update(prior, detail::summary_for_update<Prior>(likelihood, data));
}

template <class Prior, detail::PicksLikelihood<Prior> Data>
[[nodiscard]] constexpr detail::PosteriorOf<Prior, detail::PickedLikelihood<Prior, Data>> update(
    const Prior& prior, Data&& data) {
  return update(prior, detail::DefaultFor<Prior, Data>::of(prior), data);
}

template <class Prior, Weighable L, DataOf<L> Data, std::floating_point W>
  requires ConjugateTo<Prior, L>
[[nodiscard]] detail::PosteriorOf<Prior, L> update(const Prior& prior, const L& likelihood,
                                                   Data&& data, const Weights<W>& weights) {
  return update(prior, detail::summary_for_update<Prior>(likelihood, data, weights.values()));
}

template <class Prior, detail::PicksLikelihood<Prior> Data, std::floating_point W>
[[nodiscard]] detail::PosteriorOf<Prior, detail::PickedLikelihood<Prior, Data>> update(
    const Prior& prior, Data&& data, const Weights<W>& weights) {
  return update(prior, detail::DefaultFor<Prior, Data>::of(prior), data, weights);
}

/// The log marginal likelihood: the probability or density of the data exactly as given, averaged
/// over the prior.
template <class Prior, Likelihood L, std::floating_point Real>
  requires detail::HasEvidence<Prior, L>
[[nodiscard]] detail::RealOf<Prior> log_evidence(const Prior& prior,
                                                 const Summary<L, Real>& summary) {
  return conjugacy<Prior, L>::log_evidence(prior, summary);
}

template <class Prior, Likelihood L, DataOf<L> Data>
  requires detail::HasEvidence<Prior, L>
[[nodiscard]] detail::RealOf<Prior> log_evidence(const Prior& prior, const L& likelihood,
                                                 Data&& data) {
  using Real = detail::Wide<detail::RealOf<Prior>>;
  if constexpr (SparseKernel<detail::KernelOf<L, Real>>) {  // it costs by the data alone
    const auto none = likelihood.template kernel<Real>();
    if (const auto result = detail::cached_log_predictive<Real>(
            detail::make_cache(prior, likelihood, none), prior, likelihood, none, data)) {
      return static_cast<detail::RealOf<Prior>>(*result);
    }
  }
  return log_evidence(prior, detail::summary_for<Prior>(likelihood, data, Purpose::evidence));
}

template <class Prior, detail::PicksLikelihood<Prior> Data>
[[nodiscard]] detail::RealOf<Prior> log_evidence(const Prior& prior, Data&& data) {
  return log_evidence(prior, detail::DefaultFor<Prior, Data>::of(prior), data);
}

/// Each observation's density is raised to its weight.
template <class Prior, Weighable L, DataOf<L> Data, std::floating_point W>
  requires detail::HasEvidence<Prior, L>
[[nodiscard]] detail::RealOf<Prior> log_evidence(const Prior& prior, const L& likelihood,
                                                 Data&& data, const Weights<W>& weights) {
  return log_evidence(
      prior, detail::summary_for<Prior>(likelihood, data, Purpose::evidence, weights.values()));
}

template <class Prior, detail::PicksLikelihood<Prior> Data, std::floating_point W>
[[nodiscard]] detail::RealOf<Prior> log_evidence(const Prior& prior, Data&& data,
                                                 const Weights<W>& weights) {
  return log_evidence(prior, detail::DefaultFor<Prior, Data>::of(prior), data, weights);
}

/// The posterior predictive distribution: the likelihood, averaged over the posterior.
template <class Posterior, Likelihood L>
  requires ConjugateTo<Posterior, L>
[[nodiscard]] constexpr detail::PredictiveOf<Posterior, L> predictive(const Posterior& posterior,
                                                                      const L& likelihood) {
  return conjugacy<Posterior, L>::predictive(posterior, likelihood);
}

/// The same, for the likelihood that a bare number would pick.
template <class Posterior>
  requires detail::PicksLikelihood<int, Posterior>
[[nodiscard]] constexpr detail::PredictiveOf<Posterior, detail::PickedLikelihood<Posterior, int>>
predictive(const Posterior& posterior) {
  return predictive(posterior, default_likelihood<Posterior, int>::of(posterior));
}

// The overloads below only put a misuse into words.

namespace detail {

template <class Data, class Prior>
concept NeedsLikelihood = !AnySummary<Data> && !PicksLikelihood<Data, Prior>;

/// Whether a likelihood would take the data, or an element of it, if its members were `const`.
template <class Data, class L,
          class T = typename ObservationInData<std::remove_cvref_t<Data>>::type>
concept LacksConst = requires(L& likelihood, T& x, KernelOf<L, double> kernel) {
  likelihood.check(x);
  kernel.multiply(likelihood.factor(x));
};

}  // namespace detail

#define CONJUGATE_DETAIL_NOT_CONJUGATE                                               \
  "the prior is not conjugate to this likelihood, or that is a distribution: write " \
  "likelihood::Poisson{}, not Poisson{2}"
#define CONJUGATE_DETAIL_NOT_CONST                                                           \
  "check and factor must be static or const, and take the observation by value or by const " \
  "reference"

#define CONJUGATE_DETAIL_REFUSE_MISUSE(function)                                               \
  template <class Prior, class L, class Real>                                                  \
    requires(!ConjugateTo<Prior, L>)                                                           \
  void function(const Prior&, const Summary<L, Real>&)                                         \
      CONJUGATE_DETAIL_REFUSED_CALL("the prior is not conjugate to the summary's likelihood"); \
                                                                                               \
  template <class Prior, class L, class Data>                                                  \
    requires(!ConjugateTo<Prior, L> && !detail::is_weights<std::remove_cvref_t<Data>>)         \
  void function(const Prior&, const L&, Data&&)                                                \
      CONJUGATE_DETAIL_REFUSED_CALL(CONJUGATE_DETAIL_NOT_CONJUGATE);                           \
                                                                                               \
  template <class Prior, class L, class Data>                                                  \
    requires(ConjugateTo<Prior, L> && detail::Text<Data> && !DataOf<Data, L>)                  \
  void function(const Prior&, const L&, Data&&)                                                \
      CONJUGATE_DETAIL_REFUSED_CALL("text is no data: parse it into numbers first");           \
                                                                                               \
  template <class Prior, class L, class Data>                                                  \
    requires(ConjugateTo<Prior, L> && !detail::Text<Data> && !DataOf<Data, L> &&               \
             detail::LacksConst<Data, L>)                                                      \
  void function(const Prior&, const L&, Data&&)                                                \
      CONJUGATE_DETAIL_REFUSED_CALL(CONJUGATE_DETAIL_NOT_CONST);                               \
                                                                                               \
  template <class Prior, class L, class Data>                                                  \
    requires(ConjugateTo<Prior, L> && !detail::Text<Data> && !DataOf<Data, L> &&               \
             !detail::LacksConst<Data, L>)                                                     \
  void function(const Prior&, const L&, Data&&)                                                \
      CONJUGATE_DETAIL_REFUSED_CALL("the likelihood does not take this type of observation");  \
                                                                                               \
  template <class Prior, detail::NeedsLikelihood<Prior> Data, class W>                         \
  void function(const Prior&, Data&&, const Weights<W>&)                                       \
      CONJUGATE_DETAIL_REFUSED_CALL("name the likelihood, before the data and its weights");   \
                                                                                               \
  template <class Prior, detail::NeedsLikelihood<Prior> Data>                                  \
  void function(const Prior&, Data&&) CONJUGATE_DETAIL_REFUSED_CALL(                           \
      "name the likelihood: this data fits several, or one to which the prior is not conjugate")

CONJUGATE_DETAIL_REFUSE_MISUSE(update);
CONJUGATE_DETAIL_REFUSE_MISUSE(log_evidence);

#undef CONJUGATE_DETAIL_REFUSE_MISUSE

template <class Prior, Likelihood L, DataOf<L> Data>
  requires(ConjugateTo<Prior, L> && !detail::HasEvidence<Prior, L>)
void log_evidence(const Prior&, const L&, Data&&)
    CONJUGATE_DETAIL_REFUSED_CALL("there is no evidence under an improper prior");

template <class Posterior, class L>
  requires(!ConjugateTo<Posterior, L>)
void predictive(const Posterior&, const L&) CONJUGATE_DETAIL_REFUSED_CALL(
    "the posterior is not conjugate to this likelihood, or that is a distribution: write "
    "likelihood::Poisson{}, not Poisson{2}");

template <class Posterior>
  requires(!detail::PicksLikelihood<int, Posterior>)
void predictive(const Posterior&) CONJUGATE_DETAIL_REFUSED_CALL(
    "name the likelihood, as in predictive(rate, likelihood::Poisson{})");

}  // namespace conjugate
