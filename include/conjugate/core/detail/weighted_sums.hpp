/// \file
/// Σw, Σwx and Σwx² of a batch, by SIMD, with bounds on their errors for later removals.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <type_traits>

#include <conjugate/core/detail/exact_sum.hpp>
#include <conjugate/core/detail/triple_double.hpp>
#include <conjugate/detail/simd/loops.hpp>

namespace conjugate::detail {

template <std::floating_point Real>
struct WeightedSums {
  TripleDouble<Real> weight;
  TripleDouble<Real> sum;
  TripleDouble<Real> squares;
  std::int64_t count = 0;  // of the values; exact sums leave out those whose weight is 0

  constexpr void add(const WeightedSums& other) noexcept {
    *this = {weight + other.weight, sum + other.sum, squares + other.squares, count + other.count};
  }
};

/// The sums of w xᵖ for p up to `Degree`, or nothing if a number is bad or extreme.
template <int Degree, simd::Vectorizable T, std::same_as<double> Real>
std::optional<WeightedSums<Real>> exact_weighted_sums(std::span<const T> values,
                                                      std::span<const Real> weights,
                                                      simd::InstructionSet set) {
  const auto expanded = [](const simd::CascadedSum& sum) -> TripleDouble<Real> {
    return TripleDouble<Real>{sum.parts[0], sum.parts[1], sum.parts[2], sum.error}.normalized();
  };
  WeightedSums<Real> totals;
  for (std::size_t first = 0; first < values.size(); first += simd::map_block) {
    const std::size_t size = std::min(simd::map_block, values.size() - first);
    const auto sums =
        simd::dispatch<simd::WeightedExactSums>(set, [&](auto loops) -> simd::WeightedExactSums {
          return weighted_exact_sums(loops, std::integral_constant<int, Degree>{},
                                     values.subspan(first, size), weights.subspan(first, size));
        });
    if (!sums.is_valid) {
      return std::nullopt;
    }
    totals.add({expanded(sums.weight), expanded(sums.sum), expanded(sums.squares), sums.count});
  }
  return totals;
}

/// A sum of amounts that came with weights. They may be removed with a rounded weight, as after
/// `ExactSum::times`.
template <std::floating_point Real>
constexpr ExactSum<Real> weighted_amount(const TripleDouble<Real>& sum) noexcept {
  return {0, sum, rounding_allowance<Real> * sum.value()};
}

/// The sum of checked weights.
template <std::same_as<double> Real>
ExactSum<Real> total_weight(std::span<const Real> weights, simd::InstructionSet set) {
  if (const auto sums = exact_weighted_sums<0>(weights, weights, set)) {
    return weighted_amount(sums->weight);
  }
  TripleDouble<Real> total;
  for (const Real weight : weights) {
    total.accumulate(weight);
  }
  return weighted_amount(total);
}

/// All three sums, with Σw and the sums about the mean each rounded about once.
template <simd::Vectorizable T, std::same_as<double> Real>
std::optional<WeightedSums<Real>> rounded_weighted_sums(std::span<const T> values,
                                                        std::span<const Real> weights,
                                                        simd::InstructionSet set) {
  WeightedSums<Real> totals;
  auto centre = static_cast<Real>(values[0]);
  int passes = 0;
  for (std::size_t first = 0; first < values.size();) {
    // The first pass is short, since it only serves to find the centre.
    const bool is_trial = first == 0 && passes == 0;
    const std::size_t size = std::min(is_trial ? 32 : simd::map_block, values.size() - first);
    const auto [weight, deviations, squares] = simd::dispatch<simd::WeightedCentredSums>(
        set, [&](auto loops) -> simd::WeightedCentredSums {
          return weighted_sums_about(loops, centre, values.subspan(first, size),
                                     weights.subspan(first, size));
        });
    if (set == simd::InstructionSet::scalar || !is_finite(squares + weight) || ++passes > 8) {
      return std::nullopt;
    }
    // A centre so far off that the squares would cancel is moved, and the block is summed again.
    if (const Real shift = weight > 0 ? deviations / weight : 0;
        is_trial || (2 * shift * deviations > squares && as_rounded(centre + shift) != centre)) {
      centre += shift;
      continue;
    }
    const TripleDouble<Real> total{weight};
    const TripleDouble<Real> sum = total * centre + TripleDouble<Real>{deviations};
    totals.add({total, sum,
                (sum + TripleDouble<Real>{deviations}) * centre + TripleDouble<Real>{squares},
                static_cast<std::int64_t>(size)});
    first += size;
    passes = 0;
  }
  return totals;
}

}  // namespace conjugate::detail
