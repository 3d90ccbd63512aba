/// \file
/// The probabilities of a range of counts, for the searches that visit every one.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <conjugate/detail/numerics/solvers/integer_search.hpp>
#include <conjugate/distributions/concepts.hpp>

namespace conjugate::detail {

/// P(X = k) for each k of the range, in order. A component of a mixture is left out of the tails in
/// which it adds under 1e-30.
template <DiscreteDistribution D, class Real = typename D::real_type>
std::vector<Real> probability_table(const D& d, Interval<std::int64_t> range) {
  std::vector<Real> table(static_cast<std::size_t>(range.upper - range.lower + 1));
  const auto add = [&](const auto& part, Real log_weight, Interval<std::int64_t> counts) -> void {
    for (std::int64_t k = counts.lower; k <= counts.upper; ++k) {
      table[static_cast<std::size_t>(k - range.lower)] += std::exp(log_weight + part.log_pdf(k));
    }
  };
  if constexpr (Mixed<D>) {
    for_each_component(d, [&](const auto& part, Real /*weight*/, Real log_weight) -> void {
      const Real floor = -69 - log_weight;
      const auto [first, last] = range;
      const std::int64_t from =
          least_count(first, last, first, last - first,
                      [&](std::int64_t k) -> bool { return part.log_cdf(k) > floor; });
      const std::int64_t to =
          least_count(from, last, last, last - from,
                      [&](std::int64_t k) -> bool { return part.log_sf(k) < floor; });
      add(part, log_weight, {from, to});
    });
  } else {
    add(d, 0, range);
  }
  return table;
}

}  // namespace conjugate::detail
