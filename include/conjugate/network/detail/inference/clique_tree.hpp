/// \file
/// The junction tree that an elimination order defines (Koller and Friedman 2009, §10.1). Each
/// variable has a clique, which sums it out and sends the result to the clique of the next of its
/// variables to go. The root has the variables that are kept.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/network/detail/inference/elimination_order.hpp>
#include <conjugate/network/detail/layout.hpp>
#include <conjugate/network/memory_limit.hpp>

namespace conjugate::network::detail {

/// Appends a digit to each of the `offsets`: they become those of every configuration with one more
/// variable, which varies fastest.
template <class Offset>
void append_axis(std::vector<Offset>& offsets, std::size_t states, std::size_t stride) {
  const std::size_t before = offsets.size();
  offsets.resize(before * states);
  for (std::size_t i = before; i-- > 0;) {
    const std::size_t start = offsets[i];
    for (std::size_t state = 0; state < states; ++state) {
      offsets[i * states + state] = static_cast<Offset>(start + state * stride);
    }
  }
}

/// Here variables are numbered in the order in which they go, and every scope is sorted so.
template <class NumberMap = std::map<std::size_t, std::size_t>>
struct CliqueTree {
  struct Clique {
    Indices scope;
    Indices tables;
    Indices children;
  };

  /// The part of a variable's table in which the observed variables have their states.
  struct Slice {
    std::size_t owner;
    Indices scope;
    std::vector<std::uint32_t> offsets;  // of its cells, from the first of them
  };

  Indices variables;  // their numbers in the network
  Indices states;
  std::vector<Slice> tables;
  std::vector<Clique> cliques;

  /// For the tables of `owners`, whose variables are observed unless they are in `order` or `kept`.
  CliqueTree(const Layout<>& layout, const Indices& owners, const Indices& order,
             const Indices& kept)
      : variables{order}, cliques(order.size() + 1) {
    variables.insert(variables.end(), kept.begin(), kept.end());
    NumberMap numbers;
    for (const std::size_t variable : variables) {
      numbers.emplace(variable, states.size());
      if (states.size() >= order.size()) {
        cliques.back().scope.push_back(states.size());
      }
      states.push_back(layout.states[variable].size());
    }
    for (const std::size_t owner : owners) {
      tables.push_back(slice(layout, owner, numbers));
      absorb(tables.back().scope).tables.push_back(tables.size() - 1);
    }
    for (std::size_t k = 0; k < root(); ++k) {
      absorb(separator(k)).children.push_back(k);
    }
  }

  [[nodiscard]] std::size_t root() const noexcept { return cliques.size() - 1; }

  /// The scope of the message that a clique sends.
  [[nodiscard]] Indices separator(std::size_t k) const {
    return {cliques[k].scope.begin() + (k == root() ? 0 : 1), cliques[k].scope.end()};
  }

  [[nodiscard]] double cells(const Indices& scope) const {
    double product = 1;
    for (const std::size_t variable : scope) {
      product = std::min(product * static_cast<double>(states[variable]), 1e300);
    }
    return product;
  }

  /// The memory of the messages, which is all that is stored of the cliques. So that time is
  /// bounded too, a cell of a clique counts as at least a quarter of a byte.
  [[nodiscard]] double bytes(std::size_t for_a_cell) const {
    double total = 0;
    for (std::size_t k = 0; k < cliques.size(); ++k) {
      total += std::max(static_cast<double>(for_a_cell) * cells(separator(k)),
                        cells(cliques[k].scope) / 4);
    }
    return total;
  }

 private:
  [[nodiscard]] Slice slice(const Layout<>& layout, std::size_t owner,
                            const NumberMap& numbers) const {
    NumberMap strides;
    std::size_t stride = layout.cells(owner);
    for (const std::size_t member : layout.family(owner)) {
      stride /= layout.states[member].size();
      if (const auto number = numbers.find(member); number != numbers.end()) {
        strides.emplace(number->second, stride);
      }
    }
    Slice result{owner, {}, {0}};
    for (const auto& [variable, step] : strides) {
      result.scope.push_back(variable);
      append_axis(result.offsets, states[variable], step);
    }
    return result;
  }

  /// The clique that takes a factor, which now has all of its scope.
  Clique& absorb(const Indices& scope) {
    Clique& clique = cliques[scope.empty() ? root() : std::min(scope.front(), root())];
    Indices both;
    std::set_union(clique.scope.begin(), clique.scope.end(), scope.begin(), scope.end(),
                   std::back_inserter(both));
    clique.scope = std::move(both);
    return clique;
  }
};

template <class = void>
void require_memory(std::string_view context, double bytes, MemoryLimit limit) {
  if (bytes > limit.bytes()) {
    refuse(context, "exact inference would need ", to_text(std::ceil(bytes)),
           " bytes, but the limit is ", to_text(limit.bytes()), ": pass a greater MemoryLimit");
  }
}

/// A good order in which to sum `hidden` out of the tables of `owners`. The variables of those
/// that are neither hidden nor `kept` are observed.
template <class = void>
Indices elimination_order(std::string_view context, const Layout<>& layout, const Indices& owners,
                          const Indices& hidden, const Indices& kept) {
  std::vector<bool> is_observed(layout.size(), true);
  for (const Indices* list : {&hidden, &kept}) {
    for (const std::size_t variable : *list) {
      is_observed[variable] = layout.states[variable].size() == 1;
    }
  }
  Graph scopes;
  for (const std::size_t owner : owners) {
    std::erase_if(scopes.emplace_back(layout.family(owner)),
                  [&](std::size_t i) -> bool { return is_observed[i]; });
  }
  EliminationPlan plan = plan_elimination(layout, scopes, hidden);
  refuse_if(plan.cells >= hopeless_cells, context,
            "exact inference would need cliques of over 1e12 cells, which is past any limit");
  return std::move(plan.order);
}

}  // namespace conjugate::network::detail
