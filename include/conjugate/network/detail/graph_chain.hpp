/// \file
/// A Markov chain whose target is the posterior of graphs, under a uniform prior.
///
/// Single arcs cannot cross between peaks that differ in several. So it also redraws all the
/// parents of a few neighbouring variables at once (Goudie and Mukherjee 2016), from lists of good
/// parent sets. The lists only make proposals: single arcs reach every other set.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include <conjugate/network/detail/family_scores.hpp>
#include <conjugate/network/detail/propagation.hpp>
#include <conjugate/network/detail/split_mix.hpp>
#include <conjugate/network/detail/subsets.hpp>

namespace conjugate::network::detail {

/// What the chains share: for each variable, some parent sets with their weights, and the variables
/// that have been its parents or children.
template <class Weight = TinyProbability>
struct Candidates {
  static constexpr std::size_t most_sets = 600;

  std::vector<std::vector<Indices>> sets;  // sorted
  std::vector<std::vector<Weight>> weights;
  Graph neighbours;

  /// From the families that searches have visited, and then the best of those one arc away.
  template <SetScores Scores>
  Candidates(const FamilyCache<Scores>& cache, const std::vector<Graph>& graphs)
      : sets(graphs.front().size()), weights(sets.size()), neighbours(sets.size()) {
    auto entry = cache.known().begin();
    for (std::size_t child = 0; child < sets.size(); ++child) {
      std::map<Indices, std::pair<bool, Score>> found;  // whether it was visited, and its score
      for (; entry != cache.known().end() && entry->second.child == child; ++entry) {
        add_family(entry->second, cache.scale(), found);
      }
      keep_best(child, found, cache.scale());
      for (const Graph& graph : graphs) {
        for (const std::size_t parent : graph[child]) {
          neighbours[child].push_back(parent);
          neighbours[parent].push_back(child);
        }
      }
    }
  }

 private:
  template <class Family, class Found>
  static void add_family(const Family& family, double scale, Found& found) {
    found[family.parents] = {true, family.score};
    for (std::size_t y = 0; y < family.toggles.size(); ++y) {
      if (const Score score = family.toggles[y];
          score != ruled_out &&
          (family.has(y) || static_cast<double>(family.score - score) < 2 * scale)) {
        found.try_emplace(toggled(family.parents, y), false, score);
      }
    }
  }

  template <class Found>
  void keep_best(std::size_t child, const Found& found, double scale) {
    auto ranks = sorted(mapped_values_of(found));
    const std::size_t dropped = ranks.size() - std::min(ranks.size(), most_sets);
    for (const auto& [set, rank] : found) {
      if (rank >= ranks[dropped]) {
        sets[child].push_back(set);
        weights[child].push_back(
            Weight::from_log(static_cast<double>(rank.second - ranks.back().second) / scale));
      }
    }
  }
};

/// One Metropolis–Hastings step for the parents of a block of variables. Whether they close a cycle
/// depends only on which of the block are their ancestors, so this is a problem about graphs on the
/// block. It proposes an order and a graph that fits it, in proportion to the graph's weight, and
/// corrects for the number of orders that each graph fits.
template <class Weight = TinyProbability>
class BlockMove {
 public:
  BlockMove(const Candidates<Weight>& candidates, Indices block, const Graph& parents)
      : candidates_{&candidates},
        block_{std::move(block)},
        above_(parents.size()),
        masks_(block_.size()) {
    for (std::size_t a = 0; a < block_.size(); ++a) {
      above_[block_[a]] = bit(a);
    }
    for (const std::size_t variable : topological_order(parents)) {
      above_[variable] = above_[variable] != 0 ? above_[variable] : mask_of(parents[variable]);
    }
    for (std::size_t a = 0; a < block_.size(); ++a) {
      std::vector<Weight>& own = within_.emplace_back(bit(block_.size() - 1));
      masks_[a] = collect(candidates.sets[block_[a]],
                          [this](const Indices& set) -> Set { return mask_of(set); });
      for (std::size_t i = 0; i < masks_[a].size(); ++i) {
        if (!has_bit(masks_[a][i], a)) {
          own[without_bit(masks_[a][i], a)] += candidates.weights[block_[a]][i];
        }
      }
      add_over_subsets(own, Sum{});
    }
  }

  void apply(Graph& parents, SplitMix64& random) const {
    const std::size_t size = block_.size();
    std::vector<Weight> orders(bit(size));  // the weight of the orders of each subset
    orders[0] = Weight{1};
    const auto with_last = [&](Set set, std::size_t a) -> Weight {
      return has_bit(set, a) ? orders[set ^ bit(a)] * within_[a][without_bit(set, a)] : Weight{0};
    };
    for (Set set = 1; set < orders.size(); ++set) {
      for (Set left = set; left != 0; left &= left - 1) {
        orders[set] += with_last(set, first_member(left));
      }
    }
    Graph proposed(size);
    for (Set set = orders.size() - 1; set != 0;) {
      const std::size_t a =
          draw(size, [&](std::size_t last) -> Weight { return with_last(set, last); }, random);
      set ^= bit(a);
      const auto weight_of = [&](std::size_t i) -> Weight {
        return (masks_[a][i] & ~set) == 0 ? candidates_->weights[block_[a]][i] : Weight{0};
      };
      proposed[a] = candidates_->sets[block_[a]][draw(masks_[a].size(), weight_of, random)];
    }
    const Graph current =
        collect(block_, [&](std::size_t variable) -> Indices { return parents[variable]; });
    if (proposed != current && random.uniform() * count_orders(proposed) < count_orders(current)) {
      for (std::size_t a = 0; a < size; ++a) {
        parents[block_[a]] = proposed[a];
      }
    }
  }

 private:
  template <class WeightOf>
  static std::size_t draw(std::size_t count, WeightOf weight_of, SplitMix64& random) {
    return index_at_share(normalized(collect(first_numbers(count), weight_of)), random.uniform());
  }

  [[nodiscard]] Set mask_of(const Indices& set) const {
    Set mask = 0;
    for (const std::size_t parent : set) {
      mask |= above_[parent];
    }
    return mask;
  }

  [[nodiscard]] double count_orders(const Graph& parents) const {
    const std::vector<Set> masks =
        collect(parents, [this](const Indices& set) -> Set { return mask_of(set); });
    std::vector<double> counts(bit(masks.size()));
    counts[0] = 1;
    for (Set set = 0; set < counts.size(); ++set) {
      for (std::size_t a = 0; counts[set] > 0 && a < masks.size(); ++a) {
        counts[set | bit(a)] += !has_bit(set, a) && (masks[a] & ~set) == 0 ? counts[set] : 0;
      }
    }
    return counts.back();
  }

  const Candidates<Weight>* candidates_;
  Indices block_;
  /// For each variable, the nearest members of the block among it and its ancestors.
  std::vector<Set> above_;
  std::vector<std::vector<Set>> masks_;      // the same for each candidate of each of the block
  std::vector<std::vector<Weight>> within_;  // the weight of the candidates within each subset
};

template <SetScores Scores>
class GraphChain {
  using Families = std::vector<Family<Scores>*>;

 public:
  GraphChain(Graph start, std::uint64_t seed) : parents_{std::move(start)}, random_{seed} {}

  [[nodiscard]] const Graph& parents() const noexcept { return parents_; }

  /// It returns the score of the graph that it ends at.
  Score sweep(FamilyCache<Scores>& cache, const Candidates<>& candidates) {
    for (std::size_t moves = parents_.size() / 4 + 1; moves > 0; --moves) {
      if (Indices block = random_block(candidates); block.size() > 1) {
        BlockMove<>{candidates, std::move(block), parents_}.apply(parents_, random_);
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
  Indices random_block(const Candidates<>& candidates) {
    Indices block{random_.below(parents_.size())};
    const std::size_t size = 3 + random_.below(7);
    for (std::size_t tries = 0; tries < 4 * size && block.size() < size; ++tries) {
      const Indices& around = candidates.neighbours[block[random_.below(block.size())]];
      const std::size_t next = around.empty() || random_.below(16) == 0
                                   ? random_.below(parents_.size())
                                   : around[random_.below(around.size())];
      if (!contains(block, next)) {
        block.push_back(next);
      }
    }
    std::erase_if(block, [&](std::size_t i) -> bool {
      return !std::binary_search(candidates.sets[i].begin(), candidates.sets[i].end(), parents_[i]);
    });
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
