// Sums of a block that is not empty, with no rounding error or far less than a plain sum's.
//
// A term added to a much greater offset is rounded to that offset's last place, and both the part
// that went in and the remainder are exact (Rump, Ogita and Oishi 2008). The remainder goes on to
// the next, smaller offset. Whole multiples of one unit add up exactly, in any order.

/// The most values in a block, and the ratio of one offset to the next.
inline constexpr double exact_block = 4096;
inline constexpr double offset_ratio = 0x1p-53 * 2 * exact_block;

/// Adds what fits of a term to a sum that started at an offset, and returns the remainder.
[[gnu::always_inline]] inline Doubles extract(Doubles& sum, Doubles term) noexcept {
  const Doubles before = sum;
  sum = as_rounded(before + term);
  return as_rounded(term - as_rounded(sum - before));
}

/// An offset that a block of terms, each at most `greatest` in size, cannot move out of its binade.
[[gnu::always_inline]] inline double offset_for(double greatest) noexcept {
  const std::uint64_t power_of_two = bits_as<std::uint64_t>(greatest) & 0x7FF0'0000'0000'0000U;
  return bits_as<double>(power_of_two) * (6 * exact_block);
}

[[gnu::always_inline]] inline double less_offset(Doubles sum, double offset) noexcept {
  return sum_of_lanes(as_rounded(sum - offset));
}

template <bool WithSquares, Vectorizable T>
ExactSums exact_sums(Loops loops, std::bool_constant<WithSquares> /*with_squares*/,
                     std::span<const T> values) noexcept {
  const Scan seen = scan(loops, values);
  const double greatest = -seen.least > seen.greatest ? -seen.least : seen.greatest;
  if (!is_finite(seen.sum) || greatest > 1e100 || greatest < 1e-100) {
    return {.is_valid = is_finite(seen.sum) && greatest == 0};
  }
  const double offset = offset_for(greatest);
  const double square_offset = offset_for(greatest * greatest);
  Doubles first = broadcast(offset);
  Doubles second = first * offset_ratio;
  Doubles first_squares = broadcast(square_offset);
  Doubles second_squares = first_squares * offset_ratio;
  Doubles errors = second_squares;
  Doubles third_squares{};
  Words lost{};
  Words inexact{};
  for (std::size_t i = 0; i < values.size(); i += width) {
    const Doubles x = load_padded(values, i, 0);
    lost |= bits_as<Words>(extract(second, extract(first, x)));
    if constexpr (WithSquares) {
      const Doubles square = as_rounded(x * x);
      const Doubles left = extract(second_squares, extract(first_squares, square)) +
                           extract(errors, fused(x, x, -square));
      third_squares += left;
      inexact |= bits_as<Words>(left);
    }
  }
  const double small_offset = square_offset * offset_ratio;
  return {{less_offset(first, offset), less_offset(second, offset * offset_ratio)},
          {less_offset(first_squares, square_offset),
           less_offset(second_squares, small_offset) + less_offset(errors, small_offset),
           sum_of_lanes(third_squares)},
          (union_of_lanes(inexact) << 1U) == 0 ? 0 : small_offset * 0x1p-106 * exact_block,
          (union_of_lanes(lost) << 1U) == 0};
}
