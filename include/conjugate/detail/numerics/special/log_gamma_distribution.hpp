/// \file
/// The distribution of log X for X ~ Gamma(a, rate 1). On this scale the density is log-concave and
/// bounded for every shape, with its mode at X = a.
#pragma once

#include <concepts>
#include <utility>

#include <boost/math/special_functions/gamma.hpp>

#include <conjugate/detail/numerics/boost_policy.hpp>
#include <conjugate/detail/numerics/special/deviance.hpp>
#include <conjugate/detail/numerics/special/stirling.hpp>
#include <conjugate/detail/numerics/special/tail.hpp>
#include <conjugate/detail/support/double_double.hpp>

namespace conjugate::detail {

template <std::floating_point Real>
struct LogGammaDistribution {
  using real_type = Real;

  struct Point {
    Real x;
    Real deviation;     // a − x, formed from exact inputs; also the slope of the log density
    Real log_tiny = 0;  // log x, set only where x has underflowed

    [[nodiscard]] Real log_x() const noexcept { return log_tiny < 0 ? log_tiny : std::log(x); }
  };

  DoubleDouble<Real> shape;

  [[nodiscard]] Real a() const noexcept { return shape.high; }
  [[nodiscard]] Real least_shape() const noexcept { return a(); }
  [[nodiscard]] Real greatest_shape() const noexcept { return a(); }

  /// 1/a and 1/b, this distribution being a Beta's as b grows without bound.
  [[nodiscard]] std::pair<Real, Real> inverse_shapes() const noexcept { return {1 / a(), 0}; }

  /// The point x = rate × z.
  [[nodiscard]] Point at_product(DoubleDouble<Real> rate, DoubleDouble<Real> z) const noexcept {
    return at(rate * z, [&]() -> Real { return std::log(rate.high) + std::log(z.high); });
  }

  /// The point x = scale/z.
  [[nodiscard]] Point at_quotient(Real scale, Real z) const noexcept {
    return at(quotient(scale, z), [&]() -> Real { return log_ratio(scale, z); });
  }

  /// The point whose log lies `offset` from the mode.
  [[nodiscard]] Point at_offset(DoubleDouble<Real> offset) const noexcept {
    const Exponentials<Real> power{offset};
    const Real log_x = in_normal_range(power.exp) ? 0 : std::log(a()) + offset.value();
    const Real x = log_x == 0 ? a() * power.exp : std::exp(log_x);
    return {x, -a() * power.expm1, underflows(x) ? std::log(a()) + offset.value() : 0};
  }

  /// x/rate, rounded once.
  [[nodiscard]] Real value_over(const Point& point, Real rate) const noexcept {
    return underflows(point.x) ? std::exp(point.log_x() - std::log(rate))
                               : quotient(value(point), DoubleDouble<Real>{rate}).high;
  }

  /// scale/x, rounded once.
  [[nodiscard]] Real value_into(const Point& point, Real scale) const noexcept {
    return underflows(point.x) ? std::exp(std::log(scale) - point.log_x())
                               : quotient(DoubleDouble<Real>{scale}, value(point)).high;
  }

  /// The log density at the mode.
  [[nodiscard]] Real log_peak() const { return -log_gamma_remainder(a()); }

  /// log_peak() − the log density at the point, which is a deviance.
  [[nodiscard]] Real drop(const Point& point) const noexcept {
    return deviance(a(), point.x, point.deviation, [&]() -> Real { return point.log_x(); });
  }

  /// Minus the second derivative of the log density.
  [[nodiscard]] Real curvature(const Point& point) const noexcept { return point.x; }

  /// The nth numerator and denominator of the continued fraction for density/tail: Legendre's for
  /// the upper tail, and the limit of the Beta's for the lower.
  [[nodiscard]] std::pair<Real, Real> fraction_term(const Point& point, Side side,
                                                    Real n) const noexcept {
    if (side == Side::upper) {
      return {n * (a() - n), 2 * n + 1 - point.deviation};
    }
    const Real share = n == 0 ? 0 : point.x / (a() + (2 * n - 1));
    return {n * (a() + (n - 1)) * share * share,
            n + n * share + (a() + n) / (a() + 2 * n + 1) * (point.deviation + 2 * n + 1)};
  }

  [[nodiscard]] static Side nearer_end(const Point& /*point*/) noexcept { return Side::lower; }

  [[nodiscard]] Real boost_tail(const Point& point, Side side) const {
    return side == Side::lower ? boost::math::gamma_p(a(), point.x, BoostPolicy{})
                               : boost::math::gamma_q(a(), point.x, BoostPolicy{});
  }

  /// For a point within `edge` of an end of the support: the point at `edge`, and the log of the
  /// ratio of their tails, which are powers there. Otherwise the point itself, and 0.
  [[nodiscard]] std::pair<Point, Real> away_from_end(const Point& point, Real edge) const noexcept {
    if (point.x >= edge) {
      return {point, 0};
    }
    return {{edge, a()}, a() * (point.log_x() - std::log(edge))};
  }

 private:
  static DoubleDouble<Real> quotient(DoubleDouble<Real> dividend,
                                     DoubleDouble<Real> divisor) noexcept {
    const Real rough = dividend.high / divisor.high;
    return in_normal_range(rough) ? dividend / divisor : rough;
  }

  /// x, with the extra digits that the deviation holds near the mode.
  [[nodiscard]] DoubleDouble<Real> value(const Point& point) const noexcept {
    return magnitude(point.deviation) < a() / 2 ? shape - point.deviation
                                                : DoubleDouble<Real>{point.x};
  }

  template <std::invocable LogX>
  [[nodiscard]] Point at(DoubleDouble<Real> x, LogX log_x) const noexcept {
    if (!is_finite(x.high)) {
      return {plus_infinity<Real>(), -plus_infinity<Real>()};
    }
    return {x.high, (shape - x).high, underflows(x.high) ? log_x() : 0};
  }
};

/// The log density of Gamma(shape, rate) at z ≥ 0.
template <std::floating_point Real>
Real gamma_log_density(Real shape, Exactly<DoubleDouble<Real>> rate,
                       Exactly<DoubleDouble<Real>> z) {
  if (z.high == 0) {
    return shape == 1 ? std::log(rate.high) : (1 - shape) * plus_infinity<Real>();
  }
  const LogGammaDistribution<Real> d{shape};
  const auto point = d.at_product(rate, z);
  if (shape < 2 && is_finite(point.x)) {  // the textbook's form, whose terms are small here
    return (shape - 1) * point.log_x() - point.x - log_gamma(shape) + std::log(rate.high);
  }
  return d.log_peak() - d.drop(point) - std::log(z.high);
}

}  // namespace conjugate::detail
