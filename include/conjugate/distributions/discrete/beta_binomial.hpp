/// \file
/// BetaBinomial(n, α, β): the successes in n trials whose probability is Beta(α, β). The mass at k
/// is C(n, k) B(α + k, β + n − k)/B(α, β).
#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <string_view>

#include <conjugate/detail/numerics/random/count_variates.hpp>
#include <conjugate/detail/numerics/special/beta_comparison.hpp>
#include <conjugate/detail/numerics/special/count_masses.hpp>
#include <conjugate/distributions/detail/discrete.hpp>

namespace conjugate {

template <std::floating_point Real = double>
class BetaBinomial : public detail::Discrete<BetaBinomial<Real>, Real> {
 public:
  static constexpr std::string_view name = "BetaBinomial";

  template <Number N, Number A, Number B>
  constexpr BetaBinomial(N trials, A alpha, B beta)
      : trials_{detail::require_trials(name, trials)},
        alpha_{detail::require_positive<Real>(name, "alpha", alpha)},
        beta_{detail::require_positive<Real>(name, "beta", beta)} {
    detail::require_within_limit(name, "alpha + beta", total());
  }

  [[nodiscard]] constexpr std::int64_t trials() const noexcept { return trials_; }
  [[nodiscard]] constexpr Real alpha() const noexcept { return alpha_; }
  [[nodiscard]] constexpr Real beta() const noexcept { return beta_; }
  [[nodiscard]] constexpr Fields<Field<"trials", std::int64_t>, Field<"alpha", Real>,
                                 Field<"beta", Real>>
  fields() const {
    return {trials_, alpha_, beta_};
  }

  [[nodiscard]] constexpr Interval<std::int64_t> support() const noexcept { return {0, trials_}; }
  [[nodiscard]] constexpr Real mean() const noexcept {
    return static_cast<Real>(n().high * (alpha_ / total()));
  }

  [[nodiscard]] constexpr Real variance() const noexcept {
    return static_cast<Real>(mean() * (beta_ / total()) * ((total() + n().high) / (total() + 1)));
  }

  /// The mass rises to k while k (α + β − 2) ≤ (n + 1)(α − 1).
  [[nodiscard]] std::int64_t mode() const {
    if (total() <= 2) {
      return alpha_ > beta_ ? trials_ : 0;
    }
    return detail::floor_up_to((n().high + 1) * ((Wide{alpha_} - 1) / (total() - 2)), trials_);
  }

 private:
  friend detail::DistributionAccess;
  using Wide = detail::Wide<Real>;
  using Count = detail::DoubleDouble<Wide>;

  [[nodiscard]] constexpr Count n() const noexcept { return Count::from_count(trials_); }
  [[nodiscard]] constexpr Wide total() const noexcept { return Wide{alpha_} + beta_; }

  [[nodiscard]] Wide log_density(Count k) const {
    return detail::beta_binomial_log_mass<Wide>(k, n() - k, alpha_, beta_);
  }

  /// K ≤ k exactly when order statistic k + 1 of n uniforms exceeds the probability of success.
  [[nodiscard]] detail::Tail<Wide> tail(Count k) const {
    const auto ratio = [this](Wide j) -> Count {
      const Wide remaining = n().high - j;
      return Count::sum(alpha_, j) * remaining / (Count::sum(beta_, remaining - 1) * (j + 1));
    };
    if (const auto sum = detail::short_sum_tail<Wide>(k.high, n().high, ratio)) {
      return *sum;
    }
    return detail::compare_betas<Wide>(name, {alpha_, beta_}, {k + 1, n() - k});
  }

  [[nodiscard]] std::array<double, 2> gamma_shapes() const noexcept {
    return {static_cast<double>(alpha_), static_cast<double>(beta_)};
  }

  template <class Source>
  std::int64_t draw(Source& source) const {
    const auto [p, q] = detail::beta_variate(source, gamma_shapes());
    return detail::binomial_variate(source, trials_, p, q);
  }

  [[nodiscard]] detail::simd::BetaBinomialForm simd_form() const {
    const Wide constant =
        detail::LogitBetaDistribution<Wide>{alpha_, beta_}.log_peak() -
        detail::log_gamma_remainder(total() + n().high) + detail::factorial_remainder(n().high) -
        std::log(alpha_ / total() * (beta_ / total()) * (total() + n().high) * n().high);
    return {{detail::simd::are_moderate(alpha_, beta_) && n().high < Wide{0x1p52}, constant},
            n().high,
            alpha_,
            beta_};
  }

  std::int64_t trials_;
  Real alpha_;
  Real beta_;
};

template <Number N, Number A, Number B>
BetaBinomial(N, A, B) -> BetaBinomial<detail::DeducedReal<A, B>>;

}  // namespace conjugate
