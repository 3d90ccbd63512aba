/// \file
/// What one observation adds to the size of a prior.
#pragma once

#include <concepts>

#include <conjugate/core/summary.hpp>
#include <conjugate/kernels/normal_mean.hpp>
#include <conjugate/likelihoods/detail/rates.hpp>
#include <conjugate/likelihoods/discrete/poisson.hpp>

namespace conjugate::detail {

template <class L>
concept CountsEvents = std::same_as<L, likelihood::Poisson>;

/// A likelihood of a rate whose every complete observation adds the same to a Gamma's shape.
template <class L>
concept MeasuresRate = std::derived_from<L, RateLikelihood>;

/// 1 for a lifetime, and ½ for a normal value about a known mean.
template <std::floating_point Real, MeasuresRate L>
Real shape_per_observation(const L& likelihood) {
  return summarize<Real>(likelihood, likelihood.distribution(Real{1}).quantile(0.5))
      .kernel()
      .count();
}

/// A likelihood of a normal mean, with a known variance.
template <class L>
concept MeasuresMean = std::same_as<KernelOf<L, double>, NormalMeanKernel<double>>;

template <std::floating_point Real, MeasuresMean L>
Real precision_per_observation(const L& likelihood) {
  return summarize<Real>(likelihood, Real{1}).kernel().precision();
}

}  // namespace conjugate::detail
