/// \file
/// Distributions that are transforms of another, and share its code. A distribution's `transform()`
/// returns one of these, which then supplies the members of access.hpp.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <numbers>

#include <conjugate/detail/numerics/special/deviance.hpp>
#include <conjugate/detail/numerics/special/double_double_log.hpp>
#include <conjugate/distributions/detail/continuous.hpp>

namespace conjugate::detail {

/// The log at x = 0 of coefficient × x^power.
template <std::floating_point Real>
Real log_power_at_zero(Real power, Real coefficient) noexcept {
  return power == 0 ? std::log(coefficient) : -power * plus_infinity<Real>();
}

/// y = log x − centre. The log is in double-double, as a narrow distribution needs.
template <std::floating_point Real>
struct LogMap {
  Real centre;
  Real width;

  [[nodiscard]] static constexpr bool rises() noexcept { return true; }
  [[nodiscard]] Real forward(Real x) const noexcept {
    return (double_double_log<Real>(x) - centre).high;
  }
  [[nodiscard]] static Real log_slope(Real x) noexcept { return -std::log(x); }
  [[nodiscard]] Grid<Real> grid(Real /*x*/) const noexcept { return {0, 1 / (width * width)}; }

  [[nodiscard]] Real backward(Real y) const noexcept {
    return is_finite(y) ? Exponentials<Real>{DoubleDouble<Real>::sum(centre, y)}.exp : std::exp(y);
  }
};

/// y = |log(x/bound)|, for x on one `side` of the bound.
template <std::floating_point Real>
struct LogRatioMap {
  Real bound;
  Side side;

  [[nodiscard]] bool rises() const noexcept { return side == Side::upper; }
  [[nodiscard]] static Real log_slope(Real x) noexcept { return -std::log(x); }
  [[nodiscard]] Grid<Real> grid(Real x) const noexcept { return {x > bound / 2 ? bound : 0}; }

  [[nodiscard]] Real forward(Real x) const noexcept {
    return log1p_ratio(magnitude(x - bound), std::min(x, bound));
  }

  [[nodiscard]] Real backward(Real y) const noexcept {
    const Real log_factor = rises() ? y : -y;
    return y < 700 ? bound * std::exp(log_factor) : std::exp(std::log(bound) + log_factor);
  }
};

/// y = (x/scale)^power.
template <std::floating_point Real>
struct PowerMap {
  Real power;
  Real scale;

  [[nodiscard]] static constexpr bool rises() noexcept { return true; }
  [[nodiscard]] Real log_forward(Real x) const noexcept { return power * log_unit(x); }
  [[nodiscard]] Grid<Real> grid(Real /*x*/) const noexcept { return {0, power * power}; }

  [[nodiscard]] Real forward(Real x) const noexcept {
    const Real z = x / scale;
    // The power would magnify the rounding of z, so that is corrected for.
    return in_normal_range(z) && power < Real{1e15}
               ? std::pow(z, power) * std::exp(power * (fused(-z, scale, x) / x))
               : std::exp(log_forward(x));
  }

  [[nodiscard]] Real log_slope(Real x) const noexcept {
    return log_ratio(power, scale) + (power - 1) * log_unit(x);
  }

  [[nodiscard]] Real backward(Real y) const noexcept {
    const Real z = std::pow(y, 1 / power);
    return in_normal_range(z) ? scale * z : from_log(std::log(y));
  }

  [[nodiscard]] Real from_log(Real log_y) const noexcept {
    return std::exp(std::log(scale) + log_y / power);
  }

 private:
  [[nodiscard]] Real log_unit(Real x) const noexcept {
    return x > scale / 2 ? log1p_ratio(x - scale, scale) : log_ratio(x, scale);
  }
};

/// y = log(1 + (x/scale)^power), which stays in range where the power does not.
template <std::floating_point Real>
struct LogOnePlusPowerMap {
  PowerMap<Real> inner;

  [[nodiscard]] static constexpr bool rises() noexcept { return true; }
  [[nodiscard]] Real log_forward(Real x) const noexcept { return inner.log_forward(x); }
  [[nodiscard]] Grid<Real> grid(Real x) const noexcept { return inner.grid(x); }

  [[nodiscard]] Real forward(Real x) const noexcept {
    const Real power = inner.forward(x);
    return is_finite(power) ? std::log1p(power) : inner.log_forward(x);
  }

  [[nodiscard]] Real log_slope(Real x) const noexcept {
    return x > inner.scale ? log_ratio(inner.power, x) - std::log1p(1 / inner.forward(x))
                           : inner.log_slope(x) - forward(x);
  }

  [[nodiscard]] Real backward(Real y) const noexcept {
    return y < 700 ? inner.backward(std::expm1(y)) : inner.from_log(y);
  }
};

/// The distribution of X > 0, where a monotone `map` of X follows `base`.
template <class Base, class Map, std::floating_point Real = typename Base::real_type>
struct Mapped {
  Base base;
  Map map;
  Real log_density_at_zero = -plus_infinity<Real>();

  [[nodiscard]] Real log_density(Real x) const {
    const Real log_base = x == 0 ? 0 : base.log_pdf(map.forward(x));
    if (x == 0 || !is_finite(log_base)) {
      return x == 0 ? log_density_at_zero : log_base;
    }
    return log_base + map.log_slope(x);
  }

  [[nodiscard]] Grid<Real> grid(Real x) const noexcept { return map.grid(x); }

  [[nodiscard]] Tail<Real> tail(Real x) const {
    const Real y = map.forward(x);
    if constexpr (requires { map.log_forward(x); }) {
      if (underflows(y)) {  // the base is flat so close to 0
        return {Side::lower, 1, base.log_pdf(0) + map.log_forward(x)};
      }
    }
    const Tail<Real> of_base =
        is_finite(y) ? DistributionAccess::tail(base, y) : Tail<Real>{Side::upper, 0};
    return map.rises() ? of_base : of_base.flipped();
  }

  [[nodiscard]] Real inverse(TailProbability<Real> level) const {
    return map.backward(DistributionAccess::inverse(base, map.rises() ? level : level.flipped()));
  }

  [[nodiscard]] std::array<double, 1> gamma_shapes() const noexcept
    requires requires { DistributionAccess::gamma_shapes(base); }
  {
    return DistributionAccess::gamma_shapes(base);
  }

  template <class Source>
  Real draw(Source& source) const {
    return map.backward(DistributionAccess::draw(base, source));
  }
};

/// The distribution of |X|, where X follows a `base` that is symmetric about 0.
template <class Base, std::floating_point Real = typename Base::real_type>
struct Folded {
  Base base;

  [[nodiscard]] Real log_density(Real x) const {
    return base.log_pdf(x) + std::numbers::ln2_v<Real>;
  }
  [[nodiscard]] static Grid<Real> grid(Real /*x*/) noexcept { return {}; }
  [[nodiscard]] Tail<Real> tail(Real x) const { return DistributionAccess::folded_tail(base, x); }

  [[nodiscard]] Real inverse(TailProbability<Real> level) const {
    return DistributionAccess::folded_inverse(base, level);
  }

  [[nodiscard]] std::array<double, 1> gamma_shapes() const noexcept
    requires requires { DistributionAccess::gamma_shapes(base); }
  {
    return DistributionAccess::gamma_shapes(base);
  }

  template <class Source>
  Real draw(Source& source) const {
    return magnitude(DistributionAccess::draw(base, source));
  }
};

/// The distribution that is symmetric about `centre`, at a distance that follows `base`.
template <class Base, std::floating_point Real = typename Base::real_type>
struct TwoSided {
  Base base;
  Real centre;

  [[nodiscard]] Real log_density(Real x) const {
    return base.log_pdf(magnitude(x - centre)) - std::numbers::ln2_v<Real>;
  }

  [[nodiscard]] Grid<Real> grid(Real /*x*/) const noexcept { return {centre}; }

  [[nodiscard]] Tail<Real> tail(Real x) const {
    const Side side = x < centre ? Side::lower : Side::upper;
    return x == centre ? Tail<Real>{side, Real{0.5}}
                       : DistributionAccess::tail(base, magnitude(x - centre)).unfolded(side);
  }

  [[nodiscard]] Real inverse(TailProbability<Real> level) const {
    const Real distance = base.upper_quantile(2 * level.mass);
    return level.side == Side::lower ? centre - distance : centre + distance;
  }

  template <class Source>
  Real draw(Source& source) const {
    const Real distance = DistributionAccess::draw(base, source);
    return source.uniform() < 0.5 ? centre - distance : centre + distance;
  }
};

}  // namespace conjugate::detail
