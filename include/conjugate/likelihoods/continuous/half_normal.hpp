/// \file
/// The sizes |Z| of normal values about 0, with an unknown precision. A prior on the variance of Z
/// is an `InverseGamma`.
///
///     Gamma(a, rate b), n values  →  Gamma(a + n/2, rate b + Σx²/2)  →  HalfStudentT(2a, scale
///     √(b/a))
#pragma once

#include <concepts>
#include <numbers>
#include <optional>
#include <span>
#include <string_view>

#include <conjugate/distributions/continuous/half_normal.hpp>
#include <conjugate/distributions/continuous/half_student_t.hpp>
#include <conjugate/likelihoods/continuous/normal_known_mean.hpp>

namespace conjugate {

namespace likelihood {

struct HalfNormal : detail::ScaleLikelihood {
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
    return NormalKnownMean::log_constant<Real>(x) + std::numbers::ln2_v<Real>;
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

 private:
  static constexpr NormalKnownMean unfolded{0};
};

}  // namespace likelihood

template <>
struct detail::BlockSums<likelihood::HalfNormal> {
  template <class T>
  static std::optional<RateSums> of(const likelihood::HalfNormal& /*likelihood*/,
                                    std::span<const T> values, Purpose /*purpose*/,
                                    simd::InstructionSet set) {
    const double log_constant = likelihood::HalfNormal::log_constant<double>(0).high;
    return scan_block(values, set).least >= 0 ? square_sums(values, 0, log_constant, set)
                                              : std::nullopt;
  }
};

}  // namespace conjugate
