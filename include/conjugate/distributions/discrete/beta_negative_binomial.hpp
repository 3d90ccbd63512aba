/// \file
/// BetaNegativeBinomial(r, α, β): the failures before success number r, in trials whose probability
/// is Beta(α, β). The mass at k is Γ(r + k)/(Γ(r) k!) B(α + r, β + k)/B(α, β).
#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <string_view>
#include <utility>

#include <conjugate/distributions/discrete/beta_binomial.hpp>
#include <conjugate/distributions/discrete/negative_binomial.hpp>

namespace conjugate {

template <std::floating_point Real = double>
class BetaNegativeBinomial : public detail::Discrete<BetaNegativeBinomial<Real>, Real> {
 public:
  static constexpr std::string_view name = "BetaNegativeBinomial";

  template <Number R, Number A, Number B>
  constexpr BetaNegativeBinomial(R successes, A alpha, B beta)
      : successes_{detail::require_shape<Real>(name, "successes", successes)},
        alpha_{detail::require_shape<Real>(name, "alpha", alpha)},
        beta_{detail::require_shape<Real>(name, "beta", beta)} {}

  [[nodiscard]] constexpr Real successes() const noexcept { return successes_; }
  [[nodiscard]] constexpr Real alpha() const noexcept { return alpha_; }
  [[nodiscard]] constexpr Real beta() const noexcept { return beta_; }
  [[nodiscard]] constexpr Fields<Field<"successes", Real>, Field<"alpha", Real>,
                                 Field<"beta", Real>>
  fields() const {
    return {successes_, alpha_, beta_};
  }

  [[nodiscard]] constexpr Interval<std::int64_t> support() const noexcept {
    return {0, detail::unbounded};
  }
  [[nodiscard]] constexpr Real mean() const noexcept {
    return alpha_ > 1 ? successes_ * (beta_ / (alpha_ - 1)) : detail::plus_infinity<Real>();
  }
  [[nodiscard]] constexpr Real variance() const noexcept {
    return alpha_ > 2
               ? mean() * (1 + beta_ / (alpha_ - 1)) * ((alpha_ - 1 + successes_) / (alpha_ - 2))
               : detail::plus_infinity<Real>();
  }

  /// The mass rises to k while k (α + 1) ≤ (r − 1)(β − 1).
  [[nodiscard]] std::int64_t mode() const {
    const Wide last = (Wide{successes_} - 1) * (Wide{beta_} - 1) / (Wide{alpha_} + 1);
    return last > 0 ? detail::require_floor(name, "the mode", last) : 0;
  }

 private:
  friend detail::DistributionAccess;
  using Wide = detail::Wide<Real>;
  using Count = detail::DoubleDouble<Wide>;

  /// The tail falls as k^−α, so a small α leaves mass beyond the largest number.
  [[nodiscard]] std::pair<Wide, Wide> bulk() const {
    if (alpha_ < Real{0.0625}) {
      Status{alpha_, "a sum over the counts has a limit of 1/16"}.in("alpha").require(name);
    }
    const BetaNegativeBinomial<Wide> lighter{successes_, Wide{alpha_} + 3, beta_};
    return {successes_ * (beta_ / Wide{alpha_}), lighter.stddev()};
  }

  /// The last of the r + k trials must be one of the successes.
  [[nodiscard]] Wide log_density(Count k) const {
    return detail::beta_binomial_log_mass<Wide>(successes_, k, alpha_, beta_) -
           detail::log1p_ratio<Wide>(k.high, successes_);
  }

  /// K ≤ k exactly when a Beta(r, k + 1) falls below the probability of success.
  [[nodiscard]] detail::Tail<Wide> tail(Count k) const {
    if (const auto trials = detail::few_trials<Wide>(successes_, k.high)) {
      return detail::DistributionAccess::tail(BetaBinomial<Wide>{*trials, beta_, alpha_}, k);
    }
    return detail::compare_betas<Wide>(name, {successes_, k + 1}, {alpha_, beta_});
  }

  [[nodiscard]] std::array<double, 3> gamma_shapes() const noexcept {
    return {static_cast<double>(successes_), static_cast<double>(alpha_),
            static_cast<double>(beta_)};
  }

  template <class Source>
  std::int64_t draw(Source& source) const {
    double log_mean = source.gamma(gamma_shapes()[0]).log();
    log_mean -= source.gamma(gamma_shapes()[1]).log();
    log_mean += source.gamma(gamma_shapes()[2]).log();
    return detail::poisson_variate(name, source, std::exp(log_mean));
  }

  Real successes_;
  Real alpha_;
  Real beta_;
};

template <Number R, Number A, Number B>
BetaNegativeBinomial(R, A, B) -> BetaNegativeBinomial<detail::DeducedReal<R, A, B>>;

}  // namespace conjugate
