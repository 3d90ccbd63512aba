/// \file
/// Pareto(a, scale m): P(X > x) = (m/x)ᵃ for x ≥ m. The scale is its minimum.
#pragma once

#include <concepts>
#include <string_view>

#include <conjugate/distributions/continuous/exponential.hpp>
#include <conjugate/distributions/detail/shape_and_scale.hpp>
#include <conjugate/distributions/detail/transforms.hpp>

namespace conjugate {

template <std::floating_point Real = double>
class Pareto : public detail::Continuous<Pareto<Real>, Real>, public detail::ShapeAndScale<Real> {
  using Parameters = detail::ShapeAndScale<Real>;
  using Parameters::scale_;
  using Parameters::shape_;

 public:
  static constexpr std::string_view name = "Pareto";

  template <Number A, Number S>
  constexpr Pareto(A shape, Scale<S> scale) : Parameters{name, shape, scale} {}

  template <Number A, Number S>
  Pareto(A, S) CONJUGATE_DETAIL_REFUSED("say Scale for the minimum, as in Pareto{3, Scale{2}}");

  [[nodiscard]] constexpr Interval<Real> support() const noexcept {
    return {scale_, detail::plus_infinity<Real>()};
  }
  [[nodiscard]] constexpr Real mean() const noexcept {
    return shape_ > 1 ? scale_ * (shape_ / (shape_ - 1)) : detail::plus_infinity<Real>();
  }
  [[nodiscard]] Real variance() const noexcept { return stddev() * stddev(); }
  [[nodiscard]] Real stddev() const noexcept {
    return shape_ > 2 ? scale_ / (shape_ - 1) * std::sqrt(shape_ / (shape_ - 2))
                      : detail::plus_infinity<Real>();
  }
  [[nodiscard]] constexpr Real mode() const noexcept { return scale_; }
  [[nodiscard]] Real entropy() const noexcept {
    return static_cast<Real>(1 + 1 / Wide{shape_} + detail::log_ratio<Wide>(scale_, shape_));
  }

 private:
  friend detail::DistributionAccess;
  using Wide = detail::Wide<Real>;

  [[nodiscard]] detail::Mapped<Exponential<Wide>, detail::LogRatioMap<Wide>> transform() const {
    return {Exponential<Wide>{Rate{shape_}}, {scale_, detail::Side::upper}};
  }
};

template <Number A, Number S>
Pareto(A, Scale<S>) -> Pareto<detail::DeducedReal<A, S>>;

/// KL(p ‖ q), which is infinite if p starts before q.
template <std::floating_point Real>
Real kl_divergence(const Pareto<Real>& p, const Pareto<Real>& q) {
  using Wide = detail::Wide<Real>;
  if (p.scale() < q.scale()) {
    return detail::plus_infinity<Real>();
  }
  return static_cast<Real>(detail::rate_divergence<Wide>(p.shape(), q.shape()) +
                           q.shape() *
                               detail::log1p_ratio<Wide>(Wide{p.scale()} - q.scale(), q.scale()));
}

}  // namespace conjugate
