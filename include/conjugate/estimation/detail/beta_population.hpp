/// \file
/// Groups whose rates come from a Beta with the mean α/(α + β) and the concentration α + β.
#pragma once

#include <array>
#include <concepts>
#include <utility>
#include <vector>

#include <conjugate/distributions/continuous/log_normal.hpp>
#include <conjugate/estimation/detail/count_population.hpp>
#include <conjugate/kernels/beta.hpp>

namespace conjugate::detail {

/// The totals of some groups of successes and failures.
template <std::floating_point Real>
struct BetaCounts {
  ExponentCounts<Real> counts;
  Real trials = 0;
  Real mixed = 0;  // the groups that have both outcomes
  Real logit = 0;  // of the pooled rate

  explicit BetaCounts(const std::vector<BetaFactor<Real>>& groups) {
    BetaFactor<Real> all{0.5, 0.5};
    for (const auto [k, f] : groups) {
      ++counts[{k, f}];
      trials += k + f;
      mixed += k > 0 && f > 0 ? 1 : 0;
      all = {all.successes + k, all.failures + f};
    }
    logit = std::log(all.successes / all.failures);
  }
};

/// For k successes and f failures, Σ log B(α + β, k + f) − log B(α, k) − log B(β, f) + constant.
template <std::floating_point Real, std::floating_point Sum>
class BetaSums {
 public:
  explicit BetaSums(const ExponentCounts<Real>& groups)
      : successes_{log_inverse_beta<Sum>,
                   histogram_of(groups, [](Real k, Real /*f*/) -> Point { return {k, 1}; })},
        failures_{log_inverse_beta<Sum>,
                  histogram_of(groups, [](Real /*k*/, Real f) -> Point { return {f, 1}; })},
        trials_{log_inverse_beta<Sum>,
                histogram_of(groups, [](Real k, Real f) -> Point { return {k + f, 1}; })} {}

  Sum operator()(Sum u, Sum v) {
    const Sum log_beta = v - softplus(u);
    return successes_(log_beta + u) + failures_(log_beta) - trials_(v);
  }

  /// One group's term, in which nothing cancels.
  static Real exact(Real u, Real v, Real k, Real f) {
    using Cell = PolyaCell<Real>;
    return log_polya_ratio(
        std::array{Cell{std::exp(v - softplus(-u)), k}, Cell{std::exp(v - softplus(u)), f}});
  }

 private:
  using Point = WeightedPoint<Real>;
  TabulatedSum<Sum> successes_;
  TabulatedSum<Sum> failures_;
  TabulatedSum<Sum> trials_;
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
      for (const DoubleDouble<Real> count : std::array{group.successes, group.failures}) {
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

  static Real precision_ratio(Real size, Real /*u*/, Real v) noexcept {
    return size * std::exp(-v);
  }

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
    const bool is_success_rarer = BetaCounts<Real>{groups}.logit < 0;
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
    const BetaCounts<Real> all{groups};
    HierarchicalModel<Real> model =
        count_model<BetaSums>(link, std::move(priors), all.counts, all.trials, Real{0});
    model.assign_spread("concentration", 300, all.mixed, "groups with both successes and failures");
    model.start = all.logit;
    return model;
  }
};

}  // namespace conjugate::detail
