/// \file
/// Values up to a known maximum m, with P(X ≤ x) = (x/m)^θ for an unknown θ, the rate of log(m/x).
///
///     Gamma(a, rate b), n values  →  Gamma(a + n, rate b + Σ log(m/x))
///                                 →  InverseLogLomax(Lomax(a, b), m)
#pragma once

#include <cmath>
#include <concepts>
#include <optional>
#include <span>
#include <string_view>

#include <conjugate/distributions/inverse_log_lomax.hpp>
#include <conjugate/distributions/power_function.hpp>
#include <conjugate/likelihoods/rates.hpp>

namespace conjugate {

namespace likelihood {

class PowerFunction : public detail::RateLikelihood {
 public:
  static constexpr std::string_view name = "PowerFunction";

  /// With a maximum of 1, which makes the values Beta(θ, 1).
  constexpr PowerFunction() noexcept = default;

  template <Number M>
  constexpr explicit PowerFunction(M maximum)
      : maximum_{detail::require_positive<detail::Wide<detail::DeducedReal<M>>>(name, "maximum",
                                                                                maximum)} {}

  [[nodiscard]] constexpr long double maximum() const noexcept { return maximum_; }
  [[nodiscard]] constexpr Fields<long double> fields() const {
    return {Field<long double>{"maximum", maximum_}};
  }

  template <Number T>
  constexpr Status check(T x) const noexcept {
    return check_positive(x) && static_cast<long double>(x) <= maximum_
               ? Status{}
               : Status{x, "it must be above 0 and at most the maximum, {}", maximum_};
  }

  template <std::floating_point Real, Number T>
  [[nodiscard]] GammaFactor<bool, Real> factor_in(T x) const noexcept {
    return {true,
            detail::LogRatioMap<Real>{static_cast<Real>(maximum_), detail::Side::lower}.forward(
                static_cast<Real>(x))};
  }

  template <std::floating_point Real, Number T>
  [[nodiscard]] static detail::Compensated<Real> log_constant(T x) noexcept {
    return -std::log(static_cast<Real>(x));
  }

  template <std::floating_point Real>
  [[nodiscard]] constexpr conjugate::PowerFunction<Real> distribution(Real shape) const {
    return {shape, Scale{maximum_}};
  }

  template <std::floating_point Real>
  [[nodiscard]] constexpr InverseLogLomax<Real> predictive(
      const conjugate::Gamma<Real>& posterior) const {
    return {Lomax{posterior.shape(), Scale{posterior.rate()}}, Scale{maximum_}};
  }

 private:
  long double maximum_ = 1;
};

}  // namespace likelihood

template <>
struct detail::BlockSums<likelihood::PowerFunction> {
  template <class T>
  static std::optional<RateSums> of(const likelihood::PowerFunction& power,
                                    std::span<const T> values, Constants /*constants*/,
                                    simd::InstructionSet set) {
    return log_ratio_sums(values, power.maximum(), Side::lower, set);
  }
};

}  // namespace conjugate
