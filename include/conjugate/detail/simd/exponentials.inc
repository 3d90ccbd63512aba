// Exponentials, and probabilities that are kept as logs.

/// e^x for x up to 700, and 0 below −700: 2ᵏ times a Taylor series.
[[gnu::always_inline]] inline Doubles exponential(Doubles x) noexcept {
  const Doubles kept = greater(x, broadcast(-700));
  const Doubles biased = as_rounded(kept * std::numbers::log2e + (0x1p52 + 1023));
  const Doubles k = as_rounded(biased - (0x1p52 + 1023));
  constexpr double rest = 0x1.a39ef35793c76p-33;  // log 2, less its first 32 bits
  constexpr double lead = std::numbers::ln2 - rest;
  const Doubles r = as_rounded(kept - k * lead) - k * rest;
  const Doubles value = (1 + exp_minus_one(r)) * bits_as<Doubles>(bits_as<Words>(biased) << 52U);
  return x > -700 ? value : Doubles{};
}

/// Adds the steps to the logs. It subtracts and returns their maximum, or if it `normalizes` the
/// log of the sum of their exponentials.
template <std::same_as<double> T>
T add_and_rescale(Loops /*loops*/, std::span<T> logs, const T* steps, bool normalizes) noexcept {
  Doubles top = broadcast(-1e300);
  for (std::size_t i = 0; i < logs.size(); i += width) {
    const Doubles sum = load(&logs[i]) + load(steps + i);
    store(&logs[i], sum);
    top = greater(top, sum);
  }
  const double greatest = greatest_lane(top);
  double log_total = 0;
  if (normalizes) {
    Doubles total{};
    for (std::size_t i = 0; i < logs.size(); i += width) {
      // Under e^−60, even a million terms cannot change the sum.
      if (const Doubles lowered = load(&logs[i]) - greatest; is_any_above(lowered, -60)) {
        total += exponential(lowered);
      }
    }
    log_total = __builtin_log(sum_of_lanes(total));
  }
  for (std::size_t i = 0; i < logs.size(); i += width) {
    store(&logs[i], as_rounded(load(&logs[i]) - greatest) - log_total);
  }
  return greatest + log_total;
}

/// Replaces the leading values by their exponentials, up to a register that has one which is
/// nearly too large or too small for a `double`. It returns their number.
template <std::same_as<double> T>
std::size_t exponentials(Loops /*loops*/, std::span<T> values) noexcept {
  for (std::size_t i = 0; i < values.size(); i += width) {
    const Doubles x = load_padded(values, i, 0);
    if (is_any_above(x < -746 ? Doubles{} : x * x, 699 * 699)) [[unlikely]] {
      return i;
    }
    store_into(values, i, exponential(x));
  }
  return values.size();
}
