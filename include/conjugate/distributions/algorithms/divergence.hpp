/// \file
/// The Kullback–Leibler divergence between any two distributions. A family with a closed form has
/// its own overload, in its own header.
#pragma once

#include <algorithm>
#include <concepts>

#include <conjugate/distributions/algorithms/expectation.hpp>
#include <conjugate/distributions/concepts.hpp>
#include <conjugate/distributions/detail/discrete.hpp>

namespace conjugate {
namespace detail {

/// E[f(log p(X) − log q(X))] for X ~ p, with errors measured relative to `unit`.
template <ScalarDistribution P, ScalarDistribution Q,
          std::floating_point Real = typename P::real_type>
Real average_of_log_ratio(const P& p, const Q& q, Exactly<Real> (*f)(Exactly<Real>),
                          [[maybe_unused]] Exactly<Real> unit) {
  if constexpr (SmoothCountDistribution<P> && SmoothCountDistribution<Q> &&
                std::same_as<Real, typename Q::real_type>) {
    return average_of_log_masses("kl_divergence", p, q,
                                 [f](Real own, Real other) -> Real { return f(own - other); });
  } else {
    const auto term = [&](typename P::value_type x) -> Real {
      const Real own = p.log_pdf(x);
      return is_finite(own) ? f(own - static_cast<Real>(q.log_pdf(x))) : 0;
    };
    OptionsFor<P> options = log_density_options(p);
    options.unit = unit;
    return expected_value(p, term, options);
  }
}

/// r − 1 − log r, for r = q/p. The clamp bounds it where p has negligible mass.
template <std::floating_point Real>
Real second_order_term(Real log_ratio) noexcept {
  const Real log_r = std::clamp(-log_ratio, Real{-30}, Real{30});
  return deviance(Real{1}, std::exp(log_r), -std::expm1(log_r));
}

/// Where p and q nearly agree, the log ratio has either sign and its mean cancels. Then
/// KL = E[r − 1 − log r] + Q(outside the support of p), whose terms are all positive, has more
/// digits. That form misses any mass of q far from p's, so it is used only if the two agree.
template <ScalarDistribution P, ScalarDistribution Q,
          std::floating_point Real = typename P::real_type>
Real mean_log_ratio(const P& p, const Q& q) {
  const Real plain = average_of_log_ratio(p, q, [](Real x) -> Real { return x; }, 1);
  if (!is_finite(plain) || plain > Real{1e-4F}) {
    return plain;
  }
  const auto [first, last] = p.support();
  const auto outside =
      static_cast<Real>(q.cdf(DiscreteDistribution<P> ? first - 1 : first) + q.sf(last));
  const Real positive =
      outside + average_of_log_ratio(p, q, second_order_term<Real>, 64 * epsilon<Real>);
  return magnitude(positive - plain) < 256 * epsilon<Real> ? positive : plain;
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
  const auto log_ratio_at = [&](Wide<Real> x) -> Wide<Real> {
    return wide_p.log_pdf(x) - wide_q.log_pdf(x);
  };
  Wide<Real> sum = mean_log_ratio(wide_p, wide_q);
  sum += is_finite(sum) ? far_tail_terms("kl_divergence", wide_p, log_ratio_at) : 0;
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
