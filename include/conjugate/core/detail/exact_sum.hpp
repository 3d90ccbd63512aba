/// \file
/// A running sum of amounts from 0 up, from which amounts can later be taken out again.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <iosfwd>
#include <optional>
#include <vector>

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

/// Only for a power of 2 is x (1 + ε) exact.
template <std::floating_point Real>
constexpr bool is_power_of_two(Real x) noexcept {
  return DoubleDouble<Real>::product(x, 1 + epsilon<Real>).low == 0;
}

/// Whole amounts are added as integers, and the others as a triple-double.
template <std::floating_point Real>
struct ExactSum {
  std::int64_t whole = 0;
  TripleDouble<Real> rest{};
  Real tolerance = 0;  // by how much a removal may overshoot

  /// A sum that is known to within `error_bound`, unless it is whole.
  static constexpr ExactSum of(DoubleDouble<Real> sum, Real error_bound = 0) noexcept {
    if (sum.low == 0 && sum.high < Real{0x1p61} && is_count(sum.high)) {
      return {static_cast<std::int64_t>(sum.high)};
    }
    return {0, {sum.high, sum.low, 0, error_bound}, error_bound};
  }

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
    tolerance += other.tolerance;
    return *this;
  }

  /// False, leaving nonsense, if `other` is more than there is. It is known to a relative error.
  [[nodiscard]] constexpr bool subtract(const ExactSum& other, Real relative_error) noexcept {
    tolerance += other.tolerance;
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
      return left >= -(tolerance + rest.error_bound);
    }
    return true;
  }

  [[nodiscard]] constexpr ExactSum times(Real weight) const noexcept {
    if (weight == 0) {
      return {};
    }
    if (weight < Real{0x1p30} && is_count(weight) && whole < INT32_MAX) {
      return {whole * static_cast<std::int64_t>(weight), rest * weight, tolerance * weight};
    }
    const TripleDouble<Real> product = expanded() * weight;
    const Real allowed = is_count(weight) ? 0 : rounding_allowance<Real> * product.high;
    return {0, product, tolerance * weight + allowed};
  }

  /// Whether it is 0 but for rounding.
  [[nodiscard]] constexpr bool is_negligible() const noexcept {
    return magnitude(value()) <= tolerance + rest.error_bound;
  }

  /// Whether its error, with `more`, is small beside itself plus `prior`.
  [[nodiscard]] constexpr bool is_precise(Real prior, Real more = 0) const noexcept {
    return rest.error_bound + more <= removal_tolerance<Real> * (value() + prior);
  }

  [[nodiscard]] constexpr bool is_whole() const noexcept {
    return tolerance == 0 && rest.is_zero() && rest.error_bound == 0;
  }

  [[nodiscard]] constexpr bool overflowed() const noexcept { return !is_finite(rest.high); }

  /// The tolerance stays, for amounts too small to have shown that may yet be removed.
  constexpr void clear() noexcept { *this = {0, {}, tolerance}; }

  [[nodiscard, gnu::noinline]] constexpr TripleDouble<Real> expanded() const noexcept {
    if (whole == 0) {
      return rest;
    }
    return rest.is_zero() && rest.error_bound == 0 ? expanded(whole) : expanded(whole) + rest;
  }

  [[nodiscard]] constexpr DoubleDouble<Real> exact() const noexcept {
    return is_small_count() ? static_cast<Real>(whole) : rounded();
  }

  [[nodiscard, gnu::always_inline]] constexpr Real value() const noexcept {
    return is_small_count() ? static_cast<Real>(whole) : rounded().high;
  }

  friend constexpr bool operator==(const ExactSum& a, const ExactSum& b) noexcept {
    return a.exact() == b.exact();
  }

  template <class Traits>
  friend std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& stream,
                                                      const ExactSum& total) {
    return stream << total.value();
  }

  /// It is saved as its value, without the tolerance, which the error bound stands in for.
  [[nodiscard]] auto fields() const -> decltype(rest.fields()) { return expanded().fields(); }
  [[nodiscard]] std::optional<Real> as_number() const noexcept { return expanded().as_number(); }

  static ExactSum from_fields(const std::vector<Real>& parts, Real error_bound) {
    ExactSum sum{0, TripleDouble<Real>::from_fields(parts, error_bound), 4096 * error_bound};
    require_saved(sum.value() >= 0 || sum.is_negligible(), "parts", "not add up to less than 0");
    if (const auto [high, middle, low, error] = sum.rest;
        error == 0 && low == 0 && is_count(high) && high < Real{0x1p61} &&
        is_count(magnitude(middle)) && magnitude(middle) <= high) {
      sum = {static_cast<std::int64_t>(high) + static_cast<std::int64_t>(middle)};
    }
    return sum;
  }

 private:
  [[nodiscard]] constexpr bool is_small_count() const noexcept {
    return rest.is_zero() && whole < INT32_MAX && whole >= 0;
  }

  [[nodiscard, gnu::noinline]] constexpr DoubleDouble<Real> rounded() const noexcept {
    return expanded().rounded();
  }

  static constexpr TripleDouble<Real> expanded(std::int64_t count) noexcept {
    const auto parts = DoubleDouble<Real>::from_count(count);
    return {parts.high, parts.low};
  }
};

}  // namespace conjugate::detail
