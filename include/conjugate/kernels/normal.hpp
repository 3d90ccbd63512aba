/// \file
/// The kernel v^(−n/2) exp(−Σ (xᵢ − μ)²/(2v)) of a mean μ and a variance v, whose conjugate prior
/// is a NormalInverseGamma. It takes in the constant (2π)^(−n/2), which depends on the count alone.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <numbers>
#include <optional>
#include <string_view>

#include <conjugate/core/observations.hpp>
#include <conjugate/detail/numerics/special/marginal_likelihood.hpp>
#include <conjugate/detail/numerics/special/mean_log.hpp>
#include <conjugate/distributions/multivariate/normal_inverse_gamma.hpp>
#include <conjugate/kernels/detail/direct_predictive.hpp>
#include <conjugate/kernels/detail/normal_columns.hpp>
#include <conjugate/kernels/detail/normal_statistic.hpp>
#include <conjugate/kernels/detail/reciprocal.hpp>

namespace conjugate {

/// One observation.
template <Number T = double>
struct NormalFactor {
  T value{};
};

/// An improper prior that is flat in the mean, and the variance raised to `power`.
struct VariancePower {
  double power = 0;
};

template <std::floating_point Real = double>
class NormalKernel : public detail::NormalStatistic<NormalKernel<Real>, Real> {
  using Base = detail::NormalStatistic<NormalKernel, Real>;

 public:
  /// The kernel of no data, 1.
  constexpr NormalKernel() noexcept = default;

  using Base::multiply;

  template <Number T>
  [[gnu::always_inline]] constexpr Status multiply(NormalFactor<T> factor) noexcept {
    return this->add(static_cast<Real>(factor.value));
  }

  constexpr Status multiply(const Moments& group) noexcept {
    return this->add_aggregate(group.count(), static_cast<Real>(group.mean()),
                               static_cast<Real>(group.squares()));
  }

  /// The product of a batch.
  constexpr Status multiply(const detail::PowerSums<Real>& block) noexcept {
    return this->add_group(block);
  }

  /// Whether removals have left nine digits: of the sums, or of the posterior under a prior.
  [[nodiscard]] constexpr bool is_precise() const noexcept { return this->is_precise_beside(0, 0); }
  template <std::floating_point P>
  [[nodiscard]] constexpr bool is_precise(const NormalInverseGamma<P>& prior) const noexcept {
    return this->is_precise_beside(static_cast<Real>(prior.kappa()),
                                   2 * static_cast<Real>(prior.scale()));
  }

  [[nodiscard]] constexpr Real count() const noexcept { return this->weight_.value(); }

  template <std::floating_point P>
  [[nodiscard]] constexpr NormalInverseGamma<P> posterior(
      const NormalInverseGamma<P>& prior) const {
    if (count() == 0) {
      return prior;
    }
    const Real kappa = static_cast<Real>(prior.kappa()) + count();
    return {
        this->blend(static_cast<Real>(prior.location()), prior_weight(prior), count() / kappa),
        kappa,
        InverseGamma<P>{prior.shape() + count() / 2, Scale{prior.scale() + added_scale(prior)}}};
  }

  /// Integrating out the mean leaves a Gamma kernel in 1/v.
  template <std::floating_point P>
  [[nodiscard]] Real log_evidence(const NormalInverseGamma<P>& prior) const {
    if (count() == 0) {
      return 0;
    }
    const Real added = added_scale(prior);
    if (!detail::is_finite(added)) {
      detail::summary_overflow.require("log_evidence");
    }
    return detail::log_gamma_marginal<Real>(static_cast<Real>(prior.shape()),
                                            static_cast<Real>(prior.scale()), count() / 2, added) -
           (count() * detail::log_two_pi<Real> +
            detail::log1p_ratio(count(), static_cast<Real>(prior.kappa()))) /
               2;
  }

  template <std::floating_point P>
  [[nodiscard]] Real expected_log(const NormalInverseGamma<P>& posterior) const {
    const Real gap = this->gap_from(static_cast<Real>(posterior.location()));
    return expected_log_of(posterior, count(), this->squares() + count() * gap * gap);
  }

  template <std::floating_point P, Number T>
  [[nodiscard]] static std::optional<Real> expected_log(const NormalInverseGamma<P>& posterior,
                                                        NormalFactor<T> factor) {
    const Real gap = static_cast<Real>(factor.value) - static_cast<Real>(posterior.location());
    return detail::is_finite(gap * gap) ? std::optional{expected_log_of(posterior, 1, gap * gap)}
                                        : std::nullopt;
  }

  template <std::floating_point P>
  [[nodiscard]] constexpr Real prior_weight(const NormalInverseGamma<P>& prior) const noexcept {
    return static_cast<Real>(prior.kappa() / (prior.kappa() + count()));
  }

  /// The log of the kernel's maximum, if it has one.
  [[nodiscard]] std::optional<Real> log_peak() const {
    if (this->squares() == 0) {
      return std::nullopt;
    }
    return -count() / 2 * (detail::log_two_pi<Real> + 1 + std::log(this->squares() / count()));
  }

  template <std::floating_point P>
  [[nodiscard]] static constexpr detail::DirectPredictive predictive_cache(
      const NormalInverseGamma<P>& /*prior*/) noexcept {
    return {};
  }

  /// Student's t, for the posterior's shape a: Γ(a + ½)/Γ(a) × √(h/π) × (1 + h (x − μ)²)^(−a − ½).
  template <std::floating_point P, Number T>
    requires std::same_as<Real, double>
  [[nodiscard, gnu::always_inline]] std::optional<Real> log_predictive(
      const NormalInverseGamma<P>& prior, NormalFactor<T> x) const {
    const auto [shape, h, gap] = student_at(prior, static_cast<Real>(x.value));
    if (!detail::is_finite(h * gap) ||
        !detail::simd::are_moderate(h, shape, 1 + detail::magnitude(gap))) [[unlikely]] {
      return std::nullopt;
    }
    return std::log(detail::squared_gamma_ratio(shape) * h * std::numbers::inv_pi) / 2 -
           (shape + Real{0.5}) * std::log1p(h * gap * gap);
  }

  /// Of the first model in some columns, once its data has been weighted.
  template <std::floating_point P>
  [[nodiscard]] static NormalInverseGamma<P> posterior(const NormalInverseGamma<P>& prior,
                                                       const ColumnView& sums, double weight) {
    const detail::DoubleDouble<double> kappa = sums[0] * weight + prior.kappa();
    const detail::DoubleDouble<double> shift = sums[1] * weight / kappa;
    const double squares = std::max((sums[2] - shift * sums[1]).high * weight, 0.0);
    return {(shift + prior.location()).high, kappa.high,
            InverseGamma<P>{prior.shape() + weight * sums[0].high / 2,
                            Scale{prior.scale() + squares / 2}}};
  }

  template <std::floating_point P>
  [[nodiscard]] static std::optional<detail::NormalColumns<NormalKernel, NormalFactor>>
  predictive_columns(const NormalInverseGamma<P>& prior) {
    if (!detail::fit_columns(1 + detail::magnitude(prior.location()), prior.kappa(), prior.shape(),
                             prior.scale())) {
      return std::nullopt;
    }
    return {{prior.location(), prior.kappa(), prior.shape(), prior.scale()}};
  }

  /// The kernel times an improper prior, as a distribution.
  [[nodiscard]] constexpr NormalInverseGamma<Real> normalized(std::string_view context,
                                                              VariancePower prior = {}) const {
    const Real too_few = 3 + 2 * prior.power;
    if (count() <= too_few || count() == 0) {
      Status{count(), "the posterior is improper until there are more than {}", too_few}
          .in("the number of observations")
          .require(context);
    }
    detail::refuse_if(this->squares() == 0, context,
                      "the posterior is improper until two observations differ");
    return {this->mean(), count(),
            InverseGamma<Real>{(count() - too_few) / 2, Scale{this->squares() / 2}}};
  }

  /// The mean and the variance.
  [[nodiscard]] constexpr std::array<Real, 2> peak(std::string_view context) const {
    detail::refuse_if(
        this->squares() == 0, context,
        "the variance would be 0; there is no estimate until two observations differ");
    return {this->mean(), this->squares() / count()};
  }

 private:
  friend Base;
  static constexpr bool weights_are_counts = true;

  /// The posterior's a, its h = κ/(2b (κ + 1)), and x − μ.
  template <std::floating_point P>
  [[nodiscard, gnu::flatten]] std::array<Real, 3> student_at(const NormalInverseGamma<P>& prior,
                                                             Real x) const noexcept {
    const Real n = count();
    const detail::DoubleDouble<Real> centre = this->quick_mean();
    const Real kappa = static_cast<Real>(prior.kappa()) + n;
    const Real share = static_cast<Real>(prior.kappa()) / kappa;
    const Real shift = Base::gap(centre, static_cast<Real>(prior.location()));
    const Real twice_scale =
        2 * static_cast<Real>(prior.scale()) + this->squares_at(centre) + n * share * shift * shift;
    // As in `blend`, it starts from the heavier of the prior and the data.
    return {static_cast<Real>(prior.shape()) + n / 2, kappa / ((kappa + 1) * twice_scale),
            share > Real{0.5}
                ? detail::as_rounded(x - static_cast<Real>(prior.location())) - n / kappa * shift
                : share * shift - Base::gap(centre, x)};
  }

  /// −½ (n (log 2π + E[log v] + 1/κ) + E[1/v] Σ(xᵢ − E[μ])²).
  template <std::floating_point P>
  static Real expected_log_of(const NormalInverseGamma<P>& posterior, Real count, Real squares) {
    const auto a = static_cast<Real>(posterior.shape());
    const auto b = static_cast<Real>(posterior.scale());
    return (detail::times_gamma_mean_log<Real>(count, a, b).value() - squares / b * a -
            count * detail::log_two_pi<Real> - count / static_cast<Real>(posterior.kappa())) /
           2;
  }

  /// ½ (Σ(x − mean)² + κn/(κ + n) (mean − μ)²).
  template <std::floating_point P>
  [[nodiscard]] constexpr Real added_scale(const NormalInverseGamma<P>& prior) const noexcept {
    const Real gap = this->gap_from(static_cast<Real>(prior.location()));
    return (this->squares() + count() * prior_weight(prior) * gap * gap) / 2;
  }
};

}  // namespace conjugate
