/// \file
/// Intervals that hold a given share of a law on numbers.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <utility>

#include <boost/math/tools/toms748_solve.hpp>

#include <conjugate/core/checks.hpp>
#include <conjugate/core/compensated.hpp>
#include <conjugate/distributions/access.hpp>
#include <conjugate/distributions/concepts.hpp>
#include <conjugate/numerics/boost_policy.hpp>
#include <conjugate/numerics/search.hpp>

namespace conjugate {
namespace detail {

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

/// The interval whose ends have equal density, for a law that rises to one mode and then falls. The
/// unknown is the logit of the lower tail's share in the mass left out.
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
  std::pair<Real, Real> inner{0, imbalance(0)};
  const Real direction = inner.second > 0 ? -1 : 1;
  std::pair<Real, Real> outer{direction, imbalance(direction)};
  while (inner.second != 0 && outer.second * direction < 0) {
    if (magnitude(outer.first) > 1000) {
      return ends(outer.first);
    }
    inner = std::exchange(outer, {2 * outer.first, imbalance(2 * outer.first)});
  }
  if (inner.second == 0) {
    return ends(inner.first);
  }
  const auto [low, high] = std::minmax(inner, outer);
  const auto close = [](Real a, Real b) -> bool {
    return magnitude(a - b) <= 4 * epsilon<Real> * std::max(Real{1}, magnitude(a));
  };
  std::uintmax_t rounds = 200;
  const auto root = boost::math::tools::toms748_solve(imbalance, low.first, high.first, low.second,
                                                      high.second, close, rounds, BoostPolicy{});
  return ends((root.first + root.second) / 2);
}

/// The interval touches an end of the support if the density there is no lower than at its own
/// other end. A U-shaped density offers both.
template <ContinuousDistribution D, std::floating_point Real = typename D::real_type>
Interval<Real> shortest_interval(const D& d, Exactly<Real> mass) {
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

/// Slides a window over every count. Of the shortest that hold the mass, it takes the heaviest.
template <DiscreteDistribution D>
Interval<std::int64_t> scan_for_interval(const D& d, typename D::real_type mass) {
  using Real = typename D::real_type;
  const auto [first, last] = d.support();
  const Real enough = mass * (1 - 4 * epsilon<Real>);
  Interval<std::int64_t> best{first, last};
  Real heaviest = 0;
  Compensated<Real> inside;
  for (std::int64_t lower = first, upper = first; upper <= last; ++upper) {
    inside += std::exp(d.log_pdf(upper));
    for (; lower <= upper && inside.value() >= enough; ++lower) {
      const std::int64_t gain = (best.upper - best.lower) - (upper - lower);
      if (gain > 0 || (gain == 0 && inside.value() > heaviest)) {
        best = {lower, upper};
        heaviest = inside.value();
      }
      inside -= std::exp(d.log_pdf(lower));
    }
  }
  return best;
}

template <DiscreteDistribution D>
Interval<std::int64_t> shortest_interval(const D& d, typename D::real_type mass) {
  const auto [first, last] = d.support();
  if (last - first < 2048 || requires { d.probabilities(); }) {
    return scan_for_interval(d, mass);
  }
  // A long support has one mode, or else one at each end.
  const bool falls = d.log_pdf(first) >= d.log_pdf(first + 1);
  const bool rises = last != INT64_MAX && d.log_pdf(last) > d.log_pdf(last - 1);
  if (falls || rises) {
    const Interval<std::int64_t> left{first, falls ? d.quantile(mass) : last};
    return rises ? shorter(left, {d.upper_quantile(mass), last}) : left;
  }
  const std::int64_t mode = d.mode();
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

}  // namespace detail

/// The interval that leaves (1 − mass)/2 in each tail, or at most that for a discrete law.
template <ScalarDistribution D, Number T>
Interval<typename D::value_type> credible_interval(const D& d, T mass) {
  using Wide = detail::Wide<typename D::real_type>;
  const Wide outside = (1 - detail::require_mass<Wide>("credible_interval", mass)) / 2;
  return {d.quantile(outside), d.upper_quantile(outside)};
}

/// The highest-density interval: the shortest single interval that holds `mass`.
template <ScalarDistribution D, Number T>
Interval<typename D::value_type> hdi(const D& d, T mass) {
  using Value = typename D::value_type;
  const auto& wide = detail::widened(d);
  const auto share =
      detail::require_mass<typename std::remove_cvref_t<decltype(wide)>::real_type>("hdi", mass);
  if (share == 1) {
    return d.support();
  }
  const auto [lower, upper] = detail::shortest_interval(wide, share);
  return {static_cast<Value>(lower), static_cast<Value>(upper)};
}

}  // namespace conjugate
