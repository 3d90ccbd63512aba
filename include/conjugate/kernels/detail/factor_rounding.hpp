/// \file
/// The rounding error of the Cholesky factor U′DU of Σ z z′, and the removal of rows in spite of
/// it.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>

#include <conjugate/kernels/detail/removal_error.hpp>

namespace conjugate::detail {

template <std::floating_point Real, int Size>
struct FactorRounding {
  using Column = Vector<Real, Size>;
  using Factor = UpdatableLdlt<Real, Size>;

  /// What one row, and a batch in plain `double`, may put U′DU off by, relative to the squares of
  /// its columns.
  static constexpr Real row_error = 4 * epsilon<Real> * epsilon<Real>;
  static constexpr Real batch_error = 256 * epsilon<Real>;

  Column squares;  // of every row that has come or gone, by column: the scale of the rounding
  Column ridge;    // what has been added to the diagonal
  Real error = 0;  // a bound on the rounding, relative to the squares
  RemovalError<Real, Size> removal;

  explicit FactorRounding(std::int64_t size)
      : squares{Column::Zero(size)}, ridge{squares}, removal{size} {}

  void note_row(const Column& row, Real weight) noexcept {
    squares += weight * row.cwiseAbs2();
    error += row_error;
    removal.note_row(row);
  }

  template <int Other>
  void merge(const FactorRounding<Real, Other>& other) noexcept {
    gather(other);
    ridge += other.ridge.head(ridge.size());
  }

  void scale(Real weight) noexcept {
    squares *= weight;
    ridge *= weight;
    removal.estimate *= weight;
  }

  /// Takes `part` from `left`, which starts as a copy of `whole`, and keeps `count` rows.
  ///
  /// Rows that span fewer directions than there are columns have a singular factor, which rounding
  /// can push below 0. Only then is a ridge added to the diagonal: the least that lets the
  /// removal through. If that exceeds all that rounding could have lost, the rows were never here.
  bool remove(Factor& left, const Factor& whole, const Factor& part, const FactorRounding& of_part,
              const ExactSum<Real>& count, bool first_pivot_is_count, Real weight_error) {
    gather(of_part);
    const Real most = static_cast<Real>(whole.size()) * allowance(count);
    // A count that is left cannot have gone negative.
    const bool has_count = first_pivot_is_count && !count.is_negligible();
    Column more = Column::Zero(whole.size());
    for (Real level = row_error; !left.add(part, -1); level *= 64) {
      if (level > most) {
        return false;
      }
      left = whole;
      const Column wanted = level * squares + (level > row_error ? Real{16} : 0) * removal.estimate;
      more = (wanted.array() > ridge.array()).select(wanted, 0);
      more[0] = has_count ? 0 : more[0];
      left.add_diagonal(more, 1);
    }
    ridge += more;
    const Column noise = Real{1e6} * (removal.estimate + ridge + row_error * squares);
    removal.note_removal(left, count.value(), noise, part, weight_error);
    return true;
  }

  /// Whether rounding could account for all of the factor.
  [[nodiscard]] bool explains(const Factor& factor, const ExactSum<Real>& count) const {
    return (factor.column_squares().array() <=
            (2 * ridge + 16 * removal.estimate + allowance(count) * squares).array())
        .all();
  }

  /// Whether every pivot is far above rounding error. Unlike `first_dependent`, it costs O(d).
  [[nodiscard]] bool is_plainly_regular(const Factor& factor) const noexcept {
    for (std::int64_t j = 0; j < factor.size(); ++j) {
      if (!(factor.pivot(j).high >
            epsilon<Real> * squares[j] + Real{1e12} * ridge[j] + Real{1e6} * removal.estimate[j])) {
        return false;
      }
    }
    return true;
  }

  /// The first of the leading `columns` that those before it predict but for rounding, or else −1.
  [[nodiscard]] std::int64_t first_dependent(const Factor& factor, std::int64_t columns) const {
    const Column noise = squares * (batch_error * batch_error) + 2 * ridge;
    for (std::int64_t j = 0; j < columns; ++j) {
      if (!(factor.pivot(j).high > Real{1e6} * removal.estimate[j] + noise[j] +
                                       factor.coefficients(j, j).high.cwiseAbs2().dot(noise))) {
        return j;
      }
    }
    return -1;
  }

 private:
  template <int Other>
  void gather(const FactorRounding<Real, Other>& other) noexcept {
    squares += other.squares.head(squares.size());
    error = std::max(error, other.error) + row_error;
    removal.merge(other.removal);
  }

  /// By how much a removal may overshoot, relative to the squares.
  [[nodiscard]] Real allowance(const ExactSum<Real>& count) const noexcept {
    return 1024 * (error + (count.tolerance > 0 ? batch_error : 0));
  }
};

}  // namespace conjugate::detail
