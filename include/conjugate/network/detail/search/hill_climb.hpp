/// \file
/// Greedy search over graphs (Heckerman, Geiger and Chickering 1995).
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include <conjugate/network/detail/search/family_scores.hpp>

namespace conjugate::network::detail {

/// Adds the arc from `parent` to `child`, or removes it, or reverses it.
struct ArcMove {
  Score gain = 0;
  std::size_t parent = 0;
  std::size_t child = 0;
  bool reverses = false;
};

/// The best move that leaves no cycle. Of equal moves it takes the first, by the child's name.
template <SetScores Scores>
ArcMove best_move(const std::vector<Family<Scores>*>& families, const Graph& parents) {
  const Ancestors<> ancestors{parents};
  ArcMove best;
  for (const Family<Scores>* family : families) {
    const std::size_t child = family->child;

    for (const std::size_t parent : family->gains) {
      const Score gain = family->toggles[parent] - family->score;
      if (gain <= best.gain) {
        break;
      }
      best = ancestors.has_path(child, parent) ? best : ArcMove{gain, parent, child, false};
    }
    for (const std::size_t parent : family->parents) {
      const Score without = family->toggles[parent];
      const Score with = families[parent]->toggles[child];
      if (without == ruled_out || with == ruled_out) {
        continue;
      }
      const Score gain = (without - family->score) + (with - families[parent]->score);
      const auto is_on_a_detour = [&](std::size_t other) -> bool {
        return ancestors.has_path(parent, other);
      };
      if (gain > best.gain && std::ranges::none_of(family->parents, is_on_a_detour)) {
        best = {gain, parent, child, true};
      }
    }
  }
  return best;
}

template <SetScores Scores>
ScoredGraph hill_climb(FamilyCache<Scores>& cache, const Graph& start,
                       ProgressReporter<>& reporter) {
  std::vector<Family<Scores>*> families = cache.get(start);
  while (true) {
    ScoredGraph current = scored_graph(families);
    const ArcMove move = best_move(families, current.parents);
    if (!reporter.report(current.score, cache.scale()) || move.gain == 0) {
      return current;
    }
    families[move.child] = cache.toggle(families[move.child], move.parent);
    if (move.reverses) {
      families[move.parent] = cache.toggle(families[move.parent], move.child);
    }
  }
}

}  // namespace conjugate::network::detail
