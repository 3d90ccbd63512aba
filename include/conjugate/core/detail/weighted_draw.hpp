/// \file
/// A draw of an index with probability proportional to a weight times a density, as in a Gibbs
/// step.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include <conjugate/core/checks.hpp>
#include <conjugate/core/predictive_columns.hpp>

namespace conjugate::detail {

/// The running sums go in four independent chains, of every fourth index, so that no addition waits
/// for the last. It overwrites the densities. It is nothing if a weight is negative, or if the
/// total is not well within the range of its type.
template <std::floating_point Real, class Weights>
[[gnu::flatten, gnu::always_inline]] inline std::optional<std::size_t> draw_index(
    std::span<Real> densities, Weights weights, double uniform) {
  constexpr std::size_t chains = 4;
  std::array<Real, chains> totals{};
  std::array<Real, chains> least{};
  const auto step = [&](std::size_t i, std::size_t chain) -> void {
    const auto weight = static_cast<Real>(weights[static_cast<std::ptrdiff_t>(i + chain)]);
    least[chain] = std::min(least[chain], weight);
    densities[i + chain] = totals[chain] += weight * densities[i + chain];
  };
  std::size_t i = 0;
  for (; i + chains <= densities.size(); i += chains) {
    step(i, 0);
    step(i, 1);
    step(i, 2);
    step(i, 3);
  }
  const std::size_t rest = densities.size() - i;
  rest > 0 ? step(i, 0) : void();
  rest > 1 ? step(i, 1) : void();
  rest > 2 ? step(i, 2) : void();

  const std::array<Real, chains + 1> before{0, totals[0], totals[0] + totals[1],
                                            totals[0] + totals[1] + totals[2],
                                            totals[0] + totals[1] + totals[2] + totals[3]};
  if (!is_finite(before[chains]) || before[chains] < Real{1e-250} ||
      std::min(std::min(least[0], least[1]), std::min(least[2], least[3])) < 0) {
    return std::nullopt;
  }
  const Real level = uniform * before[chains];
  const auto chain = std::size_t{before[1] < level} + std::size_t{before[2] < level} +
                     std::size_t{before[3] < level};
  const Real within = level - before[chain];
  std::size_t chosen = chain;
  for (i = chain; i + chains < densities.size(); i += chains) {
    chosen += densities[i] < within ? chains : 0;
  }
  // Rounding may have passed the last index that has any weight.
  while (chosen >= chains && densities[chosen] == densities[chosen - chains]) {
    chosen -= chains;
  }
  return chosen;
}

/// The same from log densities, which may be too small to exponentiate. It throws if it cannot
/// draw.
template <std::floating_point Real, class Weights>
std::size_t draw_index_by_logs(std::string_view context, std::span<Real> logs, Weights weights,
                               double uniform) {
  const Real none = -plus_infinity<Real>();
  Real greatest = none;
  Weights next = weights;
  for (std::size_t k = 0; k < logs.size(); ++k, ++next) {
    check_nonnegative(*next).in("weight").at(static_cast<std::int64_t>(k)).require(context);
    logs[k] = *next > 0 ? logs[k] : none;
    greatest = std::max(greatest, logs[k]);
  }
  for (Real& log : logs) {
    log -= greatest;
  }
  exponentiate(logs, simd::best_instruction_set());
  if (const auto index = draw_index(logs, weights, uniform)) {
    return *index;
  }
  refuse(context,
         "no model with a weight from 1e-250 to 1e300 gives the observation a finite density");
}

}  // namespace conjugate::detail
