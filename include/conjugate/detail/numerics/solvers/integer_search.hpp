/// \file
/// Exponential search, and then bisection, over the integers.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>

#include <conjugate/detail/support/linkage.hpp>

namespace conjugate::detail {

/// The least k from `first` to `last` at which `holds`, or `last` if it holds nowhere before. The
/// predicate must be monotone. Steps double from `guess` until they pass k, and then halve.
template <std::predicate<std::int64_t> Holds>
std::int64_t least_count(std::int64_t first, std::int64_t last, std::int64_t guess,
                         std::int64_t stride, Holds holds) {
  std::int64_t probe = guess;
  while (first < last) {
    probe = std::clamp(probe, first, last - 1);
    const bool found = holds(probe);
    if (found) {
      last = probe;
    } else {
      first = probe + 1;
    }
    stride = std::min(stride, (last - first) / 2);
    probe = found ? last - 1 - stride : first + stride;
    stride = std::min(stride, INT64_MAX / 4) * 2 + 1;
  }
  return first;
}

}  // namespace conjugate::detail
