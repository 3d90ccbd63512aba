/// \file
/// The failures before success number r, counted from 0, in trials with an unknown probability θ.
///
///     Beta(α, β), n counts kᵢ  →  Beta(α + nr, β + Σkᵢ)  →  BetaNegativeBinomial(r, α, β)
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include <conjugate/core/conjugacy.hpp>
#include <conjugate/detail/numerics/special/double_double_log.hpp>
#include <conjugate/distributions/continuous/beta_prime.hpp>
#include <conjugate/distributions/discrete/beta_negative_binomial.hpp>
#include <conjugate/kernels/beta.hpp>
#include <conjugate/likelihoods/detail/batch.hpp>

namespace conjugate::likelihood {

class NegativeBinomial {
 public:
  static constexpr std::string_view name = "NegativeBinomial";
  static constexpr BetaFactor<> jeffreys{-1, -0.5};

  /// The successes need not be whole.
  template <Number R>
  constexpr explicit NegativeBinomial(R successes)
      : successes_{detail::require_shape<detail::Wide<detail::DeducedReal<R>>>(name, "successes",
                                                                               successes)} {}

  [[nodiscard]] constexpr long double successes() const noexcept { return successes_; }
  [[nodiscard]] constexpr Fields<Field<"successes", long double>> fields() const {
    return {successes_};
  }

  template <std::floating_point Real>
  [[nodiscard]] static constexpr BetaKernel<Real> kernel() noexcept {
    return {};
  }

  template <Number T>
  static constexpr Status check(T failures) noexcept {
    return check_count(failures);
  }

  template <std::floating_point Real, Number T>
  [[nodiscard]] constexpr BetaFactor<Real, std::int64_t> factor_in(T failures) const noexcept {
    return {static_cast<Real>(successes_), static_cast<std::int64_t>(failures)};
  }

  template <std::floating_point Real, Number T>
  [[nodiscard]] detail::DoubleDouble<Real> log_constant(T failures) const {
    return detail::log_negative_binomial_coefficient(static_cast<Real>(successes_),
                                                     static_cast<std::int64_t>(failures));
  }

  template <detail::simd::Vectorizable T>
  [[nodiscard]] std::optional<Batch<detail::ExactExponents<double>>> batch(
      std::span<const T> values, detail::BatchPlan plan) const {
    const auto counts = detail::scan_counts(values, plan.set);
    const bool needs_constant = plan.purpose != Purpose::posterior && successes_ != 1;
    if (!counts || (needs_constant && counts->greatest >= detail::small_counts)) {
      return std::nullopt;
    }
    const detail::TripleDouble<double> each{static_cast<double>(successes_)};
    return Batch<detail::ExactExponents<double>>{
        {{0, each * static_cast<double>(values.size())}, {counts->total}},
        needs_constant ? detail::sum_small_constants(*this, values, counts->greatest, plan.set)
                       : 0};
  }

  template <std::floating_point Real>
  [[nodiscard]] constexpr Real count_of(const BetaKernel<Real>& kernel) const noexcept {
    return kernel.successes() / static_cast<Real>(successes_);
  }

  template <std::floating_point Real>
  [[nodiscard]] constexpr conjugate::NegativeBinomial<Real> distribution(Real probability) const {
    return {successes_, probability};
  }

  template <std::floating_point Real>
  [[nodiscard]] constexpr BetaNegativeBinomial<Real> predictive(
      const conjugate::Beta<Real>& posterior) const {
    return {successes_, posterior.alpha(), posterior.beta()};
  }

  template <std::floating_point Real>
  [[nodiscard]] BetaPrime<Real> mean_outcome(const conjugate::Beta<Real>& posterior) const {
    return {posterior.beta(), posterior.alpha(), Scale{successes_}};
  }

 private:
  long double successes_;
};

/// The failures before the first success.
struct Geometric : NegativeBinomial {
  static constexpr std::string_view name = "Geometric";

  constexpr Geometric() : NegativeBinomial{1} {}

  [[nodiscard]] static constexpr Fields<> fields() noexcept { return {}; }
};

}  // namespace conjugate::likelihood
