/// \file
/// Double-double arithmetic: a real number as the unevaluated sum of two (Dekker 1971).
#pragma once

#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>

#include <conjugate/detail/support/floating_point.hpp>

namespace conjugate::detail {

/// Stops `-ffast-math` from simplifying away the rounding error that is being computed.
template <std::floating_point Real>
constexpr Real as_rounded(Real x) noexcept {
  return compiler_reorders_sums && !std::is_constant_evaluated() ? opaque(x) : x;
}

template <std::floating_point Real>
[[gnu::always_inline]] inline void store_now([[maybe_unused]] Real& x) noexcept {
#if defined(__GNUC__)
  asm volatile("" : "+m"(x));
#endif
}

/// a × b + c, rounded once.
template <std::floating_point Real>
[[gnu::always_inline]] inline Real fused(Real a, Real b, Real c) noexcept {
#if defined(__x86_64__) && defined(__GNUC__) && !defined(__FMA__)
  // Without -mfma, std::fma is a call that costs more than a whole observation.
  if constexpr (std::same_as<Real, double>) {
    if (__builtin_cpu_supports("fma")) [[likely]] {
      asm volatile("vfmadd231sd {%2, %1, %0|%0, %1, %2}" : "+x"(c) : "x"(a), "x"(b));
      return c;
    }
  }
#endif
#if defined(__FMA__) || defined(__ARM_FEATURE_FMA)
  if constexpr (compiler_reorders_sums && std::same_as<Real, double>) {
    return opaque(std::fma(opaque(a), opaque(b), opaque(c)));
  }
#endif
  if constexpr (compiler_reorders_sums) {  // clang would split a call that it can see
    Real (*const volatile hidden)(Real, Real, Real) = std::fma;
    return hidden(a, b, c);
  }
  return std::fma(a, b, c);
}

/// The number `high + low`, where `low` gathers the rounding errors of `high`.
template <std::floating_point Real>
struct DoubleDouble {
  Real high = 0;
  Real low = 0;

  constexpr DoubleDouble() noexcept = default;
  constexpr DoubleDouble(Real value, Real error = 0) noexcept : high{value}, low{error} {}

  /// a + b, exactly (Knuth's two-sum).
  [[gnu::always_inline]] static constexpr DoubleDouble sum(Real a, Real b) noexcept {
    const Real rounded = as_rounded(a + b);
    const Real b_part = as_rounded(rounded - a);
    const Real a_part = as_rounded(rounded - b_part);
    return {rounded, as_rounded(a - a_part) + as_rounded(b - b_part)};
  }

  /// The same in half the steps, if a is a multiple of b's last place, as it is when |a| ≥ |b|.
  [[gnu::always_inline]] static constexpr DoubleDouble ordered_sum(Real a, Real b) noexcept {
    const Real rounded = as_rounded(a + b);
    return {rounded, as_rounded(b - as_rounded(rounded - a))};
  }

  /// a × b, exactly.
  [[gnu::always_inline]] static constexpr DoubleDouble product(Real a, Real b) noexcept {
    const Real rounded = as_rounded(a * b);
    if (std::is_constant_evaluated()) {  // the halves' products are exact (Dekker)
      const DoubleDouble x = halves(a);
      const DoubleDouble y = halves(b);
      return {rounded, x.high * y.high - rounded + x.high * y.low + x.low * y.high + x.low * y.low};
    }
    return {rounded, fused(a, b, -rounded)};
  }

  /// Veltkamp's splitting of x into its leading and trailing halves.
  static constexpr DoubleDouble halves(Real x) noexcept {
    constexpr unsigned bits = (std::numeric_limits<Real>::digits + 1) / 2;
    const Real shifted = x * static_cast<Real>((std::uint64_t{1} << bits) + 1);
    const Real first = shifted - (shifted - x);
    return {first, x - first};
  }

  /// A count, exactly, also above 2^53.
  static constexpr DoubleDouble from_count(std::int64_t count) noexcept {
    const std::int64_t last_bits = count % 2048;
    return sum(static_cast<Real>(count - last_bits), static_cast<Real>(last_bits));
  }

  /// The same number in another type. What rounding takes from `high` goes to `low`.
  template <std::floating_point Other>
  [[nodiscard]] constexpr DoubleDouble<Other> as() const noexcept {
    const auto rounded = static_cast<Other>(high);
    if constexpr (std::numeric_limits<Other>::digits < std::numeric_limits<Real>::digits) {
      if (is_finite(rounded)) {
        return {rounded, static_cast<Other>(as_rounded(high - rounded) + low)};
      }
    }
    return {rounded, static_cast<Other>(low)};
  }

  [[nodiscard]] constexpr Real value() const noexcept { return high + low; }

  /// The same number, with `low` under half an ulp of `high`. Accumulation defers this, as it is
  /// slow.
  [[nodiscard]] constexpr DoubleDouble normalized() const noexcept { return sum(high, low); }

  constexpr DoubleDouble& operator+=(Real term) noexcept {
    const DoubleDouble total = sum(high, term);
    high = total.high;
    low += total.low;
    return *this;
  }

  constexpr DoubleDouble& operator+=(DoubleDouble term) noexcept {
    *this += term.high;
    low += term.low;
    return *this;
  }

  /// `+=` for a running sum that lives in memory. g++ would store both parts at once, which makes
  /// the next addition wait for the slower.
  [[gnu::always_inline]] constexpr void accumulate(Real term, Real term_error = -Real{0}) noexcept {
    const DoubleDouble total = sum(high, term);
    high = total.high;
    if (!std::is_constant_evaluated()) {
      store_now(high);
    }
    low += total.low + term_error;
  }

  constexpr DoubleDouble& operator-=(DoubleDouble term) noexcept {
    return *this = (*this += -term).normalized();
  }

  constexpr DoubleDouble operator-() const noexcept { return {-high, -low}; }

  friend constexpr DoubleDouble operator+(DoubleDouble a, DoubleDouble b) noexcept {
    return (a += b).normalized();
  }

  friend constexpr DoubleDouble operator-(DoubleDouble a, DoubleDouble b) noexcept {
    return a -= b;
  }

  [[gnu::always_inline]] friend constexpr DoubleDouble operator*(DoubleDouble a,
                                                                 DoubleDouble b) noexcept {
    DoubleDouble result = product(a.high, b.high);
    result.low += a.high * b.low + a.low * b.value();
    return result;
  }

  friend constexpr DoubleDouble operator/(DoubleDouble a, DoubleDouble b) noexcept {
    const Real quotient = a.value() / b.value();
    return sum(quotient, (a - b * quotient).value() / b.value());
  }

  friend constexpr bool operator==(DoubleDouble a, DoubleDouble b) noexcept = default;
};

}  // namespace conjugate::detail
