// Sums over a block that is not empty. Several accumulators hide the latency of an addition, and a
// block of a few thousand keeps their rounding error near one ulp.
// NOLINTBEGIN(*-avoid-c-arrays): std::array's members would lack the instruction set

inline constexpr std::size_t accumulators = 4;

/// The sum of every lane. Each addition pairs lane i with lane i + n/2, so the result is invariant
/// under a cyclic shift of the lanes.
[[gnu::always_inline]] inline double sum_around(const Doubles (&sums)[accumulators]) noexcept {
  return sum_of_lanes((sums[0] + sums[2]) + (sums[1] + sums[3]));
}

/// A load that straddles two cache lines costs double, so the first register takes only the values
/// before a boundary. That only shifts the lanes cyclically, so the bits do not depend on the
/// address.
template <Vectorizable T>
[[gnu::always_inline]] inline CentredSums sums_about(double centre, const T* values,
                                                     std::size_t size) noexcept {
  Doubles deviations[accumulators] = {};
  Doubles squares[accumulators] = {};
  std::size_t i = size < width ? size : before_boundary(values, width);
  deviations[accumulators - 1] = load_part(values, width - i, i, centre) - centre;
  squares[accumulators - 1] = deviations[accumulators - 1] * deviations[accumulators - 1];
  for (; i + accumulators * width <= size; i += accumulators * width) {
#pragma GCC unroll 4
    for (std::size_t j = 0; j < accumulators; ++j) {
      const Doubles deviation = load(values + i + j * width) - centre;
      deviations[j] += deviation;
      squares[j] += deviation * deviation;
    }
  }
#pragma GCC unroll 4
  for (std::size_t j = 0; j < accumulators; ++j, i += width) {
    if (i < size) {
      const Doubles deviation =
          (i + width <= size ? load(values + i) : load_part(values + i, 0, size - i, centre)) -
          centre;
      deviations[j] += deviation;
      squares[j] += deviation * deviation;
    }
  }
  return {centre, sum_around(deviations), sum_around(squares)};
}

/// One pass about the mean of the first few values, and a second only if that mean proves so far
/// off that the squares would cancel.
template <Vectorizable T>
CentredSums centred_sums(Loops /*loops*/, std::span<const T> values) noexcept {
  const std::size_t size = values.size();
  auto centre = static_cast<double>(values[0]);
  if (constexpr std::size_t few = 32; size >= few) {
    centre += sums_about(centre, values.data(), few).deviations / few;
  }
  CentredSums sums;
  for (int pass = 0; pass < 2; ++pass) {
    sums = sums_about(centre, values.data(), size);
    const double shift = sums.deviations / static_cast<double>(size);
    if (2 * shift * sums.deviations <= sums.squares) {
      break;
    }
    centre += shift;
  }
  return sums;
}

template <Vectorizable T>
double plain_sum(Loops /*loops*/, std::span<const T> values) noexcept {
  return sums_about(0, values.data(), values.size()).deviations;
}

template <Vectorizable T>
Scan scan(Loops /*loops*/, std::span<const T> values) noexcept {
  const T* const data = values.data();
  const std::size_t size = values.size();
  const Doubles first = broadcast(static_cast<double>(data[0]));
  Doubles sums[accumulators] = {};
  Doubles least[accumulators] = {first, first, first, first};
  Doubles greatest[accumulators] = {first, first, first, first};
  Words fractions{};
  std::size_t i = 0;
  for (; i + accumulators * width <= size; i += accumulators * width) {
#pragma GCC unroll 4
    for (std::size_t j = 0; j < accumulators; ++j) {
      const Doubles x = load(data + i + j * width);
      sums[j] += x;
      least[j] = lesser(least[j], x);
      greatest[j] = greater(greatest[j], x);
      if constexpr (std::floating_point<T>) {
        fractions |= bits_as<Words>(x - nearest_whole(x));
      }
    }
  }
  Scan result{0, first[0], first[0], (union_of_lanes(fractions) << 1U) == 0};
  for (; i < size; ++i) {
    const auto x = static_cast<double>(data[i]);
    result.sum += x;
    result.least = result.least < x ? result.least : x;
    result.greatest = result.greatest > x ? result.greatest : x;
    result.whole = result.whole && is_count(data[i]);
  }
  result.sum += sum_around(sums);
  const Doubles lows = lesser(lesser(least[0], least[1]), lesser(least[2], least[3]));
  const Doubles highs =
      greater(greater(greatest[0], greatest[1]), greater(greatest[2], greatest[3]));
  for (std::size_t lane = 0; lane < width; ++lane) {
    result.least = result.least < lows[lane] ? result.least : lows[lane];
    result.greatest = result.greatest > highs[lane] ? result.greatest : highs[lane];
  }
  return result;
}

// NOLINTEND(*-avoid-c-arrays)
