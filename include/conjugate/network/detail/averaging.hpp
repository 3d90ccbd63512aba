/// \file
/// The posterior probability of each arc, summed over all graphs or estimated from draws of them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/network/detail/graph_chain.hpp>
#include <conjugate/network/detail/graph_search.hpp>
#include <conjugate/network/detail/graph_sum.hpp>
#include <conjugate/network/detail/small_families.hpp>

namespace conjugate::network::detail {

inline constexpr std::string_view averaging_context = "arc_probabilities";

/// Each list has an entry for each pair, at `child` × size + `parent`.
template <class = void>
struct ArcShares {
  std::vector<double> probabilities;
  std::vector<double> errors;
  std::optional<double> log_evidence;
};

template <class = void>
Method averaging_method(const Search& search, std::size_t variables) {
  refuse_if(variables == 0, averaging_context, "the table has been moved from");
  refuse_if(search.method == Method::hill_climb || search.method == Method::order_search,
            averaging_context, "the method must be automatic, exact or mcmc");
  require_count(averaging_context, "patience", search.patience);
  refuse_if(search.sweeps < 1, averaging_context, "sweeps", search.sweeps, "it must be positive");
  const bool is_exact = search.method == Method::exact ||
                        (search.method == Method::automatic && variables <= automatically_exact);
  require_at_most(averaging_context,
                  is_exact ? "the number of variables in an exact sum" : "the number of variables",
                  static_cast<double>(variables),
                  static_cast<double>(is_exact ? max_averaged_variables : max_sampled_variables));
  return is_exact ? Method::exact : Method::mcmc;
}

/// Local scores as weights that add up to 1. The log of what they added up to goes to `log_total`.
template <class Weight = TinyProbability>
std::vector<Weight> as_weights(const std::vector<Score>& scores, double scale,
                               DoubleDouble<double>& log_total) {
  const Score best = scores[index_of_greatest(scores)];
  std::vector<Weight> weights = collect(scores, [&](Score score) -> Weight {
    return score == ruled_out ? Weight{0}
                              : Weight::from_log(static_cast<double>(score - best) / scale);
  });
  double total = 0;
  for (const Weight weight : weights) {
    total += weight.over(Weight{1});
  }
  for (Weight& weight : weights) {
    weight *= Weight{1 / total};
  }
  log_total += static_cast<double>(best) / scale;
  log_total += std::log(total);
  return weights;
}

/// The evidence is the mean marginal likelihood of the graphs that are allowed. The same sum counts
/// those, with every score at 0.
template <SetScores Scores>
ArcShares<> sum_over_graphs(const Scores& scores, const Constraints<>& constraints,
                            const Search& search) {
  ProgressReporter<> reporter{search.progress};
  const auto proceed = [&]() -> bool { return reporter.report(0.0); };
  const auto require = [](bool is_done) -> void {
    refuse_if(!is_done, averaging_context,
              "it was stopped, and a part of an exact sum says nothing");
  };
  AllScores<Scores> all{scores, constraints};
  require(all.compute(thread_count(search.threads), proceed));

  DoubleDouble<double> log_sum;
  DoubleDouble<double> log_count;
  const Indices children = first_numbers(all.size());
  const auto weights_of = [&](std::size_t child) -> std::vector<TinyProbability> {
    return as_weights(all.of_child(child), scores.scale(), log_sum);
  };
  const auto ones_of = [&](std::size_t child) -> std::vector<TinyProbability> {
    return as_weights(collect(all.of_child(child),
                              [](Score score) -> Score { return score == ruled_out ? score : 0; }),
                      1, log_count);
  };
  if (GraphSum<> count{collect(children, ones_of)}; count.add_graphs(proceed)) {
    log_count += count.total().log();
  }
  GraphSum<> sum{collect(children, weights_of)};
  require(sum.add_graphs(proceed) && sum.add_extensions(proceed));
  ArcShares<> shares{{},
                     std::vector<double>(all.size() * all.size()),
                     (log_sum - log_count).value() + sum.total().log()};
  for (const std::size_t child : children) {
    const std::vector<double> own = sum.parent_shares(child, weights_of(child));
    for (std::size_t parent = 0; parent < own.size(); ++parent) {
      shares.probabilities.push_back(
          constraints.requires_arc(parent, child) ? 1 : std::min(own[parent], 1.0));
    }
  }
  return shares;
}

/// Independent chains, each from the end of its own search. Their spread gives the errors.
template <SetScores Scores>
class GraphSampler {
 public:
  static constexpr std::size_t chain_count = 16;

  GraphSampler(const Scores& scores, const Constraints<>& constraints, const Search& search)
      : scores_{&scores},
        constraints_{&constraints},
        search_{&search},
        reporter_{search.progress},
        size_{scores.variables().size()} {}

  ArcShares<> run() && {
    const Candidates<> candidates = start_chains();
    GraphSearch graphs{*scores_, *constraints_, search_->threads};
    counts_.assign(chain_count, std::vector<std::uint32_t>(size_ * size_));
    const std::int64_t burn_in = search_->sweeps / 4 + 1;
    std::int64_t kept = 0;
    for (std::int64_t sweep = 0;
         kept < search_->sweeps && reporter_.report(best_, scores_->scale()); ++sweep) {
      sweep_all(graphs.caches(), candidates, sweep >= burn_in);
      kept += sweep >= burn_in ? 1 : 0;
    }
    refuse_if(kept == 0, averaging_context, "it was stopped before its first draws");
    return estimates(static_cast<double>(kept));
  }

 private:
  Candidates<> start_chains() {
    GraphSearch graphs{*scores_, *constraints_, Threads{1}};
    SplitMix64 seeds{search_->seed};
    std::vector<Graph> starts;
    for (std::size_t i = 0; i < chain_count; ++i) {
      const ScoredGraph start = graphs.run(constraints_->required(), Method::order_search,
                                           {search_->patience, seeds()}, reporter_);
      best_ = i == 0 ? start.score : std::max(best_, start.score);
      starts.push_back(start.parents);
      chains_.emplace_back(start.parents, seeds());
    }
    const SmallFamilies<Scores> families{*scores_, *constraints_, [this]() -> bool {
                                           return reporter_.report(best_, scores_->scale());
                                         }};
    Graph& best_parents = starts.emplace_back(size_);  // They count as neighbours too.
    for (std::size_t child = 0; child < size_; ++child) {
      for (const auto& [score, parents] : families.of_child(child)) {
        graphs.caches().front().get(child, parents);
        best_parents[child] = parents;
      }
    }
    return {graphs.caches().front(), starts};
  }

  void sweep_all(std::vector<FamilyCache<Scores>>& caches, const Candidates<>& candidates,
                 bool keeps) {
    std::vector<Score> ends(chain_count);
    run_tasks(caches, chain_count, [&](FamilyCache<Scores>& cache, std::size_t i) -> void {
      ends[i] = chains_[i].sweep(cache, candidates);
      for (std::size_t child = 0; keeps && child < size_; ++child) {
        for (const std::size_t parent : chains_[i].parents()[child]) {
          ++counts_[i][child * size_ + parent];
        }
      }
    });
    best_ = std::max(best_, ends[index_of_greatest(ends)]);
  }

  /// Each chain may have missed what happens about once in its length, so half of that is added to
  /// the errors.
  [[nodiscard]] ArcShares<> estimates(double sweeps) const {
    constexpr auto chains = static_cast<double>(chain_count);
    ArcShares<> shares;
    for (std::size_t pair = 0; pair < size_ * size_; ++pair) {
      double sum = 0;
      double squares = 0;
      for (const auto& own : counts_) {
        const auto count = static_cast<double>(own[pair]);
        sum += count;
        squares += count * count;
      }
      const double variance = std::max(squares - sum * sum / chains, 0.0) / (chains - 1);
      const bool is_fixed = constraints_->requires_arc(pair % size_, pair / size_) ||
                            !constraints_->allows(pair % size_, pair / size_);
      shares.probabilities.push_back(sum / chains / sweeps);
      shares.errors.push_back(is_fixed ? 0 : std::sqrt(variance / chains + 0.25) / sweeps);
    }
    return shares;
  }

  const Scores* scores_;
  const Constraints<>* constraints_;
  const Search* search_;
  ProgressReporter<> reporter_;
  std::size_t size_;
  std::vector<GraphChain<Scores>> chains_;
  std::vector<std::vector<std::uint32_t>> counts_;  // for each chain, of each arc
  Score best_ = 0;
};

}  // namespace conjugate::network::detail
