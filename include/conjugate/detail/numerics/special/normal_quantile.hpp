/// \file
/// The quantile of the standard normal distribution.
#pragma once

#include <concepts>
#include <numbers>

#include <boost/math/special_functions/erf.hpp>

#include <conjugate/detail/numerics/boost_policy.hpp>
#include <conjugate/detail/numerics/special/tail.hpp>

namespace conjugate::detail {

template <std::floating_point Real>
Real normal_quantile(TailProbability<Real> level) {
  const Real z = std::numbers::sqrt2_v<Real> * boost::math::erfc_inv(2 * level.mass, BoostPolicy{});
  return level.side == Side::upper ? z : 0 - z;
}

/// That of its distance from 0.
template <std::floating_point Real>
Real half_normal_quantile(TailProbability<Real> level) {
  return std::numbers::sqrt2_v<Real> * (level.side == Side::upper
                                            ? boost::math::erfc_inv(level.mass, BoostPolicy{})
                                            : boost::math::erf_inv(level.mass, BoostPolicy{}));
}

}  // namespace conjugate::detail
