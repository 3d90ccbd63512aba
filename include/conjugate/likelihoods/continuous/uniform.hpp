/// \file
/// Values that are uniform from 0 to an unknown bound θ.
///
///     Pareto(a, m), n values  →  Pareto(a + n, max(m, x₁, …, xₙ))  →  ParetoUniform(a, m)
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include <conjugate/core/conjugacy.hpp>
#include <conjugate/distributions/continuous/pareto_uniform.hpp>
#include <conjugate/distributions/continuous/uniform.hpp>
#include <conjugate/kernels/pareto.hpp>
#include <conjugate/likelihoods/detail/batch.hpp>

namespace conjugate {

namespace likelihood {

struct Uniform {
  static constexpr std::string_view name = "Uniform";
  /// 1/θ, as for any scale.
  static constexpr ParetoFactor<double, double> jeffreys{0, 1};

  [[nodiscard]] static constexpr Fields<> fields() noexcept { return {}; }

  template <std::floating_point Real>
  [[nodiscard]] static constexpr ParetoKernel<Real> kernel() noexcept {
    return {};
  }

  template <Number T>
  static constexpr Status check(T x) noexcept {
    return check_nonnegative(x);
  }

  template <Number T>
  [[nodiscard]] static constexpr ParetoFactor<T> factor(T x) noexcept {
    return {x};
  }

  template <detail::simd::Vectorizable T>
  [[nodiscard]] static std::optional<Batch<ParetoFactor<double, std::int64_t>>> batch(
      std::span<const T> values, detail::BatchPlan plan) {
    const detail::simd::Scan seen = detail::scan_block(values, plan.set);
    if (plan.set == detail::simd::InstructionSet::scalar || !detail::is_finite(seen.sum) ||
        seen.least < 0) {
      return std::nullopt;
    }
    return Batch<ParetoFactor<double, std::int64_t>>{{seen.greatest, std::ssize(values)}};
  }

  template <std::floating_point Real>
  [[nodiscard]] static constexpr Real count_of(const ParetoKernel<Real>& kernel) noexcept {
    return kernel.count();
  }

  template <std::floating_point Real>
  [[nodiscard]] static constexpr conjugate::Uniform<Real> distribution(Real bound) {
    return {0, bound};
  }

  template <std::floating_point Real>
  [[nodiscard]] static constexpr ParetoUniform<Real> predictive(
      const conjugate::Pareto<Real>& posterior) {
    return {posterior.shape(), Scale{posterior.scale()}};
  }

  /// The mean is proportional to this power of the parameter.
  [[nodiscard]] static constexpr double mean_exponent() noexcept { return 1; }
};

}  // namespace likelihood

template <std::floating_point Real, Number T>
struct default_likelihood<Pareto<Real>, T> {
  static constexpr likelihood::Uniform of(const Pareto<Real>& /*prior*/) { return {}; }
};

}  // namespace conjugate
