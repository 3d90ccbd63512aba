/// \file
/// Double-double logarithms, for sums such as Σ log k! whose leading digits cancel later.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>

#include <conjugate/detail/numerics/special/deviance.hpp>
#include <conjugate/detail/numerics/special/stirling.hpp>
#include <conjugate/detail/support/double_double.hpp>
#include <conjugate/detail/support/floating_point.hpp>

namespace conjugate::detail {

/// The logarithms of the multiples of 1/256 from ¾ to 1½, computed on first use.
template <std::floating_point Real>
class LogTable {
 public:
  static const LogTable& instance() noexcept {
    static const LogTable table;
    return table;
  }

  /// With x = 2^e m and c the entry nearest m, log x = e log 2 + log c + 2 atanh((m − c)/(m + c)).
  [[nodiscard]] DoubleDouble<Real> log(DoubleDouble<Real> x) const noexcept {
    int exponent = 0;
    Real mantissa = std::frexp(x.high, &exponent);
    if (mantissa < Real{0.75}) {
      mantissa *= 2;
      --exponent;
    }
    const Real low = x.low == 0 ? 0 : std::ldexp(x.low, -exponent);
    const auto step = static_cast<int>(mantissa * (2 * steps) + 1) / 2;
    const Real nearest = static_cast<Real>(step) / steps;
    DoubleDouble<Real> sum = DoubleDouble<Real>::sum(mantissa, nearest);
    sum.low += low;
    const DoubleDouble<Real> ratio = DoubleDouble<Real>::sum(mantissa - nearest, low) / sum;
    const DoubleDouble<Real> square = ratio * ratio;
    const Real s = square.high;
    const Real rest = s * (Real{1} / 7 + s * (Real{1} / 9 + s * (Real{1} / 11 + s / 13)));
    DoubleDouble<Real> series = fifth_;
    series += rest;
    series = series * square;
    series += third_;
    series = series * (square * ratio);
    series += ratio;
    DoubleDouble<Real> result = log_two_ * static_cast<Real>(exponent);
    result += logs_[static_cast<std::size_t>(step - first)];
    return result + DoubleDouble<Real>{2 * series.high, 2 * series.low};
  }

 private:
  static constexpr int steps = 256;
  static constexpr int first = 3 * steps / 4;

  LogTable() noexcept {
    for (std::size_t i = 0; i < logs_.size(); ++i) {
      logs_[i] = log_by_series(static_cast<Real>(first + i) / steps);
    }
  }

  static DoubleDouble<Real> log_by_series(Real x) noexcept {
    const DoubleDouble<Real> ratio = DoubleDouble<Real>{x - 1} / DoubleDouble<Real>{x + 1};
    DoubleDouble<Real> power = ratio * Real{2};
    DoubleDouble<Real> sum;
    for (int n = 1; magnitude(power.high) > epsilon<Real> * epsilon<Real> / 1024; n += 2) {
      sum = sum + power / static_cast<Real>(n);
      power = (power * ratio * ratio).normalized();
    }
    return sum;
  }

  DoubleDouble<Real> log_two_ = log_by_series(2);
  DoubleDouble<Real> third_ = DoubleDouble<Real>{1} / DoubleDouble<Real>{3};
  DoubleDouble<Real> fifth_ = DoubleDouble<Real>{1} / DoubleDouble<Real>{5};
  std::array<DoubleDouble<Real>, first + 1> logs_{};
};

/// log x, in double-double if x is positive and finite.
template <std::floating_point Real>
DoubleDouble<Real> double_double_log(DoubleDouble<Real> x) noexcept {
  if (!is_finite(x.high) || !(x.value() > 0)) [[unlikely]] {
    return std::log(is_finite(x.high) ? x.value() : x.high);
  }
  return LogTable<Real>::instance().log(x.normalized());
}

/// x log y, and 0 when x is. The extra digits are spent only where x is large enough to need them.
template <std::floating_point Real>
DoubleDouble<Real> x_log_y(DoubleDouble<Real> x, DoubleDouble<Real> y) noexcept {
  if (x.value() == 0) {
    return {};
  }
  y = y.normalized();
  if (!(y.high > 0)) [[unlikely]] {
    return x.value() * std::log(y.high);
  }
  if (magnitude(x.value()) < 64) {
    return x * DoubleDouble<Real>::sum(std::log(y.high), y.low / y.high);
  }
  return x * double_double_log(y);
}

/// log k! for k under 1,024, computed on first use.
template <std::floating_point Real>
struct LogFactorials {
  static constexpr std::size_t size = 1024;
  std::array<DoubleDouble<Real>, size> values{};

  [[gnu::cold, gnu::noinline]] LogFactorials() noexcept {
    for (std::size_t k = 2; k < size; ++k) {
      values[k] = values[k - 1] + double_double_log<Real>(static_cast<Real>(k));
    }
  }

  static const LogFactorials& instance() noexcept {
    static const LogFactorials table;
    return table;
  }
};

/// log Γ(x + 1) for any real x from 0 up.
template <std::floating_point Real>
DoubleDouble<Real> log_factorial_by_stirling(DoubleDouble<Real> x) {
  return x_log_y(x, x) - x + factorial_remainder(x.high);
}

/// log(Γ(r + k)/(Γ(r) k!)), the negative binomial coefficient.
template <std::floating_point Real>
DoubleDouble<Real> log_negative_binomial_coefficient(Real r, std::int64_t k) {
  if (r == 1 || k == 0) {
    return {};
  }
  const auto failures = DoubleDouble<Real>::from_count(k);
  return log_factorial_by_stirling(failures + r) - log_factorial_by_stirling<Real>(r) -
         log_factorial_by_stirling(failures) - log1p_ratio(failures.high, r);
}

/// log k! for k from 0 up, with an absolute error of a few ulps of 1.
template <std::floating_point Real = double>
inline DoubleDouble<Real> log_factorial(std::int64_t k) {
  if (const auto index = static_cast<std::size_t>(k); index < LogFactorials<Real>::size) {
    return LogFactorials<Real>::instance().values[index];
  }
  return log_factorial_by_stirling(DoubleDouble<Real>::from_count(k));
}

}  // namespace conjugate::detail
