/// \file
/// The probability that arm i is the greatest, for all i at once:
///     ∫ fᵢ(x) Π Fⱼ(x) dx, with the product over j ≠ i.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <numeric>
#include <ranges>
#include <utility>
#include <vector>

#include <conjugate/detail/numerics/quadrature/ray_integral.hpp>
#include <conjugate/detail/numerics/quadrature/running_integral.hpp>
#include <conjugate/distributions/detail/any_distribution.hpp>

namespace conjugate::detail {

/// Adaptive quadrature with shared nodes. On each panel the integrals must add up to the increase
/// in Π Fⱼ, and each density must integrate to the increase in its own Fᵢ. A panel is bisected
/// until they do, so no mode can be missed.
template <std::floating_point Real>
class ProbBestIntegral {
 public:
  explicit ProbBestIntegral(std::vector<AnyDistribution<Real>> arms)
      : arms_{std::move(arms)}, probabilities_(arms_.size()) {
    const Interval<Real> range = range_of_best(0);
    const Interval<Real> likely = range_of_best(AnyDistribution<Real>::tails[1]);
    std::vector<Real> ends{range.lower};
    for (const AnyDistribution<Real>& arm : arms_) {
      arm.require_resolved("prob_best");
      ends.push_back(std::max(arm.support().upper, range.lower));
    }
    std::erase_if(ends, [](Real x) -> bool { return !is_finite(x); });
    if (ends.empty()) {
      ends.push_back(
          std::ranges::max(arms_ | std::views::transform(&AnyDistribution<Real>::centre)));
    }
    sort_distinct(ends);
    const std::vector<DoubleDouble<Real>> anchors(ends.begin(), ends.end());
    for (const Ray<Real>& ray : rays_from(anchors, range.lower, range.upper)) {
      integrate(ray, ray.stops(Marks<Real>(1, {likely.lower, likely.upper})));
    }
  }

  [[nodiscard]] const std::vector<Real>& probabilities() const noexcept { return probabilities_; }

 private:
  static constexpr Real negligible = static_cast<Real>(2e-15);

  /// The log cdfs at one end of a panel.
  struct Edge {
    Distance<Real> distance;
    std::vector<Real> log_cdfs;
    Real log_all = 0;
  };

  static Real mass_between(const Edge& a, const Edge& b) noexcept {
    return magnitude(std::exp(a.log_all) - std::exp(b.log_all));
  }

  [[nodiscard]] Interval<Real> range_of_best(Real tail) const {
    Interval<Real> range = arms_.front().within(tail);
    for (const AnyDistribution<Real>& arm : arms_) {
      range = {std::max(range.lower, arm.within(tail).lower),
               std::max(range.upper, arm.within(tail).upper)};
    }
    return range;
  }

  /// The cdf of an arm that lies wholly below the point is 1, and is not evaluated.
  [[nodiscard]] Edge edge(const Ray<Real>& ray, const Distance<Real>& distance) const {
    const Place<Real> place = ray.at(distance);
    const Real x = place.is_far() ? ray.sign * Place<Real>::edge : place.above(0).high;
    Edge edge{distance, std::vector<Real>(arms_.size())};
    for (std::size_t i = 0; i < arms_.size(); ++i) {
      if (x <= arms_[i].within(AnyDistribution<Real>::tails[1]).upper) {
        edge.log_all += edge.log_cdfs[i] = arms_[i].at(place, Quantity::lower_tail);
      }
    }
    return edge;
  }

  void integrate(const Ray<Real>& ray, std::vector<Distance<Real>> stops) {
    stops.insert(stops.begin(), Distance<Real>::from_log(-1e10));
    if (!ray.reach) {
      stops.push_back(Distance<Real>::from_log(1e10));
    }
    std::vector<Edge> pending;
    pending.reserve(stops.size());
    for (const Distance<Real>& stop : stops) {
      pending.push_back(edge(ray, stop));
    }
    for (int halvings = 0; pending.size() > 1;) {
      const Edge& inner = pending[pending.size() - 2];
      const Edge& outer = pending.back();
      if (mass_between(inner, outer) < negligible) {
        pending.pop_back();
        continue;
      }
      const Span<Real> span{inner.distance, outer.distance};
      Edge middle = edge(ray, span.at(Real{0.5}));
      const bool is_final = halvings > 2000 || span.width < 4 * epsilon<Real>;
      const bool is_one_sided =
          std::min(mass_between(inner, middle), mass_between(middle, outer)) < negligible;
      if ((is_final || !is_one_sided) && add_panel(ray, inner, middle, outer, is_final)) {
        pending.pop_back();
      } else {
        pending.insert(pending.end() - 1, std::move(middle));
        ++halvings;
      }
    }
  }

  /// Returns whether the panel was accepted, as a final one always is. Within it the cdfs are
  /// running integrals of the densities, which cost far less than tail probabilities.
  bool add_panel(const Ray<Real>& ray, const Edge& inner, const Edge& middle, const Edge& outer,
                 bool is_final) {
    using Values = typename RunningIntegral<Real>::Values;
    static const RunningIntegral<Real> rule;
    const Span<Real> span{inner.distance, outer.distance};
    const Edge& bottom = ray.sign > 0 ? inner : outer;
    const Edge& top = ray.sign > 0 ? outer : inner;
    std::vector<Place<Real>> places;
    for (const Real node : rule.nodes) {
      places.push_back(ray.at(span.at(ray.sign > 0 ? node : 1 - node)));
    }
    std::vector<Values> reverse_hazards(arms_.size());  // f/F
    Values all;
    all.fill(1);
    Real error = 0;
    for (std::size_t i = 0; i < arms_.size(); ++i) {
      if (bottom.log_cdfs[i] == 0) {
        continue;
      }
      Values density;
      std::ranges::transform(places, density.begin(), [&](const Place<Real>& place) -> Real {
        return span.width * std::exp(arms_[i].at(place, Quantity::density) + place.distance.log);
      });
      const Real start = std::exp(bottom.log_cdfs[i]);
      for (std::size_t k = 0; k < all.size(); ++k) {
        const Real cdf = std::max(start + rule.up_to(k, density), Real{1e-100});
        reverse_hazards[i][k] = density[k] / cdf;
        all[k] *= cdf;
      }
      // An error at the midpoint mostly cancels in the result.
      const Real miss =
          magnitude(start + rule.whole(density) - std::exp(top.log_cdfs[i])) +
          magnitude(start + rule.first_half(density) - std::exp(middle.log_cdfs[i])) / 64;
      error = std::max(error, miss * std::exp(top.log_all - top.log_cdfs[i]));
    }
    std::vector<Real> probabilities;
    for (Values& hazard : reverse_hazards) {
      std::ranges::transform(hazard, all, hazard.begin(), std::multiplies{});
      probabilities.push_back(rule.whole(hazard));
    }
    const Real mass = mass_between(inner, outer);
    const Real total = std::accumulate(probabilities.begin(), probabilities.end(), Real{0});
    error = std::max(magnitude(total - mass), error);
    if (!is_final && !(error < Real{2e-13} + mass * rounding_share(ray, span))) {
      return false;
    }
    for (std::size_t i = 0; i < arms_.size() && in_normal_range(total); ++i) {
      probabilities_[i] += probabilities[i] * (mass / total);
    }
    return true;
  }

  /// The fraction of a panel that one rounding of x spans. Near an end of its support,
  /// `AnyDistribution` corrects for that.
  static Real rounding_share(const Ray<Real>& ray, const Span<Real>& span) noexcept {
    const Real grain = 1 + magnitude(ray.anchor.high) / span.outer.value.high;
    return 8 * epsilon<Real> * (grain < 1024 ? grain : 1024) / span.width;
  }

  std::vector<AnyDistribution<Real>> arms_;
  std::vector<Real> probabilities_;
};

}  // namespace conjugate::detail
