/// \file
/// The scaled Bessel functions I₀ and I₁, and the von Mises functions that are built on them.
#pragma once

#include <concepts>
#include <limits>
#include <numbers>

#include <conjugate/detail/numerics/special/stirling.hpp>
#include <conjugate/detail/support/double_double.hpp>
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
    } else {
      // The asymptotic series, DLMF 10.40.1. The terms for I₁ are −(2k + 1)/(2k − 1) times these.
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

/// 1 − cos(a − b), with all its digits, however many turns lie between the two.
template <std::floating_point Real>
Real versine(Real a, Real b = 0) noexcept {
  const auto half = DoubleDouble<Real>::sum(a / 2, -b / 2);
  const Real sine = std::sin(half.high) + (half.low == 0 ? 0 : std::cos(half.high) * half.low);
  return 2 * sine * sine;
}

/// The log density of a von Mises distribution at its mode.
template <std::floating_point Real>
Real log_von_mises_peak(Real concentration) noexcept {
  return -log_two_pi<Real> - log_scaled_bessel(concentration);
}

/// log E[exp(b (cos(θ − x) − 1))] for θ von Mises with concentration a, where x is at an angle from
/// its location whose versine is given. With R the length of the sum of the two directions, it is
/// log(I₀(R)/I₀(a)) − b.
template <std::floating_point Real>
Real log_von_mises_marginal(Real a, Real b, Real versine_between, Real resultant) noexcept {
  const Real shortfall = a + b > 0 ? 2 * (a / (a + b + resultant)) * b * versine_between : 0;
  return log_scaled_bessel(resultant) - log_scaled_bessel(a) - shortfall;
}

/// An angle from −π to π whose density is proportional to exp(κ cos x). Since 1 − cos x is at least
/// 2x²/π² there, a normal is an envelope for rejection sampling, and about half the trials or more
/// succeed.
template <class Source>
double von_mises_variate(Source& source, double concentration) {
  using std::numbers::pi;
  while (true) {
    const double z = concentration > 0.5 ? source.normal() : 0;
    const double x = concentration > 0.5 ? z * pi / (2 * std::sqrt(concentration))
                                         : pi * (2 * source.uniform() - 1);
    if (magnitude(x) < pi && source.exponential() > concentration * versine(x) - z * z / 2) {
      return x;
    }
  }
}

}  // namespace conjugate::detail
