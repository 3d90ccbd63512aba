/// \file
/// The batches of `Events` and of `Trials`. Their log constants are found as the log likelihood at
/// a block's own estimate, which is small and accurate, less the log of the kernel there.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <span>

#include <conjugate/detail/numerics/special/double_double_log.hpp>
#include <conjugate/kernels/beta.hpp>
#include <conjugate/likelihoods/detail/mapped_batch.hpp>
#include <conjugate/likelihoods/detail/rates.hpp>

namespace conjugate::detail {

/// Σ log(tᵏ/k!), for counts that add up to `total`.
template <std::floating_point Real>
std::optional<DoubleDouble<Real>> events_constant(std::span<const Real> counts,
                                                  std::span<const Real> exposures, Real total,
                                                  DoubleDouble<Real> exposure, BatchPlan plan) {
  if (total == 0) {
    return DoubleDouble<Real>{};
  }
  const Real rate = total / exposure.high;
  const Real deviance = simd::dispatch<Real>(plan.set, [&](auto loops) -> Real {
    return sum_poisson_deviances(loops, counts, exposures, rate);
  });
  const auto fit =
      -DoubleDouble<Real>::sum(deviance, sum_of_factorial_remainders(counts, plan.set));
  if (!is_small_enough(fit, counts.size(), plan.purpose)) {
    return std::nullopt;
  }
  return fit + exposure * rate - x_log_y<Real>(total, rate);
}

template <std::same_as<Events> T, std::floating_point Real>
std::optional<Batch<ExactExponents<Real>>> events_batch(std::span<const T> events,
                                                        Real default_exposure, BatchPlan plan) {
  Batch<ExactExponents<Real>> batch;
  const auto add_block = [&](MappedBlock<T> block) -> bool {
    const Real total = sum_of_column<Real>(block.second, plan.set);
    batch.factor.first += static_cast<std::int64_t>(total);
    if (plan.purpose == Purpose::posterior) {
      batch.factor.second += sum_of_column<Real>(block.first, plan.set);
      return true;
    }
    // Large counts would magnify a rounding of the exposure in the marginal likelihood.
    ExactSum<Real> exposure;
    add_exactly<Real>(block.first, exposure, plan.set);
    batch.factor.second += exposure;
    const auto constant =
        events_constant<Real>(block.second, block.first, total, exposure.exact(), plan);
    batch.log_constant += constant.value_or(0);
    return constant.has_value();
  };
  return all_mapped_blocks(simd::EventsMap{default_exposure}, events, plan.set, add_block)
             ? std::optional{batch}
             : std::nullopt;
}

/// The sum of the logs of the binomial coefficients.
template <std::floating_point Real>
std::optional<DoubleDouble<Real>> trials_constant(std::span<const Real> successes,
                                                  std::span<const Real> failures,
                                                  std::span<const Real> trials, BatchPlan plan) {
  const Real won = sum_of_column(successes, plan.set);
  const Real lost = sum_of_column(failures, plan.set);
  if (won == 0 || lost == 0) {
    return DoubleDouble<Real>{};
  }
  const Real p = won / (won + lost);
  const Real deviance = simd::dispatch<Real>(plan.set, [&](auto loops) -> Real {
    return sum_binomial_deviances(loops, successes, trials, p);
  });
  const DoubleDouble<Real> fit =
      DoubleDouble<Real>::sum(sum_of_factorial_remainders(trials, plan.set), -deviance) -
      DoubleDouble<Real>::sum(sum_of_factorial_remainders(successes, plan.set),
                              sum_of_factorial_remainders(failures, plan.set));
  if (!is_small_enough(fit, trials.size(), plan.purpose)) {
    return std::nullopt;
  }
  return fit - x_log_y<Real>(won, p) - x_log_y<Real>(lost, DoubleDouble<Real>::sum(1, -p));
}

template <std::same_as<Trials> T>
std::optional<Batch<BetaFactor<std::int64_t>>> trials_batch(std::span<const T> groups,
                                                            BatchPlan plan) {
  Batch<BetaFactor<std::int64_t>> batch;
  const auto add_totals = [&](std::span<const T> block) -> bool {
    const auto totals = simd::dispatch<simd::TrialTotals>(
        plan.set, [&](auto loops) -> simd::TrialTotals { return total_trials(loops, block); });
    if (!totals.is_valid || batch.factor.successes + batch.factor.failures > INT64_MAX / 2) {
      return false;
    }
    batch.factor.successes += totals.successes;
    batch.factor.failures += totals.trials - totals.successes;
    return true;
  };
  const auto add_constant = [&](MappedBlock<T> block) -> bool {
    const auto constant = trials_constant<double>(block.first, block.second, block.third, plan);
    batch.log_constant += constant.value_or(0);
    return constant.has_value();
  };
  return all_blocks(groups, batch_block, add_totals) &&
                 (plan.purpose == Purpose::posterior ||
                  all_mapped_blocks(simd::TrialsMap{}, groups, plan.set, add_constant))
             ? std::optional{batch}
             : std::nullopt;
}

}  // namespace conjugate::detail
