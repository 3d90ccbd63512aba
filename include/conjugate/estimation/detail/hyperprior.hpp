/// \file
/// A type-erased prior on a hyperparameter, as a density of its coordinate under a link.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <conjugate/detail/numerics/quadrature/tabulated_density.hpp>
#include <conjugate/distributions/continuous/normal.hpp>
#include <conjugate/distributions/continuous/uniform.hpp>
#include <conjugate/distributions/detail/any_distribution.hpp>
#include <conjugate/distributions/detail/link.hpp>
#include <conjugate/estimation/power_law.hpp>
#include <conjugate/priors/bounded_flat.hpp>

namespace conjugate::detail {

template <class D>
concept PriorOnMean = Comparable<D> || std::same_as<D, Flat> || std::same_as<D, Truncated<Flat>>;

template <class D>
concept PriorOnSpread = PriorOnMean<D> || std::same_as<D, PowerLaw>;

template <std::floating_point Real>
class Hyperprior {
 public:
  explicit Hyperprior(Flat /*prior*/) {}
  explicit Hyperprior(PowerLaw prior) : exponent_{static_cast<Real>(prior.exponent())} {}

  template <std::same_as<Truncated<Flat>> D>
  explicit Hyperprior(const D& d) : Hyperprior{Uniform<Real>{d.lower(), d.upper()}} {}

  template <class D>
    requires(!std::same_as<D, Hyperprior>) && Comparable<D>
  explicit Hyperprior(const D& d) : distribution_{std::in_place, d} {
    if constexpr (std::same_as<D, Normal<RealOf<D>>>) {
      normal_.emplace(static_cast<Real>(d.mean()), Variance{static_cast<Real>(d.variance())});
    }
  }

  /// Whether it is `Flat` or a `PowerLaw`, and not a distribution.
  [[nodiscard]] bool is_power() const noexcept { return !distribution_; }
  [[nodiscard]] Real exponent() const noexcept { return exponent_; }
  [[nodiscard]] const std::optional<Normal<Real>>& normal() const noexcept { return normal_; }

  /// Where all but `tail` of the mass on each side lies.
  [[nodiscard]] Interval<Real> within(Real tail) const {
    return distribution_ ? distribution_->within(tail) : scale_.support();
  }

  [[nodiscard]] Interval<Real> support() const { return within(0); }
  [[nodiscard]] const LinkScale<Real>& scale() const noexcept { return scale_; }

  /// Makes it the prior of the parameter of this name. The coordinate stays within ±`reach`.
  void assign(std::string_view context, std::string_view name, LinkScale<Real> scale, Real reach) {
    scale_ = scale;
    const auto [first, last] = support();
    if (first < scale.support().lower || last > scale.support().upper) {
      refuse(context, "the prior on the " + std::string{name} + " reaches from " + to_text(first) +
                          " to " + to_text(last) + ", but it must stay " +
                          (scale.link == Link::log ? "from 0 up" : "from 0 to 1") +
                          "; Truncated can cut it");
    }
    lower_ = end_at(first, 1, reach);
    upper_ = end_at(last, -1, reach);
    if (!(lower_.place < upper_.place)) {
      refuse(context, "the prior on the " + std::string{name} +
                          " is too narrow or too far out for the range of double");
    }
    for (std::size_t i = 0; distribution_ && i < distribution_->breakpoints().size(); ++i) {
      if (const Real x = distribution_->breakpoints()[i]; x > first && x < last) {
        breakpoints_.push_back(scale.coordinate(x));
      }
    }
  }

  /// The least and the greatest coordinate that a table may reach.
  [[nodiscard]] Interval<Real> limits() const noexcept { return {lower_.place, upper_.place}; }

  /// A request for a table over the support, whose seeds bracket the prior's modes.
  [[nodiscard]] TableRequest<Real> request(Real depth, Real tolerance) const {
    return {lower_, upper_, breakpoints_, depth, tolerance};
  }

  /// The log density of the coordinate, with the Jacobian of the link.
  [[nodiscard]] Real log_density(Real u) const {
    return scale_.log_slope(u) +
           (distribution_ ? distribution_->at(place(u), Quantity::density) : exponent_ * u);
  }

 private:
  /// An end of the support moves inwards by more than rounding could move it out.
  [[nodiscard]] TableEnd<Real> end_at(Real x, Real inward, Real reach) const {
    const bool is_open = x <= scale_.support().lower || x >= scale_.support().upper;
    const Real u = is_open ? 0 : scale_.coordinate(x);
    if (is_open || -inward * u > reach) {
      return {-inward * reach, 100};
    }
    const Real grain = scale_.link == Link::identity ? magnitude(x) : 1;
    const Real inset = 4 * epsilon<Real> * (magnitude(u) + grain);
    return {u + inward * inset, 4 * inset};
  }

  [[nodiscard]] Place<Real> place(Real u) const noexcept {
    const Real sign = u < 0 ? -1 : 1;
    if (scale_.link == Link::identity) {
      return {scale_.origin, sign, Distance<Real>::of(u)};
    }
    if (scale_.link == Link::log) {
      return {Real{0}, 1, Distance<Real>::from_log(u)};
    }
    return {(1 + sign) / 2, -sign, Distance<Real>::from_log(-softplus(magnitude(u)))};
  }

  std::optional<AnyDistribution<Real>> distribution_;
  std::optional<Normal<Real>> normal_;
  Real exponent_ = 0;
  LinkScale<Real> scale_{Link::identity};
  TableEnd<Real> lower_{};
  TableEnd<Real> upper_{};
  std::vector<Real> breakpoints_;
};

}  // namespace conjugate::detail
