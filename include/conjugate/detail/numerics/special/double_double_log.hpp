/// \file
/// Logarithms with twice the usual digits, for sums such as Σ log k! whose leading digits cancel
/// later.
#pragma once

#include <array>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>

#include <conjugate/detail/numerics/special/deviance.hpp>
#include <conjugate/detail/numerics/special/stirling.hpp>
#include <conjugate/detail/support/double_double.hpp>
#include <conjugate/detail/support/floating_point.hpp>

namespace conjugate::detail {

/// The logarithms of the multiples of 1/256 from ¾ to 1½, worked out on first use.
template <std::floating_point Real>
class LogTable {
 public:
  using Extended = Compensated<Real>;

  static const LogTable& instance() noexcept {
    static const LogTable table;
    return table;
  }

  /// With x = 2^e m and c the entry nearest m, log x = e log 2 + log c + 2 atanh((m − c)/(m + c)).
  [[nodiscard]] Extended log(Extended x) const noexcept {
    int exponent = 0;
    Real mantissa = std::frexp(x.high, &exponent);
    if (mantissa < Real{0.75}) {
      mantissa *= 2;
      --exponent;
    }
    const Real low = x.low == 0 ? 0 : std::ldexp(x.low, -exponent);
    const auto step = static_cast<int>(mantissa * (2 * steps) + 1) / 2;
    const Real nearest = static_cast<Real>(step) / steps;
    Extended sum = Extended::sum(mantissa, nearest);
    sum.low += low;
    const Extended ratio = Extended::sum(mantissa - nearest, low) / sum;
    const Extended square = ratio * ratio;
    const Real s = square.high;
    const Real rest = s * (Real{1} / 7 + s * (Real{1} / 9 + s * (Real{1} / 11 + s / 13)));
    Extended series = fifth_;
    series += rest;
    series = series * square;
    series += third_;
    series = series * (square * ratio);
    series += ratio;
    Extended result = log_two_ * static_cast<Real>(exponent);
    result += logs_[static_cast<std::size_t>(step - first)];
    return result + Extended{2 * series.high, 2 * series.low};
  }

 private:
  static constexpr int steps = 256;
  static constexpr int first = 3 * steps / 4;

  LogTable() noexcept {
    for (std::size_t i = 0; i < logs_.size(); ++i) {
      logs_[i] = log_by_series(static_cast<Real>(first + i) / steps);
    }
  }

  static Extended log_by_series(Real x) noexcept {
    const Extended ratio = Extended{x - 1} / Extended{x + 1};
    Extended power = ratio * Real{2};
    Extended sum;
    for (int n = 1; magnitude(power.high) > epsilon<Real> * epsilon<Real> / 1024; n += 2) {
      sum = sum + power / static_cast<Real>(n);
      power = (power * ratio * ratio).normalized();
    }
    return sum;
  }

  Extended log_two_ = log_by_series(2);
  Extended third_ = Extended{1} / Extended{3};
  Extended fifth_ = Extended{1} / Extended{5};
  std::array<Extended, first + 1> logs_{};
};

/// log x, to about twice the digits of `Real` if x is positive and finite.
template <std::floating_point Real>
Compensated<Real> extended_log(Compensated<Real> x) noexcept {
  if (!is_finite(x.high) || !(x.value() > 0)) [[unlikely]] {
    return std::log(is_finite(x.high) ? x.value() : x.high);
  }
  return LogTable<Real>::instance().log(x.normalized());
}

/// x log y, and 0 when x is. The extra digits are spent only where x is large enough to need them.
template <std::floating_point Real>
Compensated<Real> x_log_y(Compensated<Real> x, Compensated<Real> y) noexcept {
  if (x.value() == 0) {
    return {};
  }
  y = y.normalized();
  if (!(y.high > 0)) [[unlikely]] {
    return x.value() * std::log(y.high);
  }
  if (magnitude(x.value()) < 64) {
    return x * Compensated<Real>::sum(std::log(y.high), y.low / y.high);
  }
  return x * extended_log(y);
}

/// log k! for k under 1,024, worked out on first use.
template <std::floating_point Real>
struct LogFactorials {
  static constexpr std::size_t size = 1024;
  std::array<Compensated<Real>, size> values{};

  [[gnu::cold, gnu::noinline]] LogFactorials() noexcept {
    for (std::size_t k = 2; k < size; ++k) {
      values[k] = values[k - 1] + extended_log<Real>(static_cast<Real>(k));
    }
  }

  static const LogFactorials& instance() noexcept {
    static const LogFactorials table;
    return table;
  }
};

/// log Γ(x + 1) for any real x from 0 up.
template <std::floating_point Real>
Compensated<Real> log_factorial_by_stirling(Compensated<Real> x) {
  return x_log_y(x, x) - x + factorial_remainder(x.high);
}

/// log(Γ(r + k)/(Γ(r) k!)): the ways in which k failures can come before success number r.
template <std::floating_point Real>
Compensated<Real> log_waiting_ways(Real r, std::int64_t k) {
  if (r == 1 || k == 0) {
    return {};
  }
  const auto failures = Compensated<Real>::from_count(k);
  return log_factorial_by_stirling(failures + r) - log_factorial_by_stirling<Real>(r) -
         log_factorial_by_stirling(failures) - log1p_ratio(failures.high, r);
}

/// log k! for k from 0 up, with an absolute error of a few ulps of 1.
template <std::floating_point Real = double>
inline Compensated<Real> log_factorial(std::int64_t k) {
  if (const auto index = static_cast<std::size_t>(k); index < LogFactorials<Real>::size) {
    return LogFactorials<Real>::instance().values[index];
  }
  return log_factorial_by_stirling(Compensated<Real>::from_count(k));
}

}  // namespace conjugate::detail
