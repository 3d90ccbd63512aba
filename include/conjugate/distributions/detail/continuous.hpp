/// \file
/// The base of every law with a density on the line.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <limits>

#include <conjugate/detail/numerics/special/deviance.hpp>
#include <conjugate/distributions/detail/univariate.hpp>

namespace conjugate::detail {

/// Rounding error would let a cdf dip between neighbouring numbers. So tails are worked out only on
/// a grid, and joined by straight lines. A cell spans about 1e-10 of the law's own width, which is
/// enough for the rise to exceed the rounding error, and too little for the line to be wrong.
template <std::floating_point Real>
struct Grid {
  Real origin = 0;  // cells grow with the distance from here
  Real shape = 1;   // and shrink with the square root of this

  [[nodiscard]] Interval<Real> cell(Real x) const noexcept {
    constexpr int digits = std::numeric_limits<Real>::digits * 5 / 8;
    const Real distance = x - origin;
    if (!in_normal_range(magnitude(distance))) {
      return {x, x};
    }
    const int sharpness = shape > 1 ? std::ilogb(shape) / 2 : 0;
    const Real step =
        std::scalbn(Real{1}, std::ilogb(distance) - digits - std::min(sharpness, digits));
    if (underflows(step)) {
      return {x, x};
    }
    const Real start = std::floor(distance / step) * step;
    return {origin + start, origin + (start + step)};
  }
};

template <class Derived, std::floating_point Real>
class Continuous : public Univariate<Derived, Continuous<Derived, Real>, Real, Real> {
  using Base = Univariate<Derived, Continuous, Real, Real>;
  using typename Base::Measure;
  using typename Base::WideTail;
  friend Base;
  friend Derived;

  constexpr Continuous() = default;

  template <Number T>
  [[nodiscard]] Wide<Real> wide_log_pdf(T point) const {
    const auto x = static_cast<Wide<Real>>(point);
    const Interval<Real> support = this->self().support();
    constexpr bool wraps = requires { Derived::period; };
    if (!is_finite(x) || (!wraps && (x < support.lower || x > support.upper))) {
      return -plus_infinity<Wide<Real>>();
    }
    return DistributionAccess::log_density(this->self(), x);
  }

  [[nodiscard]] WideTail tail_at(Wide<Real> x) const {
    const Interval<Real> support = this->self().support();
    if (x <= support.lower || x >= support.upper) {
      return {x <= support.lower ? Side::lower : Side::upper, 0};
    }
    return DistributionAccess::tail(this->self(), x);
  }

  template <Number T>
  [[nodiscard]] Wide<Real> measure(T point, Side side, Measure of) const {
    const auto x = static_cast<Wide<Real>>(point);
    const auto at = [&](Wide<Real> node) -> Wide<Real> { return (tail_at(node).*of)(side); };
    const auto [left, right] = DistributionAccess::grid(this->self(), x).cell(x);
    if (x <= left || x >= right || !is_finite(right - left)) {
      return at(x);
    }
    const Wide<Real> from = at(left);
    const Wide<Real> to = at(right);
    return is_finite(to - from) ? std::lerp(from, to, (x - left) / (right - left)) : at(x);
  }

  [[nodiscard]] Real invert(TailProbability<Wide<Real>> level) const {
    return static_cast<Real>(DistributionAccess::inverse(this->self(), level.smaller()));
  }
};

}  // namespace conjugate::detail
