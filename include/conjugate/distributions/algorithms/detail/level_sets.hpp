/// \file
/// The sets on which a density exceeds a level, which give highest-density regions and modes.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <limits>
#include <numeric>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/detail/numerics/solvers/maximum.hpp>
#include <conjugate/detail/numerics/solvers/roots.hpp>
#include <conjugate/detail/support/double_double.hpp>
#include <conjugate/distributions/algorithms/detail/shortest_interval.hpp>
#include <conjugate/distributions/concepts.hpp>
#include <conjugate/distributions/detail/breakpoints.hpp>

namespace conjugate::detail {

/// Sorts intervals, and joins those that are at most `gap` apart.
template <class T>
std::vector<Interval<T>> joined(std::vector<Interval<T>> pieces, Exactly<T> gap) {
  std::ranges::sort(pieces, {}, &Interval<T>::lower);
  std::vector<Interval<T>> result;
  for (const Interval<T>& piece : pieces) {
    if (!result.empty() && piece.lower <= result.back().upper + gap) {
      result.back().upper = std::max(result.back().upper, piece.upper);
    } else {
      result.push_back(piece);
    }
  }
  return result;
}

template <class To, class From>
std::vector<Interval<To>> converted(const std::vector<Interval<From>>& pieces) {
  std::vector<Interval<To>> result;
  result.reserve(pieces.size());
  for (const auto& [lower, upper] : pieces) {
    result.push_back({static_cast<To>(lower), static_cast<To>(upper)});
  }
  return result;
}

/// A log density, divided into pieces on which it is monotone.
template <std::floating_point Real>
class LevelSets {
 public:
  using Region = std::vector<Interval<Real>>;

  /// It refers to `d`.
  template <ContinuousDistribution D>
  explicit LevelSets(const D& d)
      : height_{[&d](Real x) -> Real { return d.log_pdf(x); }},
        mass_{[&d](Interval<Real> range) -> Real { return mass_within(d, range); }},
        middle_height_{d.log_pdf(d.quantile(Real{0.5}))} {
    const Interval<Real> support = d.support();
    for (const Real x : breakpoints_of(d)) {
      if (x >= support.lower && x <= support.upper) {
        knots_.push_back({x, height_(x)});
      }
    }
    add_turning_points();
  }

  /// The mode. An end of the support wins a tie, as rounding may favour its neighbours.
  [[nodiscard]] Real mode() const {
    const Knot top = std::ranges::max(knots_, {}, &Knot::height);
    const Real tie = top.height - noise(top.height);
    const Knot end = knots_.front().height >= tie ? knots_.front() : knots_.back();
    return end.height >= tie ? end.place : top.place;
  }

  /// Where the density exceeds a level, which is lowered until that holds the mass.
  [[nodiscard]] Region highest(Real mass) const {
    const auto shortfall = [&](Real level) -> Real { return mass - mass_of(above(level)); };
    const auto [low, high] = RootFinder<Real>{shortfall, 1}.from(
        is_finite(middle_height_) ? middle_height_ : 0, Real{1e5});
    return filled(above(high + noise(high)), above(low - noise(low)), mass);
  }

 private:
  struct Knot {
    Real place;
    Real height;
  };

  static Real noise(Real height) noexcept {
    return is_finite(height) ? 64 * epsilon<Real> * (1 + magnitude(height)) : 0;
  }

  void add_turning_points() {
    const std::size_t size = knots_.size();
    for (std::size_t i = 1; i + 1 < size; ++i) {
      const Knot before = knots_[i - 1];
      const Knot here = knots_[i];
      const Knot after = knots_[i + 1];
      const Real sign = here.height > before.height ? 1 : -1;
      if (is_finite(here.height) && is_finite(after.place - before.place) &&
          here.height != before.height && sign * here.height >= sign * after.height) {
        const auto turned = [&](Wide<Real> at) -> Wide<Real> {
          return sign * height_(static_cast<Real>(at));
        };
        const auto x = static_cast<Real>(
            highest_point(turned, UnconstrainingTransform<Wide<Real>>{before.place, after.place}));
        knots_.push_back({x, height_(x)});
      }
    }
    std::ranges::sort(knots_, {}, &Knot::place);
  }

  [[nodiscard]] Region above(Real level) const {
    Region region;
    for (std::size_t i = 0; i < knots_.size(); ++i) {
      const bool inside = knots_[i].height >= level;
      const bool was_inside = i > 0 && knots_[i - 1].height >= level;
      Real x = knots_[i].place;
      if (i > 0 && inside != was_inside) {
        const Real sign = inside ? 1 : -1;
        x = solve_between([&](Real at) -> Real { return sign * (height_(at) - level); },
                          knots_[i - 1].place, x);
      }
      if (was_inside) {
        region.back().upper = x;
      } else if (inside) {
        region.push_back({x, knots_[i].place});
      }
    }
    return region;
  }

  [[nodiscard]] Real mass_of(const Region& region) const {
    Real total = 0;
    for (const Interval<Real>& piece : region) {
      total += mass_(piece);
    }
    return total;
  }

  /// Where the density is flat, no level holds the mass exactly. So each end of `inner` moves the
  /// same fraction of the way to the corresponding end in `outer`.
  [[nodiscard]] Region filled(const Region& inner, const Region& outer, Real mass) const {
    Region cores;
    Region rooms;
    for (const Interval<Real>& whole : outer) {
      const std::size_t first = cores.size();
      for (const Interval<Real>& core : inner) {
        if (core.upper >= whole.lower && core.lower <= whole.upper) {
          cores.push_back(core);
        }
      }
      if (cores.size() == first) {
        const Real middle = std::midpoint(whole.lower, whole.upper);
        cores.push_back({middle, middle});
      }
      rooms.resize(cores.size(), whole);
      for (std::size_t i = first + 1; i < cores.size(); ++i) {
        rooms[i].lower = rooms[i - 1].upper = std::midpoint(cores[i - 1].upper, cores[i].lower);
      }
    }
    const auto grown = [&](Real share) -> Region {
      Region region;
      for (std::size_t i = 0; i < cores.size(); ++i) {
        region.push_back({std::lerp(cores[i].lower, rooms[i].lower, share),
                          std::lerp(cores[i].upper, rooms[i].upper, share)});
      }
      return region;
    };
    const auto excess = [&](Real share) -> Real { return mass_of(grown(share)) - mass; };
    return joined(grown(RootFinder<Real>{excess, 1}.between(0, 1).above), 0);
  }

  std::function<Real(Real)> height_;
  std::function<Real(Interval<Real>)> mass_;
  Real middle_height_;
  std::vector<Knot> knots_;
};

template <ContinuousDistribution D, std::floating_point Real = typename D::real_type>
std::vector<Interval<Real>> highest_region(std::string_view /*context*/, const D& d,
                                           Exactly<Real> mass) {
  if constexpr (Mixed<D>) {
    if (is_worth_tabulating(d)) {
      const TabulatedMixture<Wide<Real>> table{d};
      return converted<Real>(LevelSets<Wide<Real>>{table}.highest(mass));
    }
  }
  return LevelSets<Real>{d}.highest(mass);
}

/// Takes counts in order of their probability. Of the n central counts that hold all but
/// (1 − mass)/2, those left out hold as much again. So no count under (1 − mass)/2n is taken.
template <DiscreteDistribution D, std::floating_point Real = typename D::real_type>
std::vector<Interval<std::int64_t>> highest_region(std::string_view context, const D& d,
                                                   Exactly<Real> mass) {
  const auto central = [&](Real tail) -> Interval<std::int64_t> {
    return require_scannable(context, {d.quantile(tail), d.upper_quantile(tail)});
  };
  const auto [from, to] = central((1 - mass) / 4);
  const auto [first, last] = central((1 - mass) / 2 / static_cast<Real>(to - from + 2));
  std::vector<std::pair<Real, std::int64_t>> ranked;
  for (const Real probability : probability_table(d, {first, last})) {
    ranked.emplace_back(-probability, first + std::ssize(ranked));
  }
  std::ranges::sort(ranked);
  std::vector<Interval<std::int64_t>> taken;
  DoubleDouble<Real> inside;
  for (const auto& [negated, k] : ranked) {
    taken.push_back({k, k});
    inside += -negated;
    if (inside.value() >= mass * (1 - 4 * epsilon<Real>)) {
      break;
    }
  }
  return joined(std::move(taken), 1);
}

/// The mode of a distribution that may be multimodal.
template <ScalarDistribution D>
typename D::value_type highest_mode(const D& d) {
  using Real = typename D::real_type;
  if constexpr (ContinuousDistribution<D>) {
    if constexpr (Mixed<D>) {
      if (is_worth_tabulating(d)) {
        const TabulatedMixture<Wide<Real>> table{d};
        return static_cast<Real>(LevelSets<Wide<Real>>{table}.mode());
      }
    }
    return LevelSets<Real>{d}.mode();
  } else {
    return highest_region("mode", d, std::numeric_limits<Real>::min()).front().lower;
  }
}

}  // namespace conjugate::detail
