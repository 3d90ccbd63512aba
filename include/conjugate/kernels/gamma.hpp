/// \file
/// The kernel λᵏ e^(−λt) of a rate λ, whose conjugate prior is a Gamma.
#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string_view>

#include <conjugate/detail/numerics/special/double_double_log.hpp>
#include <conjugate/detail/numerics/special/marginal_likelihood.hpp>
#include <conjugate/detail/numerics/special/mean_log.hpp>
#include <conjugate/distributions/continuous/gamma.hpp>
#include <conjugate/distributions/continuous/inverse_gamma.hpp>
#include <conjugate/kernels/detail/count_columns.hpp>
#include <conjugate/kernels/detail/direct_predictive.hpp>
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

  /// k E[log λ] − t E[λ].
  template <std::floating_point P>
  [[nodiscard]] detail::DoubleDouble<Real> expected_log(const Gamma<P>& posterior) const {
    const auto a = static_cast<Real>(posterior.shape());
    const auto b = static_cast<Real>(posterior.rate());
    const detail::DoubleDouble<Real> t = this->second_.exact();
    const detail::DoubleDouble<Real> expected = t / b * a;
    return detail::times_gamma_mean_log<Real>(this->first_.exact(), a, b) +=
           detail::is_finite(expected.value()) ? -expected : -t.high * (a / b);
  }

  template <std::floating_point P>
  [[nodiscard]] constexpr Real prior_weight(const Gamma<P>& prior) const noexcept {
    return static_cast<Real>(prior.rate() / (prior.rate() + exposure()));
  }

  /// The log of the kernel's maximum over λ, if it has one.
  [[nodiscard]] std::optional<detail::DoubleDouble<Real>> log_peak() const {
    if (exposure() == 0) {
      return std::nullopt;
    }
    return detail::log_power(this->first_.exact(), this->second_.exact()) - this->first_.exact();
  }

  template <std::floating_point P>
  [[nodiscard]] static constexpr detail::DirectPredictive predictive_cache(
      const Gamma<P>& /*prior*/) noexcept {
    return {};
  }

  /// For a small count k it is log Π (a + j)/(b + t) − a log(1 + t/b), with j below k.
  template <std::floating_point P, Number K, Number T>
  [[nodiscard]] std::optional<Real> log_predictive(const Gamma<P>& prior,
                                                   GammaFactor<K, T> x) const {
    const Real a = static_cast<Real>(prior.shape()) + count();
    const Real b = static_cast<Real>(prior.rate()) + exposure();
    const auto t = static_cast<Real>(x.exposure);
    if (!detail::is_count(x.count) || static_cast<std::int64_t>(x.count) > 64 ||
        !check_nonnegative(t)) {
      return std::nullopt;
    }
    const Real inverse = 1 / (b + t);
    std::array<Real, 2> products{1, 1};
    auto j = static_cast<int>(x.count);
    for (; j > 1; j -= 2) {
      products[0] *= (a + static_cast<Real>(j - 1)) * inverse;
      products[1] *= (a + static_cast<Real>(j - 2)) * inverse;
    }
    const Real product = products[0] * products[1] * (j == 1 ? a * inverse : 1);
    if (!detail::is_finite(product) || product < Real{1e-100} || product > Real{1e100}) {
      return std::nullopt;
    }
    return std::log(product) - a * detail::log1p_ratio(t, b);
  }

  /// Of the first model in some columns, once its data has been weighted.
  template <std::floating_point P>
  [[nodiscard, gnu::always_inline]] static Gamma<P> posterior(const Gamma<P>& prior,
                                                              const ColumnView& sums,
                                                              double weight) {
    return {prior.shape() + weight * sums[0].high, Rate{prior.rate() + weight * sums[1].high}};
  }

  template <std::floating_point P>
  [[nodiscard]] static std::optional<detail::GammaColumns<GammaKernel, GammaFactor>>
  predictive_columns(const Gamma<P>& prior) {
    if (!detail::fit_columns(prior.shape(), prior.rate())) {
      return std::nullopt;
    }
    return {{prior.shape(), prior.rate()}};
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
