/// \file
/// The four families that can be elicited. Each has a location, and a size (α + β, or the shape)
/// that grows as the distribution narrows. `with_quantile(size, level, x)` is the member of that
/// size with that tail probability at x, unless its parameters are out of range.
#pragma once

#include <algorithm>
#include <concepts>
#include <optional>
#include <string_view>

#include <conjugate/detail/numerics/solvers/roots.hpp>
#include <conjugate/detail/numerics/special/tail.hpp>
#include <conjugate/distributions/comparable.hpp>
#include <conjugate/distributions/continuous/beta.hpp>
#include <conjugate/distributions/continuous/gamma.hpp>
#include <conjugate/distributions/continuous/inverse_gamma.hpp>
#include <conjugate/distributions/continuous/normal.hpp>

namespace conjugate::detail {

/// An increasing function of cdf(x), which is 0 where the tail probability at x is `level`.
template <ContinuousDistribution D, std::floating_point Real>
Real cdf_residual(const D& d, TailProbability<Real> level, Real x) {
  return std::asinh(level.side == Side::lower ? d.log_cdf(x) - std::log(level.mass)
                                              : std::log(level.mass) - d.log_sf(x));
}

template <class D>
struct Elicitation {};

template <std::floating_point Real>
struct Elicitation<Beta<Real>> {
  static constexpr Status check_value(Real x) noexcept {
    return is_finite(x) && x > 0 && x < 1 ? Status{} : Status{x, "it must be above 0 and below 1"};
  }

  /// α + β = m(1 − m)/v − 1.
  static Beta<Real> from_moments(std::string_view context, Real mean, Real variance) {
    const DoubleDouble<Real> widest = DoubleDouble<Real>::sum(1, -mean) * mean;
    const Real size = (widest - variance).high / variance;
    if (!(size > 0)) {
      Status{std::sqrt(variance), "a Beta with this mean has one below {}", std::sqrt(widest.high)}
          .in("the standard deviation")
          .require(context);
    }
    return {mean * size, (1 - mean) * size};
  }

  static std::optional<Beta<Real>> with_quantile(Real size, TailProbability<Real> level, Real x) {
    const auto member = [size](Real logit) -> Beta<Real> {
      return {size / (1 + std::exp(-logit)), size / (1 + std::exp(logit))};
    };
    const auto excess = [&](Real logit) -> Real { return -cdf_residual(member(logit), level, x); };
    constexpr Real reach = 140;  // so that no shape is under the limit for tails
    const Real logit =
        solve_outward(excess, std::clamp(std::log(x / (1 - x)), -reach, reach), reach);
    return magnitude(logit) < reach ? std::optional{member(logit)} : std::nullopt;
  }
};

template <std::floating_point Real>
struct Elicitation<Gamma<Real>> {
  static constexpr Status check_value(Real x) noexcept { return check_positive(x); }

  static Gamma<Real> from_moments(std::string_view /*context*/, Real mean, Real variance) {
    return {mean / variance * mean, Rate{mean / variance}};
  }

  static std::optional<Gamma<Real>> with_quantile(Real size, TailProbability<Real> level, Real x) {
    const Real rate = tail_quantile(Gamma<Real>{size, Rate{1}}, level) / x;
    return in_normal_range(rate) ? std::optional{Gamma<Real>{size, Rate{rate}}} : std::nullopt;
  }
};

template <std::floating_point Real>
struct Elicitation<InverseGamma<Real>> {
  static constexpr Status check_value(Real x) noexcept { return check_positive(x); }

  static InverseGamma<Real> from_moments(std::string_view /*context*/, Real mean, Real variance) {
    const Real excess = mean / variance * mean;
    return {2 + excess, Scale{mean * (1 + excess)}};
  }

  static std::optional<InverseGamma<Real>> with_quantile(Real size, TailProbability<Real> level,
                                                         Real x) {
    const Real scale = x * tail_quantile(Gamma<Real>{size, Rate{1}}, level.flipped());
    return in_normal_range(scale) ? std::optional{InverseGamma<Real>{size, Scale{scale}}}
                                  : std::nullopt;
  }
};

template <std::floating_point Real>
struct Elicitation<Normal<Real>> {
  static constexpr Status check_value(Real x) noexcept { return check_finite(x); }

  static Normal<Real> from_moments(std::string_view /*context*/, Real mean, Real variance) {
    return {mean, Variance{variance}};
  }
};

/// A point, and the tail probability that it must have.
template <std::floating_point Real>
struct QuantileConstraint {
  TailProbability<Real> level;
  Real x;
};

/// The member with both quantiles, the lower first. With the first held fixed, the mass below the
/// second grows with the size.
template <class D, std::floating_point Real>
std::optional<D> with_quantiles(QuantileConstraint<Real> low, QuantileConstraint<Real> high) {
  if constexpr (std::same_as<D, Normal<Real>>) {
    const Real score = normal_quantile(low.level);
    const Real stddev = (high.x - low.x) / (normal_quantile(high.level) - score);
    return D{low.x - score * stddev, StdDev{stddev}};
  } else {
    const auto member = [&](Real log_size) -> std::optional<D> {
      return Elicitation<D>::with_quantile(std::exp(log_size), low.level, low.x);
    };
    const auto excess = [&](Real log_size) -> Real {
      const std::optional<D> d = member(log_size);
      if (!d) {
        return log_size < 1 ? -1 : 1;
      }
      return cdf_residual(*d, high.level, high.x);
    };
    const std::optional<D> d = member(solve_outward<Real>(excess, 0, 80));
    const auto meets = [&](QuantileConstraint<Real> constraint) -> bool {
      return d && magnitude(cdf_residual(*d, constraint.level, constraint.x)) < Real{1e-6};
    };
    return meets(low) && meets(high) ? d : std::nullopt;
  }
}

/// `Beta`, `Gamma`, `InverseGamma` or `Normal`.
template <template <class> class F>
concept Elicitable = requires { Elicitation<F<double>>::check_value(1); };

}  // namespace conjugate::detail
