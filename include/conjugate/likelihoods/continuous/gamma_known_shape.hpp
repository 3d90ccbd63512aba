/// \file
/// Gamma values of known shape k, with an unknown rate λ. A prior on the scale is an
/// `InverseGamma`.
///
///     Gamma(a, rate b), n values  →  Gamma(a + nk, rate b + Σx)  →  BetaPrime(k, a, scale b)
#pragma once

#include <concepts>
#include <optional>
#include <span>
#include <string_view>

#include <conjugate/distributions/continuous/beta_prime.hpp>
#include <conjugate/likelihoods/detail/known_shape.hpp>

namespace conjugate::likelihood {

class GammaKnownShape : public detail::ScaleLikelihood, public detail::KnownShape {
 public:
  static constexpr std::string_view name = "GammaKnownShape";

  template <Number K>
  explicit GammaKnownShape(K shape) : KnownShape{name, shape} {}

  template <std::floating_point Real, Number T>
  [[nodiscard]] constexpr GammaFactor<Real> factor_in(T x) const noexcept {
    return {static_cast<Real>(shape()), static_cast<Real>(x)};
  }

  template <std::floating_point Real, Number T>
  [[nodiscard]] detail::DoubleDouble<Real> log_constant(T x) const noexcept {
    return log_power_over_gamma(static_cast<Real>(x));
  }

  /// It declines a large shape, which would magnify the sums' rounding in the marginal likelihood.
  template <detail::simd::Vectorizable T>
  [[nodiscard]] std::optional<Batch<detail::ExactExponents<double>>> batch(
      std::span<const T> values, detail::BatchPlan plan) const {
    return detail::rate_batch(
        *this, values, plan, [&](std::span<const T> block) -> std::optional<detail::RateSums> {
          const auto k = static_cast<double>(shape());
          const std::optional<detail::LogScan> logs = detail::scan_logs(block, plan.set);
          if (!logs || (plan.purpose != Purpose::posterior && k > 100)) {
            return std::nullopt;
          }
          return detail::RateSums{
              k, detail::scan_block(block, plan.set).sum,
              logs->sum * detail::DoubleDouble<double>::sum(k, -1) +
                  log_constant<double>(T{1}) * static_cast<double>(block.size())};
        });
  }

  template <std::floating_point Real>
  [[nodiscard]] constexpr conjugate::Gamma<Real> distribution(Real rate) const {
    return {shape(), Rate{rate}};
  }

  template <std::floating_point Real>
  [[nodiscard]] constexpr BetaPrime<Real> predictive(
      const conjugate::Gamma<Real>& posterior) const {
    return {shape(), posterior.shape(), Scale{posterior.rate()}};
  }

  /// The mean is proportional to this power of the parameter.
  [[nodiscard]] static constexpr double mean_exponent() noexcept { return -1; }
};

}  // namespace conjugate::likelihood
