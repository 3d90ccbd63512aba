// Sums over counts that each have their own trials or exposure. The log of a Poisson mass is
// −D(k, mean) − R(k), with the deviance D of forms.hpp and R(k) = log k! − k log k + k.

/// The records, at most 2^20, are pairs of 64-bit counts, so even lanes hold the successes.
template <class Record>
TrialTotals total_trials(Loops /*loops*/, std::span<const Record> records) noexcept {
  static_assert(sizeof(Record) == 2 * sizeof(std::uint64_t));
  const Record* const data = records.data();
  const std::size_t size = records.size();
  Words sums{};
  Words all_bits{};
  Words failures{};
  std::size_t i = 0;
#pragma GCC unroll 4
  for (; i + width / 2 <= size; i += width / 2) {
    const auto both = load_as<Words>(data + i);
    sums += both;
    all_bits |= both;
#if CONJUGATE_DETAIL_WIDTH == 8
    failures |= __builtin_shufflevector(both, both, 1, 1, 3, 3, 5, 5, 7, 7) - both;
#elif CONJUGATE_DETAIL_WIDTH == 4
    failures |= __builtin_shufflevector(both, both, 1, 1, 3, 3) - both;
#else
    failures |= __builtin_shufflevector(both, both, 1, 1) - both;
#endif
  }
  for (; i < size; ++i) {
    const Words pair{static_cast<std::uint64_t>(std::int64_t{data[i].successes}),
                     static_cast<std::uint64_t>(std::int64_t{data[i].trials})};
    sums += pair;
    all_bits |= pair;
    failures |= Words{pair[1] - pair[0], 0};
  }
  std::uint64_t successes = 0;
  std::uint64_t trials = 0;
  for (std::size_t lane = 0; lane < width; lane += 2) {
    successes += sums[lane];
    trials += sums[lane + 1];
  }
  return {static_cast<std::int64_t>(successes), static_cast<std::int64_t>(trials),
          union_of_lanes(all_bits) < greatest_mapped_count && union_of_lanes(failures) >> 63U == 0};
}

template <std::size_t... Lane>
[[gnu::always_inline]] inline Doubles look_up(const double* table, Doubles index,
                                              std::index_sequence<Lane...> /*lanes*/) noexcept {
  const Words at = bits_as<Words>(index + 0x1p52) & 0xFFU;
  return Doubles{table[at[Lane]]...};
}

/// Σ R(k). `small` holds R(k) below `stirling_from`, and then 0. From there on R(k) is Stirling's
/// remainder plus ½ log 2πk, and those logs are taken of one product.
template <std::same_as<double> T>
T sum_factorial_remainders(Loops /*loops*/, std::span<const T> counts, const T* small) noexcept {
  Doubles sum{};
  Doubles product = broadcast(1);
  Exponents exponents{};
  for (std::size_t i = 0; i < counts.size(); i += width) {
    const Doubles k = load_padded(counts, i, 0);
    const Doubles first_large = broadcast(stirling_from);
    const Doubles listed = look_up(small, lesser(k, first_large), LaneIndices{});
    sum += k < first_large ? listed : stirling_remainder(greater(k, first_large));
    product = renormalized(exponents,
                           product * (k < first_large ? broadcast(1) : 2 * std::numbers::pi * k));
  }
  const Doubles logs = logarithm(product) + counts_as_doubles(exponents.sum) * std::numbers::ln2;
  return sum_of_lanes(sum + logs / 2);
}

/// D(k, mean) for a count that may be 0, given k − mean.
template <std::same_as<Doubles> D>
[[gnu::always_inline]] inline D count_deviance(D k, D gap, D mean) noexcept {
  const D one = broadcast(1);
  return k > 0 ? deviance(greater(k, one), gap, k > 0 ? k / mean : one).value : -gap;
}

/// Σ D(k, rate × exposure).
template <std::same_as<double> T>
T sum_poisson_deviances(Loops /*loops*/, std::span<const T> counts, std::span<const T> exposures,
                        T rate) noexcept {
  Doubles sum{};
  for (std::size_t i = 0; i < counts.size(); i += width) {
    const Doubles k = load_padded(counts, i, 0);
    const Doubles t = load_padded(exposures, i, 0);
    sum += count_deviance(k, fused(broadcast(-rate), t, k), rate * t);
  }
  return sum_of_lanes(sum);
}

/// Σ D(k, n p) + D(n − k, n (1 − p)).
template <std::same_as<double> T>
T sum_binomial_deviances(Loops /*loops*/, std::span<const T> successes, std::span<const T> trials,
                         T p) noexcept {
  Doubles sum{};
  for (std::size_t i = 0; i < successes.size(); i += width) {
    const Doubles k = load_padded(successes, i, 0);
    const Doubles n = load_padded(trials, i, 0);
    const Doubles gap = fused(broadcast(-p), n, k);
    sum += count_deviance(k, gap, n * p) + count_deviance(n - k, -gap, n * (1 - p));
  }
  return sum_of_lanes(sum);
}
