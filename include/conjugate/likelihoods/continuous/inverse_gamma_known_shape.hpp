/// \file
/// Inverse gamma values of known shape k, with an unknown scale, which is the rate of their
/// reciprocals.
///
///     Gamma(a, rate b), n values  →  Gamma(a + nk, rate b + Σ 1/x)  →  BetaPrime(a, k, scale 1/b)
#pragma once

#include <concepts>
#include <optional>
#include <span>
#include <string_view>

#include <conjugate/distributions/continuous/beta_prime.hpp>
#include <conjugate/likelihoods/detail/known_shape.hpp>

namespace conjugate::likelihood {

class InverseGammaKnownShape : public detail::RateLikelihood, public detail::KnownShape {
 public:
  static constexpr std::string_view name = "InverseGammaKnownShape";

  template <Number K>
  explicit InverseGammaKnownShape(K shape) : KnownShape{name, shape} {}

  template <std::floating_point Real, Number T>
  [[nodiscard]] constexpr GammaFactor<Real> factor_in(T x) const noexcept {
    return {static_cast<Real>(shape()), 1 / static_cast<Real>(x)};
  }

  /// It takes in the rounding of 1/x, which a large shape would magnify.
  template <std::floating_point Real, Number T>
  [[nodiscard]] detail::DoubleDouble<Real> log_constant(T x) const noexcept {
    const Real reciprocal = factor_in<Real>(x).exposure;
    return log_power_over_gamma(reciprocal) + 2 * std::log(reciprocal);
  }

  /// A shape above 100 would magnify the rounding of the sums in a marginal likelihood.
  template <detail::simd::Vectorizable T>
  [[nodiscard]] std::optional<Batch<detail::ExactExponents<double>>> batch(
      std::span<const T> values, detail::BatchPlan plan) const {
    using DoubleDouble = detail::DoubleDouble<double>;
    const auto k = static_cast<double>(shape());
    return detail::mapped_rate_batch(
        detail::simd::InverseMap{}, values, plan,
        [&](detail::MappedBlock<T> block, Batch<detail::ExactExponents<double>>& all) -> bool {
          const auto size = static_cast<double>(block.values.size());
          all.factor.first.rest.accumulate(DoubleDouble::product(k, size));
          if (plan.purpose == Purpose::posterior) {
            return true;
          }
          const std::optional<detail::LogScan> logs = detail::scan_logs(block.values, plan.set);
          if (!logs || k > 100) {
            return false;
          }
          all.log_constant +=
              log_constant<double>(T{1}) * size - logs->sum * DoubleDouble::sum(k, 1);
          return true;
        });
  }

  template <std::floating_point Real>
  [[nodiscard]] constexpr InverseGamma<Real> distribution(Real scale) const {
    return {shape(), Scale{scale}};
  }

  template <std::floating_point Real>
  [[nodiscard]] constexpr BetaPrime<Real> predictive(
      const conjugate::Gamma<Real>& posterior) const {
    return {posterior.shape(), shape(), Scale{posterior.scale()}};
  }

  /// The mean is proportional to this power of the parameter.
  [[nodiscard]] static constexpr double mean_exponent() noexcept { return 1; }
};

}  // namespace conjugate::likelihood
