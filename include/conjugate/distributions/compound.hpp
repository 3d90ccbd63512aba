/// \file
/// The predictive of a posterior that has no named one: the sampling distribution, averaged over
/// the parameter. Its density is a ratio of evidences. Its tails and moments are quadratures.
#pragma once

#include <cmath>
#include <concepts>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <utility>

#include <conjugate/core/conjugacy.hpp>
#include <conjugate/distributions/continuous.hpp>
#include <conjugate/distributions/discrete.hpp>
#include <conjugate/distributions/expectation.hpp>
#include <conjugate/numerics/tail_root.hpp>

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

  [[nodiscard]] const Posterior& posterior() const noexcept { return posterior_; }
  [[nodiscard]] const L& likelihood() const noexcept { return likelihood_; }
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
  using Wide = detail::Wide<Real>;
  using Point = std::conditional_t<std::integral<Value>, detail::Compensated<Wide>, Wide>;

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

  template <class Function>
  [[nodiscard]] Real average(Function f) const {
    return expectation(posterior_, [&](Real parameter) -> Real { return f(at(parameter)); });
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
      return std::log(average([x](const Law& law) -> Real { return std::exp(law.log_pdf(x)); }));
    }
    return conjugacy<Posterior, L>::log_evidence(
        posterior_, detail::summary_for<Posterior>(likelihood_, x, detail::Constants::keep));
  }

  [[nodiscard]] detail::Grid<Wide> grid(Wide x) const noexcept { return {x}; }

  [[nodiscard]] detail::Tail<Wide> tail(Point point) const {
    const Value x = value_at(point);
    const Real below = average([x](const Law& law) -> Real { return law.cdf(x); });
    if (below < Real{0.75}) {
      return {detail::Side::lower, below};
    }
    return {detail::Side::upper, average([x](const Law& law) -> Real { return law.sf(x); })};
  }

  [[nodiscard]] Wide inverse(detail::Level<Wide> level) const
    requires std::floating_point<Value>
  {
    return detail::solve_tail([this](Wide x) -> detail::Tail<Wide> { return tail(x); },
                              detail::Stretch<Wide>{support_.lower, support_.upper}, level);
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
