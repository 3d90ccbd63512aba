/// \file
/// The order in which a query sums out its variables, which decides its cost.
#pragma once

#include <algorithm>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <set>
#include <utility>
#include <vector>

#include <conjugate/network/detail/layout.hpp>
#include <conjugate/network/detail/limits.hpp>

namespace conjugate::network::detail {

struct EliminationPlan {
  Indices order;
  double largest = 0;   // cells of the largest factor
  double products = 0;  // cells visited in all

  [[nodiscard]] bool is_feasible() const noexcept {
    return largest <= max_cells && products <= max_query_products;
  }
};

/// The greedy heuristics (Kjærulff 1990): eliminate the variable that adds the fewest fill-in
/// edges, or the one that leaves the smallest factor. The third keeps the order that is given.
enum class EliminationRule : std::uint8_t { min_fill, min_weight, topological };

/// Simulates elimination on the moral graph. Every variable has at least two states.
template <class = void>
class EliminationPlanner {
 public:
  EliminationPlanner(const Layout<>& layout, const Graph& scopes, EliminationRule rule)
      : layout_{&layout}, neighbours_(layout.size()), costs_(layout.size()), rule_{rule} {
    for (const Indices& scope : scopes) {
      connect(scope);
    }
  }

  /// It stops as soon as the plan is infeasible.
  EliminationPlan plan(const Indices& hidden) && {
    for (const std::size_t variable : hidden) {
      queue_.insert(costs_[variable] = rule_ == EliminationRule::topological
                                           ? Cost{static_cast<double>(queue_.size()), 0, variable}
                                           : cost(variable));
    }
    EliminationPlan result;
    while (!queue_.empty() && result.is_feasible()) {
      const std::size_t next = queue_.extract(queue_.begin()).value().variable;
      const Indices around{neighbours_[next].begin(), neighbours_[next].end()};
      const double cells = layout_->configurations(around);
      result.order.push_back(next);
      result.largest = std::max(result.largest, cells);
      result.products += cells * static_cast<double>(layout_->states[next].size());
      if (result.is_feasible()) {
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

  [[nodiscard]] Cost cost(std::size_t variable) const {
    constexpr std::size_t too_many = 25;  // 2^25 cells are past the limit
    if (neighbours_[variable].size() >= too_many) {
      return {2 * max_cells, 2 * max_cells, variable};
    }
    const Indices around{neighbours_[variable].begin(), neighbours_[variable].end()};
    double fill = 0;
    for (std::size_t i = 0; rule_ == EliminationRule::min_fill && i < around.size(); ++i) {
      for (std::size_t j = 0; j < i; ++j) {
        fill += neighbours_[around[i]].contains(around[j]) ? 0 : 1;
      }
    }
    return {fill, layout_->configurations(around), variable};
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
    std::set<std::size_t> changed{around.begin(), around.end()};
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
  std::vector<std::set<std::size_t>> neighbours_;
  std::vector<Cost> costs_;
  std::set<Cost> queue_;
  EliminationRule rule_;
};

/// The later rules are tried only while the plan is costly. `hidden` has parents before children,
/// which suits grids and time series.
template <class = void>
EliminationPlan plan_elimination(const Layout<>& layout, const Graph& scopes,
                                 const Indices& hidden) {
  using enum EliminationRule;
  EliminationPlan best = EliminationPlanner<>{layout, scopes, min_fill}.plan(hidden);
  for (const EliminationRule rule : {min_weight, topological}) {
    if (best.products >= 0x1p20) {
      EliminationPlan plan = EliminationPlanner<>{layout, scopes, rule}.plan(hidden);
      if (plan.is_feasible() && (!best.is_feasible() || plan.products < best.products)) {
        best = std::move(plan);
      }
    }
  }
  return best;
}

}  // namespace conjugate::network::detail
