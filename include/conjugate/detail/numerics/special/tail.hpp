/// \file
/// The probability on one side of a point, represented so that both it and its complement keep full
/// relative precision.
#pragma once

#include <concepts>
#include <cstdint>
#include <numbers>

#include <conjugate/detail/numerics/special/deviance.hpp>

namespace conjugate::detail {

enum class Side : std::uint8_t { lower, upper };

constexpr Side opposite(Side side) noexcept {
  return side == Side::lower ? Side::upper : Side::lower;
}

/// The mass on `side` is factor × e^log_scale, so its log survives an underflow. It is never close
/// to 1, so the mass on the other side is a safe subtraction.
template <std::floating_point Real>
struct Tail {
  Side side;
  Real factor;
  Real log_scale = 0;

  /// From the log of the mass on `known`, which may be close to 0.
  static Tail from_log(Side known, Real log_mass) noexcept {
    if (log_mass < -std::numbers::ln2_v<Real>) {
      return {known, 1, log_mass};
    }
    return {opposite(known), 0 - std::expm1(log_mass)};
  }

  [[nodiscard]] Real mass(Side wanted) const noexcept {
    const Real root = log_scale == 0 ? 1 : std::exp(log_scale / 2);
    const Real own = factor * root * root;
    return wanted == side ? own : 1 - own;
  }

  [[nodiscard]] Real log_mass(Side wanted) const noexcept {
    return wanted == side ? std::log(factor) + log_scale : std::log1p(0 - mass(side));
  }

  /// log(mass(wanted)/reference), which keeps its digits when the two are close.
  [[nodiscard]] Real log_mass_over(Side wanted, Real reference) const noexcept {
    return wanted == side ? log_ratio(factor, reference) + log_scale
                          : log_ratio(mass(wanted), reference);
  }

  /// The tail of a decreasing function of the variable.
  [[nodiscard]] Tail flipped() const noexcept { return {opposite(side), factor, log_scale}; }

  /// Given this tail of |X|, the tail of a symmetric X at the point on side `sign` of its centre.
  [[nodiscard]] Tail unfolded(Side sign) const noexcept {
    return side == Side::upper ? Tail{sign, factor / 2, log_scale}
                               : Tail{sign, mass(Side::upper) / 2};
  }
};

template <std::floating_point Real>
Tail<Real> smaller_tail(Real lower, Real upper) noexcept {
  return upper < lower ? Tail<Real>{Side::upper, upper} : Tail<Real>{Side::lower, lower};
}

/// The tail probability that defines a quantile.
template <std::floating_point Real>
struct TailProbability {
  Side side;
  Real mass;

  /// The same level, by a mass of at most ½. The subtraction is exact.
  [[nodiscard]] TailProbability smaller() const noexcept {
    return mass > Real{0.5} ? TailProbability{opposite(side), 1 - mass} : *this;
  }

  [[nodiscard]] TailProbability flipped() const noexcept { return {opposite(side), mass}; }

  /// For a mass under ½ of a symmetric X, the level of |X| at the same distance from the centre.
  [[nodiscard]] TailProbability folded() const noexcept {
    return TailProbability{Side::upper, 2 * mass}.smaller();
  }

  [[nodiscard]] Real log_mass(Side wanted) const noexcept {
    return wanted == side ? std::log(mass) : std::log1p(-mass);
  }
};

/// The tail on the `first` side, from `log_mass(side)`. If that log is not below `limit`, its
/// complement would lack digits, and the other tail is computed instead.
template <std::floating_point Real, std::invocable<Side> LogMass>
Tail<Real> precise_tail(LogMass log_mass, Real limit, Side first = Side::lower) {
  const Real own = log_mass(first);
  return own < limit ? Tail<Real>{first, 1, own}
                     : Tail<Real>{opposite(first), 1, log_mass(opposite(first))};
}

}  // namespace conjugate::detail
