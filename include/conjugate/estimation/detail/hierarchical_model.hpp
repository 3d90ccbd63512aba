/// \file
/// A hierarchical model, as its quadrature sees it. The population's mean has the coordinate u
/// under a link, and v is the log of its spread: a standard deviation, a concentration or a shape.
#pragma once

#include <concepts>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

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

/// The priors on the mean and on the spread.
template <std::floating_point Real>
using Hyperpriors = std::pair<Hyperprior<Real>, Hyperprior<Real>>;

template <std::floating_point Real>
struct HierarchicalModel {
  std::string_view context;
  Hyperprior<Real> mean;
  Hyperprior<Real> spread;
  std::function<SliceLikelihood<Real>(Real)> likelihood{};
  Real start = 0;                 // a u near the data
  Interval<Real> spread_modes{};  // the v between which the likelihood may have modes
  Real tolerance = Real{1e-9};    // of a probability, by a bound that is rarely approached
  Real spread_decay = 0;          // for a great spread x, the likelihood falls as x^−decay
  Real mean_decay = 0;            // and so for the mean of a Gamma

  /// Names the spread, once the mean has its link, and refuses a power that leaves the posterior
  /// improper. As the population narrows, the likelihood levels off. As it widens, the likelihood
  /// falls by one power for each of the `groups`, of which a flat normal mean takes one back.
  void assign_spread(std::string_view name, Real reach, Real groups, const char* which_groups) {
    spread.assign(context, name, {Link::log}, reach);
    const bool is_stddev = mean.scale().link == Link::identity;
    const Real taken = is_stddev && mean.is_power() ? 1 : 0;
    spread_decay = is_stddev ? groups - taken : 0;
    if (!spread.is_power()) {
      return;
    }
    const Real power = (spread.exponent() + 1) * (is_stddev ? 1 : -1);
    const std::string lead = "under this prior on the " + std::string{name} +
                             (taken > 0 ? " and a Flat one on the mean" : "") +
                             " the posterior is improper ";
    if (power <= 0) {
      refuse(context, lead +
                          "with any data, since none rules out equal groups; give it a proper "
                          "prior, such as a LogNormal, or a PowerLaw whose exponent is " +
                          (is_stddev ? "above -1" : "below -1"));
    }
    if (groups <= power + taken) {
      refuse(context, lead + "until the number of " + which_groups + " reaches " +
                          to_text(std::floor(power + taken) + 1) + ", and it is " +
                          to_text(groups));
    }
  }
};

/// The width in u of a population, where that is small.
template <std::floating_point Real>
Real population_width(Link link, Real u, Real v) noexcept {
  if (link == Link::identity) {
    return std::exp(v);
  }
  return std::exp(-v / 2) * (link == Link::log ? 1 : 2 * std::cosh(u / 2));
}

}  // namespace conjugate::detail
