/// \file
/// Groups whose means are Normal(μ, τ²), and are measured with known variances.
#pragma once

#include <algorithm>
#include <concepts>
#include <utility>
#include <vector>

#include <conjugate/distributions/continuous/half_student_t.hpp>
#include <conjugate/estimation/detail/population.hpp>
#include <conjugate/kernels/normal_mean.hpp>

namespace conjugate::detail {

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
  static Real precision_ratio(Real size, Real /*u*/, Real v) noexcept {
    return size * std::exp(2 * v);
  }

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
    // The others are summed as offsets from the first, which is to be the most precise.
    std::iter_swap(groups.begin(), std::ranges::max_element(groups, {}, &Group::precision));
    const GaussianCurve<Real> pooled = likelihood(groups, 0);
    const Real error = std::sqrt(pooled.variance);
    const Real origin = origin_for(model.mean, pooled.centre, error);
    model.mean.assign(model.context, "mean", {link, origin}, Real{1e300});
    model.assign_spread("standard deviation", 340, static_cast<Real>(groups.size()),
                        "groups with data");
    Real widest = error;
    if (!model.mean.is_power()) {
      const auto [lower, upper] = model.mean.within(Real{0.5});
      widest = std::max({widest, lower - pooled.centre, pooled.centre - upper});
    }
    for (Group& group : groups) {
      widest = std::max(widest, 2 * magnitude(group.mean - pooled.centre));
      group.mean -= origin;
    }
    refuse_if(!(widest < 1e140 && error > 1e-130), model.context,
              "the scale of the data must be from 1e-130 to 1e140");
    model.spread_modes = {std::log(error), std::log(widest)};
    model.likelihood = [shifted = std::move(groups)](Real v) -> SliceLikelihood<Real> {
      const GaussianCurve<Real> curve = likelihood(shifted, std::exp(2 * v));
      return {curve, curve};
    };
    return model;
  }

 private:
  /// Where μ needs the most digits: at the data, at a far and narrow prior, or at a near pole.
  static Real origin_for(const Hyperprior<Real>& prior, Real centre, Real error) {
    if (prior.is_power()) {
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

}  // namespace conjugate::detail
