/// \file
/// Poisson and binomial draws, in constant time at any mean.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <string_view>

#include <conjugate/detail/numerics/special/count_masses.hpp>
#include <conjugate/detail/support/double_double.hpp>
#include <conjugate/detail/support/failure.hpp>

namespace conjugate::detail {

/// Below this mean, a draw is by sequential search from 0.
inline constexpr double search_below = 30;

/// `ratio(k)` is mass(k + 1)/mass(k).
template <class Source, std::invocable<double> Ratio>
std::int64_t draw_by_sequential_search(Source& source, double mass_at_zero, Ratio ratio) {
  while (true) {  // starts again if rounding has left the masses short of the uniform
    double remaining = source.uniform();
    double mass = mass_at_zero;
    for (std::int64_t k = 0; mass > 0; ++k) {
      if (remaining <= mass) {
        return k;
      }
      remaining -= mass;
      mass *= ratio(static_cast<double>(k));
    }
  }
}

/// Stadlober's ratio of uniforms (1990), whose envelope covers the Poisson and binomial
/// distributions. It works in steps from the mode, so that counts above 2^53 keep their last
/// digits.
template <class Source, std::invocable<std::int64_t> LogMass>
std::int64_t draw_by_ratio_of_uniforms(Source& source, std::int64_t mode, std::int64_t last,
                                       double mean_offset, double variance, LogMass log_mass) {
  const double width = 1.7155277699214135 * std::sqrt(variance + 0.5) + 0.8989161620588988;
  const double log_peak = log_mass(mode);
  while (true) {
    const double u = source.uniform();
    const double step = std::floor(mean_offset + 0.5 + width * (source.uniform() - 0.5) / u);
    if (magnitude(step) > 20 * width) {  // the mass there is under e^−200
      continue;
    }
    const auto whole = static_cast<std::int64_t>(step);
    if (whole >= -mode && whole <= last - mode &&
        2 * std::log(u) <= log_mass(mode + whole) - log_peak) {
      return mode + whole;
    }
  }
}

template <class Source>
std::int64_t poisson_variate(std::string_view context, Source& source, double mean) {
  if (mean < search_below) {
    return draw_by_sequential_search(source, std::exp(-mean),
                                     [mean](double k) -> double { return mean / (k + 1); });
  }
  if (!(mean < 9.2e18)) {
    refuse(context, "the mean", mean, "a drawn count must be below the limit of 2^63");
  }
  const double mode = std::floor(mean);
  return draw_by_ratio_of_uniforms(source, static_cast<std::int64_t>(mode), INT64_MAX, mean - mode,
                                   mean, [mean](std::int64_t k) -> double {
                                     return poisson_log_mass(DoubleDouble<double>::from_count(k),
                                                             mean);
                                   });
}

/// `q` is 1 − p, to full relative precision.
template <class Source>
std::int64_t binomial_variate(Source& source, std::int64_t trials, double p, double q) {
  const double rare = std::min(p, q);
  const auto n = static_cast<double>(trials);
  const DoubleDouble<double> mean = DoubleDouble<double>::from_count(trials) * rare;
  std::int64_t count = 0;
  if (mean.high < search_below) {
    const double odds = rare / (1 - rare);
    count = draw_by_sequential_search(
        source, std::exp(n * std::log1p(-rare)),
        [n, odds](double k) -> double { return (n - k) / (k + 1) * odds; });
  } else {
    const double near_mode = std::floor(mean.high);
    const double rest = std::floor(mean.high - near_mode + mean.low + rare);
    const auto mode = static_cast<std::int64_t>(near_mode) + static_cast<std::int64_t>(rest);
    count = draw_by_ratio_of_uniforms(
        source, mode, trials, (mean - DoubleDouble<double>::from_count(mode)).high,
        mean.high * (1 - rare), [trials, rare](std::int64_t k) -> double {
          return binomial_log_mass(DoubleDouble<double>::from_count(k),
                                   DoubleDouble<double>::from_count(trials - k), rare);
        });
  }
  return p <= q ? count : trials - count;
}

}  // namespace conjugate::detail
