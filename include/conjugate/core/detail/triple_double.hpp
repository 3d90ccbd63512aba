/// \file
/// A triple-double sum: a floating-point expansion (Priest 1991) of three parts, with a running
/// bound on its error.
#pragma once

#include <concepts>
#include <iosfwd>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include <conjugate/core/detail/restoring.hpp>
#include <conjugate/core/fields.hpp>
#include <conjugate/detail/support/double_double.hpp>
#include <conjugate/detail/support/floating_point.hpp>

namespace conjugate::detail {

/// The number `high + middle + low`. Each part gathers the rounding errors of the one before, so
/// only `low` is ever rounded. A huge term, or its exact square, fills the first two and leaves the
/// other terms whole in the third.
template <std::floating_point Real>
struct TripleDouble {
  Real high = 0;
  Real middle = 0;
  Real low = 0;
  Real error_bound = 0;

  /// Adds a term and its own rounding error.
  [[gnu::always_inline]] constexpr void accumulate(DoubleDouble<Real> term) noexcept {
    using Sum = DoubleDouble<Real>;
    // A sum of squares soon outgrows its terms. Its carry is then a multiple of a term's last
    // place.
    const Sum carry =
        high >= magnitude(term.high)
            ? Sum::ordered_sum(keep_high(high, Sum::ordered_sum(high, term.high)), term.low)
            : Sum::sum(carry_from(high, term.high), term.low);
    add_to_low(carry.low + carry_from(middle, carry.high));
  }

  /// The same, for a term whose rounding error has two parts itself.
  [[gnu::always_inline]] constexpr void accumulate(DoubleDouble<Real> term,
                                                   DoubleDouble<Real> more) noexcept {
    const auto small = DoubleDouble<Real>::sum(term.low, more.high);
    accumulate({term.high, small.high});
    add_to_low(small.low + more.low);
  }

  [[gnu::always_inline]] constexpr void accumulate(Real term) noexcept {
    if (const Real carry = carry_from(middle, carry_from(high, term)); carry != 0) [[unlikely]] {
      add_to_low(carry);
    }
  }

  /// The same number, with parts that do not overlap.
  [[nodiscard]] constexpr TripleDouble normalized() const noexcept {
    const auto tail = DoubleDouble<Real>::sum(middle, low);
    const auto head = DoubleDouble<Real>::sum(high, tail.high);
    const auto rest = DoubleDouble<Real>::sum(head.low, tail.low);
    const auto first = DoubleDouble<Real>::sum(head.high, rest.high);
    const auto second = DoubleDouble<Real>::sum(first.low, rest.low);
    return {first.high, second.high, second.low, error_bound};
  }

  [[nodiscard]] constexpr DoubleDouble<Real> rounded() const noexcept {
    const auto head = DoubleDouble<Real>::sum(high, middle);
    return DoubleDouble<Real>::sum(head.high, as_rounded(head.low + low));
  }

  [[nodiscard]] constexpr Real value() const noexcept { return rounded().high; }

  [[nodiscard]] constexpr bool is_zero() const noexcept {
    return high == 0 && middle == 0 && low == 0;
  }

  constexpr TripleDouble operator-() const noexcept { return {-high, -middle, -low, error_bound}; }

  /// Like parts are added first, so that what cancels does so exactly.
  [[gnu::noinline]] friend constexpr TripleDouble operator+(const TripleDouble& a,
                                                            const TripleDouble& b) noexcept {
    const auto highs = DoubleDouble<Real>::sum(a.high, b.high);
    const auto middles = DoubleDouble<Real>::sum(a.middle, b.middle);
    const auto lows = DoubleDouble<Real>::sum(a.low, b.low);
    const auto carried = DoubleDouble<Real>::sum(middles.high, highs.low);
    const auto carries = DoubleDouble<Real>::sum(middles.low, carried.low);
    const auto last = DoubleDouble<Real>::sum(lows.high, carries.high);
    const TripleDouble sum = TripleDouble{highs.high, carried.high, last.high}.normalized();
    const auto end =
        DoubleDouble<Real>::sum(sum.low, as_rounded(as_rounded(lows.low + carries.low) + last.low));
    return {sum.high, sum.middle, end.high, a.error_bound + b.error_bound + magnitude(end.low)};
  }

  friend constexpr TripleDouble operator-(const TripleDouble& a, const TripleDouble& b) noexcept {
    return a + -b;
  }

  [[gnu::noinline]] friend constexpr TripleDouble operator*(const TripleDouble& a,
                                                            Real factor) noexcept {
    const auto first = DoubleDouble<Real>::product(a.high, factor);
    const auto second = DoubleDouble<Real>::product(a.middle, factor);
    const auto third = DoubleDouble<Real>::product(a.low, factor);
    const auto carried = DoubleDouble<Real>::sum(first.low, second.high);
    const auto carries = DoubleDouble<Real>::sum(second.low, carried.low);
    const auto last = DoubleDouble<Real>::sum(third.high, carries.high);
    return {first.high, carried.high, last.high,
            a.error_bound * magnitude(factor) + magnitude(third.low + carries.low + last.low)};
  }

  /// The parts do not overlap, and trailing zeros are left out.
  [[nodiscard]] Fields<ComputedField<"parts", std::vector<Real>>,
                       ComputedField<"error_bound", Real>>
  fields() const {
    const TripleDouble sum = normalized();
    std::vector parts{sum.high, sum.middle, sum.low};
    while (parts.size() > 1 && parts.back() == 0) {
      parts.pop_back();
    }
    return {std::move(parts), error_bound};
  }

  /// The one number that it is exactly, if there is one. It is saved as that.
  [[nodiscard]] std::optional<Real> as_number() const noexcept {
    const TripleDouble sum = normalized();
    return sum.middle == 0 && sum.low == 0 && error_bound == 0 ? std::optional{sum.high}
                                                               : std::nullopt;
  }

  static TripleDouble from_fields(std::vector<Real> parts, Real bound) {
    require_saved(!parts.empty() && parts.size() <= 3, "parts", "be from 1 to 3 numbers");
    parts.resize(3);
    const TripleDouble sum{parts[0], parts[1], parts[2], saved_nonnegative("error_bound", bound)};
    require_saved(is_all_finite(parts) && is_finite(sum.value()), "parts", "be finite");
    return sum;
  }

  template <class Traits>
  friend std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& stream,
                                                      const TripleDouble& sum) {
    return stream << sum.value();
  }

 private:
  /// Adds to a part, and returns the rounding error. Each part is stored by itself, as in
  /// `DoubleDouble::accumulate`.
  [[gnu::always_inline]] static constexpr Real carry_from(Real& part, Real term) noexcept {
    return keep_high(part, DoubleDouble<Real>::sum(part, term));
  }

  /// Stores the leading part of a sum, and returns the rest.
  [[gnu::always_inline]] static constexpr Real keep_high(Real& part,
                                                         DoubleDouble<Real> sum) noexcept {
    part = sum.high;
    if (!std::is_constant_evaluated()) {
      store_now(part);
    }
    return sum.low;
  }

  [[gnu::always_inline]] constexpr void add_to_low(Real term) noexcept {
    low += term;
    error_bound += epsilon<Real> / 2 * magnitude(low);
  }
};

}  // namespace conjugate::detail
