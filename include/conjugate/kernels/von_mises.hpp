/// \file
/// The kernel exp(Σ κᵢ (cos(xᵢ − θ) − 1)) of a direction θ, whose conjugate prior is a VonMises.
/// Its statistic is the resultant Σ κᵢ (cos xᵢ, sin xᵢ), with the total length Σ κᵢ.
#pragma once

#include <concepts>
#include <cstdint>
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

namespace detail {

/// Angles of one concentration: Σ (1 − cos(x − centre)) and Σ sin(x − centre).
template <std::floating_point Real>
struct AngleSums {
  std::int64_t count;
  Real concentration;
  Real centre;
  DoubleDouble<Real> versines{};
  DoubleDouble<Real> sines{};

  [[nodiscard]] constexpr DoubleDouble<Real> cosines() const noexcept {
    return DoubleDouble<Real>::from_count(count) - versines;
  }
};

}  // namespace detail

template <std::floating_point Real = double>
class VonMisesKernel {
 public:
  template <Number T>
  Status multiply(VonMisesFactor<T> factor) noexcept {
    const auto length = static_cast<Real>(factor.concentration);
    const Status status = detail::check_exponent(length);
    return status ? multiply(of_one(static_cast<Real>(factor.angle), length)) : status;
  }

  /// The product of a batch, whose resultant is turned by its centre.
  Status multiply(const detail::AngleSums<Real>& batch) noexcept {
    const VonMisesKernel unit = of_one(batch.centre, batch.concentration);
    VonMisesKernel all;
    all.length_.rest = unit.length_.rest * static_cast<Real>(batch.count);
    all.cosines_ = unit.cosines_ * batch.cosines() - unit.sines_ * batch.sines;
    all.sines_ = unit.sines_ * batch.cosines() + unit.cosines_ * batch.sines;
    return multiply(all);
  }

  constexpr Status multiply(const VonMisesKernel& other) noexcept {
    VonMisesKernel result = *this;
    result.length_ += other.length_;
    result.cosines_ = cosines_ + other.cosines_;
    result.sines_ = sines_ + other.sines_;
    return become(result);
  }

  Status divide(const VonMisesKernel& other, Real weight_error = 0) noexcept {
    VonMisesKernel result = *this;
    result.cosines_ -= other.cosines_;
    result.sines_ -= other.sines_;
    constexpr Real allowed = 1 + detail::rounding_allowance<Real>;
    // The resultant is a double-double, rounded by the total length before.
    const Real rounding = (allowed - 1) * detail::epsilon<Real> * length_.value();
    const bool possible = result.length_.subtract(other.length_, weight_error) &&
                          result.resultant() <= allowed * result.length_.value() +
                                                    2 * result.length_.tolerance + rounding;
    result.length_.tolerance += rounding;
    return possible ? become(result) : detail::impossible_removal;
  }

  constexpr Status raise(Real power) noexcept {
    VonMisesKernel result;
    result.length_ = length_.times(power);
    result.cosines_ = cosines_ * power;
    result.sines_ = sines_ * power;
    return become(result);
  }

  /// Becomes 1 if it is that but for rounding.
  constexpr bool clear_if_negligible() noexcept {
    if (!length_.is_negligible()) {
      return false;
    }
    length_.clear();
    cosines_ = sines_ = {};
    return true;
  }

  /// Whether removals have left nine digits of the length, or of a concentration of 1.
  [[nodiscard]] constexpr bool is_precise() const noexcept { return length_.is_precise(1); }

  /// Σ κᵢ.
  [[nodiscard]] constexpr Real concentration() const noexcept { return length_.value(); }

  /// The length and the angle of the resultant.
  [[nodiscard]] Real resultant() const noexcept {
    return std::hypot(cosines_.value(), sines_.value());
  }
  [[nodiscard]] Real direction() const noexcept {
    return std::atan2(sines_.value(), cosines_.value());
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
    return detail::log_scaled_bessel(all.resultant()) -
           detail::log_scaled_bessel(static_cast<Real>(prior.concentration())) - all.shortfall();
  }

  /// R A cos(direction − μ) − Σ κᵢ, where A = I₁/I₀ of the posterior's concentration.
  template <std::floating_point P>
  [[nodiscard]] Real expected_log(const VonMises<P>& posterior) const {
    if (length_.value() == 0) {
      return 0;
    }
    const Real lack =
        detail::ScaledBessel{static_cast<Real>(posterior.concentration())}.shortfall();
    const Real turn = detail::versine(direction(), static_cast<Real>(posterior.location()));
    return -(shortfall() + resultant() * (lack + (1 - lack) * turn));
  }

  /// The kernel as a distribution. The flat prior is proper here, so this never throws.
  [[nodiscard]] VonMises<Real> normalized(std::string_view /*context*/,
                                          VonMisesFactor<> /*prior*/ = {}) const {
    return {direction(), resultant()};
  }

  [[nodiscard]] Real peak(std::string_view context) const {
    detail::refuse_if(resultant() <= 4 * detail::epsilon<Real> * length_.value(), context,
                      "there is no estimate until the angles lean one way");
    return direction();
  }

  friend constexpr bool operator==(const VonMisesKernel&, const VonMisesKernel&) noexcept = default;

  [[nodiscard]] Fields<Field<"concentration", detail::ExactSum<Real>>,
                       Field<"cosines", detail::DoubleDouble<Real>>,
                       Field<"sines", detail::DoubleDouble<Real>>>
  fields() const {
    return {length_, cosines_, sines_};
  }

 private:
  friend detail::Restorer;

  void resume(const detail::ExactSum<Real>& length, detail::DoubleDouble<Real> cosines,
              detail::DoubleDouble<Real> sines) {
    length_ = length;
    cosines_ = detail::saved_finite("cosines", cosines);
    sines_ = detail::saved_finite("sines", sines);
    detail::require_saved(resultant() <= (1 + Real{1e-8}) * length.value() + Real{1e-8},
                          "concentration", "be at least the length of the resultant");
  }

  /// The rounded cosine and sine are scaled to a length of exactly κ, because the marginal
  /// likelihood turns on how far the resultant falls short of the total length.
  static VonMisesKernel of_one(Real angle, Real length) noexcept {
    const Real cosine = std::cos(angle);
    const Real sine = std::sin(angle);
    const Real excess = (detail::DoubleDouble<Real>::product(cosine, cosine) +
                         detail::DoubleDouble<Real>::product(sine, sine) - 1)
                            .high;
    const detail::DoubleDouble<Real> stretch{length, -length * excess / 2};
    VonMisesKernel one;
    one.length_ += length;
    one.cosines_ = stretch * cosine;
    one.sines_ = stretch * sine;
    return one;
  }

  /// The total length, which is not 0, less the resultant's.
  [[nodiscard]] Real shortfall() const noexcept {
    const detail::DoubleDouble<Real> total = length_.exact();
    const detail::DoubleDouble<Real> cosines = cosines_ / total;
    const detail::DoubleDouble<Real> sines = sines_ / total;
    return total.high * (1 - cosines * cosines - sines * sines).high /
           (1 + resultant() / total.high);
  }

  template <std::floating_point P>
  [[nodiscard]] VonMisesKernel with(const VonMises<P>& prior) const {
    VonMisesKernel all = *this;
    all.multiply(VonMisesFactor<P>{prior.location(), prior.concentration()}).require(prior.name);
    return all;
  }

  constexpr Status become(const VonMisesKernel& result) noexcept {
    if (result.length_.overflowed() || !detail::is_finite(result.cosines_.high)) {
      return detail::summary_overflow;
    }
    *this = result;
    return {};
  }

  detail::ExactSum<Real> length_;       // Σ κ
  detail::DoubleDouble<Real> cosines_;  // Σ κ cos x
  detail::DoubleDouble<Real> sines_;    // Σ κ sin x
};

}  // namespace conjugate
