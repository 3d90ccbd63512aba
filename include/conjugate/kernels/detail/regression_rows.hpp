/// \file
/// How the rows of a regression are checked and read.
#pragma once

#include <concepts>
#include <cstdint>
#include <memory>

#include <conjugate/core/detail/tables.hpp>
#include <conjugate/detail/numerics/linear_algebra/updatable_ldlt.hpp>

namespace conjugate::detail {

/// How a long table is best summarised.
enum class RowKind : bool { regression, vectors };

/// Whether rows have the columns that are wanted. A number is −1 while it is not known.
constexpr Status check_columns(std::int64_t inputs, std::int64_t outputs,
                               std::int64_t wanted_inputs, std::int64_t wanted_outputs,
                               RowKind kind) noexcept {
  if (inputs >= 0 && wanted_inputs >= 0 && inputs != wanted_inputs) {
    return check_size("the number of predictors", inputs, wanted_inputs);
  }
  const char* const field =
      kind == RowKind::vectors ? "the size of a vector" : "the number of outputs";
  return outputs < 0 || wanted_outputs < 0 ? Status{} : check_size(field, outputs, wanted_outputs);
}

/// Reads the inputs and then the outputs of one row, which must be finite.
template <std::floating_point Real, int Size, Number X, Number Y>
Status read_row(const RowSlice<X, Y>& rows, std::int64_t i,
                DoubleDoubleVector<Real, Size>& row) noexcept {
  const std::int64_t inputs = rows.inputs.columns;
  for (std::int64_t k = 0; k < inputs; ++k) {
    row.high[k] = static_cast<Real>(rows.inputs(i, k));
    if (!is_finite(row.high[k])) [[unlikely]] {
      return check_finite(row.high[k]).in("predictor").at(k);
    }
  }
  for (std::int64_t k = 0; k < rows.outputs.columns; ++k) {
    const auto y = static_cast<Real>(rows.outputs(i, k));
    if (!is_finite(y)) [[unlikely]] {
      return rows.outputs.columns == 1 ? check_finite(y) : check_finite(y).in("coordinate").at(k);
    }
    row.set(inputs + k, rows.centre == nullptr
                            ? y
                            : DoubleDouble<Real>::sum(y, -static_cast<Real>(rows.centre[k])));
  }
  return {};
}

/// A prepared change: one row that has been read and checked, or else the whole new value.
template <class Factor, class Whole>
struct RowOrWhole {
  typename Factor::Row row;
  std::unique_ptr<Whole> whole{};
};

}  // namespace conjugate::detail
