/// \file
/// What the Markov chains share, and make their proposals from.
#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <utility>
#include <vector>

#include <conjugate/detail/numerics/special/tiny_probability.hpp>
#include <conjugate/network/detail/search/order_search.hpp>

namespace conjugate::network::detail {

/// Some sets of parents for one variable.
template <class Weight = TinyProbability>
struct ParentSets {
  static constexpr std::size_t most_sets = 600;

  std::vector<Indices> sets;  // the best first
  std::vector<Weight> weights;
  Indices ends;  // for each set, the first whose weight is negligible beside its own
  std::vector<Indices> alphabetical;

  /// It keeps the sets that come closest to the best one that some order allows, or to the best of
  /// all. By their scores alone, none would be kept for a variable that comes early.
  template <class Found>
  ParentSets(std::size_t child, const Found& found, double scale,
             const std::vector<Indices>& orders) {
    const auto all = sorted(collect(found, [](const auto& entry) -> std::pair<Score, Indices> {
      return {-entry.second, entry.first};
    }));
    auto losses =
        collect(first_numbers(all.size()), [&](std::size_t i) -> std::pair<Score, std::size_t> {
          return {all[i].first - all[0].first, i};
        });
    for (const Indices& places : orders) {
      const Indices best = best_allowed(child, all, places);
      for (const std::size_t i : best) {
        losses[i].first = std::min(losses[i].first, all[i].first - all[best[0]].first);
      }
    }
    losses = sorted(std::move(losses));
    losses.resize(std::min(losses.size(), most_sets));
    std::vector<double> costs;
    for (const std::size_t i :
         sorted(collect(losses, [](const auto& loss) -> std::size_t { return loss.second; }))) {
      sets.push_back(all[i].second);
      costs.push_back(static_cast<double>(all[i].first - all[0].first) / scale);
      weights.push_back(Weight::from_log(-costs.back()));
    }
    ends =
        collect(costs, [&](double cost) -> std::size_t { return count_below(costs, cost + 20); });
    alphabetical = sorted(sets);
  }

  [[nodiscard]] bool has(const Indices& set) const {
    const std::size_t place = count_below(alphabetical, set);
    return place < alphabetical.size() && alphabetical[place] == set;
  }

 private:
  template <class Costs>
  static Indices best_allowed(std::size_t child, const Costs& all, const Indices& places) {
    const auto is_before = [&](std::size_t parent) -> bool {
      return places[parent] < places[child];
    };
    Indices best;
    for (std::size_t i = 0; i < all.size() && best.size() < 64; ++i) {
      if (std::ranges::all_of(all[i].second, is_before)) {
        best.push_back(i);
      }
    }
    return best;
  }
};

template <class Weight = TinyProbability>
struct Candidates {
  std::vector<Indices> orders;  // for each good graph, the variables' places in an order that fits
  Graph neighbours;             // each parent or child, once for each good graph that has it so
  std::vector<ParentSets<Weight>> parents;

  /// The parents are from the families in the cache and in the graphs, and those one arc away.
  template <SetScores Scores, class Found = std::map<Indices, Score>>
  Candidates(FamilyCache<Scores>& cache, const std::vector<Graph>& graphs, SplitMix64& random)
      : neighbours(graphs.front().size()) {
    std::vector<std::vector<Family<Scores>*>> good(neighbours.size());
    for (const Graph& graph : graphs) {
      orders.push_back(places_in(random_order(graph, random)));
      for (Family<Scores>* family : cache.get(graph)) {
        good[family->child].push_back(family);
        for (const std::size_t parent : family->parents) {
          neighbours[family->child].push_back(parent);
          neighbours[parent].push_back(family->child);
        }
      }
    }
    auto entry = cache.known().begin();
    for (std::size_t child = 0; child < neighbours.size(); ++child) {
      Found found;
      for (; entry != cache.known().end() && entry->second.child == child; ++entry) {
        const double most_loss = contains(good[child], &entry->second) ? 8 : 2;
        add_family(entry->second, most_loss * cache.scale(), found);
      }
      parents.emplace_back(child, found, cache.scale(), orders);
    }
  }

 private:
  /// Also with each parent less, and with each parent more that costs under `most_loss`.
  template <class Family, class Found>
  static void add_family(const Family& family, double most_loss, Found& found) {
    found[family.parents] = family.score;
    for (std::size_t y = 0; y < family.toggles.size(); ++y) {
      if (const Score score = family.toggles[y];
          score != ruled_out &&
          (family.has(y) || static_cast<double>(family.score - score) < most_loss)) {
        found.try_emplace(toggled(family.parents, y), score);
      }
    }
  }
};

}  // namespace conjugate::network::detail
