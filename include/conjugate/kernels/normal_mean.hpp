/// \file
/// The kernel exp(−½ Σ (xᵢ − μ)²/vᵢ) of a mean μ, whose conjugate prior is a Normal.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include <conjugate/detail/numerics/special/deviance.hpp>
#include <conjugate/distributions/continuous/normal.hpp>
#include <conjugate/kernels/detail/normal_columns.hpp>
#include <conjugate/kernels/detail/normal_statistic.hpp>

namespace conjugate {
namespace detail {
struct NoExponents {};
}  // namespace detail

/// `count` observations of one precision: their mean, and Σ(x − mean)².
template <Number T = double>
struct NormalMeanFactor {
  T mean{};
  T precision{};
  std::int64_t count = 1;
  T squares{};
};

template <std::floating_point Real = double>
class NormalMeanKernel : public detail::NormalStatistic<NormalMeanKernel<Real>, Real> {
  using Base = detail::NormalStatistic<NormalMeanKernel, Real>;

 public:
  /// The kernel of no data, 1.
  constexpr NormalMeanKernel() noexcept = default;

  using Base::multiply;

  template <Number T>
  [[gnu::always_inline]] constexpr Status multiply(NormalMeanFactor<T> factor) noexcept {
    const auto each = static_cast<Real>(factor.precision);
    if (const Status status = detail::check_exponent(each); !status) [[unlikely]] {
      return status;
    }
    if (factor.count == 1) {
      return this->add(static_cast<Real>(factor.mean), each);
    }
    const auto squares = static_cast<Real>(factor.squares);
    const Status status =
        factor.count < 0 ? detail::check_exponent(factor.count) : detail::check_exponent(squares);
    return status ? this->add_aggregate(factor.count, static_cast<Real>(factor.mean), squares, each)
                  : status;
  }

  /// The product of a batch.
  constexpr Status multiply(
      const std::pair<detail::PowerSums<Real>, Real>& sums_and_precision) noexcept {
    return this->add_group(sums_and_precision.first, sums_and_precision.second);
  }

  /// Whether removals have left nine digits: of the sums, or of the posterior under a prior. The
  /// squares enter only the marginal likelihood, so they are compared with 1.
  [[nodiscard]] constexpr bool is_precise() const noexcept { return this->is_precise_beside(0, 1); }
  template <std::floating_point P>
  [[nodiscard]] constexpr bool is_precise(const Normal<P>& prior) const noexcept {
    return this->is_precise_beside(static_cast<Real>(prior.precision()), 1);
  }

  /// Σ 1/vᵢ.
  [[nodiscard]] constexpr Real precision() const noexcept { return this->weight_.value(); }

  /// Precisions add, and the mean is their weighted average.
  template <std::floating_point P>
  [[nodiscard]] constexpr Normal<P> posterior(const Normal<P>& prior) const {
    if (precision() == 0) {
      return prior;
    }
    const auto variance = static_cast<Real>(prior.variance());
    const Real share = prior_weight(prior);
    const Real ratio = variance * precision();
    const Real data_share = ratio < 1 ? ratio * share : 1 - share;
    return {this->blend(static_cast<Real>(prior.mean()), share, data_share),
            Variance{ratio < 1 ? variance * share : data_share / precision()}};
  }

  template <std::floating_point P>
  [[nodiscard]] detail::DoubleDouble<Real> log_evidence(const Normal<P>& prior) const {
    if (precision() == 0) {
      return 0;
    }
    const auto variance = static_cast<Real>(prior.variance());
    const Real gap = this->gap_from(static_cast<Real>(prior.mean()));
    const Real misfit =
        detail::log1p_ratio(variance, 1 / precision()) + gap / (variance + 1 / precision()) * gap;
    return detail::DoubleDouble<Real>::sum(-this->squares() / 2, -misfit / 2);
  }

  /// −½ Σ ((xᵢ − E[μ])² + Var[μ])/vᵢ.
  template <std::floating_point P>
  [[nodiscard]] Real expected_log(const Normal<P>& posterior) const {
    const Real gap = this->gap_from(static_cast<Real>(posterior.mean()));
    return expected_log_of(posterior, precision(), gap) - this->squares() / 2;
  }

  template <std::floating_point P, Number T>
  [[nodiscard]] static std::optional<Real> expected_log(const Normal<P>& posterior,
                                                        NormalMeanFactor<T> factor) {
    const auto each = static_cast<Real>(factor.precision);
    const Real gap = static_cast<Real>(factor.mean) - static_cast<Real>(posterior.mean());
    return factor.count == 1 && check_nonnegative(each) && detail::is_finite(gap)
               ? std::optional{expected_log_of(posterior, each, gap)}
               : std::nullopt;
  }

  template <std::floating_point P>
  [[nodiscard]] constexpr Real prior_weight(const Normal<P>& prior) const noexcept {
    return 1 / (1 + static_cast<Real>(prior.variance()) * precision());
  }

  /// The log of the kernel's maximum over μ.
  [[nodiscard]] std::optional<Real> log_peak() const { return -this->squares() / 2; }

  /// Of the first model in some columns, once its data has been weighted.
  template <std::floating_point P>
  [[nodiscard]] static Normal<P> posterior(const Normal<P>& prior, const ColumnView& sums,
                                           double weight) {
    const double precision = 1 / static_cast<double>(prior.variance()) + weight * sums[0].high;
    return {(sums[1] * weight / (sums[0] * weight + 1 / static_cast<double>(prior.variance())) +
             prior.mean())
                .high,
            Precision{precision}};
  }

  template <std::floating_point P>
  [[nodiscard]] static std::optional<detail::NormalMeanColumns<NormalMeanKernel, NormalMeanFactor>>
  predictive_columns(const Normal<P>& prior) {
    const auto variance = static_cast<double>(prior.variance());
    if (!detail::fit_columns(1 + detail::magnitude(prior.mean()), variance)) {
      return std::nullopt;
    }
    return {{prior.mean(), 1 / variance}};
  }

  /// The kernel as a distribution. The only improper prior is the flat one.
  [[nodiscard]] constexpr Normal<Real> normalized(std::string_view context,
                                                  detail::NoExponents /*prior*/ = {}) const {
    detail::refuse_if(precision() == 0, context,
                      "the posterior is improper until there is an observation");
    return {this->mean(), Precision{precision()}};
  }

  [[nodiscard]] constexpr Real peak(std::string_view context) const {
    detail::refuse_if(precision() == 0, context, "there is no estimate without an observation");
    return this->mean();
  }

 private:
  friend Base;
  static constexpr bool weights_are_counts = false;

  template <std::floating_point P>
  static Real expected_log_of(const Normal<P>& posterior, Real precision, Real gap) noexcept {
    return -(precision * gap * gap + precision * static_cast<Real>(posterior.variance())) / 2;
  }
};

}  // namespace conjugate
