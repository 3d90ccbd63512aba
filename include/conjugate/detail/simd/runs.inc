// Exponentials, and probabilities that are kept as logs.

/// e^x for x up to 700, and 0 below −700: 2ᵏ times a Taylor series.
[[gnu::always_inline]] inline Doubles exponential(Doubles x) noexcept {
  const Doubles kept = greater(x, broadcast(-700));
  const Doubles biased = as_rounded(kept * std::numbers::log2e + (0x1p52 + 1023));
  const Doubles k = as_rounded(biased - (0x1p52 + 1023));
  constexpr double rest = 0x1.a39ef35793c76p-33;  // log 2, less its first 32 bits
  constexpr double lead = std::numbers::ln2 - rest;
  const Doubles r = as_rounded(kept - k * lead) - k * rest;
  const Doubles z = r * r;
  const Doubles even =
      1.0 / 2 +
      z * (1.0 / 24 +
           z * (1.0 / 720 + z * (1.0 / 40320 + z * (1.0 / 3628800 + z * (1.0 / 479001600)))));
  const Doubles odd =
      1.0 / 6 + z * (1.0 / 120 + z * (1.0 / 5040 + z * (1.0 / 362880 + z * (1.0 / 39916800))));
  const Doubles value =
      (1 + (r + z * (even + r * odd))) * bits_as<Doubles>(bits_as<Words>(biased) << 52U);
  return x > -700 ? value : Doubles{};
}

/// Adds the steps to the logs, subtracts the maximum, and writes the exponentials.
template <std::same_as<double> T>
Rescaling<T> rescale(Loops /*loops*/, std::span<T> logs, const T* steps, T* out) noexcept {
  Doubles top = broadcast(-1e300);
  for (std::size_t i = 0; i < logs.size(); i += width) {
    const Doubles sum = load(&logs[i]) + load(steps + i);
    store(&logs[i], sum);
    top = greater(top, sum);
  }
  double greatest = top[0];
  for (std::size_t lane = 1; lane < width; ++lane) {
    greatest = top[lane] > greatest ? top[lane] : greatest;
  }
  Doubles total{};
  for (std::size_t i = 0; i < logs.size(); i += width) {
    const Doubles lowered = load(&logs[i]) - greatest;
    const Doubles value = exponential(lowered);
    store(&logs[i], lowered);
    store(out + i, value);
    total += value;
  }
  return {greatest, sum_of_lanes(total)};
}

/// Replaces the leading values by their exponentials, up to a register that has one which is
/// nearly too large or too small for a `double`. It returns their number.
template <std::same_as<double> T>
std::size_t exponentials(Loops /*loops*/, std::span<T> values) noexcept {
  for (std::size_t i = 0; i < values.size(); i += width) {
    const Doubles x = load_from(values, i);
    if (is_any_above(x < -746 ? Doubles{} : x * x, 699 * 699)) [[unlikely]] {
      return i;
    }
    store_into(values, i, exponential(x));
  }
  return values.size();
}
