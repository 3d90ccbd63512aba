/// \file
/// The modified Bessel functions I₀ and I₁, scaled by e^(−x). Boost has only the plain ones, which
/// overflow from x = 714.
#pragma once

#include <cmath>
#include <concepts>
#include <limits>
#include <numbers>

#include <conjugate/detail/support/floating_point.hpp>

namespace conjugate::detail {

/// e^(−x) I₀(x), and e^(−x) (I₀(x) − I₁(x)), for x from 0 up.
template <std::floating_point Real>
struct ScaledBessel {
  Real zeroth = 1;
  Real gap = 1;

  explicit ScaledBessel(Real x) noexcept {
    Real term = 1;
    if (2 * x < std::numeric_limits<Real>::digits) {  // the power series, DLMF 10.25.2
      gap = 1 - x / 2;
      for (Real k = 1; term > epsilon<Real> / 64 * zeroth; ++k) {
        term *= x / (2 * k) * (x / (2 * k));
        zeroth += term;
        gap += term * ((k + 1 - x / 2) / (k + 1));
      }
      scale_by(std::exp(-x));
    } else {  // the asymptotic series, DLMF 10.40.1, whose terms for I₁ are −(2k + 1)/(2k − 1)
              // times these
      gap = 0;
      for (Real k = 1; k < 2 * x && term > epsilon<Real> / 64 * gap; ++k) {
        term *= (2 * k - 1) * (2 * k - 1) / (8 * k) / x;
        zeroth += term;
        gap += term * (4 * k / (2 * k - 1));
      }
      scale_by(std::numbers::inv_sqrtpi_v<Real> / (std::numbers::sqrt2_v<Real> * std::sqrt(x)));
    }
  }

  /// 1 − I₁/I₀.
  [[nodiscard]] Real shortfall() const noexcept { return gap / zeroth; }

 private:
  void scale_by(Real factor) noexcept {
    zeroth *= factor;
    gap *= factor;
  }
};

/// log I₀(x) − x.
template <std::floating_point Real>
Real log_scaled_bessel(Real x) noexcept {
  return std::log(ScaledBessel<Real>{x}.zeroth);
}

}  // namespace conjugate::detail
