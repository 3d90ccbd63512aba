/// \file
/// What the likelihoods of a rate λ share, whose factors are λᵏ e^(−λt).
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <optional>
#include <span>
#include <string_view>

#include <conjugate/core/observations.hpp>
#include <conjugate/detail/numerics/special/double_double_log.hpp>
#include <conjugate/kernels/detail/reciprocal.hpp>
#include <conjugate/kernels/gamma.hpp>
#include <conjugate/likelihoods/detail/batch.hpp>
#include <conjugate/likelihoods/detail/power_sums.hpp>

namespace conjugate::detail {

struct RateLikelihood {
  static constexpr GammaFactor<> jeffreys{-1, 0};

  template <std::floating_point Real>
  [[nodiscard]] static constexpr GammaKernel<Real> kernel() noexcept {
    return {};
  }
};

/// One whose 1/λ is a scale or a variance, on which an `InverseGamma` may sit.
struct ScaleLikelihood : RateLikelihood {
  static constexpr bool reciprocal_prior = true;
};

/// One of lifetimes, whose hazard is proportional to λ.
struct HazardLikelihood : ScaleLikelihood {
  /// A unit fails at most once.
  template <std::floating_point Real>
  [[nodiscard]] static constexpr bool allows(const GammaKernel<Real>& left, Real count) noexcept {
    return left.count() <= count;
  }

 protected:
  static constexpr Status check_ages(const Lifetime& x) noexcept {
    if (const Status status = check_nonnegative(x.time.exact()); !status) [[unlikely]] {
      return status.in("time");
    }
    if (!check_nonnegative(x.entry.exact()) || x.entry.exact() > x.time.exact()) [[unlikely]] {
      return Status{x.entry.exact(), "it must be from 0 to the time, {}", x.time.exact()}.in(
          "entry");
    }
    return {};
  }
};

/// The exponent k of each value of a block, and the block's sums of t and of the log constants.
struct RateSums {
  double count_each;
  double exposure;
  DoubleDouble<double> log_constant{};
};

/// A specialisation gives a likelihood of a rate its vector path. It has
/// `of(likelihood, block, constants, set)`, which gives `RateSums` or, to give up, nothing.
template <class L>
struct BlockSums {};

template <std::derived_from<RateLikelihood> L>
struct Bulk<L> {
  template <class T, class Real>
    requires BulkOf<T, Real> && requires(const L& likelihood, std::span<const T> block) {
      BlockSums<L>::of(likelihood, block, Purpose::evidence, simd::InstructionSet::scalar);
    }
  static bool add(const L& likelihood, std::span<const T> values, Purpose purpose,
                  SufficientStatistic<L, Real>& tally,
                  simd::InstructionSet set = simd::best_instruction_set()) {
    tally.count += std::ssize(values);
    ExactSum<Real> count;
    ExactSum<Real> exposure;
    const auto add_block = [&](std::span<const T> block) -> bool {
      const std::optional<RateSums> sums = BlockSums<L>::of(likelihood, block, purpose, set);
      if (!sums) {
        return false;
      }
      tally.log_constant += sums->log_constant;
      if (sums->count_each == 1) {
        count += std::ssize(block);
      } else {
        count.rest.accumulate(
            DoubleDouble<double>::product(sums->count_each, static_cast<double>(block.size())));
      }
      if (purpose == Purpose::removal) {
        add_exposures(likelihood, block, exposure, set);
      } else {
        exposure += sums->exposure;
      }
      return true;
    };
    return set != simd::InstructionSet::scalar && all_blocks(values, bulk_block, add_block) &&
           tally.kernel.multiply(TwoTotals<Real>{count, exposure});
  }

 private:
  /// Adds the very numbers that single values give, so that each can later be removed.
  template <class T, class Real>
  static void add_exposures(const L& likelihood, std::span<const T> block, ExactSum<Real>& total,
                            simd::InstructionSet set) {
    std::array<Real, bulk_block> buffer;
    const std::span<Real> exposures = std::span{buffer}.first(block.size());
    std::ranges::transform(block, exposures.begin(), [&](T x) -> double {
      return static_cast<double>(factor_of<double>(likelihood, x).exposure);
    });
    if (const auto sums = exact_power_sums<false, Real, Real>(exposures, set)) {
      total += ExactSum<Real>{0, sums->sum};
    } else {
      std::ranges::for_each(exposures, [&](double exposure) -> void { total += exposure; });
    }
  }
};

/// For normal values about a known centre, with t = (x − centre)²/2.
template <simd::Vectorizable T>
std::optional<RateSums> square_sums(std::span<const T> block, double centre,
                                    double log_constant_each, simd::InstructionSet set) {
  const auto totals = centred_totals<double>(block, centre, set);
  const auto size = static_cast<double>(block.size());
  return totals ? std::optional{RateSums{0.5, totals->squares.value() / 2,
                                         DoubleDouble<double>::product(log_constant_each, size)}}
                : std::nullopt;
}

}  // namespace conjugate::detail
