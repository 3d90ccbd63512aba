/// \file
/// Remainders of Stirling's approximation to log Γ. Formulas cancel the leading terms analytically
/// and add only these remainders, which are small however large the argument is.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <limits>

#include <boost/math/special_functions/gamma.hpp>

#include <conjugate/detail/numerics/boost_policy.hpp>
#include <conjugate/detail/simd/predictives.hpp>
#include <conjugate/detail/support/floating_point.hpp>

namespace conjugate::detail {

template <std::floating_point Real>
inline constexpr Real log_two_pi = static_cast<Real>(1.8378770664093454835606594728112352797L);

/// B₂, B₄, B₆ and so on.
inline constexpr std::array<long double, 13> bernoulli_numbers{
    1.0L / 6,       -1.0L / 30,       1.0L / 42,       -1.0L / 30,
    5.0L / 66,      -691.0L / 2730,   7.0L / 6,        -3617.0L / 510,
    43867.0L / 798, -174611.0L / 330, 854513.0L / 138, -236364091.0L / 2730,
    8553103.0L / 6};

/// From here up, the asymptotic series of log Γ and its derivatives reach full precision.
template <std::floating_point Real>
inline constexpr Real asymptotic_from = std::numeric_limits<Real>::digits > 64 ? 30 : 10;

/// Which derivative of log Γ a series belongs to.
enum class Derivative : unsigned char { none, first, second };

/// Σ B₂ₙ/(divisor x^(2n − 2)), the divisor being 2n(2n − 1), 2n or 1 (DLMF 5.11.1, 5.11.2, 5.15.8).
template <Derivative Order, std::floating_point Real>
Real bernoulli_series(Real inverse_square) noexcept {
  constexpr std::size_t size = std::numeric_limits<Real>::digits > 53 ? 13 : 9;
  static constexpr std::array<Real, size> terms = []() -> std::array<Real, size> {
    std::array<Real, size> result{};
    for (std::size_t i = 0; i < size; ++i) {
      const auto even = static_cast<long double>(2 * i + 2);
      const std::array<long double, 3> divisors{even * (even - 1), even, 1};
      result[i] =
          static_cast<Real>(bernoulli_numbers[i] / divisors[static_cast<std::size_t>(Order)]);
    }
    return result;
  }();
  const bool three_suffice = size < 13 && inverse_square < Real{1e-5};
  Real sum = 0;
  for (std::size_t i = three_suffice ? 3 : size; i-- > 0;) {
    sum = sum * inverse_square + terms[i];
  }
  return sum;
}

/// log Γ(x) for x > 0. Unlike `std::lgamma`, it writes no global variable.
template <std::floating_point Real>
Real log_gamma(Real x) {
  return boost::math::lgamma(x, BoostPolicy{});
}

/// log Γ(x) − (x − ½) log x + x − ½ log 2π, which is about 1/(12x).
template <std::floating_point Real>
Real stirling_remainder(Real x) {
  if (x < asymptotic_from<Real>) {
    return log_gamma(x) - (x - Real{0.5}) * std::log(x) + x - log_two_pi<Real> / 2;
  }
  const Real inverse = 1 / x;
  return inverse * bernoulli_series<Derivative::none>(inverse * inverse);
}

/// log Γ(x) − x log x + x.
template <std::floating_point Real>
Real log_gamma_remainder(Real x) {
  if (x < asymptotic_from<Real>) {
    return log_gamma(x) - x * std::log(x) + x;
  }
  return stirling_remainder(x) + (log_two_pi<Real> - std::log(x)) / 2;
}

/// `log_gamma_remainder(x + step) − log_gamma_remainder(x)`, for a step from 0 up.
template <std::floating_point Real>
Real log_gamma_remainder_step(Real x, Real step) {
  if (x < asymptotic_from<Real>) {
    return log_gamma_remainder(x + step) - log_gamma_remainder(x);
  }
  return stirling_remainder(x + step) - stirling_remainder(x) - std::log1p(step / x) / 2;
}

/// log Γ(x + n) − log Γ(x), for an n from 0 up.
template <std::floating_point Real>
Real log_rising_factorial(Real x, Real n) {
  return log_gamma_remainder_step(x, n) + n * (std::log(x + n) - 1) +
         x * (n < x ? std::log1p(n / x) : std::log(x + n) - std::log(x));
}

/// log k! − k log k + k, for any real k from 0 up.
template <std::floating_point Real>
Real factorial_remainder(Real k) {
  if (k < asymptotic_from<Real>) {
    return k == 0 ? 0 : log_gamma(k + 1) - k * std::log(k) + k;
  }
  return stirling_remainder(k) + (log_two_pi<Real> + std::log(k)) / 2;
}

/// log Γ(x + ½) − log Γ(x) − ½ log x, which is about −1/(8x).
template <std::floating_point Real>
Real half_step_remainder(Real x) {
  constexpr Real half = 0.5;
  if (x < asymptotic_from<Real>) {
    return log_gamma(x + half) - log_gamma(x) - std::log(x) / 2;
  }
  return x * std::log1p(half / x) - half + stirling_remainder(x + half) - stirling_remainder(x);
}

/// (Γ(x + ½)/Γ(x))², with no logarithm.
template <std::same_as<double> Real>
Real squared_gamma_ratio(Real x) noexcept {
  Real above = 1;
  Real below = 1;
  while (x < simd::gamma_ratio_from) {
    above *= x;
    below *= x + 0.5;
    ++x;
  }
  const Real z = 1 / ((x - 0.25) * (x - 0.25));
  Real sum = 0;
  for (std::size_t i = z < 1e-4 ? 4 : simd::gamma_ratio_series.size(); i-- > 0;) {
    sum = sum * z + simd::gamma_ratio_series[i];
  }
  return (x - 0.25) * sum * (below == 1 && above == 1 ? 1 : (above / below) * (above / below));
}

}  // namespace conjugate::detail
