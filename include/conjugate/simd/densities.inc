// The log densities of forms.hpp, by the same cancellation-free algebra as the scalar code. Each
// has a `covers`, which is positive at the points where its formula holds, and a `log_density`.

inline constexpr double two_pi = 2 * std::numbers::pi;

[[gnu::always_inline]] inline Doubles lesser(Doubles a, Doubles b) noexcept {
  return a < b ? a : b;
}

[[gnu::always_inline]] inline Doubles between(double low, Doubles x, double high) noexcept {
  return lesser(x - low, high - x);
}

[[gnu::always_inline]] inline Doubles moderate(Doubles x) noexcept {
  return between(least_moderate, x, greatest_moderate);
}

/// Whole numbers that are at least `stirling_from` away from 0 and from `last`.
[[gnu::always_inline]] inline Doubles large_count(Doubles k, double last) noexcept {
  return k == nearest_whole(k) ? between(stirling_from - 1, k, last - (stirling_from - 1))
                               : Doubles{};
}

[[gnu::always_inline]] inline Doubles covers(const NormalForm& /*form*/, Doubles x) noexcept {
  return between(-greatest_moderate, x, greatest_moderate);
}

[[gnu::always_inline]] inline Doubles log_density(const NormalForm& form, Doubles x) noexcept {
  const Doubles z = (x - form.location) * form.inverse_width;
  return form.constant - z * z;
}

[[gnu::always_inline]] inline Doubles covers(const StudentForm& form, Doubles x) noexcept {
  return between(-greatest_moderate, x - form.location, greatest_moderate);
}

[[gnu::always_inline]] inline Doubles log_density(const StudentForm& form, Doubles x) noexcept {
  const Doubles z = (x - form.location) * form.inverse_width;
  return form.constant - form.power * logarithm_1p(z * z);
}

[[gnu::always_inline]] inline Doubles covers(const ExponentialForm& /*form*/, Doubles x) noexcept {
  return moderate(x);
}

[[gnu::always_inline]] inline Doubles log_density(const ExponentialForm& form, Doubles x) noexcept {
  return form.constant - form.rate * x;
}

[[gnu::always_inline]] inline Doubles covers(const LomaxForm& /*form*/, Doubles x) noexcept {
  return moderate(x);
}

[[gnu::always_inline]] inline Doubles log_density(const LomaxForm& form, Doubles x) noexcept {
  return form.constant - form.power * logarithm_1p(form.rate * x);
}

[[gnu::always_inline]] inline Doubles covers(const GammaForm& /*form*/, Doubles x) noexcept {
  return moderate(x);
}

[[gnu::always_inline]] inline Doubles log_density(const GammaForm& form, Doubles x) noexcept {
  const Doubles shape = broadcast(form.shape);
  return form.constant - deviance(shape, form.rate * x, fused(broadcast(-form.rate), x, shape)) -
         logarithm(x);
}

[[gnu::always_inline]] inline Doubles covers(const InverseGammaForm& /*form*/, Doubles x) noexcept {
  return moderate(x);
}

[[gnu::always_inline]] inline Doubles log_density(const InverseGammaForm& form,
                                                  Doubles x) noexcept {
  const Doubles shape = broadcast(form.shape);
  const Doubles inverse = 1 / x;
  return form.constant -
         deviance(shape, form.scale * inverse, fused(shape, x, broadcast(-form.scale)) * inverse) -
         logarithm(x);
}

[[gnu::always_inline]] inline Doubles covers(const BetaForm& /*form*/, Doubles x) noexcept {
  return between(least_moderate, x, 1);
}

[[gnu::always_inline]] inline Doubles log_density(const BetaForm& form, Doubles x) noexcept {
  const Doubles alpha = broadcast(form.alpha);
  const Doubles beta = broadcast(form.beta);
  const double total = form.alpha + form.beta;
  const Doubles y = as_rounded(1 - x);
  const Doubles d = cross_difference(alpha, y, beta, x) + alpha * (as_rounded(1 - y) - x);
  return form.constant - deviance(alpha, total * x, d) - deviance(beta, total * y, -d) -
         logarithm(x * y);
}

[[gnu::always_inline]] inline Doubles covers(const PoissonForm& /*form*/, Doubles k) noexcept {
  return large_count(k, 0x1p52);
}

[[gnu::always_inline]] inline Doubles log_density(const PoissonForm& form, Doubles k) noexcept {
  return -stirling_remainder(k) - 0.5 * logarithm(two_pi * k) -
         deviance(k, broadcast(form.mean), k - form.mean);
}

[[gnu::always_inline]] inline Doubles covers(const BinomialForm& form, Doubles k) noexcept {
  return large_count(k, form.trials);
}

[[gnu::always_inline]] inline Doubles log_density(const BinomialForm& form, Doubles k) noexcept {
  const Doubles failures = form.trials - k;
  const Doubles d = fused(broadcast(-form.trials), broadcast(form.probability), k);
  return form.constant - stirling_remainder(k) - stirling_remainder(failures) -
         0.5 * logarithm(two_pi * two_pi * k * failures) -
         deviance(k, broadcast(form.trials * form.probability), d) -
         deviance(failures, broadcast(form.trials * (1 - form.probability)), -d);
}

[[gnu::always_inline]] inline Doubles covers(const GammaPoissonForm& /*form*/, Doubles k) noexcept {
  return large_count(k, 0x1p52);
}

/// Prior and count each pay a deviance from the posterior mean.
[[gnu::always_inline]] inline Doubles log_density(const GammaPoissonForm& form,
                                                  Doubles k) noexcept {
  const Doubles shape = broadcast(form.shape);
  const double inverse = 1 / (form.rate + 1);
  const Doubles mean = (shape + k) * inverse;
  const Doubles d = fused(broadcast(-form.rate), k, shape) * inverse;
  return form.constant + stirling_remainder(shape + k) - stirling_remainder(k) -
         0.5 * logarithm((shape + k) * k) - deviance(shape, mean * form.rate, d) -
         deviance(k, mean, -d);
}

[[gnu::always_inline]] inline Doubles covers(const BetaBinomialForm& form, Doubles k) noexcept {
  return large_count(k, form.trials);
}

[[gnu::always_inline]] inline Doubles log_density(const BetaBinomialForm& form,
                                                  Doubles k) noexcept {
  const Doubles alpha = broadcast(form.alpha);
  const Doubles beta = broadcast(form.beta);
  const Doubles failures = form.trials - k;
  const double inverse = 1 / (form.alpha + form.beta + form.trials);
  const double prior_share = (form.alpha + form.beta) * inverse;
  const double data_share = form.trials * inverse;
  const Doubles a = alpha + k;
  const Doubles b = beta + failures;
  const Doubles d = cross_difference(k, beta, failures, alpha) * inverse;
  return form.constant + stirling_remainder(a) + stirling_remainder(b) - stirling_remainder(k) -
         stirling_remainder(failures) - 0.5 * logarithm(a * b * k * failures) -
         deviance(alpha, prior_share * a, -d) - deviance(beta, prior_share * b, d) -
         deviance(k, data_share * a, d) - deviance(failures, data_share * b, -d);
}

/// The log densities of points that hold no NaN. It is true if none came out as `uncovered`.
template <class Form, Vectorizable T>
bool log_densities(Loops /*loops*/, Form form, std::span<const T> points, double* out) noexcept {
  const std::size_t size = points.size();
  Doubles cover = broadcast(1);
  for (std::size_t i = 0; i < size; i += width) {
    const bool full = i + width <= size;
    const Doubles x = full ? load(points.data() + i)
                           : load_last(points.data() + i, size - i, static_cast<double>(points[i]));
    const Doubles own_cover = covers(form, x);
    const Doubles result = own_cover > 0 ? log_density(form, x) : broadcast(uncovered);
    cover = lesser(cover, own_cover);
    if (full) [[likely]] {
      store(out + i, result);
    } else {
      for (std::size_t lane = 0; lane < size - i; ++lane) {
        out[i + lane] = result[lane];
      }
    }
  }
  return union_of_lanes(bits_as<Words>(cover > 0 ? Doubles{} : broadcast(1))) == 0;
}
