/// \file
/// CompoundVonMises(VonMises(μ, κ₀), κ): the density
///
///     I₀(R)/(2π I₀(κ₀) I₀(κ)),  where R = |κ₀ e^(iμ) + κ e^(ix)|.
///
/// It is a von Mises angle of concentration κ, whose location is VonMises(μ, κ₀). The density takes
/// any angle; the other members refer to the range from μ − π to μ + π.
#pragma once

#include <algorithm>
#include <concepts>
#include <numbers>
#include <string_view>

#include <conjugate/distributions/continuous/von_mises.hpp>

namespace conjugate {

template <std::floating_point Real = double>
class CompoundVonMises : public detail::Continuous<CompoundVonMises<Real>, Real> {
 public:
  static constexpr std::string_view name = "CompoundVonMises";
  static constexpr Real period = VonMises<Real>::period;

  template <std::floating_point M, Number K>
  constexpr CompoundVonMises(const VonMises<M>& direction, K concentration)
      : direction_{direction},
        concentration_{detail::require_nonnegative<Real>(name, "concentration", concentration)} {
    detail::require_within_limit(name, "concentration", concentration_);
  }

  /// The distribution of the location.
  [[nodiscard]] constexpr VonMises<Real> direction() const noexcept { return direction_; }
  [[nodiscard]] constexpr Real concentration() const noexcept { return concentration_; }
  [[nodiscard]] constexpr Fields<Field<"direction", VonMises<Real>>, Field<"concentration", Real>>
  fields() const {
    return {direction_, concentration_};
  }

  [[nodiscard]] constexpr Interval<Real> support() const noexcept { return direction_.support(); }
  [[nodiscard]] constexpr Real mean() const noexcept { return direction_.mean(); }
  [[nodiscard]] Real variance() const { return static_cast<Real>(transform().variance()); }

  /// 1 − E[cos(X − μ)].
  [[nodiscard]] Real circular_variance() const {
    const Real own = VonMises<Real>{0, concentration_}.circular_variance();
    return own + (1 - own) * direction_.circular_variance();
  }

  /// Throws if the density is flat.
  [[nodiscard]] constexpr Real mode() const {
    return VonMises<Real>{mean(), std::min(concentration_, direction_.concentration())}.mode();
  }

  [[nodiscard]] Real entropy() const {
    const auto circular = transform();
    const Wide ceiling = circular.shape.log_density(0, 0) + 1;
    return static_cast<Real>(circular.average([&](Wide d) -> Wide {
      return std::log(ceiling - circular.shape.log_density(d, 0));
    }) - ceiling);
  }

 private:
  friend detail::DistributionAccess;
  static constexpr bool costly_quantiles = true;
  using Wide = detail::Wide<Real>;

  struct Shape {
    Wide outer;
    Wide inner;
    Wide log_peak = detail::log_von_mises_peak(inner);

    /// R² = (κ₀ − κ)² + 4κ₀κ cos²((x − μ)/2).
    [[nodiscard]] Wide log_density(Wide a, Wide b) const noexcept {
      const Wide resultant = std::hypot(
          outer - inner, 2 * std::sqrt(outer) * std::sqrt(inner) * std::cos(a / 2 - b / 2));
      return log_peak +
             detail::log_von_mises_marginal(outer, inner, detail::versine(a, b), resultant);
    }

    [[nodiscard]] Wide sharpness() const noexcept { return std::min(outer, inner); }

    template <class Source>
    double draw(Source& source) const {
      const double first = detail::von_mises_variate(source, static_cast<double>(outer));
      return std::remainder(first + detail::von_mises_variate(source, static_cast<double>(inner)),
                            2 * std::numbers::pi);
    }
  };

  [[nodiscard]] detail::Circular<Wide, Shape> transform() const noexcept {
    return {{direction_.concentration(), concentration_}, direction_.location()};
  }

  VonMises<Real> direction_;
  Real concentration_;
};

template <std::floating_point M, Number K>
CompoundVonMises(VonMises<M>, K) -> CompoundVonMises<detail::DeducedReal<M, K>>;

}  // namespace conjugate
