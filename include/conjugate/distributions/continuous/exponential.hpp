/// \file
/// Exponential(rate λ): the density λ e^(−λx) for x ≥ 0. Its scale, 1/λ, is its mean.
#pragma once

#include <concepts>
#include <string_view>

#include <conjugate/detail/numerics/special/deviance.hpp>
#include <conjugate/distributions/detail/continuous.hpp>

namespace conjugate {

template <std::floating_point Real = double>
class Exponential : public detail::OnHalfLine<Exponential<Real>, Real> {
 public:
  static constexpr std::string_view name = "Exponential";

  template <RateOrScale B>
  constexpr explicit Exponential(B rate) : rate_{detail::require_rate<Real>(name, rate)} {}

  template <Number B>
  explicit Exponential(B) CONJUGATE_DETAIL_REFUSED("say Rate or Scale, as in Exponential{Rate{2}}");

  [[nodiscard]] constexpr Real rate() const noexcept { return rate_; }
  [[nodiscard]] constexpr Real scale() const noexcept { return 1 / rate_; }
  [[nodiscard]] constexpr Fields<Field<"rate", Real, Rate>> fields() const { return {rate_}; }

  [[nodiscard]] constexpr Real mean() const noexcept { return scale(); }
  [[nodiscard]] constexpr Real variance() const noexcept { return scale() / rate_; }
  [[nodiscard]] constexpr Real stddev() const noexcept { return scale(); }
  [[nodiscard]] constexpr Real mode() const noexcept { return 0; }
  [[nodiscard]] Real entropy() const noexcept { return static_cast<Real>(1 - log_density(0)); }

 private:
  friend detail::DistributionAccess;
  using Wide = detail::Wide<Real>;

  [[nodiscard]] Wide log_density(Wide x) const noexcept {
    return std::log(Wide{rate_}) - rate_ * x;
  }

  [[nodiscard]] detail::Grid<Wide> grid(Wide /*x*/) const noexcept { return {}; }

  [[nodiscard]] detail::Tail<Wide> tail(Wide x) const noexcept {
    if (detail::underflows(rate_ * x)) {
      return {detail::Side::lower, 1, log_density(0) + std::log(x)};
    }
    return detail::Tail<Wide>::from_log(detail::Side::upper, -rate_ * x);
  }

  [[nodiscard]] Wide inverse(detail::TailProbability<Wide> level) const noexcept {
    return -level.log_mass(detail::Side::upper) / rate_;
  }

  template <class Source>
  Wide draw(Source& source) const {
    return source.exponential() / rate_;
  }

  [[nodiscard]] detail::simd::ExponentialForm simd_form() const {
    return {{detail::simd::are_moderate(rate_), log_density(0)}, rate_};
  }

  Real rate_;
};

template <class B>
  requires RateOrScale<B> || Number<B>
Exponential(B) -> Exponential<detail::DeducedReal<detail::Unnamed<B>>>;

/// KL(p ‖ q).
template <std::floating_point Real>
Real kl_divergence(const Exponential<Real>& p, const Exponential<Real>& q) {
  return static_cast<Real>(detail::rate_divergence<detail::Wide<Real>>(p.rate(), q.rate()));
}

}  // namespace conjugate
