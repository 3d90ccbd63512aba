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
#include <cmath>
#include <concepts>
#include <optional>
#include <span>
#include <string_view>

#include <conjugate/core/conjugacy.hpp>
#include <conjugate/core/fields.hpp>
#include <conjugate/core/observations.hpp>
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

  template <std::floating_point Real>
  [[nodiscard]] static StudentT<Real> predictive(const NormalGamma<Real>& posterior) {
    return predictive(posterior.on_variance());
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

template <>
struct detail::Bulk<likelihood::Normal> {
  template <class T, class Real>
    requires BulkOf<T, Real>
  static bool add(const likelihood::Normal& /*likelihood*/, std::span<const T> values,
                  Purpose purpose, SufficientStatistic<likelihood::Normal, Real>& tally,
                  simd::InstructionSet set = simd::best_instruction_set()) {
    tally.count += std::ssize(values);
    const std::optional<PowerSums<Real>> sums = power_sums<Real>(values, purpose, set);
    return sums && tally.kernel.multiply(*sums);
  }
};

}  // namespace conjugate
