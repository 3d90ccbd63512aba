/// \file
/// A Markov chain whose target is the posterior of graphs, under a uniform prior.
///
/// Single arcs cannot cross between peaks that differ in several. So it also redraws all the
/// parents of a block of neighbouring variables at once, from lists of good parent sets and good
/// orders. The lists only make proposals: single arcs reach every other graph.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include <conjugate/network/detail/averaging/block_move.hpp>
#include <conjugate/network/detail/search/family_scores.hpp>

namespace conjugate::network::detail {

template <SetScores Scores, class Weight = TinyProbability>
class GraphChain {
  using Families = std::vector<Family<Scores>*>;

 public:
  GraphChain(Graph start, std::uint64_t seed) : parents_{std::move(start)}, random_{seed} {}

  [[nodiscard]] const Graph& parents() const noexcept { return parents_; }

  /// It returns the score of the graph that it ends at.
  Score sweep(FamilyCache<Scores>& cache, const Candidates<Weight>& candidates) {
    for (std::size_t moves = parents_.size() / 4 + 1; moves > 0; --moves) {
      if (Indices block = random_block(candidates, 3 + random_.below(7)); block.size() > 1) {
        BlockMove<Weight>{candidates, std::move(block), parents_, random_}.among_all_orders();
      }
    }
    for (std::size_t moves = parents_.size() / 16 + 2; moves > 0; --moves) {
      if (Indices block = random_block(candidates, 10 + random_.below(23)); block.size() > 1) {
        BlockMove<Weight>{candidates, std::move(block), parents_, random_}.among_good_orders();
      }
    }
    cache.trim();
    Families families = cache.get(parents_);
    for (std::size_t a = 0; a < parents_.size(); ++a) {
      for (std::size_t b = 0; b < a; ++b) {
        const bool is_reversed = families[a]->has(b);
        redraw_pair(cache, families, is_reversed ? b : a, is_reversed ? a : b);
      }
    }
    return scored_graph(families).score;
  }

 private:
  /// The choice does not depend on the graph, but for leaving out a variable whose parents are not
  /// a candidate. No block move changes which those are.
  Indices random_block(const Candidates<Weight>& candidates, std::size_t size) {
    Indices block = size < parents_.size() ? Indices{random_.below(parents_.size())}
                                           : first_numbers(parents_.size());
    for (std::size_t tries = 0; tries < 4 * size && block.size() < std::min(size, parents_.size());
         ++tries) {
      const Indices& around = candidates.neighbours[block[random_.below(block.size())]];
      const std::size_t next = around.empty() || random_.below(16) == 0
                                   ? random_.below(parents_.size())
                                   : around[random_.below(around.size())];
      if (!contains(block, next)) {
        block.push_back(next);
      }
    }
    std::erase_if(block,
                  [&](std::size_t i) -> bool { return !candidates.parents[i].has(parents_[i]); });
    return block;
  }

  /// Draws one of no arc, `from` → `to` and its reverse, which is not there now. It stays as it is
  /// if that would close a cycle.
  void redraw_pair(FamilyCache<Scores>& cache, Families& families, std::size_t from,
                   std::size_t to) {
    const auto gain = [&](std::size_t parent, std::size_t child) -> double {
      const Score score = families[child]->toggles[parent];
      return score == ruled_out
                 ? -1e300
                 : static_cast<double>(score - families[child]->score) / cache.scale();
    };
    const bool has_arc = families[to]->has(from);
    const double toggle = gain(from, to);
    const double reverse = (has_arc ? toggle : 0) + gain(to, from);
    const double most = std::max({0.0, toggle, reverse});
    if (std::max(toggle, reverse) < -30) {
      return;
    }
    const std::size_t choice = index_at_share(
        std::array{std::exp(-most), std::exp(toggle - most), std::exp(reverse - most)},
        random_.uniform());
    const auto flip = [&](std::size_t parent, std::size_t child) -> void {
      families[child] = cache.toggle(families[child], parent);
      parents_[child] = families[child]->parents;
    };
    if (choice == 1 && (has_arc || !ancestral_set(parents_, {from})[to])) {
      flip(from, to);
    } else if (choice == 2 && !ancestral_set(parents_, has_arc ? toggled(parents_[to], from)
                                                               : parents_[to])[from]) {
      if (has_arc) {
        flip(from, to);
      }
      flip(to, from);
    }
  }

  Graph parents_;
  SplitMix64 random_;
};

}  // namespace conjugate::network::detail
