/// \file
/// The effective sample size of a prior: the expected local information ratio (Neuenschwander,
/// Weber, Schmidli and O'Hagan 2020), for the logit of a probability, the log of a rate, or a mean.
/// On average, n more observations raise it by exactly n.
#pragma once

#include <concepts>
#include <optional>
#include <type_traits>
#include <vector>

#include <conjugate/core/conjugacy.hpp>
#include <conjugate/distributions/continuous/beta.hpp>
#include <conjugate/distributions/continuous/gamma.hpp>
#include <conjugate/distributions/continuous/inverse_gamma.hpp>
#include <conjugate/distributions/continuous/normal.hpp>
#include <conjugate/distributions/derived/mixture.hpp>
#include <conjugate/likelihoods/discrete/poisson.hpp>
#include <conjugate/priors/detail/unit_information.hpp>

namespace conjugate {
namespace detail {

// The score, which is the derivative of the log density on the scale named above.

template <std::floating_point P, std::floating_point Real>
Real link_score(const Beta<P>& d, Real x) {
  return d.alpha() * (1 - x) - d.beta() * x;
}

template <std::floating_point P, std::floating_point Real>
Real link_score(const Gamma<P>& d, Real x) {
  return d.shape() - d.rate() * x;
}

template <std::floating_point P, std::floating_point Real>
Real link_score(const InverseGamma<P>& d, Real x) {
  return d.scale() / x - d.shape();
}

template <std::floating_point P, std::floating_point Real>
Real link_score(const Normal<P>& d, Real x) {
  return (d.mean() - x) / d.variance();
}

/// A mixture's information at x is the mean of its components' information less the variance of
/// their scores, both weighted by their responsibilities for x. This is the expectation of that
/// variance divided by x^power.
template <class D, std::floating_point Real = RealOf<D>>
Real mean_score_variance(const Mixture<D>& prior, int power, Exactly<Real> scale) {
  // Near 0 the scores tend to the shapes, and the integrand goes as x^(second least shape − 2).
  std::vector<Real> shapes;
  for_each_component(prior, [&](const D& d, Real /*weight*/, Real /*log_weight*/) -> void {
    shapes.push_back(power == 0 ? 0 : link_score(d, Real{0}));
  });
  sort_distinct(shapes);
  refuse_if(shapes.size() > 1 && shapes[1] <= 1, "effective_sample_size",
            "it is undefined where two components have different shapes of at most 1; for a "
            "hierarchical fit, take that of a fit_mixture");
  const auto score_variance = [&](Real x) -> Real {
    const Real log_density = prior.log_pdf(x);
    Real total = 0;
    Real mean = 0;
    Real squares = 0;
    for_each_component(prior, [&](const D& d, Real /*weight*/, Real log_weight) -> void {
      if (const Real share = std::exp(log_weight + d.log_pdf(x) - log_density); share > 0) {
        const Real gap = link_score(d, x) - mean;
        squares += share * total / (total + share) * gap * gap;
        total += share;
        mean += share / total * gap;
      }
    });
    return (power == 0 ? squares : squares / x) / scale;
  };
  if constexpr (HasLinkScale<D>) {
    // The quadrature for many components would cut off a pole of the integrand.
    if (prior.components().size() > few_components && (shapes.size() < 2 || shapes[1] > 2)) {
      const auto at = [&](Real u, Real /*height*/) -> Real {
        return score_variance(LinkScale<Real>{OnLinkScale<D>::link}.value(u));
      };
      if (const std::optional<Real> mean =
              mean_over_many(LinkScaleMixture<D>{prior}, at, Real{1})) {
        return scale * *mean;
      }
    }
  }
  return scale * expected_value(prior, score_variance, log_density_options(prior));
}

template <class Prior>
concept HasKappa = requires(const Prior& prior) { prior.kappa(); };

}  // namespace detail

/// α + β, in trials.
template <std::floating_point Real, Likelihood L>
  requires ConjugateTo<Beta<Real>, L>
[[nodiscard]] Real effective_sample_size(const Beta<Real>& prior, const L& /*likelihood*/) {
  return prior.alpha() + prior.beta();
}

/// The rate, in units of the likelihood's exposure.
template <std::floating_point Real>
[[nodiscard]] Real effective_sample_size(const Gamma<Real>& prior,
                                         const likelihood::Poisson& likelihood) {
  return static_cast<Real>(prior.rate() / likelihood.exposure());
}

/// The shape of a Gamma or InverseGamma, over what an observation that is not censored adds to it.
template <class Prior, detail::MeasuresRate L>
  requires ConjugateTo<Prior, L> && requires(const Prior& prior) { prior.shape(); }
[[nodiscard]] detail::RealOf<Prior> effective_sample_size(const Prior& prior, const L& likelihood) {
  using Real = detail::RealOf<Prior>;
  return static_cast<Real>(prior.shape() /
                           detail::shape_per_observation<detail::Wide<Real>>(likelihood));
}

/// The variance of an observation over that of the prior.
template <std::floating_point Real, detail::MeasuresMean L>
[[nodiscard]] Real effective_sample_size(const Normal<Real>& prior, const L& likelihood) {
  return static_cast<Real>(prior.precision() /
                           detail::precision_per_observation<detail::Wide<Real>>(likelihood));
}

/// A Dirichlet's Σ αᵢ, in trials.
template <detail::OnSimplex Prior, Likelihood L>
  requires ConjugateTo<Prior, L>
[[nodiscard]] detail::RealOf<Prior> effective_sample_size(const Prior& prior,
                                                          const L& /*likelihood*/) {
  return prior.concentration();
}

/// For a prior on a normal's mean and variance, κ, which is the sample size for the mean.
template <detail::HasKappa Prior, Likelihood L>
  requires ConjugateTo<Prior, L>
[[nodiscard]] detail::RealOf<Prior> effective_sample_size(const Prior& prior,
                                                          const L& /*likelihood*/) {
  return prior.kappa();
}

/// For a mixture of Betas, Gammas, InverseGammas or Normals. It is less than the mean over the
/// components, and may be negative where they contradict one another.
template <ContinuousDistribution D, Likelihood L, std::floating_point Real = detail::RealOf<D>>
  requires requires(const D& d, const L& likelihood) {
    effective_sample_size(d, likelihood);
    detail::link_score(d, 1.0);
  }
[[nodiscard]] Real effective_sample_size(const Mixture<D>& prior, const L& likelihood) {
  using Wide = detail::Wide<Real>;
  using Component = std::remove_cvref_t<decltype(detail::widened(prior.components()[0]))>;
  const Mixture<Component> wide =
      prior.map([](const D& d) -> Component { return detail::widened(d); });
  const auto size = detail::component_average<Wide>(
      wide, [&](const Component& d) -> Wide { return effective_sample_size(d, likelihood); });
  // One observation's information is θ(1 − θ), λt, a constant, or 1/v.
  const auto loss = [&](const Mixture<Component>& mixture, int power, Wide information) -> Wide {
    return detail::mean_score_variance(mixture, power, size * information) / information;
  };
  Wide lost = 0;
  if constexpr (std::same_as<D, Beta<Real>>) {
    // 1/θ(1 − θ) = 1/θ + 1/(1 − θ). The second term is integrated in 1 − θ, to keep its digits.
    const auto mirror = [](const Component& d) -> Component {
      return detail::DistributionAccess::mirrored(d);
    };
    lost = loss(wide, 1, 1) + loss(wide.map(mirror), 1, 1);
  } else if constexpr (detail::CountsEvents<L>) {
    lost = loss(wide, 1, static_cast<Wide>(likelihood.exposure()));
  } else if constexpr (detail::MeasuresRate<L>) {
    lost = loss(wide, 0, detail::shape_per_observation<Wide>(likelihood));
  } else {
    lost = loss(wide, 0, detail::precision_per_observation<Wide>(likelihood));
  }
  return static_cast<Real>(size - lost);
}

/// The same, for the likelihood that a bare number would pick.
template <class Prior>
  requires detail::PicksLikelihood<int, Prior>
[[nodiscard]] auto effective_sample_size(const Prior& prior)
    -> decltype(effective_sample_size(prior, default_likelihood<Prior, int>::of(prior))) {
  return effective_sample_size(prior, default_likelihood<Prior, int>::of(prior));
}

}  // namespace conjugate
