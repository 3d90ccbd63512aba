/// \file
/// Counts of events that occur at an unknown rate λ, over a known exposure.
///
///     Gamma(a, rate b), k events in exposure t  →  Gamma(a + k, rate b + t)
///                                               →  GammaPoisson(a, rate b/t)
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include <conjugate/core/conjugacy.hpp>
#include <conjugate/core/fields.hpp>
#include <conjugate/core/observations.hpp>
#include <conjugate/core/parameters.hpp>
#include <conjugate/detail/numerics/special/double_double_log.hpp>
#include <conjugate/distributions/algorithms/batch_density.hpp>
#include <conjugate/distributions/discrete/gamma_poisson.hpp>
#include <conjugate/distributions/discrete/poisson.hpp>
#include <conjugate/kernels/gamma.hpp>
#include <conjugate/likelihoods/detail/batch.hpp>
#include <conjugate/likelihoods/detail/count_records.hpp>

namespace conjugate {
namespace likelihood {

/// An observation is `Events`, or a count over the likelihood's own exposure.
class Poisson {
 public:
  static constexpr std::string_view name = "Poisson";
  static constexpr GammaFactor<> jeffreys{-0.5, 0};

  constexpr Poisson() noexcept = default;

  template <Number T>
  constexpr explicit Poisson(Exposure<T> exposure)
      : exposure_{static_cast<long double>(exposure.value)} {
    check_positive(static_cast<double>(exposure.value)).in("exposure").require(name);
  }

  [[nodiscard]] constexpr long double exposure() const noexcept { return exposure_; }
  [[nodiscard]] constexpr Fields<Field<"exposure", long double, Exposure>> fields() const {
    return {exposure_};
  }

  template <std::floating_point Real>
  [[nodiscard]] static constexpr GammaKernel<Real> kernel() noexcept {
    return {};
  }

  static constexpr Status check(const Events& x) noexcept {
    return check_positive(double{x.exposure}).in("exposure");
  }

  template <Number T>
  static constexpr Status check(T count) noexcept {
    return check_count(count);
  }

  [[nodiscard]] constexpr GammaFactor<std::int64_t, long double> factor(
      const Events& x) const noexcept {
    return {x.count, x.exposure.given_or(exposure())};
  }

  template <Number T>
  [[nodiscard]] constexpr GammaFactor<std::int64_t, long double> factor(T count) const noexcept {
    return {static_cast<std::int64_t>(count), exposure()};
  }

  /// log(tᵏ/k!).
  template <std::floating_point Real, class T>
  [[nodiscard]] detail::DoubleDouble<Real> log_constant(const T& x) const {
    const auto [count, exposure] = factor(x);
    const auto time = static_cast<Real>(exposure);
    detail::DoubleDouble<Real> constant = -detail::log_factorial<Real>(count);
    return time == 1 ? constant
                     : constant +=
                       detail::x_log_y<Real>(detail::DoubleDouble<Real>::from_count(count), time);
  }

  template <detail::simd::Vectorizable T>
  [[nodiscard]] std::optional<Batch<detail::ExactExponents<double>>> batch(
      std::span<const T> values, detail::BatchPlan plan) const {
    using DoubleDouble = detail::DoubleDouble<double>;
    const auto counts = detail::scan_counts(values, plan.set);
    if (!counts) {
      return std::nullopt;
    }
    const auto size = static_cast<double>(values.size());
    const auto time = static_cast<double>(exposure_);
    Batch<detail::ExactExponents<double>> result{
        {{counts->total}, {0, detail::TripleDouble<double>{time} * size}}};
    if (plan.purpose != Purpose::posterior && counts->greatest < detail::small_counts) {
      result.log_constant = detail::sum_small_constants(*this, values, counts->greatest, plan.set);
    } else if (plan.purpose != Purpose::posterior) {
      // The log likelihood at its maximum is small and accurate; the kernel is taken out of it.
      const DoubleDouble total = DoubleDouble::from_count(counts->total);
      const double mean = total.high / size;
      const DoubleDouble fit = detail::sum_log_pdf(conjugate::Poisson{mean}, values, plan.set);
      if (!detail::is_small_enough(fit, values.size(), plan.purpose)) {
        return std::nullopt;
      }
      result.log_constant = fit + DoubleDouble::product(size, mean) +
                            detail::x_log_y<double>(total, time) -
                            detail::x_log_y<double>(total, mean);
    }
    return result;
  }

  template <detail::simd::Vectorizable T, std::same_as<double> Real>
  [[nodiscard]] std::optional<Batch<detail::ExactExponents<Real>>> batch(
      std::span<const T> values, std::span<const Real> weights, detail::BatchPlan plan) const {
    const auto sums = detail::exact_weighted_sums<1>(values, weights, plan.set);
    if (!sums || !detail::scan_counts(values, plan.set)) {
      return std::nullopt;
    }
    const auto time = static_cast<Real>(exposure_);
    Batch<detail::ExactExponents<Real>> all{
        {detail::weighted_amount(sums->sum), detail::weighted_amount(sums->weight * time)}};
    if (plan.purpose != Purpose::posterior) {
      detail::DoubleDouble<Real> sum;
      for (std::size_t i = 0; i < values.size(); ++i) {
        sum += (time == 1 ? -detail::log_factorial<Real>(static_cast<std::int64_t>(values[i]))
                          : log_constant<Real>(values[i])) *
               weights[i];
      }
      all.log_constant = sum;
    }
    return all;
  }

  template <std::same_as<Events> T>
  [[nodiscard]] std::optional<Batch<detail::ExactExponents<double>>> batch(
      std::span<const T> events, detail::BatchPlan plan) const {
    return detail::events_batch(events, static_cast<double>(exposure_), plan);
  }

  /// The Fisher information of one observation is this over λ.
  [[nodiscard]] constexpr Exposure<long double> unit_information() const noexcept {
    return Exposure{exposure_};
  }

  /// Every observation brings some exposure.
  template <std::floating_point Real>
  [[nodiscard]] static constexpr bool allows(const GammaKernel<Real>& left,
                                             Real /*count*/) noexcept {
    return left.exposure() > 0;
  }

  template <std::floating_point Real>
  [[nodiscard]] constexpr conjugate::Poisson<Real> distribution(Real rate) const {
    return conjugate::Poisson<Real>{rate * static_cast<detail::Wide<Real>>(exposure())};
  }

  template <std::floating_point Real>
  [[nodiscard]] constexpr GammaPoisson<Real> predictive(
      const conjugate::Gamma<Real>& posterior) const {
    return {posterior.shape(),
            Rate{posterior.rate() / static_cast<detail::Wide<Real>>(exposure())}};
  }

  /// The mean is proportional to this power of the parameter.
  [[nodiscard]] static constexpr double mean_exponent() noexcept { return 1; }

  template <std::floating_point Real>
  [[nodiscard]] conjugate::Gamma<Real> mean_outcome(const conjugate::Gamma<Real>& posterior) const {
    return {posterior.shape(), Rate{posterior.rate() / exposure_}};
  }

 private:
  long double exposure_ = 1;
};

}  // namespace likelihood

template <std::floating_point Real>
struct default_likelihood<Gamma<Real>, Events> {
  static constexpr likelihood::Poisson of(const Gamma<Real>& /*prior*/) { return {}; }
};

}  // namespace conjugate
