/// \file
/// Rayleigh values, of density τ x exp(−τx²/2), with an unknown precision τ = 1/σ². A prior on σ²
/// is an `InverseGamma`.
///
///     Gamma(a, rate b), n values  →  Gamma(a + n, rate b + Σx²/2)  →  Burr(2, a, scale √(2b))
#pragma once

#include <string_view>

#include <conjugate/likelihoods/continuous/weibull.hpp>

namespace conjugate::likelihood {

/// An observation is a number, or a `Lifetime`. The sampling distribution is Weibull(2, σ√2).
struct Rayleigh : detail::PowerHazard {
  static constexpr std::string_view name = "Rayleigh";

  constexpr Rayleigh() noexcept : PowerHazard{2, 2} {}

  [[nodiscard]] static constexpr Fields<> fields() noexcept { return {}; }
};

}  // namespace conjugate::likelihood
