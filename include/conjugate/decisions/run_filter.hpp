/// \file
/// The probability of each run (Adams and MacKay 2007; Fearnhead and Liu 2007), and the likeliest
/// segmentation that ends in it, by Viterbi's recursion. It knows nothing of the model.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include <conjugate/decisions/run_posteriors.hpp>
#include <conjugate/decisions/segment_tree.hpp>
#include <conjugate/numerics/log_sum.hpp>
#include <conjugate/simd/loops.hpp>

namespace conjugate::detail {

/// Probabilities, kept as logs whose greatest is 0.
template <std::floating_point Real>
struct ScaledLogs {
  static constexpr auto impossible = static_cast<Real>(-1e300);

  std::vector<Real> logs;
  std::vector<Real> values;

  /// Adds a step to each log. The steps fill whole vectors.
  simd::Rescaling<Real> advance(const std::vector<Real>& steps, simd::InstructionSet set) {
    const std::size_t count = logs.size();
    logs.resize(steps.size(), impossible);
    values.resize(steps.size());
    const simd::Rescaling<Real> result = rescale_all(steps, set);
    logs.resize(count);
    values.resize(count);
    return result;
  }

 private:
  simd::Rescaling<Real> rescale_all(const std::vector<Real>& steps,
                                    [[maybe_unused]] simd::InstructionSet set) {
    if constexpr (std::same_as<Real, double>) {
      if (set != simd::InstructionSet::scalar) {
        return simd::dispatch<simd::Rescaling<Real>>(set, [&](auto loops) -> simd::Rescaling<Real> {
          return rescale(loops, std::span{logs}, steps.data(), values.data());
        });
      }
    }
    std::ranges::transform(logs, steps, logs.begin(), std::plus{});
    simd::Rescaling<Real> result{std::ranges::max(logs), 0};
    for (std::size_t i = 0; i < logs.size(); ++i) {
      result.total += values[i] = std::exp(logs[i] -= result.log_scale);
    }
    return result;
  }
};

template <std::floating_point Real, std::unsigned_integral Index = std::size_t>
class RunFilter {
  using Tree = SegmentTree<std::int64_t, Index>;

 public:
  RunFilter(Real hazard, Real negligible, std::size_t most_runs)
      : hazard_{hazard}, negligible_{negligible}, most_runs_{most_runs} {}

  [[nodiscard]] Real hazard() const noexcept { return hazard_; }
  [[nodiscard]] Real negligible() const noexcept { return negligible_; }
  [[nodiscard]] std::size_t most_runs() const noexcept { return most_runs_; }
  [[nodiscard]] std::int64_t count() const noexcept { return count_; }
  [[nodiscard]] std::size_t size() const noexcept { return starts_.size(); }
  [[nodiscard]] std::int64_t length(std::size_t i) const noexcept {
    return count_ - static_cast<std::int64_t>(starts_[i]);
  }
  [[nodiscard]] Real log_probability(std::size_t i) const {
    return weights_.logs[i] - std::log(total_);
  }
  [[nodiscard]] Real log_evidence() const noexcept { return log_evidence_.value(); }
  [[nodiscard]] Real dropped() const noexcept { return dropped_; }

  /// The probability that the next observation starts a run.
  [[nodiscard]] Real change_next() const noexcept { return count_ == 0 ? 1 : hazard_; }

  [[nodiscard]] std::vector<std::int64_t> best_changes() const {
    return count_ == 0 ? std::vector<std::int64_t>{} : tree_.changes(links_[best()]);
  }

  [[nodiscard]] Real best_log_probability() const noexcept {
    return (best_log_joint_ - log_evidence_).high;
  }

  template <class Posteriors, class T>
  void observe(Posteriors& posteriors, const T& x,
               simd::InstructionSet set = simd::best_instruction_set()) {
    const bool starts_run = change_next() > 0;
    const std::size_t old = size();
    steps_.resize((old + 1 + simd::run_multiple - 1) / simd::run_multiple * simd::run_multiple);
    posteriors.step(x, starts_run, steps_, set);
    // The old runs all pay log(1 − H), which is added once, and taken from the new one.
    const bool survive = change_next() < 1;
    const Real log_stay = survive ? std::log1p(-hazard_) : 0;
    if (!survive) {
      std::fill_n(steps_.begin(), old, Logs::impossible);
    }
    if (starts_run) {
      start_run(std::log(change_next()) - log_stay);
    }
    std::fill(steps_.begin() + std::ssize(starts_), steps_.end(), 0);
    ++count_;
    const auto [log_scale, total] = weights_.advance(steps_, set);
    log_evidence_ += log_stay + log_scale + std::log(total / total_);
    best_log_joint_ += log_stay + scores_.advance(steps_, set).log_scale;
    total_ = total;
    if (prune(); !doomed_.empty()) {
      posteriors.erase(doomed_);
      erase_places(starts_, doomed_);
      erase_places(links_, doomed_);
      erase_places(weights_.logs, doomed_);
      erase_places(scores_.logs, doomed_);
    }
    tree_.collect(links_);
  }

  [[nodiscard]] Fields<Field<"count", std::int64_t>, Field<"starts", std::vector<Real>>,
                       Field<"log_weights", std::vector<Real>>, Field<"total", Real>,
                       Field<"dropped", Real>, Field<"log_evidence", Compensated<Real>>,
                       HiddenField<"log_scores", std::vector<Real>>,
                       HiddenField<"best_log_joint", Compensated<Real>>,
                       HiddenField<"links", std::vector<Index>>, HiddenField<"tree", Tree>>
  fields() const {
    return {count_,        starts_,      weights_.logs,   total_, dropped_,
            log_evidence_, scores_.logs, best_log_joint_, links_, tree_};
  }

  void resume(std::int64_t count, std::vector<Real> starts, std::vector<Real> log_weights,
              Real total, Real dropped, Compensated<Real> log_evidence,
              std::vector<Real> log_scores, Compensated<Real> best_log_joint,
              std::vector<Index> links, Tree tree) {
    require_saved(count >= 0 && count >> 53U == 0, "count", "be a count below 2^53");
    require_saved(starts.empty() == (count == 0) && starts.size() <= most_runs_ &&
                      log_weights.size() == starts.size() && log_scores.size() == starts.size() &&
                      links.size() == starts.size(),
                  "starts", "be from 1 to max_runs, and as many as the weights, scores and links");
    LogSum<Real> sum;
    for (std::size_t i = 0; i < starts.size(); ++i) {
      require_saved(is_count(starts[i]) && starts[i] < static_cast<Real>(count) &&
                        (i == 0 || starts[i - 1] < starts[i]),
                    "starts", "be rising indices of observations");
      require_saved(links[i] < tree.size(), "links", "lead into the tree");
      sum.add(log_weights[i]);
    }
    require_saved(check_positive(total) &&
                      (count == 0 || magnitude(sum.value() - std::log(total)) < Real{1e-6}),
                  "total", "be the sum of the weights");
    require_saved(count == 0 || std::ranges::max(log_scores) == 0, "log_scores", "peak at 0");
    require_saved(static_cast<bool>(check_probability(dropped)), "dropped", "be from 0 to 1");
    count_ = count;
    starts_ = std::move(starts);
    weights_.logs = std::move(log_weights);
    total_ = total;
    dropped_ = dropped;
    log_evidence_ = saved_finite("log_evidence", log_evidence);
    scores_.logs = std::move(log_scores);
    best_log_joint_ = saved_finite("best_log_joint", best_log_joint);
    links_ = std::move(links);
    tree_ = std::move(tree);
  }

 private:
  using Logs = ScaledLogs<Real>;

  [[nodiscard]] std::size_t best() const noexcept {
    return static_cast<std::size_t>(std::ranges::find(scores_.logs, Real{0}) -
                                    scores_.logs.begin());
  }

  void start_run(Real log_odds) {
    links_.push_back(count_ == 0 ? Tree::root : tree_.add(count_, links_[best()]));
    starts_.push_back(static_cast<Real>(count_));
    weights_.logs.push_back(log_odds + std::log(total_));
    scores_.logs.push_back(log_odds);
  }

  /// A run counts while it is probable, or may yet end the likeliest segmentation.
  void prune() {
    doomed_.clear();
    const Real least = negligible_ * total_;
    Real lost = 0;
    for (std::size_t i = 0; i < size(); ++i) {
      if (weights_.values[i] <= least && scores_.values[i] <= negligible_ &&
          (negligible_ > 0 || weights_.logs[i] < Logs::impossible / 2)) [[unlikely]] {
        doomed_.push_back(i);
        lost += weights_.values[i];
      }
    }
    dropped_ = lost / total_;
    total_ -= lost;
    if (size() - doomed_.size() > most_runs_) {
      fold_one();
    }
  }

  /// Runs of nearly one length have nearly one posterior. So the run that goes is the one whose
  /// importance, times its relative distance from the nearer neighbour, is least. That neighbour
  /// takes its probability. The newest stays, as does the end of the likeliest segmentation.
  void fold_one() {
    std::size_t victim = 0;
    Real least_loss = 1;
    Real least_length = 0;
    const auto now = static_cast<Real>(count_);
    const Real inverse = 1 / total_;
    const std::size_t spared = best();
    Real before = now;
    for (std::size_t i = 0; i + 1 < size(); ++i) {
      const Real after = starts_[i + 1] - starts_[i];
      const Real loss =
          std::max(weights_.values[i] * inverse, scores_.values[i]) * std::min(before, after);
      if (loss * least_length < least_loss * (now - starts_[i]) && i != spared) [[unlikely]] {
        victim = i;
        least_loss = loss;
        least_length = now - starts_[i];
      }
      before = after;
    }
    const bool to_older = victim > 0 && starts_[victim] - starts_[victim - 1] <=
                                            starts_[victim + 1] - starts_[victim];
    LogSum<Real> sum;
    Real& heir = weights_.logs[to_older ? victim - 1 : victim + 1];
    sum.add(heir);
    sum.add(weights_.logs[victim]);
    heir = sum.value();
    dropped_ = weights_.values[victim] * inverse;
    doomed_.push_back(victim);
  }

  Real hazard_;
  Real negligible_;
  std::size_t most_runs_;
  std::int64_t count_ = 0;
  std::vector<Real> starts_;  // whole numbers
  std::vector<Index> links_;  // into the tree
  Logs weights_;
  Logs scores_;  // of the likeliest segmentation that ends in each run
  Real total_ = 1;
  Real dropped_ = 0;
  Compensated<Real> log_evidence_;
  Compensated<Real> best_log_joint_;
  Tree tree_;
  std::vector<Real> steps_;
  std::vector<std::size_t> doomed_;
};

}  // namespace conjugate::detail
