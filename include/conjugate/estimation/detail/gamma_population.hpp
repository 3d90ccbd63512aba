/// \file
/// Groups whose rates come from a Gamma, with the mean shape/rate.
#pragma once

#include <algorithm>
#include <concepts>
#include <utility>
#include <vector>

#include <conjugate/distributions/continuous/log_normal.hpp>
#include <conjugate/estimation/detail/count_population.hpp>

namespace conjugate::detail {

/// For k events in an exposure t, under the shape a and the rate b,
///     −Σ log B(a, k) + a log(1 + t/b) + k log(1 + b/t) + constant.
template <std::floating_point Real, std::floating_point Sum>
class GammaSums {
 public:
  explicit GammaSums(const ExponentCounts<Real>& groups)
      : counts_{log_inverse_beta<Sum>,
                histogram_of(groups, [](Real k, Real /*t*/) -> Point { return {k, 1}; })},
        exposures_{[](Sum b, Sum t) -> Sum { return log1p_ratio(t, b); },
                   histogram_of(groups, [](Real /*k*/, Real t) -> Point { return {t, 1}; })},
        events_{[](Sum b, Sum t) -> Sum { return log1p_ratio(b, t); },
                histogram_of(groups, [](Real k, Real t) -> Point { return {t, k}; })} {
    for (const auto& [exponents, count] : groups) {
      unexposed_ += exponents.second == 0 ? count * exponents.first : 0;
    }
  }

  Sum operator()(Sum u, Sum v) {
    return counts_(v) - std::exp(v) * exposures_(v - u) - events_(v - u) - unexposed_ * (v - u);
  }

  static Real exact(Real u, Real v, Real k, Real t) {
    return t > 0 ? log_gamma_marginal_ratio<Real>(std::exp(v), std::exp(v - u), k, t)
                 : log_gamma_marginal<Real>(std::exp(v), std::exp(v - u), k, t);
  }

 private:
  using Point = WeightedPoint<Real>;
  TabulatedSum<Sum> counts_;
  TabulatedSum<Sum> exposures_;
  TabulatedSum<Sum> events_;
  Sum unexposed_ = 0;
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

  static Real precision_ratio(Real size, Real u, Real v) noexcept { return size * std::exp(u - v); }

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
    const Real start = pooled_log(groups);
    ExponentCounts<Real> counts;
    Real events = 0;
    Real eventful = 0;   // groups
    Real exposed = 0;    // groups
    Real unexposed = 0;  // events
    Real highest = start;
    for (const auto [count, exposure] : groups) {
      ++counts[{count, exposure}];
      events += count;
      eventful += count > 0 ? 1 : 0;
      if (exposure > 0) {
        ++exposed;
        highest = std::max(highest, log_ratio(count + 1, exposure));
      } else {
        unexposed += count;
      }
    }
    refuse_if(magnitude(highest) > 230 || magnitude(start) > 230, hierarchical_context,
              "the rates must be from 1e-100 to 1e100");
    HierarchicalModel<Real> model =
        count_model<GammaSums>(link, std::move(priors), std::move(counts), events, highest);
    model.assign_spread("shape", 300, eventful - unexposed, "groups with events");
    model.start = start;
    // At the shape a, the likelihood falls as mean^−(a × groups). The least a has no mass of its
    // own, so the average over a falls a little faster than that one's.
    const Real power = exposed * model.spread.support().lower - unexposed;
    model.mean_decay = power + Real{1e-6};
    refuse_if(model.mean.is_power() && power <= 1, model.context,
              "under a Flat prior on the mean the posterior is improper unless the prior on the "
              "shape keeps it above 1 over the number of groups; give the mean a proper prior");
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
