/// \file
/// Quantiles of `LogGammaDistribution` and `LogitBetaDistribution`, as offsets from the mode. For
/// ordinary arguments the first guess is so close that one tail and one correction suffice.
#pragma once

#include <algorithm>
#include <concepts>
#include <string_view>

#include <conjugate/detail/numerics/special/incomplete.hpp>
#include <conjugate/detail/numerics/special/normal_quantile.hpp>
#include <conjugate/detail/numerics/special/tail.hpp>
#include <conjugate/detail/support/double_double.hpp>

namespace conjugate::detail {

/// The Cornish–Fisher expansion to the fifth cumulant (Abramowitz and Stegun 26.2.49), or 0 where
/// it diverges. The nth cumulant is ψ⁽ⁿ⁻¹⁾(a) + (−1)ⁿ ψ⁽ⁿ⁻¹⁾(b), taken from the series in 1/a, 1/b.
template <std::floating_point Real>
Real cornish_fisher_offset(Real inverse_a, Real inverse_b, Real z) noexcept {
  const Real r = inverse_a + inverse_b;
  const Real zz = z * z;
  if (r * (1 + zz) > 2) {
    return 0;
  }
  // Powers of 1/a and 1/b are scaled by those of r, so that none underflows.
  const Real p = inverse_a / r;
  const Real q = inverse_b / r;
  const auto second = [](Real u) -> Real { return 1 + u * (Real{0.5} + u / 6); };
  const auto third = [](Real u) -> Real { return 1 + u * (1 + u / 2); };
  const Real variance = p * second(inverse_a) + q * second(inverse_b);
  const Real unit = 1 / variance;
  const Real root = std::sqrt(r * unit);
  const Real g1 = (q * q * third(inverse_b) - p * p * third(inverse_a)) * unit * root;
  const Real g2 =
      (p * p * p * (2 + 3 * inverse_a) + q * q * q * (2 + 3 * inverse_b)) * unit * root * root;
  const Real g3 = (q * q * q * q * (6 + 12 * inverse_b) - p * p * p * p * (6 + 12 * inverse_a)) *
                  unit * root * root * root;
  const Real standard = z + g1 * (zz - 1) / 6 +
                        z * (g2 * (zz - 3) / 24 - g1 * g1 * (2 * zz - 5) / 36) +
                        g3 * (zz * (zz - 6) + 3) / 120 - g1 * g2 * (zz * (zz - 5) + 2) / 24 +
                        g1 * g1 * g1 * (zz * (12 * zz - 53) + 17) / 324;
  const Real mean = (inverse_b - inverse_a) * (Real{0.5} + r / 12);
  return mean + standard * root * variance;
}

/// Safeguards Newton's method: steps are limited until the root is bracketed, and then fall back on
/// bisection.
template <std::floating_point Real>
class NewtonGuard {
 public:
  Real next(Real from, Real step) noexcept {
    (step > 0 ? low_ : high_) = from;
    if (is_finite(low_) && is_finite(high_)) {
      const bool converging =
          from + step > low_ && from + step < high_ && magnitude(step) < reach_ / 2;
      step = converging ? step : (low_ + high_) / 2 - from;
      reach_ = converging ? magnitude(step) : high_ - low_;
    } else if (magnitude(step) > reach_) {
      step = std::copysign(reach_, step);
      reach_ *= std::max(Real{2}, reach_ / 16);
    }
    return from + step;
  }

 private:
  Real low_ = -plus_infinity<Real>();
  Real high_ = plus_infinity<Real>();
  Real reach_ = 4;
};

/// The offset from the mode that leaves `level` in the tail, for a mass above 0 and at most ½.
template <class D, std::floating_point Real = typename D::real_type>
DoubleDouble<Real> quantile_offset(std::string_view context, const D& d,
                                   Exactly<TailProbability<Real>> level) {
  Tails<D> tails{context, d};
  if constexpr (requires { d.flat_offset(level); }) {
    if (d.greatest_shape() < Real{2e-8}) {
      return d.flat_offset(level);
    }
  }
  const auto [inverse_a, inverse_b] = d.inverse_shapes();
  const Real sign = level.side == Side::lower ? 1 : -1;
  const Real close = std::sqrt(std::sqrt(epsilon<Real>));
  Real offset = cornish_fisher_offset(inverse_a, inverse_b, normal_quantile(level));
  NewtonGuard<Real> guard;
  for (int round = 0; round < 1000; ++round) {
    const auto point = d.at_offset(offset);
    const Tail<Real> tail = tails.at(point);
    const Real excess = tail.log_mass_over(level.side, level.mass);
    if (!is_finite(excess)) {
      offset = guard.next(offset, sign * plus_infinity<Real>());
      continue;
    }
    const Real log_density = tails.log_density(point);
    const Real tail_over_density = tail.side == level.side && tail.log_scale == log_density
                                       ? tail.factor
                                       : std::exp(tail.log_mass(level.side) - log_density);
    // Close to the root, invert the cdf's Taylor series to its third term.
    const Real u = sign * std::expm1(-excess) * tail_over_density;
    const Real slope = point.deviation;
    const Real curvature = d.curvature(point);
    if (is_finite(u) && magnitude(u) * (1 + magnitude(slope) + std::sqrt(curvature)) < close) {
      const Real bend = u * slope;
      return DoubleDouble<Real>::sum(
          offset, u * (1 - bend / 2 + (2 * bend * bend + u * curvature * u) / 6));
    }
    if (magnitude(excess) <= 2 * epsilon<Real>) {
      break;
    }
    // Further off, take Newton's step on the log tail, which is concave.
    const Real next = guard.next(offset, -sign * excess * tail_over_density);
    if (magnitude(next - offset) <= 4 * epsilon<Real> * magnitude(offset)) {
      break;
    }
    offset = next;
  }
  return offset;
}

}  // namespace conjugate::detail
