/// \file
/// Pareto values of known minimum m, with an unknown shape, which is the rate of log(x/m).
///
///     Gamma(a, rate b), n values  →  Gamma(a + n, rate b + Σ log(x/m))
///                                 →  LogLomax(Lomax(a, b), m)
#pragma once

#include <concepts>
#include <string_view>

#include <conjugate/distributions/continuous/log_lomax.hpp>
#include <conjugate/distributions/continuous/pareto.hpp>
#include <conjugate/likelihoods/detail/log_ratios.hpp>

namespace conjugate::likelihood {

class Pareto : public detail::LogRatioLikelihood {
 public:
  static constexpr std::string_view name = "Pareto";

  template <Number M>
  explicit Pareto(M minimum)
      : LogRatioLikelihood{detail::require_positive<detail::Wide<detail::DeducedReal<M>>>(
                               name, "minimum", minimum),
                           detail::Side::upper} {}

  [[nodiscard]] constexpr long double minimum() const noexcept { return bound(); }
  [[nodiscard]] constexpr Fields<Field<"minimum", long double>> fields() const { return {bound()}; }

  template <Number T>
  constexpr Status check(T x) const noexcept {
    return detail::is_finite(x) && static_cast<long double>(x) >= bound()
               ? Status{}
               : Status{x, "it must be finite and at least the minimum, {}", bound()};
  }

  template <std::floating_point Real>
  [[nodiscard]] constexpr conjugate::Pareto<Real> distribution(Real shape) const {
    return {shape, Scale{bound()}};
  }

  template <std::floating_point Real>
  [[nodiscard]] constexpr LogLomax<Real> predictive(const conjugate::Gamma<Real>& posterior) const {
    return {Lomax{posterior.shape(), Scale{posterior.rate()}}, Scale{bound()}};
  }
};

}  // namespace conjugate::likelihood
