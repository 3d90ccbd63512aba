/// \file
/// Symmetric circular distributions. The density has period 2π. Tails, quantiles, draws and the
/// variance refer to the period that is centred on the location.
#pragma once

#include <algorithm>
#include <concepts>
#include <numbers>

#include <boost/math/quadrature/gauss.hpp>

#include <conjugate/detail/numerics/quadrature/log_integral.hpp>
#include <conjugate/detail/numerics/solvers/tail_root.hpp>
#include <conjugate/detail/numerics/special/von_mises.hpp>
#include <conjugate/distributions/detail/continuous.hpp>

namespace conjugate::detail {

/// `Shape` gives `log_density(a, b)` at the angle a − b from the location, `draw(source)`, and
/// `sharpness()`, which is about 1/variance.
template <std::floating_point Real, class Shape>
struct Circular {
  static constexpr Real half_turn = std::numbers::pi_v<Real>;

  Shape shape;
  Real location;

  [[nodiscard]] Real log_density(Real x) const { return shape.log_density(x, location); }

  [[nodiscard]] Grid<Real> grid(Real x) const noexcept {
    const bool central = magnitude(x - location) < half_turn / 2;
    return {central ? location : location + std::copysign(half_turn, x - location),
            central ? 1 : shape.sharpness()};
  }

  [[nodiscard]] Tail<Real> tail(Real x) const {
    const Side side = x < location ? Side::lower : Side::upper;
    const auto offset = DoubleDouble<Real>::sum(x, -location);
    // sin(π̂) = π − π̂, for the rounded value π̂.
    const DoubleDouble<Real> room =
        DoubleDouble<Real>{half_turn, std::sin(half_turn)} - (x < location ? -offset : offset);
    return x == location ? Tail<Real>{side, Real{0.5}}
                         : Tail<Real>{side, 1, log_mass(magnitude(offset.high), room.high)};
  }

  [[nodiscard]] Real inverse(TailProbability<Real> level) const {
    if (level.mass == Real{0.5}) {
      return location;
    }
    const auto folded_tail = [this](Real distance) -> Tail<Real> {
      const Tail<Real> outside{Side::upper, 2, log_mass(distance, half_turn - distance)};
      return outside.mass(Side::upper) < Real{0.9}
                 ? outside
                 : Tail<Real>{Side::lower, 2, log_mass(0, distance)};
    };
    const Real distance = solve_tail<Real>(folded_tail, {0, half_turn}, level.folded());
    return level.side == Side::lower ? location - distance : location + distance;
  }

  template <class Source>
  Real draw(Source& source) const {
    return location + shape.draw(source);
  }

  /// E[exp(log_f(distance from the location))].
  template <std::invocable<Real> Function>
  [[nodiscard]] Real average(Function log_f) const {
    return 2 *
           std::exp(log_integral<Real>(
               [&](Real d) -> Real { return shape.log_density(d, 0) + log_f(d); }, {0, half_turn}));
  }

  [[nodiscard]] Real variance() const {
    return average([](Real d) -> Real { return 2 * std::log(d); });
  }

 private:
  /// The log probability of an arc that leads away from the location. The density decreases along
  /// it, so Gauss–Legendre panels suffice, each so short that it falls by at most e^12.
  [[nodiscard]] Real log_mass(Real from, Real length) const {
    const Real start = shape.log_density(from, 0);
    const auto log_share = [&](Real step) -> Real {
      return shape.log_density(from, -step) - start;
    };
    const auto share = [&](Real step) -> Real {
      return std::exp(std::min(log_share(step), Real{1}));
    };
    Real sum = 0;
    Real done = 0;
    Real level = 0;
    Real width = 4 / std::sqrt(shape.sharpness() + 8);
    for (int panel = 0; panel < 64 && done < length && level > -48; ++panel) {
      width = std::min(width, length - done);
      while (log_share(done + width) < level - 12) {
        width /= 2;
      }
      sum += boost::math::quadrature::gauss<Real, 20, BoostPolicy>::integrate(share, done,
                                                                              done + width);
      done += width;
      level = log_share(done);
    }
    return start + std::log(sum);
  }
};

}  // namespace conjugate::detail
