/// \file
/// The posterior of each run that a change-point filter keeps: a `ModelArray`, the oldest first.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <numbers>
#include <optional>
#include <span>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include <conjugate/core/model_array.hpp>

namespace conjugate::detail {

template <std::floating_point Real>
void require_possible(std::span<const Real> log_densities) {
  refuse_if(std::ranges::none_of(log_densities, is_finite<Real>), "ChangePoints",
            "the observation is impossible under the prior, or too far out for its real type");
  for (const Real value : log_densities) {
    if (is_nan(value) || (!is_finite(value) && value > 0)) {
      Status{value, "it must be a number below infinity"}
          .in("a segment's log predictive density")
          .require("ChangePoints");
    }
  }
}

/// How a run's data fits the parameter that suits it best.
template <std::floating_point Real>
struct BestFit {
  Real log_maximum;  // of the likelihood, perhaps less its constant
  Real log_ratio;    // log R, for R = maximum likelihood/marginal likelihood
  Real parameters;
};

template <class Prior, class L>
class RunPosteriors {
  using Real = Wide<RealOf<Prior>>;
  using WidePrior = std::remove_cvref_t<decltype(widened(std::declval<const Prior&>()))>;
  using Runs = ModelArray<WidePrior, L>;
  using Summary = typename Runs::summary_type;
  using Rule = conjugacy<WidePrior, typename Runs::likelihood_type>;
  using Saved = SavedModels<WidePrior, typename Runs::likelihood_type>;

 public:
  static constexpr bool has_exact_peak = requires(const WidePrior& prior, const Summary& summary) {
    requires Rule::reads_kernel_alone;
    summary.kernel().log_peak();
    Rule::relative_evidence(prior, summary);
  };

  RunPosteriors(const Prior& prior, const L& likelihood)
      : runs_{ModelArrayAccess::growing<WidePrior>(widened(prior), likelihood)} {}

  [[nodiscard]] std::size_t size() const { return runs_.size(); }
  [[nodiscard]] Prior posterior(std::size_t i) const { return Prior{runs_.posterior(i)}; }

  /// The places are in rising order, and there is at least one.
  void erase(const std::vector<std::size_t>& places) noexcept {
    ModelArrayAccess::store(runs_).erase(places);
  }

  /// Of run i, if it is known. It is an estimate unless `has_exact_peak`.
  [[nodiscard]] std::optional<BestFit<Real>> best_fit(std::size_t i) const {
    return fit_of(runs_.summary(i));
  }

  /// Whether a parameter for each of two runs fits better than one for both, by over `penalty` for
  /// each parameter, or it cannot tell. A penalty of 1 is Akaike's criterion.
  [[nodiscard]] bool differ(std::size_t i, std::size_t j, Real penalty) const {
    Summary both = runs_.summary(i);
    const Summary other = runs_.summary(j);
    const auto first = fit_of(both);
    const auto second = fit_of(other);
    const auto pooled =
        SummaryAccess::statistic(both).merge(other.statistic()) ? fit_of(both) : std::nullopt;
    return !first || !second || !pooled ||
           first->log_maximum + second->log_maximum - pooled->log_maximum >
               penalty * pooled->parameters;
  }

  /// It may add a run, writes the log predictive density of x under each, and updates them. If it
  /// throws, nothing has changed. It is true if the densities are all known to be finite.
  template <class T>
  bool step(const T& x, bool starts_run, std::span<Real> out, simd::InstructionSet set) {
    auto& store = ModelArrayAccess::store(runs_);
    store.use(set);
    const std::size_t youngest = starts_run ? runs_.add() : 0;
    ScopeExit undo{[&]() -> void { starts_run ? store.remove(youngest) : void(); }};
    const bool are_all_finite = score_models<true>(store, x, out.first(size()));
    if (!are_all_finite) {
      require_possible<Real>(out.first(size()));
    }
    store.observe_all(x, are_all_finite, [&](std::size_t i) -> bool { return is_finite(out[i]); });
    undo.is_armed = false;
    return are_all_finite;
  }

  [[nodiscard]] Fields<ComputedField<"models", Saved>> fields() const {
    return {Saved{ModelArrayAccess::store(runs_)}};
  }

  void resume(const Saved& models) { models.restore(ModelArrayAccess::store(runs_)); }

 private:
  static constexpr Real dimension() noexcept {
    if constexpr (requires { typename std::tuple_size<typename Prior::value_type>::type; }) {
      return std::tuple_size_v<typename Prior::value_type>;
    } else {
      return 1;
    }
  }

  [[nodiscard]] std::optional<BestFit<Real>> fit_of(const Summary& summary) const {
    std::optional<BestFit<Real>> fit;
    if constexpr (!has_exact_peak) {
      fit = estimated_fit(summary);
    } else if (const auto peak = summary.kernel().log_peak()) {
      const DoubleDouble<Real> maximum{*peak};
      fit = {maximum.high, (maximum - Rule::relative_evidence(runs_.prior(), summary)).high,
             dimension()};
    }
    return fit && is_finite(fit->log_ratio + fit->parameters) ? fit : std::nullopt;
  }

  /// The log marginal likelihood of k copies of the data tends to k ℓ − (d/2) log k + c, for the
  /// maximum ℓ of the log likelihood and d parameters (Schwarz 1978). Three values of k give ℓ and
  /// d. Draws from a finite lot cannot be copied.
  [[nodiscard]] std::optional<BestFit<Real>> estimated_fit(const Summary& summary) const {
    constexpr std::size_t first = 7;  // k = 2⁷, 2⁸ and 2⁹
    const WidePrior& prior = runs_.prior();
    std::array<Real, 3> logs{};
    Summary copies = summary;
    for (std::size_t power = 1; power < first + logs.size(); ++power) {
      if (const Summary half = copies; !SummaryAccess::statistic(copies).merge(half.statistic()) ||
                                       !check_fits(copies.kernel(), prior)) {
        return std::nullopt;
      }
      if (power >= first) {
        logs[power - first] = log_evidence(prior, copies);
      }
    }
    const Real k_maximum = logs[2] - 2 * logs[1] + logs[0];
    const Real maximum = k_maximum / Real{1U << first};
    return BestFit<Real>{
        maximum, maximum - log_evidence(prior, summary),
        std::max(2 * (k_maximum - (logs[1] - logs[0])) / std::numbers::ln2_v<Real>, Real{1})};
  }

  Runs runs_;
};

}  // namespace conjugate::detail
