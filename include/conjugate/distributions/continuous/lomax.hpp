/// \file
/// Lomax(a, scale b): P(X > x) = (1 + x/b)^(−a) for x ≥ 0. It is an exponential whose rate is
/// Gamma(a, rate b).
#pragma once

#include <concepts>
#include <string_view>

#include <conjugate/detail/numerics/special/deviance.hpp>
#include <conjugate/distributions/detail/continuous.hpp>
#include <conjugate/distributions/detail/shape_and_scale.hpp>

namespace conjugate {

template <std::floating_point Real = double>
class Lomax : public detail::OnHalfLine<Lomax<Real>, Real>, public detail::ShapeAndScale<Real> {
  using Parameters = detail::ShapeAndScale<Real>;
  using Parameters::scale_;
  using Parameters::shape_;

 public:
  static constexpr std::string_view name = "Lomax";

  template <Number A, Number B>
  constexpr Lomax(A shape, Scale<B> scale) : Parameters{name, shape, scale} {}

  template <Number A, Number B>
  Lomax(A, B) CONJUGATE_DETAIL_REFUSED("Rate or Scale? Say Scale, as in Lomax{3, Scale{10}}");

  [[nodiscard]] constexpr Real mean() const noexcept {
    return shape_ > 1 ? scale_ / (shape_ - 1) : detail::plus_infinity<Real>();
  }

  [[nodiscard]] constexpr Real variance() const noexcept {
    return shape_ > 2 ? mean() * (shape_ / (shape_ - 2)) * mean() : detail::plus_infinity<Real>();
  }

  [[nodiscard]] Real stddev() const noexcept {
    return shape_ > 2 ? mean() * std::sqrt(shape_ / (shape_ - 2)) : detail::plus_infinity<Real>();
  }

  [[nodiscard]] constexpr Real mode() const noexcept { return 0; }

  [[nodiscard]] Real entropy() const noexcept {
    return static_cast<Real>(1 + 1 / Wide{shape_} - log_peak());
  }

 private:
  friend detail::DistributionAccess;
  using Wide = detail::Wide<Real>;

  [[nodiscard]] Wide log_peak() const noexcept { return detail::log_ratio<Wide>(shape_, scale_); }

  /// power × log(1 + x/b), also where x/b underflows.
  [[nodiscard]] Wide hazard(Wide power, Wide x) const noexcept {
    return detail::underflows(x / scale_)
               ? std::exp(std::log(power) + detail::log_ratio<Wide>(x, scale_))
               : power * detail::log1p_ratio<Wide>(x, scale_);
  }

  [[nodiscard]] Wide at_hazard(Wide hazard) const noexcept {
    const Wide log_growth = hazard / shape_;
    if (detail::underflows(log_growth)) {
      return scale_ / Wide{shape_} * hazard;
    }
    return log_growth < 700 ? scale_ * std::expm1(log_growth)
                            : std::exp(std::log(Wide{scale_}) + log_growth);
  }

  [[nodiscard]] Wide log_density(Wide x) const noexcept {
    return log_peak() - hazard(Wide{shape_} + 1, x);
  }

  [[nodiscard]] detail::Grid<Wide> grid(Wide /*x*/) const noexcept { return {}; }

  [[nodiscard]] detail::Tail<Wide> tail(Wide x) const noexcept {
    if (const Wide total = hazard(shape_, x); !detail::underflows(total)) {
      return detail::Tail<Wide>::from_log(detail::Side::upper, -total);
    }
    const Wide log_unit = detail::underflows(x / scale_) ? detail::log_ratio<Wide>(x, scale_)
                                                         : std::log(hazard(1, x));
    return {detail::Side::lower, 1, std::log(Wide{shape_}) + log_unit};
  }

  [[nodiscard]] Wide inverse(detail::TailProbability<Wide> level) const noexcept {
    return at_hazard(-level.log_mass(detail::Side::upper));
  }

  template <class Source>
  Wide draw(Source& source) const {
    return at_hazard(source.exponential());
  }

  [[nodiscard]] detail::simd::LomaxForm simd_form() const {
    return {{detail::simd::are_moderate(shape_, scale_), log_peak()},
            1 / Wide{scale_},
            Wide{shape_} + 1};
  }
};

template <Number A, Number B>
Lomax(A, Scale<B>) -> Lomax<detail::DeducedReal<A, B>>;

}  // namespace conjugate
