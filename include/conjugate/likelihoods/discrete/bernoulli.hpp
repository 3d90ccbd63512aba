/// \file
/// Tosses that succeed with an unknown probability θ.
///
///     Beta(α, β), s successes and f failures  →  Beta(α + s, β + f)  →  Bernoulli(α/(α + β))
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include <conjugate/core/conjugacy.hpp>
#include <conjugate/core/fields.hpp>
#include <conjugate/distributions/discrete/bernoulli.hpp>
#include <conjugate/kernels/beta.hpp>
#include <conjugate/likelihoods/detail/batch.hpp>

namespace conjugate {
namespace likelihood {

/// An observation is a `bool`, or a number that is 0 or 1.
struct Bernoulli {
  static constexpr std::string_view name = "Bernoulli";
  static constexpr BetaFactor<> jeffreys{-0.5, -0.5};

  [[nodiscard]] static constexpr Fields<> fields() noexcept { return {}; }

  template <std::floating_point Real>
  [[nodiscard]] static constexpr BetaKernel<Real> kernel() noexcept {
    return {};
  }

  template <Number T>
  static constexpr Status check(T x) noexcept {
    // No branch depends on which of the two it is, since that could not be predicted.
    const bool valid = std::integral<T> ? static_cast<std::uint64_t>(x) <= 1
                                        : !detail::is_nan(x) && (x == T{0}) != (x == T{1});
    return valid ? Status{} : Status{x, "it must be 0 or 1"};
  }

  template <Number T>
  [[nodiscard]] static constexpr BetaFactor<bool> factor(T x) noexcept {
    return {x != T{0}, x == T{0}};
  }

  template <detail::simd::Vectorizable T>
  [[nodiscard]] static std::optional<Batch<BetaFactor<std::int64_t>>> batch(
      std::span<const T> values, detail::BatchPlan plan) {
    std::int64_t ones = -1;
    if constexpr (std::integral<T>) {
      if (plan.set != detail::simd::InstructionSet::scalar) {
        ones = detail::simd::dispatch<std::int64_t>(
            plan.set, [&](auto loops) -> std::int64_t { return count_ones(loops, values); });
      }
    } else if (const auto counts = detail::scan_counts(values, plan.set);
               counts && counts->greatest <= 1) {
      ones = counts->total;
    }
    if (ones < 0) {
      return std::nullopt;
    }
    return Batch<BetaFactor<std::int64_t>>{{ones, std::ssize(values) - ones}};
  }

  /// The failures are summed by themselves, since they may be a tiny part of the total.
  template <detail::simd::Vectorizable T, std::same_as<double> Real>
  [[nodiscard]] static std::optional<Batch<detail::ExactExponents<Real>>> batch(
      std::span<const T> values, std::span<const Real> weights, detail::BatchPlan plan) {
    Batch<detail::ExactExponents<Real>> all;
    std::array<Real, detail::simd::map_block> successes;
    std::array<Real, detail::simd::map_block> failures;
    const Real* weight = weights.data();
    const auto add_block = [&](std::span<const T> block) -> bool {
      for (std::size_t i = 0; i < block.size(); ++i, ++weight) {
        successes[i] = *weight * static_cast<Real>(block[i]);
        failures[i] = *weight - successes[i];
      }
      all.factor.first +=
          detail::total_weight(std::span<const Real>(successes.data(), block.size()), plan.set);
      all.factor.second +=
          detail::total_weight(std::span<const Real>(failures.data(), block.size()), plan.set);
      return true;
    };
    return batch(values, plan) && detail::all_blocks(values, successes.size(), add_block)
               ? std::optional{all}
               : std::nullopt;
  }

  template <std::floating_point Real>
  [[nodiscard]] static constexpr Real count_of(const BetaKernel<Real>& kernel) noexcept {
    return kernel.successes() + kernel.failures();
  }
  [[nodiscard]] static detail::DoubleDouble<double> count_of(const ColumnView& sums) noexcept {
    return sums[0] + sums[1];
  }

  template <std::floating_point Real>
  [[nodiscard]] static constexpr conjugate::Bernoulli<Real> distribution(Real probability) {
    return conjugate::Bernoulli<Real>{probability};
  }

  template <std::floating_point Real>
  [[nodiscard]] static constexpr conjugate::Bernoulli<Real> predictive(
      const conjugate::Beta<Real>& posterior) {
    return conjugate::Bernoulli<Real>::from_odds(posterior.alpha(), posterior.beta());
  }

  /// The mean is proportional to this power of the parameter.
  [[nodiscard]] static constexpr double mean_exponent() noexcept { return 1; }

  template <std::floating_point Real>
  [[nodiscard]] static conjugate::Beta<Real> mean_outcome(const conjugate::Beta<Real>& posterior) {
    return posterior;
  }
};

}  // namespace likelihood

template <std::floating_point Real, Number T>
struct default_likelihood<Beta<Real>, T> {
  static constexpr likelihood::Bernoulli of(const Beta<Real>& /*prior*/) { return {}; }
};

}  // namespace conjugate
