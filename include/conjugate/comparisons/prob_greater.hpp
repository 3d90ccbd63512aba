/// \file
/// P(A > B) for independent posteriors, with no Monte Carlo noise. A small probability keeps its
/// relative accuracy.
#pragma once

#include <algorithm>
#include <concepts>
#include <optional>
#include <type_traits>

#include <conjugate/comparisons/combinations.hpp>
#include <conjugate/detail/numerics/special/beta_comparison.hpp>
#include <conjugate/distributions/continuous/beta.hpp>
#include <conjugate/distributions/continuous/gamma.hpp>
#include <conjugate/distributions/detail/mixture/left_out_tails.hpp>

namespace conjugate {
namespace detail {

/// The mean of f over the components of one of two distributions, of which at least one is a
/// mixture.
template <class A, class B, class Function, std::floating_point Real = Wide<CommonReal<A, B>>>
CommonReal<A, B> average_over_pairs(const A& a, const B& b, Function f) {
  using Result = CommonReal<A, B>;
  if constexpr (Mixed<A>) {
    return static_cast<Result>(
        component_average<Real>(a, [&](const auto& d) -> Real { return f(d, b); }));
  } else {
    return static_cast<Result>(
        component_average<Real>(b, [&](const auto& d) -> Real { return f(a, d); }));
  }
}

/// Whether two mixtures have so many pairs of components that it is quicker to tabulate each whole.
template <class A, class B>
bool has_many_pairs([[maybe_unused]] const A& a, [[maybe_unused]] const B& b) noexcept {
  if constexpr (Mixed<A> && Mixed<B>) {
    return std::min(a.components().size(), b.components().size()) > 4 * few_components;
  }
  return false;
}

/// P(A > B) by the fast rule, which can give a chance near 1 even where its complement is out of
/// reach.
template <Comparable A, Comparable B>
std::optional<CommonReal<A, B>> tabulated_chance(const Difference<A, B>& gap) {
  const auto chance = DistributionAccess::fast_rule(gap).tail(0, Side::upper);
  return chance ? std::optional{static_cast<CommonReal<A, B>>(*chance)} : std::nullopt;
}

template <Comparable D, Number T>
RealOf<D> chance_beyond(const D& d, T number, Side side) {
  check_point(number).in("the number").require("prob_greater");
  if constexpr (ContinuousDistribution<D>) {
    using Real = Wide<RealOf<D>>;
    return static_cast<RealOf<D>>(
        wide_tail(d, central_interval<Real>(d, 0), static_cast<Real>(number)).mass(side));
  } else {
    const auto x = static_cast<RealOf<D>>(number);
    return static_cast<RealOf<D>>(
        side == Side::lower ? d.cdf(x) : std::exp(log_complement<Wide<RealOf<D>>>(d, x)));
  }
}

}  // namespace detail

template <std::floating_point A, std::floating_point B>
[[nodiscard]] std::common_type_t<A, B> prob_greater(const Beta<A>& a, const Beta<B>& b) {
  using Real = std::common_type_t<A, B>;
  return static_cast<Real>(detail::compare_betas<detail::Wide<Real>>(
                               "prob_greater", {a.alpha(), a.beta()}, {b.alpha(), b.beta()})
                               .mass(detail::Side::upper));
}

/// With unit rates, X/(X + Y) is a Beta; A > B when its odds exceed the ratio of the rates.
template <std::floating_point A, std::floating_point B>
[[nodiscard]] std::common_type_t<A, B> prob_greater(const Gamma<A>& a, const Gamma<B>& b) {
  using Real = std::common_type_t<A, B>;
  const detail::LogitBetaDistribution<detail::Wide<Real>> logit{a.shape(), b.shape()};
  return static_cast<Real>(detail::Tails{"prob_greater", logit}
                               .at(logit.at_odds(a.rate(), b.rate()))
                               .mass(detail::Side::upper));
}

template <std::floating_point A, std::floating_point B>
[[nodiscard]] std::common_type_t<A, B> prob_greater(const InverseGamma<A>& a,
                                                    const InverseGamma<B>& b) {
  return prob_greater(Gamma<B>{b.shape(), Rate{b.scale()}}, Gamma<A>{a.shape(), Rate{a.scale()}});
}

template <std::floating_point A, std::floating_point B>
[[nodiscard]] std::common_type_t<A, B> prob_greater(const Normal<A>& a, const Normal<B>& b) {
  using Real = std::common_type_t<A, B>;
  using Wide = Normal<detail::Wide<Real>>;
  return static_cast<Real>(difference(Wide{a}, Wide{b}).sf(0));
}

/// For any two continuous distributions.
template <Comparable A, Comparable B>
[[nodiscard]] detail::CommonReal<A, B> prob_greater(const A& a, const B& b) {
  using Real = detail::Wide<detail::CommonReal<A, B>>;
  if constexpr (detail::Mixed<A> || detail::Mixed<B>) {
    detail::require_independent("prob_greater", a, b);
    if constexpr (detail::Mixed<A> && detail::Mixed<B>) {
      if (const auto chance = detail::has_many_pairs(a, b) ? detail::tabulated_chance<A, B>({a, b})
                                                           : std::nullopt) {
        return *chance;
      }
    }
    return detail::average_over_pairs(
        a, b, [](const auto& x, const auto& y) -> Real { return prob_greater(x, y); });
  } else {
    const Difference<A, B> gap{a, b};
    const std::optional<detail::CommonReal<A, B>> chance = detail::tabulated_chance<A, B>(gap);
    return chance ? *chance : gap.sf(0);
  }
}

/// A number stands for itself.
template <Comparable A, Number T>
[[nodiscard]] detail::RealOf<A> prob_greater(const A& a, T b) {
  return detail::chance_beyond(a, b, detail::Side::upper);
}

template <Number T, Comparable B>
[[nodiscard]] detail::RealOf<B> prob_greater(T a, const B& b) {
  return detail::chance_beyond(b, a, detail::Side::lower);
}

}  // namespace conjugate
