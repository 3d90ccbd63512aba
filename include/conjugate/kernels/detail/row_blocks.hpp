/// \file
/// The SIMD paths that turn a long table into a Cholesky factor, a block of rows at a time.
/// They go through the products of its columns. They give up at a value that is bad or extreme, and
/// at columns so nearly collinear that the products would lose digits.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <type_traits>
#include <vector>

#include <conjugate/core/detail/tables.hpp>
#include <conjugate/detail/numerics/linear_algebra/positive_definite.hpp>
#include <conjugate/detail/simd/loops.hpp>
#include <conjugate/kernels/detail/product_matrix.hpp>
#include <conjugate/kernels/detail/removal_error.hpp>

namespace conjugate::detail {

/// `Count` doubles, all 0, from the start of a cache line. They are on the heap if `Count` is not
/// fixed.
template <int Count>
class Scratch {
 public:
  explicit Scratch([[maybe_unused]] std::size_t count) {
    if constexpr (Count == Eigen::Dynamic) {
      values_.resize(count + line / sizeof(double));
    }
  }

  [[nodiscard]] double* data() noexcept {
    const std::size_t skipped =
        (0 - reinterpret_cast<std::uintptr_t>(values_.data())) % line / sizeof(double);
    return values_.data() + skipped;
  }

 private:
  static constexpr std::size_t line = 64;

  std::conditional_t<
      Count == Eigen::Dynamic, std::vector<double>,
      std::array<double, static_cast<std::size_t>(std::max(Count, 0)) + line / sizeof(double)>>
      values_{};
};

template <int Size, simd::Vectorizable X, simd::Vectorizable Y>
class RowBlocks {
 public:
  using Factor = UpdatableLdlt<double, Size>;

  using Column = Vector<double, Size>;

  RowBlocks(const RowSlice<X, Y>& rows, simd::InstructionSet set)
      : rows_{rows}, set_{set}, block_{padded(rows.columns() + 1) * simd::column_stride} {}

  /// In `double`, for outputs whose only input is the constant 1, or that have a known centre.
  std::optional<Factor> by_scatter() {
    const std::int64_t inputs = rows_.inputs.columns;
    Column centre = Column::Zero(rows_.columns());
    for (std::int64_t k = inputs; k < centre.size(); ++k) {
      const auto first = static_cast<double>(rows_.outputs(rows_.first, k - inputs));
      centre[k] = first + fill(rows_.outputs, k - inputs, rows_.first, first, 0) / simd::block_rows;
    }
    return scatter(centre);
  }

  /// In double-doubles. It also sets the errors that removals from the factor start with. The rows
  /// add up to `count`, and may come with a span of weights.
  template <std::same_as<std::span<const double>>... Span>
  std::optional<Factor> by_exact_products(RemovalError<double, Size>& errors, double count,
                                          Span... weights) {
    constexpr bool is_weighted = sizeof...(Span) > 0;
    const std::int64_t size = rows_.columns();
    const std::int64_t inputs = rows_.inputs.columns;
    // A known centre is taken off the products, which needs those with a column of ones.
    const std::int64_t used = size + (rows_.centre == nullptr ? 0 : 1);
    const auto width = static_cast<std::size_t>(used + used % 2);
    Scratch<scratch_size(2 * padded(std::max(Size, 0) + 1) + 2)> storage{width * (2 * width + 2)};
    const ProductMatrix products{{storage.data(), storage.data() + width * width}, width};
    double* const norms = storage.data() + 2 * width * width;
    double* const least = norms + width;
    std::fill_n(least, width, std::numeric_limits<double>::max());
    [[maybe_unused]] Scratch<is_weighted ? scratch_size(3 * simd::column_stride) : 0> weighted{
        (2 * width + 1) * simd::column_stride};
    for (std::int64_t first = rows_.first; first < rows_.last;
         first += static_cast<std::int64_t>(simd::block_rows)) {
      for (std::int64_t k = 0; k < size; ++k) {
        static_cast<void>(k < inputs ? fill(rows_.inputs, k, first, 0, k)
                                     : fill(rows_.outputs, k - inputs, first, 0, k));
      }
      if (used > size) {
        static constexpr double one = 1;
        fill(Strided<double>{&one}, 0, first, 0, size);
      }
      simd::dispatch<void>(set_, [&](auto loops) -> void {
        for (std::size_t k = 0; std::cmp_less(k, used); ++k) {
          norms[k] = column_norm(loops, block_.data() + k * simd::column_stride, least[k]);
        }
        if constexpr (is_weighted) {
          const auto left =
              weigh(loops, weights..., first, std::span(norms, width), weighted.data());
          add_exact_products(loops, left, block_.data(), norms, width, products.entries);
        } else {
          add_exact_products(loops, block_.data(), block_.data(), norms, width, products.entries);
        }
      });
    }
    Column scale = Column::Zero(size);
    for (std::int64_t j = 0; j < size; ++j) {
      scale[j] = products(j, j).high;
      errors.least[j] = least[j];
    }
    if (rows_.centre != nullptr) {
      products.subtract_centre(rows_.centre, size);
    }
    std::optional<Factor> factor = products.factorize(scale, errors.least, count);
    errors.estimate = ProductMatrix::relative_error * scale;
    return factor;
  }

 private:
  using Square = Eigen::Map<SquareByRows<typename Column::Scalar, Eigen::Dynamic>>;

  static constexpr std::size_t padded(std::int64_t columns) noexcept {
    return (static_cast<std::size_t>(columns) + simd::tile - 1) / simd::tile * simd::tile;
  }

  static constexpr int scratch_size(std::size_t each) noexcept {
    return Size == Eigen::Dynamic ? Size : static_cast<int>(padded(Size + 1) * each);
  }

  /// Copies a block's part of a column, less `centre`, to the block's column `to`. It returns the
  /// sum.
  template <simd::Vectorizable T>
  double fill(const Strided<T>& table, std::int64_t column, std::int64_t first, double centre,
              std::int64_t to) {
    const auto count = std::min(static_cast<std::size_t>(rows_.last - first), simd::block_rows);
    double* const out = block_.data() + static_cast<std::size_t>(to) * simd::column_stride;
    const auto from = [&]<class Value>(const Value* values) -> double {
      return simd::dispatch<double>(set_, [&](auto loops) -> double {
        return fill_column(loops, std::span(values, count), centre, out);
      });
    };
    if (table.row_step == 1) {
      return from(&table(first, column));
    }
    const T* const start = &table(first, column);
#pragma GCC unroll 4
    for (std::size_t i = 0; i < count; ++i) {
      out[i] = static_cast<double>(start[static_cast<std::int64_t>(i) * table.row_step]);
    }
    return from(static_cast<const double*>(out));
  }

  /// The block times its weights, in `storage`, and the weighted norm of each column.
  template <class Loops>
  simd::SplitRow<double> weigh(Loops loops, std::span<const double> weights, std::int64_t first,
                               std::span<double> norms, double* storage) {
    const auto count = std::min(static_cast<std::size_t>(rows_.last - first), simd::block_rows);
    fill_column(loops, weights.subspan(static_cast<std::size_t>(first), count), 0, storage);
    double* const high = storage + simd::column_stride;
    double* const low = high + norms.size() * simd::column_stride;
    for (std::size_t k = 0; k < norms.size(); ++k) {
      const std::size_t start = k * simd::column_stride;
      norms[k] = weigh_column(loops, block_.data() + start, storage, {high + start, low + start});
    }
    return {high, low};
  }

  [[nodiscard]] simd::NextBlock block_after([[maybe_unused]] std::int64_t first) const noexcept {
    if constexpr (std::same_as<Y, double>) {
      constexpr auto length = static_cast<std::int64_t>(simd::block_rows);
      const Strided<Y>& table = rows_.outputs;
      const bool by_rows = table.column_step == 1 && table.row_step == table.columns;
      if (first + 2 * length <= rows_.last && (by_rows || table.row_step == 1)) {
        return {&table(first + length, 0), by_rows ? length : table.column_step, table.columns};
      }
    }
    return {};
  }

  std::optional<Factor> scatter(const Column& centre) {
    const std::int64_t inputs = rows_.inputs.columns;
    const std::int64_t size = rows_.outputs.columns;
    const auto count = static_cast<double>(rows_.count());
    const std::size_t width = padded(size);
    Scratch<scratch_size(padded(std::max(Size, 0)))> storage{width * width};
    Column sums = Column::Zero(centre.size());
    for (std::int64_t first = rows_.first; first < rows_.last;
         first += static_cast<std::int64_t>(simd::block_rows)) {
      for (std::int64_t k = 0; k < size; ++k) {
        sums[inputs + k] += fill(rows_.outputs, k, first, centre[inputs + k], k);
      }
      simd::dispatch<void>(set_, [&](auto loops) -> void {
        add_products(loops, block_.data(), width, storage.data(), block_after(first));
      });
    }
    Square all{storage.data(), static_cast<Eigen::Index>(width), static_cast<Eigen::Index>(width)};
    auto products = all.topLeftCorner(size, size);
    // A pivot under a thousandth of its column's squares has lost three digits.
    Column floors = Column::Constant(centre.size(), Factor::least_pivot);
    floors.head(size) += products.diagonal() / 1024;
    products -= (sums.tail(size) / count).lazyProduct(sums.tail(size).transpose());
    if (!is_finite(products.trace()) || factorize(products, floors) < size) {
      return std::nullopt;
    }
    Factor factor{centre.size()};
    typename Factor::Row mean{centre.size()};
    mean.set(0, 1);
    for (std::int64_t j = 0; j < size; ++j) {
      factor.set_pivot(inputs + j, products(j, j));
      for (std::int64_t k = j + 1; k < size; ++k) {
        factor.set_entry(inputs + j, inputs + k, products(j, k));
      }
      const double known = rows_.centre == nullptr ? 0 : static_cast<double>(rows_.centre[j]);
      mean.set(inputs + j,
               DoubleDouble<double>::sum(centre[inputs + j], -known) + sums[inputs + j] / count);
    }
    factor.add(mean, count);
    return factor;
  }

  RowSlice<X, Y> rows_;
  simd::InstructionSet set_;
  Scratch<scratch_size(simd::column_stride)> block_;
};

}  // namespace conjugate::detail
