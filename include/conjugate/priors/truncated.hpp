/// \file
/// A conjugate prior on a range stays conjugate: the posterior is the usual one, on that range. The
/// marginal likelihood is multiplied by the posterior's mass in the range, over the prior's.
#pragma once

#include <concepts>

#include <conjugate/core/conjugacy.hpp>
#include <conjugate/core/update.hpp>
#include <conjugate/distributions/derived/compound.hpp>
#include <conjugate/distributions/derived/truncated.hpp>
#include <conjugate/distributions/discrete/bernoulli.hpp>
#include <conjugate/priors/detail/composite.hpp>

namespace conjugate {
namespace detail {

/// The log of the mass that `d` has in the range of a truncated prior.
template <ContinuousDistribution D, class Prior>
Wide<RealOf<D>> log_mass_in_range(const D& d, const Prior& prior) {
  return log_mass_between(widened(d), prior.lower(), prior.upper());
}

}  // namespace detail

template <detail::Truncatable D, Likelihood L>
  requires ConjugateTo<D, L>
struct conjugacy<Truncated<D>, L> : detail::CompositeRule<Truncated<D>, D, L> {
  template <std::floating_point Real>
  static Truncated<D> posterior(const Truncated<D>& prior, const Summary<L, Real>& summary) {
    return {update(prior.base(), summary), prior.lower(), prior.upper()};
  }

  template <std::floating_point Real>
  static detail::DoubleDouble<detail::Wide<Real>> relative_evidence(
      const Truncated<D>& prior, const Summary<L, Real>& summary) {
    using Wide = detail::Wide<Real>;
    const detail::DoubleDouble<Wide> whole = detail::relative_evidence(prior.base(), summary);
    if (!detail::is_finite(whole.high)) {
      return whole;
    }
    const auto gain = static_cast<Wide>(
        detail::log_mass_in_range(update(detail::widened(prior.base()), summary), prior) -
        detail::require_usable_mass(detail::log_mass_in_range(prior.base(), prior)));
    return detail::is_finite(gain) ? whole + gain : gain;
  }

  /// A toss is a Bernoulli whatever the posterior is.
  template <std::same_as<L> Same, class Sampling = detail::SamplingDistribution<D, Same>>
    requires ScalarDistribution<Sampling>
  static auto predictive(const Truncated<D>& posterior, const Same& likelihood) {
    const Compound<Truncated<D>, Same> compound{posterior, likelihood};
    if constexpr (std::same_as<Sampling, Bernoulli<typename D::real_type>>) {
      return Sampling::from_odds(compound.pdf(1), compound.pdf(0));
    } else {
      return compound;
    }
  }
};

template <detail::Truncatable D, class Observation>
  requires requires(const D& d) { default_likelihood<D, Observation>::of(d); }
struct default_likelihood<Truncated<D>, Observation> {
  static auto of(const Truncated<D>& prior)
      -> decltype(default_likelihood<D, Observation>::of(prior.base())) {
    return default_likelihood<D, Observation>::of(prior.base());
  }
};

}  // namespace conjugate
