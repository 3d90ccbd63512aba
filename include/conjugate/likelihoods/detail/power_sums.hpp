/// \file
/// Σx and Σx² of a batch, by SIMD: rounded about once, or exact for later removals.
/// Each is nothing if a value is bad or extreme.
#pragma once

#include <concepts>
#include <optional>
#include <span>

#include <conjugate/core/observations.hpp>
#include <conjugate/core/sufficient_statistic.hpp>
#include <conjugate/detail/simd/loops.hpp>
#include <conjugate/detail/support/double_double.hpp>
#include <conjugate/kernels/detail/normal_statistic.hpp>
#include <conjugate/likelihoods/detail/batch.hpp>

namespace conjugate::detail {

/// Σ(x − centre) and Σ(x − centre)², each rounded about once.
template <std::floating_point Real>
struct CentredTotals {
  Real centre = 0;
  DoubleDouble<Real> deviations;
  DoubleDouble<Real> squares;
};

/// About `centre` if there is one, and else about the mean of the first block.
template <std::floating_point Real, simd::Vectorizable T>
std::optional<CentredTotals<Real>> centred_totals(std::span<const T> values,
                                                  std::optional<double> centre,
                                                  simd::InstructionSet set) {
  CentredTotals<Real> totals;
  const auto add = [&](std::span<const T> block) -> bool {
    const auto sums = simd::dispatch<simd::CentredSums>(
        set, [&](auto loops) -> simd::CentredSums { return centred_sums(loops, block); });
    centre = totals.centre = centre.value_or(sums.centre);
    // With d between the centres, the sums gain n d and d (2 Σ(x − c) + n d).
    const auto distance = DoubleDouble<Real>::sum(sums.centre, -totals.centre);
    const auto deviations = distance * static_cast<double>(block.size()) + sums.deviations;
    totals.deviations += deviations;
    totals.squares += distance * (deviations + sums.deviations) + sums.squares;
    return is_finite(totals.squares.high);
  };
  return set != simd::InstructionSet::scalar && all_blocks(values, batch_block, add)
             ? std::optional{totals}
             : std::nullopt;
}

/// The sums that the values would give one at a time. Without `WithSquares`, the squares are 0.
template <bool WithSquares, std::floating_point Real, simd::Vectorizable T>
std::optional<PowerSums<Real>> exact_power_sums(std::span<const T> values,
                                                simd::InstructionSet set) {
  PowerSums<Real> totals{std::ssize(values), {}, {}};
  const auto add = [&](std::span<const T> block) -> bool {
    const auto sums = simd::dispatch<simd::ExactSums>(set, [&](auto loops) -> simd::ExactSums {
      return exact_sums(loops, std::bool_constant<WithSquares>{}, block);
    });
    for (const double part : sums.sum) {
      totals.sum.accumulate(part);
    }
    for (const double part : sums.squares) {
      totals.squares.accumulate(part);
    }
    totals.squares.error_bound += sums.squares_error;
    return sums.is_valid;
  };
  return all_blocks(values, batch_block, add) ? std::optional{totals} : std::nullopt;
}

template <std::floating_point Real, simd::Vectorizable T>
std::optional<PowerSums<Real>> power_sums(std::span<const T> values, Purpose purpose,
                                          simd::InstructionSet set) {
  if (purpose == Purpose::removal) {
    return exact_power_sums<true, Real>(values, set);
  }
  const std::optional<CentredTotals<Real>> totals = centred_totals<Real>(values, std::nullopt, set);
  return totals ? std::optional{PowerSums<Real>::about(totals->centre, std::ssize(values),
                                                       totals->deviations, totals->squares)}
                : std::nullopt;
}

template <simd::Vectorizable T, std::same_as<double> Real>
std::optional<WeightedSums<Real>> weighted_sums(std::span<const T> values,
                                                std::span<const Real> weights, BatchPlan plan) {
  return plan.purpose == Purpose::removal ? exact_weighted_sums<2>(values, weights, plan.set)
                                          : rounded_weighted_sums(values, weights, plan.set);
}

/// Each weight is multiplied by `precision`.
template <simd::Vectorizable T, std::same_as<double> Real>
std::optional<WeightedSample<Real>> weighted_sample(std::span<const T> values,
                                                    std::span<const Real> weights, Real precision,
                                                    BatchPlan plan) {
  const auto sums = weighted_sums(values, weights, plan);
  if (!sums) {
    return std::nullopt;
  }
  const ExactSum<Real> total = weighted_amount(sums->weight * precision);
  return WeightedSample<Real>{
      {total.rest, sums->sum * precision, sums->squares * precision, sums->count}, total.tolerance};
}

/// The groups' means, weighted by their counts, and the squares within them. No register holds the
/// `long double`s of `Moments`, so they are rounded into columns one at a time.
template <std::same_as<Moments> T, std::same_as<double> Real>
std::optional<Aggregates<Real>> pooled_moments(std::span<const T> groups, Real each,
                                               BatchPlan plan) {
  Aggregates<Real> all{.sums = {}, .each = each};
  simd::MappedColumns columns;
  const auto add_block = [&](std::span<const T> block) -> bool {
    std::int64_t count = 0;
    for (std::size_t i = 0; i < block.size(); ++i) {
      if (block[i].count() >> 40U != 0) [[unlikely]] {
        return false;
      }
      count += block[i].count();
      columns.first[i] = static_cast<Real>(block[i].mean());
      columns.second[i] = static_cast<Real>(block[i].count());
      columns.third[i] = static_cast<Real>(block[i].squares());
    }
    const auto column = [&](const auto& values) -> std::span<const Real> {
      return std::span<const Real>(values.data(), block.size());
    };
    const auto between = weighted_sums(column(columns.first), column(columns.second), plan);
    const auto within = exact_power_sums<false, Real>(column(columns.third), plan.set);
    if (!between || !within || all.sums.count > INT64_MAX / 8) {
      return false;
    }
    all.sums = {all.sums.count + count, all.sums.sum + between->sum,
                all.sums.squares + between->squares + within->sum};
    all.squares += within->sum.value();
    for (std::size_t i = 0; plan.purpose == Purpose::removal && i < block.size(); ++i) {
      all.rounding += Aggregates<Real>::rounding_of(columns.first[i], columns.third[i]);
    }
    return true;
  };
  return all_blocks(groups, simd::map_block, add_block) ? std::optional{all} : std::nullopt;
}

}  // namespace conjugate::detail
