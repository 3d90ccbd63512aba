/// \file
/// Tests for NaN, infinity and integers that hold in constant expressions and under `-ffast-math`,
/// which deletes `std::isfinite` and `std::isnan`.
///
/// This is the one header that includes `<cmath>`. libstdc++'s has text outside its include guard,
/// so g++ reads all of it again at each inclusion.
#pragma once

#include <bit>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>

#include <conjugate/detail/support/real_types.hpp>

namespace conjugate::detail {

// clang has flags that assume or reorder as much as -ffast-math does, but define no macro. So with
// clang the guards are always on.
#if defined(__clang__) || defined(_M_FP_FAST) || \
    (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
inline constexpr bool compiler_assumes_finite = true;
#else
inline constexpr bool compiler_assumes_finite = false;
#endif

#if defined(__clang__) || defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || \
    defined(__RECIPROCAL_MATH__) || defined(_M_FP_FAST)
inline constexpr bool compiler_reorders_sums = true;
#else
inline constexpr bool compiler_reorders_sums = false;
#endif

inline constexpr std::uint64_t infinity_bits = 0x7FF0'0000'0000'0000;

template <std::floating_point Real>
inline constexpr Real epsilon = std::numeric_limits<Real>::epsilon();

/// `x` itself, hidden from the optimiser. In a register that is free.
template <Number T>
[[gnu::always_inline]] inline T opaque(T x) noexcept {
#if defined(__GNUC__) && (defined(__x86_64__) || defined(__aarch64__))
  if constexpr (std::same_as<T, std::uint64_t>) {  // NOLINT(bugprone-branch-clone): other registers
    asm("" : "+r"(x));
    return x;
  } else if constexpr (std::same_as<T, double> || std::same_as<T, float>) {
#if defined(__x86_64__)
    asm("" : "+x"(x));
#else
    asm("" : "+w"(x));
#endif
    return x;
  }
#endif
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

/// The bits of |x|, which are those of infinity for an infinity, and more for a NaN.
[[gnu::always_inline]] inline std::uint64_t magnitude_bits(double x) noexcept {
  return opaque(std::bit_cast<std::uint64_t>(opaque(x))) << 1U >> 1U;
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
      return magnitude_bits(static_cast<double>(opaque(x))) > infinity_bits;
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
      // A wider type may be finite beyond the range of `double`, but ∞ × 0 is NaN.
      const T probe = sizeof(T) > sizeof(double) ? opaque(x) * opaque(T{0}) : opaque(x);
      return magnitude_bits(static_cast<double>(probe)) < infinity_bits;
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
  } else if constexpr (sizeof(T) > sizeof(std::int64_t)) {
    return x >> 63U == 0;
  } else if constexpr (std::is_signed_v<T>) {
    return x >= 0;
  } else {
    return static_cast<std::uint64_t>(x) >> 63U == 0;
  }
}

}  // namespace conjugate::detail
