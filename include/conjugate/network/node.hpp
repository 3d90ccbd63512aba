/// \file
/// One variable of a network as a user writes it down, and the checks on a list of them.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <conjugate/core/checks.hpp>
#include <conjugate/detail/support/double_double.hpp>
#include <conjugate/network/detail/layout.hpp>

namespace conjugate::network {

/// A variable and its conditional probabilities: a row for each configuration of the parents, the
/// last parent varying fastest, and in each row a probability for each state.
struct Node {
  static constexpr std::string_view name = "Node";
  std::string variable;
  std::vector<std::string> states;
  std::vector<std::string> parents = {};
  std::vector<double> probabilities;

  [[nodiscard]] Fields<Field<"variable", std::string>, Field<"states", std::vector<std::string>>,
                       Field<"parents", std::vector<std::string>>,
                       Field<"probabilities", std::vector<double>>>
  fields() const {
    return {variable, states, parents, probabilities};
  }
};

namespace detail {

/// Divides a row by its sum, which may miss 1 by as much as 0.33 + 0.33 + 0.33 does. A row that is
/// right but for rounding keeps its bits. `context()` is called only for an error.
template <std::invocable Context>
void normalize_row(std::span<double> row, Context context) {
  DoubleDouble<double> total;
  for (std::size_t i = 0; i < row.size(); ++i) {
    if (const Status status = check_nonnegative(row[i]); !status) {
      status.in("probability").at(static_cast<std::int64_t>(i)).require(context());
    }
    total += std::min(row[i], 1e300);
  }
  const double sum = total.value();
  if (std::abs(sum - 1) > 0.0100001) {
    Status{sum, "it must be 1"}.in("the sum of the probabilities").require(context());
  }
  if (std::abs(sum - 1) > 4 * epsilon<double>) {
    for (double& probability : row) {
      probability /= sum;
    }
  }
}

/// The layout of `Node`s, or of anything else with a `variable`, its `states` and its `parents`.
template <class Family>
Layout layout_of(std::string_view context, const std::vector<Family>& families) {
  Layout layout;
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
  layout.require_acyclic(context);
  layout.require_small(context);
  return layout;
}

inline void require_cells(std::string_view context, const Layout& layout, std::size_t variable,
                          std::size_t given) {
  if (given != layout.cells(variable)) {
    refuse(ErrorKind::size, context, "the table of ", in_quotes(layout.variables[variable]),
           " has ", count_text(given), " numbers, but it must have ",
           count_text(layout.cells(variable)));
  }
}

}  // namespace detail
}  // namespace conjugate::network
