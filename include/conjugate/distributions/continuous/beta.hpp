/// \file
/// Beta(α, β): the density x^(α − 1) (1 − x)^(β − 1)/B(α, β) on [0, 1].
#pragma once

#include <array>
#include <concepts>
#include <string_view>

#include <conjugate/detail/numerics/special/dirichlet.hpp>
#include <conjugate/detail/numerics/special/inversion.hpp>
#include <conjugate/detail/numerics/special/logit_beta_distribution.hpp>
#include <conjugate/detail/numerics/special/mean_log.hpp>
#include <conjugate/distributions/detail/continuous.hpp>

namespace conjugate {

template <std::floating_point Real = double>
class Beta : public detail::Continuous<Beta<Real>, Real> {
 public:
  static constexpr std::string_view name = "Beta";

  template <Number A, Number B>
  constexpr Beta(A alpha, B beta)
      : alpha_{detail::require_positive<Real>(name, "alpha", alpha)},
        beta_{detail::require_positive<Real>(name, "beta", beta)} {
    detail::require_within_limit(name, "alpha + beta", Wide{alpha_} + beta_);
  }

  [[nodiscard]] constexpr Real alpha() const noexcept { return alpha_; }
  [[nodiscard]] constexpr Real beta() const noexcept { return beta_; }
  [[nodiscard]] constexpr Fields<Field<"alpha", Real>, Field<"beta", Real>> fields() const {
    return {alpha_, beta_};
  }

  [[nodiscard]] constexpr Interval<Real> support() const noexcept { return {0, 1}; }
  [[nodiscard]] constexpr Real mean() const noexcept { return static_cast<Real>(alpha_ / total()); }

  [[nodiscard]] constexpr Real variance() const noexcept {
    return static_cast<Real>(alpha_ / total() * (beta_ / total()) / (total() + 1));
  }

  [[nodiscard]] Real stddev() const noexcept {
    return static_cast<Real>(std::sqrt(alpha_) / std::sqrt(total() + 1) *
                             (std::sqrt(beta_) / total()));
  }

  /// Throws if the density is flat or U-shaped.
  [[nodiscard]] constexpr Real mode() const {
    if (alpha_ > 1 && beta_ > 1) {
      return (alpha_ - 1) / ((alpha_ - 1) + (beta_ - 1));
    }
    detail::refuse_if((alpha_ < 1 && beta_ < 1) || alpha_ == beta_, name,
                      "a flat or U-shaped density has no single mode");
    return alpha_ < beta_ ? 0 : 1;
  }

  /// E[log X]. That of 1 − X is `Beta{beta(), alpha()}.mean_log()`.
  [[nodiscard]] Real mean_log() const {
    return static_cast<Real>(detail::beta_mean_log<Wide>(alpha_, beta_));
  }

  [[nodiscard]] Real entropy() const {
    return static_cast<Real>(detail::dirichlet_entropy<Wide>(std::array{alpha_, beta_}));
  }

  /// log X and log(1 − X) of one draw. They stay finite where tiny shapes round X to 0 or 1.
  template <RandomGenerator Generator>
  std::array<Real, 2> sample_log(Generator& generator) const {
    detail::Variates source{generator};
    const double log_x = source.gamma(static_cast<double>(alpha_)).log();
    const double logit = log_x - source.gamma(static_cast<double>(beta_)).log();
    const double log_larger = -std::log1p(std::exp(-detail::magnitude(logit)));
    return {static_cast<Real>(log_larger + std::min(logit, 0.0)),
            static_cast<Real>(log_larger - std::max(logit, 0.0))};
  }

 private:
  friend detail::DistributionAccess;
  using Wide = detail::Wide<Real>;
  using LogitBeta = detail::LogitBetaDistribution<Wide>;

  [[nodiscard]] constexpr Wide total() const noexcept { return Wide{alpha_} + beta_; }
  [[nodiscard]] constexpr Beta mirrored() const { return {beta_, alpha_}; }
  [[nodiscard]] LogitBeta logit_beta() const noexcept { return {alpha_, beta_}; }

  [[nodiscard]] Wide log_density(Wide x) const {
    return detail::dirichlet_log_density<Wide>(
        std::array{alpha_, beta_},
        std::array{detail::DoubleDouble<Wide>{x}, detail::DoubleDouble<Wide>::sum(1, -x)});
  }

  [[nodiscard]] Wide drop_from_mode(Wide x) const noexcept {
    const LogitBeta lowered{detail::DoubleDouble<Wide>::sum(alpha_, -1),
                            detail::DoubleDouble<Wide>::sum(beta_, -1)};
    return lowered.drop(lowered.at(x));
  }

  [[nodiscard]] detail::Grid<Wide> grid(Wide x) const noexcept {
    return {x > Wide{0.5} ? Wide{1} : Wide{0}, x > Wide{0.5} ? beta_ : alpha_};
  }

  [[nodiscard]] detail::Tail<Wide> tail(Wide x) const {
    return detail::Tails{name, logit_beta()}.at(logit_beta().at(x));
  }

  [[nodiscard]] Wide inverse(detail::TailProbability<Wide> level) const {
    return logit_beta().value(
        logit_beta().at_offset(detail::quantile_offset(name, logit_beta(), level)));
  }

  [[nodiscard]] std::array<double, 2> gamma_shapes() const noexcept {
    return {static_cast<double>(alpha_), static_cast<double>(beta_)};
  }

  template <class Source>
  double draw(Source& source) const {
    return detail::beta_variate(source, gamma_shapes()).share;
  }

  [[nodiscard]] detail::simd::BetaForm simd_form() const {
    return {{detail::simd::are_moderate(alpha_, beta_),
             logit_beta().log_peak() - std::log(alpha_ / total() * (beta_ / total()))},
            alpha_,
            beta_};
  }

  Real alpha_;
  Real beta_;
};

template <Number A, Number B>
Beta(A, B) -> Beta<detail::DeducedReal<A, B>>;

/// KL(p ‖ q).
template <std::floating_point Real>
Real kl_divergence(const Beta<Real>& p, const Beta<Real>& q) {
  return static_cast<Real>(detail::dirichlet_divergence<detail::Wide<Real>>(
      std::array{p.alpha(), p.beta()}, std::array{q.alpha(), q.beta()}));
}

}  // namespace conjugate
