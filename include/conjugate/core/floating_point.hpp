/// \file
/// Tests for NaN, infinity and whole numbers that hold in constant expressions and under
/// `-ffast-math`, which deletes `std::isfinite` and `std::isnan`.
#pragma once

#include <bit>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>

#include <conjugate/core/concepts.hpp>

namespace conjugate::detail {

#if defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__
inline constexpr bool compiler_assumes_finite = true;
#else
inline constexpr bool compiler_assumes_finite = false;
#endif

#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__)
inline constexpr bool compiler_reorders_sums = true;
#else
inline constexpr bool compiler_reorders_sums = false;
#endif

inline constexpr std::uint64_t infinity_bits = 0x7FF0'0000'0000'0000;

template <std::floating_point Real>
inline constexpr Real epsilon = std::numeric_limits<Real>::epsilon();

/// `x` itself, by a route that the optimiser cannot see through.
template <Number T>
T opaque(T x) noexcept {
  const volatile T copy = x;
  return copy;
}

/// Under `-ffast-math` clang deletes code that meets an infinity which it can see, and warns of any
/// function named `infinity`.
template <std::floating_point Real>
constexpr Real plus_infinity() noexcept {
  if (compiler_assumes_finite && !std::is_constant_evaluated()) {
    return static_cast<Real>(std::bit_cast<double>(opaque(infinity_bits)));
  }
  return static_cast<Real>(std::bit_cast<double>(infinity_bits));
}

/// Whether the bits of `x` are those of a NaN.
inline bool has_nan_bits(double x) noexcept {
  return (std::bit_cast<std::uint64_t>(opaque(x)) << 1U) > (infinity_bits << 1U);
}

/// `std::abs`, for constant expressions.
template <std::floating_point Real>
constexpr Real magnitude(Real x) noexcept {
  if (std::is_constant_evaluated()) {
    return x < 0 ? -x : x;
  }
  return std::abs(x);
}

template <Number T>
constexpr bool is_nan(T x) noexcept {
  if constexpr (std::floating_point<T>) {
    if (compiler_assumes_finite && !std::is_constant_evaluated()) {
      return has_nan_bits(static_cast<double>(opaque(x)));
    }
    return x != x;  // NOLINT(misc-redundant-expression): only NaN differs from itself
  } else {
    return false;
  }
}

template <Number T>
constexpr bool is_finite(T x) noexcept {
  if constexpr (std::floating_point<T>) {
    if (compiler_assumes_finite && !std::is_constant_evaluated()) {
      return !has_nan_bits(static_cast<double>(opaque(x) * opaque(T{0})));  // ∞ × 0 is NaN
    }
    return (!std::is_constant_evaluated() || !is_nan(x)) &&
           magnitude(x) <= std::numeric_limits<T>::max();
  } else {
    return true;
  }
}

/// Whether `x` is a whole number from 0 to 2^63 − 1, so that `std::int64_t` holds it exactly.
template <Number T>
constexpr bool is_count(T x) noexcept {
  if constexpr (std::floating_point<T>) {
    return is_finite(x) && x >= 0 && x < T{0x1p63} &&
           static_cast<T>(static_cast<std::int64_t>(x)) == x;
  } else if constexpr (std::is_signed_v<T>) {
    return x >= 0;
  } else {
    return static_cast<std::uint64_t>(x) >> 63U == 0;
  }
}

}  // namespace conjugate::detail
