/// \file
/// A running sum of amounts from 0 up, from which amounts can later be taken out again.
#pragma once

#include <concepts>
#include <cstdint>

#include <conjugate/core/compensated.hpp>
#include <conjugate/core/concepts.hpp>
#include <conjugate/core/error.hpp>
#include <conjugate/core/floating_point.hpp>
#include <conjugate/core/restoring.hpp>

namespace conjugate::detail {

/// What a sum of a batch, or a fractional weight, may be off by, relative to its size.
template <std::floating_point Real>
inline constexpr Real rounding_allowance = 4096 * epsilon<Real>;

/// The factor of a batch, whose sums a vector loop has rounded.
template <class Factor>
struct Rounded {
  Factor factor;
};

inline constexpr Status impossible_removal{
    "this cannot be removed, as it would leave a summary that no data could give"};
inline constexpr Status summary_overflow{"the summary would pass the limit of its real type"};

/// The rounding error that `sum` may have gathered in its low part.
template <std::floating_point Real>
constexpr Real gathered_error(Compensated<Real> sum) noexcept {
  return rounding_allowance<Real> * (epsilon<Real> * magnitude(sum.high) + magnitude(sum.low));
}

/// Whole amounts are added as integers, and the others with twice the digits of `Real`. The slack
/// bounds what rounding has lost; a removal may overshoot by that much and no more.
template <std::floating_point Real>
struct Total {
  std::int64_t whole = 0;
  Compensated<Real> rest{};
  Real slack = 0;

  template <Number T>
  [[nodiscard]] constexpr bool can_add(T amount) const noexcept {
    return std::integral<T> || is_finite(rest.high + static_cast<Real>(amount));
  }

  template <Number T>
  constexpr Total& operator+=(T amount) noexcept {
    if constexpr (std::same_as<T, bool>) {
      whole += static_cast<std::int64_t>(amount);
    } else if constexpr (std::floating_point<T>) {
      rest.accumulate(static_cast<Real>(amount));
    } else if (const auto count = static_cast<std::int64_t>(amount);
               static_cast<std::uint64_t>(whole | count) >> 61U == 0) [[likely]] {
      whole += count;
    } else {
      rest += Compensated<Real>::from_count(count);
    }
    return *this;
  }

  constexpr Total& operator+=(const Total& other) noexcept {
    *this += other.whole;
    rest = rest + other.rest;
    slack += other.slack;
    return *this;
  }

  /// False, leaving nonsense, if `other` is more than there is.
  [[nodiscard]] constexpr bool subtract(const Total& other) noexcept {
    slack += other.slack + gathered_error(rest);
    rest -= other.rest;
    whole -= other.whole;
    if (whole < 0) {
      rest = exact();
      whole = 0;
    }
    if (const Real left = value(); left < 0) {
      clear();
      return left >= -slack;
    }
    return true;
  }

  [[nodiscard]] constexpr Total times(Real weight) const noexcept {
    if (weight < Real{0x1p30} && is_count(weight) && whole < INT32_MAX) {
      return {whole * static_cast<std::int64_t>(weight), rest * weight, slack * weight};
    }
    const Compensated<Real> product = exact() * weight;
    const Real lost = is_count(weight) ? 0 : rounding_allowance<Real> * product.high;
    return {0, product, slack * weight + lost};
  }

  /// Whether it is 0 but for rounding.
  [[nodiscard]] constexpr bool is_negligible() const noexcept {
    return magnitude(value()) <= slack;
  }
  [[nodiscard]] constexpr bool is_whole() const noexcept {
    return slack == 0 && rest.high == 0 && rest.low == 0;
  }
  [[nodiscard]] constexpr bool overflowed() const noexcept { return !is_finite(rest.high); }

  /// The slack stays, for amounts too small to have shown that may yet be removed.
  constexpr void clear() noexcept { *this = {0, {}, slack}; }

  [[nodiscard]] constexpr Compensated<Real> exact() const noexcept {
    if (rest.high == 0 && rest.low == 0 && whole < INT32_MAX && whole >= 0) {
      return static_cast<Real>(whole);
    }
    return Compensated<Real>::from_count(whole) + rest;
  }

  [[nodiscard]] constexpr Real value() const noexcept { return exact().high; }

  friend constexpr bool operator==(const Total& a, const Total& b) noexcept {
    return a.exact() == b.exact();
  }

  template <class Traits>
  friend std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& stream,
                                                      const Total& total) {
    return stream << total.value();
  }

  [[nodiscard]] Fields<Field<"whole", std::int64_t>, Field<"rest", Compensated<Real>>,
                       Field<"slack", Real>>
  fields() const {
    return {whole, rest, slack};
  }

  static Total from_fields(std::int64_t whole, Compensated<Real> rest, Real slack) {
    require_saved(whole >= 0 && whole >> 60U < 6, "whole", "be a count below 6 * 2^60");
    const Total total{whole, saved_finite("rest", rest), saved_nonnegative("slack", slack)};
    require_saved(total.value() >= -(slack + gathered_error(rest)), "rest",
                  "not make the total negative");
    return total;
  }
};

}  // namespace conjugate::detail
