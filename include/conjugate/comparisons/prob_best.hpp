/// \file
/// The probability that each of several independent posteriors is the best.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <ranges>
#include <vector>

#include <conjugate/comparisons/better.hpp>
#include <conjugate/comparisons/detail/arms.hpp>
#include <conjugate/comparisons/detail/prob_best_integral.hpp>
#include <conjugate/comparisons/prob_greater.hpp>

namespace conjugate {

/// One probability for each posterior, in order. They add up to 1.
template <std::ranges::input_range Range, Comparable D = detail::Element<Range>>
[[nodiscard]] std::vector<detail::RealOf<D>> prob_best(Range&& posteriors,
                                                       Better better = Better::more) {
  using Real = detail::Wide<detail::RealOf<D>>;
  const auto arms = detail::Arms<D>::of("prob_best", posteriors);
  if (arms.groups.size() == 1) {
    return {1};
  }
  if (arms.groups.size() == 2) {
    const auto first = prob_greater(arms[0], arms[1]);
    const auto second = prob_greater(arms[1], arms[0]);
    return better == Better::more ? std::vector{first, second} : std::vector{second, first};
  }
  std::vector<detail::AnyDistribution<Real>> erased;
  if constexpr (detail::NeedsTable<D>) {
    erased = detail::erased<Real>(detail::on_common_axis<Real>(arms.distinct), better,
                                  detail::Survey::coarse);
  }
  if (erased.empty()) {
    erased = detail::erased<Real>(arms.distinct, better, detail::Survey::coarse);
  }
  std::vector<Real> chances =
      detail::ProbBestIntegral<Real>{"prob_best", erased, arms.counts}.probabilities();
  detail::DoubleDouble<Real> total;
  for (std::size_t i = 0; i < chances.size(); ++i) {
    total += arms.counts[i] * chances[i];
  }
  detail::refuse_if(!(detail::magnitude(total.value() - 1) < Real{1e-6}), "prob_best",
                    "rounding error in the distributions leaves the quadrature under six digits");
  for (Real& chance : chances) {
    chance /= total.value();
  }
  return arms.for_each_arm(chances);
}

template <Comparable D>
[[nodiscard]] std::vector<detail::RealOf<D>> prob_best(std::initializer_list<D> posteriors,
                                                       Better better = Better::more) {
  return prob_best(std::views::all(posteriors), better);
}

}  // namespace conjugate
