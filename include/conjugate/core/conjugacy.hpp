/// \file
/// Which priors go with which likelihoods, and what each pair gives.
#pragma once

#include <concepts>
#include <ranges>
#include <type_traits>
#include <utility>

#include <conjugate/core/likelihood.hpp>
#include <conjugate/core/summary.hpp>
#include <conjugate/detail/support/double_double.hpp>

namespace conjugate {
namespace detail {

template <class Prior>
struct RealOfPrior : std::type_identity<double> {};

template <class Prior>
  requires std::floating_point<typename Prior::real_type>
struct RealOfPrior<Prior> : std::type_identity<typename Prior::real_type> {};

/// The prior's real type, or `double` if it has none.
template <class Prior>
using RealOf = typename RealOfPrior<Prior>::type;

/// log_constant + log_kernel, whose leading digits may cancel.
template <class Prior, class L, class Real>
RealOf<Prior> whole_evidence(const Summary<L, Real>& summary, DoubleDouble<Wide<Real>> log_kernel) {
  if (!is_finite(log_kernel.high)) {
    return static_cast<RealOf<Prior>>(log_kernel.high);
  }
  return static_cast<RealOf<Prior>>(
      (SummaryAccess::log_constant(summary.statistic()) + log_kernel).high);
}

template <class L, class Posterior>
concept PlugsInItself = plugs_in_itself<L, Posterior>();

/// Bayes' rule by adding exponents: the kernel does the algebra, and the likelihood names the
/// distributions.
template <class Prior, class L>
struct KernelRule {
  static constexpr bool reads_kernel_alone = true;

  template <std::floating_point Real>
  static constexpr auto posterior(const Prior& prior, const Summary<L, Real>& summary)
      -> decltype(summary.kernel().posterior(prior)) {
    return summary.kernel().posterior(prior);
  }

  template <std::floating_point Real>
  static RealOf<Prior> log_evidence(const Prior& prior, const Summary<L, Real>& summary)
    requires requires { summary.kernel().log_evidence(prior); }
  {
    return whole_evidence<Prior>(summary, summary.kernel().log_evidence(prior));
  }

  /// The log marginal likelihood less the log constant, which is all that tells priors apart.
  template <std::floating_point Real>
  static DoubleDouble<Wide<Real>> relative_evidence(const Prior& prior,
                                                    const Summary<L, Real>& summary)
    requires requires { summary.kernel().log_evidence(prior); }
  {
    return summary.kernel().log_evidence(prior);
  }

  template <std::floating_point Real>
  static RealOf<Prior> prior_weight(const Prior& prior, const Summary<L, Real>& summary)
    requires requires { summary.kernel().prior_weight(prior); }
  {
    return static_cast<RealOf<Prior>>(summary.kernel().prior_weight(prior));
  }

  template <Kernel K>
  static constexpr auto predictive_cache(const Prior& prior, const L& /*likelihood*/,
                                         const K& kernel)
      -> decltype(kernel.predictive_cache(prior)) {
    return kernel.predictive_cache(prior);
  }

  template <std::same_as<L> Same>
  static auto predictive_columns(const Prior& prior, const Same& likelihood)
      -> decltype(likelihood.template kernel<double>().predictive_columns(prior)) {
    return likelihood.template kernel<double>().predictive_columns(prior);
  }

  /// E[log kernel], or an optional E[log factor] if the kernel is empty and a factor follows.
  template <Kernel K, class... Factor>
  static auto expected_log(const Prior& posterior, const K& kernel, const Factor&... factor)
      -> decltype(kernel.expected_log(posterior, factor...)) {
    return kernel.expected_log(posterior, factor...);
  }

  /// Whether the posterior has nine digits. A prior may outweigh the errors that removals leave.
  template <Kernel K>
  static constexpr auto is_precise(const Prior& prior, const K& kernel)
      -> decltype(kernel.is_precise(prior)) {
    return kernel.is_precise(prior);
  }

  template <std::same_as<L> Same>
  static constexpr auto mean_exponent(const Same& likelihood)
      -> decltype(likelihood.mean_exponent()) {
    return likelihood.mean_exponent();
  }

  template <std::same_as<L> Same>
  static constexpr auto predictive(const Prior& posterior, const Same& likelihood)
      -> decltype(likelihood.predictive(posterior)) {
    return likelihood.predictive(posterior);
  }

  template <std::floating_point Real, std::same_as<L> Same>
    requires(!PlugsInItself<Same, Prior>)
  static constexpr auto distribution(Real parameter, const Same& likelihood)
      -> decltype(likelihood.distribution(parameter)) {
    return likelihood.distribution(parameter);
  }

  template <std::same_as<Prior> Posterior, std::same_as<L> Same>
    requires(!PlugsInItself<Same, Posterior>)
  static constexpr auto plug_in(const Posterior& posterior, const Same& likelihood)
      -> decltype(likelihood.distribution(posterior.mode())) {
    return likelihood.distribution(posterior.mode());
  }

  template <std::same_as<L> Same>
  static constexpr auto plug_in(const Prior& posterior, const Same& likelihood)
      -> decltype(likelihood.plug_in(posterior)) {
    return likelihood.plug_in(posterior);
  }
};

}  // namespace detail

/// A pair. By default the likelihood's kernel decides which priors it takes. A specialisation has
/// the static member `posterior(prior, summary)`; docs/extending.md lists the optional ones.
template <class Prior, class L>
struct conjugacy : detail::KernelRule<Prior, L> {};

/// The likelihood that is meant when none is named. A specialisation has a static `of(prior)`.
template <class Prior, class Observation>
struct default_likelihood {};

template <class Prior, class L>
concept ConjugateTo =
    Likelihood<std::remove_cvref_t<L>> &&
    requires(const std::remove_cvref_t<Prior>& prior,
             const Summary<std::remove_cvref_t<L>,
                           detail::Wide<detail::RealOf<std::remove_cvref_t<Prior>>>>& summary) {
      conjugacy<std::remove_cvref_t<Prior>, std::remove_cvref_t<L>>::posterior(prior, summary);
    };

namespace detail {

/// The likelihood, with any sizes that the prior, or the components of a mixture, fix at compile
/// time.
template <class Prior, class L>
consteval auto fitted_type() {
  if constexpr (requires { typename L::template FittedTo<Prior>; }) {
    return std::type_identity<typename L::template FittedTo<Prior>>{};
  } else if constexpr (requires { typename Prior::component_type; }) {
    return fitted_type<typename Prior::component_type, L>();
  } else {
    return std::type_identity<L>{};
  }
}

template <class Prior, class L>
using Fitted = typename decltype(fitted_type<Prior, L>())::type;

/// A pair whose posterior needs only the kernel, so that `update` may skip the log constants.
template <class Prior, class L>
concept ReadsKernelAlone = conjugacy<Prior, L>::reads_kernel_alone;

/// Whether removals have left nine digits of a kernel, or else of its posterior.
template <class L, class Prior, Kernel K>
constexpr bool is_precise_under([[maybe_unused]] const Prior& prior, const K& kernel) {
  if constexpr (requires { conjugacy<Prior, L>::is_precise(prior, kernel); }) {
    return conjugacy<Prior, L>::is_precise(prior, kernel) || is_precise_or(kernel, false);
  } else {
    static_assert(
        !requires(K& other, Prior& given) { other.is_precise(given); }, "is_precise must be const");
    return is_precise(kernel);
  }
}

template <class Prior, Likelihood L>
using SummaryFor = Summary<Fitted<Prior, L>, Wide<RealOf<Prior>>>;

template <class Prior, class L, class S = SummaryFor<Prior, L>>
using PosteriorOf = decltype(conjugacy<Prior, typename S::likelihood_type>::posterior(
    std::declval<const Prior&>(), std::declval<const S&>()));

template <class Posterior, class L>
using PredictiveOf = decltype(conjugacy<Posterior, L>::predictive(std::declval<const Posterior&>(),
                                                                  std::declval<const L&>()));

template <class Posterior, class L>
concept HasPredictive = requires { typename PredictiveOf<Posterior, L>; };

template <class Prior, class L>
concept HasEvidence =
    ConjugateTo<Prior, L> && requires(const Prior& prior, const SummaryFor<Prior, L>& summary) {
      conjugacy<Prior, Fitted<Prior, L>>::log_evidence(prior, summary);
    };

template <class Data>
struct ObservationInData : std::type_identity<Observed<Data>> {};

template <InputRange Data>
struct ObservationInData<Data> : std::type_identity<Element<Data>> {};

template <SliceWithoutData Data>
  requires(std::remove_cvref_t<Data>::IsVectorAtCompileTime != 0)
struct ObservationInData<Data> : std::type_identity<typename std::remove_cvref_t<Data>::Scalar> {};

template <class Prior, class Data>
using DefaultFor = default_likelihood<Prior, typename ObservationInData<Data>::type>;

template <class Data, class Prior>
concept PicksLikelihood = requires(const Prior& prior) { DefaultFor<Prior, Data>::of(prior); };

template <class Prior, PicksLikelihood<Prior> Data>
using PickedLikelihood = decltype(DefaultFor<Prior, Data>::of(std::declval<const Prior&>()));

/// The last argument, if there is one, is a span of weights.
template <class Prior, Likelihood L, DataOf<L> Data, class... Span>
constexpr SummaryFor<Prior, L> summary_for(const L& likelihood, Data&& data, Purpose purpose,
                                           Span... weights) {
  return summary_of<Wide<RealOf<Prior>>>(static_cast<Fitted<Prior, L>>(likelihood), data, purpose,
                                         weights...);
}

/// The summary that a posterior needs.
template <class Prior, Likelihood L, DataOf<L> Data, class... Span>
constexpr SummaryFor<Prior, L> summary_for_update(const L& likelihood, Data&& data,
                                                  Span... weights) {
  return summary_for<Prior>(likelihood, data,
                            ReadsKernelAlone<Prior, L> ? Purpose::posterior : Purpose::evidence,
                            weights...);
}

}  // namespace detail

}  // namespace conjugate
