/// \file
/// The kernel exp(Σ κᵢ (cos(xᵢ − θ) − 1)) of a direction θ, whose conjugate prior is a VonMises.
/// Each angle is an arrow of length κᵢ, and arrows add.
#pragma once

#include <cmath>
#include <concepts>
#include <string_view>

#include <conjugate/core/detail/exact_sum.hpp>
#include <conjugate/core/detail/restoring.hpp>
#include <conjugate/distributions/continuous/von_mises.hpp>

namespace conjugate {

/// One angle, in radians.
template <Number T = double>
struct VonMisesFactor {
  T angle{};
  T concentration{};
};

template <std::floating_point Real = double>
class VonMisesKernel {
 public:
  /// The rounded cosine and sine are scaled to a length of exactly κ, because the evidence turns on
  /// how far the arrows' sum falls short of the sum of their lengths.
  template <Number T>
  Status multiply(VonMisesFactor<T> factor) noexcept {
    const auto length = static_cast<Real>(factor.concentration);
    if (const Status status = detail::check_exponent(length); !status) {
      return status;
    }
    const Real cosine = std::cos(static_cast<Real>(factor.angle));
    const Real sine = std::sin(static_cast<Real>(factor.angle));
    const Real excess = (detail::DoubleDouble<Real>::product(cosine, cosine) +
                         detail::DoubleDouble<Real>::product(sine, sine) - 1)
                            .high;
    const detail::DoubleDouble<Real> stretch{length, -length * excess / 2};
    VonMisesKernel arrow;
    arrow.length_ += length;
    arrow.east_ = stretch * cosine;
    arrow.north_ = stretch * sine;
    return multiply(arrow);
  }

  constexpr Status multiply(const VonMisesKernel& other) noexcept {
    VonMisesKernel result = *this;
    result.length_ += other.length_;
    result.east_ = east_ + other.east_;
    result.north_ = north_ + other.north_;
    return become(result);
  }

  Status divide(const VonMisesKernel& other) noexcept {
    VonMisesKernel result = *this;
    result.east_ -= other.east_;
    result.north_ -= other.north_;
    constexpr Real allowed = 1 + detail::rounding_allowance<Real>;
    // The arrows' sum has twice the usual digits of their length before.
    const Real rounding = (allowed - 1) * detail::epsilon<Real> * length_.value();
    const bool possible = result.length_.subtract(other.length_) &&
                          result.resultant() <= allowed * result.length_.value() +
                                                    2 * result.length_.slack + rounding;
    result.length_.slack += rounding;
    return possible ? become(result) : detail::impossible_removal;
  }

  constexpr Status raise(Real power) noexcept {
    VonMisesKernel result;
    result.length_ = length_.times(power);
    result.east_ = east_ * power;
    result.north_ = north_ * power;
    return become(result);
  }

  /// Becomes 1 if it is that but for rounding.
  constexpr bool clear_if_negligible() noexcept {
    if (!length_.is_negligible()) {
      return false;
    }
    length_.clear();
    east_ = north_ = {};
    return true;
  }

  /// Whether removals have left nine digits of the length, or of a concentration of 1.
  [[nodiscard]] constexpr bool is_precise() const noexcept { return length_.is_precise(1); }

  /// The length and the angle of the arrows' sum.
  [[nodiscard]] Real resultant() const noexcept {
    return std::hypot(east_.value(), north_.value());
  }
  [[nodiscard]] Real direction() const noexcept {
    return std::atan2(north_.value(), east_.value());
  }

  template <std::floating_point P>
  [[nodiscard]] VonMises<P> posterior(const VonMises<P>& prior) const {
    return length_.value() == 0 ? prior : VonMises<P>{with(prior).normalized(prior.name)};
  }

  template <std::floating_point P>
  [[nodiscard]] Real log_evidence(const VonMises<P>& prior) const {
    if (length_.value() == 0) {
      return 0;
    }
    const VonMisesKernel all = with(prior);
    const detail::DoubleDouble<Real> total = all.length_.exact();
    const detail::DoubleDouble<Real> east = all.east_ / total;
    const detail::DoubleDouble<Real> north = all.north_ / total;
    const Real shortfall =
        total.high * (1 - east * east - north * north).high / (1 + all.resultant() / total.high);
    return detail::log_scaled_bessel(all.resultant()) -
           detail::log_scaled_bessel(static_cast<Real>(prior.concentration())) - shortfall;
  }

  /// The kernel as a distribution. The flat prior is proper here, so this never throws.
  [[nodiscard]] VonMises<Real> normalized(std::string_view /*context*/,
                                          VonMisesFactor<> /*prior*/ = {}) const {
    return {direction(), resultant()};
  }

  [[nodiscard]] Real peak(std::string_view context) const {
    if (resultant() <= 4 * detail::epsilon<Real> * length_.value()) {
      Status{"there is no estimate until the angles lean one way"}.require(context);
    }
    return direction();
  }

  friend constexpr bool operator==(const VonMisesKernel&, const VonMisesKernel&) noexcept = default;

  [[nodiscard]] Fields<Field<"length", detail::ExactSum<Real>>,
                       Field<"east", detail::DoubleDouble<Real>>,
                       Field<"north", detail::DoubleDouble<Real>>>
  fields() const {
    return {length_, east_, north_};
  }

 private:
  friend detail::Restorer;

  void resume(const detail::ExactSum<Real>& length, detail::DoubleDouble<Real> east,
              detail::DoubleDouble<Real> north) {
    length_ = length;
    east_ = detail::saved_finite("east", east);
    north_ = detail::saved_finite("north", north);
  }

  template <std::floating_point P>
  [[nodiscard]] VonMisesKernel with(const VonMises<P>& prior) const {
    VonMisesKernel all = *this;
    all.multiply(VonMisesFactor<P>{prior.location(), prior.concentration()}).require(prior.name);
    return all;
  }

  constexpr Status become(const VonMisesKernel& result) noexcept {
    if (result.length_.overflowed() || !detail::is_finite(result.east_.high)) {
      return detail::summary_overflow;
    }
    *this = result;
    return {};
  }

  detail::ExactSum<Real> length_;     // Σ κ
  detail::DoubleDouble<Real> east_;   // Σ κ cos x
  detail::DoubleDouble<Real> north_;  // Σ κ sin x
};

}  // namespace conjugate
