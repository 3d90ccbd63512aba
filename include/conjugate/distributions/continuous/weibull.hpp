/// \file
/// Weibull(k, scale s): P(X > x) = exp(−(x/s)ᵏ) for x ≥ 0. With k = 2 it is the Rayleigh
/// distribution.
#pragma once

#include <concepts>
#include <numbers>
#include <string_view>

#include <conjugate/detail/numerics/special/information.hpp>
#include <conjugate/distributions/continuous/exponential.hpp>
#include <conjugate/distributions/detail/shape_and_scale.hpp>
#include <conjugate/distributions/detail/transforms.hpp>

namespace conjugate {

template <std::floating_point Real = double>
class Weibull : public detail::OnHalfLine<Weibull<Real>, Real>, public detail::ShapeAndScale<Real> {
  using Parameters = detail::ShapeAndScale<Real>;
  using Parameters::scale_;
  using Parameters::shape_;

 public:
  static constexpr std::string_view name = "Weibull";

  template <Number K, Number S>
  constexpr Weibull(K shape, Scale<S> scale) : Parameters{name, shape, scale} {}

  template <Number K, Number S>
  Weibull(K, S) CONJUGATE_DETAIL_REFUSED("Rate or Scale? Say Scale, as in Weibull{2, Scale{10}}");

  /// E[Xʲ] = sʲ Γ(1 + j/k).
  [[nodiscard]] Real mean() const {
    return static_cast<Real>(scale_ * std::exp(detail::log_gamma(1 + root())));
  }
  [[nodiscard]] Real variance() const { return stddev() * stddev(); }
  [[nodiscard]] Real stddev() const {
    return static_cast<Real>(
        scale_ * detail::stddev_from_logs(detail::log_gamma(1 + root()),
                                          detail::log_gamma_second_difference<Wide>(1, root())));
  }
  [[nodiscard]] Real mode() const noexcept {
    return shape_ > 1 ? static_cast<Real>(map().backward((shape_ - 1) * root())) : 0;
  }
  [[nodiscard]] Real entropy() const noexcept {
    return static_cast<Real>(1 + std::numbers::egamma_v<Wide> * (1 - root()) +
                             detail::log_ratio<Wide>(scale_, shape_));
  }

 private:
  friend detail::DistributionAccess;
  using Wide = detail::Wide<Real>;

  [[nodiscard]] Wide root() const noexcept { return 1 / Wide{shape_}; }
  [[nodiscard]] detail::PowerMap<Wide> map() const noexcept { return {shape_, scale_}; }

  [[nodiscard]] detail::Mapped<Exponential<Wide>, detail::PowerMap<Wide>> transform() const {
    return {Exponential<Wide>{Rate{1}}, map(),
            detail::log_power_at_zero<Wide>(shape_ - 1, 1 / Wide{scale_})};
  }
};

template <Number K, Number S>
Weibull(K, Scale<S>) -> Weibull<detail::DeducedReal<K, S>>;

}  // namespace conjugate
