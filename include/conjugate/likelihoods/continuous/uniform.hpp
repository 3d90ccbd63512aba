/// \file
/// Values that are uniform from 0 to an unknown bound θ.
///
///     Pareto(a, m), n values  →  Pareto(a + n, max(m, x₁, …, xₙ))  →  ParetoUniform(a, m)
#pragma once

#include <concepts>
#include <cstdint>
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

  template <std::floating_point Real>
  [[nodiscard]] static constexpr conjugate::Uniform<Real> distribution(Real bound) {
    return {0, bound};
  }

  template <std::floating_point Real>
  [[nodiscard]] static constexpr ParetoUniform<Real> predictive(
      const conjugate::Pareto<Real>& posterior) {
    return {posterior.shape(), Scale{posterior.scale()}};
  }
};

}  // namespace likelihood

template <std::floating_point Real, Number T>
struct default_likelihood<Pareto<Real>, T> {
  static constexpr likelihood::Uniform of(const Pareto<Real>& /*prior*/) { return {}; }
};

template <>
struct detail::Bulk<likelihood::Uniform> {
  template <class T, class Real>
    requires BulkOf<T, Real>
  static bool add(const likelihood::Uniform& /*likelihood*/, std::span<const T> values,
                  Purpose /*purpose*/, SufficientStatistic<likelihood::Uniform, Real>& tally,
                  simd::InstructionSet set = simd::best_instruction_set()) {
    const simd::Scan seen = scan_block(values, set);
    tally.count += std::ssize(values);
    return set != simd::InstructionSet::scalar && is_finite(seen.sum) && seen.least >= 0 &&
           tally.kernel.multiply(
               ParetoFactor<double, std::int64_t>{seen.greatest, std::ssize(values)});
  }
};

}  // namespace conjugate
