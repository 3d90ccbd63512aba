/// \file
/// Normal values with an unknown mean and an unknown variance. With n values, their mean x̄ and
/// S = Σ(x − x̄)²,
///
///     NormalInverseGamma(μ, κ, a, b)
///         →  μ′ = (κμ + n x̄)/(κ + n),  κ′ = κ + n,  a′ = a + n/2,
///            b′ = b + S/2 + κn (x̄ − μ)²/(2κ′)
///         →  StudentT(2a, μ, scale √(b (κ + 1)/(aκ)))
#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include <conjugate/core/conjugacy.hpp>
#include <conjugate/core/fields.hpp>
#include <conjugate/core/observations.hpp>
#include <conjugate/distributions/multivariate/normal_gamma.hpp>
#include <conjugate/kernels/normal.hpp>
#include <conjugate/likelihoods/detail/batch.hpp>
#include <conjugate/likelihoods/detail/power_sums.hpp>

namespace conjugate {
namespace likelihood {

/// An observation is a number, or the `Moments` of a group.
struct Normal {
  static constexpr std::string_view name = "Normal";
  static constexpr VariancePower jeffreys{-1};

  [[nodiscard]] static constexpr Fields<> fields() noexcept { return {}; }

  template <std::floating_point Real>
  [[nodiscard]] static constexpr NormalKernel<Real> kernel() noexcept {
    return {};
  }

  static constexpr Status check(const Moments& /*group*/) noexcept { return {}; }

  template <Number T>
  static constexpr Status check(T x) noexcept {
    return check_finite(x);
  }

  [[nodiscard]] static constexpr Moments factor(const Moments& group) noexcept { return group; }

  template <Number T>
  [[nodiscard]] static constexpr NormalFactor<T> factor(T x) noexcept {
    return {x};
  }

  template <detail::simd::Vectorizable T>
  [[nodiscard]] static std::optional<Batch<detail::PowerSums<double>>> batch(
      std::span<const T> values, detail::BatchPlan plan) {
    const auto sums = detail::power_sums<double>(values, plan.purpose, plan.set);
    return sums ? std::optional{Batch<detail::PowerSums<double>>{*sums}} : std::nullopt;
  }

  template <detail::simd::Vectorizable T, std::same_as<double> Real>
  [[nodiscard]] static std::optional<Batch<detail::WeightedSample<Real>>> batch(
      std::span<const T> values, std::span<const Real> weights, detail::BatchPlan plan) {
    const auto sample = detail::weighted_sample(values, weights, Real{1}, plan);
    return sample ? std::optional{Batch<detail::WeightedSample<Real>>{*sample}} : std::nullopt;
  }

  template <std::same_as<Moments> T, std::same_as<double> Real = double>
  [[nodiscard]] static std::optional<Batch<detail::Aggregates<Real>>> batch(
      std::span<const T> groups, detail::BatchPlan plan) {
    const auto pooled = detail::pooled_moments(groups, Real{1}, plan);
    return pooled ? std::optional{Batch<detail::Aggregates<Real>>{*pooled}} : std::nullopt;
  }

  [[nodiscard]] static constexpr std::int64_t count_of(const Moments& group) noexcept {
    return group.count();
  }

  template <std::floating_point Real>
  [[nodiscard]] static constexpr Real count_of(const NormalKernel<Real>& kernel) noexcept {
    return kernel.count();
  }
  [[nodiscard]] static detail::DoubleDouble<double> count_of(const ColumnView& sums) noexcept {
    return sums[0];
  }

  template <std::floating_point Real>
  [[nodiscard]] static constexpr conjugate::Normal<Real> distribution(
      const std::array<Real, 2>& mean_and_variance) {
    return {mean_and_variance[0], Variance{mean_and_variance[1]}};
  }

  template <std::floating_point Real>
  [[nodiscard]] static StudentT<Real> predictive(const NormalInverseGamma<Real>& posterior) {
    using Wide = detail::Wide<Real>;
    const Wide variance = Wide{posterior.scale()} / posterior.shape();
    return {2 * posterior.shape(), posterior.location(),
            Scale{std::sqrt(variance + variance / posterior.kappa())}};
  }

  template <class Posterior>
  [[nodiscard]] static auto mean_outcome(const Posterior& posterior)
      -> decltype(posterior.mean_marginal()) {
    return posterior.mean_marginal();
  }

  template <std::floating_point Real>
  [[nodiscard]] static constexpr conjugate::Normal<Real> plug_in(
      const NormalGamma<Real>& posterior) {
    return {posterior.mode()[0], Precision{posterior.mode()[1]}};
  }
};

}  // namespace likelihood

template <std::floating_point Real, ObservationOf<likelihood::Normal> T>
struct default_likelihood<NormalInverseGamma<Real>, T> {
  static constexpr likelihood::Normal of(const NormalInverseGamma<Real>& /*prior*/) { return {}; }
};

template <std::floating_point Real, ObservationOf<likelihood::Normal> T>
struct default_likelihood<NormalGamma<Real>, T> {
  static constexpr likelihood::Normal of(const NormalGamma<Real>& /*prior*/) { return {}; }
};

}  // namespace conjugate
