/// \file
/// Laplace values of known location μ, with an unknown rate. A prior on the scale is an
/// `InverseGamma`.
///
///     Gamma(a, rate b), n values  →  Gamma(a + n, rate b + Σ|x − μ|)
///                                 →  DoubleLomax(a, μ, scale b)
#pragma once

#include <concepts>
#include <numbers>
#include <optional>
#include <span>
#include <string_view>

#include <conjugate/distributions/continuous/double_lomax.hpp>
#include <conjugate/distributions/continuous/laplace.hpp>
#include <conjugate/likelihoods/detail/rates.hpp>

namespace conjugate::likelihood {

class Laplace : public detail::ScaleLikelihood, public detail::FixedShape<1> {
 public:
  static constexpr std::string_view name = "Laplace";

  template <Number M>
  constexpr explicit Laplace(M location)
      : location_{detail::require_finite<detail::Wide<detail::DeducedReal<M>>>(name, "location",
                                                                               location)} {}

  [[nodiscard]] constexpr long double location() const noexcept { return location_; }
  [[nodiscard]] constexpr Fields<Field<"location", long double>> fields() const {
    return {location_};
  }

  template <Number T>
  static constexpr Status check(T x) noexcept {
    return check_finite(x);
  }

  template <std::floating_point Real, Number T>
  [[nodiscard]] constexpr GammaFactor<bool, Real> factor_in(T x) const noexcept {
    return {true, detail::magnitude(static_cast<Real>(x) - static_cast<Real>(location_))};
  }

  template <std::floating_point Real, Number T>
  [[nodiscard]] static constexpr detail::DoubleDouble<Real> log_constant(T /*x*/) noexcept {
    return -std::numbers::ln2_v<Real>;
  }

  template <detail::simd::Vectorizable T>
  [[nodiscard]] std::optional<Batch<detail::ExactExponents<double>>> batch(
      std::span<const T> values, detail::BatchPlan plan) const {
    return detail::mapped_rate_batch(
        detail::simd::DistanceMap{static_cast<double>(location_)}, values, plan,
        [](detail::MappedBlock<T> block, Batch<detail::ExactExponents<double>>& all) -> bool {
          all.factor.first += std::ssize(block.values);
          all.log_constant += log_constant<double>(T{0}) * static_cast<double>(block.values.size());
          return true;
        });
  }

  template <std::floating_point Real>
  [[nodiscard]] constexpr conjugate::Laplace<Real> distribution(Real rate) const {
    return {location_, Rate{rate}};
  }

  template <std::floating_point Real>
  [[nodiscard]] constexpr DoubleLomax<Real> predictive(
      const conjugate::Gamma<Real>& posterior) const {
    return {posterior.shape(), location_, Scale{posterior.rate()}};
  }

 private:
  long double location_;
};

}  // namespace conjugate::likelihood
