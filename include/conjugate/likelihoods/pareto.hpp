/// \file
/// Pareto values of known minimum m, with an unknown shape, which is the rate of log(x/m).
///
///     Gamma(a, rate b), n values  →  Gamma(a + n, rate b + Σ log(x/m))  →  LogLomax(Lomax(a, b),
///     m)
#pragma once

#include <cmath>
#include <concepts>
#include <optional>
#include <span>
#include <string_view>

#include <conjugate/distributions/log_lomax.hpp>
#include <conjugate/distributions/pareto.hpp>
#include <conjugate/likelihoods/rates.hpp>

namespace conjugate {

namespace likelihood {

class Pareto : public detail::RateLikelihood {
 public:
  static constexpr std::string_view name = "Pareto";

  template <Number M>
  constexpr explicit Pareto(M minimum)
      : minimum_{detail::require_positive<detail::Wide<detail::DeducedReal<M>>>(name, "minimum",
                                                                                minimum)} {}

  [[nodiscard]] constexpr long double minimum() const noexcept { return minimum_; }
  [[nodiscard]] constexpr Fields<long double> fields() const {
    return {Field<long double>{"minimum", minimum_}};
  }

  template <Number T>
  constexpr Status check(T x) const noexcept {
    return detail::is_finite(x) && static_cast<long double>(x) >= minimum_
               ? Status{}
               : Status{x, "it must be finite and at least the minimum, {}", minimum_};
  }

  template <std::floating_point Real, Number T>
  [[nodiscard]] GammaFactor<bool, Real> factor_in(T x) const noexcept {
    return {true,
            detail::LogRatioMap<Real>{static_cast<Real>(minimum_), detail::Side::upper}.forward(
                static_cast<Real>(x))};
  }

  template <std::floating_point Real, Number T>
  [[nodiscard]] static detail::Compensated<Real> log_constant(T x) noexcept {
    return -std::log(static_cast<Real>(x));
  }

  template <std::floating_point Real>
  [[nodiscard]] constexpr conjugate::Pareto<Real> distribution(Real shape) const {
    return {shape, Scale{minimum_}};
  }

  template <std::floating_point Real>
  [[nodiscard]] constexpr LogLomax<Real> predictive(const conjugate::Gamma<Real>& posterior) const {
    return {Lomax{posterior.shape(), Scale{posterior.rate()}}, Scale{minimum_}};
  }

 private:
  long double minimum_;
};

}  // namespace likelihood

template <>
struct detail::BlockSums<likelihood::Pareto> {
  template <class T>
  static std::optional<RateSums> of(const likelihood::Pareto& pareto, std::span<const T> values,
                                    Constants /*constants*/, simd::InstructionSet set) {
    return log_ratio_sums(values, pareto.minimum(), Side::upper, set);
  }
};

}  // namespace conjugate
