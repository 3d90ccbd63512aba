/// \file
/// Values up to a known maximum m, with P(X ≤ x) = (x/m)^θ for an unknown θ, the rate of log(m/x).
///
///     Gamma(a, rate b), n values  →  Gamma(a + n, rate b + Σ log(m/x))
///                                 →  InverseLogLomax(Lomax(a, b), m)
#pragma once

#include <concepts>
#include <string_view>

#include <conjugate/distributions/continuous/inverse_log_lomax.hpp>
#include <conjugate/distributions/continuous/power_function.hpp>
#include <conjugate/likelihoods/detail/log_ratios.hpp>

namespace conjugate::likelihood {

class PowerFunction : public detail::LogRatioLikelihood {
 public:
  static constexpr std::string_view name = "PowerFunction";

  /// With a maximum of 1, which makes the values Beta(θ, 1).
  PowerFunction() : PowerFunction{1} {}

  template <Number M>
  explicit PowerFunction(M maximum)
      : LogRatioLikelihood{detail::require_positive<detail::Wide<detail::DeducedReal<M>>>(
                               name, "maximum", maximum),
                           detail::Side::lower} {}

  [[nodiscard]] constexpr long double maximum() const noexcept { return bound(); }
  [[nodiscard]] constexpr Fields<Field<"maximum", long double>> fields() const { return {bound()}; }

  template <Number T>
  constexpr Status check(T x) const noexcept {
    return check_positive(x) && static_cast<long double>(x) <= bound()
               ? Status{}
               : Status{x, "it must be above 0 and at most the maximum, {}", bound()};
  }

  template <std::floating_point Real>
  [[nodiscard]] constexpr conjugate::PowerFunction<Real> distribution(Real shape) const {
    return {shape, Scale{bound()}};
  }

  template <std::floating_point Real>
  [[nodiscard]] constexpr InverseLogLomax<Real> predictive(
      const conjugate::Gamma<Real>& posterior) const {
    return {Lomax{posterior.shape(), Scale{posterior.rate()}}, Scale{bound()}};
  }
};

}  // namespace conjugate::likelihood
