/// \file
/// The posterior of a model's mean outcome, E[X | θ]. That is what a decision is about, and it is
/// not always the parameter: a high rate of failure is a short life.
#pragma once

#include <algorithm>
#include <concepts>
#include <optional>
#include <string_view>
#include <utility>

#include <conjugate/comparisons/combinations.hpp>
#include <conjugate/core/model.hpp>
#include <conjugate/detail/numerics/solvers/roots.hpp>
#include <conjugate/detail/numerics/solvers/tail_root.hpp>
#include <conjugate/distributions/comparable.hpp>
#include <conjugate/distributions/derived/compound.hpp>
#include <conjugate/distributions/detail/any_distribution.hpp>
#include <conjugate/distributions/detail/continuous.hpp>
#include <conjugate/likelihoods/hurdle.hpp>
#include <conjugate/priors/independent.hpp>

namespace conjugate {

/// For a mean that only rises or only falls with one parameter θ.
///
/// It is exact if the likelihood states a `mean_exponent()` k, for a mean c θᵏ. Any other mean is
/// inverted by a root search, and differentiated numerically to about eleven digits.
template <Comparable Posterior, Likelihood L>
  requires requires(const detail::SamplingDistribution<Posterior, L>& sampling) {
    { sampling.mean() } -> std::floating_point;
  }
class MeanOutcome
    : public detail::Continuous<MeanOutcome<Posterior, L>, detail::RealOf<Posterior>> {
  using Real = detail::RealOf<Posterior>;

 public:
  static constexpr std::string_view name = "MeanOutcome";

  MeanOutcome(Posterior posterior, L likelihood)
      : posterior_{std::move(posterior)},
        likelihood_{std::move(likelihood)},
        domain_{detail::central_interval<Wide>(posterior_, 0)},
        power_{power_law()} {
    const auto [low, high] = detail::central_interval<Wide>(posterior_, Wide{1e-15});
    detail::refuse_if(!power_ && !detail::is_finite(forward(low) - forward(high)), name,
                      "the mean is infinite with a probability above 1e-15");
    detail::refuse_if(power_ ? power_->power == 0 : forward(low) == forward(high), name,
                      "the mean does not depend on the parameter");
    rises_ = power_ ? power_->power > 0 : forward(low) < forward(high);
  }

  [[nodiscard]] const Posterior& posterior() const& noexcept { return posterior_; }
  [[nodiscard]] Posterior posterior() const&& { return posterior_; }
  [[nodiscard]] const L& likelihood() const& noexcept { return likelihood_; }
  [[nodiscard]] L likelihood() const&& { return likelihood_; }
  [[nodiscard]] Fields<Field<"posterior", Posterior>, Field<"likelihood", L>> fields() const {
    return {posterior_, likelihood_};
  }

  [[nodiscard]] Interval<Real> support() const {
    const auto [lower, upper] = std::minmax({forward(domain_.lower), forward(domain_.upper)});
    return {static_cast<Real>(lower), static_cast<Real>(upper)};
  }

  [[nodiscard]] Real mean() const {
    return average([](Wide x) -> Wide { return x; });
  }

  [[nodiscard]] Real variance() const {
    const Wide centre = mean();
    return detail::is_finite(centre)
               ? average([centre](Wide x) -> Wide { return (x - centre) * (x - centre); })
               : detail::plus_infinity<Real>();
  }

 private:
  friend detail::DistributionAccess;
  static constexpr bool costly_quantiles =
      detail::DistributionAccess::has_costly_quantiles<Posterior>();
  using Wide = detail::Wide<Real>;

  struct PowerLaw {
    Wide factor;
    Wide power;
  };

  /// Over the parameter if possible, since that may underflow long before the mean overflows.
  template <class Function>
  [[nodiscard]] Real average(Function f) const {
    if constexpr (ContinuousDistribution<Posterior>) {
      return detail::defined_expectation(posterior_, [&](Real x) -> Wide { return f(forward(x)); });
    } else {
      return detail::defined_expectation(*this, f);
    }
  }

  [[nodiscard]] Wide sampling_mean(Wide parameter) const {
    return conjugacy<Posterior, L>::distribution(static_cast<Real>(parameter), likelihood_).mean();
  }

  /// Beyond the parameters on which a sampling distribution can be built, it goes on as a power.
  [[nodiscard]] Wide mean_at(Wide parameter) const {
    const Wide limit = std::same_as<Real, float> ? Wide{1e30} : Wide{1e150};
    const Wide edge = std::clamp(parameter, domain_.lower == 0 ? 1 / limit : -limit, limit);
    const Wide mean = sampling_mean(edge);
    if (edge == parameter) {
      return mean;
    }
    const Wide power = std::log2(mean / sampling_mean(edge / 16)) / 4;
    return detail::is_finite(power) && detail::magnitude(power) > Wide{1e-4}
               ? mean * std::pow(parameter / edge, power)
               : mean;
  }

  [[nodiscard]] std::optional<PowerLaw> power_law() const {
    if constexpr (requires { conjugacy<Posterior, L>::mean_exponent(likelihood_); }) {
      if (const Wide factor = sampling_mean(1); domain_.lower >= 0 && check_positive(factor)) {
        return PowerLaw{factor,
                        static_cast<Wide>(conjugacy<Posterior, L>::mean_exponent(likelihood_))};
      }
    }
    return std::nullopt;
  }

  [[nodiscard]] Wide forward(Wide parameter) const {
    return power_ ? power_->factor * std::pow(parameter, power_->power) : mean_at(parameter);
  }

  [[nodiscard]] Wide backward(Wide mean) const {
    if (power_) {
      return std::pow(mean / power_->factor, 1 / power_->power);
    }
    const auto excess = [&](Wide x) -> Wide {
      return rises_ ? mean_at(x) - mean : mean - mean_at(x);
    };
    return detail::solve_between(excess, domain_.lower, domain_.upper);
  }

  /// A step over which the slope changes by at most about the fifth root of epsilon. It goes down,
  /// so as not to cross an upper bound such as 1, except from a small parameter at which the mean
  /// is flat.
  [[nodiscard]] Wide difference_step(Wide parameter, Wide mean) const {
    const Wide share = std::pow(Wide{detail::epsilon<Real>}, Wide{0.2});
    const auto change = [&](Wide step) -> Wide {
      return detail::magnitude(mean_at(parameter - step) - mean);
    };
    if (domain_.lower < 0) {
      return share * std::max(Wide{1}, detail::magnitude(parameter) / 1024);
    }
    Wide step = share * parameter;
    if (parameter < Wide{0.01} && change(step) <= share * detail::magnitude(mean) / 64) {
      return -share;
    }
    const auto is_straight = [&](Wide trial) -> bool {
      const Wide bend = detail::magnitude(change(2 * trial) - 2 * change(trial));
      return detail::is_finite(bend) &&
             bend <=
                 8 * share * change(trial) + 16 * detail::epsilon<Real> * detail::magnitude(mean);
    };
    while (step > 1024 * detail::epsilon<Real> * parameter && !is_straight(step)) {
      step /= 4;
    }
    return step;
  }

  /// log |dm/dθ|, by a one-sided difference of the fifth order.
  [[nodiscard]] Wide log_slope(Wide parameter, Wide mean) const {
    if (power_) {
      return std::log(detail::magnitude(power_->power)) + detail::log_ratio(mean, parameter);
    }
    const Wide step = parameter - (parameter - difference_step(parameter, mean));
    Wide sum = 0;
    Wide x = parameter;
    for (const Wide weight : {137, -300, 300, -200, 75, -12}) {
      sum += weight / 60 * (mean_at(std::exchange(x, x - step)) - mean);
    }
    return detail::log_ratio(detail::magnitude(sum), detail::magnitude(step));
  }

  /// Under a power law the parameter may be out of range where the mean is not. It is then known by
  /// its log, and the posterior's tail goes on as a power.
  [[nodiscard]] std::optional<detail::Place<Wide>> remote_parameter(Wide mean) const {
    if (!power_ || mean <= 0) {
      return std::nullopt;
    }
    const Wide log = detail::log_ratio(mean, power_->factor) / power_->power;
    return detail::magnitude(log) > 705
               ? std::optional{detail::Place<Wide>{0, 1, detail::Distance<Wide>::from_log(log)}}
               : std::nullopt;
  }

  [[nodiscard]] Wide log_density(Wide mean) const {
    if (const std::optional<detail::Place<Wide>> place = remote_parameter(mean); place && power_) {
      return detail::AnyDistribution<Wide>{posterior_}.at(*place, detail::Quantity::density) +
             place->distance.log - std::log(detail::magnitude(power_->power)) - std::log(mean);
    }
    const Wide parameter = backward(mean);
    if (!detail::is_finite(parameter)) {
      return -detail::plus_infinity<Wide>();
    }
    const Wide value =
        posterior_.log_pdf(static_cast<Real>(parameter)) - log_slope(parameter, mean);
    const bool is_inside = parameter > domain_.lower && parameter < domain_.upper;
    return detail::is_nan(value) || (is_inside && !detail::is_finite(value))
               ? -detail::plus_infinity<Wide>()
               : value;
  }

  [[nodiscard]] detail::Tail<Wide> tail(Wide mean) const {
    using detail::Side;
    const Wide parameter = backward(mean);
    detail::Tail<Wide> own{parameter <= domain_.lower ? Side::lower : Side::upper, 0};
    if (const std::optional<detail::Place<Wide>> place = remote_parameter(mean)) {
      const Side side = place->distance.log < 0 ? Side::lower : Side::upper;
      own = detail::Tail<Wide>::from_log(
          side, detail::AnyDistribution<Wide>{posterior_}.at(*place, detail::tail_on(side)));
    } else if (parameter > domain_.lower && parameter < domain_.upper) {
      own = detail::precise_tail(
          [&](Side side) -> Wide { return detail::log_tail(posterior_, parameter, side); },
          Wide{-0.5});
    }
    return rises_ ? own : own.flipped();
  }

  [[nodiscard]] Wide inverse(detail::TailProbability<Wide> level) const {
    const Wide parameter = detail::tail_quantile(posterior_, rises_ ? level : level.flipped());
    if (power_ && !detail::in_normal_range(parameter)) {
      return detail::solve_tail(
          [this](Wide x) -> detail::Tail<Wide> { return tail(x); },
          detail::UnconstrainingTransform<Wide>{support().lower, support().upper}, level);
    }
    return forward(parameter);
  }

  Posterior posterior_;
  [[no_unique_address]] L likelihood_;
  Interval<Wide> domain_;
  std::optional<PowerLaw> power_;
  bool rises_ = true;
};

namespace detail {

template <class Posterior, class L>
concept HasNamedMean =
    requires(const Posterior& d, const L& likelihood) { likelihood.mean_outcome(d); };

}  // namespace detail

/// A named distribution where the likelihood has one, a mixture for a mixture, and otherwise a
/// `MeanOutcome`.
template <class Posterior, Likelihood L>
  requires ConjugateTo<Posterior, L> &&
           (detail::HasNamedMean<Posterior, L> || detail::Mixed<Posterior> ||
            requires { typename MeanOutcome<Posterior, L>; })
[[nodiscard]] auto mean_outcome(const Posterior& posterior, const L& likelihood) {
  if constexpr (detail::HasNamedMean<Posterior, L>) {
    return likelihood.mean_outcome(posterior);
  } else if constexpr (detail::Mixed<Posterior>) {
    using Part = typename Posterior::component_type;
    return posterior.map([&](const Part& d) -> decltype(mean_outcome(d, likelihood)) {
      return mean_outcome(d, likelihood);
    });
  } else {
    return MeanOutcome<Posterior, L>{posterior, likelihood};
  }
}

/// Under a hurdle it is the chance of crossing, times the mean beyond.
template <Comparable Crossing, class Beyond, Likelihood L>
  requires ConjugateTo<Independent<Crossing, Beyond>, likelihood::Hurdle<L>>
[[nodiscard]] auto mean_outcome(const Independent<Crossing, Beyond>& posterior,
                                const likelihood::Hurdle<L>& likelihood) {
  const auto& [crossing, beyond] = posterior.parts();
  const auto mean = mean_outcome(beyond, std::get<1>(likelihood.parts()));
  if constexpr (requires { requires ContinuousDistribution<detail::PredictiveOf<Beyond, L>>; }) {
    return product(crossing, mean);
  } else {
    return product(crossing, Affine{mean, 1, likelihood.shift()});
  }
}

template <class Prior, class L>
[[nodiscard]] auto mean_outcome(const Model<Prior, L>& model)
    -> decltype(mean_outcome(model.posterior(), model.likelihood())) {
  return mean_outcome(model.posterior(), model.likelihood());
}

}  // namespace conjugate
