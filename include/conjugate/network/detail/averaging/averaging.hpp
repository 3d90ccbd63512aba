/// \file
/// The posterior probability of each arc, summed over all graphs.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/network/detail/averaging/graph_sum.hpp>
#include <conjugate/network/detail/search/all_scores.hpp>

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
                        (search.method == Method::automatic && variables <= automatically_summed);
  require_at_most(averaging_context,
                  is_exact ? "the number of variables in an exact sum" : "the number of variables",
                  static_cast<double>(variables),
                  static_cast<double>(is_exact ? max_averaged_variables : max_sampled_variables));
  return is_exact ? Method::exact : Method::mcmc;
}

/// Local scores as weights that add up to 1. The log of what they added up to goes to `log_total`.
template <class Weight>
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
template <SetScores Scores, class Weight = TinyProbability>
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
  const auto weights_of = [&](std::size_t child) -> std::vector<Weight> {
    return as_weights<Weight>(all.of_child(child), scores.scale(), log_sum);
  };
  const auto ones_of = [&](std::size_t child) -> std::vector<Weight> {
    return as_weights<Weight>(
        collect(all.of_child(child),
                [](Score score) -> Score { return score == ruled_out ? score : 0; }),
        1, log_count);
  };
  if (GraphSum<Weight> count{collect(children, ones_of)}; count.add_graphs(proceed)) {
    log_count += count.total().log();
  }
  GraphSum<Weight> sum{collect(children, weights_of)};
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

}  // namespace conjugate::network::detail
