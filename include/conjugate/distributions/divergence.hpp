/// \file
/// The Kullback–Leibler divergence between any two laws. A family with a closed form has its own
/// overload, in its own header.
#pragma once

#include <algorithm>
#include <concepts>
#include <functional>

#include <conjugate/core/concepts.hpp>
#include <conjugate/distributions/concepts.hpp>
#include <conjugate/distributions/discrete.hpp>
#include <conjugate/distributions/expectation.hpp>

namespace conjugate {
namespace detail {

template <ScalarDistribution P, ScalarDistribution Q,
          std::floating_point Real = typename P::real_type>
Real mean_log_ratio(const P& p, const Q& q) {
  if constexpr (SmoothCountLaw<P> && SmoothCountLaw<Q> &&
                std::same_as<Real, typename Q::real_type>) {
    return average_of_log_masses("kl_divergence", p, q, std::minus{});
  } else {
    const auto log_ratio = [&](typename P::value_type x) -> Real {
      const Real own = p.log_pdf(x);
      return is_finite(own) ? own - static_cast<Real>(q.log_pdf(x)) : 0;
    };
    // Where the laws nearly agree the ratio is all rounding error, so its errors are judged
    // beside 1.
    return expected_value(p, log_ratio, 1, features_of(p));
  }
}

template <ScalarDistribution P, ScalarDistribution Q>
typename P::real_type numerical_divergence(const P& p, const Q& q) {
  using Real = typename P::real_type;
  const auto& wide_p = widened(p);
  const auto& wide_q = widened(q);
  const auto [first, last] = q.support();
  // Logs, since mass outside q's support makes the divergence infinite even if it underflows.
  const auto before = DiscreteDistribution<Q> ? first - 1 : first;
  if ((p.support().lower < first && is_finite(wide_p.log_cdf(before))) ||
      (p.support().upper > last && is_finite(wide_p.log_sf(last)))) {
    return plus_infinity<Real>();
  }
  const Wide<Real> sum = mean_log_ratio(wide_p, wide_q);
  return is_finite(sum) ? static_cast<Real>(std::max<Wide<Real>>(sum, 0)) : plus_infinity<Real>();
}

}  // namespace detail

/// KL(p ‖ q) = E[log p(X) − log q(X)] for X ~ p, by quadrature or summation. It is +∞ if p has mass
/// where q has none.
template <ScalarDistribution P, ScalarDistribution Q>
  requires(DiscreteDistribution<P> == DiscreteDistribution<Q>)
typename P::real_type kl_divergence(const P& p, const Q& q) {
  return detail::numerical_divergence(p, q);
}

}  // namespace conjugate
