/// \file
/// Metropolis–Hastings steps for all the parents of a block of variables (Goudie and Mukherjee
/// 2016). Whether they close a cycle depends only on which of the block are their ancestors, so
/// this is a problem about graphs on the block. A step proposes an order and a graph that fits it,
/// in proportion to the graph's weight, and corrects for the number of orders that each graph fits.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <utility>
#include <vector>

#include <conjugate/network/detail/averaging/candidates.hpp>
#include <conjugate/network/detail/inference/propagation.hpp>
#include <conjugate/network/detail/split_mix.hpp>
#include <conjugate/network/detail/subsets.hpp>

namespace conjugate::network::detail {

/// The parents of each of the block must be among its candidates. Members of the block are numbered
/// a = 0, 1, …, and a `Set` holds those numbers.
template <class Weight = TinyProbability>
class BlockMove {
 public:
  BlockMove(const Candidates<Weight>& candidates, Indices block, Graph& parents, SplitMix64& random)
      : candidates_{&candidates},
        block_{std::move(block)},
        parents_{&parents},
        random_{&random},
        above_(parents.size()),
        current_{collect(block_, [&](std::size_t i) -> Indices { return parents[i]; })} {
    for (std::size_t a = 0; a < block_.size(); ++a) {
      above_[block_[a]] = bit(a);
    }
    for (const std::size_t variable : topological_order(parents)) {
      above_[variable] = above_[variable] != 0 ? above_[variable] : mask_of(parents[variable]);
    }
  }

  /// Proposes from all the orders of a small block, by a sum over its subsets.
  void among_all_orders() && {
    find_masks();
    const std::size_t size = block_.size();
    std::vector<std::vector<Weight>> within;  // the weight of the candidates within each subset
    for (std::size_t a = 0; a < size; ++a) {
      std::vector<Weight>& own = within.emplace_back(bit(size - 1));
      for (std::size_t i = 0; i < masks_[a].size(); ++i) {
        if (!has_bit(masks_[a][i], a)) {
          own[without_bit(masks_[a][i], a)] += choices(a).weights[i];
        }
      }
      add_over_subsets(own, Sum{});
    }
    std::vector<Weight> orders(bit(size));  // the weight of the orders of each subset
    orders[0] = Weight{1};
    const auto with_last = [&](Set set, std::size_t a) -> Weight {
      return has_bit(set, a) ? orders[set ^ bit(a)] * within[a][without_bit(set, a)] : Weight{0};
    };
    for (Set set = 1; set < orders.size(); ++set) {
      for (Set left = set; left != 0; left &= left - 1) {
        orders[set] += with_last(set, first_member(left));
      }
    }
    Graph proposed(size);
    for (Set set = orders.size() - 1; set != 0;) {
      const std::size_t a = draw(collect(
          first_numbers(size), [&](std::size_t last) -> Weight { return with_last(set, last); }));
      set ^= bit(a);
      proposed[a] = draw_parents(a, set);
    }
    if (proposed != current_) {
      accept(proposed, count_orders(current_) / count_orders(proposed));
    }
  }

  /// Proposes from the candidates' orders, so a block of any size can jump from peak to peak. The
  /// choice is among one order that fits the graph and some at random.
  void among_good_orders() && {
    const Indices fitting = good_orders_of(current_);
    if (fitting.empty()) {
      return;
    }
    find_masks();
    std::vector<std::vector<Set>> tries{predecessors(fitting[random_->below(fitting.size())])};
    while (tries.size() < orders_tried) {
      tries.push_back(predecessors(random_->below(candidates_->orders.size())));
    }
    const std::vector<Weight> weights = collect(
        tries, [this](const std::vector<Set>& order) -> Weight { return order_weight(order); });
    const std::vector<Set>& before = tries[draw(weights)];
    const Graph proposed = collect(first_numbers(block_.size()), [&](std::size_t a) -> Indices {
      return draw_parents(a, before[a]);
    });
    accept(proposed, static_cast<double>(fitting.size()) /
                         static_cast<double>(good_orders_of(proposed).size()));
  }

 private:
  static constexpr std::size_t orders_tried = 12;

  [[nodiscard]] const ParentSets<Weight>& choices(std::size_t a) const {
    return candidates_->parents[block_[a]];
  }

  [[nodiscard]] Set mask_of(const Indices& set) const {
    Set mask = 0;
    for (const std::size_t parent : set) {
      mask |= above_[parent];
    }
    return mask;
  }

  [[nodiscard]] std::vector<Set> masks_of(const std::vector<Indices>& sets) const {
    return collect(sets, [this](const Indices& set) -> Set { return mask_of(set); });
  }

  void find_masks() {
    for (const std::size_t variable : block_) {
      masks_.push_back(masks_of(candidates_->parents[variable].sets));
    }
  }

  /// Calls `take(i)` for each of a member's candidates that has no ancestors in the block but those
  /// `before` it, and is not negligible beside the first such.
  template <std::invocable<std::size_t> Take>
  void for_each_allowed(std::size_t a, Set before, Take take) const {
    const std::vector<Set>& masks = masks_[a];
    const Indices& ends = choices(a).ends;
    for (std::size_t i = 0, end = masks.size(); i < end; ++i) {
      if ((masks[i] & ~before) == 0) {
        end = std::min(end, ends[i]);
        take(i);
      }
    }
  }

  /// The weight of all the graphs that fit an order.
  [[nodiscard]] Weight order_weight(const std::vector<Set>& before) const {
    Weight product{1};
    for (std::size_t a = 0; a < block_.size(); ++a) {
      const std::vector<Weight>& weights = choices(a).weights;
      Weight sum{0};
      for_each_allowed(a, before[a], [&](std::size_t i) -> void { sum += weights[i]; });
      product *= sum;
    }
    return product;
  }

  /// For each member, those before it in one of the candidates' orders.
  [[nodiscard]] std::vector<Set> predecessors(std::size_t order) const {
    const Indices& places = candidates_->orders[order];
    return collect(block_, [&](std::size_t variable) -> Set {
      Set before = 0;
      for (std::size_t a = 0; a < block_.size(); ++a) {
        before |= places[block_[a]] < places[variable] ? bit(a) : 0;
      }
      return before;
    });
  }

  /// Which of the candidates' orders these parents of the block fit.
  [[nodiscard]] Indices good_orders_of(const Graph& parents) const {
    Indices fitting = first_numbers(candidates_->orders.size());
    for (std::size_t a = 0; a < block_.size(); ++a) {
      for (const std::size_t b : members_of(mask_of(parents[a]))) {
        std::erase_if(fitting, [&](std::size_t order) -> bool {
          return candidates_->orders[order][block_[b]] > candidates_->orders[order][block_[a]];
        });
      }
    }
    return fitting;
  }

  [[nodiscard]] double count_orders(const Graph& parents) const {
    const std::vector<Set> masks = masks_of(parents);
    std::vector<double> counts(bit(masks.size()));
    counts[0] = 1;
    for (Set set = 0; set < counts.size(); ++set) {
      for (std::size_t a = 0; counts[set] > 0 && a < masks.size(); ++a) {
        counts[set | bit(a)] += !has_bit(set, a) && (masks[a] & ~set) == 0 ? counts[set] : 0;
      }
    }
    return counts.back();
  }

  std::size_t draw(const std::vector<Weight>& weights) {
    return index_at_share(normalized(weights), random_->uniform());
  }

  Indices draw_parents(std::size_t a, Set before) {
    Indices allowed;
    for_each_allowed(a, before, [&](std::size_t i) -> void { allowed.push_back(i); });
    const std::vector<Weight> weights =
        collect(allowed, [&](std::size_t i) -> Weight { return choices(a).weights[i]; });
    return choices(a).sets[allowed[draw(weights)]];
  }

  void accept(const Graph& proposed, double probability) {
    if (random_->uniform() < probability) {
      for (std::size_t a = 0; a < block_.size(); ++a) {
        (*parents_)[block_[a]] = proposed[a];
      }
    }
  }

  const Candidates<Weight>* candidates_;
  Indices block_;
  Graph* parents_;
  SplitMix64* random_;
  /// For each variable, the nearest members of the block among it and its ancestors.
  std::vector<Set> above_;
  Graph current_;                        // the parents of the block
  std::vector<std::vector<Set>> masks_;  // as `above_`, for each candidate of each member
};

}  // namespace conjugate::network::detail
