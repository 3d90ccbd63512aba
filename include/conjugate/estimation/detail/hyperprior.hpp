/// \file
/// The coordinates of a hierarchical model, and a type-erased prior on one of them.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <conjugate/detail/numerics/quadrature/tabulated_density.hpp>
#include <conjugate/distributions/continuous/normal.hpp>
#include <conjugate/distributions/continuous/uniform.hpp>
#include <conjugate/distributions/detail/any_distribution.hpp>
#include <conjugate/priors/bounded_flat.hpp>

namespace conjugate::detail {

enum class Link : std::uint8_t { identity, log, logit };

/// log(1 + eˣ).
template <std::floating_point Real>
Real softplus(Real x) noexcept {
  return std::max(x, Real{0}) + std::log1p(std::exp(-magnitude(x)));
}

/// How far the log of pˢ (1 − p)¹⁻ˢ is below its maximum, when logit p is `gap` above logit s. The
/// share s is at most ½.
template <std::floating_point Real>
Real logit_drop(Real share, Real gap) noexcept {
  const Real nearer = std::min(gap, Real{700});
  return std::log1p(share * std::expm1(nearer)) + (gap - nearer) - share * gap;
}

/// The coordinate u of a parameter x: x − origin, log x or logit x.
template <std::floating_point Real>
struct LinkScale {
  Link link;
  Real origin = 0;

  [[nodiscard]] Interval<Real> support() const noexcept {
    return {link == Link::identity ? -plus_infinity<Real>() : 0,
            link == Link::logit ? 1 : plus_infinity<Real>()};
  }

  [[nodiscard]] Real coordinate(Real x) const noexcept {
    if (link == Link::identity) {
      return x - origin;
    }
    return link == Link::log ? std::log(x) : std::log(x) - std::log1p(-x);
  }

  /// x − origin.
  [[nodiscard]] Real offset(Real u) const noexcept {
    if (link == Link::identity) {
      return u;
    }
    return link == Link::log ? std::exp(u) : 1 / (1 + std::exp(-u));
  }

  [[nodiscard]] Real value(Real u) const noexcept { return origin + offset(u); }

  /// log dx/du.
  [[nodiscard]] Real log_slope(Real u) const noexcept {
    if (link == Link::identity) {
      return 0;
    }
    return link == Link::log ? u : u - 2 * softplus(u);
  }
};

template <class D>
concept AnyHyperprior = Comparable<D> || std::same_as<D, Flat> || std::same_as<D, Truncated<Flat>>;

template <std::floating_point Real>
class Hyperprior {
 public:
  explicit Hyperprior(Flat /*prior*/) {}

  template <std::same_as<Truncated<Flat>> D>
  explicit Hyperprior(const D& d) : Hyperprior{Uniform<Real>{d.lower(), d.upper()}} {}

  template <class D>
    requires(!std::same_as<D, Hyperprior>) && Comparable<D>
  explicit Hyperprior(const D& d) : distribution_{std::in_place, d} {
    if constexpr (std::same_as<D, Normal<RealOf<D>>>) {
      normal_.emplace(static_cast<Real>(d.mean()), Variance{static_cast<Real>(d.variance())});
    }
  }

  [[nodiscard]] bool is_flat() const noexcept { return !distribution_; }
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
    for (std::size_t i = 0; distribution_ && i < distribution_->marks().size(); ++i) {
      if (const Real x = distribution_->marks()[i]; x > first && x < last) {
        marks_.push_back(scale.coordinate(x));
      }
    }
  }

  /// A request for a table over the support, whose seeds bracket the prior's modes.
  [[nodiscard]] TableRequest<Real> request(Real depth, Real tolerance) const {
    return {lower_, upper_, marks_, depth, tolerance};
  }

  /// Of the coordinate.
  [[nodiscard]] Real log_density(Real u) const {
    return scale_.log_slope(u) +
           (distribution_ ? distribution_->at(place(u), Quantity::density) : 0);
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
  LinkScale<Real> scale_{Link::identity};
  TableEnd<Real> lower_{};
  TableEnd<Real> upper_{};
  std::vector<Real> marks_;
};

}  // namespace conjugate::detail
