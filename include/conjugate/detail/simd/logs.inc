// Logarithms of a block that is not empty.
// NOLINTBEGIN(*-avoid-c-arrays): std::array's members would lack the instruction set

using Integers = std::int64_t __attribute__((vector_size(register_bytes)));

/// The sum of a product's exponents, and the range of its factors. Positive numbers are in the
/// order of their bits, a negative one comes before them, and a NaN before or after.
struct Exponents {
  Words sum;
  Integers least;
  Integers greatest;
};

[[gnu::always_inline]] inline void widen(Exponents& exponents, Doubles x) noexcept {
  const auto bits = bits_as<Integers>(x);
  exponents.least = bits < exponents.least ? bits : exponents.least;
  exponents.greatest = bits > exponents.greatest ? bits : exponents.greatest;
}

/// Moves the exponent of x into the sum, and returns its mantissa.
[[gnu::always_inline]] inline Doubles renormalized(Exponents& exponents, Doubles x) noexcept {
  const auto bits = bits_as<Words>(x);
  exponents.sum += (bits >> 52U) - 1023;
  return bits_as<Doubles>((bits & 0x000F'FFFF'FFFF'FFFFU) | 0x3FF0'0000'0000'0000U);
}

/// The product of all lanes, paired as in `sum_around`.
[[gnu::always_inline]] inline Product gathered(const Doubles (&products)[accumulators],
                                               const Exponents& exponents) noexcept {
  Doubles lanes = as_rounded(products[0] * products[2]) * as_rounded(products[1] * products[3]);
  for (std::size_t half = width / 2; half > 0; half /= 2) {
    for (std::size_t lane = 0; lane < half; ++lane) {
      lanes[lane] *= lanes[lane + half];
    }
  }
  Product result{lanes[0]};
  std::int64_t low = exponents.least[0];
  std::int64_t high = exponents.greatest[0];
  for (std::size_t lane = 0; lane < width; ++lane) {
    low = exponents.least[lane] < low ? exponents.least[lane] : low;
    high = exponents.greatest[lane] > high ? exponents.greatest[lane] : high;
    result.exponent += static_cast<std::int64_t>(exponents.sum[lane]);
  }
  result.least = bits_as<double>(low);
  result.greatest = bits_as<double>(high);
  result.is_moderate =
      low >= bits_as<std::int64_t>(0x1p-126) && high <= bits_as<std::int64_t>(0x1p126);
  return result;
}

/// A product, so that a sum of logs needs only one log. Seven factors within 2^±126 cannot
/// overflow, so the exponents are extracted after every seven. The lanes rotate with the address,
/// as in `sums_about`.
template <Vectorizable T>
Product product(Loops /*loops*/, std::span<const T> values) noexcept {
  constexpr std::size_t step = accumulators * width;
  const T* const data = values.data();
  const std::size_t size = values.size();
  const auto first = static_cast<double>(data[0]);
  std::size_t i = size < width ? size : before_boundary(data, width);
  const auto head = bits_as<Integers>(load_part(data, width - i, i, first));
  Exponents exponents{{}, head, head};
  Doubles products[accumulators] = {broadcast(1), broadcast(1), broadcast(1),
                                    load_part(data, width - i, i, 1)};
  while (i + step <= size) {
    for (const std::size_t end = i + 7 * step < size ? i + 7 * step : size; i + step <= end;
         i += step) {
#pragma GCC unroll 4
      for (std::size_t j = 0; j < accumulators; ++j) {
        const Doubles x = in_register(load(data + i + j * width));
        widen(exponents, x);
        products[j] *= x;
      }
    }
#pragma GCC unroll 4
    for (Doubles& part : products) {
      part = renormalized(exponents, part);
    }
  }
#pragma GCC unroll 4
  for (std::size_t j = 0; j < accumulators; ++j, i += width) {
    if (i < size) {
      const bool whole = i + width <= size;
      widen(exponents, whole ? load(data + i) : load_part(data + i, 0, size - i, first));
      products[j] *= whole ? load(data + i) : load_part(data + i, 0, size - i, 1);
    }
    products[j] = renormalized(exponents, products[j]);
  }
  return gathered(products, exponents);
}

/// The values must be positive normal numbers.
template <Vectorizable T>
void logarithms(Loops /*loops*/, std::span<const T> values,
                std::span<Dependent<double, T>> out) noexcept {
  for (std::size_t i = 0; i < values.size(); i += width) {
    store_into(out, i, logarithm(load_padded(values, i, 1)));
  }
}

// NOLINTEND(*-avoid-c-arrays)
