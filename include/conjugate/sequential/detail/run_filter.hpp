/// \file
/// The probability of each run (Adams and MacKay 2007; Fearnhead and Liu 2007), and the likeliest
/// segmentation that ends in it, by Viterbi's recursion. It knows nothing of the model.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <conjugate/core/detail/all_or_nothing.hpp>
#include <conjugate/detail/simd/loops.hpp>
#include <conjugate/sequential/detail/run_posteriors.hpp>
#include <conjugate/sequential/detail/run_pruning.hpp>
#include <conjugate/sequential/detail/segmentations.hpp>

namespace conjugate::detail {

template <std::floating_point Real, std::integral Time = std::int64_t>
class RunFilter {
  using Change = typename Segmentations<Time>::Change;

 public:
  RunFilter(Real hazard, Real negligible, std::optional<std::int64_t> max_runs)
      : hazard_{hazard}, pruner_{negligible, max_runs} {}

  [[nodiscard]] Real hazard() const noexcept { return hazard_; }
  [[nodiscard]] Real negligible() const noexcept { return pruner_.negligible(); }
  [[nodiscard]] std::optional<std::int64_t> max_runs() const noexcept { return pruner_.max_runs(); }
  [[nodiscard]] Time count() const noexcept { return runs_.now; }
  [[nodiscard]] std::size_t size() const noexcept { return runs_.starts.size(); }
  [[nodiscard]] Time length(std::size_t i) const noexcept { return count() - runs_.starts[i]; }
  [[nodiscard]] Real log_probability(std::size_t i) const { return runs_.log_probabilities[i]; }
  [[nodiscard]] Real log_evidence() const noexcept { return log_evidence_.value(); }
  [[nodiscard]] Real best_log_probability() const noexcept { return best_log_probability_; }
  [[nodiscard]] Real dropped() const noexcept { return dropped_; }

  /// The probability that the next observation starts a run.
  [[nodiscard]] Real change_next() const noexcept { return count() == 0 ? 1 : hazard_; }

  [[nodiscard]] std::vector<Time> best_changes() const {
    return segmentations_.ending_at(count() == 0 ? 0 : best_start());
  }

  /// All that may throw comes first, so an error changes nothing.
  template <class Posteriors, class T>
  void observe(Posteriors& posteriors, const T& x,
               simd::InstructionSet set = simd::best_instruction_set()) {
    const Real change = change_next();
    reserve_step();
    pruner_.plan(runs_, posteriors, hazard_);
    const bool are_all_finite = posteriors.step(x, change > 0, steps_, set);
    dropped_ = pruner_.prune(runs_);
    // The old runs all pay log(1 − H), which is added once, and taken from the new one.
    const Real log_stay = change < 1 ? std::log1p(-change) : 0;
    if (change == 1) {
      std::fill_n(steps_.begin(), size(), impossible);
    }
    if (change > 0) {
      start_run(std::log(change) - log_stay);
    }
    ++runs_.now;
    std::fill(steps_.begin() + std::ssize(runs_.starts), steps_.end(), 0);
    const Real best_step = advance(runs_.log_scores, false, set);
    const Real log_total = advance(runs_.log_probabilities, true, set);
    log_evidence_ += log_stay + log_total;
    best_log_probability_ += best_step - log_total;
    if (!are_all_finite || change == 1 || pruner_.removes_any()) {
      erase_impossible(posteriors);
    }
  }

  /// A segmentation's log probability is a double-double, which keeps every digit of its score.
  [[nodiscard]] Fields<
      Field<"count", Time>, Field<"log_evidence", DoubleDouble<Real>>,
      Field<"starts", std::vector<Time>>, Field<"log_probabilities", std::vector<Real>>,
      ComputedField<"changes", std::vector<Change>>,
      ComputedField<"segmentation_log_probabilities", std::vector<DoubleDouble<Real>>>,
      Field<"dropped_mass", Real>>
  fields() const {
    std::vector<DoubleDouble<Real>> logs;
    for (const Real score : runs_.log_scores) {
      logs.push_back(DoubleDouble<Real>{best_log_probability_} + score);
    }
    return {runs_.now,
            log_evidence_,
            runs_.starts,
            runs_.log_probabilities,
            segmentations_.leading_to(runs_.starts),
            std::move(logs),
            dropped_};
  }

  void resume(Time now, DoubleDouble<Real> log_evidence, std::vector<Time> starts,
              std::vector<Real> log_probabilities, std::vector<Change> changes,
              const std::vector<DoubleDouble<Real>>& segmentation_logs, Real dropped) {
    require_saved(now >= 0 && now >> 53U == 0, "count", "be a count below 2^53");
    require_saved(starts.empty() == (now == 0) && std::ssize(starts) <= pruner_.most_runs() &&
                      log_probabilities.size() == starts.size() &&
                      segmentation_logs.size() == starts.size(),
                  "starts", "be from 1 to max_runs, and as many as the runs' other values");
    best_log_probability_ = now == 0 ? 0 : impossible;
    for (std::size_t i = 0; i < starts.size(); ++i) {
      require_saved(starts[i] > (i == 0 ? -1 : starts[i - 1]) && starts[i] < now, "starts",
                    "be rising indices of observations");
      require_saved(is_all_finite(segmentation_logs[i]) && segmentation_logs[i].value() < 1,
                    "segmentation_log_probabilities", "be the logs of probabilities");
      best_log_probability_ = std::max(best_log_probability_, segmentation_logs[i].value());
    }
    require_saved(now == 0 || magnitude(log_sum(log_probabilities).value()) < Real{1e-6},
                  "log_probabilities", "be those of probabilities that add up to 1");
    require_saved(static_cast<bool>(check_probability(dropped)), "dropped_mass", "be from 0 to 1");
    segmentations_ = {std::move(changes), starts};
    runs_ = {now,
             std::move(starts),
             saved_finite("log_probabilities", std::move(log_probabilities)),
             {}};
    for (const DoubleDouble<Real> log : segmentation_logs) {
      runs_.log_scores.push_back((log + -best_log_probability_).value());
    }
    log_evidence_ = saved_finite("log_evidence", log_evidence);
    dropped_ = dropped;
  }

 private:
  static constexpr Real impossible = Runs<Real>::impossible;

  [[nodiscard]] Time best_start() const noexcept { return runs_.starts[runs_.best()]; }

  void reserve_step() {
    const std::size_t room =
        (size() + simd::run_multiple) / simd::run_multiple * simd::run_multiple;
    steps_.resize(room);
    make_room(to_erase_, room);
    runs_.each_list([room]<class List>(List& list) -> void { make_room(list, room); });
    segmentations_.reserve_step(runs_.starts);
  }

  void start_run(Real log_odds) {
    if (count() > 0) {
      segmentations_.add({count(), best_start()});
    }
    runs_.starts.push_back(count());
    runs_.log_probabilities.push_back(log_odds);
    runs_.log_scores.push_back(log_odds);
  }

  /// Adds the steps to the logs. It then takes off the greatest, or if it `normalizes`
  /// the log of the sum of their exponentials, and returns that.
  Real advance(std::vector<Real>& logs, bool normalizes,
               [[maybe_unused]] simd::InstructionSet set) {
    if constexpr (std::same_as<Real, double>) {
      if (set != simd::InstructionSet::scalar) {
        logs.resize(steps_.size(), impossible);
        const Real shift = simd::dispatch<Real>(set, [&](auto loops) -> Real {
          return add_and_rescale(loops, std::span(logs), steps_.data(), normalizes);
        });
        logs.resize(size());
        return shift;
      }
    }
    std::ranges::transform(logs, steps_, logs.begin(), std::plus{});
    const Real greatest = std::ranges::max(logs);
    std::ranges::for_each(logs, [greatest](Real& log) -> void { log -= greatest; });
    const Real log_total = normalizes ? log_sum(logs).value() : 0;
    std::ranges::for_each(logs, [log_total](Real& log) -> void { log -= log_total; });
    return greatest + log_total;
  }

  template <class Posteriors>
  void erase_impossible(Posteriors& posteriors) {
    to_erase_.clear();
    for (std::size_t i = 0; i < size(); ++i) {
      if (runs_.log_probabilities[i] < impossible / 2) [[unlikely]] {
        to_erase_.push_back(i);
      }
    }
    if (!to_erase_.empty()) {
      posteriors.erase(to_erase_);
      runs_.each_list([this]<class List>(List& list) -> void { erase_places(list, to_erase_); });
    }
  }

  Real hazard_;
  RunPruner<Real> pruner_;
  Runs<Real, Time> runs_;
  Segmentations<Time> segmentations_;
  DoubleDouble<Real> log_evidence_;
  Real best_log_probability_ = 0;
  Real dropped_ = 0;
  std::vector<Real> steps_;  // each run's log predictive density, in whole SIMD registers
  std::vector<std::size_t> to_erase_;
};

}  // namespace conjugate::detail
