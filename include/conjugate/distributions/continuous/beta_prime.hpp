/// \file
/// BetaPrime(α, β, scale s): for x ≥ 0, the density
///
///     (x/s)^(α − 1) (1 + x/s)^(−α − β)/(s B(α, β)).
///
/// It is the distribution of s P/(1 − P) for P ~ Beta(α, β). It is also a Gamma of shape α whose
/// rate is Gamma(β, rate s), and so is called the compound gamma.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <string_view>

#include <conjugate/detail/numerics/special/dirichlet.hpp>
#include <conjugate/detail/numerics/special/inversion.hpp>
#include <conjugate/detail/numerics/special/logit_beta_distribution.hpp>
#include <conjugate/distributions/detail/transforms.hpp>

namespace conjugate {

template <std::floating_point Real = double>
class BetaPrime : public detail::OnHalfLine<BetaPrime<Real>, Real> {
 public:
  static constexpr std::string_view name = "BetaPrime";

  template <Number A, Number B, Number S>
  constexpr BetaPrime(A alpha, B beta, Scale<S> scale)
      : alpha_{detail::require_shape<Real>(name, "alpha", alpha)},
        beta_{detail::require_shape<Real>(name, "beta", beta)},
        scale_{detail::require_positive<Real>(name, "scale", scale.value)} {}

  template <Number A, Number B, Number S>
  BetaPrime(A, B, S)
      CONJUGATE_DETAIL_REFUSED("Rate or Scale? Say Scale, as in BetaPrime{2, 3, Scale{1}}");

  [[nodiscard]] constexpr Real alpha() const noexcept { return alpha_; }
  [[nodiscard]] constexpr Real beta() const noexcept { return beta_; }
  [[nodiscard]] constexpr Real scale() const noexcept { return scale_; }
  [[nodiscard]] constexpr Fields<Field<"alpha", Real>, Field<"beta", Real>,
                                 Field<"scale", Real, Scale>>
  fields() const {
    return {alpha_, beta_, scale_};
  }

  [[nodiscard]] constexpr Real mean() const noexcept {
    return beta_ > 1 ? scale_ * (alpha_ / (beta_ - 1)) : detail::plus_infinity<Real>();
  }
  [[nodiscard]] constexpr Real variance() const noexcept {
    return beta_ > 2 ? mean() * ((mean() + scale_) / (beta_ - 2)) : detail::plus_infinity<Real>();
  }
  [[nodiscard]] constexpr Real mode() const noexcept {
    return alpha_ > 1 ? scale_ * ((alpha_ - 1) / (beta_ + 1)) : 0;
  }

  /// That of P, plus the mean of log dx/dp = log s − 2 log(1 − P).
  [[nodiscard]] Real entropy() const {
    return static_cast<Real>(
        detail::dirichlet_entropy<Wide>(std::array{alpha_, beta_}) + std::log(Wide{scale_}) +
        2 * (detail::digamma(Wide{alpha_} + beta_) - detail::digamma<Wide>(beta_)));
  }

 private:
  friend detail::DistributionAccess;
  using Wide = detail::Wide<Real>;

  [[nodiscard]] detail::LogitBetaDistribution<Wide> logit_beta() const noexcept {
    return {alpha_, beta_};
  }

  [[nodiscard]] Wide log_density(Wide x) const {
    return x == 0 ? detail::log_power_at_zero<Wide>(alpha_ - 1, Wide{beta_} / scale_)
                  : logit_beta().log_peak() -
                        logit_beta().drop(logit_beta().at_odds(x, Wide{scale_})) - std::log(x);
  }

  [[nodiscard]] detail::Grid<Wide> grid(Wide /*x*/) const noexcept {
    return {0, std::min(alpha_, beta_)};
  }

  [[nodiscard]] detail::Tail<Wide> tail(Wide x) const {
    return detail::Tails{name, logit_beta()}.at(logit_beta().at_odds(x, Wide{scale_}));
  }

  [[nodiscard]] Wide inverse(detail::TailProbability<Wide> level) const {
    const auto offset = detail::quantile_offset(name, logit_beta(), level);
    const Wide odds = Wide{alpha_} / beta_ * detail::Exponentials<Wide>{offset}.exp;
    return detail::in_normal_range(odds)
               ? scale_ * odds
               : from_logit(detail::log_ratio<Wide>(alpha_, beta_) + offset.high);
  }

  [[nodiscard]] Wide from_logit(Wide logit) const noexcept {
    return std::exp(std::log(Wide{scale_}) + logit);
  }

  [[nodiscard]] std::array<double, 2> gamma_shapes() const noexcept {
    return {static_cast<double>(alpha_), static_cast<double>(beta_)};
  }

  template <class Source>
  Wide draw(Source& source) const {
    const detail::GammaVariate x = source.gamma(gamma_shapes()[0]);
    const detail::GammaVariate y = source.gamma(gamma_shapes()[1]);
    return x.log_factor == y.log_factor ? scale_ * (x.body / y.body)
                                        : from_logit(x.log() - y.log());
  }

  Real alpha_;
  Real beta_;
  Real scale_;
};

template <Number A, Number B, Number S>
BetaPrime(A, B, Scale<S>) -> BetaPrime<detail::DeducedReal<A, B, S>>;

}  // namespace conjugate
