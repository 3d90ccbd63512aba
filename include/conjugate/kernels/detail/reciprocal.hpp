/// \file
/// A prior on the reciprocal of the parameter that a kernel takes, such as an InverseGamma on 1/λ
/// for a Gamma on λ. It is the same prior, so Bayes' rule converts it, and converts the posterior
/// back.
#pragma once

#include <concepts>
#include <utility>

#include <conjugate/core/conjugacy.hpp>
#include <conjugate/distributions/continuous/gamma.hpp>
#include <conjugate/distributions/continuous/inverse_gamma.hpp>

namespace conjugate {
namespace detail {

// `for_kernel(prior)` is the prior as its kernel takes it, and `like(prior, posterior)` goes back.
// The joint priors are told by their members, so that this header needs no Eigen. Those for a
// `Wishart` are in linear.hpp.

template <std::floating_point P>
constexpr Gamma<P> for_kernel(const InverseGamma<P>& prior) {
  return {prior.shape(), Rate{prior.scale()}};
}

template <std::floating_point P>
constexpr InverseGamma<P> like(const InverseGamma<P>& /*prior*/, const Gamma<P>& posterior) {
  return {posterior.shape(), Scale{posterior.rate()}};
}

/// A `NormalGamma`.
template <class Prior>
constexpr auto for_kernel(const Prior& prior) -> decltype(prior.on_variance()) {
  return prior.on_variance();
}

template <class Prior>
constexpr Prior like(const Prior& prior, const decltype(prior.on_variance())& posterior) {
  return {posterior.location(), posterior.kappa(), posterior.variance_marginal()};
}

/// A `NormalWishart`.
template <class Prior>
auto for_kernel(const Prior& prior) -> decltype(prior.on_covariance()) {
  return prior.on_covariance();
}

template <class Prior>
Prior like(const Prior& prior, const decltype(prior.on_covariance())& posterior) {
  return {posterior.location(), posterior.kappa(), posterior.covariance_marginal().inverse()};
}

template <class Prior>
using ForKernel = decltype(for_kernel(std::declval<const Prior&>()));

/// An `InverseGamma` needs the likelihood's `reciprocal_prior`, which says that 1/λ has a meaning.
template <class Prior, class L>
concept OnReciprocal = Likelihood<L> && requires { typename ForKernel<Prior>; } &&
                       (!std::same_as<Prior, InverseGamma<RealOf<Prior>>> || L::reciprocal_prior) &&
                       requires(const KernelOf<L, double>& kernel, const ForKernel<Prior>& prior) {
                         kernel.posterior(prior);
                       };

template <class Prior, class L>
struct ReciprocalRule : KernelRule<Prior, L> {
  using Rule = KernelRule<ForKernel<Prior>, L>;

  template <std::floating_point Real>
  static constexpr Prior posterior(const Prior& prior, const Summary<L, Real>& summary) {
    return like(prior, Rule::posterior(for_kernel(prior), summary));
  }

  template <std::floating_point Real>
  static RealOf<Prior> log_evidence(const Prior& prior, const Summary<L, Real>& summary) {
    return Rule::log_evidence(for_kernel(prior), summary);
  }

  template <std::floating_point Real>
  static DoubleDouble<Wide<Real>> relative_evidence(const Prior& prior,
                                                    const Summary<L, Real>& summary) {
    return Rule::relative_evidence(for_kernel(prior), summary);
  }

  /// Only where the mean in question is a location, which the reciprocal leaves alone.
  template <std::floating_point Real>
  static RealOf<Prior> prior_weight(const Prior& prior, const Summary<L, Real>& summary)
    requires requires { prior.location(); }
  {
    return Rule::prior_weight(for_kernel(prior), summary);
  }

  template <Kernel K>
  static constexpr auto predictive_cache(const Prior& prior, const L& /*likelihood*/,
                                         const K& kernel)
      -> decltype(kernel.predictive_cache(for_kernel(prior))) {
    return kernel.predictive_cache(for_kernel(prior));
  }

  template <std::same_as<L> Same>
  static auto predictive_columns(const Prior& prior, const Same& likelihood)
      -> decltype(Rule::predictive_columns(for_kernel(prior), likelihood)) {
    return Rule::predictive_columns(for_kernel(prior), likelihood);
  }

  template <Kernel K>
  static constexpr auto is_precise(const Prior& prior, const K& kernel)
      -> decltype(kernel.is_precise(for_kernel(prior))) {
    return kernel.is_precise(for_kernel(prior));
  }

  template <Kernel K, class... Factor>
  static auto expected_log(const Prior& posterior, const K& kernel, const Factor&... factor)
      -> decltype(kernel.expected_log(for_kernel(posterior), factor...)) {
    return kernel.expected_log(for_kernel(posterior), factor...);
  }

  using KernelRule<Prior, L>::predictive;

  template <std::same_as<L> Same, class = void>
    requires(!requires(const Same& likelihood, const Prior& posterior) {
      likelihood.predictive(posterior);
    })
  static constexpr auto predictive(const Prior& posterior, const Same& likelihood)
      -> decltype(likelihood.predictive(for_kernel(posterior))) {
    return likelihood.predictive(for_kernel(posterior));
  }
};

}  // namespace detail

template <class Prior, class L>
  requires detail::OnReciprocal<Prior, L>
struct conjugacy<Prior, L> : detail::ReciprocalRule<Prior, L> {};

/// On one number, the reciprocal is the parameter of the sampling distribution too.
template <std::floating_point P, class L>
  requires detail::OnReciprocal<InverseGamma<P>, L>
struct conjugacy<InverseGamma<P>, L> : detail::ReciprocalRule<InverseGamma<P>, L> {
  /// The posterior mean is (b + t)/(a − 1 + k).
  template <std::floating_point Real>
  static P prior_weight(const InverseGamma<P>& prior, const Summary<L, Real>& summary) {
    if (prior.shape() <= 1) {
      Status{prior.shape(), "the prior has a mean only above 1"}.in("shape").require(
          "prior_weight");
    }
    return static_cast<P>((prior.shape() - 1) / (prior.shape() - 1 + summary.kernel().count()));
  }

  template <std::same_as<L> Same>
  static constexpr auto mean_exponent(const Same& likelihood)
      -> decltype(likelihood.mean_exponent()) {
    return -likelihood.mean_exponent();
  }

  template <std::floating_point Real, std::same_as<L> Same>
  static auto distribution(Real parameter, const Same& likelihood)
      -> decltype(likelihood.distribution(parameter)) {
    return likelihood.distribution(1 / parameter);
  }

  template <std::same_as<L> Same>
  static auto plug_in(const InverseGamma<P>& posterior, const Same& likelihood)
      -> decltype(likelihood.distribution(P{})) {
    return distribution(posterior.mode(), likelihood);
  }
};

}  // namespace conjugate
