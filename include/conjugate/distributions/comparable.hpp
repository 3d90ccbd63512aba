/// \file
/// What a comparison asks of a posterior.
#pragma once

#include <concepts>
#include <type_traits>

#include <conjugate/core/conjugacy.hpp>
#include <conjugate/detail/numerics/special/tail.hpp>
#include <conjugate/distributions/concepts.hpp>
#include <conjugate/distributions/detail/access.hpp>

namespace conjugate {

/// A continuous univariate distribution. A full `ContinuousDistribution` also keeps relative
/// precision in its upper tail.
template <class D>
concept Comparable = std::copyable<D> && !requires { requires D::has_point_mass; } &&
                     requires(const D& d, detail::RealOf<D> x) {
                       { d.log_pdf(x) } -> std::floating_point;
                       { d.cdf(x) } -> std::floating_point;
                       { d.quantile(x) } -> std::floating_point;
                     };

namespace detail {

template <class... Ds>
using CommonReal = std::common_type_t<RealOf<Ds>...>;

template <std::floating_point Real, Comparable D>
Real tail_quantile(const D& d, TailProbability<Real> level) {
  check_optional_members<D, RealOf<D>>();
  const auto mass = static_cast<RealOf<D>>(level.mass);
  if constexpr (ContinuousDistribution<D>) {
    return static_cast<Real>(level.side == Side::lower ? d.quantile(mass) : d.upper_quantile(mass));
  } else {
    return static_cast<Real>(d.quantile(level.side == Side::lower ? mass : 1 - mass));
  }
}

template <std::floating_point Real, Comparable D>
Interval<Real> central_interval(const D& d, Real tail) {
  return {tail_quantile<Real>(d, {Side::lower, tail}), tail_quantile<Real>(d, {Side::upper, tail})};
}

/// At a point strictly inside the support.
template <std::floating_point Real, Comparable D>
Real log_tail(const D& d, Real point, Side side) {
  const auto x = static_cast<RealOf<D>>(point);
  if constexpr (std::same_as<RealOf<D>, Real> && requires { DistributionAccess::tail(d, x); }) {
    return DistributionAccess::tail(d, x).log_mass(side);
  } else if constexpr (ContinuousDistribution<D>) {
    return static_cast<Real>(side == Side::lower ? d.log_cdf(x) : d.log_sf(x));
  } else {
    return static_cast<Real>(side == Side::lower ? std::log(d.cdf(x)) : std::log1p(-d.cdf(x)));
  }
}

}  // namespace detail
}  // namespace conjugate
