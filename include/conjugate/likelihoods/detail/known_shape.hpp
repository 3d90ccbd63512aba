/// \file
/// The known shape k of a gamma or inverse gamma likelihood.
#pragma once

#include <concepts>
#include <string_view>

#include <conjugate/core/fields.hpp>
#include <conjugate/kernels/gamma.hpp>
#include <conjugate/likelihoods/detail/rates.hpp>

namespace conjugate::detail {

class KnownShape {
 public:
  template <Number K>
  KnownShape(std::string_view context, K shape)
      : shape_{require_shape<Wide<DeducedReal<K>>>(context, "shape", shape)},
        log_gamma_{log_factorial_by_stirling<long double>(shape_) - std::log(shape_)} {}

  [[nodiscard]] constexpr long double shape() const noexcept { return shape_; }
  [[nodiscard]] constexpr Fields<Field<"shape", long double>> fields() const { return {shape_}; }

  template <Number T>
  static constexpr Status check(T x) noexcept {
    return check_positive(x);
  }

  /// The Fisher information of one observation is this over λ².
  [[nodiscard]] constexpr long double unit_information() const noexcept { return shape_; }

  template <std::floating_point Real>
  [[nodiscard]] constexpr Real count_of(const GammaKernel<Real>& kernel) const noexcept {
    return kernel.count() / static_cast<Real>(shape_);
  }

 protected:
  /// log(x^(k − 1)/Γ(k)), with the digits that a large shape needs.
  template <std::floating_point Real>
  [[nodiscard]] DoubleDouble<Real> log_power_over_gamma(Real x) const noexcept {
    return x_log_y<Real>(DoubleDouble<Real>::sum(static_cast<Real>(shape_), -1), x) -
           log_gamma_.as<Real>();
  }

 private:
  long double shape_;
  DoubleDouble<long double> log_gamma_;
};

}  // namespace conjugate::detail
