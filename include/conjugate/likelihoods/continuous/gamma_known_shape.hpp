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

namespace conjugate {

namespace likelihood {

class GammaKnownShape : public detail::ScaleLikelihood, public detail::KnownShape {
 public:
  static constexpr std::string_view name = "GammaKnownShape";

  template <Number K>
  explicit GammaKnownShape(K shape) : KnownShape{name, shape} {}

  template <Number T>
  static constexpr Status check(T x) noexcept {
    return check_positive(x);
  }

  template <std::floating_point Real, Number T>
  [[nodiscard]] constexpr GammaFactor<Real> factor_in(T x) const noexcept {
    return {static_cast<Real>(shape()), static_cast<Real>(x)};
  }

  template <std::floating_point Real, Number T>
  [[nodiscard]] detail::DoubleDouble<Real> log_constant(T x) const noexcept {
    return log_power_over_gamma(static_cast<Real>(x));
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
};

}  // namespace likelihood

template <>
struct detail::BlockSums<likelihood::GammaKnownShape> {
  /// A large shape would magnify the sums' rounding in the evidence.
  template <class T>
  static std::optional<RateSums> of(const likelihood::GammaKnownShape& gamma,
                                    std::span<const T> values, Purpose purpose,
                                    simd::InstructionSet set) {
    const auto shape = static_cast<double>(gamma.shape());
    const std::optional<LogScan> logs = scan_logs(values, set);
    if (!logs || (purpose != Purpose::posterior && shape > 100)) {
      return std::nullopt;
    }
    return RateSums{shape, scan_block(values, set).sum,
                    logs->sum * DoubleDouble<double>::sum(shape, -1) +
                        gamma.log_constant<double>(1) * static_cast<double>(values.size())};
  }
};

}  // namespace conjugate
