/// \file
/// A table compressed for a search, which counts it thousands of times.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <conjugate/network/detail/scores/grouping.hpp>
#include <conjugate/network/table.hpp>

namespace conjugate::network::detail {

/// Equal rows are kept once, with a weight. Variables are numbered by name, so that nothing
/// depends on the order of the columns.
template <class = void>
struct DistinctRows {
  static constexpr std::uint8_t max_weight = 127;

  Names<> variables;
  Indices states;  // how many each variable has
  std::vector<std::vector<Code>> codes;
  std::vector<std::uint8_t> weights;

  explicit DistinctRows(const Table& table) {
    const Names<>& names = Access::variables(table);
    const std::vector<Column<>>& columns = Access::columns(table);
    Grouping<> equal{static_cast<std::size_t>(table.size())};
    for (const Column<>& column : columns) {
      equal.refine(column.codes, column.states.size());
    }
    Indices kept;
    Indices entries(equal.size());  // 1 more than the place of each group's latest entry, or 0
    for (std::size_t row = 0; row < equal.groups().size(); ++row) {
      std::size_t& entry = entries[equal.groups()[row]];
      if (entry == 0 || weights[entry - 1] == max_weight) {
        kept.push_back(row);
        weights.push_back(0);
        entry = kept.size();
      }
      ++weights[entry - 1];
    }
    for (const std::size_t i : names.alphabetical()) {
      variables.add(names[i]);
      states.push_back(std::max<std::size_t>(columns[i].states.size(), 1));
      std::ranges::transform(kept, codes.emplace_back(kept.size()).begin(),
                             [&](std::size_t row) -> Code { return columns[i].codes[row]; });
    }
  }

  void refine(Grouping<>& grouping, std::size_t variable) const {
    grouping.refine(codes[variable], states[variable]);
  }

  [[nodiscard]] Grouping<> grouped_by(const Indices& set) const {
    Grouping<> grouping{weights.size()};
    for (const std::size_t variable : set) {
      refine(grouping, variable);
    }
    return grouping;
  }

  /// The number of the table's rows in each group.
  [[nodiscard]] std::vector<std::uint32_t> sizes(const Grouping<>& grouping) const {
    std::vector<std::uint32_t> totals(grouping.size());
    for (std::size_t row = 0; row < weights.size(); ++row) {
      totals[grouping.groups()[row]] += weights[row];
    }
    return totals;
  }

  [[nodiscard]] double configurations(const Indices& set) const {
    double product = 1;
    for (const std::size_t variable : set) {
      product = std::min(product * static_cast<double>(states[variable]), 1e300);
    }
    return product;
  }
};

}  // namespace conjugate::network::detail
