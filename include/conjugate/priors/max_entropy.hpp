/// \file
/// The member of a family with the greatest entropy, among those with a given mass in an interval.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include <conjugate/detail/numerics/solvers/maximum.hpp>
#include <conjugate/distributions/derived/truncated.hpp>
#include <conjugate/priors/elicitation.hpp>

namespace conjugate {
namespace detail {

template <class D>
struct EntropyMaximum {
  std::optional<D> member;
  std::optional<Side> edge;  // of the search, if the entropy was still rising there
};

/// The entropy may have several local maxima along a path of members, so the whole path is scanned.
template <class D, std::invocable<double> Path>
EntropyMaximum<D> maximize_entropy(Path path, double from, double to, int steps) {
  const auto entropy = [&](double v) -> double {
    const std::optional<D> d = path(v);
    return d ? d->entropy() : -plus_infinity<double>();
  };
  const auto place = [&](std::ptrdiff_t i) -> double {
    return std::lerp(from, to, static_cast<double>(i) / steps);
  };
  std::vector<typename D::real_type> entropies;
  for (int i = 0; i <= steps; ++i) {
    entropies.push_back(entropy(place(i)));
  }
  const auto best = std::ranges::max_element(entropies);
  const std::ptrdiff_t i = best - entropies.begin();
  if (i == 0 || !is_finite(best[-1])) {
    return {std::nullopt, Side::lower};
  }
  if (i == steps || !is_finite(best[1])) {
    return {std::nullopt, Side::upper};
  }
  return {path(highest_point(entropy, UnconstrainingTransform<double>{place(i - 1), place(i + 1)})),
          std::nullopt};
}

/// The search is over the division of the remaining mass between the two tails. If one tail is to
/// hold none, or too little for a `double`, its constraint is slack, and the search is over the
/// size instead.
template <class D>
std::optional<D> max_entropy_member(Interval<double> range, double mass) {
  const auto constraint = [&](Side side, double logit) -> QuantileConstraint<double> {
    const double share = 1 / (1 + std::exp(-logit));
    const double rest = mass + (1 - mass) / (1 + std::exp(logit));
    return {rest < 0.5 ? TailProbability<double>{opposite(side), rest}
                       : TailProbability<double>{side, (1 - mass) * share},
            side == Side::lower ? range.lower : range.upper};
  };
  const bool has_lower = static_cast<bool>(Elicitation<D>::check_value(range.lower));
  const bool has_upper = static_cast<bool>(Elicitation<D>::check_value(range.upper));
  if constexpr (std::same_as<D, Normal<double>>) {
    return has_lower && has_upper
               ? with_quantiles<D>(constraint(Side::lower, 0), constraint(Side::upper, 0))
               : std::nullopt;
  } else {
    Side slack = has_lower ? Side::upper : Side::lower;
    if (has_lower && has_upper) {
      const auto split = [&](double v) -> std::optional<D> {
        return with_quantiles<D>(constraint(Side::lower, std::sinh(v)),
                                 constraint(Side::upper, -std::sinh(v)));
      };
      const auto [member, edge] = maximize_entropy<D>(split, -7, 7, 56);
      if (!edge) {
        return member;
      }
      slack = *edge;
    }
    const QuantileConstraint<double> binding = constraint(opposite(slack), 700);
    const auto sized = [&](double v) -> std::optional<D> {
      return Elicitation<D>::with_quantile(std::exp(std::sinh(v)), binding.level, binding.x);
    };
    const std::optional<D> member = maximize_entropy<D>(sized, -3, 5.5, 85).member;
    const bool holds = member && magnitude(log_mass_between(*member, range.lower, range.upper) -
                                           std::log(mass)) < 1e-9;
    return holds ? member : std::nullopt;
  }
}

}  // namespace detail

/// The `Beta`, `Gamma`, `InverseGamma` or `Normal` with the most entropy that has exactly `mass` in
/// the interval, as in `max_entropy<Gamma>(Interval{1, 10}, 0.9)`.
template <template <class> class F, Number T = double, Number M>
  requires detail::Elicitable<F>
[[nodiscard]] F<double> max_entropy(Interval<T> interval, M mass) {
  constexpr std::string_view context = "max_entropy";
  const auto range = detail::require_range<double>(context, interval.lower, interval.upper);
  const auto share = detail::require_value<Beta, double>(context, "mass", mass);
  const auto [first, last] = from_moments<F>(0.5, Variance{0.1}).support();
  if (range.lower < first) {
    Status{range.lower, "the family starts at {}", first}.in("lower").require(context);
  }
  if (range.upper > last) {
    Status{range.upper, "the family ends at {}", last}.in("upper").require(context);
  }
  detail::refuse_if(range.lower == first && range.upper == last, context,
                    "the interval must leave out some of the support");
  if (const auto member = detail::max_entropy_member<F<double>>(range, share)) {
    return *member;
  }
  detail::refuse(context,
                 "ever wider members hold this mass, so none has the most entropy; give a "
                 "shorter interval with two ends, or more mass");
}

}  // namespace conjugate
