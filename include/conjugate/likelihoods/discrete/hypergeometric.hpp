/// \file
/// Draws without replacement from a lot of N items, of which an unknown number are successes. The
/// posterior is about the items that remain.
///
///     BetaBinomial(N, α, β), k of n  →  BetaBinomial(N − n, α + k, β + n − k)
///                                    →  BetaBinomial(draws, α, β)
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string_view>

#include <conjugate/core/detail/restoring.hpp>
#include <conjugate/distributions/discrete/hypergeometric.hpp>
#include <conjugate/kernels/detail/urn.hpp>
#include <conjugate/likelihoods/discrete/binomial.hpp>

namespace conjugate {

namespace likelihood {

/// An observation is `Trials`, or a number of successes among the likelihood's own draws.
class Hypergeometric {
 public:
  static constexpr std::string_view name = "Hypergeometric";

  /// For observations that carry their own draws.
  constexpr Hypergeometric() noexcept = default;

  template <Number T>
  constexpr explicit Hypergeometric(T draws) : draws_{detail::require_trials(name, draws)} {}

  /// `Flat` and `mle` need the size of the lot, which a BetaBinomial prior holds itself.
  template <Number T, Number N>
  constexpr Hypergeometric(T draws, Population<N> population)
      : draws_{detail::require_trials(name, draws)},
        population_{detail::require_count(name, "population", population.value)} {}

  /// Throws if none were given.
  [[nodiscard]] constexpr std::int64_t draws() const {
    check_has_draws().require(name);
    return draws_;
  }

  [[nodiscard]] constexpr Fields<ComputedField<"draws", std::optional<std::int64_t>>,
                                 ComputedField<"population", std::optional<std::int64_t>>>
  fields() const {
    return {detail::if_known(draws_), detail::if_known(population_)};
  }

  template <std::floating_point Real>
  [[nodiscard]] constexpr detail::UrnKernel<Real> kernel() const noexcept {
    return detail::UrnKernel<Real>{population_};
  }

  static constexpr Status check(Trials x) noexcept { return Binomial::check(x); }

  template <Number T>
  constexpr Status check(T successes) const {
    return draws_ < 0 ? check_has_draws() : tosses().check(successes);
  }

  template <ObservationOf<Binomial> T>
  [[nodiscard]] constexpr BetaFactor<std::int64_t> factor(T x) const {
    return tosses().factor(x);
  }

  template <std::floating_point Real, ObservationOf<Binomial> T>
  [[nodiscard]] detail::DoubleDouble<Real> log_constant(T x) const {
    return tosses().template log_constant<Real>(x);
  }

  /// For the whole lot, given its successes.
  [[nodiscard]] constexpr conjugate::Hypergeometric<> distribution(std::int64_t successes) const {
    return {population_, successes, draws()};
  }

  /// For the items that remain.
  template <std::floating_point Real>
  [[nodiscard]] conjugate::Hypergeometric<Real> plug_in(const BetaBinomial<Real>& posterior) const {
    return {posterior.trials(), posterior.mode(), draws()};
  }

  template <std::floating_point Real>
  [[nodiscard]] constexpr BetaBinomial<Real> predictive(const BetaBinomial<Real>& posterior) const {
    if (draws() > posterior.trials()) {
      Status{draws_, "only {} items remain", posterior.trials()}
          .in("the number of draws")
          .require(name);
    }
    return {draws_, posterior.alpha(), posterior.beta()};
  }

 private:
  friend detail::Restorer;

  static Hypergeometric from_fields(std::optional<std::int64_t> draws,
                                    std::optional<std::int64_t> population) {
    if (population) {
      return {draws.value_or(-1), Population{*population}};
    }
    return draws ? Hypergeometric{*draws} : Hypergeometric{};
  }

  [[nodiscard]] constexpr Binomial tosses() const {
    return draws_ < 0 ? Binomial{} : Binomial{draws_};
  }

  constexpr Status check_has_draws() const noexcept {
    return draws_ >= 0
               ? Status{}
               : Status{"the number of draws is not known; say likelihood::Hypergeometric{draws}"};
  }

  std::int64_t draws_ = -1;
  std::int64_t population_ = -1;
};

}  // namespace likelihood

template <std::floating_point Real>
struct default_likelihood<BetaBinomial<Real>, Trials> {
  static constexpr likelihood::Hypergeometric of(const BetaBinomial<Real>& /*prior*/) { return {}; }
};

}  // namespace conjugate
