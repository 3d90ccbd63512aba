// The log densities of forms.hpp, by the same cancellation-free algebra as the scalar code.

[[gnu::always_inline]] inline Doubles between(double low, Doubles x, double high) noexcept {
  return lesser(x - low, high - x);
}

/// Whole numbers that are at least `stirling_from` away from 0 and from `last`.
[[gnu::always_inline]] inline Doubles large_count(Doubles k, double last) noexcept {
  return k == nearest_whole(k) ? between(stirling_from - 1, k, last - (stirling_from - 1))
                               : Doubles{};
}

/// Positive at the points where a form's formula holds.
template <class F>
[[gnu::always_inline]] inline Doubles covers([[maybe_unused]] const F& form, Doubles x) noexcept {
  if constexpr (requires { form.location; }) {
    return between(-greatest_moderate, x - form.location, greatest_moderate);
  } else if constexpr (requires { form.trials; }) {
    return large_count(x, form.trials);
  } else if constexpr (std::same_as<F, PoissonForm> || std::same_as<F, GammaPoissonForm>) {
    return large_count(x, 0x1p52);
  } else {
    return between(least_moderate, x, std::same_as<F, BetaForm> ? 1 : greatest_moderate);
  }
}

[[gnu::always_inline]] inline Doubles log_density(const NormalForm& form, Doubles x) noexcept {
  const Doubles z = (x - form.location) * form.inverse_width;
  return form.constant - z * z;
}

[[gnu::always_inline]] inline Doubles log_density(const StudentForm& form, Doubles x) noexcept {
  const Doubles z = (x - form.location) * form.inverse_width;
  return form.constant - form.power * logarithm_1p(z * z);
}

[[gnu::always_inline]] inline Doubles log_density(const ExponentialForm& form, Doubles x) noexcept {
  return form.constant - form.rate * x;
}

[[gnu::always_inline]] inline Doubles log_density(const LomaxForm& form, Doubles x) noexcept {
  return form.constant - form.power * logarithm_1p(form.rate * x);
}

[[gnu::always_inline]] inline Doubles log_density(const GammaForm& form, Doubles x) noexcept {
  const Doubles shape = broadcast(form.shape);
  const Doubles mean = shape / form.rate;
  const auto [drop, log_ratio] = deviance(shape, fused(broadcast(-form.rate), x, shape), mean / x);
  return form.constant + log_ratio - drop;
}

[[gnu::always_inline]] inline Doubles log_density(const InverseGammaForm& form,
                                                  Doubles x) noexcept {
  const Doubles shape = broadcast(form.shape);
  const Doubles unit = shape / form.scale;
  const auto [drop, log_ratio] =
      deviance(shape, fused(shape, x, broadcast(-form.scale)) / x, unit * x);
  return form.constant - log_ratio - drop;
}

[[gnu::always_inline]] inline Doubles log_density(const BetaForm& form, Doubles x) noexcept {
  const Doubles alpha = broadcast(form.alpha);
  const Doubles beta = broadcast(form.beta);
  const Doubles p = alpha / (alpha + beta);
  const Doubles q = beta / (alpha + beta);
  const Doubles y = as_rounded(1 - x);
  const Doubles d = cross_difference(alpha, y, beta, x) + alpha * (as_rounded(1 - y) - x);
  const Deviance left = deviance(alpha, d, p / x);
  const Deviance right = deviance(beta, -d, q / y);
  return form.constant + (left.log_ratio - left.value) + (right.log_ratio - right.value);
}

[[gnu::always_inline]] inline Doubles log_density(const PoissonForm& form, Doubles k) noexcept {
  const auto [drop, log_ratio] = deviance(k, k - form.mean, k * (1 / form.mean));
  return form.constant - 0.5 * log_ratio - stirling_remainder(k) - drop;
}

[[gnu::always_inline]] inline Doubles log_density(const BinomialForm& form, Doubles k) noexcept {
  const Doubles failures = form.trials - k;
  const double expected = form.trials * form.probability;
  const double expected_failures = form.trials * (1 - form.probability);
  const Doubles d = fused(broadcast(-form.trials), broadcast(form.probability), k);
  const Deviance left = deviance(k, d, k * (1 / expected));
  const Deviance right = deviance(failures, -d, failures * (1 / expected_failures));
  return form.constant - stirling_remainder(k) - stirling_remainder(failures) -
         0.5 * (left.log_ratio + right.log_ratio) - left.value - right.value;
}

/// The prior and the count each contribute a deviance from the posterior mean.
[[gnu::always_inline]] inline Doubles log_density(const GammaPoissonForm& form,
                                                  Doubles k) noexcept {
  const Doubles shape = broadcast(form.shape);
  const Doubles prior_mean = shape / form.rate;
  const Doubles inverse_mean = (form.rate + 1) * (1 / (shape + k));
  const Doubles d = fused(broadcast(-form.rate), k, shape) * (1 / (form.rate + 1));
  const Deviance prior = deviance(shape, d, prior_mean * inverse_mean);
  const Deviance count = deviance(k, -d, k * inverse_mean);
  return form.constant + stirling_remainder(shape + k) - stirling_remainder(k) +
         (prior.log_ratio - 0.5 * count.log_ratio) - prior.value - count.value;
}

[[gnu::always_inline]] inline Doubles log_density(const BetaBinomialForm& form,
                                                  Doubles k) noexcept {
  const Doubles alpha = broadcast(form.alpha);
  const Doubles beta = broadcast(form.beta);
  const Doubles failures = form.trials - k;
  const double total = form.alpha + form.beta + form.trials;
  const double over_prior = total / (form.alpha + form.beta);
  const double over_data = total / form.trials;
  const Doubles a = alpha + k;
  const Doubles b = beta + failures;
  const Doubles d = cross_difference(k, beta, failures, alpha) * (1 / total);
  const Deviance of_alpha = deviance(alpha, -d, alpha * over_prior * (1 / a));
  const Deviance of_beta = deviance(beta, d, beta * over_prior * (1 / b));
  const Deviance of_successes = deviance(k, d, k * over_data * (1 / a));
  const Deviance of_failures = deviance(failures, -d, failures * over_data * (1 / b));
  const Doubles logs = of_alpha.log_ratio + of_beta.log_ratio -
                       0.5 * (of_successes.log_ratio + of_failures.log_ratio);
  return form.constant + stirling_remainder(a) + stirling_remainder(b) - stirling_remainder(k) -
         stirling_remainder(failures) + logs - of_alpha.value - of_beta.value - of_successes.value -
         of_failures.value;
}

/// The log densities of points that hold no NaN. It is true if none came out as `uncovered`.
template <std::derived_from<Form> F, Vectorizable T>
bool log_densities(Loops /*loops*/, F form, std::span<const T> points,
                   std::span<Dependent<double, T>> out) noexcept {
  Doubles cover = broadcast(1);
  for (std::size_t i = 0; i < points.size(); i += width) {
    const Doubles x = load_padded(points, i, static_cast<double>(points[i]));
    const Doubles own_cover = covers(form, x);
    const Doubles density = log_density(form, x);
    cover = lesser(cover, own_cover);
    store_into(out, i, own_cover > 0 ? density : broadcast(uncovered));
  }
  return union_of_lanes(bits_as<Words>(cover > 0 ? Doubles{} : broadcast(1))) == 0;
}
