/// \file
/// Values that are often 0, such as the spend of a visitor. The prior is
/// `Independent{beta, prior}`. The Beta is on the chance of a value other than 0, and the other
/// part sees only those values.
#pragma once

#include <concepts>
#include <optional>
#include <string_view>
#include <tuple>
#include <utility>

#include <conjugate/distributions/derived/hurdle.hpp>
#include <conjugate/likelihoods/discrete/bernoulli.hpp>
#include <conjugate/likelihoods/independent.hpp>

namespace conjugate::likelihood {

/// If the likelihood is one of counts from 0 up, such as a `Poisson`, it sees each count less 1.
template <Likelihood L>
  requires ObservationOf<double, L>
class Hurdle {
 public:
  static constexpr std::string_view name = "Hurdle";

  constexpr explicit Hurdle(L beyond)
      : beyond_{std::move(beyond)}, counts_from_zero_{beyond_.check(0.0) && !beyond_.check(0.5)} {}

  /// The likelihoods of the crossing, and of the values beyond it.
  [[nodiscard]] constexpr std::tuple<Bernoulli, L> parts() const { return {Bernoulli{}, beyond_}; }

  /// What is taken from a value before `L` sees it.
  [[nodiscard]] constexpr int shift() const noexcept { return counts_from_zero_ ? 1 : 0; }

  [[nodiscard]] constexpr Fields<Field<"beyond", L>> fields() const { return {beyond_}; }

  template <std::floating_point Real>
  [[nodiscard]] detail::IndependentKernel<Real, Bernoulli, L> kernel() const {
    return detail::IndependentKernel<Real, Bernoulli, L>{parts()};
  }

  template <Number T>
  constexpr Status check(T x) const {
    if (!detail::is_nan(x) && x == T{0}) {
      return {};
    }
    if (!detail::is_nan(x) && x < T{0} && !beyond_.check(+x)) {
      return {x, "it must not be negative"};
    }
    // The message should show the value as it was given.
    return counts_from_zero_ && detail::is_count(x) && beyond_.check(unshifted(x))
               ? Status{}
               : beyond_.check(+x);
  }

  template <Number T>
  [[nodiscard]] constexpr std::tuple<bool, std::optional<decltype(+T{})>> factor(
      T x) const noexcept {
    return {x != T{0}, x == T{0} ? std::nullopt : std::optional{unshifted(x)}};
  }

  /// The distribution of a value, from those of its two parts.
  template <Distribution Crossing, Distribution D>
  [[nodiscard]] conjugate::Hurdle<D> joint(const Crossing& crossing, D beyond) const {
    return {
        conjugate::Bernoulli<typename D::real_type>::from_odds(crossing.pdf(1), crossing.pdf(0)),
        std::move(beyond), shift()};
  }

 private:
  template <Number T>
  [[nodiscard]] constexpr decltype(+T{}) unshifted(T x) const noexcept {
    return x - static_cast<decltype(+T{})>(shift());
  }

  L beyond_;
  bool counts_from_zero_;
};

}  // namespace conjugate::likelihood
