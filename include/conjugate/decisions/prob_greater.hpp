/// \file
/// P(A > B) for independent posteriors, with no Monte Carlo noise. A small probability keeps its
/// relative accuracy.
#pragma once

#include <concepts>
#include <type_traits>

#include <conjugate/distributions/beta.hpp>
#include <conjugate/distributions/gamma.hpp>
#include <conjugate/numerics/beta_comparison.hpp>

namespace conjugate {

template <std::floating_point A, std::floating_point B>
std::common_type_t<A, B> prob_greater(const Beta<A>& a, const Beta<B>& b) {
  using Real = std::common_type_t<A, B>;
  return static_cast<Real>(detail::compare_betas<detail::Wide<Real>>(
                               "prob_greater", {a.alpha(), a.beta()}, {b.alpha(), b.beta()})
                               .mass(detail::Side::upper));
}

/// With unit rates, X/(X + Y) is a Beta; A > B when its odds exceed the ratio of the rates.
template <std::floating_point A, std::floating_point B>
std::common_type_t<A, B> prob_greater(const Gamma<A>& a, const Gamma<B>& b) {
  using Real = std::common_type_t<A, B>;
  const detail::LogitBetaLaw<detail::Wide<Real>> law{a.shape(), b.shape()};
  return static_cast<Real>(detail::Tails{"prob_greater", law}
                               .at(law.at_odds(a.rate(), b.rate()))
                               .mass(detail::Side::upper));
}

}  // namespace conjugate
