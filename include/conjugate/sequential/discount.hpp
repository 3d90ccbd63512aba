/// \file
/// The named settings of dynamic models.
#pragma once

#include <concepts>
#include <cstdint>
#include <string_view>

#include <conjugate/core/parameters.hpp>

namespace conjugate {

/// The share δ of what is known about a state that outlasts one step, above 0 and at most 1. The
/// memory is about 1/(1 − δ) steps.
template <Number T>
struct Discount : detail::Named<T> {
  constexpr explicit Discount(T discount) noexcept : detail::Named<T>{discount} {}
};

/// The same for what is known about the variance of the observations.
template <Number T>
struct VarianceDiscount : detail::Named<T> {
  constexpr explicit VarianceDiscount(T discount) noexcept : detail::Named<T>{discount} {}
};

/// Treats as missing an observation that the forecast finds too improbable.
struct SetAside {
  /// The least probability, of both tails together, at which an observation is kept.
  double probability = 1e-4;
  /// After so many in a row the series is taken to have moved, and the rest of them are kept.
  std::int64_t in_a_row = 3;
};

namespace detail {

template <std::floating_point Real, Number T>
constexpr Real require_discount(std::string_view context, const char* name, T discount) {
  const auto value = static_cast<Real>(discount);
  if (!check_probability(discount) || value < static_cast<Real>(1e-6)) {
    Status{discount, "it must be from 0.000001 to 1"}.in(name).require(context);
  }
  return value;
}

}  // namespace detail
}  // namespace conjugate
