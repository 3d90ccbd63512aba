/// \file
/// What a comparison asks of a posterior.
#pragma once

#include <concepts>
#include <limits>
#include <type_traits>

#include <conjugate/core/conjugacy.hpp>
#include <conjugate/detail/numerics/quadrature/log_integral.hpp>
#include <conjugate/detail/numerics/special/tail.hpp>
#include <conjugate/distributions/concepts.hpp>
#include <conjugate/distributions/detail/access.hpp>

namespace conjugate {

/// A continuous univariate distribution. Unless it is a full `ContinuousDistribution`, its far
/// upper tail is found by integrating its density.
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

/// log ∫ of the density from x up. Far out, where a density or x may leave the range of its type, a
/// tail that is a power goes on as that power.
template <std::floating_point Real, Comparable D>
Real log_integral_above(const D& d, Real x) {
  const auto log_pdf = [&d](Real y) -> Real {
    return y < std::numeric_limits<RealOf<D>>::max()
               ? static_cast<Real>(d.log_pdf(static_cast<RealOf<D>>(y)))
               : -plus_infinity<Real>();
  };
  const auto end = tail_quantile<Real>(d, {Side::upper, 0});
  constexpr auto far = static_cast<Real>(std::same_as<RealOf<D>, float> ? 1e12 : 1e100);
  if (x > far && !is_finite(end)) {
    const auto index_at = [&](Real y) -> Real {
      return (log_pdf(y / 1024) - log_pdf(y)) / std::log(Real{1024}) - 1;
    };
    const Real noise = 1024 * epsilon<RealOf<D>>;
    const Real index = magnitude(index_at(far) - 1) < noise ? 1 : index_at(far);
    if (is_finite(index) && index > 0 && magnitude(index_at(far / 16) - index) < noise * index) {
      return log_pdf(far) + std::log(far / index) - index * std::log(x / far);
    }
  }
  return x < end ? log_integral<Real>(log_pdf, {x, end}, 16 * epsilon<RealOf<D>>)
                 : -plus_infinity<Real>();
}

/// log(1 − cdf). Where that cancels, the integral of the density takes its place, unless the two
/// disagree by more than rounding.
template <std::floating_point Real, Comparable D>
Real log_complement(const D& d, Real x) {
  const auto below = static_cast<Real>(d.cdf(static_cast<RealOf<D>>(x)));
  if (below > (std::same_as<RealOf<D>, float> ? Real{0.9F} : Real{0.9999F})) {
    const Real log_above = log_integral_above<Real>(d, x);
    if (magnitude(std::exp(log_above) - (1 - below)) < 1024 * epsilon<RealOf<D>>) {
      return log_above;
    }
  }
  return std::log1p(-below);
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
    return side == Side::lower ? static_cast<Real>(std::log(d.cdf(x))) : log_complement(d, point);
  }
}

}  // namespace detail
}  // namespace conjugate
