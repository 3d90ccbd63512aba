/// \file
/// A likelihood defined outside the library: noise around 0, of unknown precision τ.
#pragma once

#include <cmath>
#include <concepts>
#include <numbers>
#include <string_view>

#include <conjugate/scalar.hpp>

/// The density of x is (2π)^(−½) × τ^½ e^(−τx²/2), whose second factor is a Gamma kernel.
struct Noise {
  static constexpr std::string_view name = "Noise";

  template <std::floating_point Real>
  static conjugate::GammaKernel<Real> kernel() {
    return {};
  }

  static conjugate::Status check(double x) { return conjugate::check_finite(x); }
  static conjugate::GammaFactor<> factor(double x) { return {.count = 0.5, .exposure = x * x / 2}; }
  static double log_constant(double /*x*/) { return -std::log(2 * std::numbers::pi) / 2; }

  static conjugate::StudentT<> predictive(const conjugate::Gamma<>& precision) {
    return {2 * precision.shape(), 0, conjugate::Scale{std::sqrt(1 / precision.mean())}};
  }
};
