/// \file
/// A mixture of conjugate priors is conjugate. Each component is updated, and its weight is
/// multiplied by its marginal likelihood.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <utility>
#include <vector>

#include <conjugate/core/conjugacy.hpp>
#include <conjugate/core/update.hpp>
#include <conjugate/distributions/derived/mixture.hpp>
#include <conjugate/priors/detail/composite.hpp>
#include <conjugate/priors/detail/mixture_cache.hpp>

namespace conjugate {

template <class D, Likelihood L>
  requires detail::HasEvidence<D, L>
struct conjugacy<Mixture<D>, L> : detail::CompositeRule<Mixture<D>, D, L> {
  template <std::floating_point Real, class Part = detail::PosteriorOf<D, L, Summary<L, Real>>>
  static Mixture<Part> posterior(const Mixture<D>& prior, const Summary<L, Real>& summary) {
    const auto [log_weights, log_scale] = reweigh(prior, summary);
    detail::refuse_if(!detail::is_finite(log_scale.high), Mixture<D>::name,
                      "the data is impossible under every component");
    std::vector<Part> parts;
    parts.reserve(log_weights.size());
    for (const D& component : prior.components()) {
      if constexpr (std::same_as<Part, D>) {
        // Data that a component rules out gives it no posterior.
        if (!detail::is_finite(log_weights[parts.size()]) &&
            !detail::is_finite(detail::relative_evidence(component, summary).high)) {
          parts.push_back(component);
          continue;
        }
      }
      parts.push_back(update(component, summary));
    }
    return Mixture<Part>::from_log_weights(std::move(parts), log_weights)
        .with_left_out_tails(summary.count() == 0 ? prior.left_out_tails()
                                                  : prior.left_out_tails().updated());
  }

  template <std::floating_point Real>
  static detail::DoubleDouble<detail::Wide<Real>> relative_evidence(
      const Mixture<D>& prior, const Summary<L, Real>& summary) {
    const auto [log_weights, log_scale] = reweigh(prior, summary);
    return detail::is_finite(log_scale.high) ? log_scale + detail::log_sum(log_weights).value()
                                             : log_scale;
  }

  template <std::same_as<D> Same>
  static Mixture<detail::PredictiveOf<Same, L>> predictive(const Mixture<Same>& posterior,
                                                           const L& likelihood) {
    return posterior.map([&](const D& component) -> detail::PredictiveOf<Same, L> {
      return conjugacy<D, L>::predictive(component, likelihood);
    });
  }

  /// Only where the components' posteriors are costly, since it makes each observation dearer.
  template <Kernel K>
    requires(!std::same_as<detail::CacheOf<D, L, K>, detail::NoCache>) &&
            (SparseKernel<K> || !detail::ConstantCache<detail::CacheOf<D, L, K>>) &&
            requires(const K& kernel, const D& component) { kernel.log_evidence(component); }
  static detail::MixtureCache<D, L, K> predictive_cache(const Mixture<D>& prior,
                                                        const L& likelihood, const K& kernel) {
    return {prior, likelihood, kernel};
  }

  /// The weighted average of the components'. They may be large and close, so it is taken as
  /// distances from the heaviest one's.
  template <Kernel K>
    requires requires(const D& component, const K& kernel) {
      conjugacy<D, L>::expected_log(component, kernel);
    }
  static auto expected_log(const Mixture<D>& posterior, const K& kernel) {
    const auto& weights = posterior.weights();
    const auto of = [&](std::size_t k) -> auto {
      return detail::DoubleDouble{conjugacy<D, L>::expected_log(posterior.components()[k], kernel)};
    };
    const auto heaviest =
        static_cast<std::size_t>(std::ranges::max_element(weights) - weights.begin());
    const auto centre = of(heaviest);
    auto sum = centre;
    for (std::size_t k = 0; k < weights.size() && detail::is_finite(sum.high); ++k) {
      if (k != heaviest && detail::is_finite(posterior.log_weights()[k])) {
        const auto own = of(k);
        sum = detail::is_finite(own.high)
                  ? sum + (own - centre) * static_cast<decltype(own.high)>(weights[k])
                  : own;
      }
    }
    return sum;
  }

 private:
  /// log(wₖ × marginal likelihoodₖ), less the greatest, and that greatest. The logs are large and
  /// close, so they are subtracted as double-doubles.
  template <std::floating_point Real, class Wide = detail::Wide<Real>>
  static std::pair<std::vector<Wide>, detail::DoubleDouble<Wide>> reweigh(
      const Mixture<D>& prior, const Summary<L, Real>& summary) {
    std::vector<detail::DoubleDouble<Wide>> joint(prior.weights().size(),
                                                  -detail::plus_infinity<Wide>());
    for (std::size_t k = 0; k < joint.size(); ++k) {
      if (const auto log_weight = static_cast<Wide>(prior.log_weights()[k]);
          detail::is_finite(log_weight)) {
        const detail::DoubleDouble<Wide> evidence =
            detail::relative_evidence(prior.components()[k], summary);
        joint[k] = detail::is_finite(evidence.high) ? evidence + log_weight : evidence;
      }
    }
    const detail::DoubleDouble<Wide> greatest =
        std::ranges::max(joint, {}, &detail::DoubleDouble<Wide>::high);
    std::vector<Wide> log_weights(joint.size());
    std::ranges::transform(joint, log_weights.begin(), [&](detail::DoubleDouble<Wide> own) -> Wide {
      return detail::is_finite(own.high) ? (own - greatest).high : own.high;
    });
    detail::require_heavy_posterior(prior, log_weights);
    return {std::move(log_weights), greatest};
  }
};

template <class D, class Observation>
  requires requires(const D& d) { default_likelihood<D, Observation>::of(d); }
struct default_likelihood<Mixture<D>, Observation> {
  static auto of(const Mixture<D>& prior)
      -> decltype(default_likelihood<D, Observation>::of(prior.components().front())) {
    return default_likelihood<D, Observation>::of(prior.components().front());
  }
};

/// Adds a vague component with the given weight, to which the posterior moves if the data
/// contradicts the prior (Schmidli et al. 2014). It comes last.
template <std::copyable D, Number T>
[[nodiscard]] Mixture<D> robustify(const Mixture<D>& prior, const D& vague, T weight) {
  using Real = detail::Wide<detail::RealOf<D>>;
  const auto share = detail::require_probability<Real>("robustify", "weight", weight);
  std::vector<D> components = prior.components();
  components.push_back(vague);
  std::vector<Real> weights;
  for (const Real own : prior.weights()) {
    weights.push_back(own * (1 - share));
  }
  weights.push_back(share);
  return Mixture<D>{std::move(components), weights}.with_left_out_tails(
      share < 1 ? prior.left_out_tails().weighted(static_cast<double>(1 - share))
                : detail::LeftOutTails{});
}

template <std::copyable D, Number T>
[[nodiscard]] Mixture<D> robustify(const D& prior, const D& vague, T weight) {
  return robustify(Mixture<D>{std::vector<D>{prior}}, vague, weight);
}

}  // namespace conjugate
