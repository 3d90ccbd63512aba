/// \file
/// VonMises(location μ, concentration κ): the density exp(κ cos(x − μ))/(2π I₀(κ)) on angles in
/// radians. It is uniform at κ = 0. The density takes any angle; the other members refer to the
/// range from μ − π to μ + π.
#pragma once

#include <concepts>
#include <numbers>
#include <string_view>

#include <conjugate/distributions/detail/circular.hpp>

namespace conjugate {

template <std::floating_point Real = double>
class VonMises : public detail::Continuous<VonMises<Real>, Real> {
 public:
  static constexpr std::string_view name = "VonMises";
  static constexpr Real period = 2 * std::numbers::pi_v<Real>;

  template <Number M, Number K>
  constexpr VonMises(M location, K concentration)
      : location_{detail::require_finite<Real>(name, "location", location)},
        concentration_{detail::require_nonnegative<Real>(name, "concentration", concentration)} {
    detail::require_within_limit(name, "concentration", concentration_);
  }

  [[nodiscard]] constexpr Real location() const noexcept { return location_; }
  [[nodiscard]] constexpr Real concentration() const noexcept { return concentration_; }
  [[nodiscard]] constexpr Fields<Field<"location", Real>, Field<"concentration", Real>> fields()
      const {
    return {location_, concentration_};
  }

  [[nodiscard]] constexpr Interval<Real> support() const noexcept {
    return {location_ - period / 2, location_ + period / 2};
  }
  [[nodiscard]] constexpr Real mean() const noexcept { return location_; }
  [[nodiscard]] Real variance() const { return static_cast<Real>(transform().variance()); }

  /// 1 − E[cos(X − μ)].
  [[nodiscard]] Real circular_variance() const noexcept {
    return static_cast<Real>(detail::ScaledBessel<Wide>{concentration_}.shortfall());
  }

  /// Throws if the density is flat.
  [[nodiscard]] constexpr Real mode() const {
    detail::refuse_if(concentration_ == 0, name, "a flat density has no single mode");
    return location_;
  }

  [[nodiscard]] Real entropy() const {
    return concentration_ * circular_variance() - this->log_pdf(location_);
  }

 private:
  friend detail::DistributionAccess;
  static constexpr bool costly_quantiles = true;
  using Wide = detail::Wide<Real>;

  struct Shape {
    Wide concentration;
    Wide log_peak = detail::log_von_mises_peak(concentration);

    [[nodiscard]] Wide log_density(Wide a, Wide b) const noexcept {
      return log_peak - concentration * detail::versine(a, b);
    }
    [[nodiscard]] Wide sharpness() const noexcept { return concentration; }

    template <class Source>
    double draw(Source& source) const {
      return detail::von_mises_variate(source, static_cast<double>(concentration));
    }
  };

  [[nodiscard]] detail::Circular<Wide, Shape> transform() const noexcept {
    return {{concentration_}, location_};
  }

  Real location_;
  Real concentration_;
};

template <Number M, Number K>
VonMises(M, K) -> VonMises<detail::DeducedReal<M, K>>;

}  // namespace conjugate
