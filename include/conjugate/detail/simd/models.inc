// Loops over many models, one in each lane: the densities of predictives.hpp, and a sum.

[[gnu::always_inline]] inline Doubles high_of(const Columns& c, std::size_t column,
                                              std::size_t i) noexcept {
  return load(c.high + column * c.stride + i);
}

[[gnu::always_inline]] inline Doubles low_of(const Columns& c, std::size_t column,
                                             std::size_t i) noexcept {
  return c.low == nullptr ? Doubles{} : load(c.low + column * c.stride + i);
}

/// The log of a product of ratios. Four of them cannot leave the range.
struct LogOfRatios {
  Doubles sum;
  Doubles above;
  Doubles below;
  int waiting;

  [[gnu::always_inline]] void multiply(Doubles numerator, Doubles denominator) noexcept {
    if (waiting == 4) {
      sum = value();
      waiting = 0;
    }
    above = waiting == 0 ? numerator : above * numerator;
    below = waiting == 0 ? denominator : below * denominator;
    ++waiting;
  }

  [[nodiscard, gnu::always_inline]] Doubles value() const noexcept {
    return waiting == 0 ? sum : sum + logarithm(above / below);
  }
};

/// `stirling_remainder` for any x > 0, by Γ(x) = Γ(x + 16)/(x (x + 1) … (x + 15)).
[[gnu::always_inline]] inline Doubles any_stirling_remainder(Doubles x) noexcept {
  if (!is_any_above(-x, -stirling_from)) {
    return stirling_remainder(x);
  }
  const Doubles small = lesser(x, broadcast(stirling_from));
  const Doubles y = small + stirling_from;
  const Doubles pair = small * (small + 15);  // (x + j)(x + 15 − j) is this plus j (15 − j)
  const Doubles product = pair * (pair + 14) * ((pair + 26) * (pair + 36)) *
                          ((pair + 44) * (pair + 50) * ((pair + 54) * (pair + 56)));
  const Doubles fourth = (y * y) * (y * y);
  const Doubles shift = (small - 0.5) * logarithm(y / small) +
                        logarithm((fourth * fourth) * (fourth * fourth) / product) - stirling_from;
  return stirling_remainder(x < stirling_from ? y : x) + (x < stirling_from ? shift : Doubles{});
}

/// R(a + k) − R(a), where R(x) = log Γ(x) − x log x + x.
[[gnu::always_inline]] inline Doubles remainder_step(Doubles a, double k) noexcept {
  return any_stirling_remainder(a + k) - any_stirling_remainder(a) - 0.5 * logarithm_1p(k / a);
}

/// As `log_gamma_marginal_ratio`: the prior and the data each give a deviance from the posterior
/// mean.
[[gnu::always_inline]] inline Doubles gamma_marginal_ratio(Doubles a, Doubles b, double k,
                                                           double t) noexcept {
  const Doubles inverse_mean = (b + t) / (a + k);
  const Doubles d = cross_difference(a, broadcast(t), broadcast(k), b) / (b + t);
  return remainder_step(a, k) - deviance(a, d, a / b * inverse_mean).value -
         deviance(broadcast(k), -d, k / t * inverse_mean).value;
}

[[gnu::always_inline]] inline Doubles log_predictive(const GammaPredictive& x, const Columns& c,
                                                     std::size_t i) noexcept {
  const Doubles a = x.shape + high_of(c, 0, i);
  const Doubles b = x.rate + high_of(c, 1, i);
  if (!x.by_product) {
    return gamma_marginal_ratio(a, b, x.count, x.exposure);
  }
  LogOfRatios rising{};
  for (int j = 0; j < static_cast<int>(x.count); ++j) {
    rising.multiply(a + static_cast<double>(j), b + x.exposure);
  }
  return rising.value() - a * logarithm_1p(x.exposure / b);
}

template <class Cell>
[[gnu::always_inline]] inline Doubles concentration_of(const PolyaPredictive<Cell>& x,
                                                       const Columns& c, std::size_t i) noexcept {
  Doubles total = x.concentration + high_of(c, x.first_total, i);
  for (std::size_t j = x.first_total + 1; j <= x.last_total; ++j) {
    total += high_of(c, j, i);
  }
  return total;
}

/// A few trials are draws from Pólya's urn. For more, each cell is a Gamma marginal.
template <class Cell>
[[gnu::always_inline]] inline Doubles log_predictive(const PolyaPredictive<Cell>& x,
                                                     const Columns& c, std::size_t i) noexcept {
  const Doubles total = concentration_of(x, c, i);
  LogOfRatios urn{};
  Doubles unseen = total;
  double drawn = 0;
  for (const Cell& cell : x.cells) {
    const auto j = static_cast<std::size_t>(cell.category);
    const Doubles a = x.alpha[j] + high_of(c, j, i);
    if (x.by_product) {
      for (int k = 0; k < static_cast<int>(cell.count); ++k, ++drawn) {
        urn.multiply(a + static_cast<double>(k), total + drawn);
      }
    } else if (cell.count > 0) {
      urn.sum += gamma_marginal_ratio(a, total, static_cast<double>(cell.count), x.trials);
      unseen -= a;
    }
  }
  if (x.by_product) {
    return urn.value();
  }
  return urn.sum - remainder_step(total, x.trials) - unseen * logarithm_1p(x.trials / total);
}

/// The posterior mean of the deviations, S/(κ + n), as a rounded value and what that leaves of S.
struct PosteriorShift {
  Doubles weight;
  Doubles inverse_weight;
  Doubles mean;
  Doubles residual;

  [[gnu::always_inline]] PosteriorShift(double prior_weight, const Columns& c,
                                        std::size_t i) noexcept
      : weight{prior_weight + high_of(c, 0, i)},
        inverse_weight{1 / weight},
        mean{as_rounded(high_of(c, 1, i) * inverse_weight)},
        residual{fused(-mean, high_of(c, 0, i), high_of(c, 1, i)) +
                 (low_of(c, 1, i) - mean * (low_of(c, 0, i) + prior_weight))} {}

  [[nodiscard, gnu::always_inline]] Doubles gap_to(DoubleDouble<double> deviation) const noexcept {
    return as_rounded(deviation.high - mean) + (deviation.low - residual * inverse_weight);
  }
};

[[gnu::always_inline]] inline Doubles log_predictive(const NormalMeanPredictive& x,
                                                     const Columns& c, std::size_t i) noexcept {
  const PosteriorShift shift{x.prior_precision, c, i};
  const Doubles gap = shift.gap_to(x.deviation);
  const Doubles ratio = x.precision * shift.inverse_weight;
  return -0.5 * (logarithm_1p(ratio) + gap * gap * x.precision / (1 + ratio));
}

/// (Γ(a + ½)/Γ(a))².
[[gnu::always_inline]] inline Doubles squared_gamma_ratio(Doubles a) noexcept {
  Doubles factor = broadcast(1);
  if (is_any_above(-a, -gamma_ratio_from)) {
    // Π (a + j)/(a + j + ½) for j below 8, with j and 7 − j in pairs.
    const Doubles small = lesser(a, broadcast(gamma_ratio_from));
    const Doubles above = small * (small + 7);
    const Doubles below = above + small + 3.75;
    const Doubles ratio = above * (above + 6) * ((above + 10) * (above + 12)) /
                          (below * (below + 6) * ((below + 10) * (below + 12)));
    factor = a < gamma_ratio_from ? ratio * ratio : factor;
    a = a < gamma_ratio_from ? a + gamma_ratio_from : a;
  }
  const Doubles y = a - 0.25;
  const Doubles z = 1 / (y * y);
  const Doubles zz = z * z;
  constexpr std::array<double, 8> s = gamma_ratio_series;
  return factor * y *
         (s[0] + z * s[1] + zz * (s[2] + z * s[3]) +
          zz * zz * (s[4] + z * s[5] + zz * (s[6] + z * s[7])));
}

/// The scale gains (Q − S²/(κ + n))/2, in which the products are exact, since they may cancel.
[[gnu::always_inline]] inline Doubles log_predictive(const StudentPredictive& x, const Columns& c,
                                                     std::size_t i) noexcept {
  const PosteriorShift shift{x.kappa, c, i};
  const Doubles squares = fused(-shift.mean, high_of(c, 1, i), high_of(c, 2, i)) +
                          (low_of(c, 2, i) - shift.mean * (low_of(c, 1, i) + shift.residual));
  const Doubles shape = x.shape + 0.5 * high_of(c, 0, i);
  const Doubles half_precision =
      shift.weight / ((shift.weight + 1) * (2 * x.scale + greater(squares, Doubles{})));
  const Doubles gap = shift.gap_to(x.deviation);
  return 0.5 * logarithm(squared_gamma_ratio(shape) * half_precision * std::numbers::inv_pi) -
         (shape + 0.5) * logarithm_1p(half_precision * gap * gap);
}

[[gnu::always_inline]] inline Doubles log_predictive(const VectorPredictive& x, const Columns& c,
                                                     std::size_t i) noexcept {
  Doubles z[VectorPredictive::most_size];  // NOLINT(*-avoid-c-arrays): std::array drops the width
  Doubles squares{};
  const double* next = c.derived + 2 * c.stride + i;
  for (std::size_t j = 0; j < x.deviation.size(); ++j) {
    Doubles gap =
        as_rounded(x.deviation[j].high - load(next)) + (x.deviation[j].low - load(next + c.stride));
    const Doubles weight = load(next + 2 * c.stride);
    next += 3 * c.stride;
    for (std::size_t k = 0; k < j; ++k, next += c.stride) {
      gap -= load(next) * z[k];
    }
    z[j] = gap;
    squares += weight * gap * gap;
  }
  return load(c.derived + i) - load(c.derived + c.stride + i) * logarithm_1p(squares);
}

/// Adds `constant` and its density to the entry of each model.
template <class Predictive>
bool add_log_predictives(Loops /*loops*/, const Predictive& x, double constant,
                         const Columns& columns,
                         std::span<Dependent<double, Predictive>> out) noexcept {
  for (std::size_t i = 0; i < out.size(); i += width) {
    store_into(out, i, load_padded(out, i, 0) + (log_predictive(x, columns, i) + constant));
  }
  return true;
}

/// Writes the probability of a single trial.
template <class Cell>
bool trial_probabilities(Loops /*loops*/, const PolyaPredictive<Cell>& x, const Columns& columns,
                         std::span<Dependent<double, Cell>> out) noexcept {
  const auto j = static_cast<std::size_t>(x.cells[0].category);
  const double alpha = x.alpha[j];
  const double concentration = x.concentration;
  const double* const counts = columns.high + j * columns.stride;
  const double* const totals = columns.high + x.first_total * columns.stride;
  const bool has_one_total = x.first_total == x.last_total;
  for (std::size_t i = 0; i < out.size(); i += width) {
    store_into(out, i,
               (alpha + load(counts + i)) / (has_one_total ? concentration + load(totals + i)
                                                           : concentration_of(x, columns, i)));
  }
  return true;
}

/// Adds a term to the leading double-doubles of a column, and returns their number.
template <std::same_as<double> T>
std::size_t add_term(Loops /*loops*/, DoubleDouble<T> term, SplitRow<T> column,
                     std::size_t size) noexcept {
  std::size_t i = 0;
  for (; i + width <= size; i += width) {
    const Split sum = plus({load(column.high + i), load(column.low + i)},
                           {broadcast(term.high), broadcast(term.low)});
    store(column.high + i, sum.high);
    store(column.low + i, sum.low);
  }
  return i;
}
