/// \file
/// The base of every distribution with a density on the real line.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <limits>

#include <conjugate/detail/numerics/solvers/tail_root.hpp>
#include <conjugate/detail/numerics/special/deviance.hpp>
#include <conjugate/distributions/detail/univariate.hpp>

namespace conjugate::detail {

/// Rounding error could make a cdf decrease between adjacent numbers. So tails are computed on a
/// grid, and interpolated linearly. A cell spans about 1e-10 of the distribution's width: the
/// increment then exceeds the rounding error, and the interpolation error is negligible.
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

/// A distribution whose support is `own` has a `support()` itself.
enum class Support : std::uint8_t { own, half_line, real_line };

template <class Derived, std::floating_point Real, Support Range = Support::own>
class Continuous : public Univariate<Derived, Continuous<Derived, Real, Range>, Real, Real> {
 public:
  [[nodiscard]] constexpr Interval<Real> support() const noexcept
    requires(Range != Support::own)
  {
    return {Range == Support::half_line ? 0 : -plus_infinity<Real>(), plus_infinity<Real>()};
  }

 private:
  using Base = Univariate<Derived, Continuous, Real, Real>;
  using typename Base::Measure;
  using typename Base::WideTail;
  friend Base;
  friend Derived;
  friend DistributionAccess;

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

  // Defaults, which `Derived` may hide: no grid, a root search, and sampling by inversion.
  [[nodiscard]] static Grid<Wide<Real>> grid(Wide<Real> x) noexcept { return {x}; }

  [[nodiscard]] Wide<Real> inverse(TailProbability<Wide<Real>> level) const {
    const auto tail = [this](Wide<Real> x) -> WideTail { return tail_at(x); };
    return solve_tail<Wide<Real>>(
        tail, {this->self().support().lower, this->self().support().upper}, level);
  }

  template <class Source>
  Wide<Real> draw(Source& source) const {
    return DistributionAccess::inverse(
        this->self(), TailProbability<Wide<Real>>{Side::lower, source.uniform()}.smaller());
  }
};

/// The bases of the distributions on [0, ∞) and on (−∞, ∞).
template <class Derived, std::floating_point Real>
using OnHalfLine = Continuous<Derived, Real, Support::half_line>;
template <class Derived, std::floating_point Real>
using OnRealLine = Continuous<Derived, Real, Support::real_line>;

}  // namespace conjugate::detail
