/// \file
/// The shortest interval that holds a given probability.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/core/checks.hpp>
#include <conjugate/detail/numerics/solvers/integer_search.hpp>
#include <conjugate/detail/numerics/solvers/roots.hpp>
#include <conjugate/detail/support/double_double.hpp>
#include <conjugate/distributions/concepts.hpp>
#include <conjugate/distributions/detail/access.hpp>
#include <conjugate/distributions/detail/breakpoints.hpp>
#include <conjugate/distributions/detail/mixture/tabulated_mixture.hpp>

namespace conjugate::detail {

/// P(X = k) for each k of the range, in order. A component of a mixture is left out of the tails in
/// which it adds under 1e-30.
template <DiscreteDistribution D, class Real = typename D::real_type>
std::vector<Real> probability_table(const D& d, Interval<std::int64_t> range) {
  std::vector<Real> table(static_cast<std::size_t>(range.upper - range.lower + 1));
  const auto add = [&](const auto& part, Real log_weight, Interval<std::int64_t> counts) -> void {
    for (std::int64_t k = counts.lower; k <= counts.upper; ++k) {
      table[static_cast<std::size_t>(k - range.lower)] += std::exp(log_weight + part.log_pdf(k));
    }
  };
  if constexpr (Mixed<D>) {
    for_each_component(d, [&](const auto& part, Real /*weight*/, Real log_weight) -> void {
      const Real floor = -69 - log_weight;
      const auto [first, last] = range;
      const std::int64_t from =
          least_count(first, last, first, last - first,
                      [&](std::int64_t k) -> bool { return part.log_cdf(k) > floor; });
      const std::int64_t to =
          least_count(from, last, last, last - from,
                      [&](std::int64_t k) -> bool { return part.log_sf(k) < floor; });
      add(part, log_weight, {from, to});
    });
  } else {
    add(d, 0, range);
  }
  return table;
}

template <std::floating_point Real, Number T>
Real require_mass(std::string_view context, T mass) {
  if (!check_probability(mass) || mass == T{0}) {
    Status{mass, "it must be above 0 and at most 1"}.in("mass").require(context);
  }
  return static_cast<Real>(mass);
}

template <class T>
Interval<T> shorter(Interval<T> a, Interval<T> b) noexcept {
  return b.upper - b.lower < a.upper - a.lower ? b : a;
}

/// The interval whose ends have equal density, for a unimodal density. The unknown is the logit of
/// the lower tail's fraction of the excluded probability.
template <ContinuousDistribution D, std::floating_point Real = typename D::real_type>
Interval<Real> level_interval(const D& d, Exactly<Real> mass) {
  const auto ends = [&](Real logit) -> Interval<Real> {
    return {d.quantile((1 - mass) / (1 + std::exp(-logit))),
            d.upper_quantile((1 - mass) / (1 + std::exp(logit)))};
  };
  const auto height = [&](Real x) -> Real {
    constexpr auto floor = static_cast<Real>(-1e30);
    if constexpr (requires { DistributionAccess::drop_from_mode(d, x); }) {
      return is_finite(x) ? std::max(-DistributionAccess::drop_from_mode(d, x), floor) : floor;
    } else {
      return std::max(d.log_pdf(x), floor);
    }
  };
  const auto imbalance = [&](Real logit) -> Real {
    const auto [lower, upper] = ends(logit);
    return height(lower) - height(upper);
  };
  return ends(solve_outward<Real>(imbalance, 0, 1024));
}

/// For a multimodal density. The interval that leaves p below it shortens while its lower end has
/// the lower density, so each p at which that changes is a candidate.
template <ContinuousDistribution D, std::floating_point Real = typename D::real_type>
Interval<Real> best_level_interval(const D& d, Exactly<Real> mass) {
  const Real outside = 1 - mass;
  const auto ends = [&](Real p) -> Interval<Real> {
    return {d.quantile(p), d.upper_quantile(outside - p)};
  };
  const auto imbalance = [&](Interval<Real> own) -> Real {
    const Real difference = d.log_pdf(own.lower) - d.log_pdf(own.upper);
    return is_nan(difference) ? 0 : difference;
  };
  std::vector<Real> levels{0, outside};
  for (const Real x : breakpoints_of(d)) {
    levels.push_back(std::min(d.cdf(x), outside));
    levels.push_back(std::max(outside - d.sf(x), Real{0}));
  }
  sort_distinct(levels);
  Interval<Real> best = ends(0);
  bool shortens = imbalance(best) < 0;
  for (std::size_t i = 1; i < levels.size(); ++i) {
    const Interval<Real> own = ends(levels[i]);
    if (std::exchange(shortens, imbalance(own) < 0) && !shortens) {
      const auto turn = [&](Real p) -> Real { return imbalance(ends(p)); };
      const auto [before, after] = RootFinder<Real>{turn, 0}.between(levels[i - 1], levels[i]);
      best = shorter(best, shorter(ends(before), ends(after)));
    }
  }
  return shorter(best, ends(outside));
}

/// The interval touches an end of the support if the density there is no lower than at its own
/// other end. A U-shaped density offers both.
template <ContinuousDistribution D, std::floating_point Real = typename D::real_type>
Interval<Real> shortest_interval(const D& d, Exactly<Real> mass) {
  if constexpr (Mixed<D>) {
    if (is_worth_tabulating(d)) {
      const auto [lower, upper] = best_level_interval(TabulatedMixture<Wide<Real>>{d}, mass);
      return {static_cast<Real>(lower), static_cast<Real>(upper)};
    }
  }
  if constexpr (ListsBreakpoints<D>) {
    return best_level_interval(d, mass);
  }
  const auto [first, last] = d.support();
  const Interval<Real> left{first, d.quantile(mass)};
  const Interval<Real> right{d.upper_quantile(mass), last};
  const auto outweighs = [&](Real end, Real inside) -> bool {
    const Real height = d.log_pdf(end);
    return height > -plus_infinity<Real>() && height >= d.log_pdf(inside);
  };
  const bool from_first = outweighs(first, left.upper);
  const bool to_last = outweighs(last, right.lower);
  if (from_first && to_last) {
    return shorter(left, right);
  }
  if (from_first || to_last) {
    return from_first ? left : right;
  }
  return shorter(level_interval(d, mass), left);  // a spike at 0 may rival the peak
}

inline Interval<std::int64_t> require_scannable(std::string_view context,
                                                Interval<std::int64_t> range) {
  refuse_if(range.upper - range.lower > 10'000'000, context,
            "the search is longer than the limit of 10,000,000 counts");
  return range;
}

/// Slides a window over a range. Of the shortest that hold the mass, it takes the most probable.
template <DiscreteDistribution D>
Interval<std::int64_t> scan_for_interval(const D& d, typename D::real_type mass,
                                         Interval<std::int64_t> range) {
  using Real = typename D::real_type;
  const auto [first, last] = range;
  const Real enough = mass * (1 - 4 * epsilon<Real>);
  Interval<std::int64_t> best{first, last};
  Real heaviest = 0;
  DoubleDouble<Real> inside;
  const std::vector<Real> table = probability_table(d, range);
  for (std::int64_t lower = first, upper = first; upper <= last; ++upper) {
    inside += table[static_cast<std::size_t>(upper - first)];
    for (; lower <= upper && inside.value() >= enough; ++lower) {
      const std::int64_t gain = (best.upper - best.lower) - (upper - lower);
      if (gain > 0 || (gain == 0 && inside.value() > heaviest)) {
        best = {lower, upper};
        heaviest = inside.value();
      }
      inside -= table[static_cast<std::size_t>(lower - first)];
    }
  }
  return best;
}

/// The mode of a unimodal mass function.
template <DiscreteDistribution D>
std::int64_t single_mode(const D& d) {
  check_optional_members<D>();
  if constexpr (requires { d.mode(); }) {
    return d.mode();
  } else {
    return least_count(d.support().lower, d.support().upper, d.quantile(0.5), 1,
                       [&](std::int64_t k) -> bool { return d.log_pdf(k + 1) <= d.log_pdf(k); });
  }
}

template <DiscreteDistribution D>
Interval<std::int64_t> shortest_interval(const D& d, typename D::real_type mass) {
  const auto [first, last] = d.support();
  if (last - first < 2048 || requires { d.probabilities(); }) {
    return scan_for_interval(d, mass, {first, last});
  }
  if constexpr (Mixed<D>) {
    // The interval reaches both these quantiles, and is no longer than the one with equal tails.
    const auto [from, to] =
        require_scannable("hdi", {d.quantile((1 - mass) / 2), d.upper_quantile((1 - mass) / 2)});
    const std::int64_t lower = std::max(first, d.quantile(mass) - (to - from) - 1);
    const std::int64_t upper = std::min(last, d.upper_quantile(mass) + (to - from) + 1);
    return scan_for_interval(d, mass, require_scannable("hdi", {lower, upper}));
  }
  // A long support has one mode, or else one at each end.
  const bool falls = d.log_pdf(first) >= d.log_pdf(first + 1);
  const bool rises = last != INT64_MAX && d.log_pdf(last) > d.log_pdf(last - 1);
  if (falls || rises) {
    const Interval<std::int64_t> left{first, falls ? d.quantile(mass) : last};
    return rises ? shorter(left, {d.upper_quantile(mass), last}) : left;
  }
  const std::int64_t mode = single_mode(d);
  const auto heaviest = [&](std::int64_t length) -> Interval<std::int64_t> {
    const std::int64_t lower = least_count(
        std::max(first, mode - length), std::min(mode, last - length), mode - length / 2,
        length / 16,
        [&](std::int64_t k) -> bool { return d.log_pdf(k + length + 1) <= d.log_pdf(k); });
    return {lower, lower + length};
  };
  const std::int64_t longest = d.upper_quantile((1 - mass) / 2) - d.quantile((1 - mass) / 2);
  return heaviest(least_count(0, longest, longest, longest / 64, [&](std::int64_t length) -> bool {
    const auto [lower, upper] = heaviest(length);
    return d.cdf(lower - 1) + d.sf(upper) <= 1 - mass;
  }));
}

}  // namespace conjugate::detail
