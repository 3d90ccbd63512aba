/// \file
/// What removals have cost the pivots of a Cholesky factor.
///
/// A row that is taken out stays in with a tiny weight, of either sign: the rounding of the factor
/// while it was there, and that of its own weight. To first order this moves pivot j by that weight
/// times the square of the row's residual in column j, given the columns before it.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <limits>

#include <conjugate/core/detail/exact_sum.hpp>
#include <conjugate/detail/numerics/linear_algebra/updatable_ldlt.hpp>
#include <conjugate/detail/support/eigen.hpp>
#include <conjugate/detail/support/floating_point.hpp>

namespace conjugate::detail {

template <std::floating_point Real, int Size>
struct RemovalError {
  using Column = Vector<Real, Size>;
  using Factor = UpdatableLdlt<Real, Size>;

  Column estimate;  // of the error of each pivot
  Column least;     // each column's least square above 0, of all the rows that have come

  explicit RemovalError(std::int64_t size)
      : estimate{Column::Zero(size)},
        least{Column::Constant(size, static_cast<Real>(std::numeric_limits<double>::max()))} {}

  void note_row(const Column& row) noexcept {
    for (std::int64_t j = 0; j < row.size(); ++j) {
      least[j] = row[j] == 0 ? least[j] : std::min(least[j], row[j] * row[j]);
    }
  }

  template <int Other>
  void merge(const RemovalError<Real, Other>& other) noexcept {
    estimate += other.estimate.head(estimate.size());
    least = least.cwiseMin(other.least.head(least.size()));
  }

  /// `left` has `count` rows, and its pivots up to `noise` mean nothing. The weights of the
  /// `removed` rows have a relative error.
  void note_removal(const Factor& left, Real count, const Column& noise, const Factor& removed,
                    Real weight_error) {
    const std::int64_t size = left.size();
    // Rounding errors add up as a random walk, over about as many steps as there are rows.
    const Real rounding = (1 + std::sqrt(count) / 4) * epsilon<Real> * epsilon<Real>;
    // A regression on few rows extrapolates wildly, so then only the mean is taken off.
    const bool is_fitted = count > 2 * static_cast<Real>(size);
    for (std::int64_t i = 0; i < size; ++i) {
      const Real weight = removed.pivot(i).high;
      if (weight == 0) {
        continue;
      }
      const Column row = removed.row(i);
      Column residual = row;
      Column centred = row.cwiseAbs();
      for (std::int64_t j = 0; j < (is_fitted ? size : 1); ++j) {
        if (left.pivot(j).high > noise[j]) {
          left.eliminate(j, residual);
        }
        if (j == 0) {
          centred = centred.cwiseMin(residual.cwiseAbs());
        }
      }
      residual = is_fitted ? residual : centred;
      // Another outlier that is still there inflates the coefficients, and so this residual, along
      // with its own pivot. What they add is negligible now, and will go when that outlier does.
      for (std::int64_t j = 0; j < size; ++j) {
        const Real error = weight * (weight_error + rounding) * residual[j] * residual[j];
        if (error < Real{1e-13} * left.pivot(j).high) {
          residual[j] = std::min(magnitude(residual[j]), centred[j]);
        }
      }
      estimate += weight * ((weight_error + rounding) * residual.cwiseAbs2())
                               .cwiseMax(rounding * centred.cwiseProduct(row.cwiseAbs()));
    }
  }

  /// Whether a factor of `count` rows has nine digits, with no prior to outweigh the errors.
  [[nodiscard]] bool is_small_beside(const Factor& factor, Real count) const {
    const Column squares = factor.column_squares();
    constexpr Real tolerance = removal_tolerance<Real>;
    for (std::int64_t j = 0; j < factor.size(); ++j) {
      const Real error = estimate[j];
      const Real pivot = factor.pivot(j).high;
      // A pivot of 0 has no digits to compare with. It is right if there are too few rows, if the
      // column is collinear to ten digits, or if it holds less than any one value would give.
      const bool few = count <= static_cast<Real>(factor.size()) && error <= tolerance * squares[j];
      const bool collinear = std::max(pivot, 100 * error) <= Real{1e-20} * squares[j];
      const bool empty = std::max(squares[j] / 1024, error) <= tolerance * least[j];
      if (!(error <= tolerance * pivot || few || collinear || empty)) {
        return false;
      }
    }
    return true;
  }
};

}  // namespace conjugate::detail
