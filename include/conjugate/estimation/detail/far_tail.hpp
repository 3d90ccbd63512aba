/// \file
/// A tail of a positive hyperparameter x may be too light for any table, and still decide a moment.
/// Far out the posterior is the prior times x^−decay, so the prior tells.
#pragma once

#include <algorithm>
#include <concepts>
#include <functional>

#include <conjugate/distributions/detail/mixture/left_out_tails.hpp>
#include <conjugate/estimation/detail/hyperprior.hpp>

namespace conjugate::detail {

/// What the far tail does to E x^order. The functions are of log x, whose posterior is centred near
/// `centre`.
template <std::floating_point Real>
Convergence far_tail(const Hyperprior<Real>& prior, Real centre, Real decay, Real order,
                     const Exactly<std::function<Real(Real)>>& log_posterior) {
  const auto log_integrand = [&](Real step) -> Real {
    return prior.log_density(centre + step) + (order - decay) * step;
  };
  const Real nearer = log_integrand(200) - log_integrand(100);
  const Real farther = log_integrand(300) - log_integrand(200);
  if (!is_finite(prior.support().upper) && is_finite(nearer + farther) &&
      farther > std::max(nearer, Real{0}) - Real{1e-6}) {
    return Convergence::infinite;  // it does not fall, nor is it concave
  }
  constexpr Real stride = 8;
  Real peak = 0;
  Real highest = log_integrand(0);
  for (int i = 1; i <= 44; ++i) {
    const Real value = log_integrand(stride * static_cast<Real>(i));
    peak = value > highest ? stride * static_cast<Real>(i) : peak;
    highest = std::max(highest, value);
  }
  // The tables leave out about e⁻⁶⁰ of the mass, and a millionth is e⁻¹⁴.
  if (order * peak < 46 || highest < log_integrand(0) + 30) {
    return Convergence::finite;
  }
  for (int i = 1; stride * static_cast<Real>(i) <= peak; ++i) {
    const Real step = stride * static_cast<Real>(i);
    if (centre + step > prior.limits().upper) {
      return Convergence::unknown;
    }
    if (const Real own = log_posterior(centre + step); own < -60 && own + order * step > -14) {
      return Convergence::unknown;
    }
  }
  return Convergence::finite;
}

}  // namespace conjugate::detail
