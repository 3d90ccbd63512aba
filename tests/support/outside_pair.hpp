/// \file
/// A whole pair defined outside the library: values that are uniform from 0 to an unknown ceiling
/// θ, under a Pareto prior. Its kernel has no `divide`, because a maximum cannot be undone.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <limits>
#include <random>
#include <string_view>

#include <conjugate/scalar.hpp>

using conjugate::Field;
using conjugate::Fields;
using conjugate::operator==;
using conjugate::operator<<;

/// The distribution of the ceiling: P(θ > t) = (least/t)^shape.
struct Ceiling {
  using real_type = double;
  using value_type = double;
  static constexpr std::string_view name = "Ceiling";

  double shape;
  double least;

  [[nodiscard]] double cdf(double t) const {
    return t < least ? 0 : 1 - std::pow(least / t, shape);
  }
  [[nodiscard]] double quantile(double p) const { return least * std::pow(1 - p, -1 / shape); }
  [[nodiscard]] double log_pdf(double t) const {
    return t < least ? -std::numeric_limits<double>::infinity()
                     : std::log(shape / t) + shape * std::log(least / t);
  }
  double sample(std::mt19937_64& rng) const {
    return quantile(std::uniform_real_distribution{}(rng));
  }

  /// Gives comparison, printing and saving.
  [[nodiscard]] Fields<Field<"shape", double>, Field<"least", double>> fields() const {
    return {shape, least};
  }
};

/// The distribution of the next value: flat up to `least`, and a power beyond.
struct NextValue {
  Ceiling ceiling;

  [[nodiscard]] double log_pdf(double x) const {
    const auto [shape, least] = ceiling;
    return std::log(shape / (shape + 1) / least) - (shape + 1) * std::log(std::max(x / least, 1.0));
  }
  [[nodiscard]] double cdf(double x) const { return ceiling.cdf(x) + x * std::exp(log_pdf(x)); }
  double sample(std::mt19937_64& rng) const {
    const double top = ceiling.sample(rng);
    return std::uniform_real_distribution{0.0, top}(rng);
  }
};

/// θ^−count, for θ from `greatest` up.
struct CeilingKernel {
  double count = 0;
  double greatest = 0;

  conjugate::Status multiply(const CeilingKernel& other) {
    count += other.count;
    greatest = std::max(greatest, other.greatest);
    return {};
  }

  [[nodiscard]] Ceiling posterior(const Ceiling& prior) const {
    return {.shape = prior.shape + count, .least = std::max(prior.least, greatest)};
  }

  [[nodiscard]] double log_evidence(const Ceiling& prior) const {
    const auto [shape, least] = posterior(prior);
    return std::log(prior.shape / shape) + prior.shape * std::log(prior.least / least) -
           count * std::log(least);
  }

  [[nodiscard]] Fields<Field<"count", double>, Field<"greatest", double>> fields() const {
    return {count, greatest};
  }
};

struct BelowCeiling {
  static constexpr std::string_view name = "BelowCeiling";

  template <std::floating_point Real>
  static CeilingKernel kernel() {
    return {};
  }

  static conjugate::Status check(double x) { return conjugate::check_nonnegative(x); }
  static CeilingKernel factor(double x) { return {.count = 1, .greatest = x}; }
  static conjugate::Uniform<> distribution(double ceiling) { return {0, ceiling}; }
  static NextValue predictive(const Ceiling& posterior) { return {posterior}; }
};
