/// \file
/// What the joint distributions of a normal's mean and its variance, or its precision, have in
/// common.
#pragma once

#include <array>
#include <concepts>

#include <conjugate/core/checks.hpp>
#include <conjugate/distributions/detail/points.hpp>

namespace conjugate::detail {

/// `Derived` has `log_pdf(mean, spread)` and `variance()`.
template <class Derived, std::floating_point Real>
class MeanAndSpread {
 public:
  using real_type = Real;

  /// The mean, and then the variance or the precision.
  using value_type = std::array<Real, 2>;

  [[nodiscard]] constexpr Real location() const noexcept { return location_; }
  [[nodiscard]] constexpr Real kappa() const noexcept { return kappa_; }

  template <Number M, Number S>
  [[nodiscard]] Real pdf(M mean, S spread) const {
    return std::exp(self().log_pdf(mean, spread));
  }

  template <NumberRange Point = value_type>
  [[nodiscard]] Real log_pdf(Point&& point) const {
    std::array<Wide<Real>, 2> both{};
    read_point(Derived::name, point, both);
    return self().log_pdf(both[0], both[1]);
  }

  template <NumberRange Point = value_type>
  [[nodiscard]] Real pdf(Point&& point) const {
    return std::exp(log_pdf(point));
  }

  /// The two are uncorrelated.
  [[nodiscard]] std::array<value_type, 2> covariance() const {
    const value_type diagonal = self().variance();
    return {value_type{diagonal[0], 0}, value_type{0, diagonal[1]}};
  }

 private:
  friend Derived;

  template <Number M, Number K>
  constexpr MeanAndSpread(M location, K kappa)
      : location_{require_finite<Real>(Derived::name, "location", location)},
        kappa_{require_positive<Real>(Derived::name, "kappa", kappa)} {}

  [[nodiscard]] const Derived& self() const noexcept { return static_cast<const Derived&>(*this); }

  Real location_;
  Real kappa_;
};

}  // namespace conjugate::detail
