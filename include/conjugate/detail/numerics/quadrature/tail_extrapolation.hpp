/// \file
/// The remainder of an integral to infinity, extrapolated from the last values of the integrand
/// that can be computed. The model is g(s) = C sᵏ e^(−λs). With s the negative log of a tail
/// probability, that is a power of x times a power of log x, under a tail that is itself a power.
#pragma once

#include <array>
#include <concepts>
#include <optional>

#include <conjugate/detail/numerics/quadrature/log_integral.hpp>

namespace conjugate::detail {

template <std::floating_point Real>
struct TailSample {
  Real s;
  Real log_g;
};

template <std::floating_point Real>
struct TailModel {
  Real power;  // k
  Real rate;   // λ

  /// Through three samples. If they are within `noise` of an exponential, k is 0.
  static TailModel through(TailSample<Real> a, TailSample<Real> b, TailSample<Real> c,
                           Real noise) noexcept {
    const Real share = (b.s - a.s) / (c.s - a.s);
    const Real bend = (b.log_g - a.log_g) - share * (c.log_g - a.log_g);
    const Real log_span = std::log(c.s / a.s);
    const Real k = magnitude(bend) <= noise ? 0 : bend / (std::log(b.s / a.s) - share * log_span);
    return {k, (k * log_span - (c.log_g - a.log_g)) / (c.s - a.s)};
  }

  /// ∫ g from the sample on, for λ > 0.
  [[nodiscard]] Real integral_from(TailSample<Real> start) const {
    const auto log_shape = [&](Real u) -> Real {
      return power * std::log1p(u / (rate * start.s)) - u;
    };
    const Real log_factor =
        power == 0
            ? 0
            : log_integral(log_shape, UnconstrainingTransform<Real>{0, plus_infinity<Real>()});
    return std::exp(start.log_g + log_factor) / rate;
  }
};

template <std::floating_point Real>
struct Extrapolation {
  Real value;  // +∞ if the integral diverges
  Real error;
};

/// ∫ g from the first of four samples on, whose logs have an error of `noise`. The model is fitted
/// twice, to different samples, and the error is judged by the difference. There is no result if
/// the fits cannot tell whether the integral converges.
template <std::floating_point Real>
std::optional<Extrapolation<Real>> extrapolate_tail(const std::array<TailSample<Real>, 4>& samples,
                                                    Real noise) {
  const auto& [a, b, c, d] = samples;
  if (a.s >= b.s || b.s >= c.s || c.s >= d.s || !is_finite(a.log_g + b.log_g + c.log_g + d.log_g)) {
    return std::nullopt;
  }
  const auto whole = TailModel<Real>::through(a, b, d, noise);
  const auto outer = TailModel<Real>::through(b, c, d, noise);
  const bool exponential = whole.power == 0 && outer.power == 0;
  const Real span = d.s - a.s;
  const Real least_rate = (exponential ? 4 : 256) * noise / span;
  if (whole.rate <= least_rate && outer.rate <= least_rate) {
    // An integrand that falls no faster than 1/s diverges.
    const bool persists = d.log_g - c.log_g >= -std::log(d.s / c.s) - noise;
    return persists && (exponential || span > 3)
               ? std::optional{Extrapolation<Real>{plus_infinity<Real>(), 0}}
               : std::nullopt;
  }
  if (whole.rate <= least_rate || outer.rate <= least_rate) {
    return std::nullopt;
  }
  const Real value = whole.integral_from(a);
  // The error of the fit grows with the distance, about 1/λ, over which it is extrapolated.
  const Real leverage = exponential ? 1 : 4 + 4 / (whole.rate * span);
  const Real error = leverage * magnitude(value - outer.integral_from(a));
  return is_finite(error) ? std::optional{Extrapolation<Real>{value, error}} : std::nullopt;
}

}  // namespace conjugate::detail
