/// \file
/// The posterior of the two hyperparameters of a population. Its mean has the coordinate u, and v
/// is the log of its standard deviation, concentration or shape. The density of v is an integral
/// over u, and a Gaussian rule for that density picks the slices p(u | v) that are kept.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <functional>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/detail/numerics/solvers/maximum.hpp>
#include <conjugate/estimation/detail/hyperprior.hpp>

namespace conjugate::detail {

/// exp(height − (u − centre)²/(2 variance)).
template <std::floating_point Real>
struct GaussianCurve {
  Real height;
  Real centre;
  Real variance;

  Real operator()(Real u) const noexcept {
    return height - (u - centre) / variance * (u - centre) / 2;
  }

  [[nodiscard]] Real log_mass() const noexcept {
    return height + (log_two_pi<Real> + std::log(variance)) / 2;
  }
};

/// The log marginal likelihood of all the groups at one v, as a unimodal function of u.
template <std::floating_point Real>
struct SliceLikelihood {
  std::function<Real(Real)> at;
  std::optional<GaussianCurve<Real>> gaussian{};
  Real width = 0;  // of its peak, where that is known and large
};

template <std::floating_point Real>
struct HierarchicalModel {
  std::string_view context;
  Hyperprior<Real> mean;
  Hyperprior<Real> spread;
  std::function<SliceLikelihood<Real>(Real)> likelihood{};
  Real start = 0;               // a u near the data
  Interval<Real> structure{};   // the v between which the likelihood may have modes
  Real tolerance = Real{1e-9};  // of a probability, by a bound that is rarely approached
};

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

/// The width in u of a population, where that is small.
template <std::floating_point Real>
Real population_width(Link link, Real u, Real v) noexcept {
  if (link == Link::identity) {
    return std::exp(v);
  }
  return std::exp(-v / 2) * (link == Link::log ? 1 : 2 * std::cosh(u / 2));
}

template <std::floating_point Real>
class Hyperposterior {
 public:
  /// The table of v leaves out shares of the mass under e^−depth.
  static constexpr Real depth = 80;

  explicit Hyperposterior(const HierarchicalModel<Real>& model)
      : mean_{model.mean},
        spread_{model.spread},
        tolerance_{model.tolerance},
        density_{[&](Real v) -> Real { return log_density(model, v); }, spread_request(model)} {
    require_accurate(model.context, density_.error(), density_.lost());
    typical_ = density_.quantile({Side::lower, Real{0.5}});
    Real refinement = 1;
    for (slices_ = cut(model, 1, tolerance_); !slices_overlap();
         slices_ = cut(model, refinement, tolerance_)) {
      refinement *= 2;
      refuse_if(refinement > 16, model.context,
                "the mean and the spread are too strongly dependent for the quadrature");
    }
    if (link() != Link::identity) {
      coarse_slices_ = cut(model, refinement, coarse_tolerance());
    }
  }

  [[nodiscard]] const Hyperprior<Real>& mean_prior() const noexcept { return mean_; }
  [[nodiscard]] const Hyperprior<Real>& spread_prior() const noexcept { return spread_; }
  [[nodiscard]] Link link() const noexcept { return mean_.scale().link; }
  [[nodiscard]] Real tolerance() const noexcept { return tolerance_; }
  [[nodiscard]] const TabulatedDensity<Real>& spread_density() const noexcept { return density_; }
  [[nodiscard]] const std::vector<Slice<Real>>& slices() const noexcept { return slices_; }

  /// Comparisons of Betas or Gammas are quadratures themselves, so they get a coarser rule.
  [[nodiscard]] Real coarse_tolerance() const noexcept {
    return tolerance_ * (link() == Link::identity ? 1 : 1000);
  }
  [[nodiscard]] const std::vector<Slice<Real>>& coarse_slices() const noexcept {
    return link() == Link::identity ? slices_ : coarse_slices_;
  }

  /// How much more than a typical one a population at v adds to a variance.
  [[nodiscard]] Real leverage(Real v) const noexcept {
    if (link() == Link::logit) {
      return 1;
    }
    const Real power = link() == Link::identity ? 2 * (v - typical_) : typical_ - v;
    return 1 + std::exp(std::min(power, Real{46}));
  }

  /// The κ of P(X > x) ∝ x^−κ, if the spread has such a tail.
  [[nodiscard]] std::optional<Real> spread_tail_index() const {
    const auto beyond = [&](Real mass) -> Real { return density_.quantile({Side::upper, mass}); };
    const Real nearer = beyond(1e-23) - beyond(1e-19);
    const Real farther = beyond(1e-27) - beyond(1e-23);
    if (is_finite(spread_.support().upper) || !(magnitude(farther - nearer) < farther / 1000)) {
      return std::nullopt;
    }
    return std::log(Real{1e4}) / farther;
  }

  /// The density of u in a sum of some slices, down to e^−`reach` of it.
  [[nodiscard]] TabulatedDensity<Real> pooled(const std::vector<const Slice<Real>*>& slices,
                                              Real reach) const {
    TableRequest<Real> request = mean_.request(reach, 4 * tolerance_);
    std::vector<std::vector<Real>> lists;
    Interval<Real> range{slices[0]->mean, slices[0]->mean};
    for (const Slice<Real>* slice : slices) {
      range = hull(range, {slice->density.lower(), slice->density.upper()});
    }
    for (const Slice<Real>* slice : slices) {
      std::vector<Real>& list = lists.emplace_back(1, range.lower);
      for (const auto& panel : slice->density.panels()) {
        list.push_back(std::clamp(panel.from, range.lower, range.upper));
        list.push_back(std::clamp(panel.to, range.lower, range.upper));
      }
      list.push_back(range.upper);
      sort_distinct(list);
    }
    request.seeds = merge_breakpoints(lists);
    request.lower = {range.lower, 0};
    request.upper = {range.upper, 0};
    return {[&](Real u) -> Real {
              LogSum<Real> sum;
              for (const Slice<Real>* slice : slices) {
                sum.add(std::log(slice->weight) + slice->density.log_pdf(u));
              }
              return sum.value();
            },
            request};
  }

  /// A draw of (u, v). Given v, the density of u is a polynomial interpolant of the nearest slices,
  /// Σ ℓᵢ(v) pᵢ(u). Some ℓ are negative, so the others make a proposal for rejection.
  template <class Source>
  std::array<Real, 2> draw(Source& source) const {
    const Real v = density_.draw(source);
    const std::size_t count = std::min<std::size_t>(6, slices_.size());
    const auto next = std::ranges::lower_bound(slices_, v, {}, &Slice<Real>::v) - slices_.begin();
    const Slice<Real>* const nearer = &slices_[std::min(
        std::max<std::size_t>(static_cast<std::size_t>(next), 3) - 3, slices_.size() - count)];
    const Real inside = std::clamp(v, slices_.front().v, slices_.back().v);
    std::array<Real, 6> basis{};
    Real total = 0;
    for (std::size_t i = 0; i < count; ++i) {
      basis[i] = 1;
      for (std::size_t j = 0; j < count; ++j) {
        basis[i] *= i == j ? 1 : (inside - nearer[j].v) / (nearer[i].v - nearer[j].v);
      }
      total += std::max(basis[i], Real{0});
    }
    for (;;) {
      std::size_t chosen = 0;
      for (Real left = total * source.uniform(); chosen + 1 < count; ++chosen) {
        left -= std::max(basis[chosen], Real{0});
        if (left < 0) {
          break;
        }
      }
      const Real u = nearer[chosen].density.draw(source);
      Real wanted = 0;
      Real proposed = 0;
      for (std::size_t i = 0; i < count; ++i) {
        const Real term = basis[i] * std::exp(nearer[i].density.log_pdf(u));
        wanted += term;
        proposed += std::max(term, Real{0});
      }
      if (source.uniform() * proposed <= wanted) {
        return {u, v};
      }
    }
  }

 private:
  using Model = HierarchicalModel<Real>;

  static void require_accurate(std::string_view context, Real error, Real lost) {
    refuse_if(!(lost < 1e-7), context,
              "too much of the posterior of a hyperparameter lies at the limits of double; give it "
              "a prior that is wider, or has less mass at the extremes");
    refuse_if(!(error < 2e-6), context,
              "rounding leaves the posterior under six digits, as it does when a hyperprior is "
              "extremely narrow or extremely far from the data");
  }

  static TableRequest<Real> spread_request(const Model& model) {
    TableRequest<Real> request = model.spread.request(depth, 2 * model.tolerance);
    for (const Real v : {model.structure.lower - 1, model.structure.upper + 1}) {
      if (std::ranges::none_of(request.seeds,
                               [v](Real seed) -> bool { return magnitude(seed - v) < 1; })) {
        request.seeds.push_back(v);
      }
    }
    return request;
  }

  /// The likelihood times the prior of u, where that is a Gaussian too.
  static std::optional<GaussianCurve<Real>> closed_form(const Hyperprior<Real>& prior,
                                                        const SliceLikelihood<Real>& likelihood) {
    if (!likelihood.gaussian || prior.is_flat()) {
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
  static std::vector<Real> likelihood_seeds(const Model& model,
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
  static TabulatedDensity<Real> tabulate(const Model& model,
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

  static Real log_density(const Model& model, Real v) {
    const Real prior = model.spread.log_density(v);
    if (!is_finite(prior)) {
      return prior;
    }
    const SliceLikelihood<Real> likelihood = model.likelihood(v);
    const std::optional<GaussianCurve<Real>> curve = closed_form(model.mean, likelihood);
    return prior +
           (curve ? curve->log_mass()
                  : tabulate(model, likelihood, 7 - std::log(model.tolerance), 20 * model.tolerance)
                        .log_mass());
  }

  static Slice<Real> slice_at(const Model& model, WeightedPoint<Real> node) {
    constexpr Real reach = 60;
    const SliceLikelihood<Real> likelihood = model.likelihood(node.place);
    if (const std::optional<GaussianCurve<Real>> curve = closed_form(model.mean, likelihood)) {
      const Real stddev = std::sqrt(curve->variance);
      TableRequest<Real> request = model.mean.request(reach, model.tolerance);
      request.seeds = {curve->centre - 12 * stddev, curve->centre + 12 * stddev};
      const GaussianCurve<Real> level{0, curve->centre, curve->variance};
      return {node.place, node.weight, {level, request}, curve->centre, stddev, true};
    }
    TabulatedDensity<Real> density = tabulate(model, likelihood, reach, 2 * model.tolerance);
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

  /// What depends on v changes on the scale of the population's width, or of the posterior itself.
  [[nodiscard]] std::vector<Slice<Real>> cut(const Model& model, Real refinement,
                                             Real tolerance) const {
    const Real coarsest = link() == Link::identity ? Real{0.4} : Real{0.7};
    std::vector<Atom<Real>> atoms;
    for (const auto& piece : density_.pieces()) {
      const auto& panel = density_.panels()[piece.panel];
      const auto resolution = [&](Real v) -> Real {
        return coarsest /
               std::max(Real{1}, coarsest * density_.slope_and_bend(panel, v)[1] / Real{1.25}) /
               refinement;
      };
      const Real finest = std::min(resolution(piece.from), resolution(piece.to));
      const Real parts = std::min((piece.to - piece.from) / finest / 2, Real{200});
      density_.for_each_node(piece, 1 + static_cast<int>(parts), [&](Real v, Real mass) -> void {
        atoms.push_back({v, mass, mass * leverage(v), resolution(v)});
      });
    }
    std::vector<Slice<Real>> slices;
    Real error = 0;
    Real lost = 0;
    for (const WeightedPoint<Real> node : gauss_rule(std::move(atoms), tolerance)) {
      Slice<Real> slice = slice_at(model, node);
      error += node.weight * slice.density.error();
      lost += node.weight * slice.density.lost();
      if (!slice.density.pieces().empty()) {
        slices.push_back(std::move(slice));
      }
    }
    require_accurate(model.context, error, lost);
    return slices;
  }

  /// Whether each slice that matters lies within a standard deviation of the one before.
  [[nodiscard]] bool slices_overlap() const {
    for (std::size_t i = 1; i < slices_.size(); ++i) {
      const Slice<Real>& a = slices_[i - 1];
      const Slice<Real>& b = slices_[i];
      const bool is_gap = density_.log_pdf((a.v + b.v) / 2) + std::log(b.v - a.v) < -16;
      if (!is_gap && std::min(a.weight, b.weight) > 1e4 * tolerance_ &&
          magnitude(a.mean - b.mean) > Real{0.8} * std::max(a.stddev, b.stddev)) {
        return false;
      }
    }
    return true;
  }

  Hyperprior<Real> mean_;
  Hyperprior<Real> spread_;
  Real tolerance_;
  TabulatedDensity<Real> density_;
  Real typical_ = 0;
  std::vector<Slice<Real>> slices_;
  std::vector<Slice<Real>> coarse_slices_;
};

}  // namespace conjugate::detail
