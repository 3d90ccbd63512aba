/// \file
/// The kernel θˢ (1 − θ)ᶠ of a probability θ, whose conjugate prior is a Beta.
#pragma once

#include <array>
#include <concepts>
#include <optional>
#include <string_view>

#include <conjugate/detail/numerics/special/marginal_likelihood.hpp>
#include <conjugate/detail/numerics/special/mean_log.hpp>
#include <conjugate/distributions/continuous/beta.hpp>
#include <conjugate/kernels/detail/count_columns.hpp>
#include <conjugate/kernels/detail/direct_predictive.hpp>
#include <conjugate/kernels/detail/exponents.hpp>

namespace conjugate {

/// One observation's exponents.
template <Number Successes = double, Number Failures = Successes>
struct BetaFactor {
  Successes successes{};
  Failures failures{};
};

template <std::floating_point Real = double>
class BetaKernel : public detail::TwoExponents<BetaKernel<Real>, Real> {
  using Base = detail::TwoExponents<BetaKernel, Real>;

 public:
  /// The kernel of no data, 1.
  constexpr BetaKernel() noexcept = default;

  using Base::multiply;

  template <Number S, Number F>
  [[gnu::always_inline]] constexpr Status multiply(BetaFactor<S, F> factor) noexcept {
    return this->add(factor.successes, factor.failures);
  }

  /// Whether removals have left nine digits of each count, or of one trial.
  [[nodiscard]] constexpr bool is_precise() const noexcept {
    return this->first_.is_precise(1) && this->second_.is_precise(1);
  }

  [[nodiscard]] constexpr Real successes() const noexcept { return this->first_.value(); }
  [[nodiscard]] constexpr Real failures() const noexcept { return this->second_.value(); }
  [[nodiscard]] Fields<Field<"successes", detail::ExactSum<Real>>,
                       Field<"failures", detail::ExactSum<Real>>>
  fields() const {
    return {this->first_, this->second_};
  }

  template <std::floating_point P>
  [[nodiscard]] constexpr Beta<P> posterior(const Beta<P>& prior) const {
    return {prior.alpha() + successes(), prior.beta() + failures()};
  }

  /// log(B(α + s, β + f)/B(α, β)).
  template <std::floating_point P>
  [[nodiscard]] detail::DoubleDouble<Real> log_evidence(const Beta<P>& prior) const {
    using Cell = detail::PolyaCell<Real>;
    return detail::log_polya(
        std::array{Cell{static_cast<Real>(prior.alpha()), this->first_.exact()},
                   Cell{static_cast<Real>(prior.beta()), this->second_.exact()}});
  }

  /// s E[log θ] + f E[log(1 − θ)].
  template <std::floating_point P>
  [[nodiscard]] detail::DoubleDouble<Real> expected_log(const Beta<P>& posterior) const {
    const auto alpha = static_cast<Real>(posterior.alpha());
    const auto beta = static_cast<Real>(posterior.beta());
    return detail::times_beta_mean_log<Real>(this->first_.exact(), alpha, beta) +=
           detail::times_beta_mean_log<Real>(this->second_.exact(), beta, alpha);
  }

  template <std::floating_point P>
  [[nodiscard]] constexpr Real prior_weight(const Beta<P>& prior) const noexcept {
    const Real size = static_cast<Real>(prior.alpha()) + static_cast<Real>(prior.beta());
    return size / (size + successes() + failures());
  }

  /// The log of the kernel's maximum over θ.
  [[nodiscard]] std::optional<detail::DoubleDouble<Real>> log_peak() const {
    const detail::DoubleDouble<Real> trials = this->first_.exact() + this->second_.exact();
    return detail::log_power(this->first_.exact(), trials) +
           detail::log_power(this->second_.exact(), trials);
  }

  template <std::floating_point P>
  [[nodiscard]] static constexpr detail::DirectPredictive predictive_cache(
      const Beta<P>& /*prior*/) noexcept {
    return {};
  }

  /// Of one trial.
  template <std::floating_point P>
  [[nodiscard]] std::optional<Real> log_predictive(const Beta<P>& prior, BetaFactor<bool> x) const {
    const Real alpha = static_cast<Real>(prior.alpha()) + successes();
    const Real beta = static_cast<Real>(prior.beta()) + failures();
    if (x.successes == x.failures) {
      return std::nullopt;
    }
    return -detail::log1p_ratio(x.successes ? beta : alpha, x.successes ? alpha : beta);
  }

  /// Of the first model in some columns, once its data has been weighted.
  template <std::floating_point P>
  [[nodiscard, gnu::always_inline]] static Beta<P> posterior(const Beta<P>& prior,
                                                             const ColumnView& sums,
                                                             double weight) {
    return {prior.alpha() + weight * sums[0].high, prior.beta() + weight * sums[1].high};
  }

  template <std::floating_point P>
  [[nodiscard]] static std::optional<detail::BetaColumns<BetaKernel, BetaFactor>>
  predictive_columns(const Beta<P>& prior) {
    if (!detail::fit_columns(prior.alpha(), prior.beta())) {
      return std::nullopt;
    }
    return {{prior.alpha(), prior.beta()}};
  }

  /// The kernel times that of an improper prior, as a distribution.
  [[nodiscard]] constexpr Beta<Real> normalized(std::string_view context,
                                                BetaFactor<> prior = {}) const {
    const Real alpha = (1 + prior.successes) + successes();
    const Real beta = (1 + prior.failures) + failures();
    if (alpha <= 0 || beta <= 0) {
      Status{alpha <= 0 ? "the posterior is improper until there is a success"
                        : "the posterior is improper until there is a failure"}
          .require(context);
    }
    return {alpha, beta};
  }

  [[nodiscard]] constexpr Real peak(std::string_view context) const {
    detail::refuse_if(successes() + failures() == 0, context,
                      "there is no estimate without a trial");
    return successes() / (successes() + failures());
  }
};

}  // namespace conjugate
