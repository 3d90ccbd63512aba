/// \file
/// Preposterior analysis of a test of two binary outcomes. The results are exact sums over the
/// binomial or beta-binomial outcomes, in time linear in the trials.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <conjugate/comparisons/detail/difference_integral.hpp>
#include <conjugate/comparisons/expected_loss.hpp>
#include <conjugate/distributions/detail/mixture/left_out_tails.hpp>
#include <conjugate/distributions/discrete/beta_binomial.hpp>
#include <conjugate/likelihoods/discrete/binomial.hpp>
#include <conjugate/priors/mixture.hpp>

namespace conjugate {

/// The further trials in each arm. One number stands for both.
class MoreTrials {
 public:
  template <Number A, Number B>
  constexpr MoreTrials(A first, B second) : first_{require(first)}, second_{require(second)} {}

  template <Number T>
  constexpr MoreTrials(T each) : MoreTrials{each, each} {}

  [[nodiscard]] constexpr std::int64_t first() const noexcept { return first_; }
  [[nodiscard]] constexpr std::int64_t second() const noexcept { return second_; }

 private:
  template <Number T>
  static constexpr std::int64_t require(T trials) {
    const std::int64_t count = detail::require_count("MoreTrials", "trials", trials);
    detail::refuse_if(count > 10'000'000, "MoreTrials", "trials", count, "the limit is 10,000,000");
    return count;
  }

  std::int64_t first_;
  std::int64_t second_;
};

/// By how much the first rate must exceed the second. It is negative in a test of non-inferiority.
class Margin {
 public:
  template <Number T>
  constexpr explicit Margin(T value)
      : value_{detail::require_finite<double>("Margin", "the margin", value)} {
    detail::refuse_if(value_ <= -1 || value_ >= 1, "Margin", "the margin", value_,
                      "it must be between -1 and 1");
  }

  [[nodiscard]] constexpr double value() const noexcept { return value_; }

 private:
  double value_;
};

namespace detail {

/// An arm, and the posteriors that its further trials may give.
template <std::floating_point Real>
struct Preposterior {
  BetaBinomial<Real> successes;

  template <std::floating_point P>
  Preposterior(const Beta<P>& now, std::int64_t trials)
      : successes{trials, now.alpha(), now.beta()} {}

  [[nodiscard]] std::int64_t trials() const noexcept { return successes.trials(); }

  /// The counts outside it have less than 1e-20 of the mass.
  [[nodiscard]] Interval<std::int64_t> likely() const {
    return {successes.quantile(Real{1e-20}), successes.upper_quantile(Real{1e-20})};
  }

  [[nodiscard]] LogitBetaDistribution<Real> after(std::int64_t won,
                                                  std::int64_t lost) const noexcept {
    return {DoubleDouble<Real>::sum(successes.alpha(), static_cast<Real>(won)),
            DoubleDouble<Real>::sum(successes.beta(), static_cast<Real>(lost))};
  }

  [[nodiscard]] LogitBetaDistribution<Real> after(std::int64_t won) const noexcept {
    return after(won, trials() - won);
  }

  [[nodiscard]] DoubleDouble<Real> mean_after(std::int64_t won) const noexcept {
    const LogitBetaDistribution<Real> posterior = after(won);
    return posterior.alpha / (posterior.alpha + posterior.beta);
  }

  /// The increase in P(this > other) when the successes rise from `won` by one (Cook 2005).
  [[nodiscard]] Real gain(std::int64_t won, const LogitBetaDistribution<Real>& other) const {
    const LogitBetaDistribution<Real> common = after(won, trials() - won - 1);
    return overlap(common, other) * (1 / common.a() + 1 / common.b());
  }
};

template <class D>
concept BetaOrMixture =
    std::same_as<D, Beta<RealOf<D>>> || std::same_as<D, Mixture<Beta<RealOf<D>>>>;

/// A rate that is known, or a prior on it.
template <class T>
concept RateOrPrior = Number<T> || BetaOrMixture<T>;

template <std::floating_point Real, BetaOrMixture D>
Mixture<Beta<Real>> as_beta_mixture(const D& d) {
  if constexpr (Mixed<D>) {
    return d
        .map([](const Beta<RealOf<D>>& part) -> Beta<Real> { return {part.alpha(), part.beta()}; })
        .with_left_out_tails({});  // a plan goes through outcomes of any improbability
  } else {
    return Mixture<Beta<Real>>{std::vector<Beta<Real>>{{d.alpha(), d.beta()}}};
  }
}

/// The rule that a trial succeeds if P(a − b > margin) reaches a threshold. Under any prior a
/// success raises its arm's posterior stochastically, so the outcomes that pass have a monotone
/// boundary.
template <std::floating_point Real>
struct SuccessRule {
  Mixture<Beta<Real>> a;
  Mixture<Beta<Real>> b;
  MoreTrials more;
  Real threshold;
  Real margin;

  /// For each count of b's successes in `seconds`, the fewest of a's in `firsts` that pass, or one
  /// more than the last of those.
  [[nodiscard]] std::vector<std::int64_t> boundary(Interval<std::int64_t> firsts,
                                                   Interval<std::int64_t> seconds) const {
    std::vector<std::int64_t> fewest;
    std::int64_t i = firsts.lower;
    for (std::int64_t j = seconds.lower; j <= seconds.upper; ++j) {
      if (i <= firsts.upper) {
        const Mixture<Beta<Real>> other = after(b, j, more.second());
        const auto passes = [&](std::int64_t won) -> bool {
          return won > firsts.upper || is_met(after(a, won, more.first()), other);
        };
        const std::int64_t stride = fewest.size() < 2 ? 0 : i - fewest[fewest.size() - 2];
        i = least_count(i, firsts.upper + 1, std::min(i + stride, firsts.upper), 1, passes);
      }
      fewest.push_back(i);
    }
    return fewest;
  }

 private:
  /// Without the components that no longer matter.
  static Mixture<Beta<Real>> after(const Mixture<Beta<Real>>& prior, std::int64_t won,
                                   std::int64_t trials) {
    const Mixture<Beta<Real>> posterior = update(prior, Trials{.successes = won, .trials = trials});
    std::vector<Real> weights = posterior.weights();
    std::ranges::replace_if(weights, [](Real weight) -> bool { return weight < 1e-18; }, 0);
    return {posterior.components(), weights};
  }

  [[nodiscard]] bool is_met(const Mixture<Beta<Real>>& x, const Mixture<Beta<Real>>& y) const {
    if (threshold == 0 || threshold == 1) {
      return threshold == 0;
    }
    if (std::min(x.weights().size(), y.weights().size()) > 32) {
      return difference(x, y).sf(margin) >= threshold;
    }
    // The smaller of the two chances has the more digits.
    return threshold > Real{0.5} ? chance_ahead(y, x, -margin, 1 - threshold) <= 1 - threshold
                                 : chance_ahead(x, y, margin, threshold) >= threshold;
  }

  /// P(x − y > lead), for a comparison with `level`. One that agrees with that to eleven digits is
  /// a tie, as when equal arms meet a threshold of ½.
  static Real chance_ahead(const Mixture<Beta<Real>>& x, const Mixture<Beta<Real>>& y, Real lead,
                           Real level) {
    const Real tolerance = Real{1e-14} * level;
    Real sum = 0;
    for_each_component(x, [&](const Beta<Real>& first, Real share, Real /*log*/) -> void {
      const OnLinkScale<Beta<Real>> own{first};
      for_each_component(y, [&](const Beta<Real>& second, Real other, Real /*log*/) -> void {
        if (const Real weight = share * other; weight > tolerance) {
          sum += weight * DifferenceIntegral<Beta<Real>>{own, OnLinkScale<Beta<Real>>{second}, lead,
                                                         tolerance / weight}
                              .result()
                              .mass;
        }
      });
    });
    return magnitude(sum - level) < Real{1e-11} * level ? level : sum;
  }
};

/// The distribution of the successes in so many trials.
template <std::floating_point Real, RateOrPrior T>
auto successes_under(const char* arm, const T& rate, std::int64_t trials)
    -> std::conditional_t<Number<T>, Binomial<Real>, Mixture<BetaBinomial<Real>>> {
  if constexpr (Number<T>) {
    return {trials, require_probability<Real>("TrialDesign", arm, rate)};
  } else {
    return as_beta_mixture<Real>(rate).map([trials](const Beta<Real>& part) -> BetaBinomial<Real> {
      return {trials, part.alpha(), part.beta()};
    });
  }
}

/// Σⱼ P(second = j) P(first ≥ fewest[j]), with j counted from `start`.
template <std::floating_point Real, class A, class B>
Real mass_beyond(const std::vector<std::int64_t>& fewest, std::int64_t start, const A& first,
                 const B& second) {
  DoubleDouble<Real> sum;
  for (std::size_t j = 0; j < fewest.size(); ++j) {
    const Real mass = second.pdf(start + static_cast<std::int64_t>(j));
    sum += mass > 0 ? mass * first.sf(fewest[j] - 1) : 0;
  }
  return std::min(sum.value(), Real{1});
}

}  // namespace detail

/// The predictive probability that `prob_greater(a, b)` is at least `threshold` after more trials.
/// For either arm to win, add the same with the arms exchanged.
template <std::floating_point Real, Number T>
[[nodiscard]] Real prob_reaching(const Beta<Real>& a, const Beta<Real>& b, MoreTrials more,
                                 T threshold) {
  using Wide = detail::Wide<Real>;
  constexpr std::string_view context = "prob_reaching";
  const auto level = detail::require_probability<Wide>(context, "threshold", threshold);
  if (level == 0 || level == 1) {
    return static_cast<Real>(1 - level);
  }
  const detail::Preposterior<Wide> first{a, more.first()};
  const detail::Preposterior<Wide> second{b, more.second()};
  const auto [fewest, most] = first.likely();
  const auto [lowest, highest] = second.likely();
  const auto exact_probability = [&](std::int64_t i, std::int64_t j) -> Wide {
    return detail::compare_betas(context, first.after(i), second.after(j))
        .mass(detail::Side::upper);
  };
  // Follows the boundary of the outcomes (i, j) that reach the threshold. Given i successes in a,
  // those with fewer than j in b do.
  detail::DoubleDouble<Wide> probability = exact_probability(fewest, lowest);
  detail::DoubleDouble<Wide> mass_below;
  detail::DoubleDouble<Wide> sum;
  for (std::int64_t i = fewest, j = lowest; i <= most; ++i) {
    for (; j <= highest; ++j) {
      if (detail::magnitude(probability.value() - level) < Wide{1e-11}) {
        probability = exact_probability(i, j);
      }
      if (probability.value() < level) {
        break;
      }
      mass_below += second.successes.pdf(j);
      probability += j < highest ? -second.gain(j, first.after(i)) : 0;
    }
    sum += first.successes.pdf(i) * mass_below.value();
    probability += i < most && j <= highest ? first.gain(i, second.after(j)) : 0;
  }
  return static_cast<Real>(std::min(sum.value(), Wide{1}));
}

/// The same for P(a − b > margin), and for mixtures of Betas.
template <detail::BetaOrMixture A, detail::BetaOrMixture B, Number T>
[[nodiscard]] detail::CommonReal<A, B> prob_reaching(const A& a, const B& b, MoreTrials more,
                                                     T threshold, Margin margin = Margin{0}) {
  using Wide = detail::Wide<detail::CommonReal<A, B>>;
  detail::require_independent("prob_reaching", a, b);
  const detail::SuccessRule<Wide> rule{
      detail::as_beta_mixture<Wide>(a), detail::as_beta_mixture<Wide>(b), more,
      detail::require_probability<Wide>("prob_reaching", "threshold", threshold), margin.value()};
  if (rule.threshold == 0 || rule.threshold == 1) {
    return static_cast<detail::CommonReal<A, B>>(1 - rule.threshold);
  }
  const auto first = detail::successes_under<Wide>("a", a, more.first());
  const auto second = detail::successes_under<Wide>("b", b, more.second());
  const Interval<std::int64_t> seconds{second.quantile(1e-15), second.upper_quantile(1e-15)};
  return static_cast<detail::CommonReal<A, B>>(detail::mass_beyond<Wide>(
      rule.boundary({first.quantile(1e-15), first.upper_quantile(1e-15)}, seconds), seconds.lower,
      first, second));
}

/// A trial of two arms, which succeeds if the posteriors give P(a − b > margin) ≥ threshold. It
/// finds the outcomes that do so once, and then each probability is a short sum.
template <std::floating_point Real = double>
class TrialDesign {
 public:
  static constexpr std::string_view name = "TrialDesign";

  /// `a` and `b` are the priors of the analysis: Betas, or mixtures of them.
  template <detail::BetaOrMixture A, detail::BetaOrMixture B, Number T>
  TrialDesign(const A& a, const B& b, MoreTrials more, T threshold, Margin margin = Margin{0})
      : more_{more},
        fewest_{detail::SuccessRule<Wide>{
            detail::as_beta_mixture<Wide>(a), detail::as_beta_mixture<Wide>(b), more,
            detail::require_probability<Wide>(name, "threshold", threshold), margin.value()}
                    .boundary({0, more.first()}, {0, more.second()})} {}

  /// The fewest successes in a with which the trial succeeds, given those in b. It is one more than
  /// a's trials if none will do.
  template <Number T>
  [[nodiscard]] std::int64_t critical_successes(T successes_in_b) const {
    const std::int64_t j = detail::require_count(name, "the count of successes", successes_in_b);
    if (j > more_.second()) [[unlikely]] {
      Status{j, "it must be at most the {} trials", more_.second()}
          .in("the count of successes")
          .require(name);
    }
    return (*fewest_)[static_cast<std::size_t>(j)];
  }

  /// At true rates, it is the operating characteristic: the power, or the type I error. Under Betas
  /// or mixtures of them, it is the probability of success, or assurance.
  template <detail::RateOrPrior A, detail::RateOrPrior B>
  [[nodiscard]] Real prob_success(const A& a, const B& b) const {
    return static_cast<Real>(
        detail::mass_beyond<Wide>(*fewest_, 0, detail::successes_under<Wide>("a", a, more_.first()),
                                  detail::successes_under<Wide>("b", b, more_.second())));
  }

 private:
  using Wide = detail::Wide<Real>;

  MoreTrials more_;
  detail::Stored<std::vector<std::int64_t>, TrialDesign> fewest_;
};

/// The expected value of sample information: by how much more trials are expected to raise the
/// success rate of the arm that is then chosen. It rises towards the `expected_loss` of today's
/// choice.
template <std::floating_point Real>
[[nodiscard]] Real value_of_information(const Beta<Real>& a, const Beta<Real>& b, MoreTrials more) {
  using Wide = detail::Wide<Real>;
  detail::Preposterior<Wide> leader{a, more.first()};
  detail::Preposterior<Wide> rival{b, more.second()};
  if ((detail::Preposterior<Wide>{a, 0}.mean_after(0) -
       detail::Preposterior<Wide>{b, 0}.mean_after(0))
          .high < 0) {
    std::swap(leader, rival);
  }
  // The value is E[max(rival's mean − leader's mean, 0)]. As x rises through the rival's means,
  //     shortfall = E[max(x − leader's mean, 0)].
  detail::DoubleDouble<Wide> x = leader.mean_after(0);
  detail::DoubleDouble<Wide> below;
  detail::DoubleDouble<Wide> shortfall;
  detail::DoubleDouble<Wide> sum;
  const auto move_to = [&](detail::DoubleDouble<Wide> next) -> void {
    shortfall += below.value() * (next - x).high;
    x = next;
  };
  for (std::int64_t i = 0, j = 0; j <= rival.trials(); ++j) {
    const detail::DoubleDouble<Wide> own = rival.mean_after(j);
    for (; i <= leader.trials() && (leader.mean_after(i) - own).high < 0; ++i) {
      move_to(leader.mean_after(i));
      below += leader.successes.pdf(i);
    }
    move_to(own);
    sum += rival.successes.pdf(j) * shortfall.value();
  }
  return static_cast<Real>(sum.value());
}

}  // namespace conjugate
