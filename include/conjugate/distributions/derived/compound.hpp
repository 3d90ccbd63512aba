/// \file
/// The predictive of a posterior that has no named one: the sampling distribution, averaged over
/// the parameter. Its density is a ratio of evidences. Its tails and moments are quadratures.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>
#include <numbers>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <conjugate/core/conjugacy.hpp>
#include <conjugate/detail/numerics/quadrature/ray_integral.hpp>
#include <conjugate/detail/numerics/solvers/tail_root.hpp>
#include <conjugate/distributions/algorithms/expectation.hpp>
#include <conjugate/distributions/detail/any_distribution.hpp>
#include <conjugate/distributions/detail/continuous.hpp>
#include <conjugate/distributions/detail/discrete.hpp>

namespace conjugate {
namespace detail {

/// The law of an observation, given the parameter on which a `Posterior` sits.
template <class Posterior, class L>
using SamplingLaw =
    decltype(conjugacy<Posterior, L>::distribution(RealOf<Posterior>{}, std::declval<const L&>()));

template <class Derived, class Like, std::floating_point Real = typename Like::real_type>
using UnivariateLike = std::conditional_t<DiscreteDistribution<Like>, Discrete<Derived, Real>,
                                          Continuous<Derived, Real>>;

}  // namespace detail

template <ContinuousDistribution Posterior, Likelihood L>
  requires ScalarDistribution<detail::SamplingLaw<Posterior, L>>
class Compound
    : public detail::UnivariateLike<Compound<Posterior, L>, detail::SamplingLaw<Posterior, L>> {
  using Law = detail::SamplingLaw<Posterior, L>;
  using Real = typename Law::real_type;
  using Value = typename Law::value_type;

 public:
  static constexpr std::string_view name = "Compound";

  Compound(Posterior posterior, L likelihood)
      : posterior_{std::move(posterior)},
        likelihood_{std::move(likelihood)},
        support_{widest_support()} {}

  [[nodiscard]] const Posterior& posterior() const& noexcept { return posterior_; }
  [[nodiscard]] Posterior posterior() const&& { return posterior_; }
  [[nodiscard]] const L& likelihood() const& noexcept { return likelihood_; }
  [[nodiscard]] L likelihood() const&& { return likelihood_; }
  [[nodiscard]] Fields<Field<"posterior", Posterior>, Field<"likelihood", L>> fields() const {
    return {posterior_, likelihood_};
  }

  [[nodiscard]] Interval<Value> support() const noexcept { return support_; }

  [[nodiscard]] Real mean() const {
    return average([](const Law& law) -> Real { return law.mean(); });
  }

  [[nodiscard]] Real variance() const {
    const Real centre = mean();
    if (!detail::is_finite(centre)) {
      return detail::plus_infinity<Real>();
    }
    return average([centre](const Law& law) -> Real {
      return law.variance() + (law.mean() - centre) * (law.mean() - centre);
    });
  }

 private:
  friend detail::DistributionAccess;
  static constexpr bool costly_quantiles = true;
  using Wide = detail::Wide<Real>;
  using Point = std::conditional_t<std::integral<Value>, detail::DoubleDouble<Wide>, Wide>;

  [[nodiscard]] Law at(Real parameter) const {
    return conjugacy<Posterior, L>::distribution(parameter, likelihood_);
  }

  /// The parameter may move an end of the support, as the ceiling of a uniform does.
  [[nodiscard]] Interval<Value> widest_support() const {
    const Interval<Value> low = at(posterior_.quantile(Real{0.25})).support();
    const Interval<Value> high = at(posterior_.quantile(Real{0.75})).support();
    if constexpr (std::floating_point<Value>) {
      const auto [first, last] = posterior_.support();
      return {low.lower == high.lower ? low.lower : first,
              low.upper == high.upper ? low.upper : last};
    } else {
      return low;
    }
  }

  /// The posterior mean of a moment of the sampling distribution. One that is infinite for small
  /// parameters, as a Pareto's is, makes it infinite however little mass those have.
  template <class Function>
  [[nodiscard]] Real average(Function f) const {
    const auto moment = [&](Real parameter) -> Real { return f(at(parameter)); };
    const auto [first, last] = posterior_.support();
    if (const Real small = std::max(first, Real{0.0625});
        first >= 0 && small < std::min(last, Real{16}) && !detail::is_finite(moment(small))) {
      return moment(small);
    }
    return detail::defined_expectation(posterior_, moment);
  }

  /// The parameters on which a sampling distribution can be built. If its scale is a high power of
  /// the parameter, as a Weibull's may be, that is the first to overflow.
  [[nodiscard]] Interval<Wide> usable_parameters([[maybe_unused]] Wide centre) const {
    const auto [first, last] = posterior_.support();
    Interval<Wide> range{detail::just_inside(first, last), detail::just_inside(last, first)};
    range.upper = std::max(range.lower, std::min(range.upper, Wide{1e304}));  // a shape has a limit
    if constexpr (std::floating_point<Value>) {
      const auto log_median = [&](Wide share) -> Wide {
        return std::log(detail::magnitude(at(static_cast<Real>(centre * share)).quantile(0.5)));
      };
      if (first >= 0 && detail::in_normal_range(static_cast<Real>(centre / 4))) {
        const Wide middle = log_median(1);
        const Wide step = middle - log_median(Wide{0.5});
        const Wide bend = middle - log_median(Wide{0.25}) - 2 * step;
        const Wide power = step / std::numbers::ln2_v<Wide>;
        if (detail::is_finite(bend) && detail::magnitude(bend) < Wide{1e-4} &&
            detail::magnitude(power) > Wide{1.001}) {
          const Wide reach = std::log(std::numeric_limits<Real>::max()) - 8;
          const auto [low, high] = std::minmax({centre * std::exp((reach - middle) / power),
                                                centre * std::exp((-reach - middle) / power)});
          range = {std::max(range.lower, std::min(low, centre)),
                   std::min(range.upper, std::max(high, centre))};
        }
      }
    }
    return range;
  }

  /// log E[exp(log_f(sampling distribution))]. It runs over the log of the distance from each end
  /// of the posterior's support, since a far x puts all the weight at one of them. The sampling
  /// distribution may have a kink where the parameter is x.
  template <class Function>
  [[nodiscard]] Wide log_average(Value x, Function log_f) const {
    const detail::AnyDistribution<Wide> outline{posterior_};
    outline.require_resolved(name);
    const Interval<Real> range = posterior_.support();
    const Interval<Wide> usable = usable_parameters(outline.centre());
    const auto log_term = [&](const detail::Ray<Wide>& ray,
                              const detail::Distance<Wide>& distance) -> Wide {
      const detail::Place<Wide> place = ray.at(distance);
      const Wide log_density = outline.at(place, detail::Quantity::density);
      const auto parameter =
          static_cast<Real>(std::clamp(place.nearest(), usable.lower, usable.upper));
      return detail::is_finite(log_density) ? log_density + log_f(at(parameter)) : log_density;
    };
    std::vector<detail::DoubleDouble<Wide>> anchors;
    for (const Wide end : {range.lower, range.upper}) {
      if (detail::is_finite(end)) {
        anchors.emplace_back(end);
      }
    }
    if (anchors.empty()) {
      anchors.emplace_back(outline.centre());
    }
    const std::vector<Wide>& marks = outline.marks();
    const detail::Marks<Wide> lists{{marks.begin(), marks.end()}, {static_cast<Wide>(x)}};
    return detail::RayIntegral<Wide>{
        name, log_term, detail::rays_from<Wide>(anchors, range.lower, range.upper), lists}
        .log_value();
  }

  static Value value_at(Point x) noexcept {
    if constexpr (std::integral<Value>) {
      return detail::floor_up_to(x.high, detail::unbounded);
    } else {
      return static_cast<Value>(x);
    }
  }

  [[nodiscard]] Wide log_density(Point point) const {
    const Value x = value_at(point);
    if (!likelihood_.check(x)) {  // an end of the support, which is no observation
      return log_average(x, [x](const Law& law) -> Wide { return law.log_pdf(x); });
    }
    return conjugacy<Posterior, L>::log_evidence(
        posterior_, detail::summary_for<Posterior>(likelihood_, x, detail::Purpose::evidence));
  }

  [[nodiscard]] detail::Grid<Wide> grid(Wide x) const noexcept { return {x}; }

  [[nodiscard]] detail::Tail<Wide> tail(Point point) const {
    const Value x = value_at(point);
    const Wide below = log_average(x, [x](const Law& law) -> Wide { return law.log_cdf(x); });
    if (below < Wide{-0.25}) {
      return {detail::Side::lower, 1, below};
    }
    return {detail::Side::upper, 1,
            log_average(x, [x](const Law& law) -> Wide { return law.log_sf(x); })};
  }

  [[nodiscard]] Wide inverse(detail::TailProbability<Wide> level) const
    requires std::floating_point<Value>
  {
    return detail::solve_tail([this](Wide x) -> detail::Tail<Wide> { return tail(x); },
                              detail::UnconstrainingTransform<Wide>{support_.lower, support_.upper},
                              level);
  }

  template <class Source>
  Value draw(Source& source) const {
    const Law law = at(posterior_.quantile(source.uniform()));
    if constexpr (requires { detail::DistributionAccess::draw(law, source); }) {
      return static_cast<Value>(detail::DistributionAccess::draw(law, source));
    } else {
      return law.quantile(static_cast<Real>(source.uniform()));
    }
  }

  Posterior posterior_;
  [[no_unique_address]] L likelihood_;
  Interval<Value> support_;
};

}  // namespace conjugate
