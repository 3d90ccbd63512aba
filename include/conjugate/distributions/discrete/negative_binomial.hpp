/// \file
/// NegativeBinomial(r, p): the failures before success number r, in trials that succeed with
/// probability p. The mass at k is Γ(r + k)/(Γ(r) k!) pʳ (1 − p)ᵏ. With r = 1 it is the geometric
/// distribution, from 0.
#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string_view>

#include <conjugate/detail/numerics/random/count_variates.hpp>
#include <conjugate/detail/numerics/special/count_masses.hpp>
#include <conjugate/detail/numerics/special/incomplete.hpp>
#include <conjugate/detail/numerics/special/logit_beta_distribution.hpp>
#include <conjugate/distributions/detail/discrete.hpp>
#include <conjugate/distributions/discrete/binomial.hpp>

namespace conjugate {

namespace detail {

/// At most k failures come before success r exactly when r + k trials hold r successes or more.
/// This is that number of trials, if r is whole and they are few enough for a correctly rounded
/// sum.
template <std::floating_point Real>
std::optional<std::int64_t> few_trials(Real successes, Real failures) noexcept {
  return is_count(successes) && successes + failures <= 100
             ? std::optional{static_cast<std::int64_t>(successes + failures)}
             : std::nullopt;
}

}  // namespace detail

template <std::floating_point Real = double>
class NegativeBinomial : public detail::Discrete<NegativeBinomial<Real>, Real> {
 public:
  static constexpr std::string_view name = "NegativeBinomial";

  /// The successes need not be whole.
  template <Number R, Number P>
  constexpr NegativeBinomial(R successes, P probability)
      : successes_{detail::require_shape<Real>(name, "successes", successes)},
        probability_{detail::require_probability<Real>(name, "probability", probability)} {
    check_positive(probability_).in("probability").require(name);
  }

  [[nodiscard]] constexpr Real successes() const noexcept { return successes_; }
  [[nodiscard]] constexpr Real probability() const noexcept { return probability_; }
  [[nodiscard]] constexpr Fields<Field<"successes", Real>, Field<"probability", Real>> fields()
      const {
    return {successes_, probability_};
  }

  [[nodiscard]] constexpr Interval<std::int64_t> support() const noexcept {
    return {0, probability_ < 1 ? detail::unbounded : 0};
  }
  [[nodiscard]] constexpr Real mean() const noexcept {
    return static_cast<Real>(successes_ * odds_against());
  }
  [[nodiscard]] constexpr Real variance() const noexcept { return mean() / probability_; }
  [[nodiscard]] std::int64_t mode() const {
    return successes_ > 1
               ? detail::require_floor(name, "the mode", (Wide{successes_} - 1) * odds_against())
               : 0;
  }

 private:
  friend detail::DistributionAccess;
  using Wide = detail::Wide<Real>;
  using Count = detail::DoubleDouble<Wide>;

  [[nodiscard]] constexpr Wide odds_against() const noexcept {
    return (1 - Wide{probability_}) / probability_;
  }

  /// The last of the r + k trials must be one of the successes.
  [[nodiscard]] Wide log_density(Count k) const {
    return detail::binomial_log_mass<Wide>(successes_, k, probability_) -
           detail::log1p_ratio<Wide>(k.high, successes_);
  }

  /// P(K ≤ k) is the cdf of Beta(r, k + 1) at p.
  [[nodiscard]] detail::Tail<Wide> tail(Count k) const {
    if (const auto trials = detail::few_trials<Wide>(successes_, k.high)) {
      return detail::DistributionAccess::tail(Binomial<Wide>{*trials, probability_},
                                              Count{successes_ - 1})
          .flipped();
    }
    const detail::LogitBetaDistribution<Wide> logit_beta{successes_, k + 1};
    return detail::Tails{name, logit_beta}.at(logit_beta.at(probability_));
  }

  [[nodiscard]] std::array<double, 1> gamma_shapes() const noexcept {
    return {static_cast<double>(successes_)};
  }

  template <class Source>
  std::int64_t draw(Source& source) const {
    return detail::poisson_variate(
        name, source,
        source.gamma(gamma_shapes()[0]).over(1.0) * static_cast<double>(odds_against()));
  }

  Real successes_;
  Real probability_;
};

template <Number R, Number P>
NegativeBinomial(R, P) -> NegativeBinomial<detail::DeducedReal<R, P>>;

}  // namespace conjugate
