/// \file
/// The shape of a network's conditional probability tables. A table has a row for each
/// configuration of the parents, the last parent varying fastest, and in each row a cell for each
/// state.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/core/checks.hpp>
#include <conjugate/detail/support/double_double.hpp>
#include <conjugate/network/dag.hpp>
#include <conjugate/network/detail/graph.hpp>
#include <conjugate/network/detail/limits.hpp>
#include <conjugate/network/detail/names.hpp>
#include <conjugate/network/evidence.hpp>

namespace conjugate::network::detail {

template <class = void>
struct Layout {
  Names<> variables;
  std::vector<Names<>> states;
  Graph parents;

  [[nodiscard]] std::size_t size() const noexcept { return variables.size(); }

  /// The parents, and then the variable itself.
  [[nodiscard]] Indices family(std::size_t variable) const {
    Indices members = parents[variable];
    members.push_back(variable);
    return members;
  }

  /// The product of the numbers of states, capped at 1e300 so that it cannot overflow.
  [[nodiscard]] double configurations(const Indices& members) const {
    double product = 1;
    for (const std::size_t member : members) {
      product = std::min(product * static_cast<double>(states[member].size()), 1e300);
    }
    return product;
  }

  /// The size of a variable's table, which must be within the limit.
  [[nodiscard]] std::size_t cells(std::size_t variable) const {
    return static_cast<std::size_t>(configurations(family(variable)));
  }

  /// The cell of a variable's table in which every variable i is in the state `codes[i]`.
  [[nodiscard]] std::size_t cell_at(std::size_t variable, const Indices& codes) const {
    std::size_t row = 0;
    for (const std::size_t parent : parents[variable]) {
      row = row * states[parent].size() + codes[parent];
    }
    return row * states[variable].size() + codes[variable];
  }

  void require_cells(std::string_view context, std::size_t variable, std::size_t given) const {
    if (given != cells(variable)) {
      refuse<ErrorKind::size>(context, "the table of ", in_quotes(variables[variable]), " has ",
                              given, " numbers, but it must have ", cells(variable));
    }
  }

  /// The numbers of a variable's parents.
  template <class Range>
  [[nodiscard]] Indices find_parents(std::string_view context, const Range& names) const {
    return variables.variables(context, Names<>{context, "parent", names}.list());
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
          given, [&](const std::pair<const std::string, std::string>& entry) -> bool {
            return entry.first == variables[parent];
          });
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
      const Names<>& own = states[parents[variable][i]];
      names[i] = own[row % own.size()];
      row /= own.size();
    }
    return names;
  }

  [[nodiscard]] Dag dag() const { return named_graph(variables.list(), variables, parents); }
};

/// The layout of `Node`s, or of anything else with a `variable`, its `states` and its `parents`.
template <class Family>
Layout<> layout_of(std::string_view context, const std::vector<Family>& families) {
  Layout<> layout;
  for (const Family& family : families) {
    if (!layout.variables.add(family.variable)) {
      refuse(context, "the variable ", in_quotes(family.variable), " is named twice");
    }
    require_few_states(context, family.variable, family.states.size());
    layout.states.emplace_back(context, "state", family.states);
  }
  for (const Family& family : families) {
    layout.parents.push_back(layout.find_parents(context, family.parents));
  }
  require_no_cycle(context, layout.variables, find_cycle(layout.parents));
  double total = 0;
  for (std::size_t i = 0; i < layout.size(); ++i) {
    total += layout.configurations(layout.family(i));
    require_at_most(
        context, "with " + in_quotes(layout.variables[i]) + ", the number of cells in the tables",
        total, max_cells);
  }
  return layout;
}

/// Divides a row of `width` probabilities by its sum, which may miss 1 by 0.01. A row that is right
/// but for rounding is left as it is. `context()` is called only for an error.
template <std::invocable Context>
void normalize_row(double* row, std::size_t width, Context context) {
  DoubleDouble<double> total;
  for (std::size_t i = 0; i < width; ++i) {
    if (const Status status = check_nonnegative(row[i]); !status) {
      status.in("probability").at(static_cast<std::int64_t>(i)).require(context());
    }
    total += std::min(row[i], 1e300);
  }
  const double sum = total.value();
  if (std::abs(sum - 1) > 0.0100001) {
    Status{sum, "it must be 1"}.in("the sum of the probabilities").require(context());
  }
  for (std::size_t i = 0; i < width && std::abs(sum - 1) > 4 * epsilon<double>; ++i) {
    row[i] /= sum;
  }
}

}  // namespace conjugate::network::detail
