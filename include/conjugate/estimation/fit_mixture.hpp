/// \file
/// The mixture of a few Betas, Gammas or Normals that is closest to a distribution or to draws.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <functional>
#include <limits>
#include <numbers>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/distributions/derived/mixture.hpp>
#include <conjugate/estimation/detail/beta_population.hpp>
#include <conjugate/estimation/detail/condensed_points.hpp>
#include <conjugate/estimation/detail/gamma_population.hpp>
#include <conjugate/estimation/detail/mixture_fit.hpp>
#include <conjugate/estimation/detail/normal_population.hpp>

namespace conjugate {
namespace detail {

inline constexpr std::string_view mixture_fit_context = "fit_mixture";

/// The coordinate of a quantile, which may have rounded to an end of the support.
template <class D, std::floating_point Real>
Real quantile_coordinate(const D& d, LinkScale<Real> scale, TailProbability<Real> level) {
  const Real x = tail_quantile<Real>(d, level);
  const auto [first, last] = scale.support();
  refuse_if(!is_finite(x) || x < first || x > last, mixture_fit_context, "a quantile of the target",
            x, "it must be finite and in the support of the family");
  const Real lowest = first == 0 ? std::numeric_limits<Real>::min() : first;
  if constexpr (requires { DistributionAccess::mirrored(d); }) {
    if (scale.link == Link::logit && x > Real{0.999} && d.support().upper == 1) {
      const Real rest = tail_quantile<Real>(DistributionAccess::mirrored(d), level.flipped());
      return -scale.coordinate(std::max(rest, lowest));
    }
  }
  return scale.coordinate(std::clamp(x, lowest, std::nextafter(last, first)));
}

/// The trapezoid rule in normal scores, for a part of the target that has this weight. The steps of
/// light parts are longer, since their errors are small and do not coincide.
template <class D, std::floating_point Real>
void add_quantile_points(const D& d, LinkScale<Real> scale, Real weight,
                         std::vector<WeightedPoint<Real>>& points) {
  if constexpr (Mixed<D>) {
    for_each_component(d, [&](const auto& part, Real share, Real /*log_share*/) -> void {
      add_quantile_points(part, scale, weight * share, points);
    });
  } else {
    const Real longest = std::same_as<D, Normal<RealOf<D>>> ? Real{0.1} : Real{0.4};
    const Real step = std::min(Real{0.01} / std::sqrt(weight), longest);
    for (int i = -static_cast<int>(7 / step); i <= static_cast<int>(7 / step); ++i) {
      const Real z = i * step;
      if (const Real mass = weight * step * std::exp(-z * z / 2); mass > Real{1e-11}) {
        const Real tail = std::erfc(magnitude(z) / std::numbers::sqrt2_v<Real>) / 2;
        points.push_back(
            {quantile_coordinate(widened(d), scale, {z < 0 ? Side::lower : Side::upper, tail}),
             mass});
      }
    }
  }
}

/// A fit to points of the member's coordinate. Those of a Normal are standardised about their
/// median, where an outlier does not round the others together.
template <class Member>
class MixtureFitter {
 public:
  using Real = typename Member::real_type;
  static constexpr Link link = Population<Member>::link;

  explicit MixtureFitter(std::vector<WeightedPoint<Real>> points)
      : fit_{link, prepared(std::move(points))} {}

  void add_component() { fit_.add_component(); }

  /// The heaviest component comes first.
  [[nodiscard]] Mixture<Member> mixture() const {
    auto parts = fit_.components();
    std::ranges::sort(parts, std::greater{});
    std::vector<Member> members;
    std::vector<Real> log_weights;
    for (const auto& [log_weight, u, v] : parts) {
      log_weights.push_back(log_weight);
      if constexpr (link == Link::identity) {
        members.push_back({centre_ + unit_ * u, StdDev{unit_ * std::exp(-v / 2)}});
      } else {
        members.push_back(Population<Member>::prior({u, v, 1}, 0));
      }
    }
    return Mixture<Member>::from_log_weights(std::move(members), log_weights);
  }

 private:
  std::vector<WeightedPoint<Real>> prepared(std::vector<WeightedPoint<Real>> points) {
    refuse_if(std::ranges::all_of(points,
                                  [&](const WeightedPoint<Real>& point) -> bool {
                                    return point.place == points[0].place;
                                  }),
              mixture_fit_context, "there must be at least two different values");
    points = condensed(std::move(points));
    if constexpr (link == Link::identity) {
      ComponentMoments<Real> all{};
      for (const auto [x, weight] : points) {
        centre_ = all.weight < Real{0.5} ? x : centre_;
        all.absorb({x, 0, 0}, weight);
      }
      unit_ = require_positive<Real>(mixture_fit_context, "the standard deviation", all.stddev);
      for (WeightedPoint<Real>& point : points) {
        point.place = (point.place - centre_) / unit_;
      }
    }
    return points;
  }

  Real centre_ = 0;
  Real unit_ = 1;
  MixtureFit<Real> fit_;
};

template <class Member, Number T>
Mixture<Member> fit_components(std::vector<WeightedPoint<typename Member::real_type>> points,
                               T components) {
  const std::int64_t count = require_count(mixture_fit_context, "components", components);
  refuse_if(count < 1 || count > 20, mixture_fit_context, "components", count,
            "it must be from 1 to 20");
  MixtureFitter<Member> fitter{std::move(points)};
  for (std::int64_t k = 1; k < count; ++k) {
    fitter.add_component();
  }
  return fitter.mixture();
}

}  // namespace detail

/// It minimises the Kullback–Leibler divergence from `target`. The family is `Beta`, `Gamma` or
/// `Normal`, and its support must hold the target's.
template <template <class> class Family, Comparable D, Number T>
[[nodiscard]] Mixture<Family<double>> fit_mixture(const D& target, T components) {
  using Member = Family<double>;
  using Real = typename Member::real_type;
  static_assert(detail::PopulationMember<Member>, "the family is Normal, Beta or Gamma");
  const detail::LinkScale<Real> scale{detail::Population<Member>::link};
  std::vector<detail::WeightedPoint<Real>> points;
  detail::add_quantile_points(target, scale, Real{1}, points);
  return detail::fit_components<Member>(std::move(points), components);
}

/// It maximises the likelihood of the draws, which lie strictly inside the family's support.
template <template <class> class Family, NumberRange Draws, Number T>
[[nodiscard]] Mixture<Family<double>> fit_mixture(Draws&& draws, T components) {
  using Member = Family<double>;
  using Real = typename Member::real_type;
  static_assert(detail::PopulationMember<Member>, "the family is Normal, Beta or Gamma");
  const detail::LinkScale<Real> scale{detail::Population<Member>::link};
  const auto [first, last] = scale.support();
  std::vector<detail::WeightedPoint<Real>> points;
  for (const detail::Element<Draws> draw : draws) {
    const auto x = static_cast<Real>(draw);
    if (!detail::is_finite(x) || x <= first || x >= last) [[unlikely]] {
      Status{x, "it must be finite and strictly inside the support of the family"}
          .in("draw")
          .at(std::ssize(points))
          .require(detail::mixture_fit_context);
    }
    points.push_back({scale.coordinate(x), 1});
  }
  return detail::fit_components<Member>(std::move(points), components);
}

}  // namespace conjugate
