/// \file
/// The kernel λᵏ e^(−λt) of a rate λ, whose conjugate prior is a Gamma.
#pragma once

#include <concepts>
#include <string_view>

#include <conjugate/detail/numerics/special/double_double_log.hpp>
#include <conjugate/detail/numerics/special/marginal_likelihood.hpp>
#include <conjugate/distributions/continuous/gamma.hpp>
#include <conjugate/distributions/continuous/inverse_gamma.hpp>
#include <conjugate/kernels/detail/exponents.hpp>

namespace conjugate {

/// One observation's exponents.
template <Number Count = double, Number Time = Count>
struct GammaFactor {
  Count count{};
  Time exposure{};
};

template <std::floating_point Real = double>
class GammaKernel : public detail::TwoExponents<GammaKernel<Real>, Real> {
  using Base = detail::TwoExponents<GammaKernel, Real>;

 public:
  /// The kernel of no data, 1.
  constexpr GammaKernel() noexcept = default;

  using Base::multiply;

  template <Number K, Number T>
  [[gnu::always_inline]] constexpr Status multiply(GammaFactor<K, T> factor) noexcept {
    return this->add(factor.count, factor.exposure);
  }

  /// Whether removals have left nine digits: of the sums, or of the posterior under a prior.
  [[nodiscard]] constexpr bool is_precise() const noexcept { return is_precise_beside(0); }
  template <std::floating_point P>
  [[nodiscard]] constexpr bool is_precise(const Gamma<P>& prior) const noexcept {
    return is_precise_beside(static_cast<Real>(prior.rate()));
  }

  [[nodiscard]] constexpr Real count() const noexcept { return this->first_.value(); }
  [[nodiscard]] constexpr Real exposure() const noexcept { return this->second_.value(); }
  [[nodiscard]] Fields<Field<"count", detail::ExactSum<Real>>,
                       Field<"exposure", detail::ExactSum<Real>>>
  fields() const {
    return {this->first_, this->second_};
  }

  template <std::floating_point P>
  [[nodiscard]] constexpr Gamma<P> posterior(const Gamma<P>& prior) const {
    return {prior.shape() + count(), Rate{prior.rate() + exposure()}};
  }

  /// log(bᵃ Γ(a + k)/(Γ(a) (b + t)^(a + k))), as the kernel's maximum and the distance below it.
  /// The maximum is a double-double, so that the data's factorials can cancel it.
  template <std::floating_point P>
  [[nodiscard]] detail::DoubleDouble<Real> log_evidence(const Gamma<P>& prior) const {
    const auto a = static_cast<Real>(prior.shape());
    const auto b = static_cast<Real>(prior.rate());
    const detail::DoubleDouble<Real> k = this->first_.exact();
    const detail::DoubleDouble<Real> t = this->second_.exact();
    if (k.high == 0 || t.high == 0) {
      return detail::log_gamma_marginal(a, b, k, t.high);
    }
    const Real below_peak = detail::log_gamma_marginal_ratio(a, b, k, t);
    if (!detail::is_finite(below_peak)) {
      return below_peak;
    }
    return detail::x_log_y(k, k) - detail::x_log_y(k, t) - k + below_peak;
  }

  template <std::floating_point P>
  [[nodiscard]] constexpr Real prior_weight(const Gamma<P>& prior) const noexcept {
    return static_cast<Real>(prior.rate() / (prior.rate() + exposure()));
  }

  /// The kernel times that of an improper prior, as a distribution.
  [[nodiscard]] constexpr Gamma<Real> normalized(std::string_view context,
                                                 GammaFactor<> prior = {}) const {
    const Real shape = (1 + prior.count) + count();
    detail::refuse_if(
        exposure() + prior.exposure <= 0, context,
        "the posterior is improper until there is an observation with some exposure, or one "
        "away from the known location or bound");
    detail::refuse_if(shape <= 0, context,
                      "the posterior is improper until there is an event that is not censored");
    return {shape, Rate{exposure() + prior.exposure}};
  }

  [[nodiscard]] constexpr Real peak(std::string_view context) const {
    detail::refuse_if(
        exposure() == 0, context,
        "there is no estimate without some exposure, or a value away from the known location "
        "or bound");
    return count() / exposure();
  }

 private:
  [[nodiscard]] constexpr bool is_precise_beside(Real prior_rate) const noexcept {
    return this->first_.is_precise(1) && this->second_.is_precise(prior_rate);
  }
};

}  // namespace conjugate
