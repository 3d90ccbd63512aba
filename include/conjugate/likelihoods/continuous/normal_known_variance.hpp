/// \file
/// Normal measurements of an unknown mean μ, with noise of known variance.
///
///     Normal(m, v), x with variance s  →  Normal(m + (x − m) v/(v + s), vs/(v + s))
///                                      →  Normal(m, v + s)
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

#include <conjugate/core/conjugacy.hpp>
#include <conjugate/core/detail/restoring.hpp>
#include <conjugate/core/fields.hpp>
#include <conjugate/core/observations.hpp>
#include <conjugate/core/parameters.hpp>
#include <conjugate/detail/numerics/special/stirling.hpp>
#include <conjugate/detail/support/diagnostics.hpp>
#include <conjugate/kernels/normal_mean.hpp>
#include <conjugate/likelihoods/detail/batch.hpp>
#include <conjugate/likelihoods/detail/mapped_batch.hpp>
#include <conjugate/likelihoods/detail/power_sums.hpp>

namespace conjugate {
namespace likelihood {

/// An observation is a `Measurement`, or a number or `Moments` with the likelihood's own variance.
class NormalKnownVariance {
 public:
  static constexpr std::string_view name = "NormalKnownVariance";
  static constexpr detail::NoExponents jeffreys{};

  /// For observations that carry their own variance.
  constexpr NormalKnownVariance() noexcept = default;

  template <Spread V>
  explicit NormalKnownVariance(V variance)
      : variance_{detail::require_variance<long double>(name, variance)},
        precision_{1 / variance_},
        log_peak_{log_peak(variance_)} {
    detail::require_variance<detail::Wide<detail::DeducedReal<typename V::value_type>>>(name,
                                                                                        variance);
  }

  template <Number V>
  explicit NormalKnownVariance(V)
      CONJUGATE_DETAIL_REFUSED("say Variance, StdDev or Precision, as in Variance{0.02}");

  /// Throws if none was given.
  [[nodiscard]] constexpr long double variance() const {
    check_has_variance().require(name);
    return variance_;
  }

  [[nodiscard]] constexpr Fields<ComputedField<"variance", std::optional<long double>>> fields()
      const {
    return {variance_ > 0 ? std::optional{variance_} : std::nullopt};
  }

  template <std::floating_point Real>
  [[nodiscard]] static constexpr NormalMeanKernel<Real> kernel() noexcept {
    return {};
  }

  static constexpr Status check(const Measurement& /*x*/) noexcept { return {}; }
  constexpr Status check(const Moments& /*group*/) const noexcept { return check_has_variance(); }

  template <Number T>
  constexpr Status check(T x) const noexcept {
    return variance_ > 0 ? check_finite(x) : check_has_variance();
  }

  template <std::floating_point Real>
  [[nodiscard]] static constexpr NormalMeanFactor<Real> factor_in(const Measurement& x) noexcept {
    return {static_cast<Real>(x.value()), 1 / static_cast<Real>(x.variance())};
  }

  [[nodiscard]] constexpr NormalMeanFactor<long double> factor(
      const Moments& group) const noexcept {
    return {group.mean(), precision_, group.count(), group.squares()};
  }

  template <Number T>
  [[nodiscard]] constexpr NormalMeanFactor<long double> factor(T x) const noexcept {
    return {static_cast<long double>(x), precision_};
  }

  /// −½ log 2πs for each value.
  template <std::floating_point Real, class T>
  [[nodiscard]] detail::DoubleDouble<Real> log_constant(const T& x) const noexcept {
    if constexpr (std::same_as<T, Measurement>) {
      return log_peak(static_cast<Real>(x.variance()));
    } else {
      const auto each = static_cast<Real>(log_peak_);
      return Number<T> ? each
                       : detail::DoubleDouble<Real>::product(
                             each, static_cast<Real>(detail::count_of(*this, x)));
    }
  }

  template <detail::simd::Vectorizable T>
  [[nodiscard]] std::optional<Batch<std::pair<detail::PowerSums<double>, double>>> batch(
      std::span<const T> values, detail::BatchPlan plan) const {
    const auto sums = detail::power_sums<double>(values, plan.purpose, plan.set);
    if (!sums || !check_has_variance()) {
      return std::nullopt;
    }
    return Batch<std::pair<detail::PowerSums<double>, double>>{
        {*sums, static_cast<double>(precision_)},
        log_constant<double>(T{0}) * static_cast<double>(values.size())};
  }

  template <detail::simd::Vectorizable T, std::same_as<double> Real>
  [[nodiscard]] std::optional<Batch<detail::WeightedSample<Real>>> batch(
      std::span<const T> values, std::span<const Real> weights, detail::BatchPlan plan) const {
    const auto sample =
        detail::weighted_sample(values, weights, static_cast<Real>(precision_), plan);
    if (!sample || !check_has_variance()) {
      return std::nullopt;
    }
    return Batch<detail::WeightedSample<Real>>{
        *sample, log_constant<Real>(T{0}) * detail::total_weight(weights, plan.set).exact()};
  }

  /// Each value is weighted by its precision.
  template <std::same_as<Measurement> T, std::same_as<double> Real = double>
  [[nodiscard]] static std::optional<Batch<detail::WeightedSample<Real>>> batch(
      std::span<const T> values, detail::BatchPlan plan) {
    Batch<detail::WeightedSample<Real>> all{};
    const auto add_block = [&](detail::MappedBlock<T> block) -> bool {
      const auto sums = detail::weighted_sums<Real>(block.first, block.second, plan);
      if (!sums) {
        return false;
      }
      all.factor.sums.add(*sums);
      if (plan.purpose == Purpose::posterior) {
        return true;
      }
      const std::optional<detail::LogScan> logs = detail::scan_logs(block.second, plan.set);
      if (logs) {
        const auto size = static_cast<Real>(block.values.size());
        all.log_constant += logs->sum * 0.5 -
                            detail::DoubleDouble<Real>::product(size / 2, detail::log_two_pi<Real>);
      }
      return logs.has_value();
    };
    return detail::all_mapped_blocks(detail::simd::MeasurementMap{}, values, plan.set, add_block)
               ? std::optional{all}
               : std::nullopt;
  }

  template <std::same_as<Moments> T, std::same_as<double> Real = double>
  [[nodiscard]] std::optional<Batch<detail::Aggregates<Real>>> batch(std::span<const T> groups,
                                                                     detail::BatchPlan plan) const {
    const auto pooled = detail::pooled_moments(groups, static_cast<Real>(precision_), plan);
    if (!pooled || !check_positive(pooled->each)) {
      return std::nullopt;
    }
    return Batch<detail::Aggregates<Real>>{
        *pooled,
        log_constant<Real>(0) * detail::DoubleDouble<Real>::from_count(pooled->sums.count)};
  }

  [[nodiscard]] static constexpr std::int64_t count_of(const Moments& group) noexcept {
    return group.count();
  }

  /// The Fisher information of one observation.
  [[nodiscard]] constexpr Precision<long double> unit_information() const {
    return Precision{1 / variance()};
  }

  template <std::floating_point Real>
  [[nodiscard]] constexpr conjugate::Normal<Real> distribution(Real mean) const {
    return {mean, Variance{variance()}};
  }

  template <std::floating_point Real>
  [[nodiscard]] constexpr conjugate::Normal<Real> predictive(
      const conjugate::Normal<Real>& posterior) const {
    return {posterior.mean(),
            Variance{posterior.variance() + static_cast<detail::Wide<Real>>(variance())}};
  }

  /// The mean is proportional to this power of the parameter.
  [[nodiscard]] static constexpr double mean_exponent() noexcept { return 1; }

  template <std::floating_point Real>
  [[nodiscard]] static conjugate::Normal<Real> mean_outcome(
      const conjugate::Normal<Real>& posterior) {
    return posterior;
  }

 private:
  friend detail::Restorer;

  static NormalKnownVariance from_fields(std::optional<long double> variance) {
    return variance ? NormalKnownVariance{Variance{*variance}} : NormalKnownVariance{};
  }

  template <std::floating_point Real>
  static Real log_peak(Real variance) noexcept {
    return -(detail::log_two_pi<Real> + std::log(variance)) / 2;
  }

  constexpr Status check_has_variance() const noexcept {
    return variance_ > 0
               ? Status{}
               : Status{
                     "the variance is not known; say likelihood::NormalKnownVariance{Variance{v}}"};
  }

  long double variance_ = 0;
  long double precision_ = 0;
  long double log_peak_ = 0;
};

}  // namespace likelihood

template <std::floating_point Real>
struct default_likelihood<Normal<Real>, Measurement> {
  static constexpr likelihood::NormalKnownVariance of(const Normal<Real>& /*prior*/) { return {}; }
};

}  // namespace conjugate
