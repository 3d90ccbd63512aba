/// \file
/// Adaptive quadrature of a function that may jump. Boost's rules never sample the ends of a panel,
/// so they can miss a jump there; the Clenshaw–Curtis rule does sample them.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <numbers>
#include <span>
#include <vector>

#include <conjugate/core/floating_point.hpp>

namespace conjugate::detail {

template <std::floating_point Real>
struct Integral {
  Real value = 0;
  Real absolute = 0;  // the integral of |f|
  Real error = 0;

  Integral& operator+=(const Integral& other) noexcept {
    value += other.value;
    absolute += other.absolute;
    error += other.error;
    return *this;
  }
};

/// The 17-point rule on [0, 1].
template <std::floating_point Real>
struct ClenshawCurtis {
  static constexpr std::size_t order = 16;
  std::array<Real, order + 1> nodes{};
  std::array<Real, order + 1> weights{};

  ClenshawCurtis() noexcept {
    for (std::size_t k = 0; k <= order; ++k) {
      const Real angle = std::numbers::pi_v<Real> * static_cast<Real>(k) / order;
      Real sum = 1;
      for (std::size_t j = 2; j <= order; j += 2) {
        const auto even = static_cast<Real>(j);
        sum -= (j == order ? 1 : 2) * std::cos(even * angle) / (even * even - 1);
      }
      nodes[k] = (1 - std::cos(angle)) / 2;
      weights[k] = sum / (k % order == 0 ? 2 * order : order);
    }
  }

  template <std::invocable<Real> Function>
  Integral<Real> operator()(Function& f, Real from, Real to) const {
    Integral<Real> result;
    for (std::size_t k = 0; k <= order; ++k) {
      const Real term = (to - from) * weights[k] * f(std::lerp(from, to, nodes[k]));
      result += {term, magnitude(term)};
    }
    return result;
  }
};

/// The integral of `f` over the panels between `breaks`. The worst panel is halved until the error
/// is under `tolerance` × (`unit` + ∫|f|), or 300 have been.
template <std::floating_point Real, std::invocable<Real> Function>
Integral<Real> integrate(Function f, std::span<const Real> breaks, Real tolerance, int unit) {
  struct Panel {
    Real from;
    Real to;
    Integral<Real> integral;
  };
  static const ClenshawCurtis<Real> rule;
  std::vector<Panel> panels;
  const auto add_halves = [&](Real from, Real to, Real whole) -> void {
    const Real middle = (from + to) / 2;
    Integral<Real> left = rule(f, from, middle);
    Integral<Real> right = rule(f, middle, to);
    left.error = right.error = magnitude(left.value + right.value - whole) / 2;
    panels.push_back({from, middle, left});
    panels.push_back({middle, to, right});
  };
  for (std::size_t i = 1; i < breaks.size(); ++i) {
    add_halves(breaks[i - 1], breaks[i], rule(f, breaks[i - 1], breaks[i]).value);
  }
  for (int halvings = 0;; ++halvings) {
    Integral<Real> total{0, static_cast<Real>(unit)};
    for (const Panel& panel : panels) {
      total += panel.integral;
    }
    if (!(total.error > tolerance * total.absolute) || halvings == 300) {
      return total;
    }
    const auto worst = std::ranges::max_element(
        panels, {}, [](const Panel& panel) -> Real { return panel.integral.error; });
    const Panel whole = *worst;
    panels.erase(worst);
    add_halves(whole.from, whole.to, whole.integral.value);
  }
}

}  // namespace conjugate::detail
