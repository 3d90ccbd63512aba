/// \file
/// The probability that each of some independent posteriors is the greatest: ∫ fᵢ Π Fⱼ over j ≠ i.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <functional>
#include <initializer_list>
#include <iterator>
#include <numeric>
#include <ranges>
#include <utility>
#include <vector>

#include <conjugate/comparisons/prob_greater.hpp>
#include <conjugate/detail/numerics/quadrature/running_integral.hpp>
#include <conjugate/distributions/detail/mixture_weights.hpp>

namespace conjugate {
namespace detail {

/// All the integrals share their nodes. On any panel they must add up to the rise of Π Fⱼ, and each
/// density to the rise of its own Fᵢ. A panel is halved until they do, so no peak can be missed.
template <std::floating_point Real>
class Race {
 public:
  explicit Race(std::vector<AnyDistribution<Real>> arms)
      : arms_{std::move(arms)}, wins_(arms_.size()) {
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
      cover(ray, ray.stops(Marks<Real>(1, {likely.lower, likely.upper})));
    }
  }

  [[nodiscard]] const std::vector<Real>& wins() const noexcept { return wins_; }

 private:
  static constexpr Real negligible = static_cast<Real>(2e-15);

  /// The cdfs at one place.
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

  /// An arm that lies wholly below the place is not read.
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

  void cover(const Ray<Real>& ray, std::vector<Distance<Real>> stops) {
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
      const bool last_chance = halvings > 2000 || span.width < 4 * epsilon<Real>;
      const bool lopsided =
          std::min(mass_between(inner, middle), mass_between(middle, outer)) < negligible;
      if ((last_chance || !lopsided) && add_panel(ray, inner, middle, outer, last_chance)) {
        pending.pop_back();
      } else {
        pending.insert(pending.end() - 1, std::move(middle));
        ++halvings;
      }
    }
  }

  /// Whether the rule was good enough, or had to do. Within a panel the cdfs are running integrals
  /// of the densities, which cost far less than tails.
  bool add_panel(const Ray<Real>& ray, const Edge& inner, const Edge& middle, const Edge& outer,
                 bool last_chance) {
    using Values = typename RunningIntegral<Real>::Values;
    static const RunningIntegral<Real> rule;
    const Span<Real> span{inner.distance, outer.distance};
    const Edge& bottom = ray.sign > 0 ? inner : outer;
    const Edge& top = ray.sign > 0 ? outer : inner;
    std::vector<Place<Real>> places;
    for (const Real node : rule.nodes) {
      places.push_back(ray.at(span.at(ray.sign > 0 ? node : 1 - node)));
    }
    std::vector<Values> hazards(arms_.size());  // f/F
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
        hazards[i][k] = density[k] / cdf;
        all[k] *= cdf;
      }
      // An error halfway mostly averages out of the result.
      const Real miss =
          magnitude(start + rule.whole(density) - std::exp(top.log_cdfs[i])) +
          magnitude(start + rule.first_half(density) - std::exp(middle.log_cdfs[i])) / 64;
      error = std::max(error, miss * std::exp(top.log_all - top.log_cdfs[i]));
    }
    std::vector<Real> wins;
    for (Values& hazard : hazards) {
      std::ranges::transform(hazard, all, hazard.begin(), std::multiplies{});
      wins.push_back(rule.whole(hazard));
    }
    const Real mass = mass_between(inner, outer);
    const Real total = std::accumulate(wins.begin(), wins.end(), Real{0});
    error = std::max(magnitude(total - mass), error);
    if (!last_chance && !(error < Real{2e-13} + mass * rounding_share(ray, span))) {
      return false;
    }
    for (std::size_t i = 0; i < arms_.size() && in_normal_range(total); ++i) {
      wins_[i] += wins[i] * (mass / total);
    }
    return true;
  }

  /// How much of a panel one rounding of x crosses. An outline corrects for it near an end.
  static Real rounding_share(const Ray<Real>& ray, const Span<Real>& span) noexcept {
    const Real grain = 1 + magnitude(ray.anchor.high) / span.outer.value.high;
    return 8 * epsilon<Real> * (grain < 1024 ? grain : 1024) / span.width;
  }

  std::vector<AnyDistribution<Real>> arms_;
  std::vector<Real> wins_;
};

}  // namespace detail

/// One probability for each posterior, in order. They add up to 1.
template <std::ranges::input_range Range, Comparable D = detail::Element<Range>>
[[nodiscard]] std::vector<detail::RealOf<D>> prob_best(Range&& posteriors) {
  using Real = detail::RealOf<D>;
  std::vector<D> laws;
  std::ranges::copy(posteriors, std::back_inserter(laws));
  if (laws.empty()) {
    Status{"there must be at least one posterior"}.require("prob_best");
  }
  if (laws.size() <= 2) {
    return laws.size() == 1
               ? std::vector<Real>{1}
               : std::vector{prob_greater(laws[0], laws[1]), prob_greater(laws[1], laws[0])};
  }
  using AnyDistribution = detail::AnyDistribution<detail::Wide<Real>>;
  const detail::Race<detail::Wide<Real>> race{
      std::vector<AnyDistribution>(laws.begin(), laws.end())};
  return detail::Shares<Real>::from_weights("prob_best", "probability", race.wins()).values;
}

template <Comparable D>
[[nodiscard]] std::vector<detail::RealOf<D>> prob_best(std::initializer_list<D> posteriors) {
  return prob_best(std::views::all(posteriors));
}

}  // namespace conjugate
