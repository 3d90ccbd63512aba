/// \file
/// The log marginal likelihood of many groups under one Beta or Gamma, less the maxima of their
/// kernels. It is a few sums that each depend on one parameter, so they are tabulated. They cancel,
/// though: large ones are taken in `long double`, and the largest are added group by group.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <functional>
#include <map>
#include <memory>
#include <utility>

#include <conjugate/detail/numerics/quadrature/tabulated_sum.hpp>
#include <conjugate/detail/numerics/special/marginal_likelihood.hpp>
#include <conjugate/estimation/detail/hyperposterior.hpp>

namespace conjugate::detail {

/// How many groups have each pair of exponents.
template <std::floating_point Real>
using ExponentCounts = std::map<std::pair<Real, Real>, Real>;

/// −log B(a, k).
template <std::floating_point Real>
Real log_inverse_beta(Real a, Real k) {
  return log_rising_factorial(std::max(a, k), std::min(a, k)) - log_gamma(std::min(a, k));
}

/// The total weight at each positive place. `term(first, second)` gives a group's place and weight.
template <std::floating_point Real, class Term>
std::map<Real, Real> histogram_of(const ExponentCounts<Real>& groups, Term term) {
  std::map<Real, Real> weights;
  for (const auto& [exponents, count] : groups) {
    if (const WeightedPoint<Real> own = term(exponents.first, exponents.second); own.place > 0) {
      weights[own.place] += count * own.weight;
    }
  }
  return weights;
}

/// For k successes and f failures, Σ log B(α + β, k + f) − log B(α, k) − log B(β, f) + constant.
template <std::floating_point Real, std::floating_point Sum>
class BetaSums {
 public:
  explicit BetaSums(const ExponentCounts<Real>& groups)
      : successes_{log_inverse_beta<Sum>,
                   histogram_of(groups, [](Real k, Real /*f*/) -> Point { return {k, 1}; })},
        failures_{log_inverse_beta<Sum>,
                  histogram_of(groups, [](Real /*k*/, Real f) -> Point { return {f, 1}; })},
        trials_{log_inverse_beta<Sum>,
                histogram_of(groups, [](Real k, Real f) -> Point { return {k + f, 1}; })} {}

  Sum operator()(Sum u, Sum v) {
    const Sum log_beta = v - softplus(u);
    return successes_(log_beta + u) + failures_(log_beta) - trials_(v);
  }

  /// One group's term, in which nothing cancels.
  static Real exact(Real u, Real v, Real k, Real f) {
    using Cell = PolyaCell<Real>;
    return log_polya_ratio(
        std::array{Cell{std::exp(v - softplus(-u)), k}, Cell{std::exp(v - softplus(u)), f}});
  }

 private:
  using Point = WeightedPoint<Real>;
  TabulatedSum<Sum> successes_;
  TabulatedSum<Sum> failures_;
  TabulatedSum<Sum> trials_;
};

/// For k events in an exposure t, under the shape a and the rate b,
///     −Σ log B(a, k) + a log(1 + t/b) + k log(1 + b/t) + constant.
template <std::floating_point Real, std::floating_point Sum>
class GammaSums {
 public:
  explicit GammaSums(const ExponentCounts<Real>& groups)
      : counts_{log_inverse_beta<Sum>,
                histogram_of(groups, [](Real k, Real /*t*/) -> Point { return {k, 1}; })},
        exposures_{[](Sum b, Sum t) -> Sum { return log1p_ratio(t, b); },
                   histogram_of(groups, [](Real /*k*/, Real t) -> Point { return {t, 1}; })},
        events_{[](Sum b, Sum t) -> Sum { return log1p_ratio(b, t); },
                histogram_of(groups, [](Real k, Real t) -> Point { return {t, k}; })} {
    for (const auto& [exponents, count] : groups) {
      unexposed_ += exponents.second == 0 ? count * exponents.first : 0;
    }
  }

  Sum operator()(Sum u, Sum v) {
    return counts_(v) - std::exp(v) * exposures_(v - u) - events_(v - u) - unexposed_ * (v - u);
  }

  static Real exact(Real u, Real v, Real k, Real t) {
    return t > 0 ? log_gamma_marginal_ratio<Real>(std::exp(v), std::exp(v - u), k, t)
                 : log_gamma_marginal<Real>(std::exp(v), std::exp(v - u), k, t);
  }

 private:
  using Point = WeightedPoint<Real>;
  TabulatedSum<Sum> counts_;
  TabulatedSum<Sum> exposures_;
  TabulatedSum<Sum> events_;
  Sum unexposed_ = 0;
};

/// `total` is the trials or the events. The constant is found at (`reference`, 0), where the
/// population is wide enough for every group.
template <template <class, class> class Sums, std::floating_point Real>
std::function<SliceLikelihood<Real>(Real)> count_likelihood(ExponentCounts<Real> groups, Real total,
                                                            Real reference) {
  using Surface = std::function<Real(Real, Real)>;
  Real size = 0;
  for (const auto& [exponents, count] : groups) {
    size += count;
  }
  const Surface exact = [groups](Real u, Real v) -> Real {
    DoubleDouble<Real> sum;
    for (const auto& [exponents, count] : groups) {
      sum += count * Sums<Real, Real>::exact(u, v, exponents.first, exponents.second);
    }
    return sum.value();
  };
  const Real at_reference = exact(reference, 0);
  const auto tabulated = [&]<class Sum>(Sum /*precision*/) -> Surface {
    const auto sums = std::make_shared<Sums<Real, Sum>>(groups);
    return [sums, constant = at_reference - (*sums)(reference, 0)](Real u, Real v) -> Real {
      return static_cast<Real>((*sums)(u, v) + constant);
    };
  };
  constexpr Real plain_limit = 1e5;
  const Surface plain = tabulated(Real{});
  const Surface precise = total > plain_limit ? tabulated(0.0L) : plain;
  return [plain, precise, exact, total, size](Real v) -> SliceLikelihood<Real> {
    const Real cancelled = std::min(total, size * std::exp(v));
    if (cancelled <= plain_limit) {
      return {[&plain, v](Real u) -> Real { return plain(u, v); }};
    }
    return {[&precise, &exact, v,
             noise = static_cast<Real>(cancelled * epsilon<long double>)](Real u) -> Real {
      const Real value = precise(u, v);
      return noise < 2e-8 + 1e-14 * magnitude(value) ? value : exact(u, v);
    }};
  };
}

}  // namespace conjugate::detail
