/// \file
/// The distribution of log(X/(1 − X)) for X ~ Beta(a, b). On this scale the density is log-concave
/// and bounded for all shapes, with its mode at X = a/(a + b). `LogGammaDistribution` explains the
/// members.
#pragma once

#include <algorithm>
#include <concepts>
#include <utility>

#include <boost/math/special_functions/beta.hpp>

#include <conjugate/detail/numerics/boost_policy.hpp>
#include <conjugate/detail/numerics/special/deviance.hpp>
#include <conjugate/detail/numerics/special/stirling.hpp>
#include <conjugate/detail/numerics/special/tail.hpp>
#include <conjugate/detail/support/double_double.hpp>

namespace conjugate::detail {

template <std::floating_point Real>
struct LogitBetaDistribution {
  using real_type = Real;

  struct Point {
    Real x;
    Real y;             // 1 − x, with digits of its own
    Real deviation;     // a − (a + b) x
    Real log_tiny = 0;  // the log of x or y, set only where that one has underflowed

    [[nodiscard]] Point mirrored() const noexcept { return {y, x, -deviation, log_tiny}; }
    [[nodiscard]] Real log_x() const noexcept { return underflows(x) ? log_tiny : std::log(x); }
  };

  DoubleDouble<Real> alpha;
  DoubleDouble<Real> beta;

  [[nodiscard]] Real a() const noexcept { return alpha.high; }
  [[nodiscard]] Real b() const noexcept { return beta.high; }
  [[nodiscard]] Real least_shape() const noexcept { return std::min(a(), b()); }
  [[nodiscard]] Real greatest_shape() const noexcept { return std::max(a(), b()); }
  [[nodiscard]] std::pair<Real, Real> inverse_shapes() const noexcept { return {1 / a(), 1 / b()}; }

  /// The distribution of 1 − X.
  [[nodiscard]] LogitBetaDistribution mirrored() const noexcept { return {beta, alpha}; }

  /// The point x = u/(u + v).
  [[nodiscard]] Point at_odds(DoubleDouble<Real> u, DoubleDouble<Real> v) const noexcept {
    const Real total = u.high + v.high;
    const Real smaller = std::min(u.high, v.high);
    return {u.high / total, v.high / total, cross_difference(alpha, v, beta, u, total),
            underflows(smaller / total) ? log_ratio(smaller, total) : 0};
  }

  [[nodiscard]] Point at(Real x) const noexcept {
    return at_odds(x, DoubleDouble<Real>::sum(1, -x));
  }

  /// The point whose logit lies `offset` from the mode.
  [[nodiscard]] Point at_offset(DoubleDouble<Real> offset) const noexcept {
    return offset.high > 0 ? mirrored().below_mode(-offset).mirrored() : below_mode(offset);
  }

  /// x, rounded once where the deviation allows.
  [[nodiscard]] Real value(const Point& point) const noexcept {
    if (magnitude(point.deviation) < least_shape() / 2) {
      return ((alpha - point.deviation) / (alpha + beta)).high;
    }
    return point.x < point.y ? point.x : 1 - point.y;
  }

  /// The offset of a quantile where both shapes are tiny. The cdf is then too flat to invert, but
  /// the logit u has the tails b/(a + b) e^(au) below 0 and a/(a + b) e^(−bu) above, to within a
  /// shift of about a + b in u.
  [[nodiscard]] Real flat_offset(TailProbability<Real> level) const noexcept {
    const DoubleDouble<Real> rest = DoubleDouble<Real>::sum(1, -level.mass);
    const auto [below, above] =
        level.side == Side::lower
            ? std::pair<DoubleDouble<Real>, DoubleDouble<Real>>{level.mass, rest}
            : std::pair<DoubleDouble<Real>, DoubleDouble<Real>>{rest, level.mass};
    const Real total = a() + b();
    const Real excess = cross_difference(below, alpha, above, beta, total);  // p − b/(a + b)
    const auto log_over = [&](Real mass, Real shape) -> Real {
      const Real shortfall = magnitude(excess) / (shape / total);
      return shortfall < Real{0.5} ? std::log1p(-shortfall) : log_ratio(mass, shape / total);
    };
    const Real logit =
        excess < 0 ? log_over(below.high, b()) / a() : -log_over(above.high, a()) / b();
    return logit - log_ratio(a(), b());
  }

  [[nodiscard]] Real log_peak() const {
    return log_gamma_remainder_step(greatest_shape(), least_shape()) -
           log_gamma_remainder(least_shape());
  }

  [[nodiscard]] Real drop(const Point& point) const noexcept {
    return half_drop(point) + mirrored().half_drop(point.mirrored());
  }

  [[nodiscard]] Real curvature(const Point& point) const noexcept {
    return (a() + b()) * point.x * point.y;
  }

  /// DiDonato and Morris's fraction (ACM TOMS 708), in which x enters through the deviation.
  [[nodiscard]] std::pair<Real, Real> fraction_term(const Point& point, Side side,
                                                    Real n) const noexcept {
    const auto [own, other] = side == Side::lower ? std::pair{a(), b()} : std::pair{b(), a()};
    const Point from = side == Side::lower ? point : point.mirrored();
    const Real inverse = n == 0 ? 0 : 1 / (own + (2 * n - 1));
    const Real remaining = n * ((other - n) * from.x);
    return {(own + (n - 1)) * inverse * ((own + other + (n - 1)) * from.x * inverse) * remaining,
            n + remaining * inverse +
                (own + n) / (own + 2 * n + 1) * (from.deviation + 1 + n * (1 + from.y))};
  }

  [[nodiscard]] static Side nearer_end(const Point& point) noexcept {
    return point.x <= point.y ? Side::lower : Side::upper;
  }

  /// Boost takes x alone, so it is given the smaller of x and y.
  [[nodiscard]] Real boost_tail(const Point& point, Side side) const {
    const bool mirror = point.y < point.x;
    const auto [own, other] = mirror ? std::pair{b(), a()} : std::pair{a(), b()};
    const Real x = std::min(point.x, point.y);
    return (side == Side::lower) != mirror ? boost::math::ibeta(own, other, x, BoostPolicy{})
                                           : boost::math::ibetac(own, other, x, BoostPolicy{});
  }

  [[nodiscard]] std::pair<Point, Real> away_from_end(const Point& point, Real edge) const noexcept {
    if (point.x < edge) {
      return {{edge, 1, a()}, a() * (point.log_x() - std::log(edge))};
    }
    if (point.y < edge) {
      return {{1, edge, -b()}, b() * (point.mirrored().log_x() - std::log(edge))};
    }
    return {point, 0};
  }

 private:
  [[nodiscard]] Point below_mode(DoubleDouble<Real> offset) const noexcept {
    const Exponentials<Real> power{offset};
    const Real weight =
        underflows(power.exp) ? std::exp(std::log(a()) + offset.value()) : a() * power.exp;
    const Real x = weight / (weight + b());
    const Real y = b() / (weight + b());
    const Real log_odds =
        underflows(weight) || underflows(std::min(x, y)) ? log_ratio(a(), b()) + offset.value() : 0;
    return {underflows(weight) ? std::exp(log_odds) : x, y, -a() * y * power.expm1,
            -magnitude(log_odds)};
  }

  [[nodiscard]] Real half_drop(const Point& point) const noexcept {
    const Real total = a() + b();
    const auto log_expected = [&]() -> Real { return std::log(total) + point.log_x(); };
    return deviance(a(), underflows(point.x) ? std::exp(log_expected()) : total * point.x,
                    point.deviation, log_expected);
  }
};

}  // namespace conjugate::detail
