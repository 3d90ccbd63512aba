/// \file
/// The Gram matrix X′X of a table, in double-doubles, and its Cholesky factor.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>

#include <conjugate/detail/numerics/linear_algebra/updatable_ldlt.hpp>
#include <conjugate/detail/simd/loops.hpp>
#include <conjugate/detail/support/double_double.hpp>
#include <conjugate/detail/support/eigen.hpp>
#include <conjugate/detail/support/floating_point.hpp>

namespace conjugate::detail {

/// A view of the upper triangle, stored by rows of `width`.
struct ProductMatrix {
  /// The error of an entry, relative to the product of its columns' norms.
  static constexpr double relative_error = 4 * epsilon<double> * epsilon<double>;

  simd::SplitRow<double> entries;
  std::size_t width;

  [[nodiscard]] simd::SplitRow<double> row(std::int64_t j) const noexcept {
    const std::size_t start = static_cast<std::size_t>(j) * width;
    return {entries.high + start, entries.low + start};
  }

  [[nodiscard]] DoubleDouble<double> operator()(std::int64_t j, std::int64_t k) const noexcept {
    return {row(j).high[k], row(j).low[k]};
  }

  void set(std::int64_t j, std::int64_t k, DoubleDouble<double> value) const noexcept {
    row(j).high[k] = value.high;
    row(j).low[k] = value.low;
  }

  /// Σ (x − c)(y − d) = Σxy − d Σx − c Σ(y − d), where the column after the last holds ones.
  void subtract_centre(const long double* centre, std::int64_t size) const noexcept {
    const ProductMatrix& sums = *this;
    for (std::int64_t j = 0; j < size; ++j) {
      for (std::int64_t k = j; k < size; ++k) {
        const auto c = static_cast<double>(centre[j]);
        const auto d = static_cast<double>(centre[k]);
        set(j, k, sums(j, k) - sums(j, size) * d - (sums(k, size) - sums(size, size) * d) * c);
      }
    }
  }

  /// U′DU, which uses the matrix up. It is nothing unless every pivot keeps 17 digits. `scale`
  /// holds the squares of each column, and becomes the size of what cancels in its pivot. `least`
  /// holds each column's least square above 0, and `count` is the weight of the rows.
  template <int Size>
  [[nodiscard]] std::optional<UpdatableLdlt<double, Size>> factorize(
      Vector<double, Size>& scale, const Vector<double, Size>& least, double count) const {
    const ProductMatrix& left = *this;
    const std::int64_t size = scale.size();
    if (!is_finite(scale.sum())) {
      return std::nullopt;
    }
    UpdatableLdlt<double, Size> factor{size};
    DoubleDoubleVector<double, Size> upper{size};
    // Errors of alternating signs, as the elimination carries them to the later columns.
    Vector<double, Size> carried = Vector<double, Size>::Zero(size);
    for (std::int64_t j = 0; j < size; ++j) {
      const bool is_indicator = least[j] >= 1 && scale[j] <= count * (1 + 4 * epsilon<double>);
      carried[j] += (j % 2 == 0 ? 1 : -1) * std::sqrt(scale[j]);
      scale[j] = std::max(scale[j], carried[j] * carried[j]);
      const DoubleDouble<double> pivot = left(j, j);
      if (!(pivot.high > std::max(1e-13 * scale[j], UpdatableLdlt<double, Size>::least_pivot))) {
        // The dummies of a factor add up to the intercept, and that leaves a pivot of exactly 0.
        if (is_indicator && is_rounding_error(j, scale)) {
          continue;
        }
        return std::nullopt;
      }
      factor.set_pivot(j, pivot);
      upper.set(j, 0);
      for (std::int64_t k = j + 1; k < size; ++k) {
        upper.set(k, left(j, k) / pivot);
        factor.set_entry(j, k, upper[k]);
        carried[k] -= upper.high[k] * carried[j];
      }
      for (std::int64_t k = j + 1; k < size; ++k) {
        rotate_rows<double>({left(j, k), 1, 0, false}, {upper.high.data(), upper.low.data()},
                            row(k), static_cast<std::size_t>(k), static_cast<std::size_t>(size));
      }
    }
    return factor;
  }

 private:
  template <int Size>
  [[nodiscard]] bool is_rounding_error(std::int64_t j,
                                       const Vector<double, Size>& scale) const noexcept {
    for (std::int64_t k = j; k < scale.size(); ++k) {
      if (magnitude(row(j).high[k]) > 512 * relative_error * std::sqrt(scale[j] * scale[k])) {
        return false;
      }
    }
    return true;
  }
};

}  // namespace conjugate::detail
