/// \file
/// StudentT(ν, location μ, scale s): the density proportional to (1 + z²/ν)^(−(ν + 1)/2), where
/// z = (x − μ)/s. The scale is not the standard deviation, which is s √(ν/(ν − 2)).
#pragma once

#include <array>
#include <concepts>
#include <string_view>

#include <conjugate/detail/numerics/special/information.hpp>
#include <conjugate/detail/numerics/special/inversion.hpp>
#include <conjugate/detail/numerics/special/logit_beta_distribution.hpp>
#include <conjugate/distributions/detail/continuous.hpp>

namespace conjugate {

template <std::floating_point Real = double>
class StudentT : public detail::OnRealLine<StudentT<Real>, Real> {
 public:
  static constexpr std::string_view name = "StudentT";

  template <Number N, Number M, Number S>
  constexpr StudentT(N dof, M location, Scale<S> scale)
      : dof_{detail::require_shape<Real>(name, "dof", dof)},
        location_{detail::require_finite<Real>(name, "location", location)},
        scale_{detail::require_positive<Real>(name, "scale", scale.value)} {}

  template <Number N, Number M, Number S>
  StudentT(N, M, S)
      CONJUGATE_DETAIL_REFUSED("Rate or Scale? Say Scale, as in StudentT{5, 1.5, Scale{2}}");

  [[nodiscard]] constexpr Real dof() const noexcept { return dof_; }
  [[nodiscard]] constexpr Real location() const noexcept { return location_; }
  [[nodiscard]] constexpr Real scale() const noexcept { return scale_; }
  [[nodiscard]] constexpr Fields<Field<"dof", Real>, Field<"location", Real>,
                                 Field<"scale", Real, Scale>>
  fields() const {
    return {dof_, location_, scale_};
  }

  /// Throws unless dof > 1.
  [[nodiscard]] constexpr Real mean() const {
    detail::refuse_if(dof_ <= 1, name, "dof", dof_,
                      "the mean and the variance are defined only above 1");
    return location_;
  }

  /// Infinite for dof up to 2, and throws where the mean does.
  [[nodiscard]] constexpr Real variance() const { return scale_ * (scale_ * variance_ratio()); }
  [[nodiscard]] Real stddev() const { return scale_ * std::sqrt(variance_ratio()); }
  [[nodiscard]] constexpr Real mode() const noexcept { return location_; }

  /// −log_pdf(μ) + (ν + 1)/2 (ψ((ν + 1)/2) − ψ(ν/2)).
  [[nodiscard]] Real entropy() const {
    const Wide digamma_step = detail::log1p_ratio<Wide>(1, dof_) -
                              detail::digamma_remainder(power()) +
                              detail::digamma_remainder(half_dof());
    return static_cast<Real>(power() * digamma_step - log_peak());
  }

 private:
  friend detail::DistributionAccess;
  using Wide = detail::Wide<Real>;
  using LogitBeta = detail::LogitBetaDistribution<Wide>;

  [[nodiscard]] constexpr Real variance_ratio() const {
    static_cast<void>(mean());
    return dof_ > 2 ? dof_ / (dof_ - 2) : detail::plus_infinity<Real>();
  }

  [[nodiscard]] Wide half_dof() const noexcept { return Wide{dof_} / 2; }
  [[nodiscard]] Wide power() const noexcept { return (Wide{dof_} + 1) / 2; }

  /// z²/ν is the odds of a Beta(½, ν/2), so log z² is that distribution's offset from its mode.
  [[nodiscard]] LogitBeta logit_beta() const noexcept { return {Wide{0.5}, half_dof()}; }

  [[nodiscard]] Wide log_peak() const {
    return detail::half_step_remainder(half_dof()) - detail::log_two_pi<Wide> / 2 -
           std::log(Wide{scale_});
  }

  /// log z², for where z² is out of range.
  [[nodiscard]] Wide log_square(Wide x) const noexcept {
    return 2 * (detail::log_ratio<Wide>(detail::magnitude(x / 2 - location_ / 2), scale_) +
                std::numbers::ln2_v<Wide>);
  }

  [[nodiscard]] Wide log_density(Wide x) const {
    const Wide z = (x - location_) / scale_;
    if (detail::is_finite(z * z)) {
      return log_peak() - power() * detail::log1p_ratio<Wide>(z * z, dof_);
    }
    const Wide log_odds = log_square(x) - std::log(Wide{dof_});
    return log_peak() - power() * (log_odds + std::log1p(std::exp(-log_odds)));
  }

  [[nodiscard]] detail::Grid<Wide> grid(Wide /*x*/) const noexcept { return {location_}; }

  [[nodiscard]] detail::Tail<Wide> folded_tail(Wide x) const {
    const Wide distance = detail::magnitude((x - location_) / scale_);
    if (distance < Wide{1e-100}) {
      return {detail::Side::lower, 2, log_peak() + std::log(detail::magnitude(x - location_))};
    }
    const auto z = detail::DoubleDouble<Wide>::sum(x, -location_) / Wide{scale_};
    const auto point = distance < Wide{1e100} ? logit_beta().at_odds(z * z, Wide{dof_})
                                              : logit_beta().at_offset(log_square(x));
    return detail::Tails{name, logit_beta()}.at(point);
  }

  [[nodiscard]] Wide folded_inverse(detail::TailProbability<Wide> level) const {
    const auto log_z = detail::quantile_offset(name, logit_beta(), level) * Wide{0.5};
    const Wide z = detail::Exponentials<Wide>{log_z}.exp;
    return detail::is_finite(z) ? scale_ * z : std::exp(std::log(Wide{scale_}) + log_z.high);
  }

  [[nodiscard]] detail::Tail<Wide> tail(Wide x) const {
    return folded_tail(x).unfolded(x < location_ ? detail::Side::lower : detail::Side::upper);
  }

  [[nodiscard]] Wide inverse(detail::TailProbability<Wide> level) const {
    if (level.mass == Wide{0.5}) {
      return location_;
    }
    const Wide distance = folded_inverse(level.folded());
    return level.side == detail::Side::lower ? location_ - distance : location_ + distance;
  }

  [[nodiscard]] std::array<double, 1> gamma_shapes() const noexcept {
    return {static_cast<double>(half_dof())};
  }

  template <class Source>
  Wide draw(Source& source) const {
    const Wide spread = source.gamma(gamma_shapes()[0]).root().into(std::sqrt(half_dof()));
    return location_ + scale_ * (spread * source.normal());
  }

  [[nodiscard]] detail::simd::StudentForm simd_form() const {
    return {{detail::simd::are_moderate(dof_, scale_), log_peak()},
            location_,
            1 / (scale_ * std::sqrt(Wide{dof_})),
            power()};
  }

  Real dof_;
  Real location_;
  Real scale_;
};

template <Number N, Number M, Number S>
StudentT(N, M, Scale<S>) -> StudentT<detail::DeducedReal<N, M, S>>;

}  // namespace conjugate
