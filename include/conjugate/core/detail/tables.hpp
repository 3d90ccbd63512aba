/// \file
/// Data with several columns: vectors, and matrices with one row for each observation.
#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include <conjugate/core/parameters.hpp>
#include <conjugate/core/ranges.hpp>
#include <conjugate/detail/support/eigen.hpp>

namespace conjugate::detail {

template <class T>
concept EigenVector = MatrixLike<T> && static_cast<bool>(T::IsVectorAtCompileTime);

/// What can be read as one vector: any range of numbers, or an Eigen vector expression.
template <class T, class Plain = std::remove_cvref_t<T>>
concept VectorLike = EigenVector<Plain> || NumberRange<T>;

/// What can be read as a table: an Eigen matrix or vector, or an array of numbers.
template <class T>
concept TableLike = MatrixLike<T> || (ContiguousRange<const T> && NumberRange<const T>);

template <class T>
concept TableOrNumber = TableLike<T> || Number<T>;

template <class T>
concept HasStorage = MatrixLike<T> && requires(const T& x) {
  requires(T::Flags & Eigen::DirectAccessBit) != 0;
  x.rowStride();
  x.data();  // Some of Eigen 3.4's slices have the bit, but no data.
};

inline constexpr std::int64_t most_columns = 4096;

/// Numbers in memory, seen as a matrix.
template <Number T>
struct Strided {
  const T* data = nullptr;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t row_step = 0;
  std::int64_t column_step = 0;

  [[nodiscard]] const T& operator()(std::int64_t row, std::int64_t column) const noexcept {
    return data[row * row_step + column * column_step];
  }
  [[nodiscard]] Strided transposed() const noexcept {
    return {data, columns, rows, column_step, row_step};
  }
};

/// How a vector is to be read. A matrix is read as it is.
enum class Lay : bool { as_row, as_column };

template <Number T>
Strided<T> strided(const Strided<T>& x, Lay /*lay*/) noexcept {
  return x;
}

template <Number T>
Strided<T> strided(const T& x, Lay /*lay*/) noexcept {
  return {&x, 1, 1};
}

template <HasStorage T>
Strided<typename T::Scalar> strided(const T& x, Lay lay) noexcept {
  const Strided<typename T::Scalar> view{x.data(), x.rows(), x.cols(), x.rowStride(),
                                         x.colStride()};
  return EigenVector<T> && (lay == Lay::as_row ? x.rows() : x.cols()) != 1 ? view.transposed()
                                                                           : view;
}

template <TableLike T>
  requires(!MatrixLike<T>)
auto strided(const T& x, Lay lay) noexcept
    -> Strided<std::remove_cvref_t<decltype(*std::data(x))>> {
  const Strided<Element<T>> column{std::ranges::data(x), std::ranges::ssize(x), 1, 1, 0};
  return lay == Lay::as_row ? column.transposed() : column;
}

/// A view of a table, or the value of an expression, which has no storage to view.
template <TableOrNumber T>
  requires HasStorage<T> || (!MatrixLike<T>)
auto held(const T& x, Lay lay) noexcept -> decltype(strided(x, lay)) {
  return strided(x, lay);
}

template <MatrixLike T>
  requires(!HasStorage<T>)
Evaluated<T> held(const T& x, Lay /*lay*/) {
  return x;
}

template <TableOrNumber T>
using Held = decltype(held(std::declval<const T&>(), Lay::as_row));

/// Some of the rows of a table. The `centre`, unless it is null, is to be taken from the outputs.
template <Number X, Number Y>
struct RowSlice {
  Strided<X> inputs;
  Strided<Y> outputs;
  const long double* centre;
  std::int64_t first;
  std::int64_t last;

  [[nodiscard]] std::int64_t count() const noexcept { return last - first; }
  [[nodiscard]] std::int64_t columns() const noexcept { return inputs.columns + outputs.columns; }

  [[nodiscard]] RowSlice slice(std::int64_t offset, std::int64_t length) const noexcept {
    return {inputs, outputs, centre, first + offset, first + offset + length};
  }
};

template <class T>
using StridedElement =
    std::remove_cvref_t<decltype(strided(std::declval<const T&>(), Lay::as_row)(0, 0))>;

/// The factor of a table: its inputs and its outputs, each `Held`.
template <class X, class Y>
struct Rows {
  X inputs;
  Y outputs;
  Lay input_lay = Lay::as_row;
  Lay output_lay = Lay::as_row;
  const long double* centre = nullptr;

  [[nodiscard]] std::int64_t count() const noexcept { return strided(outputs, output_lay).rows; }

  [[nodiscard]] RowSlice<StridedElement<X>, StridedElement<Y>> slice(
      std::int64_t offset, std::int64_t length) const noexcept {
    return {strided(inputs, input_lay), strided(outputs, output_lay), centre, offset,
            offset + length};
  }
};

/// The rows and the columns of a table, without evaluating it.
template <TableOrNumber T>
std::pair<std::int64_t, std::int64_t> shape_of(const T& x, Lay lay) noexcept {
  if constexpr (MatrixLike<T> && !EigenVector<T>) {
    return {x.rows(), x.cols()};
  } else if constexpr (Number<T>) {
    return {1, 1};
  } else {
    const auto size = static_cast<std::int64_t>(std::size(x));
    return lay == Lay::as_row ? std::pair<std::int64_t, std::int64_t>{1, size}
                              : std::pair<std::int64_t, std::int64_t>{size, 1};
  }
}

}  // namespace conjugate::detail
