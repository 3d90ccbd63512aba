/// \file
/// Burr(power k, shape a, scale s), of type XII: P(X > x) = (1 + (x/s)ᵏ)^(−a) for x ≥ 0. It is a
/// Weibull of shape k whose rate, scale^(−k), is Gamma(a, rate sᵏ).
#pragma once

#include <concepts>
#include <numbers>
#include <string_view>

#include <conjugate/detail/numerics/special/information.hpp>
#include <conjugate/detail/numerics/special/marginal_likelihood.hpp>
#include <conjugate/distributions/continuous/exponential.hpp>
#include <conjugate/distributions/detail/transforms.hpp>

namespace conjugate {

template <std::floating_point Real = double>
class Burr : public detail::OnHalfLine<Burr<Real>, Real> {
 public:
  static constexpr std::string_view name = "Burr";

  template <Number K, Number A, Number S>
  constexpr Burr(K power, A shape, Scale<S> scale)
      : power_{detail::require_shape<Real>(name, "power", power)},
        shape_{detail::require_shape<Real>(name, "shape", shape)},
        scale_{detail::require_positive<Real>(name, "scale", scale.value)} {}

  template <Number K, Number A, Number S>
  Burr(K, A, S) CONJUGATE_DETAIL_REFUSED("Rate or Scale? Say Scale, as in Burr{2, 3, Scale{10}}");

  [[nodiscard]] constexpr Real power() const noexcept { return power_; }
  [[nodiscard]] constexpr Real shape() const noexcept { return shape_; }
  [[nodiscard]] constexpr Real scale() const noexcept { return scale_; }
  [[nodiscard]] constexpr Fields<Field<"power", Real>, Field<"shape", Real>,
                                 Field<"scale", Real, Scale>>
  fields() const {
    return {power_, shape_, scale_};
  }

  /// E[Xʲ] = sʲ Γ(1 + j/k) Γ(a − j/k)/Γ(a).
  [[nodiscard]] Real mean() const {
    return shape_ > root() ? static_cast<Real>(scale_ * std::exp(log_unit_mean()))
                           : detail::plus_infinity<Real>();
  }
  [[nodiscard]] Real variance() const { return stddev() * stddev(); }
  [[nodiscard]] Real stddev() const {
    if (shape_ <= 2 * root()) {
      return detail::plus_infinity<Real>();
    }
    const Wide log_excess = detail::log_gamma_second_difference<Wide>(1, root()) +
                            detail::log_gamma_second_difference(shape_ - 2 * root(), root());
    return static_cast<Real>(scale_ * detail::stddev_from_logs(log_unit_mean(), log_excess));
  }
  [[nodiscard]] Real mode() const noexcept {
    return power_ > 1 ? static_cast<Real>(map().backward((power_ - 1) * root() / (shape_ + root())))
                      : 0;
  }
  [[nodiscard]] Real entropy() const {
    const Wide a = shape_;
    return static_cast<Real>(1 + 1 / a - std::log(a) + detail::log_ratio<Wide>(scale_, power_) +
                             (1 - root()) * (std::numbers::egamma_v<Wide> + detail::digamma(a)));
  }

 private:
  friend detail::DistributionAccess;
  using Wide = detail::Wide<Real>;

  [[nodiscard]] Wide root() const noexcept { return 1 / Wide{power_}; }
  [[nodiscard]] detail::PowerMap<Wide> map() const noexcept { return {power_, scale_}; }

  [[nodiscard]] Wide log_unit_mean() const {
    return detail::log_gamma(1 + root()) -
           detail::log_gamma_marginal<Wide>(shape_ - root(), 1, root(), 0);
  }

  [[nodiscard]] detail::Mapped<Exponential<Wide>, detail::LogOnePlusPowerMap<Wide>> transform()
      const {
    return {Exponential<Wide>{Rate{shape_}},
            {map()},
            detail::log_power_at_zero<Wide>(power_ - 1, Wide{shape_} / scale_)};
  }

  Real power_;
  Real shape_;
  Real scale_;
};

template <Number K, Number A, Number S>
Burr(K, A, Scale<S>) -> Burr<detail::DeducedReal<K, A, S>>;

}  // namespace conjugate
