/// \file
/// The fast rule for an expected loss: E[max(best rival − chosen, 0)] = ∫ F(x) (1 − Π Fⱼ(x)) dx.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <optional>
#include <vector>

#include <conjugate/comparisons/detail/tabulated.hpp>
#include <conjugate/detail/numerics/quadrature/product_integral.hpp>

namespace conjugate::detail {

/// factor × X + shift for a tabulated X, or the shift alone if the factor is 0.
template <std::floating_point Real>
struct ScaledTable {
  const Tabulated<Real>* base;
  Real factor = 1;
  Real shift = 0;

  static ScaledTable number(Real value) noexcept { return {nullptr, 0, value}; }

  [[nodiscard]] bool is_usable() const noexcept {
    return (base != nullptr || factor == 0) && Axis<Real>::is_moderate(factor) &&
           Axis<Real>::is_moderate(shift);
  }

  [[nodiscard]] DoubleDouble<Real> point(Real u) const noexcept {
    return factor == 0 ? shift : base->axis.point(u) * factor + shift;
  }

  [[nodiscard]] Real spread() const noexcept {
    return factor == 0 ? Real{1e300} : magnitude(factor) * base->spread();
  }

  /// The ends of its panels, less the reference. A long logarithmic panel is divided.
  [[nodiscard]] std::vector<Real> breakpoints(DoubleDouble<Real> reference) const {
    if (factor == 0) {
      return {(shift - reference).high};
    }
    std::vector<Real> points = base->table.edges();
    const Interval<Real> range{points.front(), points.back()};
    for (int u = -42; base->axis.is_logarithmic && u < std::min(range.upper, Real{400}); u += 3) {
      if (u > range.lower) {
        points.push_back(static_cast<Real>(u));
      }
    }
    for (Real& u : points) {
      u = (point(u) - reference).high;
    }
    return points;
  }

  /// The tails on `side` of reference + t. Both tails of a constant include the constant itself.
  template <std::size_t N>
  [[nodiscard]] std::array<Real, N> tails(DoubleDouble<Real> reference, std::array<Real, N> t,
                                          Side side) const noexcept {
    const DoubleDouble<Real> start = reference - shift;
    if (factor == 0) {
      const bool is_within =
          side == Side::lower ? t.back() >= -start.high : t.back() <= -start.high;
      t.fill(is_within ? 1 : 0);
      return t;
    }
    const DoubleDouble<Real> inverse = DoubleDouble<Real>{1} / factor;
    for (Real& value : t) {
      value = base->axis.offset((start + value) * inverse);
    }
    return base->table.tails(t, base->table.densities(t), factor > 0 ? side : opposite(side));
  }
};

/// Nothing unless the quadrature converges, and what the tables leave out cannot show.
template <std::floating_point Real>
std::optional<Real> tabulated_loss(const ScaledTable<Real>& chosen,
                                   const std::vector<ScaledTable<Real>>& rivals) {
  if (!chosen.is_usable() || !std::ranges::all_of(rivals, &ScaledTable<Real>::is_usable)) {
    return std::nullopt;
  }
  const ScaledTable<Real> narrowest = std::ranges::min(rivals, {}, &ScaledTable<Real>::spread);
  const DoubleDouble<Real> reference =
      (narrowest.spread() < chosen.spread() ? narrowest : chosen).point(0);
  std::vector<Real> points = chosen.breakpoints(reference);
  Interval<Real> range{std::ranges::min(points), std::ranges::min(points)};
  Real lost = chosen.factor == 0 ? 0 : chosen.base->table.lost();
  for (const ScaledTable<Real>& rival : rivals) {
    const std::vector<Real> own = rival.breakpoints(reference);
    range.upper = std::max(range.upper, std::ranges::max(own));
    points.insert(points.end(), own.begin(), own.end());
    lost += rival.factor == 0 ? 0 : rival.base->table.lost();
  }
  const Real length = range.upper - range.lower;
  if (!(length > Real{1e-4} * magnitude(range.upper)) || length > Real{1e100}) {
    return std::nullopt;
  }
  std::erase_if(points, [&](Real t) -> bool { return t < range.lower || t > range.upper; });
  sort_distinct(points);
  const auto factors = [&]<std::size_t N>(const std::array<Real, N>& t) -> FactorValues<Real, N> {
    FactorValues<Real, N> values{chosen.tails(reference, t, Side::lower), {}};
    for (const ScaledTable<Real>& rival : rivals) {
      const std::array<Real, N> above = rival.tails(reference, t, Side::upper);
      for (std::size_t k = 0; k < N; ++k) {
        values.second[k] += (1 - values.second[k]) * above[k];
      }
    }
    return values;
  };
  const auto integral = ProductIntegral<Real>::of(factors, points);
  return integral.is_within() && lost * length < Real{1e-11} * integral.value
             ? std::optional{integral.value}
             : std::nullopt;
}

/// The mean distance by which x lies on `side` of the bar, counting 0 for the other side.
template <std::floating_point Real>
std::optional<Real> tabulated_excess(const ScaledTable<Real>& x, const ScaledTable<Real>& bar,
                                     Side side) {
  return side == Side::lower ? tabulated_loss(x, {bar}) : tabulated_loss(bar, {x});
}

}  // namespace conjugate::detail
