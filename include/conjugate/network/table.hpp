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
#include <conjugate/network/detail/names.hpp>

namespace conjugate::network {

/// A column for each variable, and a row for each observation. A member that throws leaves the
/// table as it was.
template <class = void>
class BasicTable {
 public:
  template <detail::TextRange Range>
  explicit BasicTable(Range&& variables) : variables_{context, "column", variables} {
    detail::refuse_if(variables_.size() == 0, context, "there must be at least one column");
    for (const std::string& variable : variables_.list()) {
      columns_.push_back({variable});
    }
  }

  explicit BasicTable(std::initializer_list<detail::NameView> variables)
      : BasicTable(std::vector<std::string_view>(variables.begin(), variables.end())) {}

  /// Fixes a variable's states and their order. They count whether or not they occur, and any
  /// other is an error. Without this, a variable's states are those found in its column.
  template <detail::TextRange Range = std::initializer_list<detail::NameView>>
  void declare_states(std::string_view variable, Range&& states) {
    detail::Column<>& column = columns_[variables_.variable(context, variable)];
    detail::Names<> declared{context, "state", states};
    if (declared.size() == 0) {
      detail::refuse(context, detail::in_quotes(variable), " needs at least one state");
    }
    detail::require_few_states(context, variable, declared.size());
    std::vector<detail::Code> recoded(column.states.size(), detail::missing_cell);
    for (const detail::Code code : column.codes) {
      if (code != detail::missing_cell && recoded[code] == detail::missing_cell) {
        recoded[code] =
            static_cast<detail::Code>(declared.state(context, variable, column.states[code]));
      }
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
  template <detail::TextRange Range = std::initializer_list<detail::NameView>>
  void add_row(Range&& states) {
    detail::require_table_size(context, static_cast<double>(size() + 1), columns_.size());
    std::vector<detail::Code> codes;
    codes.reserve(columns_.size());
    std::vector<std::pair<std::size_t, detail::Names<>::Entry>> unseen;
    std::size_t given = 0;
    for (const auto& state : states) {
      if (given < columns_.size()) {
        codes.push_back(read_cell(given, state, unseen));
      }
      ++given;
    }
    if (given != columns_.size()) {
      detail::refuse<detail::ErrorKind::size>(
          next_row(), "it has ", given, " values, but there are ", columns_.size(), " columns");
    }
    for (detail::Column<>& column : columns_) {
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
    return detail::collect(columns_, [i](const detail::Column<>& column) -> std::string {
      return column.codes[i] == detail::missing_cell ? "" : column.states[column.codes[i]];
    });
  }

 private:
  friend detail::Access;

  static constexpr std::string_view context = "Table";

  [[nodiscard]] std::string next_row() const { return "Table: row " + std::to_string(size()); }

  /// The code of a cell in column i. A new state is prepared in `unseen`, and not yet added.
  detail::Code read_cell(std::size_t i, std::string_view cell,
                         std::vector<std::pair<std::size_t, detail::Names<>::Entry>>& unseen) {
    detail::Names<>& known = columns_[i].states;
    std::optional<std::size_t> code = known.find(cell);
    const std::string_view state = code ? cell : detail::trimmed(cell);
    code = state.size() == cell.size() ? code : known.find(state);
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

  detail::Names<> variables_;
  std::vector<detail::Column<>> columns_;
};

/// The name to use. The class is a template only so that it is not compiled until it is used.
using Table = BasicTable<>;

namespace detail {

template <class = void>
const Column<>& column_of(std::string_view context, const Table& table, std::string_view variable) {
  if (const auto place = Access::variables(table).find(variable)) {
    return Access::columns(table)[*place];
  }
  refuse(context, "the table has no column ", in_quotes(variable));
}

template <class Owner>
bool has_missing(const Owner& table) {
  return std::ranges::any_of(Access::columns(table), &Column<>::has_missing);
}

/// Some rows of some columns, with all the states of the whole table.
template <class = void>
Table selection(std::string_view context, const Table& table,
                const std::vector<std::string>& variables, const Indices& rows) {
  Table part{variables};
  for (Column<>& column : Access::columns(part)) {
    const Column<>& whole = column_of(context, table, column.variable);
    column.states = whole.states;
    column.is_declared = whole.is_declared;
    column.codes = collect(rows, [&](std::size_t row) -> Code { return whole.codes[row]; });
    column.has_missing = contains(column.codes, missing_cell);
  }
  return part;
}

/// A `Table`, const or not.
template <class T>
concept AnyTable = std::same_as<std::remove_cvref_t<T>, Table>;

}  // namespace detail
}  // namespace conjugate::network
