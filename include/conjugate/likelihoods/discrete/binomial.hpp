/// \file
/// The successes in a known number of trials, each with an unknown probability θ.
///
///     Beta(α, β), k of n  →  Beta(α + k, β + n − k)  →  BetaBinomial(n, α, β)
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include <conjugate/core/conjugacy.hpp>
#include <conjugate/core/detail/restoring.hpp>
#include <conjugate/core/fields.hpp>
#include <conjugate/core/observations.hpp>
#include <conjugate/detail/numerics/special/double_double_log.hpp>
#include <conjugate/distributions/algorithms/batch_density.hpp>
#include <conjugate/distributions/discrete/beta_binomial.hpp>
#include <conjugate/distributions/discrete/binomial.hpp>
#include <conjugate/kernels/beta.hpp>
#include <conjugate/likelihoods/detail/batch.hpp>
#include <conjugate/likelihoods/detail/count_records.hpp>

namespace conjugate {
namespace likelihood {

/// An observation is `Trials`, or a number of successes out of the likelihood's own trials.
class Binomial {
 public:
  static constexpr std::string_view name = "Binomial";
  static constexpr BetaFactor<> jeffreys{-0.5, -0.5};

  /// For observations that carry their own trials.
  constexpr Binomial() noexcept = default;

  template <Number T>
  constexpr explicit Binomial(T trials) : trials_{detail::require_trials(name, trials)} {}

  /// Throws if none were given.
  [[nodiscard]] constexpr std::int64_t trials() const {
    check_has_trials().require(name);
    return trials_;
  }

  [[nodiscard]] constexpr Fields<ComputedField<"trials", std::optional<std::int64_t>>> fields()
      const {
    return {detail::if_known(trials_)};
  }

  template <std::floating_point Real>
  [[nodiscard]] static constexpr BetaKernel<Real> kernel() noexcept {
    return {};
  }

  static constexpr Status check(Trials x) noexcept {
    return check_at_most(x.successes, x.trials).in("successes");
  }

  template <Number T>
  constexpr Status check(T successes) const noexcept {
    if (trials_ < 0 || !detail::is_count(successes)) [[unlikely]] {
      return trials_ < 0 ? check_has_trials() : check_count(successes);
    }
    return check_at_most(static_cast<std::int64_t>(successes), trials_);
  }

  [[nodiscard]] static constexpr BetaFactor<std::int64_t> factor(Trials x) noexcept {
    return {x.successes, x.trials - x.successes};
  }

  template <Number T>
  [[nodiscard]] constexpr BetaFactor<std::int64_t> factor(T successes) const noexcept {
    return {static_cast<std::int64_t>(successes), trials_ - static_cast<std::int64_t>(successes)};
  }

  /// The log of the binomial coefficient.
  template <std::floating_point Real, class T>
  [[nodiscard]] detail::DoubleDouble<Real> log_constant(T x) const {
    const auto [successes, failures] = factor(x);
    detail::DoubleDouble<Real> ways = detail::log_factorial<Real>(successes + failures);
    ways += -detail::log_factorial<Real>(successes);
    return ways += -detail::log_factorial<Real>(failures);
  }

  template <detail::simd::Vectorizable T>
  [[nodiscard]] std::optional<Batch<BetaFactor<std::int64_t>>> batch(std::span<const T> values,
                                                                     detail::BatchPlan plan) const {
    using DoubleDouble = detail::DoubleDouble<double>;
    const auto counts = detail::scan_counts(values, plan.set);
    if (!counts || !check(counts->greatest) || trials_ > INT64_MAX / std::ssize(values)) {
      return std::nullopt;
    }
    const std::int64_t all = trials_ * std::ssize(values);
    Batch<BetaFactor<std::int64_t>> result{{counts->total, all - counts->total}};
    if (plan.purpose != Purpose::posterior && counts->greatest < detail::small_counts) {
      result.log_constant = detail::sum_small_constants(*this, values, counts->greatest, plan.set);
    } else if (plan.purpose != Purpose::posterior) {
      // The log likelihood at its maximum is small and accurate; the kernel is taken out of it.
      const double p = std::min(static_cast<double>(counts->total) / static_cast<double>(all),
                                1 - detail::epsilon<double>);
      const DoubleDouble fit = detail::sum_log_pdf(distribution(p), values, plan.set);
      if (!detail::is_small_enough(fit, values.size(), plan.purpose)) {
        return std::nullopt;
      }
      result.log_constant =
          fit - detail::x_log_y<double>(DoubleDouble::from_count(counts->total), p) -
          detail::x_log_y(DoubleDouble::from_count(all - counts->total), DoubleDouble::sum(1, -p));
    }
    return result;
  }

  template <std::same_as<Trials> T>
  [[nodiscard]] static std::optional<Batch<BetaFactor<std::int64_t>>> batch(
      std::span<const T> groups, detail::BatchPlan plan) {
    return detail::trials_batch(groups, plan);
  }

  template <std::floating_point Real>
  [[nodiscard]] constexpr conjugate::Binomial<Real> distribution(Real probability) const {
    return {trials(), probability};
  }

  template <std::floating_point Real>
  [[nodiscard]] constexpr BetaBinomial<Real> predictive(
      const conjugate::Beta<Real>& posterior) const {
    return {trials(), posterior.alpha(), posterior.beta()};
  }

  /// The mean is proportional to this power of the parameter.
  [[nodiscard]] static constexpr double mean_exponent() noexcept { return 1; }

  /// A bandit's reward is that of one trial, since observations may differ in their trials.
  template <class Posterior>
  [[nodiscard]] static Posterior mean_reward(const Posterior& posterior) {
    return posterior;
  }

 private:
  friend detail::Restorer;

  static Binomial from_fields(std::optional<std::int64_t> trials) {
    return trials ? Binomial{*trials} : Binomial{};
  }

  static constexpr Status check_at_most(std::int64_t successes, std::int64_t trials) noexcept {
    return successes <= trials ? Status{}
                               : Status{successes, "it must be at most the {} trials", trials};
  }

  constexpr Status check_has_trials() const noexcept {
    return trials_ >= 0
               ? Status{}
               : Status{"the number of trials is not known; say likelihood::Binomial{trials}"};
  }

  std::int64_t trials_ = -1;
};

}  // namespace likelihood

template <std::floating_point Real>
struct default_likelihood<Beta<Real>, Trials> {
  static constexpr likelihood::Binomial of(const Beta<Real>& /*prior*/) { return {}; }
};

}  // namespace conjugate
