/// \file
/// When a sum in a column may take a term, and what it then becomes.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <optional>

#include <conjugate/core/predictive_columns.hpp>

namespace conjugate::detail {

/// The weight of data that is given none.
using UnitWeight = std::integral_constant<int, 1>;

template <bool Removes, class W>
struct RowChange {
  W weight;
  bool forgets = true;       // whether anything may ever be removed
  bool is_weighted = false;  // whether any weight, here or before, is a fraction
  bool is_rounded = false;   // whether this weight stands for a product of several

  /// Whether the term is a single count, and the sum is one that it changes exactly.
  [[nodiscard, gnu::always_inline]] bool only_counts(DoubleDouble<double> before,
                                                     const ColumnTerm& term) const noexcept {
    return std::same_as<W, UnitWeight> && term.value == 1 && term.unit == 1 &&
           term.error_bound == 0 && before.low == 0 && before.high < 0x1p52 &&
           before.high >= (Removes ? 1 : 0) &&
           static_cast<double>(static_cast<std::int64_t>(before.high)) == before.high;
  }

  /// The sum after a term, or nothing if a column could not hold it to nine digits of its unit.
  [[nodiscard, gnu::always_inline]] std::optional<DoubleDouble<double>> operator()(
      DoubleDouble<double> before, const ColumnTerm& term) const noexcept {
    using Sum = DoubleDouble<double>;
    constexpr bool has_weight = !std::same_as<W, UnitWeight>;
    const Sum amount = has_weight ? term.value * static_cast<double>(weight) : term.value;
    const Sum rough = Sum::sum(before.high, Removes ? -amount.high : amount.high);
    const double low = rough.low + (Removes ? before.low - amount.low : before.low + amount.low);
    const double high = as_rounded(rough.high + low);
    const Sum after{high, low - as_rounded(high - rough.high)};
    if (!is_finite(high)) [[unlikely]] {
      return std::nullopt;
    }
    if (term.unit == 0) {
      return after;
    }
    const double tolerance = term.unit * column_tolerance;
    if (term.value.high < 0 ||
        (Removes ? before.high : high) >
            (forgets ? term.unit * most_column_units : greatest_column_sum) ||
        (term.error_bound > 0 && forgets && term.error_bound * weight > tolerance) ||
        (Removes && is_rounded && amount.high > 1024 * term.unit)) [[unlikely]] {
      return std::nullopt;
    }
    // What is left within rounding of 0 is 0.
    if (Removes &&
        (high < 0 || (is_weighted && high <= std::min(amount.high * 0x1p-44, tolerance))))
        [[unlikely]] {
      return high < -tolerance ? std::nullopt : std::optional{Sum{}};
    }
    return after;
  }
};

}  // namespace conjugate::detail
