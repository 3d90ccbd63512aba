// SIMD types, and the few operations on them that the language lacks.

inline constexpr std::size_t width = CONJUGATE_DETAIL_WIDTH;
inline constexpr std::size_t register_bytes = 8 * width;

template <class T, std::size_t Count>
struct SimdOf {
  // NOLINTNEXTLINE(modernize-use-using): g++ drops the attribute from a dependent alias
  typedef T type __attribute__((vector_size(sizeof(T) * Count)));
};

using Doubles = double __attribute__((vector_size(register_bytes)));
using Words = std::uint64_t __attribute__((vector_size(register_bytes)));
using Bytes = std::uint8_t __attribute__((vector_size(register_bytes)));

/// The built-in type in which a register holds a `T`.
template <class T>
using Lane = typename std::conditional_t<
    std::same_as<T, bool>, std::type_identity<std::uint8_t>,
    std::conditional_t<
        std::floating_point<T>, std::type_identity<T>,
        std::conditional_t<std::is_signed_v<T>, std::make_signed<T>, std::make_unsigned<T>>>>::type;

template <class Simd>
[[gnu::always_inline]] inline Simd load_as(const void* from) noexcept {
  Simd simd;
  __builtin_memcpy(&simd, from, sizeof simd);
  return simd;
}

template <class Simd>
[[gnu::always_inline]] inline void store(void* to, Simd simd) noexcept {
  __builtin_memcpy(to, &simd, sizeof simd);
}

template <class To, class From>
[[gnu::always_inline]] inline To bits_as(From simd) noexcept {
  return __builtin_bit_cast(To, simd);
}

[[gnu::always_inline]] inline Doubles broadcast(double x) noexcept { return x - Doubles{}; }

/// Converts each lane. g++ goes lane by lane unless a step at most doubles the size, and it splits
/// the last step in halves unless told the instruction.
template <class Simd>
[[gnu::always_inline]] inline Doubles to_doubles(Simd simd) noexcept {
  using Shorts = SimdOf<std::int16_t, width>::type;
  using Ints = SimdOf<std::int32_t, width>::type;
  if constexpr (sizeof simd == width) {
    return to_doubles(__builtin_convertvector(simd, Shorts));
  } else if constexpr (sizeof simd == 2 * width) {
    return to_doubles(__builtin_convertvector(simd, Ints));
#if !defined(__clang__) && CONJUGATE_DETAIL_WIDTH == 8
  } else if constexpr (std::same_as<Simd, Ints>) {
    return __builtin_ia32_cvtdq2pd512_mask(simd, Doubles{}, -1);
  } else if constexpr (std::same_as<Simd, SimdOf<float, width>::type>) {
    return __builtin_ia32_cvtps2pd512_mask(simd, Doubles{}, -1, 4);
#elif !defined(__clang__) && CONJUGATE_DETAIL_WIDTH == 4
  } else if constexpr (std::same_as<Simd, Ints>) {
    return __builtin_ia32_cvtdq2pd256(simd);
  } else if constexpr (std::same_as<Simd, SimdOf<float, width>::type>) {
    return __builtin_ia32_cvtps2pd256(simd);
#endif
  } else {
    return __builtin_convertvector(simd, Doubles);
  }
}

/// The next `width` values, as doubles.
template <Vectorizable T>
[[gnu::always_inline]] inline Doubles load(const T* from) noexcept {
  return to_doubles(load_as<typename SimdOf<Lane<T>, width>::type>(from));
}

/// `count` values in the lanes from `first`, with `padding` in the others.
template <Vectorizable T>
[[gnu::always_inline]] inline Doubles load_part(const T* from, std::size_t first, std::size_t count,
                                                double padding) noexcept {
  Doubles simd = broadcast(padding);
  for (std::size_t i = 0; i < count; ++i) {
    simd[first + i] = static_cast<double>(from[i]);
  }
  return simd;
}

/// How many values come before the next address that is a multiple of `count` of them.
template <Vectorizable T>
[[gnu::always_inline]] inline std::size_t before_boundary(const T* values,
                                                          std::size_t count) noexcept {
  return (0 - reinterpret_cast<std::uintptr_t>(values) / sizeof(T)) % count;
}

[[gnu::always_inline]] inline double sum_of_lanes(Doubles simd) noexcept {
#if CONJUGATE_DETAIL_WIDTH == 8
  simd += __builtin_shufflevector(simd, simd, 4, 5, 6, 7, 0, 1, 2, 3);
#endif
#if CONJUGATE_DETAIL_WIDTH >= 4
  return (simd[0] + simd[2]) + (simd[1] + simd[3]);
#else
  return simd[0] + simd[1];
#endif
}

[[gnu::always_inline]] inline std::uint64_t union_of_lanes(Words simd) noexcept {
  std::uint64_t bits = 0;
  for (std::size_t lane = 0; lane < width; ++lane) {
    bits |= simd[lane];
  }
  return bits;
}

[[gnu::always_inline]] inline Doubles lesser(Doubles a, Doubles b) noexcept {
  return a < b ? a : b;
}

[[gnu::always_inline]] inline Doubles greater(Doubles a, Doubles b) noexcept {
  return a > b ? a : b;
}

[[gnu::always_inline]] inline double greatest_lane(Doubles simd) noexcept {
  double greatest = simd[0];
  for (std::size_t lane = 1; lane < width; ++lane) {
    greatest = simd[lane] > greatest ? simd[lane] : greatest;
  }
  return greatest;
}

[[gnu::always_inline]] inline bool is_any_above(Doubles x, double bound) noexcept {
#if CONJUGATE_DETAIL_WIDTH == 4
  return __builtin_ia32_movmskpd256(bits_as<Doubles>(x > bound)) != 0;
#else
  return union_of_lanes(bits_as<Words>(x > bound ? broadcast(1) : Doubles{})) != 0;
#endif
}

/// The values from `first`, with `padding` after the last.
template <class T>
[[gnu::always_inline]] inline Doubles load_padded(std::span<T> values, std::size_t first,
                                                  double padding) noexcept {
  if (first + width <= values.size()) [[likely]] {
    return load(&values[first]);
  }
  Doubles simd = broadcast(padding);
#pragma GCC unroll 8
  for (std::size_t lane = 0; lane + 1 < width; ++lane) {
    simd[lane] = first + lane < values.size() ? static_cast<double>(values[first + lane]) : padding;
  }
  return simd;
}

template <std::same_as<double> T>
[[gnu::always_inline]] inline void store_into(std::span<T> values, std::size_t first,
                                              Doubles simd) noexcept {
  if (first + width <= values.size()) [[likely]] {
    store(&values[first], simd);
    return;
  }
#pragma GCC unroll 8
  for (std::size_t lane = 0; lane + 1 < width; ++lane) {
    if (first + lane < values.size()) {
      values[first + lane] = simd[lane];
    }
  }
}

/// Stops `-ffast-math` from simplifying away an intended rounding.
[[gnu::always_inline]] inline Doubles as_rounded(Doubles x) noexcept {
  if constexpr (compiler_reorders_sums) {
#if defined(CONJUGATE_DETAIL_X86_SIMD)
    asm("" : "+v"(x));
#else
    asm("" : "+m"(x));
#endif
  }
  return x;
}

/// Stops g++ from loading a value again for each of its uses.
[[gnu::always_inline]] inline Doubles in_register(Doubles x) noexcept {
#if CONJUGATE_DETAIL_WIDTH > 2 && !defined(__clang__)
  asm("" : "+v"(x));
#endif
  return x;
}

/// The nearest whole number, for x from 0 to 2^52.
[[gnu::always_inline]] inline Doubles nearest_whole(Doubles x) noexcept {
  return as_rounded(as_rounded(x + 0x1p52) - 0x1p52);
}

using LaneIndices = std::make_index_sequence<width>;

/// For bounds from 0 up. It compares bits, so a NaN or a negative number is outside.
[[gnu::always_inline]] inline Words outside(double low, Doubles x, double high) noexcept {
  return (bits_as<Words>(x) - bits_as<std::uint64_t>(low)) |
         (bits_as<std::uint64_t>(high) - bits_as<Words>(x));
}

[[gnu::always_inline]] inline Doubles absolute(Doubles x) noexcept {
  return bits_as<Doubles>(bits_as<Words>(x) << 1U >> 1U);
}

/// For counts under 2^52.
[[gnu::always_inline]] inline Doubles counts_as_doubles(Words counts) noexcept {
  return as_rounded(bits_as<Doubles>(counts | bits_as<std::uint64_t>(0x1p52)) - 0x1p52);
}

/// The nearest whole number, for x of either sign under 2^51 in size.
[[gnu::always_inline]] inline Doubles nearest_integer(Doubles x) noexcept {
  return as_rounded(as_rounded(x + 0x1.8p52) - 0x1.8p52);
}

[[gnu::always_inline]] inline bool has_any_bit(Words bits) noexcept {
#if CONJUGATE_DETAIL_WIDTH == 4
  using Quads = SimdOf<long long, width>::type;  // NOLINT(google-runtime-int): as the built-in's
  return __builtin_ia32_ptestz256(bits_as<Quads>(bits), bits_as<Quads>(bits)) == 0;
#else
  return union_of_lanes(bits) != 0;
#endif
}

/// a × b + c, rounded once.
[[gnu::always_inline]] inline Doubles fused(Doubles a, Doubles b, Doubles c) noexcept {
#if CONJUGATE_DETAIL_WIDTH == 2
  return Doubles{detail::fused(a[0], b[0], c[0]), detail::fused(a[1], b[1], c[1])};
#elif defined(__clang__)
  return as_rounded(__builtin_elementwise_fma(a, b, c));
#elif CONJUGATE_DETAIL_WIDTH == 8
  return __builtin_ia32_vfmaddpd512_mask(a, b, c, 255, 4);
#else
  return __builtin_ia32_vfmaddpd256(a, b, c);
#endif
}

/// 1/√x, for a normal x. On AVX-512 it is the series of (1 − e)^(−½), from an estimate to 14 bits.
[[gnu::always_inline]] inline Doubles inverse_root(Doubles x) noexcept {
#if CONJUGATE_DETAIL_WIDTH == 8
  const Doubles rough = __builtin_ia32_rsqrt14pd512_mask(x, x, 255);
  const Doubles e = 1 - x * rough * rough;
  return rough + rough * e * (0.5 + e * (0.375 + e * 0.3125));
#elif defined(__clang__)
  return 1 / __builtin_elementwise_sqrt(x);
#elif CONJUGATE_DETAIL_WIDTH == 4
  return 1 / __builtin_ia32_sqrtpd256(x);
#else
  return 1 / Doubles{__builtin_sqrt(x[0]), __builtin_sqrt(x[1])};
#endif
}
