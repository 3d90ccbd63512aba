/// \file
/// A pair that the library lacks: delays that are an unknown floor θ plus an exponential wait of
/// known rate λ, as the round trips of a network are.
///
///     p(x | θ) = λ e^(−λx) × e^(λθ), for θ ≤ x
///     Floor(a, m), n delays  →  Floor(a + nλ, min(m, x₁, …, xₙ))
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <limits>
#include <optional>
#include <span>
#include <string_view>

#include <conjugate/scalar.hpp>

using conjugate::Field;
using conjugate::Fields;
using conjugate::Status;
using conjugate::operator==;
using conjugate::operator<<;

/// The conjugate prior: a density of a e^(a (θ − m)), for θ up to m.
struct Floor {
  static constexpr std::string_view name = "Floor";

  double rate;     // a
  double highest;  // m

  [[nodiscard]] double quantile(double p) const { return highest + std::log(p) / rate; }

  /// It gives comparison, printing and saving.
  [[nodiscard]] Fields<Field<"rate", double>, Field<"highest", double>> fields() const {
    return {rate, highest};
  }
};

/// e^(kθ), for θ up to the least delay. It has no `divide`, since a minimum cannot be undone.
struct FloorKernel {
  double exponent = 0;  // k
  double least = std::numeric_limits<double>::max();

  Status multiply(const FloorKernel& other) {
    exponent += other.exponent;
    least = std::min(least, other.least);
    return {};
  }

  [[nodiscard]] Floor posterior(const Floor& prior) const {
    return {.rate = prior.rate + exponent, .highest = std::min(prior.highest, least)};
  }

  /// The log of the kernel's mean under the prior.
  [[nodiscard]] double log_evidence(const Floor& prior) const {
    const auto [rate, highest] = posterior(prior);
    return std::log(prior.rate / rate) + prior.rate * (highest - prior.highest) +
           exponent * highest;
  }

  [[nodiscard]] Fields<Field<"exponent", double>, Field<"least", double>> fields() const {
    return {exponent, least};
  }
};

struct Delay {
  static constexpr std::string_view name = "Delay";

  double rate;  // λ

  template <std::floating_point Real>
  static FloorKernel kernel() {
    return {};
  }

  static Status check(double x) { return conjugate::check_finite(x); }
  [[nodiscard]] FloorKernel factor(double x) const { return {.exponent = rate, .least = x}; }
  [[nodiscard]] double log_constant(double x) const { return std::log(rate) - rate * x; }

  /// Optional: many delays with one logarithm. A bad one makes it decline, and `check` then names
  /// it.
  [[nodiscard]] std::optional<conjugate::Batch<FloorKernel>> batch(
      std::span<const double> delays, conjugate::Purpose /*purpose*/) const {
    double sum = 0;
    double least = delays[0];
    for (const double x : delays) {
      sum += x;
      least = std::min(least, x);
    }
    if (!conjugate::check_finite(sum)) {
      return std::nullopt;
    }
    const auto count = static_cast<double>(delays.size());
    return conjugate::Batch<FloorKernel>{.factor = {.exponent = count * rate, .least = least},
                                         .log_constant = count * std::log(rate) - rate * sum};
  }

  [[nodiscard]] Fields<Field<"rate", double>> fields() const { return {rate}; }
};
