/// \file
/// The probability that each of several independent posteriors is the greatest.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <iterator>
#include <ranges>
#include <vector>

#include <conjugate/comparisons/detail/prob_best_integral.hpp>
#include <conjugate/comparisons/prob_greater.hpp>
#include <conjugate/distributions/detail/mixture_weights.hpp>

namespace conjugate {

/// One probability for each posterior, in order. They add up to 1.
template <std::ranges::input_range Range, Comparable D = detail::Element<Range>>
[[nodiscard]] std::vector<detail::RealOf<D>> prob_best(Range&& posteriors) {
  using Real = detail::RealOf<D>;
  std::vector<D> arms;
  std::ranges::copy(posteriors, std::back_inserter(arms));
  detail::refuse_if(arms.empty(), "prob_best", "there must be at least one posterior");
  if (arms.size() <= 2) {
    return arms.size() == 1
               ? std::vector<Real>{1}
               : std::vector{prob_greater(arms[0], arms[1]), prob_greater(arms[1], arms[0])};
  }
  using AnyDistribution = detail::AnyDistribution<detail::Wide<Real>>;
  const detail::ProbBestIntegral<detail::Wide<Real>> integral{
      std::vector<AnyDistribution>(arms.begin(), arms.end())};
  return detail::Shares<Real>::from_weights("prob_best", "probability", integral.probabilities())
      .values;
}

template <Comparable D>
[[nodiscard]] std::vector<detail::RealOf<D>> prob_best(std::initializer_list<D> posteriors) {
  return prob_best(std::views::all(posteriors));
}

}  // namespace conjugate
