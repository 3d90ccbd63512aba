/// \file
/// The posterior probability of each arc, estimated from draws of graphs.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <conjugate/network/detail/averaging/averaging.hpp>
#include <conjugate/network/detail/averaging/graph_chain.hpp>
#include <conjugate/network/detail/averaging/large_families.hpp>
#include <conjugate/network/detail/averaging/peaks.hpp>
#include <conjugate/network/detail/averaging/small_families.hpp>

namespace conjugate::network::detail {

/// Chains from dispersed starts. They pool the graphs of the first half of their burn-in, to
/// propose from, and are independent after that. Their spread gives the errors.
template <SetScores Scores, class Weight = TinyProbability>
class GraphSampler {
 public:
  /// It throws if a chain gives a variable over `most_parents`, besides the required ones.
  GraphSampler(const Scores& scores, const Constraints<>& constraints, const Search& search,
               std::size_t most_parents)
      : scores_{&scores},
        constraints_{&constraints},
        search_{&search},
        most_parents_{most_parents},
        reporter_{search.progress},
        random_{search.seed},
        size_{scores.variables().size()},
        shared_{scores, constraints, Threads{1}},
        workers_{scores, constraints, search.threads} {}

  ArcShares<> run() && {
    const std::int64_t half_burn_in = search_->sweeps / 8 + 1;
    std::vector<Graph> good = start_chains();
    Candidates<Weight> candidates{shared_.caches().front(), good, random_};
    const std::int64_t spacing = half_burn_in / pooled_sweeps() + 1;
    for (std::int64_t left = half_burn_in - 1; left >= 0 && sweep(candidates); --left) {
      for (std::size_t i = 0; left % spacing == 0 && i < chain_count; ++i) {
        good.push_back(chains_[i].parents());
      }
    }
    require_draws(!reporter_.is_stopped());
    candidates = {shared_.caches().front(), good, random_};
    counts_.assign(chain_count, std::vector<std::uint32_t>(size_ * size_));
    std::int64_t kept = -half_burn_in;
    while (kept < search_->sweeps && sweep(candidates)) {
      if (++kept > 0) {
        count_arcs();
      }
    }
    require_draws(kept > 0);
    return estimates(static_cast<double>(kept));
  }

 private:
  static constexpr std::size_t chain_count = 16;

  static void require_draws(bool has_draws) {
    refuse_if(!has_draws, averaging_context, "it was stopped before its first draws");
  }

  /// The most whose graphs are pooled. All their families must fit in the cache.
  [[nodiscard]] std::int64_t pooled_sweeps() const noexcept {
    return static_cast<std::int64_t>(
        std::clamp<std::size_t>(max_stored_scores / (chain_count * size_ * size_), 1, 40));
  }

  bool proceed() { return reporter_.report(best_, scores_->scale()); }

  /// It returns some good graphs, and leaves good families in the shared cache.
  std::vector<Graph> start_chains() {
    Peaks<Scores> peaks{shared_, *constraints_, search_->patience, reporter_};
    while (chains_.size() < chain_count) {
      chains_.push_back({peaks.explore(random_), random_()});
      require_draws(!reporter_.is_stopped());
    }
    best_ = peaks.best();
    const SmallFamilies<Scores> families{*scores_, *constraints_,
                                         [this]() -> bool { return proceed(); }};
    for (std::size_t child = 0; child < size_; ++child) {
      for (const auto& [score, parents] : families.of_child(child)) {
        shared_.caches().front().get(child, parents);
      }
      if (size_ <= few_variables && proceed()) {
        climb_from_large_families(shared_.caches().front(), *constraints_, child, random_);
      }
    }
    return peaks.graphs();
  }

  /// It returns false, and does nothing, if the user has stopped the work.
  bool sweep(const Candidates<Weight>& candidates) {
    if (!proceed()) {
      return false;
    }
    std::vector<Score> ends(chain_count);
    run_tasks(workers_.caches(), chain_count,
              [&](FamilyCache<Scores>& cache, std::size_t i) -> void {
                ends[i] = chains_[i].sweep(cache, candidates);
              });
    best_ = std::max(best_, ends[index_of_greatest(ends)]);
    for (const GraphChain<Scores, Weight>& chain : chains_) {
      require_few_parents(chain.parents());
    }
    return true;
  }

  void require_few_parents(const Graph& parents) const {
    for (std::size_t child = 0; child < size_; ++child) {
      if (parents[child].size() > most_parents_ + constraints_->required()[child].size()) {
        refuse(averaging_context, "the posterior gives ", in_quotes(scores_->variables()[child]),
               " over ", most_parents_,
               " parents, which fit by chance once each row has a configuration of its own, and "
               "the sampler cannot explore such graphs: give max_parents");
      }
    }
  }

  void count_arcs() {
    for (std::size_t i = 0; i < chain_count; ++i) {
      for (std::size_t child = 0; child < size_; ++child) {
        for (const std::size_t parent : chains_[i].parents()[child]) {
          ++counts_[i][child * size_ + parent];
        }
      }
    }
  }

  /// The spread cannot show what no chain has met. That may be what happens about once in a chain's
  /// length, or once in the p(1 − p)/variance independent draws that the slowest arc is worth. So
  /// half of the greater share is added to every error, in quadrature.
  [[nodiscard]] ArcShares<> estimates(double sweeps) const {
    constexpr auto chains = static_cast<double>(chain_count);
    ArcShares<> shares;
    std::vector<double> variances;
    double unseen = 1 / sweeps;
    for (std::size_t pair = 0; pair < size_ * size_; ++pair) {
      double sum = 0;
      double squares = 0;
      for (const auto& own : counts_) {
        const auto count = static_cast<double>(own[pair]);
        sum += count;
        squares += count * count;
      }
      const double p = shares.probabilities.emplace_back(sum / chains / sweeps);
      variances.push_back(std::max(squares - sum * sum / chains, 0.0) / (chains - 1) / chains /
                          (sweeps * sweeps));
      unseen = p > 0 && p < 1 ? std::max(unseen, variances.back() / (p * (1 - p))) : unseen;
    }
    for (std::size_t pair = 0; pair < size_ * size_; ++pair) {
      const bool is_fixed = constraints_->requires_arc(pair % size_, pair / size_) ||
                            !constraints_->allows(pair % size_, pair / size_);
      shares.errors.push_back(is_fixed ? 0 : std::sqrt(variances[pair] + unseen * unseen / 4));
    }
    return shares;
  }

  const Scores* scores_;
  const Constraints<>* constraints_;
  const Search* search_;
  std::size_t most_parents_;
  ProgressReporter<> reporter_;
  SplitMix64 random_;
  std::size_t size_;
  GraphSearch<Scores> shared_;  // on one thread, since the proposals depend on what it has cached
  GraphSearch<Scores> workers_;
  std::vector<GraphChain<Scores, Weight>> chains_;
  std::vector<std::vector<std::uint32_t>> counts_;  // for each chain, of each arc
  Score best_ = 0;
};

}  // namespace conjugate::network::detail
