// The maps of maps.hpp. Each `map_register` takes `width` observations that are `step` apart, and
// returns words whose sign bit is set where an observation is bad or extreme.

/// A block of counts up to this adds up exactly in `double`.
inline constexpr std::uint64_t greatest_mapped_count = std::uint64_t{1} << 42U;

template <Vectorizable T>
[[gnu::always_inline]] inline Doubles load_each(const T* values, std::size_t step) noexcept {
  return step == 1 ? load(values) : broadcast(static_cast<double>(*values));
}

template <Vectorizable T>
[[gnu::always_inline]] inline Words map_register(DistanceMap map, const T* values, std::size_t step,
                                                 MappedColumns& out, std::size_t i) noexcept {
  const Doubles distance = absolute(load_each(values, step) - map.location);
  store(out.first.data() + i, distance);
  return outside(0, distance, greatest_moderate);
}

template <Vectorizable T>
[[gnu::always_inline]] inline Words map_register(InverseMap /*map*/, const T* values,
                                                 std::size_t step, MappedColumns& out,
                                                 std::size_t i) noexcept {
  const Doubles x = load_each(values, step);
  store(out.first.data() + i, 1 / x);
  return outside(least_moderate, x, greatest_moderate);
}

/// 2^(a b + c), as scale × (1 + excess). The whole part of a b costs no digits.
struct PowerOfTwo {
  Doubles scale;
  Doubles excess;
};

/// The power must be within ±1000.
template <std::same_as<Doubles> D>
[[gnu::always_inline]] inline PowerOfTwo power_of_two(D a, D b, D c) noexcept {
  const D biased = as_rounded(as_rounded(a * b + c) + (0x1p52 + 1023));
  const D r = (fused(a, b, as_rounded((0x1p52 + 1023) - biased)) + c) * std::numbers::ln2;
  return {bits_as<D>(bits_as<Words>(biased) << 52U), exp_minus_one(r)};
}

/// With x = 2^e m, xᵏ = 2^(k e + k log₂ m).
template <std::same_as<PowerLawMap> Map>
[[gnu::always_inline]] inline Doubles power_law(Map map, Doubles x, Words& faults) noexcept {
  faults |= outside(least_moderate, x, greatest_moderate);
  if (map.exponent == 2) {
    return x * x * map.multiplier;
  }
  const Reduced log = reduce(x, x - 1, x + 1);
  const Doubles k = broadcast(map.exponent);
  faults |= outside(0, absolute(k * log.exponent), 600);
  const auto [scale, excess] = power_of_two(
      k, log.exponent, (2 * std::numbers::log2e * map.exponent) * (log.s + log.s * log.series));
  return (scale + scale * excess) * map.multiplier;
}

template <Vectorizable T>
[[gnu::always_inline]] inline Words map_register(PowerLawMap map, const T* values, std::size_t step,
                                                 MappedColumns& out, std::size_t i) noexcept {
  Words faults{};
  store(out.first.data() + i, power_law(map, load_each(values, step), faults));
  return faults;
}

/// The first two words of `width` records, or of a field of each. A count is one word. A
/// `RealField` is plain if its second word is 0, and the first is then its value.
struct FieldWords {
  Doubles leading;
  Words rest;
};

template <class Field>
[[gnu::always_inline]] inline FieldWords load_field(const Field& first,
                                                    std::size_t stride) noexcept {
  using Two = typename SimdOf<std::enable_if_t<sizeof(Field) >= 16, double>, 2>::type;
  const char* const bytes = reinterpret_cast<const char*>(&first);
#define CONJUGATE_DETAIL_JOINED(i)                            \
  __builtin_shufflevector(load_as<Two>(bytes + (i) * stride), \
                          load_as<Two>(bytes + ((i) + 2) * stride), 0, 1, 2, 3)
#if CONJUGATE_DETAIL_WIDTH == 8
  const Doubles even = __builtin_shufflevector(CONJUGATE_DETAIL_JOINED(0),
                                               CONJUGATE_DETAIL_JOINED(4), 0, 1, 2, 3, 4, 5, 6, 7);
  const Doubles odd = __builtin_shufflevector(CONJUGATE_DETAIL_JOINED(1),
                                              CONJUGATE_DETAIL_JOINED(5), 0, 1, 2, 3, 4, 5, 6, 7);
  return {__builtin_shufflevector(even, odd, 0, 8, 2, 10, 4, 12, 6, 14),
          bits_as<Words>(__builtin_shufflevector(even, odd, 1, 9, 3, 11, 5, 13, 7, 15))};
#elif CONJUGATE_DETAIL_WIDTH == 4
  const Doubles even = CONJUGATE_DETAIL_JOINED(0);
  const Doubles odd = CONJUGATE_DETAIL_JOINED(1);
  return {__builtin_shufflevector(even, odd, 0, 4, 2, 6),
          bits_as<Words>(__builtin_shufflevector(even, odd, 1, 5, 3, 7))};
#else
  const Two even = load_as<Two>(bytes);
  const Two odd = load_as<Two>(bytes + stride);
  return {__builtin_shufflevector(even, odd, 0, 2),
          bits_as<Words>(__builtin_shufflevector(even, odd, 1, 3))};
#endif
#undef CONJUGATE_DETAIL_JOINED
}

struct Ages {
  Doubles time;
  Doubles entry;
  Doubles failed;
  Words faults;
};

/// A field that is wide is a fault.
template <class Record, std::size_t... Lane>
[[gnu::always_inline]] inline Ages read_ages(const Record* x, std::size_t step,
                                             std::index_sequence<Lane...> /*lanes*/) noexcept {
  const auto [time, time_rest] = load_field(x->time, step * sizeof(Record));
  const auto [entry, entry_rest] = load_field(x->entry, step * sizeof(Record));
  static constexpr std::array<double, 2> failures{1, 0};
  const Words rest = time_rest | entry_rest;
  return {time, entry, Doubles{failures[x[Lane * step].censored]...},
          outside(0, time, greatest_moderate) | bits_as<Words>(entry) |
              (bits_as<Words>(time) - bits_as<Words>(entry)) | rest | -rest};
}

template <class Record>
[[gnu::always_inline]] inline Words map_register(WatchMap /*map*/, const Record* records,
                                                 std::size_t step, MappedColumns& out,
                                                 std::size_t i) noexcept {
  const Ages ages = read_ages(records, step, LaneIndices{});
  store(out.first.data() + i, ages.time - ages.entry);
  store(out.second.data() + i, ages.failed);
  return ages.faults;
}

/// tᵏ − eᵏ = tᵏ (1 − exp(−k log(1 + (t − e)/e))), which keeps its digits when e is close to t.
template <class Record>
  requires(!Vectorizable<Record>)
[[gnu::always_inline]] inline Words map_register(PowerLawMap map, const Record* records,
                                                 std::size_t step, MappedColumns& out,
                                                 std::size_t i) noexcept {
  auto [time, entry, failed, faults] = read_ages(records, step, LaneIndices{});
  const Doubles one = broadcast(1);
  const auto is_unwatched = time + failed == 0;
  Doubles growth = power_law(map, is_unwatched ? one : time, faults);
  if (has_any_bit(bits_as<Words>(entry))) {
    const Doubles late = entry > 0 ? entry : one;
    faults |= outside(least_moderate, late, greatest_moderate);
    const Doubles log_ratio = logarithm_1p(entry > 0 ? (time - entry) / late : one);
    const auto [scale, excess] = power_of_two(lesser(map.exponent * log_ratio, broadcast(64)),
                                              broadcast(-std::numbers::log2e), Doubles{});
    growth *= entry > 0 ? as_rounded(1 - scale) - scale * excess : one;
  }
  store(out.first.data() + i, is_unwatched ? Doubles{} : growth);
  store(out.second.data() + i, failed);
  store(out.third.data() + i, failed > 0 ? time : one);
  return faults;
}

template <class Record, std::size_t... Lane>
[[gnu::always_inline]] inline Words map_events(EventsMap map, const Record* x, std::size_t step,
                                               MappedColumns& out, std::size_t i,
                                               std::index_sequence<Lane...> /*lanes*/) noexcept {
  const auto counts = bits_as<Words>(load_field(*x, step * sizeof(Record)).leading);
  auto [exposure, rest] = load_field(x->exposure, step * sizeof(Record));
  if (has_any_bit(rest)) [[unlikely]] {
    exposure =
        Doubles{static_cast<double>(x[Lane * step].exposure.given_or(map.default_exposure))...};
  }
  store(out.first.data() + i, exposure);
  store(out.second.data() + i, counts_as_doubles(counts));
  return (greatest_mapped_count - counts) | outside(least_moderate, exposure, greatest_moderate);
}

template <class Record>
[[gnu::always_inline]] inline Words map_register(EventsMap map, const Record* records,
                                                 std::size_t step, MappedColumns& out,
                                                 std::size_t i) noexcept {
  return map_events(map, records, step, out, i, LaneIndices{});
}

template <class Record>
[[gnu::always_inline]] inline Words map_register(TrialsMap /*map*/, const Record* records,
                                                 std::size_t step, MappedColumns& out,
                                                 std::size_t i) noexcept {
  const auto [first, trials] = load_field(*records, step * sizeof(Record));
  const auto successes = bits_as<Words>(first);
  store(out.first.data() + i, counts_as_doubles(successes));
  store(out.second.data() + i, counts_as_doubles(trials - successes));
  store(out.third.data() + i, counts_as_doubles(trials));
  return (trials - successes) | (greatest_mapped_count - trials);
}

template <class Record, std::size_t... Lane>
[[gnu::always_inline]] inline Words map_measurements(
    const Record* x, std::size_t step, MappedColumns& out, std::size_t i,
    std::index_sequence<Lane...> /*lanes*/) noexcept {
  auto [value, value_rest] = load_field(value_field(*x), step * sizeof(Record));
  auto [variance, variance_rest] = load_field(variance_field(*x), step * sizeof(Record));
  if (has_any_bit(value_rest | variance_rest)) [[unlikely]] {
    value = Doubles{double{value_field(x[Lane * step])}...};
    variance = Doubles{double{variance_field(x[Lane * step])}...};
  }
  store(out.first.data() + i, value);
  store(out.second.data() + i, 1 / variance);
  return outside(0, absolute(value), greatest_moderate) |
         outside(least_moderate, variance, greatest_moderate);
}

template <class Record>
[[gnu::always_inline]] inline Words map_register(MeasurementMap /*map*/, const Record* records,
                                                 std::size_t step, MappedColumns& out,
                                                 std::size_t i) noexcept {
  return map_measurements(records, step, out, i, LaneIndices{});
}

/// The angle from the centre is brought within ±π. The series take a quarter of it, which is then
/// doubled twice.
template <Vectorizable T>
[[gnu::always_inline]] inline Words map_register(AngleMap map, const T* values, std::size_t step,
                                                 MappedColumns& out, std::size_t i) noexcept {
  constexpr double rest_of_turn = 0x1.1a62633145c07p-52;  // 2π, less the nearest double
  const Doubles x = load_each(values, step);
  const Split gap = exact_sum(x, broadcast(-map.centre));
  const Doubles turns = nearest_integer(gap.high * (std::numbers::inv_pi / 2));
  const Doubles quarter = (fused(turns, broadcast(-2 * std::numbers::pi), gap.high) +
                           as_rounded(gap.low - turns * rest_of_turn)) /
                          4;
  const Doubles square = quarter * quarter;
  Doubles sine{};
  Doubles cosine = broadcast(1.0 / 20'922'789'888'000);  // 1/16!
  double term = 1.0 / 1'307'674'368'000;                 // 1/15!
#pragma GCC unroll 8
  for (int n = 15; n > 0; n -= 2) {
    sine = term - square * sine;
    term *= n;
    cosine = term - square * cosine;
    term *= n - 1;
  }
  sine *= quarter;
  const Doubles half_sine = 2 * sine * cosine;
  store(out.first.data() + i, 2 * half_sine * half_sine);
  store(out.second.data() + i, 2 * half_sine * (cosine - sine) * (cosine + sine));
  return outside(0, absolute(x), 1e9);
}

/// False if an observation of the block is bad or extreme. The last few fill a register each.
template <class Map, class T>
bool fill_columns(Loops /*loops*/, Map map, std::span<const T> block, MappedColumns& out) noexcept {
  const T* const data = block.data();
  const std::size_t size = block.size();
  Words faults{};
  std::size_t i = 0;
  for (; i + width <= size; i += width) {
    // For such wide records the CPU does not read far enough ahead by itself.
    if constexpr (sizeof(T) > 32) {
#pragma GCC unroll 8
      for (std::size_t byte = 0; byte < width * sizeof(T); byte += 64) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr): the address may lie beyond the block
        __builtin_prefetch(reinterpret_cast<const void*>(
            reinterpret_cast<std::uintptr_t>(data + i) + 2048 + byte));
      }
    }
    faults |= map_register(map, data + i, 1, out, i);
  }
  for (; i < size; ++i) {
    faults |= map_register(map, data + i, 0, out, i);
  }
  return union_of_lanes(faults) >> 63U == 0;
}
