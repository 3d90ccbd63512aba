/// \file
/// The posterior of each run that a change-point filter keeps, the oldest first.
///
/// `step(x, starts_run, out, set)` may add a run, writes the log predictive density of x under
/// each, and updates them. If it throws, nothing has changed. `out` has room for whole vectors.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <conjugate/core/model.hpp>
#include <conjugate/decisions/run_columns.hpp>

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
}

/// For any pair: a `Model` for each run.
template <class Prior, class L>
class RunPosteriors {
  using M = Model<std::remove_cvref_t<decltype(widened(std::declval<const Prior&>()))>, L>;
  using Real = Wide<RealOf<Prior>>;

 public:
  RunPosteriors(const Prior& prior, const L& likelihood) : fresh_{widened(prior), likelihood} {}

  [[nodiscard]] Prior posterior(std::size_t i) const { return Prior{runs_[i].posterior()}; }
  void erase(const std::vector<std::size_t>& places) { erase_places(runs_, places); }

  template <class T>
  void step(const T& x, bool starts_run, std::span<Real> out, simd::InstructionSet /*set*/) {
    for (std::size_t i = 0; i < runs_.size(); ++i) {
      out[i] = runs_[i].log_predictive(x);
    }
    if (starts_run) {
      out[runs_.size()] = fresh_.log_predictive(x);
    }
    require_possible<Real>(out.first(runs_.size() + (starts_run ? 1 : 0)));
    // A sum that overflows does so first in the oldest run.
    for (std::size_t i = 0; i < runs_.size(); ++i) {
      if (is_finite(out[i])) {
        runs_[i].observe(x);
      }
    }
    if (starts_run) {
      runs_.emplace_back(fresh_).observe(x);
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
  M fresh_;
  std::vector<M> runs_;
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
  RunPosteriors(const Prior& prior, const L& likelihood)
      : prior_{prior},
        likelihood_{likelihood},
        fresh_{Form::row(prior_, 0)},
        moderate_{Form::is_moderate(fresh_)} {}

  [[nodiscard]] Prior posterior(std::size_t i) const { return Prior{wide_posterior(i)}; }

  void erase(const std::vector<std::size_t>& places) {
    for (std::vector<double>& column : columns_) {
      erase_places(column, places);
    }
  }

  template <class T>
  void step(const T& x, bool starts_run, std::span<double> out, simd::InstructionSet set) {
    const auto summary = summary_for<Posterior>(likelihood_, x, Constants::keep);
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
