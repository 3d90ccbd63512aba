/// \file
/// What Beta and Gamma populations share. The log marginal likelihood of many groups, less the
/// maxima of their kernels, is a few sums that each depend on one parameter, so they are tabulated.
/// They cancel, though: large ones are taken in `long double`, and the largest are added group by
/// group.
#pragma once

#include <algorithm>
#include <concepts>
#include <functional>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include <conjugate/detail/numerics/quadrature/tabulated_sum.hpp>
#include <conjugate/detail/numerics/special/marginal_likelihood.hpp>
#include <conjugate/estimation/detail/population.hpp>
#include <conjugate/kernels/gamma.hpp>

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

/// The model of a Beta or Gamma population, but for the name of its spread and its `start`.
template <template <class, class> class Sums, std::floating_point Real>
HierarchicalModel<Real> count_model(Link link, Hyperpriors<Real> priors,
                                    ExponentCounts<Real> groups, Real total, Real reference) {
  priors.first.assign(hierarchical_context, "mean", {link}, 300);
  return {.context = hierarchical_context,
          .mean = std::move(priors.first),
          .spread = std::move(priors.second),
          .likelihood = count_likelihood<Sums>(std::move(groups), total, reference),
          .spread_modes = {-1, std::log1p(total)}};
}

/// The total events and size of the groups, in which none counts as larger than the median one that
/// has events. One vast group would otherwise set a default prior that rules out the others.
template <std::floating_point Real>
GammaFactor<Real> evenly_pooled(const std::vector<GammaFactor<Real>>& groups) {
  std::vector<Real> sizes;
  for (const auto& [events, size] : groups) {
    if (events > 0 && size > 0) {
      sizes.push_back(size);
    }
  }
  std::ranges::sort(sizes);
  GammaFactor<Real> all{0, 0};
  for (const auto& [events, size] : groups) {
    const Real kept = sizes.empty() ? size : std::min(size, sizes[(sizes.size() - 1) / 2]);
    all.count += kept < size ? events * (kept / size) : events;
    all.exposure += kept;
  }
  return all;
}

}  // namespace conjugate::detail
