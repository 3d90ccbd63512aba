/// \file
/// Walks on a directed graph, which is a list of parents for each numbered variable.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include <conjugate/network/names.hpp>

namespace conjugate::network::detail {

using Graph = std::vector<Indices>;

inline bool contains(const Indices& indices, std::size_t index) {
  return std::ranges::find(indices, index) != indices.end();
}

inline Graph reversed(const Graph& parents) {
  Graph children(parents.size());
  for (std::size_t child = 0; child < parents.size(); ++child) {
    for (const std::size_t parent : parents[child]) {
      children[parent].push_back(child);
    }
  }
  return children;
}

/// Parents before children (Kahn 1962). It leaves out whatever is on a cycle or below one.
/// `choose(n)` picks the next among the n variables that are ready.
template <std::invocable<std::size_t> Choose>
Indices topological_order(const Graph& parents, Choose choose) {
  const Graph children = reversed(parents);
  Indices order;
  Indices waiting(parents.size());
  for (std::size_t i = 0; i < parents.size(); ++i) {
    waiting[i] = parents[i].size();
    if (waiting[i] == 0) {
      order.push_back(i);
    }
  }
  for (std::size_t done = 0; done < order.size(); ++done) {
    std::swap(order[done], order[done + choose(order.size() - done)]);
    for (const std::size_t child : children[order[done]]) {
      if (--waiting[child] == 0) {
        order.push_back(child);
      }
    }
  }
  return order;
}

inline Indices topological_order(const Graph& parents) {
  return topological_order(parents, [](std::size_t /*ready*/) -> std::size_t { return 0; });
}

/// Marks the variables in `from`, and their ancestors.
inline std::vector<bool> ancestral_set(const Graph& parents, Indices from) {
  std::vector<bool> reached(parents.size());
  while (!from.empty()) {
    const std::size_t next = from.back();
    from.pop_back();
    if (!reached[next]) {
      reached[next] = true;
      from.insert(from.end(), parents[next].begin(), parents[next].end());
    }
  }
  return reached;
}

/// The variables of one cycle, each a parent of the next; none if there is no cycle.
inline Indices find_cycle(const Graph& parents) {
  std::vector<bool> ordered(parents.size());
  for (const std::size_t i : topological_order(parents)) {
    ordered[i] = true;
  }
  // Whatever is left out has a parent that is left out, so a walk upward comes round.
  Indices walk;
  std::vector<bool> visited(parents.size());
  auto next = static_cast<std::size_t>(std::ranges::find(ordered, false) - ordered.begin());
  while (next < parents.size() && !visited[next]) {
    visited[next] = true;
    walk.push_back(next);
    next = *std::ranges::find_if(parents[next], [&](std::size_t i) -> bool { return !ordered[i]; });
  }
  walk.erase(walk.begin(), std::ranges::find(walk, next));
  std::ranges::reverse(walk);
  return walk;
}

inline std::string describe_cycle(const Names& variables, const Indices& cycle) {
  constexpr std::size_t shown = 8;
  std::string text = "the arcs form a cycle: ";
  for (std::size_t i = 0; i < std::min(cycle.size(), shown); ++i) {
    text.append(in_quotes(variables[cycle[i]])).append(" -> ");
  }
  return text.append(cycle.size() > shown ? "... -> " : "").append(in_quotes(variables[cycle[0]]));
}

}  // namespace conjugate::network::detail
