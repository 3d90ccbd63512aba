/// \file
/// Credible intervals of a univariate distribution.
#pragma once

#include <type_traits>

#include <conjugate/detail/support/diagnostics.hpp>
#include <conjugate/distributions/algorithms/detail/shortest_interval.hpp>

namespace conjugate {
/// The equal-tailed interval, which leaves (1 − mass)/2 in each tail, or at most that for a
/// discrete distribution.
template <ScalarDistribution D, Number T>
Interval<typename D::value_type> credible_interval(const D& d, T mass) {
  using Wide = detail::Wide<typename D::real_type>;
  const Wide outside = (1 - detail::require_mass<Wide>("credible_interval", mass)) / 2;
  return {d.quantile(outside), d.upper_quantile(outside)};
}

/// The highest-density interval: the shortest single interval that holds `mass`.
template <ScalarDistribution D, Number T>
Interval<typename D::value_type> hdi(const D& d, T mass) {
  using Value = typename D::value_type;
  const auto& wide = detail::widened(d);
  const auto share =
      detail::require_mass<typename std::remove_cvref_t<decltype(wide)>::real_type>("hdi", mass);
  if (share == 1) {
    return d.support();
  }
  const auto [lower, upper] = detail::shortest_interval(wide, share);
  return {static_cast<Value>(lower), static_cast<Value>(upper)};
}

template <detail::Joint D, class T>
void credible_interval(const D&, T) CONJUGATE_DETAIL_REFUSED_CALL(
    "a joint distribution has no interval: take its mean_marginal(), variance_marginal(), "
    "precision_marginal(), coefficient_marginal() or marginal(i)");

template <detail::Joint D, class T>
void hdi(const D&, T) CONJUGATE_DETAIL_REFUSED_CALL(
    "a joint distribution has no interval: take its mean_marginal(), variance_marginal(), "
    "precision_marginal(), coefficient_marginal() or marginal(i)");

}  // namespace conjugate
