/// \file
/// The shape of a network's tables. A table has a row for each configuration of the parents, the
/// last parent varying fastest, and in each row a cell for each state.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <conjugate/network/dag.hpp>
#include <conjugate/network/detail/graph.hpp>
#include <conjugate/network/detail/limits.hpp>
#include <conjugate/network/evidence.hpp>
#include <conjugate/network/names.hpp>

namespace conjugate::network::detail {

struct Layout {
  Names variables;
  std::vector<Names> states;
  Graph parents;

  [[nodiscard]] std::size_t size() const noexcept { return variables.size(); }

  /// The parents, and then the variable itself.
  [[nodiscard]] Indices family(std::size_t variable) const {
    Indices members = parents[variable];
    members.push_back(variable);
    return members;
  }

  /// It stops short of overflow, so that it can be compared with any limit.
  [[nodiscard]] double configurations(const Indices& members) const {
    double product = 1;
    for (const std::size_t member : members) {
      product = std::min(product * static_cast<double>(states[member].size()), 1e300);
    }
    return product;
  }

  /// The size of a variable's table, once `require_small` has passed.
  [[nodiscard]] std::size_t cells(std::size_t variable) const {
    return static_cast<std::size_t>(configurations(family(variable)));
  }

  void require_small(std::string_view context) const {
    double total = 0;
    for (std::size_t i = 0; i < size(); ++i) {
      total += configurations(family(i));
      if (total > most_cells) {
        require_at_most(context,
                        "with " + in_quotes(variables[i]) + ", the number of cells in the tables",
                        total, most_cells);
      }
    }
  }

  /// The numbers of a variable's parents.
  template <TextRange Range>
  [[nodiscard]] Indices find_parents(std::string_view context, const Range& names) const {
    Indices found;
    const Names distinct{context, "parent", names};
    for (const std::string& parent : distinct.list()) {
      found.push_back(variables.variable(context, parent));
    }
    return found;
  }

  void require_acyclic(std::string_view context) const {
    if (const Indices cycle = find_cycle(parents); !cycle.empty()) {
      refuse(context, describe_cycle(variables, cycle));
    }
  }

  /// The first cell of the row for `given`, which has a state for each parent and no other.
  [[nodiscard]] std::size_t row_start(std::string_view context, std::size_t variable,
                                      const Evidence& given) const {
    for (const auto& [name, state] : given) {
      if (!contains(parents[variable], variables.variable(context, name))) {
        refuse(context, in_quotes(name), " is not a parent of ", in_quotes(variables[variable]));
      }
    }
    std::size_t row = 0;
    for (const std::size_t parent : parents[variable]) {
      const auto finding = std::ranges::find_if(
          given, [&](const auto& entry) -> bool { return entry.first == variables[parent]; });
      if (finding == given.end()) {
        refuse(context, "a row of ", in_quotes(variables[variable]),
               " needs the state of its parent ", in_quotes(variables[parent]));
      }
      row = row * states[parent].size() +
            states[parent].state(context, variables[parent], finding->second);
    }
    return row * states[variable].size();
  }

  /// The states of the parents in a row.
  [[nodiscard]] std::vector<std::string_view> row_states(std::size_t variable,
                                                         std::size_t row) const {
    std::vector<std::string_view> names(parents[variable].size());
    for (std::size_t i = names.size(); i-- > 0;) {
      const Names& own = states[parents[variable][i]];
      names[i] = own[row % own.size()];
      row /= own.size();
    }
    return names;
  }

  [[nodiscard]] Dag dag() const { return {variables.list(), named_arcs(variables, parents)}; }
};

}  // namespace conjugate::network::detail
