/// \file
/// The rules that parameters and observations most often obey. They hold under `-ffast-math`.
#pragma once

#include <concepts>
#include <cstdint>
#include <string_view>

#include <conjugate/core/concepts.hpp>
#include <conjugate/core/error.hpp>
#include <conjugate/detail/support/floating_point.hpp>

namespace conjugate {

template <Number T>
constexpr Status check_finite(T x) noexcept {
  return detail::is_finite(x) ? Status{} : Status{x, "it must be finite"};
}

template <Number T>
constexpr Status check_positive(T x) noexcept {
  return detail::is_finite(x) && x > T{0} ? Status{} : Status{x, "it must be positive and finite"};
}

template <Number T>
constexpr Status check_nonnegative(T x) noexcept {
  return detail::is_finite(x) && !(x < T{0}) ? Status{}
                                             : Status{x, "it must be finite and not negative"};
}

template <Number T>
constexpr Status check_probability(T x) noexcept {
  return detail::is_finite(x) && !(x < T{0}) && !(x > T{1}) ? Status{}
                                                            : Status{x, "it must be from 0 to 1"};
}

/// A count is a whole number from 0 up, of any type.
template <Number T>
constexpr Status check_count(T x) noexcept {
  if (detail::is_count(x)) [[likely]] {
    return {};
  }
  return detail::is_finite(x) && x > T{0} && static_cast<long double>(x) >= 0x1p63L
             ? Status{x, "a count must be below the limit of 2^63"}
             : Status{x, "a count must be a whole number from 0 up"};
}

namespace detail {

constexpr Status check_size(const char* field, std::int64_t given, std::int64_t expected) noexcept {
  return given == expected ? Status{}
                           : Status{given, "it must be {}", expected}.in(field).of_size();
}

constexpr Status check_categories(std::int64_t given, std::int64_t expected) noexcept {
  return check_size("the number of categories", given, expected);
}

// Each of these returns the argument `name` of `context`, converted, or throws. The rule is checked
// after the conversion, which may overflow or underflow.

template <std::floating_point Real, Number T>
constexpr Real require_finite(std::string_view context, const char* name, T x) {
  check_finite(static_cast<Real>(x)).in(name).require(context);
  return static_cast<Real>(x);
}

template <std::floating_point Real, Number T>
constexpr Real require_positive(std::string_view context, const char* name, T x) {
  check_positive(static_cast<Real>(x)).in(name).require(context);
  return static_cast<Real>(x);
}

template <std::floating_point Real, Number T>
constexpr Real require_nonnegative(std::string_view context, const char* name, T x) {
  check_nonnegative(static_cast<Real>(x)).in(name).require(context);
  return static_cast<Real>(x);
}

template <std::floating_point Real, Number T>
constexpr Real require_probability(std::string_view context, const char* name, T x) {
  check_probability(x).in(name).require(context);
  return static_cast<Real>(x);
}

/// Shapes and pseudo-counts stop short of the largest number, so that a few can be added.
template <std::floating_point Real>
constexpr void require_within_limit(std::string_view context, const char* name, Real x) {
  if (static_cast<long double>(x) > 1e305L) [[unlikely]] {
    Status{x, "the limit is 1e305"}.in(name).require(context);
  }
}

template <std::floating_point Real, Number T>
constexpr Real require_shape(std::string_view context, const char* name, T x) {
  const auto shape = require_positive<Real>(context, name, x);
  require_within_limit(context, name, shape);
  return shape;
}

template <Number T>
constexpr std::int64_t require_count(std::string_view context, const char* name, T x) {
  check_count(x).in(name).require(context);
  return static_cast<std::int64_t>(x);
}

}  // namespace detail
}  // namespace conjugate
