/// \file
/// PowerFunction(a, scale m): P(X ≤ x) = (x/m)ᵃ for x from 0 to m. The scale is its maximum.
#pragma once

#include <concepts>
#include <string_view>

#include <conjugate/distributions/continuous/exponential.hpp>
#include <conjugate/distributions/detail/shape_and_scale.hpp>
#include <conjugate/distributions/detail/transforms.hpp>

namespace conjugate {

template <std::floating_point Real = double>
class PowerFunction : public detail::Continuous<PowerFunction<Real>, Real>,
                      public detail::ShapeAndScale<Real> {
  using Parameters = detail::ShapeAndScale<Real>;
  using Parameters::scale_;
  using Parameters::shape_;

 public:
  static constexpr std::string_view name = "PowerFunction";

  template <Number A, Number S>
  constexpr PowerFunction(A shape, Scale<S> scale) : Parameters{name, shape, scale} {}

  template <Number A, Number S>
  PowerFunction(A, S)
      CONJUGATE_DETAIL_REFUSED("say Scale for the maximum, as in PowerFunction{3, Scale{1}}");

  [[nodiscard]] constexpr Interval<Real> support() const noexcept { return {0, scale_}; }
  [[nodiscard]] constexpr Real mean() const noexcept { return scale_ * (shape_ / (shape_ + 1)); }
  [[nodiscard]] Real variance() const noexcept { return stddev() * stddev(); }
  [[nodiscard]] Real stddev() const noexcept {
    return scale_ / (shape_ + 1) * std::sqrt(shape_ / (shape_ + 2));
  }

  /// Throws if the density is flat.
  [[nodiscard]] constexpr Real mode() const {
    detail::refuse_if(shape_ == 1, name, "a flat density has no single mode");
    return shape_ > 1 ? scale_ : 0;
  }

  [[nodiscard]] Real entropy() const noexcept {
    return static_cast<Real>(1 - 1 / Wide{shape_} + detail::log_ratio<Wide>(scale_, shape_));
  }

 private:
  friend detail::DistributionAccess;
  using Wide = detail::Wide<Real>;

  [[nodiscard]] detail::Mapped<Exponential<Wide>, detail::LogRatioMap<Wide>> transform() const {
    return {Exponential<Wide>{Rate{shape_}},
            {scale_, detail::Side::lower},
            detail::log_power_at_zero<Wide>(shape_ - 1, 1 / Wide{scale_})};
  }
};

template <Number A, Number S>
PowerFunction(A, Scale<S>) -> PowerFunction<detail::DeducedReal<A, S>>;

}  // namespace conjugate
