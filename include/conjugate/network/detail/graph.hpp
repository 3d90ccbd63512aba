/// \file
/// Algorithms on a directed graph, held as a list of parents for each numbered variable.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/network/detail/names.hpp>

namespace conjugate::network::detail {

using Graph = std::vector<Indices>;

template <class = void>
Graph reversed(const Graph& parents) {
  Graph children(parents.size());
  for (std::size_t child = 0; child < parents.size(); ++child) {
    for (const std::size_t parent : parents[child]) {
      children[parent].push_back(child);
    }
  }
  return children;
}

/// Parents before children (Kahn 1962). Variables on a cycle, and their descendants, are left out.
/// `choose(n)` picks the next among the n variables whose parents are all placed.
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

template <class = void>
Indices topological_order(const Graph& parents) {
  return topological_order(parents, [](std::size_t /*ready*/) -> std::size_t { return 0; });
}

/// Marks the variables in `from`, and their ancestors.
template <class = void>
std::vector<bool> ancestral_set(const Graph& parents, Indices from) {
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

/// The ancestors of every variable of an acyclic graph, as rows of bits.
template <class = void>
class Ancestors {
 public:
  explicit Ancestors(const Graph& parents)
      : width_{parents.size() / 64 + 1}, bits_(parents.size() * width_) {
    for (const std::size_t child : topological_order(parents)) {
      for (const std::size_t parent : parents[child]) {
        bits_[child * width_ + parent / 64] |= std::uint64_t{1} << (parent % 64);
        for (std::size_t word = 0; word < width_; ++word) {
          bits_[child * width_ + word] |= bits_[parent * width_ + word];
        }
      }
    }
  }

  [[nodiscard]] bool has_path(std::size_t from, std::size_t to) const {
    return (bits_[to * width_ + from / 64] >> (from % 64) & 1U) != 0;
  }

 private:
  std::size_t width_;
  std::vector<std::uint64_t> bits_;
};

/// The variables of one cycle, each a parent of the next; none if there is no cycle.
template <class = void>
Indices find_cycle(const Graph& parents) {
  std::vector<bool> ordered(parents.size());
  for (const std::size_t i : topological_order(parents)) {
    ordered[i] = true;
  }
  // Each unordered variable has an unordered parent, so following those must close a cycle.
  Indices child(parents.size(), parents.size());  // from which each was reached
  std::size_t next = index_of(ordered, false);
  for (std::vector<bool> visited(parents.size()); next < parents.size() && !visited[next];) {
    visited[next] = true;
    const std::size_t parent =
        *std::ranges::find_if(parents[next], [&](std::size_t i) -> bool { return !ordered[i]; });
    child[parent] = std::exchange(next, parent);
  }
  Indices cycle;
  while (next < parents.size() && (cycle.empty() || cycle.back() != next)) {
    cycle.push_back(child[cycle.empty() ? next : cycle.back()]);
  }
  return cycle;
}

template <class = void>
void require_no_cycle(std::string_view context, const Names<>& variables, const Indices& cycle) {
  if (!cycle.empty()) {
    refuse(context, "the arcs form a cycle: ", listed(variables.at(cycle), " -> "), " -> ",
           in_quotes(variables[cycle[0]]));
  }
}

}  // namespace conjugate::network::detail
