/// \file
/// What defines an exponential family with one or two natural parameters.
#pragma once

#include <array>
#include <concepts>
#include <string_view>

#include <conjugate/detail/support/real_types.hpp>

namespace conjugate {

namespace detail {

template <class T>
concept OneOrTwoReals = std::same_as<T, double> || std::same_as<T, std::array<double, 2>>;

}  // namespace detail

/// Distributions with the density h(x) exp(η · T(x) − A(η)), where T and η are both a `double` or
/// both a `std::array<double, 2>`. A family may add
/// - `domain()`, an `Interval` for each parameter, if that is not the whole line;
/// - `check(x)`, a `Status`, if not every finite x is possible;
/// - `distribution(η)`, for `plug_in`, `mle`, and the predictive's tails and draws.
///
/// One that holds anything compares with `==`.
template <class F>
concept NaturalFamily = detail::Copyable<F> && requires(const F& family, double x) {
  { F::name } -> std::convertible_to<std::string_view>;
  { family.statistic(x) } -> detail::OneOrTwoReals;
  { family.log_partition(family.statistic(x)) } -> std::convertible_to<double>;
  { family.log_base_measure(x) } -> std::convertible_to<double>;
};

}  // namespace conjugate
