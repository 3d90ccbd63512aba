/// \file
/// An InverseGamma prior on 1/λ, which is a Gamma prior on λ. A likelihood with a Gamma kernel
/// allows one by `static constexpr bool reciprocal_prior = true`, if 1/λ is a scale or a variance.
#pragma once

#include <concepts>

#include <conjugate/core/conjugacy.hpp>
#include <conjugate/distributions/continuous/inverse_gamma.hpp>
#include <conjugate/kernels/gamma.hpp>

namespace conjugate {

template <std::floating_point P, Likelihood L>
  requires L::reciprocal_prior
struct conjugacy<InverseGamma<P>, L> : detail::ReadsKernelAlone {
  template <std::floating_point Real>
  static constexpr InverseGamma<P> posterior(const InverseGamma<P>& prior,
                                             const Summary<L, Real>& summary) {
    const Gamma<P> rate = summary.kernel().posterior(on_rate(prior));
    return {rate.shape(), Scale{rate.rate()}};
  }

  template <std::floating_point Real>
  static P log_evidence(const InverseGamma<P>& prior, const Summary<L, Real>& summary) {
    return conjugacy<Gamma<P>, L>::log_evidence(on_rate(prior), summary);
  }

  template <std::floating_point Real>
  static detail::DoubleDouble<detail::Wide<Real>> relative_evidence(
      const InverseGamma<P>& prior, const Summary<L, Real>& summary) {
    return summary.kernel().log_evidence(on_rate(prior));
  }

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
  static detail::PredictiveOf<Gamma<P>, Same> predictive(const InverseGamma<P>& posterior,
                                                         const Same& likelihood) {
    return likelihood.predictive(on_rate(posterior));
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

 private:
  static constexpr Gamma<P> on_rate(const InverseGamma<P>& prior) {
    return {prior.shape(), Rate{prior.scale()}};
  }
};

}  // namespace conjugate
