/// \file
/// Compound(posterior, likelihood): the density ∫ p(x | θ) π(θ) dθ, for a posterior π whose
/// predictive has no closed form. The density is a ratio of marginal likelihoods, and the tails and
/// moments are quadratures.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <limits>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <conjugate/core/conjugacy.hpp>
#include <conjugate/detail/numerics/quadrature/ray_integral.hpp>
#include <conjugate/distributions/algorithms/expectation.hpp>
#include <conjugate/distributions/detail/any_distribution.hpp>
#include <conjugate/distributions/detail/continuous.hpp>
#include <conjugate/distributions/detail/discrete.hpp>

namespace conjugate {
namespace detail {

/// The distribution of an observation, given the parameter of a `Posterior`.
template <class Posterior, class L>
using SamplingDistribution =
    decltype(conjugacy<Posterior, L>::distribution(RealOf<Posterior>{}, std::declval<const L&>()));

template <class Derived, class Like, std::floating_point Real = typename Like::real_type>
using UnivariateLike =
    std::conditional_t<DiscreteDistribution<Like>, Discrete<Derived, Real, Mass::pointwise>,
                       Continuous<Derived, Real>>;

}  // namespace detail

template <ContinuousDistribution Posterior, Likelihood L>
  requires ScalarDistribution<detail::SamplingDistribution<Posterior, L>>
class Compound : public detail::UnivariateLike<Compound<Posterior, L>,
                                               detail::SamplingDistribution<Posterior, L>> {
  using Sampling = detail::SamplingDistribution<Posterior, L>;
  using Real = typename Sampling::real_type;
  using Value = typename Sampling::value_type;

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
    return average([](const Sampling& sampling) -> Real { return sampling.mean(); });
  }

  [[nodiscard]] Real variance() const {
    const Real centre = mean();
    if (!detail::is_finite(centre)) {
      return detail::plus_infinity<Real>();
    }
    return average([centre](const Sampling& sampling) -> Real {
      return sampling.variance() + (sampling.mean() - centre) * (sampling.mean() - centre);
    });
  }

 private:
  friend detail::DistributionAccess;
  static constexpr bool costly_quantiles = true;
  using Wide = detail::Wide<Real>;
  using Point = std::conditional_t<std::integral<Value>, detail::DoubleDouble<Wide>, Wide>;

  [[nodiscard]] Sampling at(Real parameter) const {
    return conjugacy<Posterior, L>::distribution(parameter, likelihood_);
  }

  /// A quantile of the posterior. A tiny shape rounds it to an end, which may be no parameter.
  [[nodiscard]] Real parameter_at(double p) const {
    const auto [first, last] = posterior_.support();
    return std::clamp(posterior_.quantile(p), detail::just_inside(first, last),
                      detail::just_inside(last, first));
  }

  /// The parameter may move an end of the support, as the upper bound of a uniform does.
  [[nodiscard]] Interval<Value> widest_support() const {
    const Interval<Value> low = at(parameter_at(0.25)).support();
    const Interval<Value> high = at(parameter_at(0.75)).support();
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

  /// The parameters θ at which the sampling distribution can be represented. In a scale family,
  /// where X − origin is proportional to θ^power, any other θ is reached by rescaling x.
  struct Scaling {
    Interval<Wide> usable;
    Wide origin = 0;
    Wide power = 0;
  };

  [[nodiscard]] Scaling scaling_near([[maybe_unused]] Wide centre) const {
    const auto [first, last] = posterior_.support();
    Interval<Wide> range{detail::just_inside(first, last), detail::just_inside(last, first)};
    range.upper = std::max(range.lower, std::min(range.upper, Wide{1e304}));  // a shape has a limit
    if constexpr (std::floating_point<Value>) {
      if (centre < Wide{1e-30} || centre > Wide{1e30}) {  // the observations there may overflow
        centre = std::clamp(Wide{1}, range.lower, range.upper);
      }
      if (first >= 0 && detail::in_normal_range(static_cast<Real>(centre / 4))) {
        const Sampling own = at(static_cast<Real>(centre));
        const Sampling other = at(static_cast<Real>(centre / 4));
        const Wide power = (other.log_pdf(other.quantile(0.5)) - own.log_pdf(own.quantile(0.5))) /
                           std::log(Wide{4});
        const Wide origin =
            detail::is_finite(own.support().lower) ? own.support().lower : own.quantile(0.5);
        const Wide width = own.quantile(0.75) - origin;
        const Wide image = origin + width * std::pow(Wide{4}, -power);
        if (detail::is_finite(image) && detail::magnitude(power) > Wide{1e-3} &&
            detail::magnitude(other.cdf(static_cast<Value>(image)) - Wide{0.75}) < Wide{1e-3}) {
          const Wide reach = std::log(std::numeric_limits<Real>::max()) - 8;
          const auto [low, high] =
              std::minmax({std::exp(std::log(centre) + (reach - std::log(width)) / power),
                           std::exp(std::log(centre) - (reach + std::log(width)) / power)});
          return {{std::max(range.lower, std::min(low, centre)),
                   std::min(range.upper, std::max(high, centre))},
                  origin,
                  power};
        }
      }
    }
    return {range};
  }

  /// The log of the sampling density or tail at x, where the parameter is at `place`.
  [[nodiscard]] Wide log_sampling(Value x, detail::Quantity quantity,
                                  const detail::Place<Wide>& place, const Scaling& scaling) const {
    const Wide wanted = place.nearest();
    const Wide parameter = std::clamp(wanted, scaling.usable.lower, scaling.usable.upper);
    Wide log_factor = 0;
    if (parameter != wanted && scaling.power != 0) {
      const Wide log_wanted =
          detail::in_normal_range(wanted) ? std::log(wanted) : place.distance.log;
      log_factor = scaling.power * (std::log(parameter) - log_wanted);
      const Wide offset = static_cast<Wide>(x) - scaling.origin;
      x = static_cast<Value>(
          scaling.origin +
          std::copysign(std::exp(std::log(detail::magnitude(offset)) + log_factor), offset));
    }
    const Sampling sampling = at(static_cast<Real>(parameter));
    if (quantity == detail::Quantity::density) {
      return sampling.log_pdf(x) + log_factor;
    }
    return quantity == detail::Quantity::lower_tail ? sampling.log_cdf(x) : sampling.log_sf(x);
  }

  /// The log of its posterior mean. The integral runs over the log of the distance from each end of
  /// the posterior's support, since an extreme x puts all the weight at one of them. The integrand
  /// may have a kink where the parameter is x.
  [[nodiscard]] Wide log_average(Value x, detail::Quantity quantity) const {
    const detail::AnyDistribution<Wide> any{posterior_};
    any.require_resolved(name);
    const Interval<Real> range = posterior_.support();
    const Scaling scaling = scaling_near(any.centre());
    const auto log_term = [&](const detail::Ray<Wide>& ray,
                              const detail::Distance<Wide>& distance) -> Wide {
      const detail::Place<Wide> place = ray.at(distance);
      const Wide log_density = any.at(place, detail::Quantity::density);
      return detail::is_finite(log_density)
                 ? log_density + log_sampling(x, quantity, place, scaling)
                 : log_density;
    };
    std::vector<detail::DoubleDouble<Wide>> anchors;
    for (const Wide end : std::array{range.lower, range.upper}) {
      if (detail::is_finite(end)) {
        anchors.emplace_back(end);
      }
    }
    if (anchors.empty()) {
      anchors.emplace_back(any.centre());
    }
    const std::vector<Wide>& breakpoints = any.breakpoints();
    const detail::BreakpointLists<Wide> lists{{breakpoints.begin(), breakpoints.end()},
                                              {static_cast<Wide>(x)}};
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
      return log_average(x, detail::Quantity::density);
    }
    return conjugacy<Posterior, L>::log_evidence(
        posterior_, detail::summary_for<Posterior>(likelihood_, x, Purpose::evidence));
  }

  [[nodiscard]] detail::Tail<Wide> tail(Point point) const {
    const auto log_mass = [&](detail::Side side) -> Wide {
      return log_average(value_at(point), detail::tail_on(side));
    };
    return detail::precise_tail(log_mass, Wide{-0.25});
  }

  template <class Source>
  Value draw(Source& source) const {
    if constexpr (std::floating_point<Value>) {
      // A parameter that is out of range may give an observation that is not.
      if (posterior_.support().lower == 0 &&
          posterior_.cdf(std::numeric_limits<Real>::min()) +
                  posterior_.sf(std::numeric_limits<Real>::max()) >
              Real{1e-12F}) {
        return this->quantile(source.uniform());
      }
    }
    const Sampling sampling = at(parameter_at(source.uniform()));
    if constexpr (requires { detail::DistributionAccess::draw(sampling, source); }) {
      return static_cast<Value>(detail::DistributionAccess::draw(sampling, source));
    } else {
      return sampling.quantile(static_cast<Real>(source.uniform()));
    }
  }

  Posterior posterior_;
  [[no_unique_address]] L likelihood_;
  Interval<Value> support_;
};

}  // namespace conjugate
