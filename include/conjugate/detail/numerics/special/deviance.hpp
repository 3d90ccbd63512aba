/// \file
/// Loader's deviance (Fast and accurate computation of binomial probabilities, 2000), and the other
/// differences of nearly equal numbers from which densities are built.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <limits>

#include <conjugate/detail/support/double_double.hpp>
#include <conjugate/detail/support/floating_point.hpp>

namespace conjugate::detail {

/// 1/n for small n, so that the loop of a series need not divide.
template <std::floating_point Real>
inline constexpr std::array<Real, 128> reciprocals = []() -> std::array<Real, 128> {
  std::array<Real, 128> table{};
  for (std::size_t n = 1; n < table.size(); ++n) {
    table[n] = 1 / static_cast<Real>(n);
  }
  return table;
}();

/// Whether a positive result has kept all its digits: it has neither underflowed nor overflowed.
template <std::floating_point Real>
constexpr bool in_normal_range(Real x) noexcept {
  return x >= std::numeric_limits<Real>::min() && x <= std::numeric_limits<Real>::max();
}

template <std::floating_point Real>
constexpr bool underflows(Real x) noexcept {
  return x < std::numeric_limits<Real>::min();
}

/// e^s and e^s − 1, each to full relative precision, from one call.
template <std::floating_point Real>
struct Exponentials {
  Real exp;
  Real expm1;

  explicit Exponentials(DoubleDouble<Real> s) noexcept {
    if (magnitude(s.high) < Real{0.5}) {
      expm1 = std::expm1(s.high);
      expm1 += (1 + expm1) * s.low;
      exp = 1 + expm1;
    } else {
      exp = std::exp(s.high);
      exp += in_normal_range(exp) ? exp * s.low : 0;
      expm1 = exp - 1;
    }
  }
};

/// log(x/y), also where x/y is out of range.
template <std::floating_point Real>
Real log_ratio(Real x, Real y) noexcept {
  return in_normal_range(x / y) ? std::log(x / y) : std::log(x) - std::log(y);
}

/// log(1 + x/y), also where x/y overflows.
template <std::floating_point Real>
Real log1p_ratio(Real x, Real y) noexcept {
  return x * epsilon<Real> > y ? log_ratio(x, y) : std::log1p(x / y);
}

/// (a b − c d)/divisor, to a few ulps however nearly the products cancel (Kahan).
template <std::floating_point Real>
Real cross_difference(DoubleDouble<Real> a, DoubleDouble<Real> b, DoubleDouble<Real> c,
                      DoubleDouble<Real> d, Real divisor) noexcept {
  const DoubleDouble<Real> left = a * b;
  const DoubleDouble<Real> right = c * d;
  if (in_normal_range((left.high + right.high) * epsilon<Real>)) [[likely]] {
    return (as_rounded(left.high - right.high) + (left.low - right.low)) / divisor;
  }
  // The products are out of range, but the result need not be. Scaling by 2^n is exact.
  const int exponent = std::ilogb(divisor);
  const auto scaled_product = [exponent](DoubleDouble<Real> x,
                                         DoubleDouble<Real> y) -> DoubleDouble<Real> {
    const int own = x.high == 0 ? 0 : std::ilogb(x.high);
    const DoubleDouble<Real> product =
        DoubleDouble<Real>{std::scalbn(x.high, -own - 1), std::scalbn(x.low, -own - 1)} * y;
    return {std::scalbn(product.high, own - exponent), std::scalbn(product.low, own - exponent)};
  };
  const DoubleDouble<Real> first = scaled_product(a, b);
  const DoubleDouble<Real> second = scaled_product(c, d);
  const Real rough = as_rounded(first.high - second.high);
  return (is_finite(rough) ? rough + (first.low - second.low) : rough) /
         std::scalbn(divisor, -exponent - 1);
}

/// atanh(v)/v − 1 = v²/3 + v⁴/5 + …, given v² ≤ ¼.
template <std::floating_point Real>
Real atanh_series(Real square) noexcept {
  Real sum = 0;
  Real power = square;
  for (std::size_t n = 5; power > epsilon<Real> * square; n += 2) {
    power *= square;
    sum += power * reciprocals<Real>[n];
  }
  return square / 3 + sum;
}

/// x log(x/m) − (x − m), which is 0 at x = m and positive elsewhere. The deviation d = x − m
/// carries the accuracy, so the caller forms it from exact inputs. `log_m()` is called only if m,
/// as a rounded product, is outside the range of `Real`.
template <std::floating_point Real, std::invocable LogM>
Real deviance(Real x, Real m, Real d, LogM log_m) noexcept {
  if (x == 0 || !is_finite(m)) {
    return m;
  }
  if (const Real v = d / (x + m); magnitude(v) <= Real{0.5}) {
    return d * v + 2 * x * v * atanh_series(v * v);
  }
  return x * (in_normal_range(m) ? log_ratio(x, m) : std::log(x) - log_m()) - d;
}

template <std::floating_point Real>
Real deviance(Real x, Real m, Real d) noexcept {
  return deviance(x, m, d, [m]() -> Real { return std::log(m); });
}

/// r − 1 − log r for r = other/rate, which is KL(Exponential(rate) ‖ Exponential(other)).
template <std::floating_point Real>
Real rate_divergence(Real rate, Real other) noexcept {
  return deviance(Real{1}, other / rate, (rate - other) / rate,
                  [&]() -> Real { return log_ratio(other, rate); });
}

}  // namespace conjugate::detail
