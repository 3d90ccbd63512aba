// Histograms of small integers, with one byte for each value.
// NOLINTBEGIN(*-avoid-c-arrays): std::array's members would lack the instruction set

/// A byte of a counter overflows after 255 additions.
inline constexpr std::size_t registers_per_round = 255;

[[gnu::always_inline]] inline std::uint64_t sum_of_bytes(Words bytes) noexcept {
  constexpr std::uint64_t even_bytes = 0x00FF'00FF'00FF'00FF;
  const Words shorts = (bytes & even_bytes) + (bytes >> 8U & even_bytes);
  std::uint64_t sum = 0;
  for (std::size_t lane = 0; lane < width; ++lane) {
    sum += shorts[lane];
  }
  return sum * 0x0001'0001'0001'0001 >> 48U;
}

/// A word in which every `T` is 1.
template <std::integral T>
inline constexpr std::uint64_t each_one = UINT64_MAX / (UINT64_MAX >> (64 - 8 * sizeof(T)));

/// A mask of the first `count` bytes of a register.
[[gnu::always_inline]] inline Words first_bytes(std::size_t count) noexcept {
  Bytes places;
#pragma GCC unroll 64
  for (std::size_t i = 0; i < register_bytes; ++i) {
    places[i] = static_cast<std::uint8_t>(i);
  }
  return bits_as<Words>(places < static_cast<std::uint8_t>(count));
}

/// How many of the values are 1, or −1 unless all the others are 0.
template <std::integral T>
std::int64_t count_ones(Loops /*loops*/, std::span<const T> values) noexcept {
  constexpr std::size_t per_register = register_bytes / sizeof(T);
  constexpr std::size_t per_step = accumulators * per_register;
  const T* const data = values.data();
  const std::size_t size = values.size();
  std::size_t i = size > 16 * per_step ? before_boundary(data, per_register) : 0;
  Words seen{};
  if (size < per_register) {
    __builtin_memcpy(&seen, data, size * sizeof(T));
    i = size;
  } else {
    seen = load_as<Words>(data) & first_bytes(i * sizeof(T));
  }
  Words ends = seen;
  std::uint64_t ones = 0;
  while (i + per_step <= size) {
    Words counters{};
    for (int step = 0; step < 63 && i + per_step <= size; ++step, i += per_step) {
      const auto a = load_as<Words>(data + i);
      const auto b = load_as<Words>(data + i + per_register);
      const auto c = load_as<Words>(data + i + 2 * per_register);
      const auto d = load_as<Words>(data + i + 3 * per_register);
      counters += (a + b) + (c + d);
      seen |= (a | b) | (c | d);
    }
    ones += sum_of_bytes(counters);
  }
  for (; i < size; i += per_register) {
    const std::size_t overlap = i + per_register <= size ? 0 : i + per_register - size;
    const Words part = load_as<Words>(data + (i - overlap)) & ~first_bytes(overlap * sizeof(T));
    ends += part;
    seen |= part;
  }
  const bool valid = (union_of_lanes(seen) & ~each_one<T>) == 0;
  return valid ? static_cast<std::int64_t>(ones + sum_of_bytes(ends)) : -1;
}

/// The next `register_bytes` values, one in each byte, in no particular order. Any bits that do not
/// fit go into `stray`. Floating-point values must be integers from 0 to 2^52.
template <Vectorizable T>
[[gnu::always_inline]] inline Words pack_bytes(const T* values, Words& stray) noexcept {
  constexpr std::size_t parts = std::integral<T> ? sizeof(T) : 8;
  Words packed{};
  Words all{};
#pragma GCC unroll 8
  for (std::size_t part = 0; part < parts; ++part) {
    Words lanes;
    if constexpr (std::integral<T>) {
      lanes = load_as<Words>(values + part * (register_bytes / parts));
    } else {
      lanes = bits_as<Words>(load(values + part * width) + 0x1p52) & 0x000F'FFFF'FFFF'FFFFU;
    }
    all |= lanes;
    packed |= lanes << (8 * part);
  }
  stray |= all & ~(255 * each_one<std::conditional_t<std::integral<T>, T, std::uint64_t>>);
  return packed;
}

template <class T>
using Bins = std::span<Dependent<std::uint32_t, T>>;

/// Bins are counted in pairs, one in each half of a byte, and this many pairs at a time.
inline constexpr std::size_t pairs = width > 2 ? 8 : 2;

/// 1 where a byte is 2 × `pair`, and 16 where it is the next number. Each is under 16 or over 127.
[[gnu::always_inline]] inline Bytes marks(Bytes bytes, std::size_t pair) noexcept {
#if CONJUGATE_DETAIL_WIDTH == 2
  const auto first = static_cast<std::uint8_t>(2 * pair);
  return (bits_as<Bytes>(bytes == first) & 1) |
         (bits_as<Bytes>(bytes == static_cast<std::uint8_t>(first + 1)) & 16);
#else
  using Chars = SimdOf<char, register_bytes>::type;
  Words table{};
#pragma GCC unroll 4
  for (std::size_t word = pair / 4; word < width; word += 2) {
    table[word] = std::uint64_t{0x1001} << (16 * (pair % 4));
  }
#if CONJUGATE_DETAIL_WIDTH == 4
  return bits_as<Bytes>(__builtin_ia32_pshufb256(bits_as<Chars>(table), bits_as<Chars>(bytes)));
#elif defined(__clang__)
  return bits_as<Bytes>(__builtin_ia32_pshufb512(bits_as<Chars>(table), bits_as<Chars>(bytes)));
#else
  return bits_as<Bytes>(__builtin_ia32_pshufb512_mask(bits_as<Chars>(table), bits_as<Chars>(bytes),
                                                      Chars{}, UINT64_MAX));
#endif
#endif
}

/// Counts a round of values into the first few `bins`, which start at the number `first`. It
/// returns how many belong there, or 0 if some value is no byte. `size` is in registers.
template <Vectorizable T>
std::uint64_t count_round(const T* values, std::size_t size, std::uint8_t first,
                          Bins<T> bins) noexcept {
  Words counters[2 * pairs] = {};
  Words stray{};
  for (std::size_t start = 0; start < size; start += 15) {
    Bytes halves[pairs] = {};
    for (std::size_t k = start; k < start + 15 && k < size; ++k) {
      const Bytes offsets = bits_as<Bytes>(pack_bytes(values + k * register_bytes, stray)) - first;
      const Bytes bytes = offsets < 16 ? offsets : Bytes{} + 128;
#pragma GCC unroll 8
      for (std::size_t pair = 0; pair < pairs; ++pair) {
        halves[pair] += marks(bytes, pair);
      }
    }
#pragma GCC unroll 8
    for (std::size_t pair = 0; pair < pairs; ++pair) {
      counters[2 * pair] += bits_as<Words>(halves[pair]) & 0x0F0F'0F0F'0F0F'0F0FU;
      counters[2 * pair + 1] += bits_as<Words>(halves[pair]) >> 4U & 0x0F0F'0F0F'0F0F'0F0FU;
    }
  }
  std::uint64_t total = 0;
  for (std::size_t bin = 0; bin < 2 * pairs && bin < bins.size(); ++bin) {
    const std::uint64_t count = sum_of_bytes(counters[bin]);
    bins[bin] += static_cast<std::uint32_t>(count);
    total += count;
  }
  return union_of_lanes(stray) == 0 ? total : 0;
}

/// Adds to each bin the number of values that equal its index. It is false, and the bins are
/// invalid, if some value has no bin. The size is a multiple of `histogram_multiple`.
template <Vectorizable T>
bool histogram(Loops /*loops*/, std::span<const T> values, Bins<T> bins) noexcept {
  const std::size_t registers = values.size() / register_bytes;
  std::uint64_t binned = 0;
  for (std::size_t start = 0; start < registers; start += registers_per_round) {
    const std::size_t size =
        registers - start < registers_per_round ? registers - start : registers_per_round;
    for (std::size_t first = 0; first < bins.size(); first += 2 * pairs) {
      binned += count_round(&values[start * register_bytes], size, static_cast<std::uint8_t>(first),
                            bins.subspan(first));
    }
  }
  return binned == values.size();
}

// NOLINTEND(*-avoid-c-arrays)
