/// \file
/// Normal values of known mean μ, with an unknown precision. A prior on the variance is an
/// `InverseGamma`.
///
///     Gamma(a, rate b), n values  →  Gamma(a + n/2, rate b + Σ(x − μ)²/2)
///                                 →  StudentT(2a, μ, scale √(b/a))
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include <conjugate/distributions/continuous/normal.hpp>
#include <conjugate/distributions/continuous/student_t.hpp>
#include <conjugate/likelihoods/detail/rates.hpp>

namespace conjugate::likelihood {

/// An observation is a number, or the `Moments` of a group.
class NormalKnownMean : public detail::ScaleLikelihood, public detail::FixedShape<1, 2> {
 public:
  static constexpr std::string_view name = "NormalKnownMean";

  template <Number M>
  constexpr explicit NormalKnownMean(M mean)
      : mean_{detail::require_finite<detail::Wide<detail::DeducedReal<M>>>(name, "mean", mean)} {}

  [[nodiscard]] constexpr long double mean() const noexcept { return mean_; }
  [[nodiscard]] constexpr Fields<Field<"mean", long double>> fields() const { return {mean_}; }

  static constexpr Status check(const Moments& /*group*/) noexcept { return {}; }

  template <Number T>
  static constexpr Status check(T x) noexcept {
    return check_finite(x);
  }

  /// A database has rounded the moments, which matters if the group is removed value by value.
  template <std::floating_point Real>
  [[nodiscard]] constexpr detail::ExactExponents<Real> factor_in(
      const Moments& group) const noexcept {
    const auto count = static_cast<Real>(group.count());
    const Real exposure =
        static_cast<Real>(group.squares()) / 2 + count * factor_in<Real>(group.mean()).exposure;
    return {{0, {count / 2}},
            {0,
             {exposure, 0, 0, 2 * detail::epsilon<Real> * exposure},
             detail::rounding_allowance<Real> * exposure}};
  }
  template <std::floating_point Real, Number T>
  [[nodiscard]] constexpr GammaFactor<Real> factor_in(T x) const noexcept {
    const Real gap = static_cast<Real>(x) - static_cast<Real>(mean_);
    return {Real{0.5}, gap / 2 * gap};
  }

  template <std::floating_point Real, class T>
  [[nodiscard]] constexpr detail::DoubleDouble<Real> log_constant(const T& x) const noexcept {
    return -detail::log_two_pi<Real> / 2 * static_cast<Real>(detail::count_of(*this, x));
  }

  template <detail::simd::Vectorizable T>
  [[nodiscard]] std::optional<Batch<detail::ExactExponents<double>>> batch(
      std::span<const T> values, detail::BatchPlan plan) const {
    return detail::rate_batch(
        *this, values, plan, [&](std::span<const T> block) -> std::optional<detail::RateSums> {
          return detail::square_sums(block, static_cast<double>(mean_),
                                     -detail::log_two_pi<double> / 2, plan.set);
        });
  }

  using FixedShape::count_of;
  [[nodiscard]] static constexpr std::int64_t count_of(const Moments& group) noexcept {
    return group.count();
  }

  template <std::floating_point Real>
  [[nodiscard]] constexpr conjugate::Normal<Real> distribution(Real precision) const {
    return {mean_, Precision{precision}};
  }

  template <std::floating_point Real>
  [[nodiscard]] StudentT<Real> predictive(const conjugate::Gamma<Real>& posterior) const {
    return {2 * posterior.shape(), mean_,
            Scale{std::sqrt(detail::Wide<Real>{posterior.rate()} / posterior.shape())}};
  }

 private:
  long double mean_;
};

}  // namespace conjugate::likelihood
