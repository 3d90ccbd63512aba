/// \file
/// Lifetimes with an unknown, constant hazard λ.
///
///     Gamma(a, rate b), k failures in time t  →  Gamma(a + k, rate b + t)  →  Lomax(a, scale b)
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include <conjugate/core/conjugacy.hpp>
#include <conjugate/core/fields.hpp>
#include <conjugate/core/observations.hpp>
#include <conjugate/distributions/continuous/exponential.hpp>
#include <conjugate/distributions/continuous/lomax.hpp>
#include <conjugate/likelihoods/detail/rates.hpp>

namespace conjugate {
namespace likelihood {

/// An observation is a `Lifetime`, or a time to failure. A prior on the mean life, 1/λ, is an
/// `InverseGamma`.
struct Exponential : detail::HazardLikelihood {
  static constexpr std::string_view name = "Exponential";

  [[nodiscard]] static constexpr Fields<> fields() noexcept { return {}; }

  static constexpr Status check(const Lifetime& x) noexcept { return check_ages(x); }

  template <Number T>
  static constexpr Status check(T time) noexcept {
    return check_nonnegative(time);
  }

  /// Only the time under watch counts, and a censored unit gives no event.
  template <std::floating_point Real>
  [[nodiscard]] static constexpr GammaFactor<bool, Real> factor_in(const Lifetime& x) noexcept {
    return {!x.censored, time_watched<Real>(x)};
  }

  template <Number T>
  [[nodiscard]] static constexpr GammaFactor<bool, detail::DeducedReal<T>> factor(T time) noexcept {
    return {true, static_cast<detail::DeducedReal<T>>(time)};
  }

  template <detail::simd::Vectorizable T>
  [[nodiscard]] static std::optional<Batch<detail::ExactExponents<double>>> batch(
      std::span<const T> values, detail::BatchPlan plan) {
    return detail::rate_batch(Exponential{}, values, plan,
                              [&](std::span<const T> block) -> std::optional<detail::RateSums> {
                                const detail::simd::Scan seen = detail::scan_block(block, plan.set);
                                return detail::is_finite(seen.sum) && seen.least >= 0
                                           ? std::optional{detail::RateSums{1, seen.sum}}
                                           : std::nullopt;
                              });
  }

  template <detail::simd::Vectorizable T, std::same_as<double> Real>
  [[nodiscard]] static std::optional<Batch<detail::ExactExponents<Real>>> batch(
      std::span<const T> values, std::span<const Real> weights, detail::BatchPlan plan) {
    const auto sums = detail::exact_weighted_sums<1>(values, weights, plan.set);
    if (!sums || detail::scan_block(values, plan.set).least < 0) {
      return std::nullopt;
    }
    return Batch<detail::ExactExponents<Real>>{
        {detail::weighted_amount(sums->weight), detail::weighted_amount(sums->sum)}};
  }

  template <std::same_as<Lifetime> T>
  [[nodiscard]] static std::optional<Batch<detail::ExactExponents<double>>> batch(
      std::span<const T> units, detail::BatchPlan plan) {
    return detail::mapped_rate_batch(
        detail::simd::WatchMap{}, units, plan,
        [&](detail::MappedBlock<T> block, Batch<detail::ExactExponents<double>>& all) -> bool {
          all.factor.first +=
              static_cast<std::int64_t>(detail::sum_of_column(block.second, plan.set));
          return true;
        });
  }

  template <std::floating_point Real>
  [[nodiscard]] static constexpr conjugate::Exponential<Real> distribution(Real rate) {
    return conjugate::Exponential<Real>{Rate{rate}};
  }

  template <std::floating_point Real>
  [[nodiscard]] static constexpr Lomax<Real> predictive(const conjugate::Gamma<Real>& posterior) {
    return {posterior.shape(), Scale{posterior.rate()}};
  }

  /// The mean is proportional to this power of the parameter.
  [[nodiscard]] static constexpr double mean_exponent() noexcept { return -1; }

  template <std::floating_point Real>
  [[nodiscard]] static InverseGamma<Real> mean_outcome(const conjugate::Gamma<Real>& posterior) {
    return {posterior.shape(), Scale{posterior.rate()}};
  }

  template <std::floating_point Real>
  [[nodiscard]] static InverseGamma<Real> mean_outcome(const InverseGamma<Real>& posterior) {
    return posterior;
  }
};

}  // namespace likelihood

template <std::floating_point Real>
struct default_likelihood<Gamma<Real>, Lifetime> {
  static constexpr likelihood::Exponential of(const Gamma<Real>& /*prior*/) { return {}; }
};

template <std::floating_point Real>
struct default_likelihood<InverseGamma<Real>, Lifetime> {
  static constexpr likelihood::Exponential of(const InverseGamma<Real>& /*prior*/) { return {}; }
};

}  // namespace conjugate
