/// \file
/// The successes in a known number of trials, each with an unknown probability θ.
///
///     Beta(α, β), k of n  →  Beta(α + k, β + n − k)  →  BetaBinomial(n, α, β)
#pragma once

#include <concepts>
#include <cstdint>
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

  template <std::floating_point Real>
  [[nodiscard]] constexpr conjugate::Binomial<Real> distribution(Real probability) const {
    return {trials(), probability};
  }

  template <std::floating_point Real>
  [[nodiscard]] constexpr BetaBinomial<Real> predictive(
      const conjugate::Beta<Real>& posterior) const {
    return {trials(), posterior.alpha(), posterior.beta()};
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

template <>
struct detail::Bulk<likelihood::Binomial> {
  template <class T, class Real>
    requires BulkOf<T, Real>
  static bool add(const likelihood::Binomial& binomial, std::span<const T> successes,
                  Purpose purpose, SufficientStatistic<likelihood::Binomial, Real>& tally,
                  simd::InstructionSet set = simd::best_instruction_set()) {
    const auto counts = scan_counts(successes, set);
    if (!counts || !binomial.check(counts->greatest) ||
        binomial.trials() > INT64_MAX / std::ssize(successes)) {
      return false;
    }
    const std::int64_t trials = binomial.trials() * std::ssize(successes);
    if (purpose != Purpose::posterior && counts->greatest < small_counts) {
      tally.log_constant = sum_small_constants(binomial, successes, counts->greatest, set);
    } else if (purpose != Purpose::posterior) {
      // The log likelihood near the peak is small and accurate; take the kernel there out of it.
      const double p = std::min(static_cast<double>(counts->total) / static_cast<double>(trials),
                                1 - epsilon<double>);
      const DoubleDouble<double> fit = sum_log_pdf(binomial.distribution(p), successes, set);
      if (!is_small_enough(fit, successes.size(), purpose)) {
        return false;
      }
      tally.log_constant = fit -
                           x_log_y<double>(DoubleDouble<double>::from_count(counts->total), p) -
                           x_log_y(DoubleDouble<double>::from_count(trials - counts->total),
                                   DoubleDouble<double>::sum(1, -p));
    }
    tally.count += std::ssize(successes);
    return static_cast<bool>(
        tally.kernel.multiply(BetaFactor<std::int64_t>{counts->total, trials - counts->total}));
  }
};

}  // namespace conjugate
