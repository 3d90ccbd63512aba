/// \file
/// One variable's cells, and what must hold of them before they are counted.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <conjugate/network/names.hpp>

namespace conjugate::network::detail {

using Code = std::uint16_t;

inline constexpr Code missing_cell = std::numeric_limits<Code>::max();

struct Column {
  Names states;
  bool is_declared = false;
  std::vector<Code> codes;
  bool has_missing = false;
};

inline std::string_view trimmed(std::string_view text) noexcept {
  constexpr std::string_view space = " \t\n\v\f\r";
  text.remove_prefix(std::min(text.find_first_not_of(space), text.size()));
  return text.substr(0, text.find_last_not_of(space) + 1);
}

inline void require_complete(std::string_view context, std::string_view variable,
                             const Column& column) {
  if (column.has_missing) {
    const auto row = std::ranges::find(column.codes, missing_cell) - column.codes.begin();
    refuse(context, "it needs complete rows, but the cell of ", in_quotes(variable), " in row ",
           std::to_string(row), " (from 0) is missing; leave that row out, or fill the cell");
  }
}

/// Refuses an undeclared state that usually means a missing value, unless it is `known`.
inline void require_no_marker(std::string_view context, std::string_view variable,
                              const Names& found, const Names& known) {
  constexpr std::array<std::string_view, 11> markers{"NA",   "N/A", "n/a", "#N/A", "<NA>", "NULL",
                                                     "null", "NaN", "nan", "\\N",  "?"};
  for (const std::string_view marker : markers) {
    if (found.find(marker) && !known.find(marker)) {
      refuse(context, in_quotes(variable), " has the value ", in_quotes(marker),
             ": is it missing, or a state? If missing, leave the cell empty; if a state, name it "
             "in declare_states");
    }
  }
}

/// Refuses an undeclared state that differs from another only in the case of its ASCII letters,
/// unless both are `known`.
inline void require_one_case(std::string_view context, std::string_view variable,
                             const Names& found, const Names& known) {
  std::map<std::string, std::string_view> spellings;
  const auto spelling_of = [&](std::string_view state) -> std::string_view {
    std::string lower{state};
    for (char& c : lower) {
      c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    }
    return spellings.try_emplace(std::move(lower), state).first->second;
  };
  std::ranges::for_each(known.list(), spelling_of);
  for (const std::string& state : found.list()) {
    if (const std::string_view other = spelling_of(state); other != state && !known.find(state)) {
      refuse(context, in_quotes(variable), " has both ", in_quotes(other), " and ",
             in_quotes(state),
             ": are they one state, or two? If one, spell them alike; if two, name them in "
             "declare_states");
    }
  }
}

/// More undeclared numbers than this are taken for measurements.
inline constexpr std::size_t most_numeric_states = 12;

/// How many of a column's states are written as numbers, and how many of those are not whole.
struct NumericStates {
  std::size_t all = 0;
  std::size_t fractions = 0;

  explicit NumericStates(const Column& column) {
    for (const std::string& state : column.states.list()) {
      if (state.find_first_not_of("0123456789+-.,eE") == std::string::npos &&
          state.find_first_of("0123456789") != std::string::npos) {
        ++all;
        fractions += state.find_first_of(".,eE") == std::string::npos ? 0U : 1U;
      }
    }
  }
};

[[noreturn]] inline void refuse_continuous(std::string_view context, std::string_view variable,
                                           const Column& column) {
  refuse(context, "the column ", in_quotes(variable), " looks continuous, with ",
         count_text(column.states.size()), " different values in ", count_text(column.codes.size()),
         " rows. Each would be a state of its own, which makes arcs appear from nothing. Put the "
         "values into a few bins, or name the states in declare_states");
}

/// What a score needs of a column that no posterior has seen.
inline void require_scorable(std::string_view context, std::string_view variable,
                             const Column& column) {
  require_complete(context, variable, column);
  if (!column.is_declared) {
    require_no_marker(context, variable, column.states, {});
    if (NumericStates{column}.fractions > most_numeric_states) {
      refuse_continuous(context, variable, column);
    }
    require_one_case(context, variable, column.states, {});
  }
}

/// A search also refuses whole numbers with too few rows to fill a table of two such columns, and
/// any column in which most values come only once.
inline void require_searchable(std::string_view context, std::string_view variable,
                               const Column& column) {
  require_scorable(context, variable, column);
  const std::size_t states = column.states.size();
  const std::size_t rows = column.codes.size();
  if (!column.is_declared && states > most_numeric_states &&
      (2 * states > rows ||
       (NumericStates{column}.all > most_numeric_states && states * states > rows))) {
    refuse_continuous(context, variable, column);
  }
}

}  // namespace conjugate::network::detail
