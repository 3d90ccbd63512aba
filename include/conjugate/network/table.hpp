/// \file
/// Observations of discrete variables, whose states are text.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/distributions/detail/points.hpp>
#include <conjugate/network/detail/column.hpp>
#include <conjugate/network/detail/limits.hpp>
#include <conjugate/network/names.hpp>

namespace conjugate::network {
namespace detail {

template <TextRange Range>
Names declared_states(std::string_view context, std::string_view variable, Range&& states) {
  Names names{context, "state", states};
  if (names.size() == 0) {
    refuse(context, in_quotes(variable), " needs at least one state");
  }
  require_few_states(context, variable, names.size());
  return names;
}

struct TableAccess;

}  // namespace detail

/// A column for each variable, and a row for each observation. A member that throws leaves the
/// table as it was.
class Table {
 public:
  template <TextRange Range>
  explicit Table(Range&& variables)
      : variables_{context, "column", variables}, columns_(variables_.size()) {
    if (columns_.empty()) {
      detail::refuse(context, "there must be at least one column");
    }
  }

  explicit Table(std::initializer_list<Text> variables) : Table(std::ranges::subrange(variables)) {}

  /// Fixes a variable's states and their order. They count whether or not they occur, and any
  /// other is an error. Without this, a variable's states are those found in its column.
  template <TextRange Range = std::initializer_list<Text>>
  void declare_states(std::string_view variable, Range&& states) {
    detail::Column& column = columns_[variables_.variable(context, variable)];
    detail::Names declared = detail::declared_states(context, variable, states);
    std::vector<bool> occurs(column.states.size());
    for (const detail::Code code : column.codes) {
      if (code != detail::missing_cell) {
        occurs[code] = true;
      }
    }
    std::vector<detail::Code> recoded(occurs.size());
    for (std::size_t code = 0; code < occurs.size(); ++code) {
      recoded[code] = static_cast<detail::Code>(
          occurs[code] ? declared.state(context, variable, column.states[code]) : 0);
    }
    const auto empty = static_cast<detail::Code>(declared.find("").value_or(detail::missing_cell));
    for (detail::Code& code : column.codes) {
      code = code == detail::missing_cell ? empty : recoded[code];
    }
    column.states = std::move(declared);
    column.is_declared = true;
    column.has_missing = column.has_missing && empty == detail::missing_cell;
  }

  /// One state for each column, in their order. White space around it is dropped, and an empty
  /// cell is missing, unless a state was declared with just that text.
  template <TextRange Range = std::initializer_list<Text>>
  void add_row(Range&& states) {
    require_room(context, static_cast<double>(size() + 1), columns_.size());
    std::vector<detail::Code> codes;
    codes.reserve(columns_.size());
    std::vector<std::pair<std::size_t, detail::Names::Entry>> unseen;
    std::size_t given = 0;
    for (const auto& state : states) {
      if (given < columns_.size()) {
        codes.push_back(read_cell(given, state, unseen));
      }
      ++given;
    }
    if (given != columns_.size()) {
      detail::refuse(detail::ErrorKind::size, next_row(), "it has ", detail::count_text(given),
                     " values, but there are ", detail::count_text(columns_.size()), " columns");
    }
    for (detail::Column& column : columns_) {
      detail::make_room(column.codes, column.codes.size() + 1);
    }
    for (auto& [i, state] : unseen) {
      columns_[i].states.add(std::move(state));
    }
    for (std::size_t i = 0; i < given; ++i) {
      columns_[i].codes.push_back(codes[i]);
      columns_[i].has_missing = columns_[i].has_missing || codes[i] == detail::missing_cell;
    }
  }

  /// The number of rows.
  [[nodiscard]] std::int64_t size() const noexcept {
    return columns_.empty() ? 0 : std::ssize(columns_.front().codes);
  }

  [[nodiscard]] std::vector<std::string> variables() const { return variables_.list(); }

  /// As declared, or else in the order of their first rows.
  [[nodiscard]] std::vector<std::string> states(std::string_view variable) const {
    return columns_[variables_.variable(context, variable)].states.list();
  }

  /// A missing cell is empty.
  template <std::integral Index>
  [[nodiscard]] std::vector<std::string> row(Index index) const {
    const auto i = static_cast<std::size_t>(detail::require_index(context, index, size()));
    std::vector<std::string> states;
    states.reserve(columns_.size());
    for (const detail::Column& column : columns_) {
      const detail::Code code = column.codes[i];
      states.push_back(code == detail::missing_cell ? "" : column.states[code]);
    }
    return states;
  }

 private:
  friend detail::TableAccess;
  static constexpr std::string_view context = "Table";

  static void require_room(std::string_view caller, double rows, std::size_t columns) {
    detail::require_at_most(caller, "the number of values in the table",
                            rows * static_cast<double>(columns), detail::most_table_values);
  }

  [[nodiscard]] std::string next_row() const { return "Table: row " + std::to_string(size()); }

  /// The code of a cell in column i. A new state is made ready in `unseen`, but not yet added.
  detail::Code read_cell(std::size_t i, std::string_view cell,
                         std::vector<std::pair<std::size_t, detail::Names::Entry>>& unseen) {
    detail::Names& known = columns_[i].states;
    const std::string_view state = detail::trimmed(cell);
    std::optional<std::size_t> code = known.find(cell);
    code = code || state.size() == cell.size() ? code : known.find(state);
    if (code || state.empty()) {
      return static_cast<detail::Code>(code.value_or(detail::missing_cell));
    }
    if (columns_[i].is_declared) {
      static_cast<void>(known.state(next_row(), variables_[i], state));
    }
    detail::require_few_states(next_row(), variables_[i], known.size() + 1);
    unseen.emplace_back(i, known.prepare(state));
    return static_cast<detail::Code>(known.size());
  }

  detail::Names variables_;
  std::vector<detail::Column> columns_;
};

namespace detail {

struct TableAccess {
  static const Names& variables(const Table& table) noexcept { return table.variables_; }
  static const std::vector<Column>& columns(const Table& table) noexcept { return table.columns_; }

  static const Column& column(std::string_view context, const Table& table,
                              std::string_view variable) {
    if (const auto place = table.variables_.find(variable)) {
      return table.columns_[*place];
    }
    refuse(context, "the table has no column ", in_quotes(variable));
  }

  /// Makes room for so many rows, whose codes the caller then sets.
  static std::vector<Column>& resize(std::string_view context, Table& table, std::int64_t rows) {
    Table::require_room(context, static_cast<double>(rows), table.columns_.size());
    for (Column& column : table.columns_) {
      column.codes.resize(static_cast<std::size_t>(rows));
    }
    return table.columns_;
  }
};

/// A table, be it const or not.
template <class T>
concept AnyTable = std::same_as<std::remove_cvref_t<T>, Table>;

}  // namespace detail
}  // namespace conjugate::network
