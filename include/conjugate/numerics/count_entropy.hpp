/// \file
/// The entropy of a law on counts, in bounded time however wide the law is.
///
/// A smooth window splits the sum in two. Near each end of the support the terms are added one by
/// one. What is left is smooth on the scale of one count, so by Poisson summation it equals its
/// integral, which the trapezoid rule takes on the log or logit scale.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <optional>
#include <string_view>

#include <conjugate/core/compensated.hpp>
#include <conjugate/core/error.hpp>
#include <conjugate/numerics/deviance.hpp>

namespace conjugate::detail {

/// `LogMass` is called with a count and with what remains of the trials, if there is a last count.
template <std::floating_point Real, class LogMass>
class CountEntropy {
 public:
  using Extended = Compensated<Real>;

  CountEntropy(LogMass log_mass, std::optional<Extended> trials)
      : log_mass_{log_mass}, bounded_{trials.has_value()}, trials_{trials.value_or(Extended{})} {}

  Real operator()(Real mean, Real stddev) {
    if (bounded_ && trials_.high < 4 * window_end) {
      for (int k = 0; k <= static_cast<int>(trials_.high); ++k) {
        add(static_cast<Real>(k), trials_ - static_cast<Real>(k), 1);
      }
      return entropy_.value();
    }
    for (int k = 0; k < window_end; ++k) {
      const auto count = static_cast<Real>(k);
      add(count, trials_ - count, window(count, 1));
      if (bounded_) {
        add(trials_ - count, count, window(count, 1));
      }
    }
    integrate(mean, stddev);
    return entropy_.value();
  }

 private:
  static constexpr Real window_start = 14;
  static constexpr Real window_middle = 40;
  static constexpr int window_end = 112;

  /// Falls from 1 to 0 between the window's start and end; with a sign of −1, its complement.
  static Real window(Real count, Real sign) noexcept {
    return std::erfc(sign * std::log(count / window_middle) / Real{0.16}) / 2;
  }

  /// Returns what the term adds to the total mass.
  Real add(Extended count, Extended remaining, Real weight) {
    const Real log_mass = log_mass_(count, remaining);
    const Real mass = weight * std::exp(log_mass);
    if (mass > 0) {
      entropy_ += -mass * log_mass;
    }
    return mass;
  }

  void integrate(Real mean, Real stddev) {
    const Real centre = std::max(mean, window_middle);
    const Real share = bounded_ ? centre / trials_.high : 0;
    const Real other_share = bounded_ ? (trials_ - centre).high / trials_.high : 1;
    const Real step = std::min(Real{0.06}, std::max(stddev, Real{4}) / (centre * other_share) / 3);
    for (const int direction : {-1, 1}) {
      Real previous = 0;
      for (int index = std::min(direction, 0); index * direction < 30'000; index += direction) {
        const Exponentials<Real> power{index * step};
        const Real divisor = other_share + share * power.exp;
        const Real shift = centre * other_share * power.expm1 / divisor;
        const bool near = magnitude(index * step) < Real{0.5};
        const Extended count = near ? Extended::sum(centre, shift) : centre * power.exp / divisor;
        const Extended remaining = near ? trials_ - count : trials_.high * other_share / divisor;
        if (count.high < window_start || (bounded_ && remaining.high < window_start) ||
            !is_finite(count.high)) {
          break;
        }
        const Real windows = window(count.high, -1) * (bounded_ ? window(remaining.high, -1) : 1);
        const Real mass =
            add(count, remaining, step * count.high * other_share / divisor * windows);
        if (mass <= previous && mass <= epsilon<Real> / 1024 * entropy_.high) {
          break;
        }
        previous = mass;
      }
    }
  }

  LogMass log_mass_;
  bool bounded_;
  Extended trials_;
  Extended entropy_;
};

/// For a law that leans towards 0 rather than towards its `trials`.
template <std::floating_point Real, class LogMass>
Real count_entropy(std::string_view context, LogMass log_mass,
                   std::optional<Compensated<Real>> trials, Exactly<Real> mean,
                   Exactly<Real> stddev) {
  if (!(stddev < Real{1e100}) || !(mean < Real{1e100})) {
    Status{"the entropy has a limit of 1e100 for the mean and the stddev"}.require(context);
  }
  return CountEntropy<Real, LogMass>{log_mass, trials}(mean, stddev);
}

}  // namespace conjugate::detail
