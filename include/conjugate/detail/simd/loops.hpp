/// \file
/// Compiles the SIMD loops once for each instruction set, and calls the chosen copy.
///
///     dispatch(set, [&](auto loops) { return scan(loops, values); })
///
/// The tag `loops` finds that copy by argument-dependent lookup. The loops use the vector
/// extensions of GCC and Clang, so they need no compiler flag and nothing linked.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <span>
#include <type_traits>
#include <utility>

#include <conjugate/detail/simd/forms.hpp>
#include <conjugate/detail/simd/instruction_set.hpp>
#include <conjugate/detail/simd/maps.hpp>
#include <conjugate/detail/simd/predictives.hpp>
#include <conjugate/detail/support/double_double.hpp>
#include <conjugate/detail/support/floating_point.hpp>

namespace conjugate::detail::simd {

/// Σ(x − centre) and Σ(x − centre)², for a centre near the mean. A NaN or an infinity among the
/// values makes `squares` not finite.
struct CentredSums {
  double centre = 0;
  double deviations = 0;
  double squares = 0;
};

/// Σx, exactly, and Σx² to within `squares_error`, each as parts that add up to it. They hold only
/// if `is_valid`, which it is not if a value is bad or extreme, or has digits under 2^−78 of the
/// greatest.
struct ExactSums {
  std::array<double, 2> sum{};
  std::array<double, 3> squares{};
  double squares_error = 0;
  bool is_valid = false;
};

/// Σw, Σw (x − centre) and Σw (x − centre)².
struct WeightedCentredSums {
  double weight = 0;
  double deviations = 0;
  double squares = 0;
};

/// Parts that add up to a sum, to within `error`.
struct CascadedSum {
  std::array<double, 3> parts{};
  double error = 0;
};

/// Σw, Σwx and Σwx². They hold only if `is_valid`, which it is not if a number is bad or extreme.
struct WeightedExactSums {
  CascadedSum weight;
  CascadedSum sum;
  CascadedSum squares;
  std::int64_t count = 0;  // of the weights above 0
  bool is_valid = false;
};

/// A NaN among the values makes `sum` NaN.
struct Scan {
  double sum = 0;
  double least = 0;
  double greatest = 0;
  bool whole = false;  // meaningful for values from 0 to 2^52
};

/// A product, as mantissa × 2^exponent. It and the bounds hold only if `is_moderate`.
struct Product {
  double mantissa = 1;
  std::int64_t exponent = 0;
  double least = 0;
  double greatest = 0;
  bool is_moderate = false;  // whether every value is from 2^−126 to 2^126
};

/// A row of numbers in double-double, as two arrays.
template <class Real>
struct SplitRow {
  Real* high;
  Real* low;
};

/// A Givens rotation of a new row x into row u of an LDL′ factor: x −= lead × u, and u += sine × x.
/// If `outweighs`, that would cancel, and u becomes cosine × u + sine × (the old x) instead.
template <class Real>
struct Rotation {
  DoubleDouble<Real> lead;
  DoubleDouble<Real> cosine;
  DoubleDouble<Real> sine;
  bool outweighs;
};

/// A block of a table is stored by columns, `column_stride` apart so that they do not compete for
/// the same lines of the cache. Rows beyond the table's end are 0.
inline constexpr std::size_t block_rows = 256;
inline constexpr std::size_t column_stride = block_rows + 8;

/// The source of the next block, as runs of `block_rows` doubles that start `step` apart.
struct NextBlock {
  const double* first = nullptr;
  std::int64_t step = 0;
  std::int64_t parts = 0;
};

/// `add_products` works on a multiple of this many columns.
inline constexpr std::size_t tile = 4;

/// Eight xoshiro256++ generators (Blackman and Vigna 2021), word by word. There are eight on every
/// instruction set, so that a seed gives the same bits on all.
struct Streams {
  static constexpr std::size_t count = 8;
  std::array<std::array<std::uint64_t, count>, 4> words;
};

/// The loops that draw work on arrays of this many, or a shorter multiple of `draw_multiple`.
inline constexpr std::size_t draw_block = 256;
inline constexpr std::size_t draw_multiple = 2 * Streams::count;

struct alignas(64) GammaTrials {
  std::array<double, draw_block> shapes;
  std::array<double, draw_block> normals;
  std::array<double, draw_block> uniforms;
  std::array<double, draw_block> draws;
};

/// Arrays with an entry for each model are padded to a multiple of this.
inline constexpr std::size_t run_multiple = 8;

/// What `log_densities` writes for a point that it leaves to scalar code.
inline constexpr double uncovered = 1e300;

/// `histogram` is fastest from an address that is a multiple of this, as its size must be.
inline constexpr std::size_t histogram_multiple = 64;

/// `histogram` is faster than scalar code up to this many bins.
constexpr std::size_t most_bins(InstructionSet set) noexcept {
  return std::array<std::size_t, 4>{0, 4, 32, 64}[static_cast<std::size_t>(set)];
}

}  // namespace conjugate::detail::simd

// The linker keeps one copy of each inline function. If files are compiled with different -march,
// that could be a copy which this CPU cannot run, so the flags go into the loops' names.
#if defined(__AVX512F__)
#define CONJUGATE_DETAIL_LEVEL avx512
#elif defined(__AVX2__)
#define CONJUGATE_DETAIL_LEVEL avx2
#elif defined(__AVX__)
#define CONJUGATE_DETAIL_LEVEL avx
#elif defined(__SSE4_1__)
#define CONJUGATE_DETAIL_LEVEL sse4
#elif defined(__SSE3__)
#define CONJUGATE_DETAIL_LEVEL sse3
#else
#define CONJUGATE_DETAIL_LEVEL plain
#endif

// An extension's macro is 1 if it is enabled, and otherwise stands for itself.
#define CONJUGATE_DETAIL_JOIN(a, b, c, d, e, f, g, h, i, j, k, l) \
  a##_##b##c##d##e##f##g##h##i##j##k##l
// MSVC's default preprocessor would pass `__VA_ARGS__` on as one argument.
#define CONJUGATE_DETAIL_EXPAND(a, b, c, d, e, f, g, h, i, j, k, l) \
  CONJUGATE_DETAIL_JOIN(a, b, c, d, e, f, g, h, i, j, k, l)
#define CONJUGATE_DETAIL_FLAGS                                                               \
  CONJUGATE_DETAIL_EXPAND(CONJUGATE_DETAIL_LEVEL, __SSSE3__, __SSE4_2__, __FMA__, __BMI__,   \
                          __BMI2__, __AVX512VL__, __AVX512VBMI__, __AVX512VBMI2__, __GFNI__, \
                          __ARM_FEATURE_SVE, __FAST_MATH__)

namespace conjugate::detail::simd::inline CONJUGATE_DETAIL_FLAGS {

#if defined(CONJUGATE_DETAIL_SIMD)
namespace baseline {
#define CONJUGATE_DETAIL_WIDTH 2
#include <conjugate/detail/simd/body.inc>
}  // namespace baseline
#endif

#if defined(CONJUGATE_DETAIL_X86_SIMD)
#if defined(__clang__)
#pragma clang attribute push(__attribute__((target("avx2,fma"))), apply_to = function)
#else
#pragma GCC push_options
#pragma GCC target("avx2,fma")
#endif
namespace avx2 {
#define CONJUGATE_DETAIL_WIDTH 4
#include <conjugate/detail/simd/body.inc>
}  // namespace avx2

#if defined(__clang__)
#pragma clang attribute pop
#pragma clang attribute push(                                                                 \
    __attribute__((target("avx512f,avx512dq,avx512bw,avx512vl,fma"), min_vector_width(512))), \
    apply_to = function)
#else
#pragma GCC target("avx512f,avx512dq,avx512bw,avx512vl,fma")
#endif
namespace avx512 {
#define CONJUGATE_DETAIL_WIDTH 8
#include <conjugate/detail/simd/body.inc>
}  // namespace avx512

#if defined(__clang__)
#pragma clang attribute pop
#else
#pragma GCC pop_options
#endif
#endif

/// `call(loops)` for the loops of `set`, which this CPU must have. For `scalar` it is `Result{}`.
template <class Result, class Call>
[[gnu::always_inline]] inline Result dispatch([[maybe_unused]] InstructionSet set,
                                              [[maybe_unused]] const Call& call) {
#if defined(CONJUGATE_DETAIL_X86_SIMD)
  if (set == InstructionSet::avx512) {
    return call(avx512::Loops{});
  }
  if (set == InstructionSet::avx2) {
    return call(avx2::Loops{});
  }
#endif
#if defined(CONJUGATE_DETAIL_SIMD)
  if (set != InstructionSet::scalar) {
    return call(baseline::Loops{});
  }
#endif
  return Result();
}

}  // namespace conjugate::detail::simd::inline CONJUGATE_DETAIL_FLAGS

#undef CONJUGATE_DETAIL_FLAGS
#undef CONJUGATE_DETAIL_EXPAND
#undef CONJUGATE_DETAIL_JOIN
#undef CONJUGATE_DETAIL_LEVEL
