// Σw, Σwx and Σwx² of a block that is not empty, for finite weights from 0 up.

/// Rounded, about a centre. A NaN or an infinity among the values makes `squares` not finite.
template <Vectorizable T>
WeightedCentredSums weighted_sums_about(Loops /*loops*/, double centre, std::span<const T> values,
                                        std::span<const double> weights) noexcept {
  // NOLINTBEGIN(*-avoid-c-arrays): std::array's members would lack the instruction set
  Doubles total[2] = {};
  Doubles deviations[2] = {};
  Doubles squares[2] = {};
  // NOLINTEND(*-avoid-c-arrays)
  std::size_t i = 0;
  for (; i + 2 * width <= values.size(); i += 2 * width) {
#pragma GCC unroll 2
    for (std::size_t j = 0; j < 2; ++j) {
      const Doubles w = load(weights.data() + i + j * width);
      const Doubles deviation = load(values.data() + i + j * width) - centre;
      total[j] += w;
      deviations[j] += w * deviation;
      squares[j] += w * deviation * deviation;
    }
  }
  for (; i < values.size(); i += width) {
    const Doubles w = load_padded(weights, i, 0);
    const Doubles deviation = load_padded(values, i, centre) - centre;
    total[0] += w;
    deviations[0] += w * deviation;
    squares[0] += w * deviation * deviation;
  }
  return {sum_of_lanes(total[0] + total[1]), sum_of_lanes(deviations[0] + deviations[1]),
          sum_of_lanes(squares[0] + squares[1])};
}

/// Two exact sums, as in exact_sums.inc, and a plain one of what they leave over.
struct Cascade {
  double offset;
  Doubles first;
  Doubles second;
  Doubles rest;
  Doubles rest_size;
};

template <std::same_as<Doubles> D>
[[gnu::always_inline]] inline Cascade cascade_for(D greatest_terms) noexcept {
  const double offset = offset_for(greatest_lane(greater(greatest_terms, broadcast(0x1p-800))));
  return {offset, broadcast(offset), broadcast(offset * offset_ratio), D{}, D{}};
}

template <std::same_as<Cascade> C>
[[gnu::always_inline]] inline void add_rest(C& sum, Doubles left) noexcept {
  sum.rest += left;
  sum.rest_size += absolute(left);
}

/// A term, with an error of at most a few ulps of the greatest term.
template <std::same_as<Cascade> C>
[[gnu::always_inline]] inline void add_split(C& sum, Doubles term, Doubles error) noexcept {
  add_rest(sum, extract(sum.second, extract(sum.first, term)));
  add_rest(sum, extract(sum.second, error));
}

template <std::same_as<Cascade> C>
[[gnu::always_inline]] inline CascadedSum parts_of(const C& sum) noexcept {
  return {{less_offset(sum.first, sum.offset), less_offset(sum.second, sum.offset * offset_ratio),
           sum_of_lanes(sum.rest)},
          sum_of_lanes(sum.rest_size) * (0x1p-53 * 2 * map_block)};
}

/// Σ w xᵖ for each p up to `Degree`, to about 2^−115 of the greatest term. The block has at most
/// `map_block` values.
template <int Degree, Vectorizable T>
WeightedExactSums weighted_exact_sums(Loops /*loops*/,
                                      std::integral_constant<int, Degree> /*degree*/,
                                      std::span<const T> values,
                                      std::span<const double> weights) noexcept {
  Doubles greatest_weight{};
  Doubles greatest_term{};
  Doubles greatest_square{};
  Doubles counts{};
  Words faults{};
  for (std::size_t i = 0; i < values.size(); i += width) {
    const Doubles w = load_padded(weights, i, 0);
    faults |= outside(0, absolute(w), greatest_moderate);
    greatest_weight = greater(greatest_weight, w);
    if constexpr (Degree > 0) {
      const Doubles x = absolute(load_padded(values, i, 0));
      faults |= outside(0, x, greatest_moderate);
      greatest_term = greater(greatest_term, w * x);
      greatest_square = greater(greatest_square, w * x * x);
      counts += w > 0 ? broadcast(1) : Doubles{};
    }
  }
  if (union_of_lanes(faults) >> 63U != 0) {
    return {};
  }
  Cascade total = cascade_for(greatest_weight);
  Cascade sum = cascade_for(greatest_term);
  Cascade squares = cascade_for(greatest_square);
  for (std::size_t i = 0; i < values.size(); i += width) {
    const Doubles w = load_padded(weights, i, 0);
    add_rest(total, extract(total.second, extract(total.first, w)));
    if constexpr (Degree > 0) {
      const Doubles x = load_padded(values, i, 0);
      const Doubles term = as_rounded(w * x);
      const Doubles error = fused(w, x, -term);
      add_split(sum, term, error);
      if constexpr (Degree > 1) {
        const Doubles square = as_rounded(term * x);
        const Doubles cross = as_rounded(error * x);
        add_split(squares, square, fused(term, x, -square));
        add_rest(squares, extract(squares.second, cross));
        add_rest(squares, fused(error, x, -cross));
      }
    }
  }
  return {parts_of(total), parts_of(sum), parts_of(squares),
          static_cast<std::int64_t>(sum_of_lanes(counts)), true};
}
