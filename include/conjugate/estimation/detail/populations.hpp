/// \file
/// What a hierarchical model needs to know of each family: its groups' statistics, its marginal
/// likelihood, its default hyperpriors, and a group's posterior given the hyperparameters.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/distributions/continuous/half_student_t.hpp>
#include <conjugate/distributions/continuous/log_normal.hpp>
#include <conjugate/estimation/detail/count_likelihoods.hpp>
#include <conjugate/estimation/detail/population_rule.hpp>
#include <conjugate/kernels/beta.hpp>
#include <conjugate/kernels/gamma.hpp>
#include <conjugate/kernels/normal_mean.hpp>

namespace conjugate::detail {

inline constexpr std::string_view hierarchical_context = "hierarchical";

/// The priors on the mean and on the spread.
template <std::floating_point Real>
using Hyperpriors = std::pair<Hyperprior<Real>, Hyperprior<Real>>;

/// A mean, its distance below 1, and a standard deviation.
template <std::floating_point Real>
struct ComponentMoments {
  Real mean;
  Real complement;
  Real stddev;
  Real weight = 0;

  /// Becomes the moments of a mixture with another.
  void absorb(const ComponentMoments& other, Real other_weight) noexcept {
    if (!(other_weight > 0)) {
      return;
    }
    const Real share = other_weight / (weight + other_weight);
    const Real rest = weight / (weight + other_weight);
    const Real gap =
        complement > 0 && complement < mean ? complement - other.complement : other.mean - mean;
    stddev = std::sqrt(rest * stddev * stddev + share * other.stddev * other.stddev +
                       share * rest * gap * gap);
    mean = weight > 0 ? mean + share * (other.mean - mean) : other.mean;
    complement = rest * complement + share * other.complement;
    weight += other_weight;
  }
};

/// The total events and size of the groups, in which none counts as larger than the median one that
/// has events. One vast group would otherwise set a default prior that rules out the others.
template <std::floating_point Real>
GammaFactor<Real> evenly_pooled(const std::vector<GammaFactor<Real>>& groups) {
  std::vector<Real> sizes;
  for (const auto& [events, size] : groups) {
    if (events > 0 && size > 0) {
      sizes.push_back(size);
    }
  }
  std::ranges::sort(sizes);
  GammaFactor<Real> all{0, 0};
  for (const auto& [events, size] : groups) {
    const Real kept = sizes.empty() ? size : std::min(size, sizes[(sizes.size() - 1) / 2]);
    all.count += kept < size ? events * (kept / size) : events;
    all.exposure += kept;
  }
  return all;
}

template <class Member>
struct Population {};

template <class Member>
concept PopulationMember = requires { Population<Member>::link; };

template <std::floating_point Real>
struct Population<Normal<Real>> {
  static constexpr Link link = Link::identity;

  struct Group {
    Real mean = 0;
    Real precision = 0;
  };

  /// Normal(μ, τ²), where μ may itself have a variance.
  struct Prior {
    Real mean;
    Real variance;
    Real mean_variance;
  };

  static Normal<Real> example() { return {0, Variance{1}}; }

  template <std::floating_point R>
  static Group group_of(const NormalMeanKernel<R>& kernel, DoubleDouble<Real>& log_peaks) {
    if (kernel.precision() == 0) {
      return {};
    }
    log_peaks += static_cast<Real>(-kernel.squares() / 2);
    return {static_cast<Real>(kernel.mean()), static_cast<Real>(kernel.precision())};
  }

  static bool has_data(Group group) noexcept { return group.precision > 0; }
  static Real size(Group group) noexcept { return group.precision; }

  static Prior prior(const HyperNode<Real>& node, Real origin) noexcept {
    return {origin + node.u, std::exp(2 * node.v), node.variance};
  }

  /// The group's precision over the population's.
  static Real data_ratio(Real size, Real /*u*/, Real v) noexcept { return size * std::exp(2 * v); }

  /// With the shrinkage B = 1/(1 + τ² precision), Normal(Bμ + (1 − B) y, Bτ² + B² Var μ).
  static Normal<Real> posterior(const Prior& prior, Group group) {
    const Real ratio = std::min(prior.variance * group.precision, Real{1e300});
    const Real shrinkage = 1 / (1 + ratio);
    const Real gap = group.mean - prior.mean;
    const Real own = ratio < 1 ? shrinkage * prior.variance : ratio * shrinkage / group.precision;
    return {ratio < 1 ? prior.mean + ratio * shrinkage * gap : group.mean - shrinkage * gap,
            Variance{own + shrinkage * prior.mean_variance * shrinkage}};
  }

  static ComponentMoments<Real> moments(const Normal<Real>& d) { return {d.mean(), 0, d.stddev()}; }

  static Normal<Real> with_moments(const ComponentMoments<Real>& moments) {
    return {moments.mean, StdDev{moments.stddev}};
  }

  /// The scale s is the root of the median sampling variance plus the variance of the estimates,
  /// in which one that is far noisier than the median counts for little.
  static Hyperpriors<Real> defaults(const std::vector<Group>& groups) {
    std::vector<Real> variances;
    variances.reserve(groups.size());
    for (const Group& group : groups) {
      variances.push_back(1 / group.precision);
    }
    std::ranges::sort(variances);
    const Real typical = variances[(variances.size() - 1) / 2];
    ComponentMoments<Real> all{};
    for (const Group& group : groups) {
      all.absorb({group.mean, 0, 0}, 1 / (1 + 1 / (typical * group.precision)));
    }
    const Real scale = std::hypot(std::sqrt(typical), all.stddev);
    return {Hyperprior<Real>{Normal<Real>{all.mean, StdDev{10 * scale}}},
            Hyperprior<Real>{HalfStudentT<Real>{4, Scale{scale}}}};
  }

  static HierarchicalModel<Real> model(std::vector<Group> groups, Hyperpriors<Real> priors) {
    HierarchicalModel<Real> model{hierarchical_context, std::move(priors.first),
                                  std::move(priors.second)};
    require_proper(model, std::ssize(groups));
    // The others are summed as offsets from the first, which is to be the most precise.
    std::iter_swap(groups.begin(), std::ranges::max_element(groups, {}, &Group::precision));
    const GaussianCurve<Real> pooled = likelihood(groups, 0);
    const Real error = std::sqrt(pooled.variance);
    const Real origin = origin_for(model.mean, pooled.centre, error);
    model.mean.assign(model.context, "mean", {link, origin}, Real{1e300});
    model.spread.assign(model.context, "standard deviation", {Link::log}, 340);
    Real widest = error;
    if (!model.mean.is_flat()) {
      const auto [lower, upper] = model.mean.within(Real{0.5});
      widest = std::max({widest, lower - pooled.centre, pooled.centre - upper});
    }
    for (Group& group : groups) {
      widest = std::max(widest, 2 * magnitude(group.mean - pooled.centre));
      group.mean -= origin;
    }
    refuse_if(!(widest < 1e140 && error > 1e-130), model.context,
              "the scale of the data must be from 1e-130 to 1e140");
    model.structure = {std::log(error), std::log(widest)};
    model.likelihood = [shifted = std::move(groups)](Real v) -> SliceLikelihood<Real> {
      const GaussianCurve<Real> curve = likelihood(shifted, std::exp(2 * v));
      return {curve, curve};
    };
    return model;
  }

 private:
  /// The likelihood falls as τ^−J, or as τ^−(J − 1) once a flat mean is integrated out.
  static void require_proper(const HierarchicalModel<Real>& model, std::int64_t groups) {
    const bool both = model.mean.is_flat();
    if (model.spread.is_flat() && groups < (both ? 3 : 2)) {
      refuse(model.context, "the number of groups with data", static_cast<long double>(groups),
             both ? "under Flat priors on both the mean and the standard deviation the posterior "
                    "is improper until there are 3"
                  : "under a Flat prior on the standard deviation the posterior is improper until "
                    "there are 2");
    }
  }

  /// Where μ needs the most digits: at the data, at a far and narrow prior, or at a near pole.
  static Real origin_for(const Hyperprior<Real>& prior, Real centre, Real error) {
    if (prior.is_flat()) {
      return centre;
    }
    if (prior.support().lower == 0 && centre < 1e4 * error) {
      return 0;
    }
    const auto [lower, upper] = prior.within(Real{0.5});
    return magnitude(centre - lower) > 1e4 * (upper - lower) ? lower + (upper - lower) / 2 : centre;
  }

  /// −½ Σ log(1 + τ²/vⱼ) + (yⱼ − μ)²/(vⱼ + τ²).
  static GaussianCurve<Real> likelihood(const std::vector<Group>& groups, Real between) {
    const auto weight = [between](Group group) -> Real {
      const Real ratio = between * group.precision;
      return ratio < 1e100 ? group.precision / (1 + ratio) : 1 / between;
    };
    Real total = 0;
    Real weighted = 0;
    for (const Group& group : groups) {
      total += weight(group);
      weighted += weight(group) * (group.mean - groups[0].mean);
    }
    const Real centre = groups[0].mean + weighted / total;
    DoubleDouble<Real> misfit;
    Real product = 1;  // of the 1 + τ²/vⱼ whose log is still to be added
    for (const Group& group : groups) {
      misfit += weight(group) * (group.mean - centre) * (group.mean - centre);
      if (const Real ratio = between * group.precision; ratio < 1e100 && product < 1e100) {
        product *= 1 + ratio;
      } else {
        misfit += std::log(std::exchange(product, 1)) + log1p_ratio(between, 1 / group.precision);
      }
    }
    misfit += std::log(product);
    return {is_finite(misfit.high) ? -misfit.value() / 2 : Real{-1e300}, centre, 1 / total};
  }
};

template <std::floating_point Real>
struct Population<Beta<Real>> {
  static constexpr Link link = Link::logit;
  using Group = BetaFactor<Real>;
  using Prior = Beta<Real>;

  static Beta<Real> example() { return {1, 1}; }

  template <std::floating_point R>
  static Group group_of(const BetaKernel<R>& kernel, DoubleDouble<Real>& log_peaks) {
    const Group group{static_cast<Real>(kernel.successes()), static_cast<Real>(kernel.failures())};
    if (group.successes > 0 && group.failures > 0) {
      const auto trials = DoubleDouble<Real>::sum(group.successes, group.failures);
      for (const DoubleDouble<Real> count : {group.successes, group.failures}) {
        log_peaks += x_log_y(count, count / trials);
      }
    }
    return group;
  }

  static bool has_data(Group group) noexcept { return size(group) > 0; }
  static Real size(Group group) noexcept { return group.successes + group.failures; }

  static Prior prior(const HyperNode<Real>& node, Real /*origin*/) {
    return {std::exp(node.v - softplus(-node.u)), std::exp(node.v - softplus(node.u))};
  }

  static Real data_ratio(Real size, Real /*u*/, Real v) noexcept { return size * std::exp(-v); }

  static Beta<Real> posterior(const Prior& prior, Group group) {
    return {prior.alpha() + group.successes, prior.beta() + group.failures};
  }

  static ComponentMoments<Real> moments(const Beta<Real>& d) {
    return {d.mean(), d.beta() / (d.alpha() + d.beta()), d.stddev()};
  }

  static Beta<Real> with_moments(const ComponentMoments<Real>& moments) {
    const Real size = moments.mean / moments.stddev * (moments.complement / moments.stddev) - 1;
    return {size * moments.mean, size * moments.complement};
  }

  /// At the median concentration, the logits have a standard deviation of about ½.
  static Hyperpriors<Real> defaults(const std::vector<Group>& groups) {
    const bool is_success_rarer = pooled_logit(groups) < 0;
    std::vector<GammaFactor<Real>> rarer;
    rarer.reserve(groups.size());
    for (const Group& group : groups) {
      rarer.push_back({is_success_rarer ? group.successes : group.failures, size(group)});
    }
    const auto [events, trials] = evenly_pooled(rarer);
    const Real logit = log_ratio(events + Real{0.5}, trials - events + Real{0.5});
    const Real centre = std::log(Real{4}) - LinkScale<Real>{link}.log_slope(logit);
    return {Hyperprior<Real>{Flat{}}, Hyperprior<Real>{LogNormal<Real>{centre, StdDev{2}}}};
  }

  static HierarchicalModel<Real> model(const std::vector<Group>& groups, Hyperpriors<Real> priors) {
    HierarchicalModel<Real> model{hierarchical_context, std::move(priors.first),
                                  std::move(priors.second)};
    refuse_if(model.spread.is_flat(), model.context,
              "under a Flat prior on the concentration the posterior is improper with any data, "
              "since none rules out equal groups; give it a proper prior, such as a LogNormal");
    model.mean.assign(model.context, "mean", {link}, 300);
    model.spread.assign(model.context, "concentration", {Link::log}, 300);
    ExponentCounts<Real> counts;
    Real trials = 0;
    for (const Group& group : groups) {
      ++counts[{group.successes, group.failures}];
      trials += size(group);
    }
    model.start = pooled_logit(groups);
    model.structure = {-1, std::log1p(trials)};
    model.likelihood = count_likelihood<BetaSums>(std::move(counts), trials, Real{0});
    return model;
  }

  static Real pooled_logit(const std::vector<Group>& groups) {
    Group all{0.5, 0.5};
    for (const Group& group : groups) {
      all = {all.successes + group.successes, all.failures + group.failures};
    }
    return std::log(all.successes / all.failures);
  }
};

template <std::floating_point Real>
struct Population<Gamma<Real>> {
  static constexpr Link link = Link::log;
  using Group = GammaFactor<Real>;
  using Prior = Gamma<Real>;

  static Gamma<Real> example() { return {1, Rate{1}}; }

  template <std::floating_point R>
  static Group group_of(const GammaKernel<R>& kernel, DoubleDouble<Real>& log_peaks) {
    const Group group{static_cast<Real>(kernel.count()), static_cast<Real>(kernel.exposure())};
    if (group.count > 0 && group.exposure > 0) {
      const DoubleDouble<Real> k = group.count;
      log_peaks += x_log_y(k, k) - x_log_y(k, DoubleDouble<Real>{group.exposure}) - k;
    }
    return group;
  }

  static bool has_data(Group group) noexcept { return group.count > 0 || group.exposure > 0; }
  static Real size(Group group) noexcept { return group.exposure; }

  static Prior prior(const HyperNode<Real>& node, Real /*origin*/) {
    return {std::exp(node.v), Rate{std::exp(node.v - node.u)}};
  }

  static Real data_ratio(Real size, Real u, Real v) noexcept { return size * std::exp(u - v); }

  static Gamma<Real> posterior(const Prior& prior, Group group) {
    return {prior.shape() + group.count, Rate{prior.rate() + group.exposure}};
  }

  static ComponentMoments<Real> moments(const Gamma<Real>& d) { return {d.mean(), 0, d.stddev()}; }

  static Gamma<Real> with_moments(const ComponentMoments<Real>& moments) {
    const Real ratio = moments.mean / moments.stddev;
    return {ratio * ratio, Rate{ratio / moments.stddev}};
  }

  /// At the median shape, the rates have a coefficient of variation of ½.
  static Hyperpriors<Real> defaults(const std::vector<Group>& groups) {
    return {Hyperprior<Real>{LogNormal<Real>{pooled_log({evenly_pooled(groups)}), StdDev{2.5}}},
            Hyperprior<Real>{LogNormal<Real>{std::log(Real{4}), StdDev{2}}}};
  }

  static HierarchicalModel<Real> model(const std::vector<Group>& groups, Hyperpriors<Real> priors) {
    HierarchicalModel<Real> model{hierarchical_context, std::move(priors.first),
                                  std::move(priors.second)};
    refuse_if(model.spread.is_flat(), model.context,
              "under a Flat prior on the shape the posterior is improper with any data, since none "
              "rules out equal groups; give it a proper prior, such as a LogNormal");
    model.mean.assign(model.context, "mean", {link}, 300);
    model.spread.assign(model.context, "shape", {Link::log}, 300);
    model.start = pooled_log(groups);
    ExponentCounts<Real> counts;
    Real events = 0;
    Real power = 0;  // at the least shape, the likelihood falls as mean^−power
    Real highest = model.start;
    for (const Group& group : groups) {
      ++counts[{group.count, group.exposure}];
      events += group.count;
      power += group.exposure > 0 ? model.spread.support().lower : -group.count;
      if (group.exposure > 0) {
        highest = std::max(highest, log_ratio(group.count + 1, group.exposure));
      }
    }
    refuse_if(model.mean.is_flat() && power <= 1, model.context,
              "under a Flat prior on the mean the posterior is improper unless the prior on the "
              "shape keeps it above 1 over the number of groups; give the mean a proper prior");
    refuse_if(magnitude(highest) > 230 || magnitude(model.start) > 230, model.context,
              "the rates must be from 1e-100 to 1e100");
    model.structure = {-1, std::log1p(events)};
    model.likelihood = count_likelihood<GammaSums>(std::move(counts), events, highest);
    return model;
  }

 private:
  static Real pooled_log(const std::vector<Group>& groups) {
    Group all{0.5, 0};
    for (const Group& group : groups) {
      all = {all.count + group.count, all.exposure + group.exposure};
    }
    refuse_if(all.exposure == 0, hierarchical_context, "there must be a group with some exposure");
    return log_ratio(all.count, all.exposure);
  }
};

}  // namespace conjugate::detail
