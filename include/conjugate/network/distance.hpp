/// \file
/// How far apart two structures are, among those that data can tell apart.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string_view>
#include <utility>

#include <conjugate/core/checks.hpp>
#include <conjugate/network/dag.hpp>
#include <conjugate/network/detail/graph.hpp>

namespace conjugate::network {
namespace detail {

/// For each variable, the parents whose arcs point the same way in every equivalent graph
/// (Chickering 1995, "A transformational characterization of equivalent Bayesian network
/// structures").
inline Graph compelled_parents(const Graph& parents) {
  const Indices order = topological_order(parents);
  Indices position(order.size());
  for (std::size_t i = 0; i < order.size(); ++i) {
    position[order[i]] = i;
  }
  Graph compelled(parents.size());
  for (const std::size_t child : order) {
    const Indices& own = parents[child];
    if (own.empty()) {
      continue;
    }
    const std::size_t last =
        std::ranges::max(own, {}, [&](std::size_t i) -> std::size_t { return position[i]; });
    const bool continues_a_chain = std::ranges::any_of(
        compelled[last], [&](std::size_t i) -> bool { return !contains(own, i); });
    const bool is_collider = std::ranges::any_of(
        own, [&](std::size_t i) -> bool { return i != last && !contains(parents[last], i); });
    compelled[child] = continues_a_chain || is_collider ? own : compelled[last];
  }
  return compelled;
}

/// For each adjacent pair, in alphabetical order: 1 or −1 for a compelled direction, else 0.
using Pattern = std::map<std::pair<std::string_view, std::string_view>, int>;

inline Pattern pattern(const Dag& dag) {
  const Names& names = DagAccess::variables(dag);
  Pattern edges;
  const auto mark = [&](const Graph& parents, int direction) -> void {
    for (std::size_t child = 0; child < parents.size(); ++child) {
      for (const std::size_t parent : parents[child]) {
        edges[std::minmax(names[parent], names[child])] =
            names[parent] < names[child] ? direction : -direction;
      }
    }
  };
  mark(DagAccess::parents(dag), 0);
  mark(compelled_parents(DagAccess::parents(dag)), 1);
  return edges;
}

}  // namespace detail

/// The structural Hamming distance (Tsamardinos, Brown and Aliferis 2006): the number of pairs of
/// variables on which the two equivalence classes differ, in an edge or in its direction.
[[nodiscard]] inline std::int64_t structural_distance(const Dag& a, const Dag& b) {
  constexpr std::string_view context = "structural_distance";
  detail::check_size("the second graph's size", b.size(), a.size()).require(context);
  for (const std::string& variable : b.variables()) {
    static_cast<void>(detail::DagAccess::variables(a).variable(context, variable));
  }
  detail::Pattern unmatched = detail::pattern(a);
  std::int64_t distance = 0;
  for (const auto& [pair, direction] : detail::pattern(b)) {
    const auto same_pair = unmatched.extract(pair);
    distance += same_pair && same_pair.mapped() == direction ? 0 : 1;
  }
  return distance + std::ssize(unmatched);
}

}  // namespace conjugate::network
