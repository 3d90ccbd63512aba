/// \file
/// The smallest set that holds a given probability. For a multimodal density it may be several
/// intervals.
#pragma once

#include <string_view>
#include <type_traits>
#include <vector>

#include <conjugate/distributions/algorithms/detail/level_sets.hpp>
#include <conjugate/distributions/algorithms/intervals.hpp>

namespace conjugate {
/// The highest-density region: the intervals, in increasing order, that hold `mass` in the least
/// total length. A discrete distribution's region holds at least `mass`.
template <ScalarDistribution D, Number T>
[[nodiscard]] std::vector<Interval<typename D::value_type>> highest_density_region(const D& d,
                                                                                   T mass) {
  using Value = typename D::value_type;
  constexpr std::string_view context = "highest_density_region";
  const auto& wide = detail::widened(d);
  const auto share =
      detail::require_mass<typename std::remove_cvref_t<decltype(wide)>::real_type>(context, mass);
  if (share == 1) {
    return {d.support()};
  }
  return detail::converted<Value>(detail::highest_region(context, wide, share));
}

template <detail::Joint D, class T>
void highest_density_region(const D&, T) CONJUGATE_DETAIL_REFUSED_CALL(
    "a joint distribution has no such region: take its mean_marginal(), variance_marginal(), "
    "precision_marginal(), coefficient_marginal() or marginal(i)");

}  // namespace conjugate
