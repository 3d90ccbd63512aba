/// \file
/// What the priors share that are built from a conjugate one, by mixing or by truncation.
#pragma once

#include <concepts>

#include <conjugate/core/conjugacy.hpp>

namespace conjugate::detail {

/// A pair whose marginal likelihood is that of the kernel, times a constant that no prior changes.
template <class Prior, class L>
concept KernelEvidence = ReadsKernelAlone<Prior, L> &&
                         requires(const Prior& prior, const SummaryFor<Prior, L>& summary) {
                           conjugacy<Prior, Fitted<Prior, L>>::relative_evidence(prior, summary);
                         };

/// The log marginal likelihood, without the log constant where the pair has `KernelEvidence`.
template <class Prior, Likelihood L, std::floating_point Real>
DoubleDouble<Wide<Real>> relative_evidence(const Prior& prior, const Summary<L, Real>& summary) {
  if constexpr (KernelEvidence<Prior, L>) {
    return conjugacy<Prior, L>::relative_evidence(prior, summary);
  } else {
    return static_cast<Wide<Real>>(conjugacy<Prior, L>::log_evidence(prior, summary));
  }
}

/// The base of the pair of a `Composite` of `Part`s, which supplies `relative_evidence`.
template <class Composite, class Part, class L>
struct CompositeRule {
  static constexpr bool reads_kernel_alone = KernelEvidence<Part, L>;

  template <std::floating_point Real>
  static RealOf<Composite> log_evidence(const Composite& prior, const Summary<L, Real>& summary) {
    const DoubleDouble<Wide<Real>> own = conjugacy<Composite, L>::relative_evidence(prior, summary);
    return KernelEvidence<Part, L> ? whole_evidence<Composite>(summary, own)
                                   : static_cast<RealOf<Composite>>(own.high);
  }

  template <std::floating_point Real, std::same_as<L> Same>
  static auto distribution(Real parameter, const Same& likelihood)
      -> decltype(conjugacy<Part, Same>::distribution(parameter, likelihood)) {
    return conjugacy<Part, Same>::distribution(parameter, likelihood);
  }

  template <std::same_as<L> Same>
  static constexpr auto mean_exponent(const Same& likelihood)
      -> decltype(conjugacy<Part, Same>::mean_exponent(likelihood)) {
    return conjugacy<Part, Same>::mean_exponent(likelihood);
  }

  template <std::same_as<Composite> Posterior>
  static auto plug_in(const Posterior& posterior, const L& likelihood)
      -> decltype(distribution(posterior.mode(), likelihood)) {
    return distribution(posterior.mode(), likelihood);
  }
};

}  // namespace conjugate::detail
