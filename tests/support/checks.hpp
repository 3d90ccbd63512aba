/// \file
/// Comparisons that many tests share.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <stdexcept>
#include <vector>

#include "support/catch.hpp"

inline constexpr double inf = std::numeric_limits<double>::infinity();
inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// Matches within a relative error.
inline auto close_to(double expected, double tolerance = 1e-12) {
  return WithinRel(expected, tolerance);
}

/// Matches a logarithm, whose error is relative only beyond 1.
inline auto log_close_to(double expected, double tolerance = 1e-12) {
  return WithinAbs(expected, tolerance * std::max(1.0, std::abs(expected)));
}

/// Whether a call throws `std::domain_error`.
template <class Call>
bool refuses(Call call) {
  try {
    call();
  } catch (const std::domain_error&) {
    return true;
  }
  return false;
}

/// A sample of the right law passes this Kolmogorov–Smirnov bound but for 1 time in 100,000.
inline constexpr double kolmogorov_bound = 2.47;

/// √n sup |empirical cdf − cdf|. It takes P(X < x) apart from P(X ≤ x), so atoms are allowed.
template <class Below, class AtMost>
double kolmogorov(std::vector<double> draws, Below below, AtMost at_most) {
  std::ranges::sort(draws);
  const auto size = static_cast<double>(draws.size());
  double distance = 0;
  for (auto next = draws.begin(); next != draws.end();) {
    const double x = *next;
    if (std::isnan(x)) {
      return inf;
    }
    const auto before = static_cast<double>(next - draws.begin());
    next = std::upper_bound(next, draws.end(), x);
    const auto through = static_cast<double>(next - draws.begin());
    distance = std::max({distance, std::abs(before / size - static_cast<double>(below(x))),
                         std::abs(through / size - static_cast<double>(at_most(x)))});
  }
  return distance * std::sqrt(size);
}

/// The same against a distribution. A draw stands for every value that rounds to it.
template <class D>
double kolmogorov(const D& d, std::vector<double> draws) {
  const auto below = [&](double x) { return d.cdf(std::nextafter(x, -inf)); };
  return kolmogorov(std::move(draws), below, [&](double x) { return d.cdf(x); });
}

template <class Draw>
std::vector<double> repeat(int count, Draw draw) {
  std::vector<double> values(static_cast<std::size_t>(count));
  std::ranges::generate(values, [&] { return static_cast<double>(draw()); });
  return values;
}

/// ∫₀¹ f(u) du by the tanh-sinh rule, which shares no code with the library's quadrature.
template <class Function>
double integrate_unit(Function f, double step = 1.0 / 16) {
  double sum = 0;
  const auto reach = static_cast<int>(3.1 / step);
  for (int i = -reach; i <= reach; ++i) {
    const double t = i * step;
    const double odds = std::exp(std::numbers::pi * std::sinh(t));
    const double u = odds / (1 + odds);
    sum += static_cast<double>(f(u)) * std::numbers::pi * std::cosh(t) * u / (1 + odds);
  }
  return sum * step;
}
