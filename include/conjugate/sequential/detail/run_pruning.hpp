/// \file
/// Which runs a change-point filter drops, and which it merges once it has reached its cap.
///
/// A young run is improbable until it has learnt its parameter, and may win later. So a run is
/// judged beside those of about its own length as well, and runs of every length are kept.
#pragma once

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <conjugate/detail/numerics/special/log_sum.hpp>
#include <conjugate/sequential/detail/run_posteriors.hpp>

namespace conjugate::detail {

/// What a filter keeps of its runs, the oldest first.
template <std::floating_point Real, std::integral Time = std::int64_t>
struct Runs {
  static constexpr auto impossible = static_cast<Real>(-1e300);

  Time now = 0;
  std::vector<Time> starts;
  std::vector<Real> log_probabilities;
  std::vector<Real> log_scores;  // of the likeliest segmentation that ends in each, over the best

  template <class Visit>
  void each_list(Visit visit) {
    visit(starts);
    visit(log_probabilities);
    visit(log_scores);
  }

  /// The run that ends the likeliest segmentation.
  [[nodiscard]] std::size_t best() const noexcept {
    return static_cast<std::size_t>(std::ranges::find(log_scores, Real{0}) - log_scores.begin());
  }

  /// A run counts as much as it is probable, or nearly ends the likeliest segmentation.
  [[nodiscard]] Real log_importance(std::size_t i) const noexcept {
    return std::max(log_probabilities[i], log_scores[i]);
  }

  struct Neighbours {
    Real before;  // the gaps to their starts
    Real after;
    Real bulge;  // how far the run's log score is above the line between theirs
  };

  /// A run at either end is taken to have its one neighbour on both sides.
  [[nodiscard]] Neighbours around(std::size_t i) const noexcept {
    const std::size_t older = i > 0 ? i - 1 : 1;
    const std::size_t younger = i + 1 < starts.size() ? i + 1 : i - 1;
    const Real before = magnitude(static_cast<Real>(starts[i] - starts[older]));
    const Real after = magnitude(static_cast<Real>(starts[younger] - starts[i]));
    const Real rise = log_scores[younger] - log_scores[older];
    return {before, after, log_scores[i] - log_scores[older] - rise * before / (before + after)};
  }
};

/// log x to within 0.06, for a positive x. It is linear between powers of 2.
template <std::floating_point Real>
Real coarse_log(Real x) noexcept {
  const auto bits = std::bit_cast<std::int64_t>(static_cast<double>(x));
  return static_cast<Real>((static_cast<double>(bits) * 0x1p-52 - 1023) * std::numbers::ln2);
}

/// The run, of three or more, that its neighbours can best stand for. It is not the best one, nor
/// among the youngest quarter, whose scores are still mostly the prior's doing, nor close to one
/// that is already `removed`.
///
/// The loss is its importance, times its distance from them over its length, times its bulge: a run
/// on their line is predicted by them, whereas always merging the dips would bias the evidence
/// down. An importance counts for at least `local` times its ratio to the greatest in its band of
/// lengths. The loss is also at least `spacing` times the relative width of the hole that is left,
/// and more for a peak, since a small change in the parameter may make any peak the winner.
template <std::floating_point Real>
std::size_t cheapest_merge(const Runs<Real>& runs, std::span<const std::size_t> removed) noexcept {
  // Chosen beside the exact filter, on steady streams, ramps and jumps far from their prior.
  constexpr Real log_local = -9;
  constexpr Real log_spacing = -15;
  constexpr auto least_bulge = static_cast<Real>(0.02);
  constexpr auto full_bulge = static_cast<Real>(0.3);

  const std::size_t stop = runs.starts.size() - runs.starts.size() / 8 * 2;
  std::size_t cheapest = 0;
  Real least_loss = plus_infinity<Real>();
  for (std::size_t i = 0; i < stop;) {
    const std::int64_t band_end = runs.starts[i] + (runs.now - runs.starts[i]) / 3;
    Real top = runs.log_importance(i);
    std::size_t end = i + 1;
    for (; end < stop && runs.starts[end] <= band_end; ++end) {
      top = std::max(top, runs.log_importance(end));
    }
    const Real boost = std::max(log_local - top, Real{0});
    for (; i < end; ++i) {
      const auto [before, after, bulge] = runs.around(i);
      const auto length = static_cast<Real>(runs.now - runs.starts[i]);
      const Real expected = least_bulge + (before + after) / length / 4;  // from the gaps alone
      const Real misfit = std::min((magnitude(bulge) + expected) * (1 / full_bulge), Real{1});
      const Real error =
          runs.log_importance(i) + boost + coarse_log(before * after * misfit * misfit) / 2;
      const Real hole = log_spacing + coarse_log(before + after) + std::clamp<Real>(bulge, -1, 1);
      const Real loss = std::max(error, hole) - coarse_log(std::max(length - after, Real{1}));
      if (loss < least_loss && runs.log_scores[i] < 0 &&
          (removed.empty() || i > removed[0] + 3 || i + 3 < removed[0])) [[unlikely]] {
        cheapest = i;
        least_loss = loss;
      }
    }
  }
  return cheapest;
}

/// `plan` may throw, and changes no run. `prune` carries the plan out, and cannot fail.
template <std::floating_point Real>
class RunPruner {
 public:
  RunPruner(Real negligible, std::optional<std::int64_t> max_runs)
      : negligible_{negligible}, max_runs_{max_runs} {}

  [[nodiscard]] Real negligible() const noexcept { return negligible_; }
  [[nodiscard]] std::optional<std::int64_t> max_runs() const noexcept { return max_runs_; }
  [[nodiscard]] std::int64_t most_runs() const noexcept { return max_runs_.value_or(8192); }

  /// If there is no run to drop, a full filter merges one, and one that is over its usual size two.
  template <class Posteriors>
  void plan(const Runs<Real>& runs, const Posteriors& posteriors, Real hazard) {
    constexpr std::int64_t period = 8;  // the search usually ends at a run that must stay
    const std::int64_t excess = std::ssize(runs.starts) - max_runs_.value_or(usual_runs);
    removed_.clear();
    transfers_.clear();
    attainable_ = 0;
    if ((Posteriors::has_exact_peak || excess > 0) && runs.now % period == 0 && negligible_ > 0 &&
        hazard > 0 && hazard < 1) {
      plan_drops(runs, posteriors, hazard);
    }
    if (excess >= 0 && removed_.empty()) {
      plan_merge(runs, posteriors, hazard);
      if (excess > 0 && !removed_.empty()) {
        plan_merge(runs, posteriors, hazard);
      }
    }
  }

  /// Makes the runs that go impossible, and returns the probability that they had or might attain.
  Real prune(Runs<Real>& runs) const noexcept {
    for (const auto [run, log_weight] : transfers_) {
      LogSum<Real> sum;
      sum.add(runs.log_probabilities[run]);
      sum.add(log_weight);
      runs.log_probabilities[run] = sum.value();
    }
    Real pruned = 0;
    for (const std::size_t i : removed_) {
      pruned += std::exp(runs.log_probabilities[i]);
      runs.log_probabilities[i] = runs.log_scores[i] = Runs<Real>::impossible;
    }
    return std::min(std::max(pruned, attainable_), Real{1});
  }

  [[nodiscard]] bool removes_any() const noexcept { return !removed_.empty(); }

 private:
  static constexpr std::int64_t usual_runs = 512;

  /// Probability that a run takes over from a neighbour.
  struct Transfer {
    std::size_t run;
    Real log_weight;
  };

  /// Under a run, the marginal likelihood of any future is at most that under the prior times the
  /// ratio R of its `BestFit`. So a run of probability p never has more than p R (1 − H)/H times
  /// the probability of a change right now. The oldest runs are the first to fall below that bound.
  template <class Posteriors>
  void plan_drops(const Runs<Real>& runs, const Posteriors& posteriors, Real hazard) {
    const Real limit = std::log(negligible_ * std::min(hazard / (1 - hazard), Real{1}));
    for (std::size_t i = 0; i < runs.starts.size(); ++i) {
      if (const Real importance = runs.log_importance(i); importance < limit) {
        const std::optional<BestFit<Real>> fit = posteriors.best_fit(i);
        if (!fit || importance + fit->log_ratio > limit) {
          return;
        }
        removed_.push_back(i);
      }
    }
  }

  /// A run is on its way to win if Akaike's criterion prefers a change at its start: both to the
  /// forecasts so far, by the likelihood ratio p R/H, and to the best run's parameter. Which start
  /// will win then depends on data yet to come, so no neighbour can stand for it. It stays for as
  /// long as there is room. In a long steady stream chance alone would fill that room, so past
  /// twice the usual number of runs the criterion's penalty grows with them.
  template <class Posteriors>
  void plan_merge(const Runs<Real>& runs, const Posteriors& posteriors, Real hazard) {
    constexpr Real log_improbable = -14;
    const std::size_t i = cheapest_merge(runs, removed_);
    const std::optional<BestFit<Real>> fit = posteriors.best_fit(i);
    if (fit) {
      const Real log_fitted = runs.log_probabilities[i] + fit->log_ratio;
      if (std::ssize(runs.starts) < most_runs()) {
        const Real penalty =
            std::max(static_cast<Real>(runs.starts.size()) / usual_runs - 1, Real{1});
        if (log_fitted - fit->parameters > std::log(hazard) &&
            posteriors.differ(i, runs.best(), penalty)) {
          return;
        }
      } else if (runs.log_probabilities[i] < log_improbable) {
        // By chance alone, a fit gains ½ for each parameter.
        attainable_ += std::exp(std::min(log_fitted - fit->parameters / 2, Real{0}));
      }
    }
    const auto [before, after, bulge] = runs.around(i);
    const std::size_t nearer = before < after || i + 1 == runs.starts.size() ? i - 1 : i + 1;
    if (std::max(runs.log_importance(i), runs.log_importance(nearer)) < log_improbable) {
      const std::optional<BestFit<Real>> other = posteriors.best_fit(nearer);
      merge_improbable(runs, i, nearer, fit && other ? fit->log_ratio - other->log_ratio : 0);
    } else {
      merge_probable(runs.log_probabilities, i, before / (before + after));
    }
  }

  /// Two improbable runs matter only once they have outgrown the prior, and by then the log odds
  /// between them have had the `gain`, the difference of their log R. The one that will be the
  /// better stays. A run that wins late is one that moves away from the old segment, which deepens
  /// the dips between the scores: by about half, on ramps.
  void merge_improbable(const Runs<Real>& runs, std::size_t removed, std::size_t kept, Real gain) {
    if (runs.log_scores[removed] + gain > runs.log_scores[kept]) {
      std::swap(removed, kept);
      gain = -gain;
    }
    const Real dip = std::min(runs.around(removed).bulge, Real{0});
    removed_.push_back(removed);
    transfers_.push_back({kept, runs.log_probabilities[removed] + gain + dip / 2});
  }

  /// Both neighbours share the weight, so that the mean run length stays as it is. If one would
  /// gain over e times its own, it is too unlike the run to stand for it: the likelier takes all.
  void merge_probable(const std::vector<Real>& logs, std::size_t i, Real younger_share) {
    const Real older = logs[i] + std::log1p(-younger_share);
    const Real younger = logs[i] + std::log(younger_share);
    removed_.push_back(i);
    const bool is_last = i + 1 == logs.size();
    if (i > 0 && !is_last && older <= logs[i - 1] + 1 && younger <= logs[i + 1] + 1) {
      transfers_.insert(transfers_.end(), {{i - 1, older}, {i + 1, younger}});
    } else {
      transfers_.push_back(
          {is_last || (i > 0 && logs[i - 1] > logs[i + 1]) ? i - 1 : i + 1, logs[i]});
    }
  }

  Real negligible_;
  std::optional<std::int64_t> max_runs_;
  Real attainable_ = 0;  // by an improbable run that has no room, once it outgrows the prior
  std::vector<std::size_t> removed_;
  std::vector<Transfer> transfers_;
};

}  // namespace conjugate::detail
