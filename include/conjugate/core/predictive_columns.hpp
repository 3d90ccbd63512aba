/// \file
/// The form of a predictive cache for many models at once. Each model's statistic is a few sums,
/// and each sum has a column with an entry for every model.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>

#include <conjugate/core/conjugacy.hpp>
#include <conjugate/detail/simd/loops.hpp>
#include <conjugate/detail/support/double_double.hpp>

namespace conjugate {

/// The columns, from one model on. A sum is a double-double. Beside the sums there may be derived
/// values, such as a Cholesky factor: value j of model k is `derived[j * stride + k]`. Every column
/// is padded with zeros to a multiple of 8.
struct ColumnView : detail::simd::Columns {
  std::int64_t weightings;  ///< The most weights and decays that any observation has had.
  detail::simd::InstructionSet instruction_set;

  /// Sum j of the first model.
  [[nodiscard]] detail::DoubleDouble<double> operator[](std::size_t j) const noexcept {
    return {high[j * stride], low == nullptr ? 0 : low[j * stride]};
  }

  /// Sum j of every model, rounded.
  [[nodiscard]] const double* column(std::size_t j) const noexcept { return high + j * stride; }

  /// Without the leading sums and derived values.
  [[nodiscard]] ColumnView after(std::size_t sums, std::size_t values = 0) const noexcept {
    return {{column(sums), low == nullptr ? low : low + sums * stride, derived + values * stride,
             stride},
            weightings,
            instruction_set};
  }
};

/// What some data adds to one sum.
struct ColumnTerm {
  std::size_t column;
  detail::DoubleDouble<double> value;  ///< A `double` converts to it.
  /// For a sum that cannot be negative, what its rounding errors must be small beside: the prior's
  /// hyperparameter, or 1 for a count. It is 0 for a sum of either sign, which the others bound.
  double unit = 0;
  double error_bound = 0;
};

/// What `kernel.predictive_columns(prior)` gives an optional of; docs/extending.md lists its
/// members. Its laws:
/// - the terms of a product are the sums of those of its factors, and `kernel` undoes `terms`;
/// - `add_log_predictive` adds what the factor would add to each model's log marginal likelihood.
template <class C>
concept PredictiveColumns = detail::Copyable<C> && requires(const C& columns, ColumnView sums) {
  { columns.size() } -> std::same_as<std::size_t>;
  { columns.kernel(sums) } -> Kernel;
  { columns.is_possible(sums, 0.0, true) } -> std::same_as<bool>;
};

namespace detail {

/// The errors that a sum in a column may gather, relative to its unit. One step rounds by at most
/// 2^−45 of that, as a model whose sum passes 2^60 units leaves the columns.
inline constexpr double column_step_error = 0x1p-45;
inline constexpr double column_tolerance = 0x1p-36;
inline constexpr double most_column_units = 0x1p60;

/// Sums up to this, with hyperparameters that are `fit_columns`, cannot overflow a SIMD loop.
inline constexpr double greatest_column_sum = 1e40;

/// A sum that decays below this becomes 0, before it loses its digits to underflow.
inline constexpr double least_column_sum = 1e-200;

template <class... Reals>
constexpr bool fit_columns(Reals... hyperparameters) noexcept {
  return ((hyperparameters >= 1e-20 && hyperparameters <= 1e20) && ...);
}

template <Number T>
[[gnu::always_inline]] constexpr DoubleDouble<double> as_term(T value) noexcept {
  if constexpr (std::integral<T> && sizeof(T) > 4) {
    if (static_cast<std::uint64_t>(value) >> 53U != 0) [[unlikely]] {
      return DoubleDouble<double>::from_count(static_cast<std::int64_t>(value));
    }
  }
  return static_cast<double>(value);
}

/// Adds the constant and a density of simd/predictives.hpp to the entry of each model.
template <class Predictive>
[[gnu::always_inline]] inline bool add_in_simd(const Predictive& density, double constant,
                                               const ColumnView& sums, std::span<double> out) {
  return simd::dispatch<bool>(sums.instruction_set, [&](auto loops) -> bool {
    return add_log_predictives(loops, density, constant, sums, out);
  });
}

template <std::floating_point Real>
void exponentiate(std::span<Real> values, [[maybe_unused]] simd::InstructionSet set) {
  std::size_t done = 0;
  if constexpr (std::same_as<Real, double>) {
    done = simd::dispatch<std::size_t>(
        set, [&](auto loops) -> std::size_t { return exponentials(loops, values); });
  }
  for (Real& x : values.subspan(done)) {
    x = std::exp(x);
  }
}

template <class Prior, class L>
concept HasColumns =
    std::same_as<Wide<RealOf<Prior>>, double> && requires(const Prior& prior, const L& likelihood) {
      { conjugacy<Prior, L>::predictive_columns(prior, likelihood).value() };
    };

/// Columns that keep values derived from their sums.
template <class C>
concept DerivesValues =
    requires(const C& columns, ColumnView sums, double* out) { columns.derive(sums, out); };

}  // namespace detail
}  // namespace conjugate
