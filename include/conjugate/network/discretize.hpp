/// \file
/// Continuous columns, cut into a few intervals that a discrete network takes as states.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/network/real_table.hpp>
#include <conjugate/network/table.hpp>

namespace conjugate::network {

/// The points at which a variable is cut, rising. An interval includes its upper end.
template <class = void>
class BasicCuts {
 public:
  static constexpr std::string_view name = "Cuts";

  BasicCuts(std::string variable, std::vector<double> points)
      : variable_{std::move(variable)}, points_{std::move(points)} {
    detail::require_few_states(name, variable_, points_.size() + 1);
    for (std::size_t i = 0; i < points_.size(); ++i) {
      if (!detail::is_finite(points_[i]) || (i > 0 && points_[i] <= points_[i - 1])) {
        detail::refuse(name, "point ", i, " of ", detail::in_quotes(variable_), " is ",
                       detail::to_text(points_[i]), ", but the points must be finite and rising");
      }
    }
  }

  [[nodiscard]] std::string variable() const { return variable_; }
  [[nodiscard]] std::vector<double> points() const { return points_; }

  /// Such as `(-inf,2.5]`, `(2.5,4]` and `(4,inf)`.
  [[nodiscard]] std::vector<std::string> states() const {
    return detail::collect(detail::first_numbers(points_.size() + 1),
                           [this](std::size_t i) -> std::string { return label(i); });
  }

  /// The state that holds a value, for evidence or a new row. A NaN gives a missing cell.
  [[nodiscard]] std::string state(double value) const {
    return detail::is_nan(value) ? "" : label(interval(value));
  }

  /// The number of that state, from 0.
  [[nodiscard]] std::size_t interval(double value) const {
    return detail::count_below(points_, value);
  }

  [[nodiscard]] Fields<Field<"variable", std::string>, Field<"points", std::vector<double>>>
  fields() const {
    return {variable_, points_};
  }

 private:
  [[nodiscard]] std::string label(std::size_t i) const {
    return '(' + (i == 0 ? "-inf" : detail::to_text(points_[i - 1])) + ',' +
           (i == points_.size() ? "inf)" : detail::to_text(points_[i]) + ']');
  }

  std::string variable_;
  std::vector<double> points_;
};

/// The name to use. The class is a template only so that it is not compiled until it is used.
using Cuts = BasicCuts<>;

enum class Spacing : std::uint8_t {
  equal_counts,  ///< At quantiles. Few different values leave fewer intervals.
  equal_widths   ///< From the least value to the greatest
};

template <class = void>
struct BasicBins {
  static constexpr std::string_view name = "Bins";

  std::int64_t count = 3;
  Spacing spacing = Spacing::equal_counts;
  std::vector<Cuts> cuts = {};  ///< These columns are cut just here.
};

/// The name to use. The class is a template only so that it is not compiled until it is used.
using Bins = BasicBins<>;

namespace detail {

inline constexpr std::string_view discretize_context = "discretize";

/// A column's number in each row, or nothing where it is missing.
template <class = void>
struct NumberColumn {
  std::string variable;
  std::vector<std::optional<double>> cells;
};

template <class Options>
const Cuts* cuts_for(const Options& bins, std::string_view variable) {
  const auto found = std::find_if(bins.cuts.begin(), bins.cuts.end(), [&](const auto& own) -> bool {
    return own.variable() == variable;
  });
  return found == bins.cuts.end() ? nullptr : &*found;
}

/// The columns that have cuts, or else over `few_states` different numbers and no declared states.
template <class Options>
std::vector<NumberColumn<>> number_columns(const Table& table, const Options& bins) {
  std::vector<NumberColumn<>> found;
  RealReader reader;
  for (const Column<>& column : Access::columns(table)) {
    const auto numbers =
        collect(column.states.list(), [&](const std::string& state) -> std::optional<double> {
          return reader.read<double>(state);
        });
    const auto words =
        static_cast<std::size_t>(std::count(numbers.begin(), numbers.end(), std::nullopt));
    if (cuts_for(bins, column.variable) == nullptr &&
        (column.is_declared ||
         (numbers.size() - words <= few_states && !column.looks_measured()))) {
      continue;
    }
    if (words > 0) {
      refuse(discretize_context, "the column ", in_quotes(column.variable), " has ",
             in_quotes(column.states[index_of(numbers, std::optional<double>{})]),
             ", which is not a plain number. Take off any unit, and use a decimal point. If it is "
             "missing, leave the cell empty; to keep the column as it is, name its states in "
             "declare_states");
    }
    found.push_back(
        {column.variable, collect(column.codes, [&](Code code) -> std::optional<double> {
           return code == missing_cell ? std::nullopt : numbers[code];
         })});
  }
  return found;
}

template <std::floating_point Real, class Options>
std::vector<NumberColumn<>> number_columns(const BasicRealTable<Real>& table,
                                           const Options& /*bins*/) {
  return collect(table.variables(), [&](const std::string& variable) -> NumberColumn<> {
    const auto values = table.column(variable);
    return {variable, {values.begin(), values.end()}};
  });
}

template <class Options>
Cuts chosen_cuts(const NumberColumn<>& column, const Options& bins) {
  if (const Cuts* const given = cuts_for(bins, column.variable)) {
    return *given;
  }
  std::vector<double> values;
  for (const std::optional<double> cell : column.cells) {
    if (cell) {
      values.push_back(*cell);
    }
  }
  values = sorted(std::move(values));
  std::vector<double> points;
  const auto count = static_cast<std::size_t>(bins.count);
  // Each cut shares out the values that are left, so that ties waste no interval. The greatest
  // value must stay above every cut, even if it fills most of the column.
  const std::size_t lesser = values.empty() ? 0 : count_below(values, values.back());
  for (std::size_t first = 0; points.size() + 1 < count && first < lesser;) {
    if (bins.spacing == Spacing::equal_counts) {
      const std::size_t last = first + (values.size() - first - 1) / (count - points.size());
      // A run of ties is cut at its nearer end.
      const std::size_t start = count_below(values, values[last]);
      const auto end = std::ranges::upper_bound(values, values[last]) - values.begin();
      const bool cuts_before = start > first && std::cmp_less(2 * (last + 1) - start, end);
      first = std::min(cuts_before ? start - 1 : last, lesser - 1);
      points.push_back(values[first]);
      while (values[first] == points.back()) {
        ++first;
      }
    } else {
      points.push_back(
          std::lerp(values.front(), values.back(),
                    static_cast<double>(points.size() + 1) / static_cast<double>(count)));
    }
  }
  return {column.variable, distinct(std::move(points))};
}

template <class Options>
void require_bins(const Options& bins, const std::vector<std::string>& variables) {
  refuse_if(bins.count < 2 || std::cmp_greater(bins.count, max_states), discretize_context, "count",
            bins.count, "it must be from 2 to 65535");
  const Names<> named{
      discretize_context, "column",
      collect(bins.cuts, [](const auto& own) -> std::string { return own.variable(); })};
  static_cast<void>(
      Names<>{discretize_context, "column", variables}.variables(discretize_context, named.list()));
}

/// Replaces columns of the table by their intervals.
template <class Options>
void set_intervals(Table& table, const std::vector<NumberColumn<>>& columns, const Options& bins) {
  for (const auto& numbers : columns) {
    const Cuts cuts = chosen_cuts(numbers, bins);
    Column<>& column = Access::columns(
        table)[Access::variables(table).variable(discretize_context, numbers.variable)];
    column.states = Names<>{discretize_context, "state", cuts.states()};
    column.is_declared = true;
    column.codes = collect(numbers.cells, [&](std::optional<double> cell) -> Code {
      return cell ? static_cast<Code>(cuts.interval(*cell)) : missing_cell;
    });
  }
}

}  // namespace detail

/// Where `discretize` would cut a `Table` or a `RealTable`. As `Bins{.cuts = …}`, they cut new rows
/// in the same places.
template <class Data>
  requires detail::AnyTable<Data> || detail::AnyRealTable<Data>
[[nodiscard]] std::vector<Cuts> cut_points(const Data& table, const Bins& bins = {}) {
  detail::require_bins(bins, table.variables());
  return detail::collect(detail::number_columns(table, bins), [&](const auto& column) -> Cuts {
    return detail::chosen_cuts(column, bins);
  });
}

/// Cuts each column of over 12 different numbers, and those that have cuts. Others stay as they
/// are, and so do missing cells.
template <detail::AnyTable Data>
[[nodiscard]] Table discretize(const Data& table, const Bins& bins = {}) {
  detail::require_bins(bins, table.variables());
  Data result = table;
  detail::set_intervals(result, detail::number_columns(table, bins), bins);
  return result;
}

/// Cuts every column.
template <detail::AnyRealTable Data>
[[nodiscard]] Table discretize(const Data& table, const Bins& bins = {}) {
  detail::require_bins(bins, table.variables());
  Table result{table.variables()};
  detail::set_intervals(result, detail::number_columns(table, bins), bins);
  return result;
}

/// The columns of `table` as they are, and beside them those of `reals`, cut.
template <detail::AnyRealTable Data>
[[nodiscard]] Table discretize(const Table& table, const Data& reals, const Bins& bins = {}) {
  detail::check_size("the number of rows of reals", reals.size(), table.size())
      .require(detail::discretize_context);
  detail::require_bins(bins, reals.variables());
  std::vector<std::string> variables = table.variables();
  for (const std::string& variable : reals.variables()) {
    variables.push_back(variable);
  }
  Table result{variables};
  for (std::size_t i = 0; i < detail::Access::columns(table).size(); ++i) {
    detail::Access::columns(result)[i] = detail::Access::columns(table)[i];
  }
  detail::set_intervals(result, detail::number_columns(reals, bins), bins);
  return result;
}

}  // namespace conjugate::network
