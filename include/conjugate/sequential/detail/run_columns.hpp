/// \file
/// The commonest posteriors as rows of numbers, in the order that simd/runs.inc reads them. A
/// normal mean is kept as its gap below the `centre`, the last value, so a large offset costs no
/// digits.
///
/// `log_peak_ratio(prior, posterior)` is the log of the greatest ratio of the posterior's density
/// to the prior's. That is the maximum likelihood of the data over their evidence. It is empty if
/// the likelihood is unbounded, or if rounding has hidden the data.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <optional>

#include <conjugate/core/conjugacy.hpp>
#include <conjugate/detail/simd/loops.hpp>
#include <conjugate/kernels/beta.hpp>
#include <conjugate/kernels/gamma.hpp>
#include <conjugate/kernels/normal.hpp>
#include <conjugate/kernels/normal_mean.hpp>

namespace conjugate::detail {

template <class D, std::size_t Size, bool centred>
struct ColumnForm {
  using Posterior = D;
  using Row = std::array<double, Size>;

  /// Within this, no number of steps can take a vector loop out of range.
  static constexpr double limit = 1e20;

  static bool is_moderate(const Row& row) noexcept {
    return magnitude(row[0]) < limit &&
           std::all_of(
               row.begin() + (centred ? 1 : 0), row.end(),
               [](double x) -> bool { return x > 1 / limit && x < limit; });
  }

  template <Kernel K>
  static double centre([[maybe_unused]] const K& kernel) {
    if constexpr (centred) {
      return kernel.mean();
    } else {
      return 0;
    }
  }

  /// A vector loop costs by the count.
  static bool is_few(double count) noexcept { return is_count(count) && count <= 256; }
};

template <class D>
struct Columns {};

template <std::same_as<double> Real>
struct Columns<Beta<Real>> : ColumnForm<Beta<Real>, 2, false> {
  using Row = std::array<Real, 2>;

  static Row row(const Beta<Real>& d, double /*centre*/) noexcept { return {d.alpha(), d.beta()}; }

  static Beta<Real> posterior(const Row& row, double /*centre*/) { return {row[0], row[1]}; }

  static std::optional<Real> log_peak_ratio(const Beta<Real>& prior, const Beta<Real>& posterior) {
    const Real successes = posterior.alpha() - prior.alpha();
    const Real trials = successes + (posterior.beta() - prior.beta());
    if (trials <= 0) {
      return std::nullopt;
    }
    const Real peak = std::clamp(successes / trials, Real{1e-100}, 1 - epsilon<Real>);
    return posterior.log_pdf(peak) - prior.log_pdf(peak);
  }

  static std::optional<simd::BetaStep> step(const BetaKernel<Real>& x) noexcept {
    if (!Columns::is_few(x.successes()) || !Columns::is_few(x.failures())) {
      return std::nullopt;
    }
    return simd::BetaStep{static_cast<int>(x.successes()), static_cast<int>(x.failures())};
  }
};

template <std::same_as<double> Real>
struct Columns<Gamma<Real>> : ColumnForm<Gamma<Real>, 2, false> {
  using Row = std::array<Real, 2>;

  static Row row(const Gamma<Real>& d, double /*centre*/) noexcept { return {d.shape(), d.rate()}; }

  static Gamma<Real> posterior(const Row& row, double /*centre*/) { return {row[0], Rate{row[1]}}; }

  static std::optional<Real> log_peak_ratio(const Gamma<Real>& prior,
                                            const Gamma<Real>& posterior) {
    const Real exposure = posterior.rate() - prior.rate();
    if (exposure <= 0) {
      return std::nullopt;
    }
    const Real peak = std::max(posterior.shape() - prior.shape(), Real{1e-100}) / exposure;
    return posterior.log_pdf(peak) - prior.log_pdf(peak);
  }

  static std::optional<simd::GammaStep> step(const GammaKernel<Real>& x) noexcept {
    if (!Columns::is_few(x.count()) || x.exposure() > Columns::limit) {
      return std::nullopt;
    }
    return simd::GammaStep{static_cast<int>(x.count()), x.exposure()};
  }
};

template <std::same_as<double> Real>
struct Columns<Normal<Real>> : ColumnForm<Normal<Real>, 2, true> {
  using Row = std::array<Real, 2>;

  static Row row(const Normal<Real>& d, double centre) noexcept {
    return {centre - d.mean(), d.variance()};
  }

  static Normal<Real> posterior(const Row& row, double centre) {
    return {centre - row[0], Variance{row[1]}};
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

  static std::optional<simd::MeanStep> step(const NormalMeanKernel<Real>& x) {
    if (x.precision() == 0 || x.precision() > Columns::limit) {
      return std::nullopt;
    }
    return simd::MeanStep{x.precision(), -x.squares() / 2};
  }
};

template <std::same_as<double> Real>
struct Columns<NormalInverseGamma<Real>> : ColumnForm<NormalInverseGamma<Real>, 5, true> {
  using Row = std::array<Real, 5>;

  static Row row(const NormalInverseGamma<Real>& d, double centre) {
    return {centre - d.location(), d.kappa(), d.shape(), d.scale(),
            d.shape() * std::exp(2 * half_step_remainder(d.shape()))};
  }

  static NormalInverseGamma<Real> posterior(const Row& row, double centre) {
    return {centre - row[0], row[1], InverseGamma{row[2], Scale{row[3]}}};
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
    if (!is_finite(squares) || squares <= Real{1e-9} * posterior.scale()) {
      return std::nullopt;
    }
    const Real mean = prior.location() + gap;
    return posterior.log_pdf(mean, squares / count) - prior.log_pdf(mean, squares / count);
  }

  static std::optional<simd::NormalStep> step(const NormalKernel<Real>& x) noexcept {
    return x.count() == 1 ? std::optional{simd::NormalStep{}} : std::nullopt;
  }
};

template <class Prior>
using ColumnsOf = Columns<std::remove_cvref_t<decltype(widened(std::declval<const Prior&>()))>>;

template <class Prior, class L>
concept HasColumns =
    std::derived_from<conjugacy<Prior, L>, KernelRule<Prior, L>> &&
    requires(const KernelOf<L, double>& kernel) { ColumnsOf<Prior>::step(kernel); };

}  // namespace conjugate::detail
