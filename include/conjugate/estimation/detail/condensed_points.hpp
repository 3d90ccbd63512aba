/// \file
/// A few weighted points that stand for many, so that a fit to them is quick.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include <conjugate/detail/numerics/quadrature/gauss_rule.hpp>
#include <conjugate/distributions/concepts.hpp>

namespace conjugate::detail {

/// The number and the mass of the first atoms, up to a distance and a mass. The run is halved while
/// its mass is lopsided, as on the side of a narrow peak.
template <std::floating_point Real>
std::pair<std::size_t, Real> even_run(std::span<const Atom<Real>> atoms, Real reach, Real most) {
  for (;;) {
    std::size_t count = 0;
    Real mass = 0;
    Real moment = 0;
    for (; count < atoms.size() && mass < most && atoms[count].place - atoms[0].place <= reach;
         ++count) {
      mass += atoms[count].weight;
      moment += atoms[count].weight * (atoms[count].place - atoms[0].place);
    }
    const Real length = atoms[count - 1].place - atoms[0].place;
    if (count < 8 || mass < Real{1e-3} ||
        magnitude(moment / mass / length - Real{0.5}) < Real{0.12}) {
      return {count, mass};
    }
    reach = length / 2;
  }
}

/// Sorts the points and scales their weights to add up to 1. Then each short run of them becomes
/// the two points that have its first three moments.
template <std::floating_point Real>
std::vector<WeightedPoint<Real>> condensed(std::vector<WeightedPoint<Real>> points) {
  std::ranges::sort(points, {}, &WeightedPoint<Real>::place);
  Real total = 0;
  for (const WeightedPoint<Real>& point : points) {
    total += point.weight;
  }
  std::vector<Atom<Real>> atoms;
  Real below = 0;
  Interval<Real> bulk{points.front().place, points.front().place};
  for (const WeightedPoint<Real>& point : points) {
    if (atoms.empty() || point.place > atoms.back().place) {
      atoms.push_back({point.place, 0, 0, 1});
    }
    atoms.back().weight += point.weight / total;
    bulk = {below < Real{0.01} ? point.place : bulk.lower,
            below < Real{0.99} ? point.place : bulk.upper};
    below += point.weight / total;
  }
  std::vector<WeightedPoint<Real>> few;
  below = 0;
  for (std::size_t first = 0, last = 0; first < atoms.size(); first = last) {
    const Real tail = std::clamp(std::min(below, 1 - below), Real{1e-7}, Real{0.5});
    const Real reach = (bulk.upper - bulk.lower) / (tail < Real{0.01} ? 24 : 48);
    const auto [length, mass] =
        even_run<Real>(std::span(atoms).subspan(first), reach, std::min(tail / 2, Real{0.025}));
    last = first + length;
    below += mass;
    if (last - first > 2) {
      OrthogonalPolynomials<Real> polynomials{
          std::span<const Atom<Real>>(&atoms[first], last - first)};
      polynomials.extend();
      polynomials.extend();
      if (polynomials.append_rule(few)) {
        continue;
      }
    }
    for (std::size_t i = first; i < last; ++i) {
      few.push_back({atoms[i].place, atoms[i].weight});
    }
  }
  return few;
}

}  // namespace conjugate::detail
