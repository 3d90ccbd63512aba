/// \file
/// A slice of the posterior of the hyperparameters: p(u | v, data), and its normalising constant.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include <conjugate/detail/numerics/solvers/maximum.hpp>
#include <conjugate/estimation/detail/hierarchical_model.hpp>

namespace conjugate::detail {

/// The posterior of u at one node v.
template <std::floating_point Real>
struct Slice {
  Real v;
  Real weight;
  TabulatedDensity<Real> density;
  Real mean;
  Real stddev;
  bool is_gaussian;
};

/// The likelihood times the prior of u, where that is a Gaussian too.
template <std::floating_point Real>
std::optional<GaussianCurve<Real>> gaussian_slice(const Hyperprior<Real>& prior,
                                                  const SliceLikelihood<Real>& likelihood) {
  if (!likelihood.gaussian || prior.is_power()) {
    return likelihood.gaussian;
  }
  const std::optional<Normal<Real>>& normal = prior.normal();
  if (!normal) {
    return std::nullopt;
  }
  const auto [height, centre, variance] = *likelihood.gaussian;
  const Real own_centre = normal->mean() - prior.scale().origin;
  const Real own = normal->variance();
  const Real sum = variance + own;
  const Real misfit = (centre - own_centre) / sum * (centre - own_centre);
  // -ffast-math would multiply first, which may leave the range of `Real`.
  return GaussianCurve<Real>{height - (log_two_pi<Real> + std::log(own) + misfit) / 2,
                             centre * opaque(own / sum) + own_centre * opaque(variance / sum),
                             std::min(own, variance) * opaque(std::max(own, variance) / sum)};
}

/// Seeds at the peak of the likelihood, and on each side where it has fallen by about `fall`.
template <std::floating_point Real>
std::vector<Real> likelihood_seeds(const HierarchicalModel<Real>& model,
                                   const SliceLikelihood<Real>& likelihood, Real fall) {
  if (const std::optional<GaussianCurve<Real>>& curve = likelihood.gaussian) {
    const Real reach = std::sqrt(2 * fall * curve->variance);
    return {curve->centre - reach, curve->centre, curve->centre + reach};
  }
  if (likelihood.width > 4) {
    const Real reach = std::sqrt(2 * fall) * likelihood.width;
    return {model.start - reach, model.start, model.start + reach};
  }
  const auto shifted = [&](Real step) -> Real { return likelihood.at(model.start + step); };
  const Peak<Real> peak = find_peak(shifted, Real{64}, Real{4});
  if (!peak.is_found) {
    return {model.start - 4, model.start + 4};
  }
  const Real step = std::min(peak.width / 2, Real{1});
  const Real bend = 2 * peak.height - shifted(peak.place - step) - shifted(peak.place + step);
  const Real reach = step * std::sqrt(2 * fall / std::max(bend, step * step * fall / 16));
  const Real centre = model.start + peak.place;
  return {centre - reach, centre, centre + reach};
}

/// Between two seeds the likelihood and the prior are each nearly monotone. That bounds their
/// product, and the outer seeds are dropped as far as it is negligible.
template <std::floating_point Real>
TabulatedDensity<Real> tabulate_slice(const HierarchicalModel<Real>& model,
                                      const SliceLikelihood<Real>& likelihood, Real reach,
                                      Real tolerance) {
  TableRequest<Real> request = model.mean.request(reach, tolerance);
  std::vector<Real>& seeds = request.seeds;
  const std::vector<Real> own = likelihood_seeds(model, likelihood, reach + 25);
  // The likelihood's seeds go beyond the prior's only if it can pull the posterior there.
  const Interval<Real> span = seeds.size() < 2 ? Interval<Real>{own.front(), own.back()}
                                               : Interval<Real>{seeds.front(), seeds.back()};
  const Real middle = own[own.size() / 2];
  const Real nearest = std::clamp(middle, span.lower, span.upper);
  const bool pulls = nearest != middle && likelihood.at(middle) > likelihood.at(nearest) + 5;
  for (const Real seed : own) {
    seeds.push_back(pulls ? seed : std::clamp(seed, span.lower, span.upper));
  }
  for (Real& seed : seeds) {
    seed = std::clamp(seed, request.lower.place, request.upper.place);
  }
  sort_distinct(seeds);
  std::vector<Real> fits;
  std::vector<Real> priors;
  Real best = -plus_infinity<Real>();
  for (std::size_t i = 0; i < seeds.size(); ++i) {
    fits.push_back(likelihood.at(seeds[i]));
    priors.push_back(model.mean.log_density(seeds[i]));
    const bool is_inner = seeds[i] > request.lower.place && seeds[i] < request.upper.place;
    best = is_inner ? std::max(best, fits[i] + priors[i]) : best;
  }
  const auto is_negligible = [&](std::size_t i) -> bool {
    return std::max(fits[i], fits[i + 1]) + std::max(priors[i], priors[i + 1]) < best - reach - 8;
  };
  std::size_t first = 0;
  std::size_t last = seeds.size() - 1;
  for (; first + 1 < last && is_negligible(first); ++first) {
  }
  for (; first + 1 < last && is_negligible(last - 1); --last) {
  }
  seeds = std::vector<Real>(&seeds[first], &seeds[last] + 1);
  return {[&](Real u) -> Real { return likelihood.at(u) + model.mean.log_density(u); }, request};
}

/// log p(data, v), the integral over u.
template <std::floating_point Real>
Real log_spread_density(const HierarchicalModel<Real>& model, Real v) {
  const Real prior = model.spread.log_density(v);
  if (!is_finite(prior)) {
    return prior;
  }
  const SliceLikelihood<Real> likelihood = model.likelihood(v);
  const std::optional<GaussianCurve<Real>> curve = gaussian_slice(model.mean, likelihood);
  return prior + (curve ? curve->log_mass()
                        : tabulate_slice(model, likelihood, 7 - std::log(model.tolerance),
                                         20 * model.tolerance)
                              .log_mass());
}

template <std::floating_point Real>
Slice<Real> slice_at(const HierarchicalModel<Real>& model, WeightedPoint<Real> node) {
  constexpr Real reach = 60;
  const SliceLikelihood<Real> likelihood = model.likelihood(node.place);
  if (const std::optional<GaussianCurve<Real>> curve = gaussian_slice(model.mean, likelihood)) {
    const Real stddev = std::sqrt(curve->variance);
    TableRequest<Real> request = model.mean.request(reach, model.tolerance);
    request.seeds = {curve->centre - 12 * stddev, curve->centre + 12 * stddev};
    const GaussianCurve<Real> level{0, curve->centre, curve->variance};
    return {node.place, node.weight, {level, request}, curve->centre, stddev, true};
  }
  TabulatedDensity<Real> density = tabulate_slice(model, likelihood, reach, 2 * model.tolerance);
  Real mean = 0;
  Real variance = 0;
  Real total = 0;
  for (const auto& piece : density.pieces()) {
    density.for_each_node(piece, 1, [&](Real u, Real mass) -> void {
      total += mass;
      const Real gap = u - mean;
      mean += total > 0 ? gap * (mass / total) : 0;
      variance += mass * gap * (u - mean);
    });
  }
  return {node.place, node.weight, std::move(density), mean, std::sqrt(variance), false};
}

}  // namespace conjugate::detail
