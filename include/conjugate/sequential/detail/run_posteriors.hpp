/// \file
/// The posterior of each run that a change-point filter keeps, the oldest first.
///
/// `step(x, starts_run, out, set)` may add a run, writes the log predictive density of x under
/// each, and updates them. If it throws, nothing has changed. `out` has room for whole vectors.
///
/// `log_peak_ratio(i)` is log(maximum likelihood/evidence) for the data of run i, if it is known.
/// It is an estimate unless `has_exact_peak`.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include <conjugate/core/detail/all_or_nothing.hpp>
#include <conjugate/core/model.hpp>
#include <conjugate/sequential/detail/run_columns.hpp>

namespace conjugate::detail {

/// The places are in rising order, and there is at least one.
template <class T>
void erase_places(std::vector<T>& values, const std::vector<std::size_t>& places) {
  const auto at = [&](std::size_t i) ->
      typename std::vector<T>::iterator { return values.begin() + static_cast<std::ptrdiff_t>(i); };
  auto end = at(places.front());
  for (std::size_t k = 0; k < places.size(); ++k) {
    end =
        std::move(at(places[k] + 1), k + 1 < places.size() ? at(places[k + 1]) : values.end(), end);
  }
  values.erase(end, values.end());
}

template <std::floating_point Real>
void require_possible(std::span<const Real> log_densities) {
  if (std::ranges::none_of(log_densities, is_finite<Real>)) {
    Status{"the observation is impossible under the prior, or too far out for its real type"}
        .require("ChangePoints");
  }
  for (const Real value : log_densities) {
    if (is_nan(value) || (!is_finite(value) && value > 0)) {
      Status{value, "it must be a number below infinity"}
          .in("a segment's log predictive density")
          .require("ChangePoints");
    }
  }
}

/// For any pair: a `Model` for each run.
template <class Prior, class L>
class RunPosteriors {
  using M = Model<std::remove_cvref_t<decltype(widened(std::declval<const Prior&>()))>, L>;
  using Real = Wide<RealOf<Prior>>;

 public:
  static constexpr bool has_exact_peak = false;

  RunPosteriors(const Prior& prior, const L& likelihood) : fresh_{widened(prior), likelihood} {}

  [[nodiscard]] Prior posterior(std::size_t i) const { return Prior{runs_[i].posterior()}; }
  void erase(const std::vector<std::size_t>& places) { erase_places(runs_, places); }

  /// With Z(k) for the evidence of k copies of the data, (Z(2k)/Z(k))^(1/k) tends to the maximum
  /// likelihood. Draws from a finite lot cannot be copied.
  [[nodiscard]] std::optional<Real> log_peak_ratio([[maybe_unused]] std::size_t i) const {
    if constexpr (Weighable<L> || !Tracked<typename M::prior_type, typename M::likelihood_type>) {
      constexpr int doublings = 8;
      Summary half = runs_[i].summary();
      Summary whole = half;
      for (int k = 0; k <= doublings; ++k) {
        half = whole;
        if (!SummaryAccess::merge(whole, half)) {
          return std::nullopt;
        }
      }
      const Real gain = log_evidence(fresh_.prior(), whole) - log_evidence(fresh_.prior(), half);
      return std::ldexp(gain, -doublings) - runs_[i].log_evidence();
    } else {
      return std::nullopt;
    }
  }

  template <class T>
  void step(const T& x, bool starts_run, std::span<Real> out, simd::InstructionSet /*set*/) {
    for (std::size_t i = 0; i < runs_.size(); ++i) {
      out[i] = runs_[i].log_predictive(x);
    }
    if (starts_run) {
      out[runs_.size()] = fresh_.log_predictive(x);
    }
    require_possible<Real>(out.first(runs_.size() + (starts_run ? 1 : 0)));
    // Copies of the runs from `first` on are updated, and swapped in once nothing can fail.
    const std::size_t old = runs_.size();
    const std::size_t first = runs_updated_in_place(x);
    make_room(runs_, old + 1);
    staged_.assign(runs_.begin() + static_cast<std::ptrdiff_t>(first), runs_.end());
    if (starts_run) {
      staged_.push_back(fresh_);
    }
    for (std::size_t i = 0; i < staged_.size(); ++i) {
      if (is_finite(out[first + i])) {
        staged_[i].observe(x);
      }
    }
    if (first == 0) {
      runs_.swap(staged_);
      return;
    }
    // A sum that overflows does so first in the oldest run.
    for (std::size_t i = 0; i < first; ++i) {
      runs_[i].observe(x);
    }
    runs_.erase(runs_.begin() + static_cast<std::ptrdiff_t>(first), runs_.end());
    for (M& model : staged_) {
      runs_.push_back(std::move(model));
    }
  }

  [[nodiscard]] std::size_t size() const noexcept { return runs_.size(); }

  [[nodiscard]] Fields<Field<"models", std::vector<M>>> fields() const { return {runs_}; }

  void resume(std::vector<M> models) {
    for (const M& model : models) {
      require_saved(same_value(model.prior(), fresh_.prior()) &&
                        check_same(model.likelihood(), fresh_.likelihood()),
                    "models", "have the detector's prior and likelihood");
    }
    runs_ = std::move(models);
  }

 private:
  using Summary = typename M::summary_type;

  /// A kernel with a count for each category is dear to copy, and allocates only for its first.
  template <class T>
  [[nodiscard]] std::size_t runs_updated_in_place([[maybe_unused]] const T& x) const {
    // NOLINTNEXTLINE(readability-static-accessed-through-instance): it need not be static
    using Factor = decltype(fresh_.likelihood().factor(x));
    std::size_t count = 0;
    if constexpr (is_long_kernel<typename Summary::kernel_type> &&
                  std::is_trivially_destructible_v<Factor>) {
      count = runs_.size();
      while (count > 0 &&
             same_value(runs_[count - 1].summary().kernel(), fresh_.summary().kernel())) {
        --count;
      }
    }
    return count;
  }

  M fresh_;
  std::vector<M> runs_;
  std::vector<M> staged_;  // scratch for `step`, which reuses its memory
};

/// For the commonest pairs: a column for each parameter, which a vector loop updates. It leaves
/// extreme or unusual observations to the pair's own rule.
template <class Prior, class L>
  requires HasColumns<Prior, L>
class RunPosteriors<Prior, L> {
  using Form = ColumnsOf<Prior>;
  using Posterior = typename Form::Posterior;
  using Row = typename Form::Row;
  using Table = std::array<std::vector<double>, std::tuple_size_v<Row>>;

 public:
  static constexpr bool has_exact_peak = true;

  RunPosteriors(const Prior& prior, const L& likelihood)
      : prior_{prior},
        likelihood_{likelihood},
        fresh_{Form::row(prior_, 0)},
        moderate_{Form::is_moderate(fresh_)} {}

  [[nodiscard]] Prior posterior(std::size_t i) const { return Prior{wide_posterior(i)}; }

  [[nodiscard]] std::optional<double> log_peak_ratio(std::size_t i) const {
    return Form::log_peak_ratio(prior_, wide_posterior(i));
  }

  void erase(const std::vector<std::size_t>& places) {
    for (std::vector<double>& column : columns_) {
      erase_places(column, places);
    }
  }

  template <class T>
  void step(const T& x, bool starts_run, std::span<double> out, simd::InstructionSet set) {
    const auto summary = summary_for<Posterior>(likelihood_, x, Purpose::evidence);
    const std::size_t count = columns_[0].size() + (starts_run ? 1 : 0);
    const double centre = summary.count() > 0 ? Form::centre(summary.kernel()) : centre_;
    Row fresh = fresh_;
    fresh[0] += centre;
    auto step = Form::step(summary.kernel());
    if (!step || !moderate_ || set == simd::InstructionSet::scalar || !Form::is_moderate(fresh) ||
        magnitude(centre - centre_) > Form::limit || !is_finite(summary.log_constant())) {
      step_one_by_one(summary, centre, out.first(count));
      return;
    }
    for (std::vector<double>& column : columns_) {
      make_room(column, out.size());
    }
    if (centre != centre_) {
      std::ranges::for_each(columns_[0],
                            [shift = centre - centre_](double& gap) -> void { gap += shift; });
    }
    centre_ = centre;
    step->log_constant += summary.log_constant();
    std::array<double*, std::tuple_size_v<Row>> starts{};
    for (std::size_t j = 0; j < starts.size(); ++j) {
      columns_[j].resize(out.size(), fresh[j]);
      starts[j] = columns_[j].data();
    }
    simd::dispatch<void>(
        set, [&](auto loops) -> void { advance_runs(loops, *step, starts.data(), out); });
    for (std::vector<double>& column : columns_) {
      column.resize(count);
    }
  }

  [[nodiscard]] std::size_t size() const noexcept { return columns_[0].size(); }

  [[nodiscard]] Fields<Field<"columns", Table>, Field<"centre", double>,
                       HiddenField<"moderate", bool>>
  fields() const {
    return {columns_, centre_, moderate_};
  }

  void resume(Table columns, double centre, bool moderate) {
    columns_ = saved_finite("columns", std::move(columns));
    centre_ = saved_finite("centre", centre);
    moderate_ = moderate;
    for (const std::vector<double>& column : columns_) {
      require_saved(column.size() == size(), "columns", "be of one length");
    }
    for (std::size_t i = 0; i < size(); ++i) {
      static_cast<void>(wide_posterior(i));
      require_saved(columns_.back()[i] > 0, "columns", "hold the parameters of a posterior");
    }
  }

 private:
  [[nodiscard]] Posterior wide_posterior(std::size_t i) const {
    Row row{};
    for (std::size_t j = 0; j < row.size(); ++j) {
      row[j] = columns_[j][i];
    }
    return Form::posterior(row, centre_);
  }

  void step_one_by_one(const Summary<L>& summary, double centre, std::span<double> out) {
    Table columns;
    bool moderate = true;
    for (std::size_t i = 0; i < out.size(); ++i) {
      const Posterior before = i < columns_[0].size() ? wide_posterior(i) : prior_;
      out[i] = log_evidence(before, summary);
      const Row row = Form::row(update(before, summary), centre);
      moderate = moderate && Form::is_moderate(row);
      for (std::size_t j = 0; j < row.size(); ++j) {
        columns[j].push_back(row[j]);
      }
    }
    require_possible<double>(out);
    columns_ = std::move(columns);
    centre_ = centre;
    moderate_ = moderate;
  }

  Posterior prior_;
  [[no_unique_address]] L likelihood_;
  Row fresh_;
  Table columns_;
  double centre_ = 0;
  bool moderate_;
};

}  // namespace conjugate::detail
