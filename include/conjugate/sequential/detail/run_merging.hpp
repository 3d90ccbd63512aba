/// \file
/// Which two neighbouring runs a change-point filter merges, once it has reached its cap.
///
/// A young run is improbable until it has learnt its parameter, and may win later. So a run is
/// judged beside those of about its own length as well, and runs of every length are kept.
#pragma once

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <vector>

#include <conjugate/detail/support/floating_point.hpp>

namespace conjugate::detail {

/// log x to within 0.06, for x from 1 up. It is linear between powers of 2.
template <std::floating_point Real>
Real coarse_log(Real x) noexcept {
  const auto bits = std::bit_cast<std::int64_t>(static_cast<double>(x));
  return static_cast<Real>((static_cast<double>(bits) * 0x1p-52 - 1023) * std::numbers::ln2);
}

/// Of the runs i and i + 1, the one whose best segmentation is the less likely.
template <std::floating_point Real>
std::size_t worse_of_pair(const std::vector<Real>& log_scores, std::size_t i) noexcept {
  return log_scores[i + 1] > log_scores[i] ? i : i + 1;
}

/// The first of the two neighbours whose merge has the least loss. `log_importance(i)` is at most
/// 0, and there are at least two runs, the oldest first.
///
/// The loss is the worse run's importance times the gap between the starts, over the run length. An
/// importance counts for at least `local` times its ratio to the greatest in its band of lengths.
/// The loss is also at least `spacing` times the relative width of the hole that the merge leaves.
template <std::floating_point Real, std::invocable<std::size_t> Importance>
std::size_t cheapest_merge(const std::vector<Real>& starts, const std::vector<Real>& log_scores,
                           Real now, Importance log_importance) {
  // Chosen beside the exact filter, on steady streams and on those far from their prior.
  constexpr Real log_local = -9;
  constexpr Real log_spacing = -15;
  constexpr Real band_ratio = 1.5;

  const std::size_t last = starts.size() - 1;
  std::size_t cheapest = 0;
  Real least_loss = plus_infinity<Real>();
  for (std::size_t i = 0; i < last;) {
    const Real band_end = now - (now - starts[i]) / band_ratio;
    Real top = log_importance(i);
    std::size_t end = i;
    do {
      top = std::max(top, log_importance(++end));
    } while (end < last && starts[end] < band_end);
    const Real boost = std::max(log_local - top, Real{0});
    for (; i < end; ++i) {
      const Real importance = log_importance(worse_of_pair(log_scores, i)) + boost;
      const Real hole = (i + 2 <= last ? starts[i + 2] : now) - starts[i == 0 ? 0 : i - 1];
      const Real loss = std::max(importance + coarse_log(starts[i + 1] - starts[i]),
                                 log_spacing + coarse_log(hole)) -
                        coarse_log(now - starts[i + 1]);
      if (loss < least_loss) [[unlikely]] {
        cheapest = i;
        least_loss = loss;
      }
    }
  }
  return cheapest;
}

}  // namespace conjugate::detail
