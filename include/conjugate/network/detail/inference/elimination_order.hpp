/// \file
/// The order in which a query sums out its variables, which decides its cost.
#pragma once

#include <algorithm>
#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <set>
#include <utility>
#include <vector>

#include <conjugate/network/detail/layout.hpp>
#include <conjugate/network/detail/split_mix.hpp>

namespace conjugate::network::detail {

/// No machine holds so many cells, so planning stops there.
inline constexpr double hopeless_cells = 0x1p40;

struct EliminationPlan {
  Indices order;
  double cells = 0;  // of all its cliques
};

/// The greedy heuristics (Koller and Friedman 2009, §9.4.3): eliminate the variable that adds the
/// fewest fill-in edges, the same with each edge weighted by its pairs of states, or the one that
/// leaves the smallest factor. The last keeps the order that is given.
enum class EliminationRule : std::uint8_t { min_fill, weighted_min_fill, min_weight, topological };

/// Simulates elimination on the moral graph. Every variable has at least two states.
template <class Variables = std::set<std::size_t>>
class EliminationPlanner {
 public:
  /// With a `seed` other than 0, each variable's costs are perturbed at random.
  EliminationPlanner(const Layout<>& layout, const Graph& scopes, EliminationRule rule,
                     std::uint64_t seed)
      : layout_{&layout},
        neighbours_(layout.size()),
        costs_(layout.size()),
        rule_{rule},
        seed_{seed} {
    for (const Indices& scope : scopes) {
      connect(scope);
    }
  }

  /// It stops as soon as the cliques have `most` cells.
  EliminationPlan plan(const Indices& hidden, double most) && {
    for (const std::size_t variable : hidden) {
      queue_.insert(costs_[variable] = rule_ == EliminationRule::topological
                                           ? Cost{static_cast<double>(queue_.size()), 0, variable}
                                           : cost(variable));
    }
    EliminationPlan result;
    while (!queue_.empty() && result.cells < most) {
      const std::size_t next = queue_.extract(queue_.begin()).value().variable;
      const Indices around{neighbours_[next].begin(), neighbours_[next].end()};
      result.order.push_back(next);
      result.cells += layout_->configurations(around) * states(next);
      if (result.cells < most) {
        eliminate(next, around);
      }
    }
    return result;
  }

 private:
  struct Cost {
    double fill;
    double cells;
    std::size_t variable;

    std::partial_ordering operator<=>(const Cost&) const = default;
  };

  [[nodiscard]] double states(std::size_t variable) const {
    return static_cast<double>(layout_->states[variable].size());
  }

  [[nodiscard]] Cost cost(std::size_t variable) const {
    if (std::cmp_greater_equal(neighbours_[variable].size(), std::ilogb(hopeless_cells))) {
      return {1e300, 1e300, variable};
    }
    const Indices around{neighbours_[variable].begin(), neighbours_[variable].end()};
    double fill = 0;
    for (std::size_t i = 0; rule_ != EliminationRule::min_weight && i < around.size(); ++i) {
      for (std::size_t j = 0; j < i; ++j) {
        if (!neighbours_[around[i]].contains(around[j])) {
          fill += rule_ == EliminationRule::min_fill ? 1 : states(around[i]) * states(around[j]);
        }
      }
    }
    const double noise = seed_ == 0 ? 1 : 1 + SplitMix64{(seed_ << 32U) + variable}.uniform();
    return {noise * fill, noise * layout_->configurations(around), variable};
  }

  /// Makes the members a clique, and returns the edges that were added.
  std::vector<std::pair<std::size_t, std::size_t>> connect(const Indices& members) {
    std::vector<std::pair<std::size_t, std::size_t>> added;
    for (std::size_t i = 0; i < members.size(); ++i) {
      for (std::size_t j = 0; j < i; ++j) {
        if (neighbours_[members[i]].insert(members[j]).second) {
          neighbours_[members[j]].insert(members[i]);
          added.emplace_back(members[i], members[j]);
        }
      }
    }
    return added;
  }

  void eliminate(std::size_t variable, const Indices& around) {
    Variables changed{around.begin(), around.end()};
    for (const std::size_t neighbour : around) {
      neighbours_[neighbour].erase(variable);
    }
    for (auto [a, b] : connect(around)) {
      if (neighbours_[b].size() < neighbours_[a].size()) {
        std::swap(a, b);
      }
      for (const std::size_t common : neighbours_[a]) {
        if (neighbours_[b].contains(common)) {
          changed.insert(common);
        }
      }
    }
    for (const std::size_t other : changed) {
      if (rule_ != EliminationRule::topological && costs_[other].variable == other &&
          queue_.erase(costs_[other]) > 0) {
        queue_.insert(costs_[other] = cost(other));
      }
    }
  }

  const Layout<>* layout_;
  std::vector<Variables> neighbours_;
  std::vector<Cost> costs_;
  std::set<Cost> queue_;
  EliminationRule rule_;
  std::uint64_t seed_;
};

/// The best of several attempts, which go on while they cost little beside the query itself.
/// `hidden` has parents before children, an order that suits grids and time series.
template <class Planner = EliminationPlanner<>>
EliminationPlan plan_elimination(const Layout<>& layout, const Graph& scopes,
                                 const Indices& hidden) {
  using enum EliminationRule;
  constexpr std::array rules{weighted_min_fill, min_fill, min_weight, topological};
  const double cells_for_an_attempt = 0x1p13 * static_cast<double>(hidden.size());
  EliminationPlan best = Planner{layout, scopes, rules[0], 0}.plan(hidden, hopeless_cells);
  for (std::size_t attempt = 1; attempt < (best.cells < hopeless_cells ? 64 : rules.size()) &&
                                static_cast<double>(attempt) * cells_for_an_attempt < best.cells;
       ++attempt) {
    const bool is_plain = attempt < rules.size();
    const double most = std::min(best.cells, hopeless_cells);
    EliminationPlan plan =
        Planner{layout, scopes, rules[is_plain ? attempt : attempt % 3], is_plain ? 0 : attempt}
            .plan(hidden, most);
    if (plan.cells < most) {
      best = std::move(plan);
    }
  }
  return best;
}

}  // namespace conjugate::network::detail
