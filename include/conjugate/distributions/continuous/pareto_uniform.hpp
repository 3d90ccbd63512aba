/// \file
/// ParetoUniform(a, scale m): the density a mᵃ max(x, m)^(−a − 1)/(a + 1) for x ≥ 0. It is uniform
/// from 0 to a bound that is Pareto(a, m).
#pragma once

#include <algorithm>
#include <concepts>
#include <string_view>

#include <conjugate/distributions/continuous/pareto.hpp>
#include <conjugate/distributions/detail/shape_and_scale.hpp>

namespace conjugate {

template <std::floating_point Real = double>
class ParetoUniform : public detail::OnHalfLine<ParetoUniform<Real>, Real>,
                      public detail::ShapeAndScale<Real> {
  using Parameters = detail::ShapeAndScale<Real>;
  using Parameters::scale_;
  using Parameters::shape_;

 public:
  static constexpr std::string_view name = "ParetoUniform";

  template <Number A, Number S>
  constexpr ParetoUniform(A shape, Scale<S> scale) : Parameters{name, shape, scale} {}

  template <Number A, Number S>
  ParetoUniform(A, S) CONJUGATE_DETAIL_REFUSED("say Scale, as in ParetoUniform{3, Scale{2}}");

  [[nodiscard]] constexpr Real mean() const { return static_cast<Real>(bound().mean() / 2); }
  [[nodiscard]] Real variance() const {
    return static_cast<Real>(bound().variance() / 3 + bound().mean() / 12 * bound().mean());
  }
  [[nodiscard]] Real entropy() const {
    return static_cast<Real>(1 / Wide{shape_} - log_density(0));
  }

 private:
  friend detail::DistributionAccess;
  using Wide = detail::Wide<Real>;

  [[nodiscard]] constexpr Pareto<Wide> bound() const { return {shape_, Scale{scale_}}; }
  [[nodiscard]] Wide flat_share() const noexcept { return shape_ / (Wide{shape_} + 1); }

  [[nodiscard]] Wide log_density(Wide x) const {
    return bound().log_pdf(std::max<Wide>(x, scale_)) - std::log1p(Wide{shape_});
  }

  [[nodiscard]] detail::Grid<Wide> grid(Wide x) const noexcept {
    return {std::min<Wide>(x, scale_)};
  }

  [[nodiscard]] detail::Tail<Wide> tail(Wide x) const {
    if (x > scale_) {
      return detail::Tail<Wide>::from_log(detail::Side::upper,
                                          bound().log_sf(x) - std::log1p(Wide{shape_}));
    }
    return detail::smaller_tail(flat_share() * (x / scale_),
                                flat_share() * ((scale_ - x) / scale_) + 1 / (Wide{shape_} + 1));
  }

  [[nodiscard]] Wide inverse(detail::TailProbability<Wide> level) const {
    const Wide hazard = -level.log_mass(detail::Side::upper) - std::log1p(Wide{shape_});
    if (hazard > 0) {
      return detail::LogRatioMap<Wide>{scale_, detail::Side::upper}.backward(hazard / shape_);
    }
    return scale_ *
           ((level.side == detail::Side::lower ? level.mass : 1 - level.mass) / flat_share());
  }
};

template <Number A, Number S>
ParetoUniform(A, Scale<S>) -> ParetoUniform<detail::DeducedReal<A, S>>;

}  // namespace conjugate
