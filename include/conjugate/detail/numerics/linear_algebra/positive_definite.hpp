/// \file
/// A positive definite matrix A, stored as the LDL′ factorisation U′DU of A or of A⁻¹. Inversion is
/// then free and exact, and every other operation is a triangular product or solve.
#pragma once

#include <concepts>
#include <cstdint>
#include <iosfwd>
#include <limits>
#include <utility>

#include <conjugate/detail/numerics/linear_algebra/ldlt.hpp>
#include <conjugate/detail/numerics/linear_algebra/updatable_ldlt.hpp>

namespace conjugate::detail {

template <std::floating_point Real, int Size>
class PositiveDefinite {
 public:
  using Column = Vector<Real, Size>;
  using Square = SquareByRows<Real, Size>;

  /// From what `factorize` leaves.
  explicit PositiveDefinite(const Square& factor, bool inverted = false)
      : factor_{factor.template triangularView<Eigen::Upper>()}, inverted_{inverted} {}

  /// From U, with its zeros, and D.
  template <class Upper, class Pivots>
    requires(!std::integral<Pivots>)
  PositiveDefinite(const Upper& upper, const Pivots& pivots) : factor_{upper} {
    factor_.diagonal() = pivots;
  }

  /// From the square block of a factor that starts at `first`.
  template <int Other>
  PositiveDefinite(const UpdatableLdlt<Real, Other>& rows, std::int64_t first, std::int64_t size)
      : factor_{Square::Zero(size, size)} {
    for (std::int64_t j = 0; j < size; ++j) {
      for (std::int64_t k = j; k < size; ++k) {
        factor_(j, k) = (j == k ? rows.pivot(first + j) : rows.entry(first + j, first + k)).value();
      }
    }
  }

  template <std::floating_point OtherReal, int Other>
  explicit PositiveDefinite(const PositiveDefinite<OtherReal, Other>& other)
      : factor_{other.factor().template cast<Real>()}, inverted_{other.is_inverted()} {}

  [[nodiscard]] std::int64_t size() const noexcept { return factor_.rows(); }
  [[nodiscard]] const Square& factor() const noexcept { return factor_; }
  [[nodiscard]] bool is_inverted() const noexcept { return inverted_; }
  [[nodiscard]] Real pivot(std::int64_t j) const noexcept { return factor_(j, j); }

  /// False if arithmetic has made it singular or infinite.
  [[nodiscard]] bool is_regular() const noexcept {
    return is_finite(factor_.cwiseAbs().sum()) &&
           factor_.diagonal().minCoeff() >= std::numeric_limits<Real>::min();
  }

  [[nodiscard]] PositiveDefinite inverse() const { return PositiveDefinite{factor_, !inverted_}; }

  [[nodiscard]] PositiveDefinite scaled(Real multiple) const {
    PositiveDefinite result = *this;
    for (std::int64_t j = 0; j < size(); ++j) {
      result.factor_(j, j) = inverted_ ? pivot(j) / multiple : pivot(j) * multiple;
    }
    return result;
  }

  [[nodiscard]] Real log_determinant() const noexcept {
    Real sum = 0;
    for (std::int64_t j = 0; j < size(); ++j) {
      sum += std::log(pivot(j));
    }
    return inverted_ ? -sum : sum;
  }

  /// Rx, for the square root with R′R = A.
  [[nodiscard]] Column root_times(const Column& x) const { return root_times(x, inverted_); }

  /// R′⁻¹x, which has unit covariance if x has covariance A.
  [[nodiscard]] Column whiten(const Column& x) const { return root_times(x, !inverted_); }

  /// R′z, which has covariance A if z has unit covariance.
  [[nodiscard]] Column unwhiten(Column z) const {
    for (std::int64_t j = 0; j < size(); ++j) {
      z[j] = inverted_ ? z[j] / std::sqrt(pivot(j)) : z[j] * std::sqrt(pivot(j));
    }
    return combine(z);
  }

  /// Calls `visit(v, w)` for vectors and weights whose Σ w v v′ is A.
  template <class Visit>
  void for_each_term(Visit visit) const {
    for (std::int64_t j = size() - 1; j >= 0; --j) {
      visit(combine(Column::Unit(size(), j)), inverted_ ? 1 / pivot(j) : pivot(j));
    }
  }

  [[nodiscard]] Matrix<Real, Size> matrix() const {
    Matrix<Real, Size> sum = Matrix<Real, Size>::Zero(size(), size());
    for_each_term([&](const Column& v, Real weight) -> void {
      sum += (weight * v).lazyProduct(v.transpose());
    });
    return sum.template selfadjointView<Eigen::Upper>();
  }

  /// x′Ax. It overwrites x, so that it need not allocate.
  template <class Writable>
  [[nodiscard]] Real quadratic_form(Writable& x) const {
    separate(x, inverted_);
    return inverted_ ? x.cwiseAbs2().cwiseQuotient(factor_.diagonal()).sum()
                     : x.cwiseAbs2().dot(factor_.diagonal());
  }

  [[nodiscard]] Real diagonal(std::int64_t i) const {
    Column unit = Column::Unit(size(), i);
    return quadratic_form(unit);
  }

  /// Adds A to the matrix that `rows` factorises.
  void add_to(UpdatableLdlt<Real, Size>& rows) const {
    for_each_term([&](const Column& v, Real weight) -> void {
      DoubleDoubleVector<Real, Size> row{size()};
      row.high = v;
      rows.add(row, weight);
    });
  }

  /// The same matrix, as a factorisation of A rather than of A⁻¹.
  [[nodiscard]] PositiveDefinite uninverted() const {
    if (!inverted_) {
      return *this;
    }
    UpdatableLdlt<Real, Size> rows{size()};
    // Pivots have a lower limit, so the matrix is scaled by a power of 2.
    const Real unit = std::scalbn(Real{1}, std::ilogb(factor_.diagonal().maxCoeff()));
    const Real safe = unit > Real{1e100} ? unit : 1;
    scaled(safe).add_to(rows);
    return PositiveDefinite{rows, 0, size()}.scaled(1 / safe);
  }

  /// tr(B⁻¹A) − Σ Aⱼ/Bⱼ, where both are `uninverted` and Aⱼ and Bⱼ are their pivots.
  [[nodiscard]] Real off_diagonal_trace(const PositiveDefinite& b) const {
    Real sum = 0;
    for (std::int64_t j = 0; j < size(); ++j) {
      Column gap = (factor_.row(j) - b.factor_.row(j)).transpose();
      gap[j] = 0;
      sum += pivot(j) * b.whiten(gap).squaredNorm();
    }
    return sum;
  }

 private:
  [[nodiscard]] auto above(std::int64_t j) const noexcept
      -> decltype(std::declval<const Square&>().row(j).tail(j).transpose()) {
    return factor_.row(j).tail(size() - j - 1).transpose();
  }

  /// Overwrites x by Ux, or by U′⁻¹x.
  template <class Writable>
  void separate(Writable& x, bool solve) const {
    for (std::int64_t j = 0; j + 1 < size(); ++j) {
      if (solve) {
        x.tail(size() - j - 1) -= x[j] * above(j);
      } else {
        x[j] += x.tail(size() - j - 1).dot(above(j));
      }
    }
  }

  /// U′z, or U⁻¹z if the factor is that of the inverse.
  [[nodiscard]] Column combine(Column z) const {
    for (std::int64_t j = size() - 2; j >= 0; --j) {
      if (inverted_) {
        z[j] -= z.tail(size() - j - 1).dot(above(j));
      } else {
        z.tail(size() - j - 1) += z[j] * above(j);
      }
    }
    return z;
  }

  [[nodiscard]] Column root_times(const Column& x, bool solve) const {
    Column z = x;
    separate(z, solve);
    for (std::int64_t j = 0; j < size(); ++j) {
      z[j] = solve ? z[j] / std::sqrt(pivot(j)) : z[j] * std::sqrt(pivot(j));
    }
    return z;
  }

  Square factor_;
  bool inverted_ = false;
};

}  // namespace conjugate::detail
