/// \file
/// Adaptive quadrature of a function that may jump. Boost's rules never sample the ends of a panel,
/// so they can miss a jump there; the Clenshaw–Curtis rule does sample them.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <functional>
#include <numbers>
#include <vector>

#include <conjugate/detail/support/floating_point.hpp>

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

/// The sum of the integrals of `f(i, t)` for t from 0 to 1, over `count` panels i. The worst piece
/// is halved until the error is under `tolerance` × (`unit` + ∫|f|), or stops falling, as it does
/// once it is all rounding. `on_halving(i, from, to)` is told of each piece that is halved. Two
/// estimates may agree by accident, so halves keep at least the `inherited` share of an error.
template <std::floating_point Real, std::invocable<std::size_t, Real> Function>
Integral<Real> integrate_panels(
    Function f, std::size_t count, Real tolerance, Exactly<Real> unit = 0,
    const Exactly<std::function<void(std::size_t, Real, Real)>>& on_halving = {},
    Exactly<Real> inherited = 0) {
  struct Piece {
    std::size_t panel;
    Real from;
    Real to;
    Integral<Real> integral;
  };
  static const ClenshawCurtis<Real> rule;
  const auto piece = [&](std::size_t panel, Real from, Real to) -> Piece {
    const auto on_panel = [&](Real t) -> Real { return f(panel, t); };
    return {panel, from, to, rule(on_panel, from, to)};
  };
  std::vector<Piece> pieces;
  const auto add_halves = [&](const Piece& whole) -> void {
    const Real middle = (whole.from + whole.to) / 2;
    Piece left = piece(whole.panel, whole.from, middle);
    Piece right = piece(whole.panel, middle, whole.to);
    left.integral.error = right.integral.error =
        std::max(magnitude(left.integral.value + right.integral.value - whole.integral.value) / 2,
                 inherited * whole.integral.error);
    pieces.insert(pieces.end(), {left, right});
  };
  for (std::size_t i = 0; i < count; ++i) {
    add_halves(piece(i, 0, 1));
  }
  Real earlier_error = 0;
  for (int halvings = 0, checkpoint = 150;; ++halvings) {
    Integral<Real> total{0, unit};
    for (const Piece& own : pieces) {
      total += own.integral;
    }
    if (!(total.error > tolerance * total.absolute)) {
      return total;
    }
    if (halvings == checkpoint) {  // each jump of f takes about 40 halvings
      const bool stalled = total.error > earlier_error / 2;
      if (halvings > 150 &&
          (stalled || halvings > 5000 || total.error < Real{1e-11} * total.absolute)) {
        return total;
      }
      earlier_error = total.error;
      checkpoint *= 2;
    }
    const auto worst = std::ranges::max_element(
        pieces, {}, [](const Piece& own) -> Real { return own.integral.error; });
    const Piece whole = *worst;
    pieces.erase(worst);
    if (on_halving) {
      on_halving(whole.panel, whole.from, whole.to);
    }
    add_halves(whole);
  }
}

}  // namespace conjugate::detail
