/// \file
/// The distance between the Markov equivalence classes of two graphs.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include <conjugate/core/checks.hpp>
#include <conjugate/network/dag.hpp>
#include <conjugate/network/detail/graph.hpp>

namespace conjugate::network {
namespace detail {

/// For each variable, the parents whose arcs are compelled: they have the same direction in every
/// equivalent graph (Chickering 1995).
template <class = void>
Graph compelled_parents(const Graph& parents) {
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

}  // namespace detail

/// The structural Hamming distance (Tsamardinos, Brown and Aliferis 2006): the number of pairs of
/// variables on which the two equivalence classes differ, in an edge or in its direction.
template <class = void>
[[nodiscard]] std::int64_t structural_distance(const Dag& a, const Dag& b) {
  constexpr std::string_view context = "structural_distance";
  detail::check_size("the second graph's size", b.size(), a.size()).require(context);
  for (const std::string& variable : b.variables()) {
    static_cast<void>(detail::Access::variables(a).variable(context, variable));
  }
  using detail::contains;
  const detail::Graph& first = detail::Access::parents(a);
  const detail::Graph second = detail::Access::parents(Dag{a.variables(), b.arcs()});
  const detail::Graph first_compelled = detail::compelled_parents(first);
  const detail::Graph second_compelled = detail::compelled_parents(second);
  std::int64_t distance = 0;
  for (std::size_t child = 0; child < first.size(); ++child) {
    for (const std::size_t parent : first[child]) {
      const bool agrees =
          (contains(second[child], parent) || contains(second[parent], child)) &&
          contains(first_compelled[child], parent) == contains(second_compelled[child], parent) &&
          !contains(second_compelled[parent], child);
      distance += agrees ? 0 : 1;
    }
    for (const std::size_t parent : second[child]) {
      distance += contains(first[child], parent) || contains(first[parent], child) ? 0 : 1;
    }
  }
  return distance;
}

}  // namespace conjugate::network
