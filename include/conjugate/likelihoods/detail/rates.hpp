/// \file
/// What the likelihoods of a rate λ share, whose factors are λᵏ e^(−λt).
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <optional>
#include <span>

#include <conjugate/core/observations.hpp>
#include <conjugate/kernels/detail/reciprocal.hpp>
#include <conjugate/kernels/gamma.hpp>
#include <conjugate/likelihoods/detail/batch.hpp>
#include <conjugate/likelihoods/detail/mapped_batch.hpp>
#include <conjugate/likelihoods/detail/power_sums.hpp>

namespace conjugate::detail {

struct RateLikelihood {
  static constexpr GammaFactor<> jeffreys{-1, 0};

  template <std::floating_point Real>
  [[nodiscard]] static constexpr GammaKernel<Real> kernel() noexcept {
    return {};
  }
};

/// One whose every observation, uncensored, has the exponent k = Numerator/Denominator.
template <int Numerator, int Denominator = 1>
struct FixedShape {
  /// The Fisher information of one observation is this over λ².
  [[nodiscard]] static constexpr double unit_information() noexcept {
    return double{Numerator} / Denominator;
  }

  template <std::floating_point Real>
  [[nodiscard]] static constexpr Real count_of(const GammaKernel<Real>& kernel) noexcept {
    return kernel.count() * Denominator / Numerator;
  }
};

/// One whose 1/λ is a scale or a variance, on which an `InverseGamma` may sit.
struct ScaleLikelihood : RateLikelihood {
  static constexpr bool reciprocal_prior = true;
};

/// One of lifetimes, whose hazard is proportional to λ.
struct HazardLikelihood : ScaleLikelihood {
  [[nodiscard]] static constexpr double unit_information() noexcept { return 1; }

  /// A unit fails at most once.
  template <std::floating_point Real>
  [[nodiscard]] static constexpr bool allows(const GammaKernel<Real>& left, Real count) noexcept {
    return left.count() <= count;
  }

 protected:
  /// time − entry, rounded once.
  template <std::floating_point Real>
  static constexpr Real time_watched(const Lifetime& x) noexcept {
    return x.time.is_wide() || x.entry.is_wide()
               ? static_cast<Real>(x.time.exact() - x.entry.exact())
               : Real{x.time.leading()} - Real{x.entry.leading()};
  }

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

/// The exposures that single values give.
template <class L, class T>
void write_exposures(const L& likelihood, std::span<const T> block, std::span<double> out) {
  for (std::size_t i = 0; i < block.size(); ++i) {
    out[i] = static_cast<double>(factor_of<double>(likelihood, block[i]).exposure);
  }
}

/// Adds amounts without rounding, so that each can later be removed.
template <std::floating_point Real>
void add_exactly(std::span<const Real> amounts, ExactSum<Real>& total, simd::InstructionSet set) {
  if (const auto sums = exact_power_sums<false, Real>(amounts, set)) {
    total += ExactSum<Real>{0, sums->sum};
  } else {
    for (const Real amount : amounts) {
      total += amount;
    }
  }
}

/// The batch of a likelihood of a rate, from a map whose first column is the exposure.
/// `add_rest(block, batch)` adds a block's exponents k and its log constants, or is false.
template <class Map, class T,
          std::predicate<MappedBlock<T>, Batch<ExactExponents<double>>&> AddRest>
std::optional<Batch<ExactExponents<double>>> mapped_rate_batch(const Map& map,
                                                               std::span<const T> values,
                                                               BatchPlan plan, AddRest add_rest) {
  using Real = typename decltype(MappedBlock<T>::first)::value_type;
  Batch<ExactExponents<Real>> batch;
  const auto add_block = [&](MappedBlock<T> block) -> bool {
    if (!add_rest(block, batch)) {
      return false;
    }
    if (plan.purpose == Purpose::removal) {
      add_exactly<Real>(block.first, batch.factor.second, plan.set);
    } else {
      batch.factor.second += sum_of_column<Real>(block.first, plan.set);
    }
    return true;
  };
  return all_mapped_blocks(map, values, plan.set, add_block) ? std::optional{batch} : std::nullopt;
}

/// The batch of a likelihood of a rate, from `sums_of(block)`, an optional `RateSums`.
template <class L, simd::Vectorizable T, std::invocable<std::span<const T>> SumsOf>
std::optional<Batch<ExactExponents<double>>> rate_batch(const L& likelihood,
                                                        std::span<const T> values, BatchPlan plan,
                                                        SumsOf sums_of) {
  Batch<ExactExponents<double>> batch;
  const auto add_block = [&](std::span<const T> block) -> bool {
    const std::optional<RateSums> sums = sums_of(block);
    if (!sums) {
      return false;
    }
    batch.log_constant += sums->log_constant;
    if (sums->count_each == 1) {
      batch.factor.first += std::ssize(block);
    } else {
      batch.factor.first.rest.accumulate(
          DoubleDouble<double>::product(sums->count_each, static_cast<double>(block.size())));
    }
    if (plan.purpose == Purpose::removal) {
      using Real = Wide<DeducedReal<T>>;
      std::array<Real, batch_block> buffer;
      const std::span<Real> exposures(buffer.data(), block.size());
      write_exposures(likelihood, block, exposures);
      add_exactly<Real>(exposures, batch.factor.second, plan.set);
    } else {
      batch.factor.second += sums->exposure;
    }
    return true;
  };
  return plan.set != simd::InstructionSet::scalar && all_blocks(values, batch_block, add_block)
             ? std::optional{batch}
             : std::nullopt;
}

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
