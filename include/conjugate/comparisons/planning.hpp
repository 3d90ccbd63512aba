/// \file
/// Preposterior analysis of a test of two binary outcomes. Both results are exact sums over the
/// beta-binomial predictives, in time linear in the trials.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <string_view>

#include <conjugate/comparisons/expected_loss.hpp>
#include <conjugate/distributions/discrete/beta_binomial.hpp>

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
