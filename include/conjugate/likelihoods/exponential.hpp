/// \file
/// Lifetimes with an unknown, constant hazard λ.
///
///     Gamma(a, rate b), k failures in time t  →  Gamma(a + k, rate b + t)  →  Lomax(a, scale b)
#pragma once

#include <concepts>
#include <cstdint>
#include <span>
#include <string_view>

#include <conjugate/core/conjugacy.hpp>
#include <conjugate/core/fields.hpp>
#include <conjugate/core/observations.hpp>
#include <conjugate/distributions/exponential.hpp>
#include <conjugate/distributions/lomax.hpp>
#include <conjugate/kernels/gamma.hpp>
#include <conjugate/kernels/reciprocal.hpp>
#include <conjugate/likelihoods/bulk.hpp>

namespace conjugate {
namespace likelihood {

/// An observation is a `Lifetime`, or a time to failure. A prior on the mean life, 1/λ, is an
/// `InverseGamma`.
struct Exponential {
  static constexpr std::string_view name = "Exponential";
  static constexpr GammaFactor<> jeffreys{-1, 0};
  static constexpr bool reciprocal_prior = true;

  [[nodiscard]] static constexpr Fields<> fields() noexcept { return {}; }

  template <std::floating_point Real>
  [[nodiscard]] static constexpr GammaKernel<Real> kernel() noexcept {
    return {};
  }

  static constexpr Status check(const Lifetime& x) noexcept {
    if (const Status status = check_nonnegative(x.time.exact()); !status) [[unlikely]] {
      return status.in("time");
    }
    if (!check_nonnegative(x.entry.exact()) || x.entry.exact() > x.time.exact()) [[unlikely]] {
      return Status{x.entry.exact(), "it must be from 0 to the time, {}", x.time.exact()}.in(
          "entry");
    }
    return {};
  }

  template <Number T>
  static constexpr Status check(T time) noexcept {
    return check_nonnegative(time);
  }

  /// Only the time under watch counts, and a censored unit gives no event.
  [[nodiscard]] static constexpr GammaFactor<bool, long double> factor(const Lifetime& x) noexcept {
    return {!x.censored, x.time.exact() - x.entry.exact()};
  }

  template <Number T>
  [[nodiscard]] static constexpr GammaFactor<bool, detail::DeducedReal<T>> factor(T time) noexcept {
    return {true, static_cast<detail::DeducedReal<T>>(time)};
  }

  /// A unit fails at most once.
  template <std::floating_point Real>
  [[nodiscard]] static constexpr bool allows(const GammaKernel<Real>& left, Real count) noexcept {
    return left.count() <= count;
  }

  template <std::floating_point Real>
  [[nodiscard]] static constexpr conjugate::Exponential<Real> distribution(Real rate) {
    return conjugate::Exponential<Real>{Rate{rate}};
  }

  template <std::floating_point Real>
  [[nodiscard]] static constexpr Lomax<Real> predictive(const Gamma<Real>& posterior) {
    return {posterior.shape(), Scale{posterior.rate()}};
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

template <>
struct detail::Bulk<likelihood::Exponential> {
  template <class T, class Real>
    requires BulkOf<T, Real>
  static bool add(const likelihood::Exponential& /*likelihood*/, std::span<const T> times,
                  Constants /*constants*/, Tally<likelihood::Exponential, Real>& tally,
                  simd::InstructionSet set = simd::best_instruction_set()) {
    tally.count += std::ssize(times);
    return set != simd::InstructionSet::scalar &&
           all_blocks(times, bulk_block, [&](std::span<const T> block) -> bool {
             const simd::Scan seen = scan_block(block, set);
             return is_finite(seen.sum) && seen.least >= 0 &&
                    tally.kernel.multiply(
                        Rounded<GammaFactor<std::int64_t, double>>{{std::ssize(block), seen.sum}});
           });
  }
};

}  // namespace conjugate
