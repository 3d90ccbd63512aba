// Counting small whole numbers, a byte to each.
// NOLINTBEGIN(*-avoid-c-arrays): std::array's members would lack the instruction set

/// A byte of a counter overflows after 255 additions.
inline constexpr std::size_t vectors_per_round = 128;

[[gnu::always_inline]] inline std::uint64_t sum_of_bytes(Words bytes) noexcept {
  constexpr std::uint64_t even_bytes = 0x00FF'00FF'00FF'00FF;
  const Words pairs = (bytes & even_bytes) + (bytes >> 8U & even_bytes);
  std::uint64_t sum = 0;
  for (std::size_t lane = 0; lane < width; ++lane) {
    sum += pairs[lane];
  }
  return sum * 0x0001'0001'0001'0001 >> 48U;
}

/// A word in which every `T` is 1.
template <std::integral T>
inline constexpr std::uint64_t each_one = UINT64_MAX / (UINT64_MAX >> (64 - 8 * sizeof(T)));

/// How many of the values are 1, or −1 unless all the others are 0.
template <std::integral T>
std::int64_t count_ones(Loops /*loops*/, std::span<const T> values) noexcept {
  constexpr std::size_t per_vector = vector_bytes / sizeof(T);
  constexpr std::size_t per_step = accumulators * per_vector;
  const T* const data = values.data();
  const std::size_t size = values.size();
  std::uint64_t ones = 0;
  std::uint64_t stray = 0;
  std::size_t i = 0;
  // A load that straddles two cache lines costs double, so the vectors start on a line.
  for (; i < size && size > 64 * per_step &&
         reinterpret_cast<std::uintptr_t>(data + i) % vector_bytes != 0;
       ++i) {
    ones += static_cast<std::uint64_t>(static_cast<Lane<T>>(data[i]));
    stray |= static_cast<std::uint64_t>(static_cast<Lane<T>>(data[i])) >> 1U;
  }
  Words seen{};
  while (i + per_step <= size) {
    Words counters{};
    for (int step = 0; step < 63 && i + per_step <= size; ++step, i += per_step) {
      const auto a = load_as<Words>(data + i);
      const auto b = load_as<Words>(data + i + per_vector);
      const auto c = load_as<Words>(data + i + 2 * per_vector);
      const auto d = load_as<Words>(data + i + 3 * per_vector);
      counters += (a + b) + (c + d);
      seen |= (a | b) | (c | d);
    }
    ones += sum_of_bytes(counters);
  }
  for (; i < size; ++i) {
    ones += static_cast<std::uint64_t>(static_cast<Lane<T>>(data[i]));
    stray |= static_cast<std::uint64_t>(static_cast<Lane<T>>(data[i])) >> 1U;
  }
  stray |= union_of_lanes(seen) & ~each_one<T>;
  return stray == 0 ? static_cast<std::int64_t>(ones) : -1;
}

/// The next `vector_bytes` values, a byte to each, in no particular order. Any bits that do not fit
/// go into `stray`. Floating-point values must be whole numbers from 0 to 2^52.
template <Vectorizable T>
[[gnu::always_inline]] inline Words pack_bytes(const T* values, Words& stray) noexcept {
  constexpr std::size_t parts = std::integral<T> ? sizeof(T) : 8;
  Words packed{};
#pragma GCC unroll 8
  for (std::size_t part = 0; part < parts; ++part) {
    Words lanes;
    if constexpr (std::integral<T>) {
      lanes = load_as<Words>(values + part * (vector_bytes / parts));
      stray |= lanes & ~(255 * each_one<T>);
    } else {
      lanes = bits_as<Words>(load(values + part * width) + 0x1p52) & 0x000F'FFFF'FFFF'FFFFU;
      stray |= lanes >> 8U;
    }
    packed |= lanes << (8 * part);
  }
  return packed;
}

/// Adds to each bin the number of values that equal its index. It is false, and the bins are
/// spoilt, if some value has no bin.
template <Vectorizable T>
bool histogram(Loops /*loops*/, std::span<const T> values, std::span<std::int64_t> bins) noexcept {
  const std::size_t size = values.size();
  Words stray{};
  std::uint64_t binned = 0;
  std::size_t i = 0;
  while (i + vector_bytes <= size) {
    Words packed[vectors_per_round];
    std::size_t filled = 0;
    for (; filled < vectors_per_round && i + vector_bytes <= size; ++filled, i += vector_bytes) {
      packed[filled] = pack_bytes(values.data() + i, stray);
    }
    for (std::size_t first = 0; first < bins.size(); first += accumulators) {
      Bytes counters[accumulators] = {};
      for (std::size_t k = 0; k < filled; ++k) {
#pragma GCC unroll 4
        for (std::size_t j = 0; j < accumulators; ++j) {
          counters[j] -=
              bits_as<Bytes>(bits_as<Bytes>(packed[k]) == static_cast<std::uint8_t>(first + j));
        }
      }
#pragma GCC unroll 4
      for (std::size_t j = 0; j < accumulators; ++j) {
        if (first + j < bins.size()) {
          const std::uint64_t count = sum_of_bytes(bits_as<Words>(counters[j]));
          bins[first + j] += static_cast<std::int64_t>(count);
          binned += count;
        }
      }
    }
  }
  for (; i < size; ++i) {
    if (const auto bin = static_cast<std::uint64_t>(static_cast<Lane<T>>(values[i]));
        bin < bins.size()) {
      ++bins[static_cast<std::size_t>(bin)];
      ++binned;
    }
  }
  return binned == size && union_of_lanes(stray) == 0;
}

// NOLINTEND(*-avoid-c-arrays)
