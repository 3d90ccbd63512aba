/// \file
/// Binomial(n, p): the mass C(n, k) pᵏ (1 − p)^(n − k) at each count k up to n.
#pragma once

#include <concepts>
#include <cstdint>
#include <string_view>

#include <conjugate/detail/numerics/random/count_variates.hpp>
#include <conjugate/detail/numerics/special/count_masses.hpp>
#include <conjugate/detail/numerics/special/incomplete.hpp>
#include <conjugate/detail/numerics/special/logit_beta_distribution.hpp>
#include <conjugate/distributions/algorithms/divergence.hpp>
#include <conjugate/distributions/detail/discrete.hpp>
#include <conjugate/distributions/discrete/bernoulli.hpp>

namespace conjugate {

template <std::floating_point Real = double>
class Binomial : public detail::Discrete<Binomial<Real>, Real> {
 public:
  static constexpr std::string_view name = "Binomial";

  template <Number N, Number P>
  constexpr Binomial(N trials, P probability)
      : trials_{detail::require_trials(name, trials)},
        probability_{detail::require_probability<Real>(name, "probability", probability)} {}

  [[nodiscard]] constexpr std::int64_t trials() const noexcept { return trials_; }
  [[nodiscard]] constexpr Real probability() const noexcept { return probability_; }
  [[nodiscard]] constexpr Fields<Field<"trials", std::int64_t>, Field<"probability", Real>> fields()
      const {
    return {trials_, probability_};
  }

  [[nodiscard]] constexpr Interval<std::int64_t> support() const noexcept { return {0, trials_}; }
  [[nodiscard]] constexpr Real mean() const noexcept {
    return static_cast<Real>(n().high * probability_);
  }
  [[nodiscard]] constexpr Real variance() const noexcept { return mean() * (1 - probability_); }

  [[nodiscard]] std::int64_t mode() const {
    return detail::floor_up_to((n().high + 1) * probability_, trials_);
  }

 private:
  friend detail::DistributionAccess;
  using Wide = detail::Wide<Real>;
  using Count = detail::DoubleDouble<Wide>;

  [[nodiscard]] constexpr Count n() const noexcept { return Count::from_count(trials_); }

  [[nodiscard]] Wide log_density(Count k) const {
    return detail::binomial_log_mass<Wide>(k, n() - k, probability_);
  }

  /// K ≤ k exactly when order statistic k + 1 of n uniforms, a Beta(k + 1, n − k), exceeds p.
  [[nodiscard]] detail::Tail<Wide> tail(Count k) const {
    if (probability_ == 0 || probability_ == 1) {
      return {probability_ == 0 ? detail::Side::upper : detail::Side::lower, 0};
    }
    const auto ratio = [this](Wide j) -> Count {
      return Count::product(n().high - j, probability_) / (Count::sum(1, -probability_) * (j + 1));
    };
    if (const auto sum = detail::short_sum_tail<Wide>(k.high, n().high, ratio)) {
      return *sum;
    }
    const detail::LogitBetaDistribution<Wide> logit_beta{k + 1, n() - k};
    return detail::Tails{name, logit_beta}.at(logit_beta.at(probability_)).flipped();
  }

  template <class Source>
  std::int64_t draw(Source& source) const {
    return detail::binomial_variate(source, trials_, static_cast<double>(probability_),
                                    static_cast<double>(1 - Wide{probability_}));
  }

  [[nodiscard]] detail::simd::BinomialForm simd_form() const {
    const Wide constant = detail::factorial_remainder(n().high) - detail::log_two_pi<Wide> -
                          std::log(n().high * n().high * probability_ * (1 - probability_)) / 2;
    return {{detail::simd::are_moderate(probability_, 1 - probability_) && n().high < Wide{0x1p52},
             constant},
            n().high,
            probability_};
  }

  std::int64_t trials_;
  Real probability_;
};

template <Number N, Number P>
Binomial(N, P) -> Binomial<detail::DeducedReal<P>>;

/// KL(p ‖ q).
template <std::floating_point Real>
Real kl_divergence(const Binomial<Real>& p, const Binomial<Real>& q) {
  if (p.trials() != q.trials() || p.trials() == 0) {
    return detail::numerical_divergence(p, q);
  }
  return static_cast<Real>(p.trials()) *
         kl_divergence(Bernoulli{p.probability()}, Bernoulli{q.probability()});
}

}  // namespace conjugate
