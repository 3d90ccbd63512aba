/// \file
/// The LDL′ factorisation of a scatter matrix: U′DU = Σ w x x′, with U unit upper triangular and D
/// diagonal.
///
/// Rows are added and removed by Givens rotations without square roots (Gentleman 1973), each at a
/// cost of O(d²). The factor is in double-double, so a removal restores what was there before, and
/// an ill-conditioned table loses nothing to the arithmetic.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <utility>

#include <conjugate/detail/simd/loops.hpp>
#include <conjugate/detail/support/double_double.hpp>
#include <conjugate/detail/support/eigen.hpp>

namespace conjugate::detail {

template <std::floating_point Real, int Size>
struct DoubleDoubleVector {
  Vector<Real, Size> high;
  Vector<Real, Size> low;

  explicit DoubleDoubleVector(std::int64_t size)
      : high{Vector<Real, Size>::Zero(size)}, low{high} {}

  [[nodiscard]] DoubleDouble<Real> operator[](std::int64_t i) const noexcept {
    return {high[i], low[i]};
  }

  void set(std::int64_t i, DoubleDouble<Real> value) noexcept {
    high[i] = value.high;
    low[i] = value.low;
  }
};

template <std::floating_point Real>
void rotate_rows(const simd::Rotation<Real>& by, simd::SplitRow<Real> u, simd::SplitRow<Real> x,
                 std::size_t first, std::size_t size) noexcept {
  if constexpr (std::same_as<Real, double>) {
    if (const simd::InstructionSet set = simd::best_instruction_set();
        set != simd::InstructionSet::scalar && size >= 8) {
      size = simd::dispatch<std::size_t>(
          set, [&](auto loops) -> std::size_t { return rotate(loops, by, u, x, first, size); });
    }
  }
  for (std::size_t k = first; k < size; ++k) {
    const DoubleDouble<Real> old_u{u.high[k], u.low[k]};
    const DoubleDouble<Real> old_x{x.high[k], x.low[k]};
    const DoubleDouble<Real> new_x = old_x - by.lead * old_u;
    const DoubleDouble<Real> new_u =
        by.outweighs ? by.cosine * old_u + by.sine * old_x : old_u + by.sine * new_x;
    x.high[k] = new_x.high;
    x.low[k] = new_x.low;
    u.high[k] = new_u.high;
    u.low[k] = new_u.low;
  }
}

template <std::floating_point Real, int Size>
class UpdatableLdlt {
 public:
  using Row = DoubleDoubleVector<Real, Size>;

  using Square = SquareByRows<Real, Size>;

  /// A pivot under this counts as 0, so that no entry of U can overflow.
  static constexpr Real least_pivot = static_cast<Real>(1e-190);

  explicit UpdatableLdlt(std::int64_t size)
      : pivots_{size}, high_{Square::Zero(size, size)}, low_{high_} {}

  UpdatableLdlt(Row pivots, Square upper_high, Square upper_low)
      : pivots_{std::move(pivots)}, high_{std::move(upper_high)}, low_{std::move(upper_low)} {}

  [[nodiscard]] std::int64_t size() const noexcept { return high_.rows(); }
  [[nodiscard]] DoubleDouble<Real> pivot(std::int64_t j) const noexcept { return pivots_[j]; }

  /// An entry of U above its diagonal.
  [[nodiscard]] DoubleDouble<Real> entry(std::int64_t j, std::int64_t k) const noexcept {
    return {high_(j, k), low_(j, k)};
  }

  void set_pivot(std::int64_t j, DoubleDouble<Real> value) noexcept { pivots_.set(j, value); }

  void set_entry(std::int64_t j, std::int64_t k, DoubleDouble<Real> value) noexcept {
    high_(j, k) = value.high;
    low_(j, k) = value.low;
  }

  /// The rank-one update by weight × x x′, which overwrites x. A negative weight is a downdate; if
  /// that would make a pivot non-positive, it returns false and leaves the factor invalid.
  bool add(Row& x, DoubleDouble<Real> weight) noexcept {
    for (std::int64_t j = 0; j < size() && weight.high != 0; ++j) {
      const DoubleDouble<Real> lead = x[j];
      x.set(j, 0);
      const DoubleDouble<Real> before = pivot(j);
      const DoubleDouble<Real> pull = weight * lead;
      const DoubleDouble<Real> after = before + pull * lead;
      if (lead.high == 0 || (before.high == 0 && magnitude(after.high) < least_pivot)) {
        continue;
      }
      if (!(after.high > 0)) {
        return false;
      }
      const Real rough = 1 / after.high;
      const DoubleDouble<Real> inverse{
          rough, rough * (fused(-rough, after.high, Real{1}) - rough * after.low)};
      const DoubleDouble<Real> cosine = before * inverse;
      rotate_rows<Real>({lead, cosine, pull * inverse, cosine.high < Real{0.25}},
                        {&high_(j, 0), &low_(j, 0)}, {x.high.data(), x.low.data()},
                        static_cast<std::size_t>(j + 1), static_cast<std::size_t>(size()));
      set_pivot(j, after);
      weight = weight * cosine;
      rebalance(x, weight);
    }
    return true;
  }

  /// Adds `weight` times the rows of another factor of this size, as `add` does one.
  template <int Other>
  bool add(const UpdatableLdlt<Real, Other>& other, DoubleDouble<Real> weight) {
    Row x{size()};
    // From the last row up, so that each meets only the pivots that were here before.
    for (std::int64_t j = size() - 1; j >= 0; --j) {
      if (other.pivot(j).high > 0) {
        for (std::int64_t k = 0; k < size(); ++k) {
          x.set(k, k == j ? 1 : other.entry(j, k));
        }
        if (!add(x, other.pivot(j) * weight)) {
          return false;
        }
      }
    }
    return true;
  }

  /// Adds `weight` times a diagonal matrix, as `add` does a row.
  template <int Other>
  bool add_diagonal(const Vector<Real, Other>& diagonal, DoubleDouble<Real> weight) {
    for (std::int64_t j = size() - 1; j >= 0; --j) {
      Row unit{size()};
      unit.set(j, 1);
      if (!add(unit, weight * diagonal[j])) {
        return false;
      }
    }
    return true;
  }

  void scale(Real factor) noexcept {
    for (std::int64_t j = 0; j < size(); ++j) {
      const DoubleDouble<Real> scaled = (pivot(j) * factor).normalized();
      set_pivot(j, scaled.high < least_pivot ? 0 : scaled);
    }
  }

  /// The least-squares coefficients of one column on the first `inputs`, by back substitution.
  [[nodiscard]] Row coefficients(std::int64_t inputs, std::int64_t column) const {
    Row result{size()};
    for (std::int64_t j = inputs - 1; j >= 0; --j) {
      DoubleDouble<Real> sum = entry(j, column);
      for (std::int64_t k = j + 1; k < inputs; ++k) {
        sum += -(entry(j, k) * result[k]);
      }
      result.set(j, sum.normalized());
    }
    return result;
  }

  /// Step j of forward substitution.
  void eliminate(std::int64_t j, Vector<Real, Size>& x) const noexcept {
    const Real lead = x[j];
    const std::int64_t rest = size() - j - 1;
    x.tail(rest) -= lead * high_.row(j).tail(rest).transpose();
    x.tail(rest) -= lead * low_.row(j).tail(rest).transpose();
  }

  /// Overwrites x with U′⁻¹x.
  void forward_substitute(Vector<Real, Size>& x) const noexcept {
    for (std::int64_t j = 0; j + 1 < size(); ++j) {
      eliminate(j, x);
    }
  }

  /// A row of U, rounded.
  [[nodiscard]] Vector<Real, Size> row(std::int64_t j) const {
    Vector<Real, Size> result = high_.row(j).transpose();
    result[j] = 1;
    return result;
  }

  /// The diagonal of U′DU.
  [[nodiscard]] Vector<Real, Size> column_squares() const {
    Vector<Real, Size> sums = pivots_.high;
    for (std::int64_t j = 0; j < size(); ++j) {
      for (std::int64_t k = j + 1; pivots_.high[j] > 0 && k < size(); ++k) {
        sums[k] += pivots_.high[j] * high_(j, k) * high_(j, k);
      }
    }
    return sums;
  }

  /// D, and U less its diagonal.
  [[nodiscard]] const Row& pivots() const noexcept { return pivots_; }
  [[nodiscard]] const Square& upper_high() const noexcept { return high_; }
  [[nodiscard]] const Square& upper_low() const noexcept { return low_; }

 private:
  /// The weight of a dominant row shrinks as its entries grow. Scaling by a power of 2 keeps both
  /// in range.
  static void rebalance(Row& x, DoubleDouble<Real>& weight) noexcept {
    if (weight.high != 0 && magnitude(weight.high) < Real{0x1p-64}) [[unlikely]] {
      const Real shrink = std::scalbn(Real{1}, std::ilogb(weight.high) / 2);
      x.high *= shrink;
      x.low *= shrink;
      weight = {weight.high / shrink / shrink, weight.low / shrink / shrink};
    }
  }

  Row pivots_;
  Square high_;  // U less its diagonal
  Square low_;
};

}  // namespace conjugate::detail
