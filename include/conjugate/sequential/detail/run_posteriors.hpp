/// \file
/// The posterior of each run that a change-point filter keeps: a `ModelArray`, the oldest first.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <optional>
#include <span>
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

  /// log(maximum likelihood/marginal likelihood) for the data of run i, if it is known. It is an
  /// estimate unless `has_exact_peak`.
  [[nodiscard]] std::optional<Real> log_peak_ratio(std::size_t i) const {
    const Summary summary = runs_.summary(i);
    if constexpr (has_exact_peak) {
      const auto peak = summary.kernel().log_peak();
      if (!peak) {
        return std::nullopt;
      }
      return (DoubleDouble<Real>{*peak} - Rule::relative_evidence(runs_.prior(), summary)).high;
    } else {
      return estimated_peak_ratio(summary);
    }
  }

  /// It may add a run, writes the log predictive density of x under each, and updates them. If it
  /// throws, nothing has changed.
  template <class T>
  void step(const T& x, bool starts_run, std::span<Real> out, simd::InstructionSet set) {
    auto& store = ModelArrayAccess::store(runs_);
    store.use(set);
    const std::size_t youngest = starts_run ? runs_.add() : 0;
    ScopeExit undo{[&]() -> void { starts_run ? store.remove(youngest) : void(); }};
    const bool are_all_finite = store.template score<true>(x, out.first(size()));
    if (!are_all_finite) {
      require_possible<Real>(out.first(size()));
    }
    store.observe_all(x, are_all_finite, [&](std::size_t i) -> bool { return is_finite(out[i]); });
    undo.is_armed = false;
  }

  [[nodiscard]] Fields<ComputedField<"models", Saved>> fields() const {
    return {Saved{ModelArrayAccess::store(runs_)}};
  }

  void resume(const Saved& models) { models.restore(ModelArrayAccess::store(runs_)); }

 private:
  /// With Z(k) for the marginal likelihood of k copies of the data, (Z(2k)/Z(k))^(1/k) tends to the
  /// maximum likelihood. Draws from a finite lot cannot be copied.
  [[nodiscard]] std::optional<Real> estimated_peak_ratio(const Summary& summary) const {
    constexpr int doublings = 8;
    Summary half = summary;
    Summary whole = half;
    for (int k = 0; k <= doublings; ++k) {
      half = whole;
      if (!SummaryAccess::statistic(whole).merge(half.statistic())) {
        return std::nullopt;
      }
    }
    const WidePrior& prior = runs_.prior();
    if (!check_fits(whole.kernel(), prior)) {
      return std::nullopt;
    }
    const Real gain = log_evidence(prior, whole) - log_evidence(prior, half);
    return std::ldexp(gain, -doublings) - log_evidence(prior, summary);
  }

  Runs runs_;
};

}  // namespace conjugate::detail
