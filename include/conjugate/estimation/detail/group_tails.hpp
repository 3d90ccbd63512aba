/// \file
/// What the tails beyond the quadrature do to the moments and the entropy of a group's posterior.
/// For the parameter itself, they matter only where the group has no data to draw them in.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include <conjugate/distributions/derived/mixture.hpp>
#include <conjugate/estimation/detail/beta_population.hpp>
#include <conjugate/estimation/detail/gamma_population.hpp>
#include <conjugate/estimation/detail/hyperparameter_moments.hpp>
#include <conjugate/estimation/detail/normal_population.hpp>

namespace conjugate::detail {

/// The convergence of the `exact` integral, or unknown if the mixture misses it by a millionth.
template <std::floating_point Real>
Convergence confirmed(Moment<Real> exact, Real of_mixture) noexcept {
  const bool is_close = magnitude(of_mixture - exact.value) <= Real{1e-6} * exact.value;
  return std::max(exact.convergence, is_close ? Convergence::finite : Convergence::unknown);
}

/// A small shape a takes about 1/a from the entropy, unless the group adds a count to it. The
/// factor leaves out the great shapes, which the quadrature may merge.
template <std::floating_point Real>
Real entropy_deficit(Real shape, Real count) noexcept {
  return count == 0 ? std::exp(-2 * shape) / shape : 0;
}

/// `deficit` sums that over the shapes of a member. Where much of it comes from light components,
/// the tables give it more precisely.
template <class Member, std::floating_point Real, std::invocable<const Member&> Function>
LeftOutTails entropy_of_tails(const Hyperposterior<Real>& posterior, const Mixture<Member>& mixture,
                              Function deficit) {
  Real all = 0;
  Real light = 0;
  for_each_component(mixture, [&](const Member& d, Real weight, Real /*log_weight*/) -> void {
    const Real term = weight * deficit(d);
    all += term;
    light += weight < Real{1e-9} ? term : 0;
  });
  if (light < Real{1e-7}) {
    return {};
  }
  const Moment<Real> exact = joint_moment(
      posterior, Convergence::finite,
      [&](Real u, Real v) -> Real { return deficit(Population<Member>::prior({u, v, 1}, 0)); });
  return {.entropy = exact.convergence, .added_entropy = static_cast<double>(all - exact.value)};
}

/// With no data, a group's mean is μ + τ Z for a standard normal Z.
template <std::floating_point Real>
LeftOutTails group_tails(const Hyperposterior<Real>& posterior,
                         typename Population<Normal<Real>>::Group group,
                         const Mixture<Normal<Real>>& /*mixture*/) {
  if (group.precision > 0) {
    return {};
  }
  const MeanAndVariance<Real> mean = moments_of_mean(posterior);
  const MeanAndVariance<Real> stddev = moments_of_spread(posterior);
  return {std::min(std::max(mean.mean.convergence, stddev.mean.convergence), Convergence::unknown),
          std::max(mean.variance.convergence, stddev.variance.convergence)};
}

template <std::floating_point Real>
LeftOutTails group_tails(const Hyperposterior<Real>& posterior, Exactly<BetaFactor<Real>> group,
                         const Mixture<Beta<Real>>& mixture) {
  return entropy_of_tails(posterior, mixture, [group](const Beta<Real>& d) -> Real {
    return entropy_deficit(d.alpha(), group.successes) + entropy_deficit(d.beta(), group.failures);
  });
}

/// With k events and no exposure, given the mean m and the shape a, it has the mean (a + k) m/a and
/// the variance (a + k) (m/a)².
template <std::floating_point Real>
LeftOutTails group_tails(const Hyperposterior<Real>& posterior, Exactly<GammaFactor<Real>> group,
                         const Mixture<Gamma<Real>>& mixture) {
  LeftOutTails tails = entropy_of_tails(posterior, mixture, [group](const Gamma<Real>& d) -> Real {
    return entropy_deficit(d.shape(), group.count);
  });
  if (group.exposure > 0) {
    return tails;
  }
  const auto mean_given = [k = group.count](Real u, Real v) -> Real {
    return (std::exp(v) + k) * std::exp(u - v);
  };
  const Moment<Real> mean = joint_moment(posterior, posterior.mean_tail(1), mean_given);
  const Moment<Real> variance = joint_moment(
      posterior, std::max(mean.convergence, posterior.mean_tail(2)), [&](Real u, Real v) -> Real {
        const Real own = mean_given(u, v);
        return own * std::exp(u - v) + (own - mean.value) * (own - mean.value);
      });
  tails.mean = confirmed(mean, mixture.mean());
  tails.variance = confirmed(variance, mixture.variance());
  return tails;
}

/// The mixture that is a group's posterior, which now knows of those tails.
template <class Member, std::floating_point Real>
Mixture<Member> with_tails(const Hyperposterior<Real>& posterior,
                           typename Population<Member>::Group group, Mixture<Member> mixture) {
  const LeftOutTails tails = group_tails(posterior, group, mixture);
  return std::move(mixture).with_left_out_tails(tails);
}

/// It stands for a shape of 0, which the hyperparameters approach but do not reach. With no count
/// to add to it, a smaller one would have most of its mass below the range of `double`.
template <std::floating_point Real>
Real least_shape(Real count) noexcept {
  return count > 0 ? Real{1e-4} : Real{1e-2};
}

/// E θ⁻ʳ is infinite unless every shape that the hyperprior allows, plus the events, is above r.
template <std::floating_point Real>
Gamma<Real> limit_of_tails(const Hyperposterior<Real>& posterior, Exactly<GammaFactor<Real>> group,
                           const Gamma<Real>& typical) {
  const Real shape = std::max(posterior.spread_prior().support().lower, least_shape(group.count));
  return Population<Gamma<Real>>::posterior({shape, Rate{shape / typical.mean()}}, group);
}

/// The same holds for θ and α, and for 1 − θ and β.
template <std::floating_point Real>
Beta<Real> limit_of_tails(const Hyperposterior<Real>& posterior, Exactly<BetaFactor<Real>> group,
                          const Beta<Real>& /*typical*/) {
  const Real size = posterior.spread_prior().support().lower;
  const auto [lower, upper] = posterior.mean_prior().support();
  return Population<Beta<Real>>::posterior({size * lower + least_shape(group.successes),
                                            size * (1 - upper) + least_shape(group.failures)},
                                           group);
}

/// With no data, and a prior on τ that falls as exp(−cτ²), E exp(rθ) is infinite for r²/2 > c. A
/// Normal of the variance 700/c has that moment beyond the range of `double` for the same r.
template <std::floating_point Real>
Normal<Real> limit_of_tails(const Hyperposterior<Real>& posterior,
                            typename Population<Normal<Real>>::Group group,
                            const Normal<Real>& typical) {
  const Hyperprior<Real>& prior = posterior.spread_prior();
  if (group.precision > 0 || is_finite(prior.support().upper)) {
    return typical;
  }
  const Real far = Real{1e12} * std::max(typical.stddev(), Real{1});
  const Real fall = std::max(-prior.log_density(std::log(far)), Real{700});
  const Real variance = 700 * far * (far / fall);
  return is_finite(variance) && variance > 0 ? Normal<Real>{0, Variance{variance}} : typical;
}

/// The posterior of the group of this index, which also knows what those tails do to the moments of
/// functions of θ. The quadrature is built to give the variance, so a moment may rest on the light
/// components as much as that does.
template <class Member, std::floating_point Real>
Mixture<Member> with_limit(const Hyperposterior<Real>& posterior,
                           typename Population<Member>::Group group, std::size_t index,
                           const Mixture<Member>& mixture,
                           TailAccuracy accuracy = TailAccuracy::absolute) {
  const std::vector<Real>& given = mixture.weights();
  const Member& typical =
      mixture.components().begin()[std::ranges::max_element(given) - given.begin()];
  const Real light_weight = accuracy == TailAccuracy::absolute ? Real{1e-9} : Real{1e-16};
  const Real centre = mixture.mean();
  std::vector<Member> components{limit_of_tails(posterior, group, typical)};
  std::vector<Real> weights{0};
  // It returns their part of the variance.
  const auto append = [&](bool light) -> Real {
    Real variance = 0;
    for_each_component(mixture, [&](const Member& d, Real weight, Real /*log_weight*/) -> void {
      if ((weight < light_weight) == light) {
        components.push_back(d);
        weights.push_back(weight);
        variance += weight * (d.variance() + (d.mean() - centre) * (d.mean() - centre));
      }
    });
    return variance;
  };
  LeftOutTails tails = group_tails(posterior, group, mixture);
  const Real light_variance = append(true);
  tails.light_components = std::ssize(components);
  const Real odds = light_variance / append(false);
  tails.light_odds = 4e-5 + 4 * static_cast<double>(odds < Real{1e100} ? odds : Real{1e100});
  tails.group = static_cast<std::int64_t>(index) + 1;
  tails.fit = static_cast<double>(posterior.spread_density().log_mass());
  return Mixture<Member>{std::move(components), weights}.with_left_out_tails(tails);
}

}  // namespace conjugate::detail
