// Logarithms of a block that is not empty, and holds at most 4,096 values.
// NOLINTBEGIN(*-avoid-c-arrays): std::array's members would lack the instruction set

[[gnu::always_inline]] inline Doubles mantissa_of(Words bits) noexcept {
  return bits_as<Doubles>((bits & 0x000F'FFFF'FFFF'FFFFU) | 0x3FF0'0000'0000'0000U);
}

/// Multiplies the mantissas and adds the exponents, so a sum of logs needs only one log. Positive
/// numbers are in the order of their bits, and all that is negative or NaN comes after them.
template <Vectorizable T>
Product product(Loops /*loops*/, std::span<const T> values) noexcept {
  const T* const data = values.data();
  const std::size_t size = values.size();
  const auto first = static_cast<double>(data[0]);
  const Doubles ones = broadcast(1);
  Doubles mantissas[accumulators] = {ones, ones, ones, ones};
  Words exponents{};
  auto least = bits_as<Words>(broadcast(first));
  Words greatest = least;
  std::size_t i = 0;
  for (; i + accumulators * width <= size; i += accumulators * width) {
#pragma GCC unroll 4
    for (std::size_t j = 0; j < accumulators; ++j) {
      const auto bits = bits_as<Words>(load(data + i + j * width));
      least = bits < least ? bits : least;
      greatest = bits > greatest ? bits : greatest;
      exponents += bits >> 52U;
      mantissas[j] *= mantissa_of(bits);
    }
  }
  Doubles rest = ones;
  for (const Doubles part : mantissas) {
    exponents += (bits_as<Words>(part) >> 52U) - 1023;
    rest *= mantissa_of(bits_as<Words>(part));
  }
  Product result{1, -1023 * static_cast<std::int64_t>(size)};
  std::uint64_t low = least[0];
  std::uint64_t high = greatest[0];
  for (std::size_t lane = 0; lane < width; ++lane) {
    low = least[lane] < low ? least[lane] : low;
    high = greatest[lane] > high ? greatest[lane] : high;
    result.exponent += static_cast<std::int64_t>(exponents[lane]);
    result.mantissa *= rest[lane];
  }
  for (; i < size; ++i) {
    const auto bits = bits_as<Words>(broadcast(static_cast<double>(data[i])));
    low = bits[0] < low ? bits[0] : low;
    high = bits[0] > high ? bits[0] : high;
    result.exponent += static_cast<std::int64_t>(bits[0] >> 52U);
    result.mantissa *= mantissa_of(bits)[0];
  }
  result.least = bits_as<double>(low);
  result.greatest = bits_as<double>(high);
  result.is_positive = low >> 52U > 0 && high < infinity_bits;
  return result;
}

/// The values must be positive normal numbers.
template <Vectorizable T>
void logarithms(Loops /*loops*/, std::span<const T> values, double* out) noexcept {
  std::size_t i = 0;
  for (; i + width <= values.size(); i += width) {
    store(out + i, logarithm(load(values.data() + i)));
  }
  const Doubles last = logarithm(load_part(values.data() + i, 0, values.size() - i, 1));
  for (std::size_t lane = 0; i + lane < values.size(); ++lane) {
    out[i + lane] = last[lane];
  }
}

// NOLINTEND(*-avoid-c-arrays)
