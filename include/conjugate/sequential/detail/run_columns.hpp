/// \file
/// `predictive_columns` for the commonest posteriors, in the order that simd/runs.inc reads them.
///
/// A `log_peak_ratio` is also the maximum likelihood of the data over their marginal likelihood. It
/// is empty if the likelihood is unbounded, or if rounding has hidden the data.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <optional>
#include <span>

#include <conjugate/core/predictive_cache.hpp>
#include <conjugate/detail/numerics/special/stirling.hpp>
#include <conjugate/detail/simd/loops.hpp>
#include <conjugate/kernels/beta.hpp>
#include <conjugate/kernels/gamma.hpp>
#include <conjugate/kernels/normal.hpp>
#include <conjugate/kernels/normal_mean.hpp>

namespace conjugate {
namespace detail {

/// Within this, no number of steps can take a SIMD loop out of range.
inline constexpr double column_limit = 1e20;

inline bool is_moderate(double x) noexcept { return x > 1 / column_limit && x < column_limit; }

/// The SIMD loops cost by the count.
inline bool is_small_count(double count) noexcept { return is_count(count) && count <= 256; }

template <class Step>
void advance_columns(const Step& step, double* const* columns, std::span<double> out,
                     simd::InstructionSet set) {
  simd::dispatch<void>(set, [&](auto loops) -> void { advance_runs(loops, step, columns, out); });
}

}  // namespace detail

template <std::same_as<double> Real>
struct predictive_columns<Beta<Real>> {
  using Row = std::array<Real, 2>;

  static Row row(const Beta<Real>& d) noexcept { return {d.alpha(), d.beta()}; }
  static Beta<Real> posterior(const Row& row) { return {row[0], row[1]}; }
  static bool covers(const Row& row) noexcept {
    return std::ranges::all_of(row, detail::is_moderate);
  }

  static bool covers(const BetaKernel<Real>& x) noexcept {
    return detail::is_small_count(x.successes()) && detail::is_small_count(x.failures());
  }

  static void advance(const BetaKernel<Real>& x, Real log_constant, Real* const* columns,
                      std::span<Real> out, detail::simd::InstructionSet set) {
    detail::advance_columns(detail::simd::BetaStep{static_cast<int>(x.successes()),
                                                   static_cast<int>(x.failures()), log_constant},
                            columns, out, set);
  }

  static std::optional<Real> log_peak_ratio(const Beta<Real>& prior, const Beta<Real>& posterior) {
    const Real successes = posterior.alpha() - prior.alpha();
    const Real trials = successes + (posterior.beta() - prior.beta());
    if (trials <= 0) {
      return std::nullopt;
    }
    const Real peak = std::clamp(successes / trials, Real{1e-100}, 1 - detail::epsilon<Real>);
    return posterior.log_pdf(peak) - prior.log_pdf(peak);
  }
};

template <std::same_as<double> Real>
struct predictive_columns<Gamma<Real>> {
  using Row = std::array<Real, 2>;

  static Row row(const Gamma<Real>& d) noexcept { return {d.shape(), d.rate()}; }
  static Gamma<Real> posterior(const Row& row) { return {row[0], Rate{row[1]}}; }
  static bool covers(const Row& row) noexcept {
    return std::ranges::all_of(row, detail::is_moderate);
  }

  static bool covers(const GammaKernel<Real>& x) noexcept {
    return detail::is_small_count(x.count()) && x.exposure() <= detail::column_limit;
  }

  static void advance(const GammaKernel<Real>& x, Real log_constant, Real* const* columns,
                      std::span<Real> out, detail::simd::InstructionSet set) {
    detail::advance_columns(
        detail::simd::GammaStep{static_cast<int>(x.count()), x.exposure(), log_constant}, columns,
        out, set);
  }

  static std::optional<Real> log_peak_ratio(const Gamma<Real>& prior,
                                            const Gamma<Real>& posterior) {
    const Real exposure = posterior.rate() - prior.rate();
    if (exposure <= 0) {
      return std::nullopt;
    }
    const Real peak = std::max(posterior.shape() - prior.shape(), Real{1e-100}) / exposure;
    return posterior.log_pdf(peak) - prior.log_pdf(peak);
  }
};

template <std::same_as<double> Real>
struct predictive_columns<Normal<Real>> {
  using Row = std::array<Real, 2>;

  static Row row(const Normal<Real>& d) noexcept { return {d.mean(), d.variance()}; }
  static Normal<Real> posterior(const Row& row) { return {row[0], Variance{row[1]}}; }
  static Real origin(const NormalMeanKernel<Real>& x) noexcept { return x.mean(); }

  static bool covers(const Row& row) noexcept {
    return detail::magnitude(row[0]) < detail::column_limit && detail::is_moderate(row[1]);
  }

  static bool covers(const NormalMeanKernel<Real>& x) noexcept {
    return x.precision() > 0 && x.precision() <= detail::column_limit;
  }

  static void advance(const NormalMeanKernel<Real>& x, Real log_constant, Real* const* columns,
                      std::span<Real> out, detail::simd::InstructionSet set) {
    detail::advance_columns(detail::simd::MeanStep{x.precision(), log_constant - x.squares() / 2},
                            columns, out, set);
  }

  static std::optional<Real> log_peak_ratio(const Normal<Real>& prior,
                                            const Normal<Real>& posterior) {
    const Real narrowing = prior.variance() - posterior.variance();
    if (narrowing <= 0) {
      return std::nullopt;
    }
    const Real shift = posterior.mean() - prior.mean();
    return (std::log(prior.variance() / posterior.variance()) + shift * shift / narrowing) / 2;
  }
};

/// The last column is (Γ(a + ½)/Γ(a))², which a recurrence keeps up.
template <std::same_as<double> Real>
struct predictive_columns<NormalInverseGamma<Real>> {
  using Row = std::array<Real, 5>;

  static Row row(const NormalInverseGamma<Real>& d) {
    return {d.location(), d.kappa(), d.shape(), d.scale(),
            d.shape() * std::exp(2 * detail::half_step_remainder(d.shape()))};
  }

  static NormalInverseGamma<Real> posterior(const Row& row) {
    return {row[0], row[1], InverseGamma{row[2], Scale{row[3]}}};
  }

  static Real origin(const NormalKernel<Real>& x) noexcept { return x.mean(); }

  static bool covers(const Row& row) noexcept {
    return detail::magnitude(row[0]) < detail::column_limit &&
           std::all_of(row.begin() + 1, row.end(), detail::is_moderate);
  }

  static bool covers(const NormalKernel<Real>& x) noexcept { return x.count() == 1; }

  static void advance(const NormalKernel<Real>& /*x*/, Real log_constant, Real* const* columns,
                      std::span<Real> out, detail::simd::InstructionSet set) {
    detail::advance_columns(detail::simd::NormalStep{log_constant}, columns, out, set);
  }

  /// The update is solved for the data's mean and sum of squares.
  static std::optional<Real> log_peak_ratio(const NormalInverseGamma<Real>& prior,
                                            const NormalInverseGamma<Real>& posterior) {
    const Real count = posterior.kappa() - prior.kappa();
    if (count <= 0) {
      return std::nullopt;
    }
    const Real shift = posterior.location() - prior.location();
    const Real gap = shift * posterior.kappa() / count;
    const Real squares = 2 * (posterior.scale() - prior.scale()) - prior.kappa() * shift * gap;
    if (!detail::is_finite(squares) || squares <= Real{1e-9} * posterior.scale()) {
      return std::nullopt;
    }
    const Real mean = prior.location() + gap;
    return posterior.log_pdf(mean, squares / count) - prior.log_pdf(mean, squares / count);
  }
};

}  // namespace conjugate
