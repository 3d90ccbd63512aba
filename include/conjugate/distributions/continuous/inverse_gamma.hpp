/// \file
/// InverseGamma(a, scale b): the density bᵃ x^(−a − 1) e^(−b/x)/Γ(a) for x > 0. It is the
/// distribution of 1/X for X ~ Gamma(a, rate b).
#pragma once

#include <array>
#include <concepts>
#include <string_view>

#include <conjugate/detail/numerics/special/information.hpp>
#include <conjugate/detail/numerics/special/inversion.hpp>
#include <conjugate/detail/numerics/special/log_gamma_distribution.hpp>
#include <conjugate/detail/numerics/special/mean_log.hpp>
#include <conjugate/distributions/detail/continuous.hpp>
#include <conjugate/distributions/detail/shape_and_scale.hpp>

namespace conjugate {

template <std::floating_point Real = double>
class InverseGamma : public detail::OnHalfLine<InverseGamma<Real>, Real>,
                     public detail::ShapeAndScale<Real> {
  using Parameters = detail::ShapeAndScale<Real>;
  using Parameters::scale_;
  using Parameters::shape_;

 public:
  static constexpr std::string_view name = "InverseGamma";

  template <Number A, Number B>
  constexpr InverseGamma(A shape, Scale<B> scale) : Parameters{name, shape, scale} {}

  template <Number A, Number B>
  InverseGamma(A, B)
      CONJUGATE_DETAIL_REFUSED("Rate or Scale? Say Scale, as in InverseGamma{3, Scale{2}}");

  [[nodiscard]] constexpr Real mean() const noexcept {
    return shape_ > 1 ? scale_ / (shape_ - 1) : detail::plus_infinity<Real>();
  }

  [[nodiscard]] constexpr Real variance() const noexcept {
    return shape_ > 2 ? mean() / (shape_ - 2) * mean() : detail::plus_infinity<Real>();
  }

  [[nodiscard]] Real stddev() const noexcept {
    return shape_ > 2 ? mean() / std::sqrt(shape_ - 2) : detail::plus_infinity<Real>();
  }

  [[nodiscard]] constexpr Real mode() const noexcept { return scale_ / (shape_ + 1); }

  /// E[log X].
  [[nodiscard]] Real mean_log() const {
    return static_cast<Real>(-detail::times_gamma_mean_log<Wide>(1, shape_, scale_).value());
  }

  [[nodiscard]] Real entropy() const {
    return static_cast<Real>(detail::log_gamma_entropy<Wide>(shape_) -
                             detail::digamma<Wide>(shape_) + std::log(Wide{scale_}));
  }

 private:
  friend detail::DistributionAccess;
  using Wide = detail::Wide<Real>;
  using LogOfGamma = detail::LogGammaDistribution<Wide>;

  [[nodiscard]] LogOfGamma log_of_gamma() const noexcept { return {shape_}; }

  [[nodiscard]] Wide log_density(Wide x) const {
    return x == 0 ? -detail::plus_infinity<Wide>()
                  : log_of_gamma().log_peak() -
                        log_of_gamma().drop(log_of_gamma().at_quotient(scale_, x)) - std::log(x);
  }

  [[nodiscard]] detail::Grid<Wide> grid(Wide /*x*/) const noexcept { return {0, shape_}; }

  [[nodiscard]] detail::Tail<Wide> tail(Wide x) const {
    return detail::Tails{name, log_of_gamma()}.at(log_of_gamma().at_quotient(scale_, x)).flipped();
  }

  [[nodiscard]] Wide inverse(detail::TailProbability<Wide> level) const {
    const auto offset = detail::quantile_offset(name, log_of_gamma(), level.flipped());
    return log_of_gamma().value_into(log_of_gamma().at_offset(offset), scale_);
  }

  [[nodiscard]] std::array<double, 1> gamma_shapes() const noexcept {
    return {static_cast<double>(shape_)};
  }

  template <class Source>
  Wide draw(Source& source) const {
    return source.gamma(gamma_shapes()[0]).into(Wide{scale_});
  }

  [[nodiscard]] detail::simd::InverseGammaForm simd_form() const {
    return {{detail::simd::are_moderate(shape_, scale_),
             log_of_gamma().log_peak() + detail::log_ratio<Wide>(shape_, scale_)},
            shape_,
            scale_};
  }
};

template <Number A, Number B>
InverseGamma(A, Scale<B>) -> InverseGamma<detail::DeducedReal<A, B>>;

/// The scaled inverse chi-squared distribution Inv-χ²(ν, s²), which is
/// InverseGamma(ν/2, scale νs²/2).
template <Number N, Spread V, std::floating_point Real = detail::DeducedReal<N, detail::Unnamed<V>>>
constexpr InverseGamma<Real> scaled_inverse_chi_squared(N dof, V variance) {
  constexpr std::string_view name = "scaled_inverse_chi_squared";
  const Real shape = detail::require_shape<Real>(name, "dof", dof) / 2;
  return {shape, Scale{shape * detail::require_variance<Real>(name, variance)}};
}

/// KL(p ‖ q), which taking reciprocals does not change.
template <std::floating_point Real>
Real kl_divergence(const InverseGamma<Real>& p, const InverseGamma<Real>& q) {
  return static_cast<Real>(
      detail::gamma_divergence<detail::Wide<Real>>(p.shape(), p.scale(), q.shape(), q.scale()));
}

}  // namespace conjugate
