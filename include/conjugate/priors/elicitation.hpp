/// \file
/// Prior elicitation: from a mean and a spread, from two quantiles, or from a mean and an effective
/// sample size. The family is the template argument, as in
///     from_moments<Beta>(0.2, StdDev{0.05}).
#pragma once

#include <concepts>
#include <initializer_list>
#include <string_view>
#include <vector>

#include <conjugate/core/conjugacy.hpp>
#include <conjugate/distributions/discrete/categorical.hpp>
#include <conjugate/priors/detail/fitted_families.hpp>
#include <conjugate/priors/detail/unit_information.hpp>

namespace conjugate {

/// The belief that the parameter is at most `value`, with this probability.
struct Quantile {
  double probability;
  double value;
};

namespace detail {

template <template <class> class F, std::floating_point Real, Number T>
Real require_value(std::string_view context, const char* name, T x) {
  Elicitation<F<Real>>::check_value(static_cast<Real>(x)).in(name).require(context);
  return static_cast<Real>(x);
}

inline constexpr std::string_view pseudo_context = "from_pseudo_observations";

template <std::floating_point Real, Number N>
Real require_pseudo_observations(N count) {
  return require_positive<Real>(pseudo_context, "the number of observations", count);
}

}  // namespace detail

/// The `Beta`, `Gamma`, `InverseGamma` or `Normal` with this mean and spread.
template <template <class> class F, Number M, Spread V,
          std::floating_point Real = detail::DeducedReal<M, typename V::value_type>>
  requires detail::Elicitable<F>
[[nodiscard]] F<Real> from_moments(M mean, V spread) {
  using Wide = detail::Wide<Real>;
  constexpr std::string_view context = "from_moments";
  const auto centre = detail::require_value<F, Wide>(context, "mean", mean);
  return F<Real>{detail::Elicitation<F<Wide>>::from_moments(
      context, centre, detail::require_variance<Wide>(context, spread))};
}

/// The `Beta`, `Gamma`, `InverseGamma` or `Normal` with these two quantiles, given in any order.
template <template <class> class F>
  requires detail::Elicitable<F>
[[nodiscard]] F<double> from_quantiles(Quantile first, Quantile second) {
  constexpr std::string_view context = "from_quantiles";
  const auto constraint = [&](Quantile q) -> detail::QuantileConstraint<double> {
    detail::require_value<Beta, double>(context, "probability", q.probability);
    return {detail::TailProbability<double>{detail::Side::lower, q.probability}.smaller(),
            detail::require_value<F, double>(context, "value", q.value)};
  };
  if (second.probability < first.probability) {
    std::swap(first, second);
  }
  const detail::QuantileConstraint<double> low = constraint(first);
  const detail::QuantileConstraint<double> high = constraint(second);
  if (first.probability == second.probability) {
    Status{first.probability, "the two must differ"}.in("each probability").require(context);
  }
  if (second.value <= first.value) {
    Status{second.value, "it must be above the other, {}", first.value}
        .in("the value with the greater probability")
        .require(context);
  }
  if (const auto member = detail::with_quantiles<F<double>>(low, high)) {
    return *member;
  }
  detail::refuse(context,
                 "the parameters would be beyond the limits of double; the values must be "
                 "neither so close nor so far apart for their probabilities");
}

/// The `Beta` with this mean that is worth `count` trials.
template <template <class> class F, Number M, Number N,
          std::floating_point Real = detail::DeducedReal<M, N>>
  requires std::same_as<F<Real>, Beta<Real>>
[[nodiscard]] Beta<Real> from_pseudo_observations(M mean, N count) {
  const auto share = detail::require_value<F, Real>(detail::pseudo_context, "mean", mean);
  const auto size = detail::require_pseudo_observations<Real>(count);
  return {share * size, (1 - share) * size};
}

/// The `Dirichlet` with this mean, whose entries add up to 1, that is worth `count` trials.
template <template <class> class F, NumberRange Shares = std::initializer_list<double>, Number N,
          std::floating_point Real = detail::DeducedReal<detail::Element<Shares>, N>>
  requires detail::OnSimplex<F<Real>>
[[nodiscard]] F<Real> from_pseudo_observations(Shares&& mean, N count) {
  const auto size = detail::require_pseudo_observations<Real>(count);
  std::vector<Real> alpha;
  detail::DoubleDouble<detail::Wide<Real>> sum;
  for (const detail::Element<Shares> share : mean) {
    check_positive(share).in("mean").at(std::ssize(alpha)).require(detail::pseudo_context);
    sum += static_cast<Real>(share);
    alpha.push_back(static_cast<Real>(share) * size);
  }
  if (!detail::is_one<Real, detail::Element<Shares>>(sum.value())) {
    Status{sum.value(), "it must be 1"}.in("the sum of the means").require(detail::pseudo_context);
  }
  return F<Real>{alpha};
}

/// The prior with this mean whose `effective_sample_size` under the likelihood is `count`.
template <template <class> class F, Number M, Number N, Likelihood L,
          std::floating_point Real = detail::DeducedReal<M, N>>
  requires detail::Elicitable<F> && ConjugateTo<F<Real>, L> &&
           (std::same_as<F<Real>, Beta<Real>> || detail::CountsEvents<L> ||
            detail::MeasuresRate<L> || detail::MeasuresMean<L>)
[[nodiscard]] F<Real> from_pseudo_observations(M mean, N count, const L& likelihood) {
  using Wide = detail::Wide<Real>;
  const auto centre = detail::require_value<F, Wide>(detail::pseudo_context, "mean", mean);
  const auto size = detail::require_pseudo_observations<Wide>(count);
  if constexpr (detail::CountsEvents<L>) {
    const Wide exposure = size * static_cast<Wide>(likelihood.exposure());
    return {centre * exposure, Rate{exposure}};
  } else if constexpr (detail::MeasuresMean<L>) {
    return {centre, Precision{size * detail::precision_per_observation<Wide>(likelihood)}};
  } else if constexpr (std::same_as<F<Real>, Gamma<Real>>) {
    const Wide shape = size * detail::shape_per_observation<Wide>(likelihood);
    return {shape, Rate{shape / centre}};
  } else if constexpr (std::same_as<F<Real>, InverseGamma<Real>>) {
    const Wide each = detail::shape_per_observation<Wide>(likelihood);
    if (size * each <= 1) {
      Status{size, "an InverseGamma has a mean only above {}", 1 / each}
          .in("the number of observations")
          .require(detail::pseudo_context);
    }
    return {size * each, Scale{centre * (size * each - 1)}};
  } else {
    return from_pseudo_observations<F>(mean, count);
  }
}

}  // namespace conjugate
