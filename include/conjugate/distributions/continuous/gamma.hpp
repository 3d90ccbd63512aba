/// \file
/// Gamma(a, rate b): the density bᵃ x^(a − 1) e^(−bx)/Γ(a) for x ≥ 0. Its scale is 1/b.
#pragma once

#include <array>
#include <concepts>
#include <string_view>

#include <conjugate/detail/numerics/special/information.hpp>
#include <conjugate/detail/numerics/special/inversion.hpp>
#include <conjugate/detail/numerics/special/log_gamma_distribution.hpp>
#include <conjugate/detail/numerics/special/mean_log.hpp>
#include <conjugate/distributions/detail/continuous.hpp>

namespace conjugate {

template <std::floating_point Real = double>
class Gamma : public detail::OnHalfLine<Gamma<Real>, Real> {
 public:
  static constexpr std::string_view name = "Gamma";

  template <Number A, RateOrScale B>
  constexpr Gamma(A shape, B rate)
      : shape_{detail::require_shape<Real>(name, "shape", shape)},
        rate_{detail::require_rate<Real>(name, rate)} {}

  template <Number A, Number B>
  Gamma(A, B) CONJUGATE_DETAIL_REFUSED("say Rate or Scale, as in Gamma{2, Rate{4}}");

  [[nodiscard]] constexpr Real shape() const noexcept { return shape_; }
  [[nodiscard]] constexpr Real rate() const noexcept { return rate_; }
  [[nodiscard]] constexpr Real scale() const noexcept { return 1 / rate_; }
  [[nodiscard]] constexpr Fields<Field<"shape", Real>, Field<"rate", Real, Rate>> fields() const {
    return {shape_, rate_};
  }

  [[nodiscard]] constexpr Real mean() const noexcept { return shape_ / rate_; }
  [[nodiscard]] constexpr Real variance() const noexcept { return mean() / rate_; }
  [[nodiscard]] Real stddev() const noexcept { return std::sqrt(shape_) / rate_; }
  [[nodiscard]] constexpr Real mode() const noexcept {
    return shape_ > 1 ? (shape_ - 1) / rate_ : 0;
  }

  /// E[log X].
  [[nodiscard]] Real mean_log() const {
    return static_cast<Real>(detail::times_gamma_mean_log<Wide>(1, shape_, rate_).value());
  }

  [[nodiscard]] Real entropy() const {
    return static_cast<Real>(detail::gamma_entropy<Wide>(shape_) - std::log(Wide{rate_}));
  }

  /// The log of a draw, which stays finite where a tiny shape rounds the draw to 0.
  template <RandomGenerator Generator>
  Real sample_log(Generator& generator) const {
    return static_cast<Real>(detail::Variates{generator}.gamma(gamma_shapes()[0]).log() -
                             std::log(Wide{rate_}));
  }

 private:
  friend detail::DistributionAccess;
  using Wide = detail::Wide<Real>;
  using LogOfGamma = detail::LogGammaDistribution<Wide>;

  [[nodiscard]] LogOfGamma log_of_gamma() const noexcept { return {shape_}; }

  [[nodiscard]] Wide log_density(Wide x) const {
    return detail::gamma_log_density<Wide>(shape_, rate_, x);
  }

  [[nodiscard]] Wide drop_from_mode(Wide x) const noexcept {
    const LogOfGamma lowered{detail::DoubleDouble<Wide>::sum(shape_, -1)};
    return lowered.drop(lowered.at_product(rate_, x));
  }

  [[nodiscard]] detail::Grid<Wide> grid(Wide /*x*/) const noexcept { return {0, shape_}; }

  [[nodiscard]] detail::Tail<Wide> tail(Wide x) const {
    return detail::Tails{name, log_of_gamma()}.at(log_of_gamma().at_product(rate_, x));
  }

  [[nodiscard]] Wide inverse(detail::TailProbability<Wide> level) const {
    return log_of_gamma().value_over(
        log_of_gamma().at_offset(detail::quantile_offset(name, log_of_gamma(), level)), rate_);
  }

  [[nodiscard]] std::array<double, 1> gamma_shapes() const noexcept {
    return {static_cast<double>(shape_)};
  }

  template <class Source>
  Wide draw(Source& source) const {
    return source.gamma(gamma_shapes()[0]).over(Wide{rate_});
  }

  [[nodiscard]] detail::simd::GammaForm simd_form() const {
    return {{detail::simd::are_moderate(shape_, rate_),
             log_of_gamma().log_peak() - detail::log_ratio<Wide>(shape_, rate_)},
            shape_,
            rate_};
  }

  Real shape_;
  Real rate_;
};

template <Number A, class B>
Gamma(A, B) -> Gamma<detail::DeducedReal<A, detail::Unnamed<B>>>;

/// KL(p ‖ q).
template <std::floating_point Real>
Real kl_divergence(const Gamma<Real>& p, const Gamma<Real>& q) {
  return static_cast<Real>(
      detail::gamma_divergence<detail::Wide<Real>>(p.shape(), p.rate(), q.shape(), q.rate()));
}

}  // namespace conjugate
