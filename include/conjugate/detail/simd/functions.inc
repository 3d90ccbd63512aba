// The logarithm and its relatives, for positive normal arguments.

/// A ratio, as 2^exponent × (1 + s)/(1 − s) with |s| < 0.172. Its log is then
///
///     exponent × log 2 + 2s (1 + series),  where series = s²/3 + s⁴/5 + ….
struct Reduced {
  Doubles exponent;
  Doubles s;
  Doubles series;
};

/// Near a ratio of 1 the exponent is 0, and s is taken as difference/sum, which the caller knows to
/// more digits than the ratio holds.
[[gnu::always_inline]] inline Reduced reduce(Doubles ratio, Doubles difference,
                                             Doubles sum) noexcept {
  constexpr std::uint64_t root_half = 0x3FE6'A09E'667F'3BCD;
  constexpr std::uint64_t one = 0x3FF0'0000'0000'0000;
  constexpr std::uint64_t two_to_52 = 0x4330'0000'0000'0000;
  const Words shifted = bits_as<Words>(ratio) + (one - root_half);
  const Doubles exponent =
      as_rounded(bits_as<Doubles>(shifted >> 52U | two_to_52) - (0x1p52 + 1023));
  const auto mantissa = bits_as<Doubles>((shifted & 0x000F'FFFF'FFFF'FFFFU) + root_half);
  const Doubles s =
      (exponent == 0 ? difference : mantissa - 1) / (exponent == 0 ? sum : mantissa + 1);
  const Doubles z = s * s;
  const Doubles zz = z * z;
  const Doubles odd =
      1.0 / 3 + zz * (1.0 / 7 + zz * (1.0 / 11 + zz * (1.0 / 15 + zz * (1.0 / 19))));
  const Doubles even = 1.0 / 5 + zz * (1.0 / 9 + zz * (1.0 / 13 + zz * (1.0 / 17)));
  return {exponent, s, z * odd + zz * even};
}

[[gnu::always_inline]] inline Doubles logarithm(const Reduced& reduced) noexcept {
  const Doubles twice = reduced.s + reduced.s;
  return reduced.exponent * std::numbers::ln2 + (twice + twice * reduced.series);
}

[[gnu::always_inline]] inline Doubles logarithm(Doubles x) noexcept {
  return logarithm(reduce(x, x - 1, x + 1));
}

/// log(1 + x).
[[gnu::always_inline]] inline Doubles logarithm_1p(Doubles x) noexcept {
  return logarithm(reduce(1 + x, x, 2 + x));
}

/// eʳ − 1 by its Taylor series, for |r| up to ½ log 2.
[[gnu::always_inline]] inline Doubles exp_minus_one(Doubles r) noexcept {
  const Doubles z = r * r;
  const Doubles even =
      1.0 / 2 +
      z * (1.0 / 24 +
           z * (1.0 / 720 + z * (1.0 / 40320 + z * (1.0 / 3628800 + z * (1.0 / 479001600)))));
  const Doubles odd =
      1.0 / 6 +
      z * (1.0 / 120 +
           z * (1.0 / 5040 + z * (1.0 / 362880 + z * (1.0 / 39916800 + z * (1.0 / 6227020800)))));
  return r + z * (even + r * odd);
}

/// The deviance x log(x/m) − d, and log(x/m), which a density can reuse.
struct Deviance {
  Doubles value;
  Doubles log_ratio;
};

/// It is given d = x − m to full relative precision, and x/m.
[[gnu::always_inline]] inline Deviance deviance(Doubles x, Doubles d, Doubles ratio) noexcept {
  const Reduced reduced = reduce(ratio, d, x + x - d);
  const Doubles log_ratio = logarithm(reduced);
  return {reduced.exponent == 0 ? reduced.s * (d + 2 * x * reduced.series) : x * log_ratio - d,
          log_ratio};
}

inline constexpr double stirling_from = 16;

/// log Γ(x) − (x − ½) log x + x − ½ log 2π, for x from `stirling_from` up.
[[gnu::always_inline]] inline Doubles stirling_remainder(Doubles x) noexcept {
  const Doubles inverse = 1 / x;
  const Doubles z = inverse * inverse;
  return inverse *
         (1.0 / 12 - z * (1.0 / 360 - z * (1.0 / 1260 - z * (1.0 / 1680 - z * (1.0 / 1188)))));
}

/// a b − c d, however nearly the products cancel.
[[gnu::always_inline]] inline Doubles cross_difference(Doubles a, Doubles b, Doubles c,
                                                       Doubles d) noexcept {
  const Doubles rounded = as_rounded(c * d);
  return fused(a, b, -rounded) - fused(c, d, -rounded);
}
