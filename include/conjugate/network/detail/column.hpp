/// \file
/// A column of a table, and the checks that its cells pass before they are counted.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/detail/support/real_reader.hpp>
#include <conjugate/network/detail/names.hpp>

namespace conjugate::network::detail {

using Code = std::uint16_t;

inline constexpr Code missing_cell = std::numeric_limits<Code>::max();

/// A column with no more states than this is never taken for a measurement.
inline constexpr std::size_t few_states = 12;

/// Without the white space around it, including UTF-8's no-break, thin, ideographic and zero-width
/// spaces and its byte-order mark.
template <class = void>
std::string_view trimmed(std::string_view text) noexcept {
  constexpr std::array<std::string_view, 13> spaces{
      " ",           "\t",           "\n",           "\v",           "\f",           "\r",
      "\xC2\xA0",    "\xE2\x80\x87", "\xE2\x80\x89", "\xE2\x80\x8B", "\xE2\x80\xAF", "\xE3\x80\x80",
      "\xEF\xBB\xBF"};
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view space : spaces) {
      text.remove_prefix(text.starts_with(space) ? space.size() : 0);
      text.remove_suffix(text.ends_with(space) ? space.size() : 0);
    }
  }
  return text;
}

/// Refuses an undeclared state that differs from another only in the case of its ASCII letters, or
/// that is the same number written in another way, unless both are `known`.
template <class Map = std::map<std::string, std::string, std::less<>>>
void require_one_spelling(std::string_view context, std::string_view variable, const Names<>& found,
                          const Names<>& known) {
  Map spellings;
  RealReader reader;
  const auto spelling_of = [&](std::string_view state) -> std::string_view {
    std::string key{state};
    for (char& c : key) {
      c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    }
    // A whole number past 2^53 is an identifier, whose last digits a double would lose.
    if (const auto number = reader.read<double>(key); number && magnitude(*number) < 0x1p53) {
      key = to_text(*number);
    }
    return spellings.try_emplace(std::move(key), state).first->second;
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

template <class = void>
struct Column {
  std::string variable;
  Names<> states = {};
  bool is_declared = false;
  std::vector<Code> codes = {};
  bool has_missing = false;

  /// The code of a state, which is added if it is new and the states are not declared.
  Code code_for(std::string_view context, std::string_view state) {
    if (!is_declared) {
      states.add(state);
    }
    return static_cast<Code>(states.state(context, variable, state));
  }

  void require_complete(std::string_view context) const {
    if (has_missing) {
      refuse(
          context, "it needs complete rows, but the cell of ", in_quotes(variable), " in row ",
          index_of(codes, missing_cell),
          " (from 0) is missing; fit the tables by expectation_maximization, or impute the cell");
    }
  }

  /// Refuses an undeclared state that usually means a missing cell, unless it is `known`.
  void require_no_marker(std::string_view context, const Names<>& known = {}) const {
    for (const std::string_view marker : {"NA", "N/A", "n/a", "#N/A", "<NA>", "NULL", "null", "NaN",
                                          "nan", "NaT", "\\N", "?", "."}) {
      if (!is_declared && states.find(marker) && !known.find(marker)) {
        refuse(context, in_quotes(variable), " has the value ", in_quotes(marker),
               ": is it missing, or a state? If missing, leave the cell empty; if a state, name it "
               "in declare_states");
      }
    }
  }

  void require_scorable(std::string_view context) const {
    require_no_marker(context);
    if (has_missing && states.size() == 0) {
      refuse(context, "every cell of ", in_quotes(variable),
             " is missing: leave the column out, or name its states in declare_states");
    }
    if (!is_declared) {
      require_discrete(context, has_many_numbers(".,eE", false) ||
                                    (is_sparse() && has_many_numbers(".,", true)));
      require_one_spelling(context, variable, states, {});
    }
  }

  /// A search also refuses sparse whole numbers, and any column with under two rows for each state.
  void require_searchable(std::string_view context) const {
    require_scorable(context);
    require_discrete(context, 2 * states.size() > codes.size() || looks_measured());
  }

  /// Whether a search would refuse it for its many numbers, with or without a unit.
  [[nodiscard]] bool looks_measured() const {
    return has_many_numbers(".,eE", false) || (is_sparse() && has_many_numbers(digits, true));
  }

  /// Throws if the column looks continuous, unless its states are declared or few.
  void require_discrete(std::string_view context, bool looks_continuous) const {
    if (looks_continuous && !is_declared && states.size() > few_states) {
      refuse(context, "the column ", in_quotes(variable), " looks continuous, with ", states.size(),
             " different values in ", codes.size(),
             " rows. Each would be a state of its own, which makes arcs appear from nothing. Bin "
             "the values by discretize, use a RealTable, or name the states in declare_states");
    }
  }

 private:
  static constexpr std::string_view digits = "0123456789";

  /// Whether there are too few rows to fill the contingency table of two such columns.
  [[nodiscard]] bool is_sparse() const { return states.size() * states.size() > codes.size(); }

  /// Whether over `few_states` states are numbers that hold one of `marks`. A unit is a symbol
  /// before the number or any text after it, as in $12.34 and 12.3 kg.
  [[nodiscard]] bool has_many_numbers(std::string_view marks, bool allows_unit) const {
    const auto is_letter = [](char c) -> bool { return (c | ' ') >= 'a' && (c | ' ') <= 'z'; };
    const auto is_number = [&](std::string_view state) -> bool {
      const std::size_t first = state.find_first_of(digits);
      return first < state.size() && state.find_first_of(marks) < state.size() &&
             (allows_unit ? std::ranges::none_of(state.substr(0, first), is_letter)
                          : state.find_first_not_of("0123456789+-.,eE") >= state.size());
    };
    return std::cmp_greater(std::ranges::count_if(states.list(), is_number), few_states);
  }
};

}  // namespace conjugate::network::detail
