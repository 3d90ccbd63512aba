// The update of many posteriors by one observation. Each `advance` takes the parameters in the
// lanes from `i`, updates them, and returns the log predictive density, less the observation's
// constant.

/// log Π (a + j)/(b + j step) for j below count. Four moderate factors cannot leave the range.
[[gnu::always_inline]] inline Doubles log_rising(Doubles a, Doubles b, double step,
                                                 int count) noexcept {
  Doubles sum{};
  while (count > 0) {
    Doubles above = broadcast(1);
    Doubles below = above;
    for (int j = 0; j < 4 && count > 0; ++j, --count, a += 1, b += step) {
      above *= a;
      below *= b;
    }
    sum += logarithm(above / below);
  }
  return sum;
}

[[gnu::always_inline]] inline Doubles advance(const BetaStep& x, RunColumns c,
                                              std::size_t i) noexcept {
  const Doubles alpha = load(c[0] + i);
  const Doubles beta = load(c[1] + i);
  store(c[0] + i, alpha + static_cast<double>(x.successes));
  store(c[1] + i, beta + static_cast<double>(x.failures));
  return log_rising(alpha, alpha + beta, 1, x.successes) +
         log_rising(beta, alpha + beta + static_cast<double>(x.successes), 1, x.failures);
}

[[gnu::always_inline]] inline Doubles advance(const GammaStep& x, RunColumns c,
                                              std::size_t i) noexcept {
  const Doubles shape = load(c[0] + i);
  const Doubles rate = load(c[1] + i);
  store(c[0] + i, shape + static_cast<double>(x.count));
  store(c[1] + i, rate + x.exposure);
  return log_rising(shape, rate + x.exposure, 0, x.count) - shape * logarithm_1p(x.exposure / rate);
}

[[gnu::always_inline]] inline Doubles advance(const MeanStep& x, RunColumns c,
                                              std::size_t i) noexcept {
  const Doubles gap = load(c[0] + i);
  const Doubles variance = load(c[1] + i);
  const Doubles share = 1 / (1 + variance * x.precision);
  store(c[0] + i, gap * share);
  store(c[1] + i, variance * share);
  return (logarithm(share) - gap * gap * share * x.precision) * 0.5;
}

/// The last column is r = (Γ(a + ½)/Γ(a))², which half a step of a turns into a²/r.
[[gnu::always_inline]] inline Doubles advance(const NormalStep& /*x*/, RunColumns c,
                                              std::size_t i) noexcept {
  const Doubles gap = load(c[0] + i);
  const Doubles kappa = load(c[1] + i);
  const Doubles shape = load(c[2] + i);
  const Doubles scale = load(c[3] + i);
  const Doubles ratio = load(c[4] + i);
  const Doubles share = kappa / (kappa + 1);
  const Doubles half_precision = 0.5 * share / scale;
  store(c[0] + i, gap * share);
  store(c[1] + i, kappa + 1);
  store(c[2] + i, shape + 0.5);
  store(c[3] + i, scale + 0.5 * share * gap * gap);
  store(c[4] + i, shape * shape / ratio);
  return 0.5 * logarithm(ratio * half_precision * std::numbers::inv_pi) -
         (shape + 0.5) * logarithm_1p(half_precision * gap * gap);
}

/// The arrays have room for a whole number of the widest registers.
template <class Step>
void advance_runs(Loops /*loops*/, const Step& x, RunColumns columns,
                  std::span<Dependent<double, Step>> out) noexcept {
  for (std::size_t i = 0; i < out.size(); i += width) {
    store(&out[i], advance(x, columns, i) + x.log_constant);
  }
}

/// e^x for x ≤ 0, and 0 below −700: 2ᵏ times a Taylor series.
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
