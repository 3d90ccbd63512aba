/// \file
/// The average of a smooth function over a distribution on counts, in bounded time however wide the
/// distribution is.
///
/// A smooth partition of unity splits the sum in two. Near each end of the support the terms are
/// added one by one. What is left is smooth on the scale of one count, so by Poisson summation it
/// equals its integral, which the trapezoid rule takes on the log or logit scale.
#pragma once

#include <algorithm>
#include <concepts>
#include <optional>
#include <string_view>

#include <conjugate/detail/numerics/special/deviance.hpp>
#include <conjugate/detail/support/double_double.hpp>
#include <conjugate/detail/support/failure.hpp>

namespace conjugate::detail {

/// `Term` is called with a count, which need not be whole, and with what remains of the trials, if
/// there is a last count. It gives the log mass there and the function's value.
template <std::floating_point Real, class Term>
class CountAverage {
 public:
  CountAverage(Term term, std::optional<DoubleDouble<Real>> trials)
      : term_{term}, bounded_{trials.has_value()}, trials_{trials.value_or(DoubleDouble<Real>{})} {}

  /// The distribution must lean towards 0 rather than towards its `trials`.
  Real operator()(std::string_view context, Real mean, Real stddev) {
    if (!(stddev < Real{1e100}) || !(mean < Real{1e100})) {
      refuse(context, "a sum over the counts has a limit of 1e100 for the mean and the stddev");
    }
    if (bounded_ && trials_.high < 4 * window_end) {
      for (int k = 0; k <= static_cast<int>(trials_.high); ++k) {
        add(static_cast<Real>(k), trials_ - static_cast<Real>(k), 1);
      }
      return sum_.value();
    }
    for (int k = 0; k < window_end; ++k) {
      const auto count = static_cast<Real>(k);
      add(count, trials_ - count, window(count, 1));
      if (bounded_) {
        add(trials_ - count, count, window(count, 1));
      }
    }
    integrate(mean, stddev);
    return sum_.value();
  }

 private:
  static constexpr Real window_start = 14;
  static constexpr Real window_middle = 40;
  static constexpr int window_end = 112;

  /// Falls from 1 to 0 between the window's start and end; with a sign of −1, its complement.
  static Real window(Real count, Real sign) noexcept {
    return std::erfc(sign * std::log(count / window_middle) / Real{0.16}) / 2;
  }

  /// Returns the size of what it adds.
  Real add(DoubleDouble<Real> count, DoubleDouble<Real> remaining, Real weight) {
    const auto [log_mass, value] = term_(count, remaining);
    const Real mass = weight * std::exp(log_mass);
    if (!(mass > 0)) {
      return 0;
    }
    sum_ += mass * value;
    return mass * std::max(magnitude(value), Real{1});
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
        const bool central = magnitude(index * step) < Real{0.5};
        const DoubleDouble<Real> count =
            central ? DoubleDouble<Real>::sum(centre, shift) : centre * power.exp / divisor;
        const DoubleDouble<Real> remaining =
            central ? trials_ - count : trials_.high * other_share / divisor;
        if (count.high < window_start || (bounded_ && remaining.high < window_start) ||
            !is_finite(count.high)) {
          break;
        }
        const Real windows = window(count.high, -1) * (bounded_ ? window(remaining.high, -1) : 1);
        const Real size =
            add(count, remaining, step * count.high * other_share / divisor * windows);
        if (size <= previous &&
            size <= epsilon<Real> / 1024 * std::max(magnitude(sum_.high), epsilon<Real>)) {
          break;
        }
        previous = size;
      }
    }
  }

  Term term_;
  bool bounded_;
  DoubleDouble<Real> trials_;
  DoubleDouble<Real> sum_;
};

}  // namespace conjugate::detail
