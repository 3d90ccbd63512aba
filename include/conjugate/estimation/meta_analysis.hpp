/// \file
/// The meta-analytic-predictive prior (Neuenschwander et al. 2010): the distribution of the success
/// probability of a new arm, when the logits of the earlier arms are Normal(μ, τ²).
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <optional>
#include <ranges>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/estimation/detail/group_posteriors.hpp>
#include <conjugate/estimation/detail/group_tails.hpp>
#include <conjugate/estimation/detail/logit_normal.hpp>
#include <conjugate/estimation/fit_mixture.hpp>
#include <conjugate/estimation/hyperparameter_marginal.hpp>
#include <conjugate/likelihoods/discrete/binomial.hpp>

namespace conjugate {

/// What `meta_analysis` returns.
template <std::floating_point Real = double>
class MetaAnalysis {
 public:
  static constexpr std::string_view name = "meta_analysis";

  /// \cond
  MetaAnalysis(const detail::GroupData<Beta<Real>>& data, detail::Hyperpriors<Real> priors)
      : hyper_{detail::Hyperposterior<Real>{model(data, std::move(priors))}},
        log_constant_{data.log_constant.value()} {}
  /// \endcond

  /// Of μ and of τ, on the logit scale.
  [[nodiscard]] HyperparameterMarginal<Real> mean_marginal() const {
    return HyperparameterMarginal<Real>::of_mean(*hyper_);
  }
  [[nodiscard]] HyperparameterMarginal<Real> stddev_marginal() const {
    return HyperparameterMarginal<Real>::of_spread(*hyper_);
  }

  [[nodiscard]] Real log_evidence() const { return log_constant_ + hyper_->log_evidence(name); }

  /// The distribution of the logit of a new arm.
  [[nodiscard]] Mixture<Normal<Real>> new_logit() const {
    return detail::with_limit(*hyper_, {}, 0,
                              detail::GroupPosteriors<Normal<Real>>{name, *hyper_}.of({}));
  }

  /// That of its probability, as the fewest Betas that have the mean, the standard deviation and
  /// the quantiles from 2.5% to 97.5% to within 1e-3. With up to six, it also seeks 1e-3 of each
  /// value.
  [[nodiscard]] Mixture<Beta<Real>> prior() const {
    const Mixture<Normal<Real>> logit = new_logit();
    std::vector<detail::WeightedPoint<Real>> points;
    detail::add_quantile_points(logit, detail::LinkScale<Real>{detail::Link::identity}, Real{1},
                                points);
    const detail::LinkScale<Real> scale{detail::Link::logit};
    const Real remote = 12 + std::min(detail::magnitude(logit.quantile(0.5)), Real{100});
    detail::ComponentMoments<Real> moments{};
    for (detail::WeightedPoint<Real>& point : points) {
      moments.absorb({scale.value(point.place), 0, 0}, point.weight);
      // Such a probability is 0 or 1 for any purpose, so a heavy tail is drawn in, to spare Betas.
      const Real excess = std::max(detail::magnitude(point.place) - remote, Real{0});
      const Real inner = std::min(detail::magnitude(point.place), remote);
      point.place = std::copysign(inner + 10 * std::log1p(excess / 10), point.place);
    }
    Summaries wanted{moments.mean, moments.stddev};
    for (std::size_t i = 0; i < levels.size(); ++i) {
      wanted[i + 2] = scale.value(logit.quantile(levels[i]));
    }
    detail::MixtureFitter<Beta<Real>> fitter{std::move(points)};
    std::optional<Mixture<Beta<Real>>> best;
    Real least = 0;
    for (int count = 1; count <= 12; ++count) {
      if (count > 1) {
        fitter.add_component();
      }
      const Mixture<Beta<Real>> fit = fitter.mixture();
      const auto [absolute, relative] = errors(fit, wanted);
      if (absolute < Real{7e-4} && (!best || relative < least)) {
        best = fit;
        least = relative;
      }
      if (best && (least < Real{1e-3} || count >= 6)) {
        return *best;
      }
    }
    detail::refuse(name,
                   "no mixture of 12 Betas is within 1e-3 of the prior; give the "
                   "hyperparameters priors with lighter tails");
  }

 private:
  static constexpr std::array<double, 11> levels{0.025, 0.05, 0.1, 0.25, 0.4,  0.5,
                                                 0.6,   0.75, 0.9, 0.95, 0.975};
  using Summaries = std::array<Real, levels.size() + 2>;

  /// The greatest error, and the greatest over the distance of the value from 0 or 1.
  static std::array<Real, 2> errors(const Mixture<Beta<Real>>& fit, const Summaries& wanted) {
    std::array<Real, 2> worst{};
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      const Real moment = i == 0 ? fit.mean() : fit.stddev();
      const Real error =
          detail::magnitude((i < 2 ? moment : fit.quantile(levels[i - 2])) - wanted[i]);
      const Real size = std::max(std::min(wanted[i], 1 - wanted[i]), Real{1e-15});
      worst = {std::max(worst[0], error), std::max(worst[1], error / size)};
    }
    return worst;
  }

  static detail::HierarchicalModel<Real> model(const detail::GroupData<Beta<Real>>& data,
                                               detail::Hyperpriors<Real> priors) {
    detail::HierarchicalModel<Real> model{data.context, std::move(priors.first),
                                          std::move(priors.second)};
    const detail::BetaCounts<Real> arms{data.informative()};
    detail::refuse_if(model.mean.is_power() && arms.mixed == 0, model.context,
                      "under a Flat prior on the mean the posterior may be improper until there is "
                      "an arm with both successes and failures");
    model.mean.assign(model.context, "mean", {detail::Link::identity}, Real{1e60});
    model.assign_spread("standard deviation", 100, arms.mixed,
                        "arms with both successes and failures");
    model.start = arms.logit;
    model.spread_modes = {-std::log1p(arms.trials) / 2, 2};
    model.tolerance = Real{1e-7};
    model.likelihood = [counts = arms.counts](Real v) -> detail::SliceLikelihood<Real> {
      return {[&counts, stddev = std::exp(v)](Real u) -> Real {
                Real sum = 0;
                for (const auto& [arm, count] : counts) {
                  sum +=
                      count * detail::log_logit_normal_marginal(arm.first, arm.second, u, stddev);
                }
                return sum;
              },
              std::nullopt, std::exp(v)};
    };
    return model;
  }

  detail::Stored<detail::Hyperposterior<Real>, MetaAnalysis> hyper_;
  Real log_constant_;
};

/// Each arm is `Trials`. The priors are on the mean μ and the standard deviation τ of the logits.
template <std::ranges::input_range Range, detail::PriorOnMean Mean, detail::PriorOnSpread Spread,
          std::floating_point Real = double>
  requires DataOf<detail::Element<Range>, likelihood::Binomial>
[[nodiscard]] MetaAnalysis<Real> meta_analysis(Range&& arms, const Mean& mean,
                                               const Spread& stddev) {
  detail::GroupData<Beta<Real>> data{MetaAnalysis<Real>::name};
  data.add_all(likelihood::Binomial{}, arms);
  return {data, {detail::Hyperprior<Real>{mean}, detail::Hyperprior<Real>{stddev}}};
}

/// `meta_analysis(arms, mean, stddev).prior()`.
template <std::ranges::input_range Range, detail::PriorOnMean Mean, detail::PriorOnSpread Spread,
          std::floating_point Real = double>
  requires DataOf<detail::Element<Range>, likelihood::Binomial>
[[nodiscard]] Mixture<Beta<Real>> meta_analytic_prior(Range&& arms, const Mean& mean,
                                                      const Spread& stddev) {
  return meta_analysis(arms, mean, stddev).prior();
}

}  // namespace conjugate
