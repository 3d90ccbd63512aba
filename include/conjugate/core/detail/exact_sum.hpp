/// \file
/// A running sum of amounts from 0 up, from which amounts can later be taken out again.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <iosfwd>

#include <conjugate/core/checks.hpp>
#include <conjugate/core/concepts.hpp>
#include <conjugate/core/detail/restoring.hpp>
#include <conjugate/core/detail/triple_double.hpp>
#include <conjugate/core/error.hpp>
#include <conjugate/core/fields.hpp>
#include <conjugate/detail/support/double_double.hpp>
#include <conjugate/detail/support/floating_point.hpp>

namespace conjugate::detail {

/// By how much a removal may overshoot an amount that came with a fractional weight or as an
/// aggregate, relative to its size.
template <std::floating_point Real>
inline constexpr Real rounding_allowance = 4096 * epsilon<Real>;

/// The greatest relative error that a removal may leave: half the 1e-9 that is promised.
template <std::floating_point Real>
inline constexpr Real removal_tolerance = static_cast<Real>(5e-10);

inline constexpr Status impossible_removal{
    "this cannot be removed, as it would leave a summary that no data could give"};
inline constexpr Status imprecise_removal{
    "this cannot be removed, as it so outweighs the other data that rounding would leave them "
    "fewer than nine digits; summarise them afresh"};
inline constexpr Status summary_overflow{"the summary would pass the limit of its real type"};

/// An exponent of a factor, which a user's own likelihood may have got wrong.
template <Number T>
[[gnu::always_inline]] constexpr Status check_exponent(T exponent) noexcept {
  const bool good = std::integral<T> ? is_count(exponent) : !is_nan(exponent) && !(exponent < T{0});
  return good ? Status{}
              : Status{exponent, "it must be a number from 0 up"}.in("an exponent of its factor");
}

/// Whole amounts are added as integers, and the others with three times the digits of `Real`.
template <std::floating_point Real>
struct ExactSum {
  std::int64_t whole = 0;
  TripleDouble<Real> rest{};
  Real slack = 0;             // by how much a removal may overshoot
  std::int64_t scalings = 0;  // the most weights and decays, powers of 2 aside, of any amount

  template <Number T>
  [[nodiscard]] constexpr bool can_add(T amount) const noexcept {
    return std::integral<T> || is_finite(rest.high + static_cast<Real>(amount));
  }

  template <Number T>
  [[gnu::always_inline]] constexpr ExactSum& operator+=(T amount) noexcept {
    if constexpr (std::same_as<T, bool>) {
      whole += static_cast<std::int64_t>(amount);
    } else if constexpr (std::floating_point<T>) {
      rest.accumulate(static_cast<Real>(amount));
    } else if (const auto count = static_cast<std::int64_t>(amount);
               static_cast<std::uint64_t>(whole | count) >> 61U == 0) [[likely]] {
      whole += count;
    } else {
      rest = rest + expanded(count);
    }
    return *this;
  }

  constexpr ExactSum& operator+=(const ExactSum& other) noexcept {
    *this += other.whole;
    if (!other.rest.is_zero() || other.rest.error_bound > 0) {
      rest = rest + other.rest;
    }
    slack += other.slack;
    scalings = std::max(scalings, other.scalings);
    return *this;
  }

  /// The relative error of the weight with which `part` is removed. After several scalings an
  /// amount's weight is their exact product, of which the caller has only a rounded value. Its
  /// error grows as a random walk, for as long as an amount is likely to stay.
  [[nodiscard]] constexpr Real weight_error(const ExactSum& part) const noexcept {
    Real error = scalings > 1 && part.scalings > 0 ? epsilon<Real> : 0;
    for (std::int64_t left = std::min<std::int64_t>(scalings, 4096); left > 3; left /= 4) {
      error *= 2;
    }
    return error;
  }

  /// False, leaving nonsense, if `other` is more than there is.
  [[nodiscard]] constexpr bool subtract(const ExactSum& other) noexcept {
    return subtract(other, weight_error(other));
  }

  /// The same, where `other` is known only to a relative error.
  [[nodiscard]] constexpr bool subtract(const ExactSum& other, Real relative_error) noexcept {
    slack += other.slack;
    whole -= other.whole;
    if (!other.rest.is_zero()) {
      rest = rest - other.rest;
    }
    if (relative_error > 0) {
      rest.error_bound += relative_error * other.value();
    }
    if (whole < 0) {
      rest = expanded();
      whole = 0;
    }
    if (const Real left = value(); left < 0) {
      whole = 0;
      rest = {0, 0, 0, rest.error_bound};
      return left >= -(slack + rest.error_bound);
    }
    return true;
  }

  [[nodiscard]] constexpr ExactSum times(Real weight) const noexcept {
    if (weight == 0) {
      return {};
    }
    const std::int64_t more = scalings + (is_power_of_two(weight) ? 0 : 1);
    if (weight < Real{0x1p30} && is_count(weight) && whole < INT32_MAX) {
      return {whole * static_cast<std::int64_t>(weight), rest * weight, slack * weight, more};
    }
    const TripleDouble<Real> product = expanded() * weight;
    const Real allowed = is_count(weight) ? 0 : rounding_allowance<Real> * product.high;
    return {0, product, slack * weight + allowed, more};
  }

  /// Whether it is 0 but for rounding.
  [[nodiscard]] constexpr bool is_negligible() const noexcept {
    return magnitude(value()) <= slack + rest.error_bound;
  }

  /// Whether its error, with `more`, is small beside itself plus `prior`.
  [[nodiscard]] constexpr bool is_precise(Real prior, Real more = 0) const noexcept {
    return rest.error_bound + more <= removal_tolerance<Real> * (value() + prior);
  }

  [[nodiscard]] constexpr bool is_whole() const noexcept {
    return slack == 0 && rest.is_zero() && rest.error_bound == 0;
  }

  [[nodiscard]] constexpr bool overflowed() const noexcept { return !is_finite(rest.high); }

  /// The slack stays, for amounts too small to have shown that may yet be removed.
  constexpr void clear() noexcept { *this = {0, {}, slack}; }

  [[nodiscard]] constexpr TripleDouble<Real> expanded() const noexcept {
    if (whole == 0) {
      return rest;
    }
    return rest.is_zero() && rest.error_bound == 0 ? expanded(whole) : expanded(whole) + rest;
  }

  [[nodiscard]] constexpr DoubleDouble<Real> exact() const noexcept {
    if (rest.is_zero() && whole < INT32_MAX && whole >= 0) {
      return static_cast<Real>(whole);
    }
    return expanded().rounded();
  }

  [[nodiscard]] constexpr Real value() const noexcept { return exact().high; }

  friend constexpr bool operator==(const ExactSum& a, const ExactSum& b) noexcept {
    return a.exact() == b.exact();
  }

  template <class Traits>
  friend std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& stream,
                                                      const ExactSum& total) {
    return stream << total.value();
  }

  [[nodiscard]] Fields<Field<"whole", std::int64_t>, Field<"rest", TripleDouble<Real>>,
                       Field<"slack", Real>, Field<"scalings", std::int64_t>>
  fields() const {
    return {whole, rest, slack, scalings};
  }

  static ExactSum from_fields(std::int64_t whole, TripleDouble<Real> rest, Real slack,
                              std::int64_t scalings) {
    require_saved(whole >= 0 && whole >> 60U < 6, "whole", "be a count below 6 * 2^60");
    require_saved(scalings >= 0 && scalings >> 62U == 0, "scalings", "be a count below 2^62");
    const ExactSum total{whole, rest, saved_nonnegative("slack", slack), scalings};
    require_saved(total.value() >= 0 || total.is_negligible(), "rest",
                  "not make the total negative");
    return total;
  }

 private:
  static constexpr TripleDouble<Real> expanded(std::int64_t count) noexcept {
    const auto parts = DoubleDouble<Real>::from_count(count);
    return {parts.high, parts.low};
  }

  /// Only for a power of 2 is x (1 + ε) exact.
  static constexpr bool is_power_of_two(Real x) noexcept {
    return DoubleDouble<Real>::product(x, 1 + epsilon<Real>).low == 0;
  }
};

}  // namespace conjugate::detail
