/// \file
/// P(X − Y > z) for two Betas or two Gammas, to a given absolute error, in microseconds:
///
///     ∫ f_Y(y) S_X(y + z) dy.
///
/// The variable t is the link of y within the range in which both densities are positive. S_X is a
/// running integral of f_X, so incomplete beta or gamma functions are needed at the two ends alone.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>

#include <conjugate/detail/numerics/quadrature/running_integral.hpp>
#include <conjugate/distributions/detail/on_link_scale.hpp>

namespace conjugate::detail {

template <std::floating_point Real>
struct MassAndDensity {
  Real mass = 0;
  Real density = 0;
};

/// It refers to the two distributions. z is within the support of their difference.
template <HasLinkScale D, class Real = RealOf<D>>
class DifferenceIntegral {
 public:
  DifferenceIntegral(const OnLinkScale<D>& x, const OnLinkScale<D>& y, Real z, Real tolerance)
      : x_{&x}, y_{&y}, z_{magnitude(z) < Real{1e-250} ? 0 : z}, tolerance_{tolerance} {}

  [[nodiscard]] MassAndDensity<Real> result() const {
    const Real depth = std::max(-std::log(tolerance_), Real{2});
    const Interval<Real> x = in_t(x_->bounds(depth), z_);
    const Interval<Real> y = in_t(y_->bounds(depth), -z_);
    // Closer to an end of the range, one tail is as good as constant, or at z = 0 both are powers.
    const Real least = std::max(
        z_ == 0 ? -depth - std::log(std::max(x_->rate(), y_->rate()))
                : std::log(is_beta ? std::min(magnitude(z_) / length(), Real{1}) : magnitude(z_)) -
                      depth - std::max({x_->log_peak(), y_->log_peak(), Real{0}}),
        -far);
    const Real most = is_beta ? -least : far;
    const Real to = std::clamp(std::min(x.upper, y.upper), least, most);
    const Real from = std::clamp(std::max(x.lower, y.lower), least, to);

    const Node last = node(to);
    Real survival = x.upper <= to ? 0 : x_->tail(last.x).mass(Side::upper);
    MassAndDensity<Real> sum;
    if (is_beta) {
      const bool needs_y = z_ <= 0 && y.upper > to;
      sum = beyond(last, Side::upper, survival, needs_y ? y_->tail(last.y).mass(Side::upper) : 0);
    }
    add_panels({from, to}, survival, sum);
    const Node first = node(from);
    const MassAndDensity<Real> rest = beyond(
        first, Side::lower, survival, y.lower >= from ? 0 : y_->tail(first.y).mass(Side::lower));
    return {std::max(sum.mass + rest.mass, Real{0}), sum.density + rest.density};
  }

 private:
  using Values = typename RunningIntegral<Real>::Values;
  static constexpr Link link = OnLinkScale<D>::link;
  static constexpr bool is_beta = link == Link::logit;
  static constexpr Real far = 690;  // in t

  struct Node {
    LinkPoint<Real> x;
    LinkPoint<Real> y;
    Real slope;  // dy/dt
  };

  /// For two Betas, the length of the range of y in which both densities are positive.
  [[nodiscard]] Real length() const noexcept { return 1 - magnitude(z_); }

  [[nodiscard]] Node node(Real t) const noexcept {
    const auto point = [](Real x, Real rest) -> LinkPoint<Real> {
      return is_beta ? LinkPoint<Real>{x, rest, std::log(x), std::log(rest)}
                     : LinkPoint<Real>{x, 1, std::log(x)};
    };
    const Real odds = std::exp(t);
    const Real above = is_beta ? length() / (1 + odds) : 1;
    const Real below = odds * above;
    const Real ahead = std::max(z_, Real{0});
    const Real behind = std::max(-z_, Real{0});
    return {point(ahead + below, behind + above), point(behind + below, ahead + above),
            is_beta ? below / (1 + odds) : below};
  }

  /// The bounds of a variable that is `shift` ahead of the other.
  [[nodiscard]] Interval<Real> in_t(Interval<Real> bounds, Real shift) const noexcept {
    const auto t_at = [&](Real u) -> Real {
      const LinkScale<Real> scale{link};
      const Real nearer = scale.value(std::clamp(is_beta ? -magnitude(u) : u, -far, far));
      const bool is_upper = is_beta && u > 0;
      const Real own = nearer - std::max(is_upper ? -shift : shift, Real{0});
      const Real other = is_beta ? length() - own : 1;
      const Real t =
          own > 0 && other > 0 ? std::log(own / other) : std::copysign(2 * far, own - other);
      return is_upper ? -t : t;
    };
    return {t_at(bounds.lower), t_at(bounds.upper)};
  }

  static Real density(const OnLinkScale<D>& d, const LinkPoint<Real>& point) noexcept {
    const Real log_pdf = d.log_pdf(point) - point.log_x - point.log_rest;
    return log_pdf > -700 ? std::exp(log_pdf) : 0;
  }

  /// The part of the integral on one side of a node, given S_X there and the tail of Y on that
  /// side.
  [[nodiscard]] MassAndDensity<Real> beyond(const Node& end, Side side, Real survival,
                                            Real y_tail) const noexcept {
    const bool is_lower = side == Side::lower;
    const Real x_tail = is_lower ? std::max(1 - survival, Real{0}) : survival;
    if (z_ == 0) {
      const Real powers = x_->power_at(side) + y_->power_at(side);
      const Real both = x_tail * y_tail * (is_lower ? x_ : y_)->power_at(side) / powers;
      return {both + (is_lower ? y_tail * survival : 0),
              powers > 1 ? density(*x_, end.x) * end.slope * density(*y_, end.y) / (powers - 1)
                         : plus_infinity<Real>()};
    }
    if ((z_ > 0) == is_lower) {  // the support of Y ends here
      return {y_tail * survival, y_tail * density(*x_, end.x)};
    }
    return {is_lower ? y_tail : 0, x_tail * density(*y_, end.y)};
  }

  /// From the top down, where S_X is `survival`, in panels that grow while they are resolved.
  void add_panels(Interval<Real> range, Real& survival, MassAndDensity<Real>& sum) const {
    static const RunningIntegral<Real> rule;
    int halvings = 0;
    for (Real top = range.upper, width = 5; top > range.lower;) {
      const Real bottom = top - range.lower < Real{1.3} * width ? range.lower : top - width;
      width = top - bottom;
      Values x{};
      Values y{};
      Values both{};
      for (std::size_t k = 0; k < x.size(); ++k) {
        const Node own = node(top - width * rule.nodes[k]);
        const Real height = density(*x_, own.x);
        x[k] = width * own.slope * height;
        y[k] = width * own.slope * density(*y_, own.y);
        both[k] = height * y[k];
      }
      const Values rises = rule.running(x);
      Values integrand{};
      for (std::size_t k = 0; k < y.size(); ++k) {
        integrand[k] = y[k] * (survival + rises[k]);
      }
      const Real rise = rule.whole(x);
      const Real mass = sum.mass + rule.whole(integrand);
      // Where one density rises as the other falls, rounding may swamp their product.
      const Real error = rule.error(y) * (survival + rise) +
                         (rule.error(x) + epsilon<Real> * rise) * rule.whole(y);
      if (halvings < 200 && (error > tolerance_ + Real{1e-13} * mass ||
                             rule.error(x) > tolerance_ + Real{1e-13} * (survival + rise))) {
        width /= 2;
        ++halvings;
        continue;
      }
      sum = {mass, sum.density + rule.whole(both)};
      survival += rise;
      top = bottom;
      width *= 2;
    }
  }

  const OnLinkScale<D>* x_;
  const OnLinkScale<D>* y_;
  Real z_;
  Real tolerance_;
};

}  // namespace conjugate::detail
