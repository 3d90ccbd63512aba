/// \file
/// The probability that arm i is the greatest, for all i at once:
///     ∫ fᵢ(x) Π Fⱼ(x) dx, with the product over j ≠ i.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <numeric>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/comparisons/detail/range_of_greatest.hpp>
#include <conjugate/detail/numerics/quadrature/ray_integral.hpp>
#include <conjugate/detail/numerics/quadrature/running_integral.hpp>
#include <conjugate/distributions/detail/any_distribution.hpp>

namespace conjugate::detail {

/// Adaptive quadrature with shared nodes. On each panel the integrals must add up to the increase
/// in Π Fⱼ, and each density must integrate to the increase in its own Fᵢ. A panel is bisected
/// until they do, so no mode can be missed. Arm i stands for `counts[i]` equal ones.
template <std::floating_point Real>
class ProbBestIntegral {
 public:
  /// It refers to the arms and their counts. `excess` is measured from the `reference`.
  ProbBestIntegral(std::string_view context, const std::vector<AnyDistribution<Real>>& arms,
                   const std::vector<Real>& counts, Real reference = 0)
      : arms_{&arms}, counts_{&counts}, reference_{reference}, probabilities_(arms.size()) {
    Interval<Real> range = arms.front().support();
    for (const AnyDistribution<Real>& arm : arms) {
      arm.require_resolved(context);
      range = {std::max(range.lower, arm.support().lower),
               std::max(range.upper, arm.support().upper)};
    }
    const Interval<Real> likely = likely_greatest(arms, counts);
    drop_hopeless(likely.lower);
    for (const Ray<Real>& ray : rays_over(arms, range, likely.lower)) {
      integrate(ray, ray.stops(BreakpointLists<Real>(1, {likely.lower, likely.upper})));
    }
  }

  /// For each group of equal arms, the probability that a given one of them is the greatest.
  [[nodiscard]] const std::vector<Real>& probabilities() const& noexcept { return probabilities_; }
  [[nodiscard]] std::vector<Real> probabilities() const&& { return probabilities_; }

  /// E[the greatest] − reference.
  [[nodiscard]] Integral<Real> excess() const noexcept { return excess_; }

 private:
  static constexpr Real negligible = static_cast<Real>(2e-15);

  /// A cdf whose log is above this is 1, from there up.
  static constexpr Real log_certain = static_cast<Real>(-1e-20);

  /// The log cdfs at one end of a panel.
  struct Edge {
    Distance<Real> distance;
    std::vector<Real> log_cdfs;
    Real log_all = 0;
  };

  static Real mass_between(const Edge& a, const Edge& b) noexcept {
    return magnitude(std::exp(a.log_all) - std::exp(b.log_all));
  }

  [[nodiscard]] const AnyDistribution<Real>& arm(std::size_t i) const noexcept {
    return (*arms_)[live_[i]];
  }

  [[nodiscard]] Real count(std::size_t i) const noexcept { return (*counts_)[live_[i]]; }

  /// If the greatest is all but sure to exceed x, an arm that is sure not to has no chance.
  void drop_hopeless(Real x) {
    live_.resize(arms_->size());
    std::iota(live_.begin(), live_.end(), std::size_t{0});
    if (!is_finite(x) || x == 0 || live_.size() < 8) {
      return;
    }
    const Edge floor =
        edge({0, 0, std::copysign(Real{1}, x), std::nullopt}, Distance<Real>::of(x), nullptr);
    if (std::exp(floor.log_all) < negligible) {
      std::erase_if(live_,
                    [&](std::size_t i) -> bool { return is_certain(floor, i, (*counts_)[i]); });
      floor_ = x;
    }
  }

  static bool is_certain(const Edge& edge, std::size_t i, Real count) noexcept {
    return edge.log_cdfs[i] * count > log_certain;
  }

  /// A cdf that is 1 at an edge `below` is not evaluated.
  [[nodiscard]] Edge edge(const Ray<Real>& ray, const Distance<Real>& distance,
                          const Edge* below) const {
    const Place<Real> place = ray.at(distance);
    Edge edge{distance, std::vector<Real>(live_.size())};
    DoubleDouble<Real> sum;
    bool is_zero = false;
    for (std::size_t i = 0; i < live_.size(); ++i) {
      if (below == nullptr || !is_certain(*below, i, count(i))) {
        edge.log_cdfs[i] = arm(i).at(place, Quantity::lower_tail);
        is_zero = is_zero || !(edge.log_cdfs[i] > Real{-1e100});
        sum += is_zero ? 0 : count(i) * edge.log_cdfs[i];
      }
    }
    edge.log_all = is_zero ? -plus_infinity<Real>() : sum.value();
    return edge;
  }

  /// The edges at the stops, from the anchor outwards. Of those below the floor, one is enough.
  [[nodiscard]] std::vector<Edge> edges(const Ray<Real>& ray,
                                        std::vector<Distance<Real>> stops) const {
    stops.insert(stops.begin(), Distance<Real>::from_log(-1e10));
    if (!ray.reach) {
      stops.push_back(Distance<Real>::from_log(1e10));
    }
    if (ray.sign < 0) {
      std::ranges::reverse(stops);
    }
    std::vector<Edge> result;
    for (std::size_t k = 0; k < stops.size(); ++k) {
      if (!floor_ || ray.at(stops[std::min(k + 1, stops.size() - 1)]).nearest() > *floor_) {
        result.push_back(edge(ray, stops[k], result.empty() ? nullptr : &result.back()));
      }
    }
    if (ray.sign < 0) {
      std::ranges::reverse(result);
    }
    return result;
  }

  void integrate(const Ray<Real>& ray, const std::vector<Distance<Real>>& stops) {
    std::vector<Edge> pending = edges(ray, stops);
    for (int halvings = 0; pending.size() > 1;) {
      const Edge& inner = pending[pending.size() - 2];
      const Edge& outer = pending.back();
      if (const Real mass = mass_between(inner, outer); mass < negligible) {
        excess_.error += mass > 0 ? 100 * mass * magnitude(gap(ray.at(inner.distance))) : 0;
        pending.pop_back();
        continue;
      }
      const Span<Real> span{inner.distance, outer.distance};
      Edge middle = edge(ray, span.at(split_of(span)), ray.sign > 0 ? &inner : &outer);
      const bool is_final =
          halvings > (span.width < 2 ? 2000 : 4000) || span.width < 4 * epsilon<Real>;
      const bool is_one_sided =
          std::min(mass_between(inner, middle), mass_between(middle, outer)) < negligible;
      if ((is_final || (!is_one_sided && span.width < widest)) &&
          add_panel(ray, inner, middle, outer, is_final)) {
        pending.pop_back();
      } else {
        pending.insert(pending.end() - 1, std::move(middle));
        ++halvings;
      }
    }
  }

  static constexpr Real widest = 1e4;

  /// The middle, unless one end is at the anchor or at infinity. The mass is then near the other.
  static Real split_of(const Span<Real>& span) noexcept {
    if (span.width < widest) {
      return Real{0.5};
    }
    const Real share = std::min(
        (4 + std::min(magnitude(span.inner.log), magnitude(span.outer.log)) / 2) / span.width,
        Real{0.5});
    return magnitude(span.inner.log) < magnitude(span.outer.log) ? share : 1 - share;
  }

  [[nodiscard]] Real gap(const Place<Real>& place) const noexcept {
    return place.is_far() ? place.sign * Place<Real>::edge : place.above(reference_).high;
  }

  using Values = typename RunningIntegral<Real>::Values;

  static const RunningIntegral<Real>& rule() {
    static const RunningIntegral<Real> shared;
    return shared;
  }

  /// Turns a density into its ratio to the cdf, and adds the cdf's log to `log_all`. Within a panel
  /// a cdf is a running integral of the density, which costs far less than a tail probability.
  static void add_cdf(Values& density, Real log_start, Real count, Values& log_all) noexcept {
    const Real start = std::exp(log_start);
    const Real rest = -std::expm1(log_start);
    const Values rises = rule().running(density);
    for (std::size_t k = 0; k < rises.size(); ++k) {
      const Real cdf = std::max(start + rises[k], Real{1e-100});
      const Real tail = rest - rises[k];
      if (rest < Real{1e-6}) {
        log_all[k] -= count * tail * (1 + tail / 2);
      } else {
        log_all[k] += count * (cdf > Real{0.5} ? std::log1p(-tail) : std::log(cdf));
      }
      density[k] /= cdf;
    }
  }

  /// The error that a density's failure to integrate to its cdf may cause. One at the midpoint
  /// mostly cancels in the result.
  static Real cdf_error(const Values& density, Real bottom, Real middle, Real top) noexcept {
    const auto rise_to = [bottom](Real end) -> Real {
      return is_finite(end) ? -std::exp(end) * std::expm1(bottom - end) : 0;
    };
    return magnitude(rule().whole(density) - rise_to(top)) +
           magnitude(rule().first_half(density) - rise_to(middle)) / 64;
  }

  /// Returns whether the panel was accepted, as a final one always is.
  bool add_panel(const Ray<Real>& ray, const Edge& inner, const Edge& middle, const Edge& outer,
                 bool is_final) {
    const Span<Real> span{inner.distance, outer.distance};
    const Edge& bottom = ray.sign > 0 ? inner : outer;
    const Edge& top = ray.sign > 0 ? outer : inner;
    const Real mass = mass_between(inner, outer);
    const Real tolerance = Real{2e-13} + mass * rounding_share(ray, span);
    if (!is_final && live_.size() > 32 && !seems_resolved(bottom, middle, top)) {
      return false;
    }
    std::vector<Place<Real>> places;
    for (const Real node : rule().nodes) {
      places.push_back(ray.at(span.at(ray.sign > 0 ? node : 1 - node)));
    }
    std::vector<std::pair<std::size_t, Values>> reverse_hazards;  // f/F
    Values all{};
    Real error = 0;
    for (std::size_t i = 0; i < live_.size(); ++i) {
      if (is_certain(bottom, i, count(i))) {
        continue;
      }
      Values& density = reverse_hazards.emplace_back(i, Values{}).second;
      std::ranges::transform(places, density.begin(), [&](const Place<Real>& place) -> Real {
        return span.width * std::exp(arm(i).at(place, Quantity::density) + place.distance.log);
      });
      const Real own_error =
          cdf_error(density, bottom.log_cdfs[i], middle.log_cdfs[i], top.log_cdfs[i]);
      error = std::max(error, count(i) * own_error * std::exp(top.log_all - top.log_cdfs[i]));
      if (!is_final && !(error < tolerance)) {
        return false;
      }
      add_cdf(density, bottom.log_cdfs[i], count(i), all);
    }
    std::ranges::transform(all, all.begin(), [](Real x) -> Real { return std::exp(x); });
    Values greatest{};  // its density
    for (auto& [i, hazard] : reverse_hazards) {
      for (std::size_t k = 0; k < all.size(); ++k) {
        greatest[k] += count(i) * (hazard[k] *= all[k]);
      }
    }
    const Real total = rule().whole(greatest);
    error = std::max(magnitude(total - mass), error);
    if (!is_final && !(error < tolerance)) {
      return false;
    }
    if (in_normal_range(total)) {
      for (const auto& [i, integrand] : reverse_hazards) {
        probabilities_[live_[i]] += rule().whole(integrand) * (mass / total);
      }
      add_excess(places, greatest, error);
    }
    return true;
  }

  /// Among many arms a failed panel is costly, so none is tried over which the upper tail of the
  /// greatest changes by too much.
  static bool seems_resolved(const Edge& bottom, const Edge& middle, const Edge& top) noexcept {
    const Real log_low = std::max(bottom.log_all, Real{-1e3});
    const bool is_steep = log_low < -4 && middle.log_all > log_low / 8 && top.log_all > -8;
    return !is_steep || mass_between(bottom, top) < Real{1e-9};
  }

  void add_excess(const std::vector<Place<Real>>& places, const Values& density, Real error) {
    Real farthest = 0;
    for (std::size_t k = 0; k < density.size(); ++k) {
      const Real term = rule().weights[k] * density[k] * gap(places[k]);
      excess_ += {term, magnitude(term)};
      farthest = std::max(farthest, magnitude(gap(places[k])));
    }
    excess_.error += error * farthest;
  }

  /// The fraction of a panel that one rounding of x spans. Near an end of its support,
  /// `AnyDistribution` corrects for that.
  static Real rounding_share(const Ray<Real>& ray, const Span<Real>& span) noexcept {
    const Real grain = 1 + magnitude(ray.anchor.high) / span.outer.value.high;
    return 8 * epsilon<Real> * (grain < 1024 ? grain : 1024) / span.width;
  }

  const std::vector<AnyDistribution<Real>>* arms_;
  const std::vector<Real>* counts_;
  Real reference_;
  std::vector<Dependent<std::size_t, Real>> live_;  // the arms that have a chance
  std::optional<Real> floor_;                       // which the greatest is all but sure to exceed
  Integral<Real> excess_;
  std::vector<Real> probabilities_;
};

}  // namespace conjugate::detail
