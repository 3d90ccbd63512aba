/// \file
/// Truncated(base, lower, upper): the density f(x)/(F(upper) − F(lower)) on that range, where f and
/// F are the base's density and cdf.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <numbers>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <conjugate/detail/numerics/quadrature/adaptive.hpp>
#include <conjugate/distributions/algorithms/expectation.hpp>
#include <conjugate/distributions/algorithms/regions.hpp>
#include <conjugate/distributions/detail/breakpoints.hpp>
#include <conjugate/distributions/detail/continuous.hpp>
#include <conjugate/distributions/detail/mixture/left_out_tails.hpp>

namespace conjugate {
namespace detail {

/// A distribution with a density on the line, and not on a circle.
template <class D>
concept Truncatable = ContinuousDistribution<D> && !requires { D::period; };

/// log P(lower < X < upper), as a difference of the smaller tails. Where those nearly cancel, the
/// range is short, and the density is integrated instead.
template <ContinuousDistribution D, std::floating_point Real = typename D::real_type>
Real log_mass_between(const D& d, Exactly<Real> lower, Exactly<Real> upper) {
  const Real up_to = d.log_cdf(upper);
  const Real from = d.log_sf(lower);
  const Real whole = std::min(up_to, from);
  if (!is_finite(whole) || lower >= upper) {
    return -plus_infinity<Real>();
  }
  const Real share = -std::expm1((up_to < from ? d.log_cdf(lower) : d.log_sf(upper)) - whole);
  if (share < Real{1} / 64 && is_finite(upper - lower)) {
    const Real height = std::max(d.log_pdf(lower), d.log_pdf(upper));
    const Real noise = 32 * epsilon<Real> * (1 + magnitude(height));
    const auto relative = [&](std::size_t /*panel*/, Real u) -> Real {
      return std::exp(d.log_pdf(std::lerp(lower, upper, u)) - height);
    };
    const Integral<Real> mean = integrate_panels<Real>(relative, 1, noise);
    if (is_finite(mean.value) && mean.error * share <= noise * mean.value) {
      return height + std::log(mean.value) + std::log(upper - lower);
    }
  }
  return whole + std::log(std::max(share, Real{0}));
}

/// A truncated density is a ratio to the mass in the range. If that is e^(−m), both logs carry an
/// error of m × epsilon, which a difference of tails magnifies up to 64 times.
template <std::floating_point Real>
Real require_usable_mass(Real log_mass) {
  if (log_mass < Real{-1e8}) {
    Status{log_mass, "a range so far in a tail leaves under six digits: the limit is -1e8"}
        .in("the log of the mass in the range")
        .require("Truncated");
  }
  return log_mass;
}

template <std::floating_point Real, Number A, Number B>
Interval<Real> require_range(std::string_view context, A lower, B upper) {
  check_point(lower).in("lower").require(context);
  check_point(upper).in("upper").require(context);
  const Interval<Real> range{static_cast<Real>(lower), static_cast<Real>(upper)};
  if (range.lower >= range.upper) {
    Status{upper, "it must be above the lower end, {}", lower}.in("upper").require(context);
  }
  return range;
}

}  // namespace detail

/// For a continuous distribution, or for `Flat`.
template <class D>
class Truncated;

template <detail::Truncatable D>
class Truncated<D> : public detail::Continuous<Truncated<D>, typename D::real_type> {
  using Real = typename D::real_type;

 public:
  static constexpr std::string_view name = "Truncated";

  /// Either end may be infinite. It throws if the base has no mass between them.
  template <Number A, Number B>
  Truncated(D base, A lower, B upper)
      : base_{std::move(base)},
        range_{detail::require_range<Real>(name, lower, upper)},
        log_mass_{log_mass_between(range_.lower, range_.upper)} {
    if (!detail::is_finite(log_mass_)) {
      Status{lower, "the distribution has no mass from there to {}", upper}.in("lower").require(
          name);
    }
  }

  [[nodiscard]] const D& base() const& noexcept { return base_; }
  [[nodiscard]] D base() const&& { return base_; }
  [[nodiscard]] Real lower() const noexcept { return range_.lower; }
  [[nodiscard]] Real upper() const noexcept { return range_.upper; }
  [[nodiscard]] Fields<Field<"base", D>, Field<"lower", Real>, Field<"upper", Real>> fields()
      const {
    return {base_, range_.lower, range_.upper};
  }

  [[nodiscard]] Interval<Real> support() const {
    return {std::max(lower(), base_.support().lower), std::min(upper(), base_.support().upper)};
  }

  [[nodiscard]] Real mean() const {
    if (const detail::Convergence tails = left_out_tails().mean;
        tails != detail::Convergence::finite) {
      return detail::checked_moment(name, "mean", tails, Real{0});
    }
    return !detail::is_finite(upper()) && detail::has_infinite_mean(base_)
               ? detail::plus_infinity<Real>()
               : detail::defined_expectation(*this, [](Real x) -> Real { return x; });
  }

  [[nodiscard]] Real variance() const {
    if (const detail::Convergence tails = left_out_tails().variance;
        tails != detail::Convergence::finite) {
      return detail::checked_moment(name, "variance", tails, Real{0});
    }
    const Real centre = mean();
    const auto square = [centre](Real x) -> Real { return (x - centre) * (x - centre); };
    return detail::is_finite(centre) ? detail::defined_expectation(*this, square)
                                     : detail::plus_infinity<Real>();
  }

  /// \cond
  [[nodiscard]] detail::LeftOutTails left_out_tails() const {
    const bool is_bounded = detail::is_finite(static_cast<Real>(support().upper - support().lower));
    return is_bounded ? detail::LeftOutTails{} : detail::left_out_tails(base_);
  }

  /// Throws if the base would: f grows towards an end that they share, and its mean rests on tails
  /// that a quadrature has left out.
  template <class Function>
    requires detail::Mixed<D>
  void require_light_tails(Function& f, Real /*mean*/) const {
    const auto [first, last] = support();
    const auto within = [&f, first, last](Real x) -> Real {
      return x > first && x < last ? static_cast<Real>(f(x)) : 0;
    };
    if (detail::limit_of(base_) != nullptr &&
        (detail::growth_order(base_, within, Side::lower) > 0 ||
         detail::growth_order(base_, within, Side::upper) > 0)) {
      static_cast<void>(expectation(base_, within, std::vector{first, last}));
    }
  }
  /// \endcond

  /// The global mode; the lowest, if there are several.
  [[nodiscard]] Real mode() const { return detail::highest_mode(*this); }
  [[nodiscard]] Real entropy() const { return detail::numerical_entropy(*this); }

 private:
  friend detail::DistributionAccess;
  static constexpr bool costly_quantiles =
      detail::ListsBreakpoints<D> || detail::DistributionAccess::has_costly_quantiles<D>();
  using Wide = detail::Wide<Real>;
  using Side = detail::Side;
  using WideBase = std::remove_cvref_t<decltype(detail::widened(std::declval<const D&>()))>;
  using Point = typename WideBase::real_type;

  [[nodiscard]] Wide log_mass_between(Wide from, Wide to) const {
    return detail::log_mass_between(detail::widened(base_), static_cast<Point>(from),
                                    static_cast<Point>(to));
  }

  [[nodiscard]] Wide log_mass() const { return detail::require_usable_mass(log_mass_); }

  [[nodiscard]] Wide log_density(Wide x) const {
    return detail::widened(base_).log_pdf(static_cast<Point>(x)) - log_mass();
  }

  [[nodiscard]] detail::Tail<Wide> tail(Wide x) const {
    const Wide below = log_mass_between(lower(), x) - log_mass();
    if (below < -std::numbers::ln2_v<Wide>) {
      return {Side::lower, 1, below};
    }
    return {Side::upper, 1, log_mass_between(x, upper()) - log_mass()};
  }

  /// By the base's quantile, unless the probability from the end of the range is negligible
  /// relative to the base's tail.
  [[nodiscard]] Wide inverse(detail::TailProbability<Wide> level) const {
    const WideBase& wide_base = detail::widened(base_);
    const auto [first, last] = support();
    const bool from_lower = level.side == Side::lower;
    const Wide step = level.mass * std::exp(log_mass());
    const Wide below = from_lower ? wide_base.cdf(first) + step : wide_base.cdf(last) - step;
    const Wide above = from_lower ? wide_base.sf(first) - step : wide_base.sf(last) + step;
    if (step > std::min(below, above) / 1024 && step > Wide{1e-290}) {
      return std::clamp<Wide>(below < above ? wide_base.quantile(static_cast<Point>(below))
                                            : wide_base.upper_quantile(static_cast<Point>(above)),
                              first, last);
    }
    return inverse_from_end(level);
  }

  /// The density changes little over such a step, so Newton's method nearly always converges.
  [[nodiscard]] Wide inverse_from_end(detail::TailProbability<Wide> level) const {
    const auto [first, last] = support();
    const bool from_lower = level.side == Side::lower;
    Wide x = from_lower ? first : last;
    for (int round = 0; round < 8 && detail::is_finite(x) && x >= first && x <= last; ++round) {
      const Wide log_covered = from_lower ? log_mass_between(first, x) : log_mass_between(x, last);
      const Wide lacking = level.mass - std::exp(log_covered - log_mass());
      const Wide height = std::exp(log_density(x));
      if (!detail::in_normal_range(height)) {
        break;
      }
      const Wide before = std::exchange(x, x + (from_lower ? lacking : -lacking) / height);
      if (detail::magnitude(lacking) <= Wide{1e-8} * level.mass ||
          detail::magnitude(x - before) <= 2 * detail::epsilon<Point> * detail::magnitude(x)) {
        return std::clamp<Wide>(x, first, last);
      }
    }
    return detail::Continuous<Truncated, Real>::inverse(level);
  }

  [[nodiscard]] std::vector<Real> breakpoints() const
    requires detail::ListsBreakpoints<D>
  {
    return detail::merge_breakpoints<Real>(
        {detail::breakpoints_of(base_), detail::quantile_grid(*this)});
  }

  D base_;
  Interval<Real> range_;
  Wide log_mass_;
};

template <class D, Number A, Number B>
Truncated(D, A, B) -> Truncated<D>;

}  // namespace conjugate
