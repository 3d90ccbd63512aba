/// \file
/// Normal values of known mean μ, with an unknown precision. A prior on the variance is an
/// `InverseGamma`.
///
///     Gamma(a, rate b), n values  →  Gamma(a + n/2, rate b + Σ(x − μ)²/2)
///                                 →  StudentT(2a, μ, scale √(b/a))
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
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

  template <std::floating_point Real>
  [[nodiscard]] constexpr detail::ExactExponents<Real> factor_in(
      const Moments& group) const noexcept {
    return {{0, {static_cast<Real>(group.count()) / 2}}, rounded<Real>({exposure_of<Real>(group)})};
  }
  template <std::floating_point Real, Number T>
  [[nodiscard]] constexpr GammaFactor<Real> factor_in(T x) const noexcept {
    const Real gap = static_cast<Real>(x) - static_cast<Real>(mean_);
    return {Real{0.5}, gap / 2 * gap};
  }

  template <std::floating_point Real, class T>
  [[nodiscard]] constexpr detail::DoubleDouble<Real> log_constant(const T& x) const noexcept {
    constexpr Real each = -detail::log_two_pi<Real> / 2;
    return Number<T> ? each
                     : detail::DoubleDouble<Real>::product(
                           each, static_cast<Real>(detail::count_of(*this, x)));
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

  template <std::same_as<Moments> T, std::same_as<double> Real = double>
  [[nodiscard]] std::optional<Batch<detail::ExactExponents<Real>>> batch(
      std::span<const T> groups, detail::BatchPlan plan) const {
    std::array<Real, detail::batch_block> exposures;
    detail::ExactSum<Real> count;
    detail::ExactSum<Real> exposure;
    detail::all_blocks(groups, exposures.size(), [&](std::span<const T> block) -> bool {
      for (std::size_t i = 0; i < block.size(); ++i) {
        count += block[i].count();
        exposures[i] = exposure_of<Real>(block[i]);
      }
      detail::add_exactly<Real>(std::span(exposures).first(block.size()), exposure, plan.set);
      return true;
    });
    if (count.overflowed() || !detail::is_finite(exposure.value())) {
      return std::nullopt;
    }
    return Batch<detail::ExactExponents<Real>>{
        {{0, count.expanded() * Real{0.5}}, rounded(exposure.expanded())},
        log_constant<Real>(0) * count.exact()};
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
  template <std::floating_point Real>
  [[nodiscard]] constexpr Real exposure_of(const Moments& group) const noexcept {
    return static_cast<Real>(group.squares()) / 2 +
           static_cast<Real>(group.count()) * factor_in<Real>(group.mean()).exposure;
  }

  /// A database has rounded the moments, which matters if a group is removed value by value.
  template <std::floating_point Real>
  static constexpr detail::ExactSum<Real> rounded(detail::TripleDouble<Real> exposure) noexcept {
    exposure.error_bound += 2 * detail::epsilon<Real> * exposure.high;
    return {0, exposure, detail::rounding_allowance<Real> * exposure.high};
  }

  long double mean_;
};

}  // namespace conjugate::likelihood
