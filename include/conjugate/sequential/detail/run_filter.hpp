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
#include <conjugate/detail/numerics/special/log_sum.hpp>
#include <conjugate/detail/simd/loops.hpp>
#include <conjugate/sequential/detail/run_merging.hpp>
#include <conjugate/sequential/detail/run_posteriors.hpp>
#include <conjugate/sequential/detail/segmentations.hpp>

namespace conjugate::detail {

/// Probabilities, kept as logs whose greatest is 0.
template <std::floating_point Real>
struct ScaledLogs {
  static constexpr auto impossible = static_cast<Real>(-1e300);

  std::vector<Real> logs;
  std::vector<Real> values;

  void reserve(std::size_t size) {
    make_room(logs, size);
    make_room(values, size);
  }

  /// Adds a step to each log. The steps fill whole SIMD registers.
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
          return rescale(loops, std::span(logs), steps.data(), values.data());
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

/// The part of a run's probability that stands for the runs merged into it.
template <std::floating_point Real>
struct Merged {
  Real share = 0;
  Real reported = 0;  // the greatest that this part has been, which is all counted as dropped

  [[nodiscard]] Fields<Field<"share", Real>, Field<"reported", Real>> fields() const {
    return {share, reported};
  }
};

template <std::floating_point Real, std::unsigned_integral Index = std::size_t>
class RunFilter {
  using Tree = Segmentations<std::int64_t, Index>;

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

  /// All that may throw comes first, so an error changes nothing.
  template <class Posteriors, class T>
  void observe(Posteriors& posteriors, const T& x,
               simd::InstructionSet set = simd::best_instruction_set()) {
    const bool starts_run = change_next() > 0;
    const std::size_t old = size();
    reserve_step();
    const std::optional<Merge> merge = plan_pruning(posteriors);
    posteriors.step(x, starts_run, steps_, set);
    prune(merge);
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
    count_merged_gains();
    erase_impossible(posteriors);
    tree_.collect(links_);
  }

  [[nodiscard]] Fields<
      Field<"count", std::int64_t>, Field<"starts", std::vector<Real>>,
      Field<"log_weights", std::vector<Real>>, Field<"total", Real>, Field<"dropped", Real>,
      Field<"log_evidence", DoubleDouble<Real>>, HiddenField<"log_scores", std::vector<Real>>,
      HiddenField<"best_log_joint", DoubleDouble<Real>>, HiddenField<"links", std::vector<Index>>,
      HiddenField<"tree", Tree>, HiddenField<"merged", std::vector<Merged<Real>>>>
  fields() const {
    return {count_,       starts_,         weights_.logs, total_, dropped_, log_evidence_,
            scores_.logs, best_log_joint_, links_,        tree_,  merged_};
  }

  void resume(std::int64_t count, std::vector<Real> starts, std::vector<Real> log_weights,
              Real total, Real dropped, DoubleDouble<Real> log_evidence,
              std::vector<Real> log_scores, DoubleDouble<Real> best_log_joint,
              std::vector<Index> links, Tree tree, std::vector<Merged<Real>> merged) {
    require_saved(count >= 0 && count >> 53U == 0, "count", "be a count below 2^53");
    require_saved(starts.empty() == (count == 0) && starts.size() <= most_runs_ &&
                      log_weights.size() == starts.size() && log_scores.size() == starts.size() &&
                      links.size() == starts.size(),
                  "starts", "be from 1 to max_runs, and as many as the weights, scores and links");
    require_saved(merged.size() == starts.size(), "merged", "be as many as the starts");
    LogSum<Real> sum;
    for (std::size_t i = 0; i < starts.size(); ++i) {
      require_saved(is_count(starts[i]) && starts[i] < static_cast<Real>(count) &&
                        (i == 0 || starts[i - 1] < starts[i]),
                    "starts", "be rising indices of observations");
      require_saved(links[i] < tree.size(), "links", "lead into the tree");
      require_saved(check_probability(merged[i].share) && check_probability(merged[i].reported),
                    "merged", "hold probabilities");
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
    merged_ = std::move(merged);
  }

 private:
  using Logs = ScaledLogs<Real>;

  /// A run that takes over some of the weight of a neighbour.
  struct Recipient {
    std::size_t run;
    Real log_weight;
    Real log_bound = log_weight;  // the most that the neighbour could have been worth
  };

  struct Merge {
    std::size_t removed;
    Recipient recipient;
    std::optional<Recipient> other_recipient{};
  };

  [[nodiscard]] std::size_t best() const noexcept {
    return static_cast<std::size_t>(std::ranges::find(scores_.logs, Real{0}) -
                                    scores_.logs.begin());
  }

  void start_run(Real log_odds) {
    links_.push_back(count_ == 0 ? Tree::root : tree_.add(count_, links_[best()]));
    starts_.push_back(static_cast<Real>(count_));
    weights_.logs.push_back(log_odds + std::log(total_));
    scores_.logs.push_back(log_odds);
    merged_.emplace_back();
  }

  void reserve_step() {
    const std::size_t room =
        (size() + simd::run_multiple) / simd::run_multiple * simd::run_multiple;
    steps_.resize(room);
    weights_.reserve(room);
    scores_.reserve(room);
    make_room(starts_, room);
    make_room(links_, room);
    make_room(merged_, room);
    make_room(to_erase_, room);
    tree_.reserve_step();
  }

  /// A run counts as much as it is probable, or nearly ends the likeliest segmentation.
  [[nodiscard]] Real log_importance(std::size_t i, Real log_total) const noexcept {
    return std::max(weights_.logs[i] - log_total, scores_.logs[i]);
  }

  /// Lists the runs to drop in `to_erase_`. If there are none, a full filter must merge two.
  template <class Posteriors>
  std::optional<Merge> plan_pruning(const Posteriors& posteriors) {
    to_erase_.clear();
    if constexpr (Posteriors::has_exact_peak) {
      constexpr std::int64_t period = 8;  // the search usually ends at a run that must stay
      if (count_ % period == 0 && negligible_ > 0 && hazard_ > 0 && hazard_ < 1) {
        list_negligible(posteriors);
      }
    }
    if (size() < most_runs_ || !to_erase_.empty()) {
      return std::nullopt;
    }
    return plan_merge(posteriors);
  }

  /// Under a run, the marginal likelihood of any future is at most that under the prior times the
  /// peak ratio R. So a run of probability p never has more than p R (1 − H)/H times the
  /// probability of a change right now. The oldest runs are the first to fall below that bound.
  template <class Posteriors>
  void list_negligible(const Posteriors& posteriors) {
    const Real log_total = std::log(total_);
    const Real limit = std::log(negligible_ * std::min(hazard_ / (1 - hazard_), Real{1}));
    for (std::size_t i = 0; i < size(); ++i) {
      if (const Real importance = log_importance(i, log_total); importance < limit) {
        const std::optional<Real> ratio = posteriors.log_peak_ratio(i);
        if (!ratio || !is_finite(*ratio) || importance + *ratio > limit) {
          return;
        }
        to_erase_.push_back(i);
      }
    }
  }

  template <class Posteriors>
  [[nodiscard]] Merge plan_merge(const Posteriors& posteriors) const {
    constexpr Real log_improbable = -14;
    const auto importance = [this, log_total = std::log(total_)](std::size_t i) -> Real {
      return log_importance(i, log_total);
    };
    const std::size_t older =
        cheapest_merge(starts_, scores_.logs, static_cast<Real>(count_), importance);
    const std::size_t younger = older + 1;
    if (std::max(importance(older), importance(younger)) < log_improbable) {
      return merge_improbable(posteriors, older, younger);
    }
    const std::size_t removed = worse_of_pair(scores_.logs, older);
    return merge_probable(removed, removed == older ? younger : older);
  }

  /// Two improbable runs matter only once they have outgrown the prior, and by then the odds
  /// between them have been multiplied by those of their peak ratios. The one that will be the
  /// better stays.
  template <class Posteriors>
  [[nodiscard]] Merge merge_improbable(const Posteriors& posteriors, std::size_t older,
                                       std::size_t younger) const {
    const std::optional<Real> first = posteriors.log_peak_ratio(older);
    const std::optional<Real> second = posteriors.log_peak_ratio(younger);
    const Real gain = first && second && is_finite(*second - *first) ? *second - *first : 0;
    const auto merge = [this](std::size_t removed, std::size_t kept, Real shift) -> Merge {
      const Real log_weight = weights_.logs[removed];
      return {removed, {kept, log_weight + shift, log_weight + std::max(shift, Real{0})}};
    };
    return scores_.logs[younger] + gain > scores_.logs[older] ? merge(older, younger, -gain)
                                                              : merge(younger, older, gain);
  }

  /// Both neighbours share the weight, so that the mean run length stays as it is. A neighbour
  /// that would more than double is too unlike the run to stand for it.
  [[nodiscard]] Merge merge_probable(std::size_t removed, std::size_t kept) const {
    const Real log_weight = weights_.logs[removed];
    if (removed > 0 && removed + 1 < size()) {
      const std::size_t other = 2 * removed - kept;
      const Real share = (starts_[removed] - starts_[kept]) / (starts_[other] - starts_[kept]);
      if (const Real part = log_weight + std::log(share); part <= weights_.logs[other]) {
        return {removed, {kept, log_weight + std::log1p(-share)}, Recipient{other, part}};
      }
    }
    return {removed, {kept, log_weight}};
  }

  /// Returns the weight that the recipient has gained.
  Real transfer(const Recipient& recipient) noexcept {
    const auto with = [own = weights_.logs[recipient.run]](Real log_weight) -> LogSum<Real> {
      LogSum<Real> sum;
      sum.add(own);
      sum.add(log_weight);
      return sum;
    };
    weights_.logs[recipient.run] = with(recipient.log_weight).value();
    const Real weight = std::exp(recipient.log_weight);
    Merged<Real>& merged = merged_[recipient.run];
    merged.share +=
        (1 - merged.share) * std::exp(with(recipient.log_bound).log_share(recipient.log_bound));
    merged.reported = std::min(merged.reported + weight / total_, Real{1});
    return weight;
  }

  /// The runs that go are made impossible.
  void prune(const std::optional<Merge>& merge) noexcept {
    Real transferred = 0;
    if (merge) {
      transferred = transfer(merge->recipient) +
                    (merge->other_recipient ? transfer(*merge->other_recipient) : 0);
      to_erase_.push_back(merge->removed);
    }
    Real removed = 0;
    for (const std::size_t i : to_erase_) {
      removed += std::exp(weights_.logs[i]);
      weights_.logs[i] = scores_.logs[i] = Logs::impossible;
    }
    dropped_ = removed / total_;
    total_ += transferred - removed;
  }

  /// A run that was improbable when it was merged counts as dropped when it gains probability.
  void count_merged_gains() noexcept {
    const Real inverse = 1 / total_;
    Real gains = 0;
    for (std::size_t i = 0; i < size(); ++i) {
      const Real probability = std::min(weights_.values[i] * inverse * merged_[i].share, Real{1});
      const Real greatest = std::max(merged_[i].reported, probability);
      gains += greatest - merged_[i].reported;
      merged_[i].reported = greatest;
    }
    dropped_ = std::min(dropped_ + gains, Real{1});
  }

  template <class Posteriors>
  void erase_impossible(Posteriors& posteriors) {
    to_erase_.clear();
    for (std::size_t i = 0; i < size(); ++i) {
      if (weights_.logs[i] < Logs::impossible / 2) [[unlikely]] {
        to_erase_.push_back(i);
      }
    }
    if (!to_erase_.empty()) {
      posteriors.erase(to_erase_);
      erase_places(starts_, to_erase_);
      erase_places(links_, to_erase_);
      erase_places(merged_, to_erase_);
      erase_places(weights_.logs, to_erase_);
      erase_places(scores_.logs, to_erase_);
    }
  }

  Real hazard_;
  Real negligible_;
  std::size_t most_runs_;
  std::int64_t count_ = 0;
  std::vector<Real> starts_;  // whole numbers
  std::vector<Index> links_;  // into the tree
  std::vector<Merged<Real>> merged_;
  Logs weights_;
  Logs scores_;  // of the likeliest segmentation that ends in each run
  Real total_ = 1;
  Real dropped_ = 0;
  DoubleDouble<Real> log_evidence_;
  DoubleDouble<Real> best_log_joint_;
  Tree tree_;
  std::vector<Real> steps_;
  std::vector<std::size_t> to_erase_;
};

}  // namespace conjugate::detail
