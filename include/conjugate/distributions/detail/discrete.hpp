/// \file
/// The base of every distribution on the non-negative integers.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include <conjugate/detail/numerics/quadrature/count_average.hpp>
#include <conjugate/detail/numerics/solvers/integer_search.hpp>
#include <conjugate/detail/numerics/special/normal_quantile.hpp>
#include <conjugate/detail/support/double_double.hpp>
#include <conjugate/distributions/detail/univariate.hpp>

namespace conjugate::detail {

/// The upper end of the support of a count that has no bound.
inline constexpr std::int64_t unbounded = INT64_MAX;

/// ⌊x⌋ as a count, for x ≥ 0.
template <std::floating_point Real>
std::int64_t require_floor(std::string_view context, const char* name, Real x) {
  return require_count(context, name, std::floor(x));
}

/// ⌊x⌋, kept from 0 to `last`.
template <std::floating_point Real>
std::int64_t floor_up_to(Real x, std::int64_t last) noexcept {
  return x < static_cast<Real>(last) ? static_cast<std::int64_t>(std::max(x, Real{0})) : last;
}

template <Number T>
constexpr std::int64_t require_trials(std::string_view context, T trials) {
  const std::int64_t count = require_count(context, "trials", trials);
  refuse_if(count == unbounded, context, "trials", count, "it must be below the limit of 2^63 - 1");
  return count;
}

/// A `smooth` mass function extends analytically to real arguments, so a long sum is an integral.
enum class Mass : std::uint8_t { smooth, pointwise };

template <class Derived, std::floating_point Real, Mass Kind = Mass::smooth>
class Discrete : public Univariate<Derived, Discrete<Derived, Real, Kind>, Real, std::int64_t> {
 public:
  [[nodiscard]] Real entropy() const
    requires(Kind == Mass::smooth)
  {
    const auto surprisal = [](Wide<Real> log_mass, Count /*k*/) -> Wide<Real> { return -log_mass; };
    return static_cast<Real>(smooth_average(Derived::name, widened(this->self()), surprisal));
  }

 private:
  using Base = Univariate<Derived, Discrete, Real, std::int64_t>;
  using typename Base::Measure;
  using typename Base::WideTail;
  friend Base;
  friend Derived;

  /// Counts are passed in double-double, which is exact above 2^53 too.
  using Count = DoubleDouble<Wide<Real>>;

  constexpr Discrete() = default;

  /// ⌊x⌋, for a finite x ≥ 0.
  template <Number T>
  static Count floor_of(T x) noexcept {
    if (static_cast<long double>(x) < 0x1p63L) {
      return Count::from_count(static_cast<std::int64_t>(x));
    }
    return static_cast<Wide<Real>>(x);
  }

  template <Number T>
  [[nodiscard]] bool is_below_support(T x) const {
    return static_cast<long double>(x) < static_cast<long double>(this->self().support().lower);
  }

  /// How far the support goes on beyond k.
  [[nodiscard]] Wide<Real> room_above(Count k) const {
    const std::int64_t last = this->self().support().upper;
    return last != unbounded ? (Count::from_count(last) - k).high : plus_infinity<Wide<Real>>();
  }

  template <Number T>
  [[nodiscard]] Wide<Real> wide_log_pdf(T x) const {
    const bool whole = is_count(x) || (static_cast<long double>(x) >= 0x1p63L &&
                                       is_finite(static_cast<Wide<Real>>(x)));
    if (!whole || is_below_support(x) || room_above(floor_of(x)) < 0) {
      return -plus_infinity<Wide<Real>>();
    }
    const Wide<Real> result = DistributionAccess::log_density(this->self(), floor_of(x));
    if (is_nan(result)) [[unlikely]] {  // a sum has overflowed
      require_within_limit(Derived::name, "x", static_cast<Wide<Real>>(x));
    }
    return result;
  }

  template <Number T>
  [[nodiscard]] Wide<Real> measure(T x, Side side, Measure of) const {
    if (is_below_support(x)) {
      return (WideTail{Side::lower, 0}.*of)(side);
    }
    if (!is_finite(static_cast<Wide<Real>>(x)) || room_above(floor_of(x)) <= 0) {
      return (WideTail{Side::upper, 0}.*of)(side);
    }
    const auto at = [&](Count k) -> Wide<Real> {
      return (DistributionAccess::tail(this->self(), k).*of)(side);
    };
    const Count k = floor_of(x);
    const std::int64_t step = grid_step(k);
    if (step <= 1) {
      return at(k);
    }
    const auto beyond = static_cast<Wide<Real>>(static_cast<std::int64_t>(x) % step);
    const Wide<Real> from = at(k - beyond);
    const Wide<Real> to = at(k - beyond + static_cast<Wide<Real>>(step));
    return is_finite(to - from) ? std::lerp(from, to, beyond / static_cast<Wide<Real>>(step))
                                : at(k);
  }

  /// In a distribution wider than 1e12, the mass of one count may be below the rounding error of a
  /// tail. So, as for a continuous distribution's `Grid`, tails are computed this far apart and
  /// interpolated linearly.
  [[nodiscard]] std::int64_t grid_step(Count k) const {
    const Count first = Count::from_count(this->self().support().lower);
    const Wide<Real> room = std::min((k - first).high, room_above(k));
    if (room < Wide<Real>{0x1p40} || k.high >= Wide<Real>{0x1p63}) {
      return 1;
    }
    const Wide<Real> width = std::min<Wide<Real>>(room, this->self().stddev());
    return width < Wide<Real>{0x1p40} ? 1 : std::int64_t{1} << (std::ilogb(width) - 33);
  }

  /// A search that starts from the normal approximation.
  [[nodiscard]] std::int64_t invert(TailProbability<Wide<Real>> level) const {
    const auto reached = [&](std::int64_t k) -> bool {
      const auto mass = static_cast<Real>(measure(k, level.side, &WideTail::mass));
      return level.side == Side::lower ? mass >= level.mass : mass <= level.mass;
    };
    const auto to_count = [](Wide<Real> x) -> std::int64_t {
      return is_finite(x) ? floor_up_to(x, unbounded) : 0;
    };
    const Wide<Real> spread = this->self().stddev();
    const auto [first, last] = this->self().support();
    const std::int64_t k = least_count(
        first, last, to_count(this->self().mean() + spread * normal_quantile(level.smaller())),
        to_count(spread / 16), reached);
    refuse_if(k == unbounded, Derived::name,
              "the quantile is beyond the limit of 2^63 for a count");
    return k;
  }
};

/// A distribution of the library whose mass function is smooth between the counts.
template <class D>
concept SmoothCountDistribution = std::derived_from<D, Discrete<D, typename D::real_type>>;

/// E[f(log p(K), K)] for K ~ p, and an f that is smooth between the counts.
template <SmoothCountDistribution P, class Function,
          std::floating_point Real = typename P::real_type>
Real smooth_average(std::string_view context, const P& p, Function f) {
  using Count = DoubleDouble<Real>;
  const Interval<std::int64_t> support = p.support();
  const Count first = Count::from_count(support.lower);
  const bool bounded = support.upper != unbounded;
  const Count trials = Count::from_count(support.upper - support.lower);
  std::pair<Real, Real> bulk{p.mean() - first.high, p.stddev()};
  if constexpr (requires { DistributionAccess::bulk(p); }) {
    bulk = DistributionAccess::bulk(p);
  }
  const bool mirror = bounded && bulk.first > trials.high / 2;
  auto term = [&](Count count, Count remaining) -> std::pair<Real, Real> {
    // The smaller of the two has the more digits.
    const bool by_count = !bounded || count.high < remaining.high;
    const Count smaller = by_count ? count : remaining;
    const Count k = first + (by_count == mirror ? trials - smaller : smaller);
    const Real log_mass = DistributionAccess::log_density(p, k);
    return {log_mass, f(log_mass, k)};
  };
  CountAverage<Real, decltype(term)> average{term, bounded ? std::optional{trials} : std::nullopt};
  return average(context, mirror ? trials.high - bulk.first : bulk.first, bulk.second);
}

/// E[f(log p(K), log q(K))] for K ~ p, where q has mass wherever p has.
template <SmoothCountDistribution P, SmoothCountDistribution Q, class Function,
          std::floating_point Real = typename P::real_type>
Real average_of_log_masses(std::string_view context, const P& p, const Q& q, Function f) {
  return smooth_average(context, p, [&](Real log_mass, DoubleDouble<Real> k) -> Real {
    return f(log_mass, DistributionAccess::log_density(q, k));
  });
}

}  // namespace conjugate::detail
