/// \file
/// The saved forms of the two triangular factorisations.
#pragma once

#include <cstdint>
#include <iosfwd>

#include <conjugate/core/detail/restoring.hpp>
#include <conjugate/core/fields.hpp>
#include <conjugate/detail/numerics/linear_algebra/positive_definite.hpp>
#include <conjugate/detail/numerics/linear_algebra/updatable_ldlt.hpp>

namespace conjugate::detail {

template <std::floating_point Real, int Size>
struct SavedForm<PositiveDefinite<Real, Size>> {
  using Square = SquareByRows<Real, Size>;

  static Fields<Field<"factor", Square>, ComputedField<"inverted", bool>> fields(
      const PositiveDefinite<Real, Size>& a) {
    return {a.factor(), a.is_inverted()};
  }

  static PositiveDefinite<Real, Size> from_fields(const Square& factor, bool inverted) {
    require_saved(factor.rows() > 0 && factor.rows() == factor.cols(), "factor", "be square");
    PositiveDefinite<Real, Size> result{factor, inverted};
    require_saved(result.factor() == factor && result.is_regular(), "factor",
                  "be finite and upper triangular, with a positive diagonal");
    return result;
  }
};

template <class Traits, std::floating_point Real, int Size>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& stream,
                                             const PositiveDefinite<Real, Size>& a) {
  print_value(stream, a.matrix());
  return stream;
}

template <std::floating_point Real, int Size>
struct SavedForm<UpdatableLdlt<Real, Size>> {
  using Column = Vector<Real, Size>;
  using Square = SquareByRows<Real, Size>;

  static Fields<Field<"pivots", Column>, HiddenField<"pivots_low", Column>, Field<"upper", Square>,
                HiddenField<"upper_low", Square>>
  fields(const UpdatableLdlt<Real, Size>& a) {
    return {a.pivots().high, a.pivots().low, a.upper_high(), a.upper_low()};
  }

  static UpdatableLdlt<Real, Size> from_fields(const Column& pivots, const Column& pivots_low,
                                               const Square& upper, const Square& upper_low) {
    const std::int64_t size = pivots.size();
    require_saved((pivots.array() >= 0).all(), "pivots", "not be negative");
    require_saved(pivots_low.size() == size && upper.rows() == size && upper.cols() == size &&
                      upper_low.rows() == size && upper_low.cols() == size,
                  "pivots", "be as many as the rows and the columns of the other fields");
    DoubleDoubleVector<Real, Size> diagonal{size};
    diagonal.high = saved_finite("pivots", pivots);
    diagonal.low = saved_finite("pivots_low", pivots_low);
    return {diagonal, saved_finite("upper", upper), saved_finite("upper_low", upper_low)};
  }
};

}  // namespace conjugate::detail
