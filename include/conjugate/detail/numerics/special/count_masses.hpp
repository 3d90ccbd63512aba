/// \file
/// The log masses of the distributions on counts, in forms that do not cancel, and their short
/// sums. A count may be any real number from 0 up, which lets a long sum be taken as an integral.
#pragma once

#include <array>
#include <concepts>
#include <optional>

#include <conjugate/detail/numerics/special/deviance.hpp>
#include <conjugate/detail/numerics/special/marginal_likelihood.hpp>
#include <conjugate/detail/numerics/special/stirling.hpp>
#include <conjugate/detail/numerics/special/tail.hpp>
#include <conjugate/detail/support/double_double.hpp>

namespace conjugate::detail {

/// log(e^−μ μᵏ/k!).
template <std::floating_point Real>
Real poisson_log_mass(DoubleDouble<Real> k, Exactly<DoubleDouble<Real>> mean) {
  return 0 - factorial_remainder(k.high) - deviance(k.high, mean.value(), (k - mean).high);
}

/// Two Poisson counts, given their sum.
template <std::floating_point Real>
Real binomial_log_mass(DoubleDouble<Real> successes, DoubleDouble<Real> failures, Real p) {
  if (successes.high == 0) {
    return failures.high == 0 ? 0 : failures.high * std::log1p(-p);
  }
  if (failures.high == 0) {
    return successes.high * std::log(p);
  }
  const DoubleDouble<Real> trials = successes + failures;
  return factorial_remainder(trials.high) + poisson_log_mass(successes, trials * p) +
         poisson_log_mass(failures, trials * DoubleDouble<Real>::sum(1, -p));
}

template <std::floating_point Real>
Real gamma_poisson_log_mass(DoubleDouble<Real> k, Real shape, Real rate) {
  return log_gamma_marginal_ratio(shape, rate, k, 1) - factorial_remainder(k.high);
}

template <std::floating_point Real>
Real beta_binomial_log_mass(DoubleDouble<Real> successes, DoubleDouble<Real> failures, Real alpha,
                            Real beta) {
  const Real ways = factorial_remainder(successes.high + failures.high) -
                    factorial_remainder(successes.high) - factorial_remainder(failures.high);
  return ways + log_polya_ratio(
                    std::array{PolyaCell<Real>{alpha, successes}, PolyaCell<Real>{beta, failures}});
}

/// The tail at k of a distribution on 0 to `last`, where `ratio(j)` is mass(j + 1)/mass(j). It is
/// nothing if the distribution is long, or if its masses span too wide a range.
template <std::floating_point Real, std::invocable<Real> Ratio>
std::optional<Tail<Real>> short_sum_tail(Real k, Real last, Ratio ratio) {
  if (last > 100) {
    return std::nullopt;
  }
  DoubleDouble<Real> mass = 1;
  DoubleDouble<Real> lower = mass;
  DoubleDouble<Real> upper;
  for (int j = 0; j < static_cast<int>(last); ++j) {
    mass = mass * ratio(static_cast<Real>(j));
    if (!(mass.high > Real{1e-140} && mass.high < Real{1e140})) {
      return std::nullopt;
    }
    (static_cast<Real>(j) < k ? lower : upper) += mass;
  }
  const DoubleDouble<Real> total = lower + upper;
  return smaller_tail((lower / total).high, (upper / total).high);
}

}  // namespace conjugate::detail
