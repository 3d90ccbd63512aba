/// \file
/// Two parents may matter only together, as in an exclusive or. No search by single arcs finds
/// them.
#pragma once

#include <cstddef>
#include <utility>

#include <conjugate/network/detail/search/family_scores.hpp>

namespace conjugate::network::detail {

/// The graph in which each variable takes any pair of parents that beats its own and closes no
/// cycle.
template <SetScores Scores>
ScoredGraph with_best_pairs(FamilyCache<Scores>& cache, const Constraints<>& constraints,
                            ScoredGraph graph, ProgressReporter<>& reporter) {
  const std::size_t size = graph.parents.size();
  for (std::size_t child = 0; child < size && reporter.report(graph.score, cache.scale());
       ++child) {
    Family<Scores>* const bare = cache.get(child, constraints.required()[child]);
    Score own = cache.get(child, graph.parents[child])->score;
    for (std::size_t first = 0; first < size; ++first) {
      if (bare->toggles[first] == ruled_out) {
        continue;
      }
      const Family<Scores>* const single = cache.toggle(bare, first);
      for (const std::size_t second : single->gains) {
        const Score score = single->toggles[second];
        if (Indices parents = toggled(single->parents, second);
            score > own && !ancestral_set(graph.parents, parents)[child]) {
          graph.score += score - std::exchange(own, score);
          graph.parents[child] = std::move(parents);
        }
      }
    }
  }
  return graph;
}

}  // namespace conjugate::network::detail
