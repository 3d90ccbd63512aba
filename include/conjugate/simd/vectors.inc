// Vector types, and the few operations on them that the language lacks.

inline constexpr std::size_t width = CONJUGATE_DETAIL_WIDTH;
inline constexpr std::size_t vector_bytes = 8 * width;

template <class T, std::size_t Count>
struct VectorOf {
  // NOLINTNEXTLINE(modernize-use-using): g++ drops the attribute from a dependent alias
  typedef T type __attribute__((vector_size(sizeof(T) * Count)));
};

using Doubles = double __attribute__((vector_size(vector_bytes)));
using Words = std::uint64_t __attribute__((vector_size(vector_bytes)));
using Bytes = std::uint8_t __attribute__((vector_size(vector_bytes)));
using Mask = decltype(Doubles{} < Doubles{});

/// The built-in type in which a vector holds a `T`.
template <class T>
using Lane = typename std::conditional_t<
    std::same_as<T, bool>, std::type_identity<std::uint8_t>,
    std::conditional_t<
        std::floating_point<T>, std::type_identity<T>,
        std::conditional_t<std::is_signed_v<T>, std::make_signed<T>, std::make_unsigned<T>>>>::type;

template <class Vector>
[[gnu::always_inline]] inline Vector load_as(const void* from) noexcept {
  Vector vector;
  __builtin_memcpy(&vector, from, sizeof vector);
  return vector;
}

template <class Vector>
[[gnu::always_inline]] inline void store(void* to, Vector vector) noexcept {
  __builtin_memcpy(to, &vector, sizeof vector);
}

template <class To, class From>
[[gnu::always_inline]] inline To bits_as(From vector) noexcept {
  return __builtin_bit_cast(To, vector);
}

[[gnu::always_inline]] inline Doubles broadcast(double x) noexcept { return x - Doubles{}; }

/// Converts each lane. g++ goes lane by lane unless a step at most doubles the size, and it splits
/// the last step in halves unless told the instruction.
template <class Vector>
[[gnu::always_inline]] inline Doubles to_doubles(Vector vector) noexcept {
  using Shorts = VectorOf<std::int16_t, width>::type;
  using Ints = VectorOf<std::int32_t, width>::type;
  if constexpr (sizeof vector == width) {
    return to_doubles(__builtin_convertvector(vector, Shorts));
  } else if constexpr (sizeof vector == 2 * width) {
    return to_doubles(__builtin_convertvector(vector, Ints));
#if !defined(__clang__) && CONJUGATE_DETAIL_WIDTH == 8
  } else if constexpr (std::same_as<Vector, Ints>) {
    return __builtin_ia32_cvtdq2pd512_mask(vector, Doubles{}, -1);
  } else if constexpr (std::same_as<Vector, VectorOf<float, width>::type>) {
    return __builtin_ia32_cvtps2pd512_mask(vector, Doubles{}, -1, 4);
#elif !defined(__clang__) && CONJUGATE_DETAIL_WIDTH == 4
  } else if constexpr (std::same_as<Vector, Ints>) {
    return __builtin_ia32_cvtdq2pd256(vector);
  } else if constexpr (std::same_as<Vector, VectorOf<float, width>::type>) {
    return __builtin_ia32_cvtps2pd256(vector);
#endif
  } else {
    return __builtin_convertvector(vector, Doubles);
  }
}

/// The next `width` values, as doubles.
template <Vectorizable T>
[[gnu::always_inline]] inline Doubles load(const T* from) noexcept {
  return to_doubles(load_as<typename VectorOf<Lane<T>, width>::type>(from));
}

/// The last `count` values, fewer than `width`, with `padding` in the other lanes.
template <Vectorizable T>
[[gnu::always_inline]] inline Doubles load_last(const T* from, std::size_t count,
                                                double padding) noexcept {
  Doubles vector = broadcast(padding);
  for (std::size_t lane = 0; lane < count; ++lane) {
    vector[lane] = static_cast<double>(from[lane]);
  }
  return vector;
}

[[gnu::always_inline]] inline double sum_of_lanes(Doubles vector) noexcept {
  double sum = 0;
  for (std::size_t lane = 0; lane < width; lane += 2) {
    sum += vector[lane] + vector[lane + 1];
  }
  return sum;
}

[[gnu::always_inline]] inline std::uint64_t union_of_lanes(Words vector) noexcept {
  std::uint64_t bits = 0;
  for (std::size_t lane = 0; lane < width; ++lane) {
    bits |= vector[lane];
  }
  return bits;
}

/// Stops `-ffast-math` from undoing, on paper, a rounding that is wanted.
[[gnu::always_inline]] inline Doubles as_rounded(Doubles x) noexcept {
  if constexpr (compiler_reorders_sums) {
    asm("" : "+m"(x));
  }
  return x;
}

/// The nearest whole number, for x from 0 to 2^52.
[[gnu::always_inline]] inline Doubles nearest_whole(Doubles x) noexcept {
  return as_rounded(as_rounded(x + 0x1p52) - 0x1p52);
}

/// a × b + c, rounded once.
[[gnu::always_inline]] inline Doubles fused(Doubles a, Doubles b, Doubles c) noexcept {
#if defined(__clang__)
  return __builtin_elementwise_fma(a, b, c);
#elif CONJUGATE_DETAIL_WIDTH == 8
  return __builtin_ia32_vfmaddpd512_mask(a, b, c, 255, 4);
#elif CONJUGATE_DETAIL_WIDTH == 4
  return __builtin_ia32_vfmaddpd256(a, b, c);
#else
  return Doubles{__builtin_fma(a[0], b[0], c[0]), __builtin_fma(a[1], b[1], c[1])};
#endif
}

[[gnu::always_inline]] inline Doubles square_root(Doubles x) noexcept {
#if defined(__clang__)
  return __builtin_elementwise_sqrt(x);
#elif CONJUGATE_DETAIL_WIDTH == 8
  return __builtin_ia32_sqrtpd512_mask(x, Doubles{}, -1, 4);
#elif CONJUGATE_DETAIL_WIDTH == 4
  return __builtin_ia32_sqrtpd256(x);
#else
  return Doubles{__builtin_sqrt(x[0]), __builtin_sqrt(x[1])};
#endif
}
