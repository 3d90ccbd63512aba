/// \file
/// GammaPoisson(a, rate b): the mass Γ(a + k)/(Γ(a) k!) bᵃ/(1 + b)^(a + k) at each count k. It is a
/// Poisson whose mean is Gamma(a, rate b), or a negative binomial with p = b/(1 + b). The rate is
/// stored, since p may round to 1.
#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <string_view>

#include <conjugate/detail/numerics/random/count_variates.hpp>
#include <conjugate/detail/numerics/special/count_masses.hpp>
#include <conjugate/detail/numerics/special/incomplete.hpp>
#include <conjugate/detail/numerics/special/logit_beta_distribution.hpp>
#include <conjugate/distributions/detail/discrete.hpp>

namespace conjugate {

template <std::floating_point Real = double>
class GammaPoisson : public detail::Discrete<GammaPoisson<Real>, Real> {
 public:
  static constexpr std::string_view name = "GammaPoisson";

  template <Number A, RateOrScale B>
  constexpr GammaPoisson(A shape, B rate)
      : shape_{detail::require_shape<Real>(name, "shape", shape)},
        rate_{detail::require_rate<Real>(name, rate)} {}

  template <Number A, Number B>
  GammaPoisson(A, B) CONJUGATE_DETAIL_REFUSED("say Rate or Scale, as in GammaPoisson{2, Rate{4}}");

  [[nodiscard]] constexpr Real shape() const noexcept { return shape_; }
  [[nodiscard]] constexpr Real rate() const noexcept { return rate_; }
  [[nodiscard]] constexpr Real scale() const noexcept { return 1 / rate_; }
  [[nodiscard]] constexpr Fields<Field<"shape", Real>, Field<"rate", Real, Rate>> fields() const {
    return {shape_, rate_};
  }

  [[nodiscard]] constexpr Interval<std::int64_t> support() const noexcept {
    return {0, detail::unbounded};
  }
  [[nodiscard]] constexpr Real mean() const noexcept { return shape_ / rate_; }
  [[nodiscard]] constexpr Real variance() const noexcept { return mean() + mean() / rate_; }

  [[nodiscard]] std::int64_t mode() const {
    return shape_ > 1 ? detail::require_floor(name, "the mode", (Wide{shape_} - 1) / rate_) : 0;
  }

 private:
  friend detail::DistributionAccess;
  using Wide = detail::Wide<Real>;
  using Count = detail::DoubleDouble<Wide>;

  [[nodiscard]] Wide log_density(Count k) const {
    return detail::gamma_poisson_log_mass<Wide>(k, shape_, rate_);
  }

  /// P(K ≤ k) is the cdf of Beta(a, k + 1) at p.
  [[nodiscard]] detail::Tail<Wide> tail(Count k) const {
    const detail::LogitBetaDistribution<Wide> logit_beta{shape_, k + 1};
    return detail::Tails{name, logit_beta}.at(logit_beta.at_odds(rate_, 1));
  }

  [[nodiscard]] std::array<double, 1> gamma_shapes() const noexcept {
    return {static_cast<double>(shape_)};
  }

  template <class Source>
  std::int64_t draw(Source& source) const {
    const double mean = source.gamma(gamma_shapes()[0]).over(static_cast<double>(rate_));
    return detail::poisson_variate(name, source, mean);
  }

  [[nodiscard]] detail::simd::GammaPoissonForm simd_form() const {
    const Wide constant = -detail::log_gamma_remainder<Wide>(shape_) -
                          detail::log_ratio<Wide>(shape_, rate_) - std::log1p(Wide{rate_}) / 2;
    return {{detail::simd::are_moderate(shape_, rate_), constant}, shape_, rate_};
  }

  Real shape_;
  Real rate_;
};

template <Number A, class B>
GammaPoisson(A, B) -> GammaPoisson<detail::DeducedReal<A, detail::Unnamed<B>>>;

}  // namespace conjugate
