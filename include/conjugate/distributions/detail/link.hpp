/// \file
/// The link functions that take a parameter to the whole real line.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>

#include <conjugate/distributions/concepts.hpp>

namespace conjugate::detail {

enum class Link : std::uint8_t { identity, log, logit };

/// log(1 + eˣ).
template <std::floating_point Real>
Real softplus(Real x) noexcept {
  return std::max(x, Real{0}) + std::log1p(std::exp(-magnitude(x)));
}

/// How far the log of pˢ (1 − p)¹⁻ˢ is below its maximum, when logit p is `gap` above logit s. The
/// share s is at most ½.
template <std::floating_point Real>
Real logit_drop(Real share, Real gap) noexcept {
  const Real nearer = std::min(gap, Real{700});
  return std::log1p(share * std::expm1(nearer)) + (gap - nearer) - share * gap;
}

/// The coordinate u of a parameter x: x − origin, log x or logit x.
template <std::floating_point Real>
struct LinkScale {
  Link link;
  Real origin = 0;

  [[nodiscard]] Interval<Real> support() const noexcept {
    return {link == Link::identity ? -plus_infinity<Real>() : 0,
            link == Link::logit ? 1 : plus_infinity<Real>()};
  }

  [[nodiscard]] Real coordinate(Real x) const noexcept {
    if (link == Link::identity) {
      return x - origin;
    }
    return link == Link::log ? std::log(x) : std::log(x) - std::log1p(-x);
  }

  /// x − origin.
  [[nodiscard]] Real offset(Real u) const noexcept {
    if (link == Link::identity) {
      return u;
    }
    return link == Link::log ? std::exp(u) : 1 / (1 + std::exp(-u));
  }

  [[nodiscard]] Real value(Real u) const noexcept { return origin + offset(u); }

  /// log dx/du.
  [[nodiscard]] Real log_slope(Real u) const noexcept {
    if (link == Link::identity) {
      return 0;
    }
    return link == Link::log ? u : u - 2 * softplus(u);
  }
};

}  // namespace conjugate::detail
