/// \file
/// The failures before success number r, counted from 0, in trials with an unknown probability θ.
///
///     Beta(α, β), n counts kᵢ  →  Beta(α + nr, β + Σkᵢ)  →  BetaNegativeBinomial(r, α, β)
#pragma once

#include <concepts>
#include <cstdint>
#include <span>
#include <string_view>

#include <conjugate/core/conjugacy.hpp>
#include <conjugate/detail/numerics/special/double_double_log.hpp>
#include <conjugate/distributions/discrete/beta_negative_binomial.hpp>
#include <conjugate/kernels/beta.hpp>
#include <conjugate/likelihoods/detail/batch.hpp>

namespace conjugate {

namespace likelihood {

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
    return detail::log_waiting_ways(static_cast<Real>(successes_),
                                    static_cast<std::int64_t>(failures));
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

 private:
  long double successes_;
};

/// The failures before the first success.
struct Geometric : NegativeBinomial {
  static constexpr std::string_view name = "Geometric";

  constexpr Geometric() : NegativeBinomial{1} {}

  [[nodiscard]] static constexpr Fields<> fields() noexcept { return {}; }
};

}  // namespace likelihood

namespace detail {

template <std::derived_from<likelihood::NegativeBinomial> L>
struct Bulk<L> {
  template <class T, class Real>
    requires BulkOf<T, Real>
  static bool add(const L& waiting, std::span<const T> failures, Purpose purpose,
                  SufficientStatistic<L, Real>& tally,
                  simd::InstructionSet set = simd::best_instruction_set()) {
    const auto counts = scan_counts(failures, set);
    if (!counts) {
      return false;
    }
    if (purpose != Purpose::posterior && waiting.successes() != 1) {
      if (counts->greatest >= small_counts) {
        return false;
      }
      tally.log_constant = sum_small_constants(waiting, failures, counts->greatest, set);
    }
    tally.count += std::ssize(failures);
    const TripleDouble<Real> each{
        static_cast<double>(waiting.template factor_in<Real>(0).successes)};
    return static_cast<bool>(tally.kernel.multiply(
        TwoTotals<Real>{{0, each * static_cast<double>(failures.size())}, {counts->total}}));
  }
};

}  // namespace detail

}  // namespace conjugate
