/// \file
/// Angles in radians, of known concentration κ, about an unknown direction.
///
///     VonMises(μ, κ₀), n angles  →  VonMises(μ′, κ′), where κ′ e^(iμ′) = κ₀ e^(iμ) + κ Σ e^(ix)
///                                →  CompoundVonMises(VonMises(μ, κ₀), κ)
#pragma once

#include <concepts>
#include <string_view>

#include <conjugate/core/conjugacy.hpp>
#include <conjugate/distributions/continuous/compound_von_mises.hpp>
#include <conjugate/kernels/von_mises.hpp>

namespace conjugate::likelihood {

class VonMises {
 public:
  static constexpr std::string_view name = "VonMises";
  static constexpr VonMisesFactor<> jeffreys{};

  template <Number K>
  explicit VonMises(K concentration)
      : concentration_{detail::require_shape<detail::Wide<detail::DeducedReal<K>>>(
            name, "concentration", concentration)},
        log_peak_{detail::log_von_mises_peak(concentration_)} {}

  [[nodiscard]] constexpr long double concentration() const noexcept { return concentration_; }
  [[nodiscard]] constexpr Fields<Field<"concentration", long double>> fields() const {
    return {concentration_};
  }

  template <std::floating_point Real>
  [[nodiscard]] static constexpr VonMisesKernel<Real> kernel() noexcept {
    return {};
  }

  template <Number T>
  static constexpr Status check(T angle) noexcept {
    return check_finite(angle);
  }

  template <Number T>
  [[nodiscard]] constexpr VonMisesFactor<long double> factor(T angle) const noexcept {
    return {static_cast<long double>(angle), concentration_};
  }

  template <std::floating_point Real, Number T>
  [[nodiscard]] constexpr detail::DoubleDouble<Real> log_constant(T /*angle*/) const noexcept {
    return static_cast<Real>(log_peak_);
  }

  template <std::floating_point Real>
  [[nodiscard]] constexpr Real count_of(const VonMisesKernel<Real>& kernel) const noexcept {
    return kernel.concentration() / static_cast<Real>(concentration_);
  }

  template <std::floating_point Real>
  [[nodiscard]] constexpr conjugate::VonMises<Real> distribution(Real direction) const {
    return {direction, concentration_};
  }

  template <std::floating_point Real>
  [[nodiscard]] constexpr CompoundVonMises<Real> predictive(
      const conjugate::VonMises<Real>& posterior) const {
    return {posterior, concentration_};
  }

 private:
  long double concentration_;
  long double log_peak_;
};

}  // namespace conjugate::likelihood
