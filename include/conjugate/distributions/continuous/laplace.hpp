/// \file
/// Laplace(location μ, rate λ): the density λ e^(−λ|x − μ|)/2. Its scale is 1/λ.
#pragma once

#include <concepts>
#include <string_view>

#include <conjugate/distributions/continuous/exponential.hpp>
#include <conjugate/distributions/detail/transforms.hpp>

namespace conjugate {

template <std::floating_point Real = double>
class Laplace : public detail::OnRealLine<Laplace<Real>, Real> {
 public:
  static constexpr std::string_view name = "Laplace";

  template <Number M, RateOrScale B>
  constexpr Laplace(M location, B rate)
      : location_{detail::require_finite<Real>(name, "location", location)},
        rate_{detail::require_rate<Real>(name, rate)} {}

  template <Number M, Number B>
  Laplace(M, B) CONJUGATE_DETAIL_REFUSED("say Rate or Scale, as in Laplace{0, Scale{2}}");

  [[nodiscard]] constexpr Real location() const noexcept { return location_; }
  [[nodiscard]] constexpr Real rate() const noexcept { return rate_; }
  [[nodiscard]] constexpr Real scale() const noexcept { return 1 / rate_; }
  [[nodiscard]] constexpr Fields<Field<"location", Real>, Field<"rate", Real, Rate>> fields()
      const {
    return {location_, rate_};
  }

  [[nodiscard]] constexpr Real mean() const noexcept { return location_; }
  [[nodiscard]] constexpr Real variance() const noexcept { return 2 * scale() / rate_; }
  [[nodiscard]] constexpr Real mode() const noexcept { return location_; }
  [[nodiscard]] Real entropy() const { return 1 - this->log_pdf(location_); }

 private:
  friend detail::DistributionAccess;
  using Wide = detail::Wide<Real>;

  [[nodiscard]] detail::TwoSided<Exponential<Wide>> transform() const {
    return {Exponential<Wide>{Rate{rate_}}, location_};
  }

  Real location_;
  Real rate_;
};

template <Number M, class B>
Laplace(M, B) -> Laplace<detail::DeducedReal<M, detail::Unnamed<B>>>;

}  // namespace conjugate
