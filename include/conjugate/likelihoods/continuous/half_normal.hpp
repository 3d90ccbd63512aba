/// \file
/// The sizes |Z| of normal values about 0, with an unknown precision. A prior on the variance of Z
/// is an `InverseGamma`.
///
///     Gamma(a, rate b), n values  →  Gamma(a + n/2, rate b + Σx²/2)
///                                 →  HalfStudentT(2a, scale √(b/a))
#pragma once

#include <concepts>
#include <numbers>
#include <optional>
#include <span>
#include <string_view>

#include <conjugate/distributions/continuous/half_normal.hpp>
#include <conjugate/distributions/continuous/half_student_t.hpp>
#include <conjugate/likelihoods/continuous/normal_known_mean.hpp>

namespace conjugate::likelihood {

struct HalfNormal : detail::ScaleLikelihood, detail::FixedShape<1, 2> {
  static constexpr std::string_view name = "HalfNormal";

  [[nodiscard]] static constexpr Fields<> fields() noexcept { return {}; }

  template <Number T>
  static constexpr Status check(T x) noexcept {
    return check_nonnegative(x);
  }

  template <std::floating_point Real, Number T>
  [[nodiscard]] static constexpr GammaFactor<Real> factor_in(T x) noexcept {
    return unfolded.factor_in<Real>(x);
  }

  template <std::floating_point Real, Number T>
  [[nodiscard]] static constexpr detail::DoubleDouble<Real> log_constant(T x) noexcept {
    return unfolded.log_constant<Real>(x) + std::numbers::ln2_v<Real>;
  }

  template <detail::simd::Vectorizable T>
  [[nodiscard]] static std::optional<Batch<detail::ExactExponents<double>>> batch(
      std::span<const T> values, detail::BatchPlan plan) {
    return detail::rate_batch(
        HalfNormal{}, values, plan,
        [&](std::span<const T> block) -> std::optional<detail::RateSums> {
          return detail::scan_block(block, plan.set).least >= 0
                     ? detail::square_sums(block, 0, log_constant<double>(T{0}).high, plan.set)
                     : std::nullopt;
        });
  }

  template <std::floating_point Real>
  [[nodiscard]] static constexpr conjugate::HalfNormal<Real> distribution(Real precision) {
    return conjugate::HalfNormal<Real>{Precision{precision}};
  }

  template <std::floating_point Real>
  [[nodiscard]] static HalfStudentT<Real> predictive(const conjugate::Gamma<Real>& posterior) {
    const StudentT<Real> both_signs = unfolded.predictive(posterior);
    return {both_signs.dof(), Scale{both_signs.scale()}};
  }

  /// The mean is proportional to this power of the parameter.
  [[nodiscard]] static constexpr double mean_exponent() noexcept { return -0.5; }

 private:
  static constexpr NormalKnownMean unfolded{0};
};

}  // namespace conjugate::likelihood
