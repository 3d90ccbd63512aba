/// \file
/// The smallest set that holds a given share of a law on numbers. Where the density has several
/// peaks, it may be several intervals.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/core/compensated.hpp>
#include <conjugate/distributions/concepts.hpp>
#include <conjugate/distributions/intervals.hpp>
#include <conjugate/distributions/landmarks.hpp>
#include <conjugate/numerics/peak.hpp>
#include <conjugate/numerics/roots.hpp>

namespace conjugate {
namespace detail {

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

/// A log density, cut into stretches on which it only rises or only falls.
template <std::floating_point Real>
class Relief {
 public:
  using Region = std::vector<Interval<Real>>;

  /// It refers to `d`.
  template <ContinuousDistribution D>
  explicit Relief(const D& d)
      : height_{[&d](Real x) -> Real { return d.log_pdf(x); }},
        mass_{[&d](Interval<Real> range) -> Real {
          const Real below = d.cdf(range.lower);
          return below < Real{0.5} ? d.cdf(range.upper) - below
                                   : d.sf(range.lower) - d.sf(range.upper);
        }},
        middle_height_{d.log_pdf(d.quantile(Real{0.5}))} {
    for (const Real x : landmarks_of(d)) {
      if (x >= d.support().lower && x <= d.support().upper) {
        knots_.push_back({x, height_(x)});
      }
    }
    add_turning_points();
  }

  /// The highest point. An end of the support wins a tie, as rounding may favour its neighbours.
  [[nodiscard]] Real summit() const {
    const Knot top = std::ranges::max(knots_, {}, &Knot::height);
    const Real noise = is_finite(top.height) ? 64 * epsilon<Real> * (1 + magnitude(top.height)) : 0;
    const Knot end = knots_.front().height >= top.height - noise ? knots_.front() : knots_.back();
    return end.height >= top.height - noise ? end.place : top.place;
  }

  /// Where the density exceeds a level, which is lowered until that holds the mass.
  [[nodiscard]] Region highest(Real mass) const {
    const auto shortfall = [&](Real level) -> Real { return mass - mass_of(above(level)); };
    const auto [low, high] = RootFinder<Real>{shortfall, 1}.from(
        is_finite(middle_height_) ? middle_height_ : 0, Real{1e5});
    return filled(above(high), above(low), mass);
  }

 private:
  struct Knot {
    Real place;
    Real height;
  };

  void add_turning_points() {
    const std::size_t size = knots_.size();
    for (std::size_t i = 1; i + 1 < size; ++i) {
      const Knot before = knots_[i - 1];
      const Knot here = knots_[i];
      const Knot after = knots_[i + 1];
      const Real sign = here.height > before.height ? 1 : -1;
      if (is_finite(here.height) && is_finite(after.place - before.place) &&
          here.height != before.height && sign * here.height >= sign * after.height) {
        const Real x = highest_point([&](Real at) -> Real { return sign * height_(at); },
                                     Stretch<Real>{before.place, after.place});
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

  /// Where the density is flat, no level holds the mass exactly. So `inner` grows within `outer`.
  [[nodiscard]] Region filled(Region inner, const Region& outer, Real mass) const {
    const auto grow = [&](Real from, Real to) -> void {
      const Real lacking = mass - mass_of(inner);
      if (lacking <= 8 * epsilon<Real> * mass || from == to) {
        return;
      }
      const auto excess = [&](Real x) -> Real {
        return from < to ? mass_({from, x}) - lacking : lacking - mass_({x, from});
      };
      const Real end = solve_between(excess, std::min(from, to), std::max(from, to));
      inner.push_back({std::min(from, end), std::max(from, end)});
    };
    const Region cores = inner;
    for (const Interval<Real>& whole : outer) {
      Real reached = whole.lower;
      for (const Interval<Real>& core : cores) {
        if (core.upper >= whole.lower && core.lower <= whole.upper) {
          grow(core.lower, std::min(reached, core.lower));
          reached = core.upper;
        }
      }
      grow(reached, std::max(reached, whole.upper));
    }
    return joined(std::move(inner), 0);
  }

  std::function<Real(Real)> height_;
  std::function<Real(Interval<Real>)> mass_;
  Real middle_height_;
  std::vector<Knot> knots_;
};

template <ContinuousDistribution D, std::floating_point Real = typename D::real_type>
std::vector<Interval<Real>> highest_region(std::string_view /*context*/, const D& d,
                                           Exactly<Real> mass) {
  return Relief<Real>{d}.highest(mass);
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
  for (std::int64_t k = first; k <= last; ++k) {
    ranked.emplace_back(-d.log_pdf(k), k);
  }
  std::ranges::sort(ranked);
  std::vector<Interval<std::int64_t>> taken;
  Compensated<Real> inside;
  for (const auto& [surprise, k] : ranked) {
    taken.push_back({k, k});
    inside += std::exp(-surprise);
    if (inside.value() >= mass * (1 - 4 * epsilon<Real>)) {
      break;
    }
  }
  return joined(std::move(taken), 1);
}

/// The mode of a law that may have several peaks.
template <ScalarDistribution D>
typename D::value_type highest_mode(const D& d) {
  using Real = typename D::real_type;
  if constexpr (ContinuousDistribution<D>) {
    return Relief<Real>{d}.summit();
  } else {
    return highest_region("mode", d, std::numeric_limits<Real>::min()).front().lower;
  }
}

}  // namespace detail

/// The highest-density region: the intervals, in rising order, that hold `mass` in the least room.
/// A discrete law's region holds at least `mass`.
template <ScalarDistribution D, Number T>
[[nodiscard]] std::vector<Interval<typename D::value_type>> highest_density_region(const D& d,
                                                                                   T mass) {
  using Value = typename D::value_type;
  constexpr std::string_view context = "highest_density_region";
  const auto& wide = detail::widened(d);
  const auto share =
      detail::require_mass<typename std::remove_cvref_t<decltype(wide)>::real_type>(context, mass);
  if (share == 1) {
    return {d.support()};
  }
  std::vector<Interval<Value>> region;
  for (const auto& [lower, upper] : detail::highest_region(context, wide, share)) {
    region.push_back({static_cast<Value>(lower), static_cast<Value>(upper)});
  }
  return region;
}

}  // namespace conjugate
