/// \file
/// The posterior of each run that a change-point filter keeps, the oldest first.
///
/// `step(x, starts_run, out, set)` may add a run, writes the log predictive density of x under
/// each, and updates them. If it throws, nothing has changed. `out` has room for whole SIMD
/// registers.
///
/// `log_peak_ratio(i)` is log(maximum likelihood/marginal likelihood) for the data of run i, if it
/// is known. It is an estimate unless `has_exact_peak`.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <optional>
#include <span>
#include <tuple>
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

template <class Prior>
using Widened = std::remove_cvref_t<decltype(widened(std::declval<const Prior&>()))>;

/// For any pair: a `Model` for each run.
template <class Prior, class L>
class RunPosteriors {
  using M = Model<Widened<Prior>, L>;
  using Real = Wide<RealOf<Prior>>;

 public:
  static constexpr bool has_exact_peak = false;

  RunPosteriors(const Prior& prior, const L& likelihood) : fresh_{widened(prior), likelihood} {}

  [[nodiscard]] Prior posterior(std::size_t i) const { return Prior{runs_[i].posterior()}; }
  void erase(const std::vector<std::size_t>& places) { erase_places(runs_, places); }

  /// With Z(k) for the marginal likelihood of k copies of the data, (Z(2k)/Z(k))^(1/k) tends to the
  /// maximum likelihood. Draws from a finite lot cannot be copied.
  [[nodiscard]] std::optional<Real> log_peak_ratio(std::size_t i) const {
    constexpr int doublings = 8;
    typename M::summary_type half = runs_[i].summary();
    typename M::summary_type whole = half;
    for (int k = 0; k <= doublings; ++k) {
      half = whole;
      if (!SummaryAccess::statistic(whole).merge(half.statistic())) {
        return std::nullopt;
      }
    }
    if (!check_fits(whole.kernel(), fresh_.prior())) {
      return std::nullopt;
    }
    const Real gain = log_evidence(fresh_.prior(), whole) - log_evidence(fresh_.prior(), half);
    return std::ldexp(gain, -doublings) - runs_[i].log_evidence();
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
    std::optional<M> youngest;
    if (starts_run) {
      make_room(runs_, runs_.size() + 1);
      youngest = fresh_;
      if (is_finite(out[runs_.size()])) {
        youngest->observe(x);
      }
    }
    std::vector<std::pair<M*, decltype(fresh_.prepare(x).change)>> changes;
    changes.reserve(runs_.size());
    for (std::size_t i = 0; i < runs_.size(); ++i) {
      if (is_finite(out[i])) {
        auto [change, status] = runs_[i].prepare(x);
        status.require(L::name);
        changes.emplace_back(&runs_[i], std::move(change));
      }
    }
    for (auto& [run, change] : changes) {
      run->commit(change);
    }
    if (youngest) {
      runs_.push_back(std::move(*youngest));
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

template <class Prior, class L>
concept HasColumns = std::derived_from<conjugacy<Prior, L>, KernelRule<Prior, L>> &&
                     requires(const KernelOf<L, double>& kernel) {
                       predictive_columns<Widened<Prior>>::covers(kernel);
                     };

/// For a pair with `predictive_columns`. What those do not cover is left to the pair's own rule.
template <class Prior, class L>
  requires HasColumns<Prior, L>
class RunPosteriors<Prior, L> {
  using Posterior = Widened<Prior>;
  using Form = predictive_columns<Posterior>;
  using Row = typename Form::Row;
  using Table = std::array<std::vector<double>, std::tuple_size_v<Row>>;

 public:
  static constexpr bool has_exact_peak =
      requires(const Posterior& d) { Form::log_peak_ratio(d, d); };

  RunPosteriors(const Prior& prior, const L& likelihood)
      : prior_{prior}, likelihood_{likelihood}, fresh_{Form::row(prior_)} {}

  [[nodiscard]] Prior posterior(std::size_t i) const { return Prior{wide_posterior(i)}; }

  [[nodiscard]] std::optional<double> log_peak_ratio([[maybe_unused]] std::size_t i) const {
    if constexpr (has_exact_peak) {
      return Form::log_peak_ratio(prior_, wide_posterior(i));
    } else {
      return std::nullopt;
    }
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
    double centre = centre_;
    if constexpr (has_origin) {
      centre = summary.count() > 0 ? Form::origin(summary.kernel()) : centre_;
    }
    const Row fresh = about(centre, fresh_);
    if (!is_covered_ || !Form::covers(summary.kernel()) || !Form::covers(fresh) ||
        set == simd::InstructionSet::scalar || magnitude(centre - centre_) > column_limit ||
        !is_finite(summary.log_constant())) {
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
    std::array<double*, std::tuple_size_v<Row>> starts{};
    for (std::size_t j = 0; j < starts.size(); ++j) {
      columns_[j].resize(out.size(), fresh[j]);
      starts[j] = columns_[j].data();
    }
    if constexpr (requires { Form::advance(summary.kernel(), 0, starts.data(), out, set); }) {
      Form::advance(summary.kernel(), summary.log_constant(), starts.data(), out, set);
    } else {
      Form::advance(summary.kernel(), summary.log_constant(), starts.data(), out);
    }
    for (std::vector<double>& column : columns_) {
      column.resize(count);
    }
  }

  [[nodiscard]] std::size_t size() const noexcept { return columns_[0].size(); }

  [[nodiscard]] Fields<Field<"columns", Table>, Field<"centre", double>> fields() const {
    return {columns_, centre_};
  }

  void resume(Table columns, double centre) {
    columns_ = saved_finite("columns", std::move(columns));
    centre_ = saved_finite("centre", centre);
    for (const std::vector<double>& column : columns_) {
      require_saved(column.size() == size(), "columns", "be of one length");
    }
    for (std::size_t i = 0; i < size(); ++i) {
      const Row rebuilt = Form::row(wide_posterior(i));
      require_saved(magnitude(row(i).back() - rebuilt.back()) <= 1e-6 * magnitude(rebuilt.back()),
                    "columns", "hold the hyperparameters of a posterior");
      is_covered_ = is_covered_ && Form::covers(row(i));
    }
  }

 private:
  static constexpr bool has_origin =
      requires(const KernelOf<L, double>& kernel) { Form::origin(kernel); };

  /// Turns a location into its distance below the centre, or back.
  static Row about(double centre, Row row) noexcept {
    row[0] = has_origin ? centre - row[0] : row[0];
    return row;
  }

  [[nodiscard]] Row row(std::size_t i) const noexcept {
    Row result{};
    for (std::size_t j = 0; j < result.size(); ++j) {
      result[j] = columns_[j][i];
    }
    return result;
  }

  [[nodiscard]] Posterior wide_posterior(std::size_t i) const {
    return Form::posterior(about(centre_, row(i)));
  }

  void step_one_by_one(const Summary<L>& summary, double centre, std::span<double> out) {
    Table columns;
    bool is_covered = true;
    for (std::size_t i = 0; i < out.size(); ++i) {
      const Posterior before = i < columns_[0].size() ? wide_posterior(i) : prior_;
      out[i] = log_evidence(before, summary);
      const Row after = about(centre, Form::row(update(before, summary)));
      is_covered = is_covered && Form::covers(after);
      for (std::size_t j = 0; j < after.size(); ++j) {
        columns[j].push_back(after[j]);
      }
    }
    require_possible<double>(out);
    columns_ = std::move(columns);
    centre_ = centre;
    is_covered_ = is_covered;
  }

  Posterior prior_;
  [[no_unique_address]] L likelihood_;
  Row fresh_;
  Table columns_;
  double centre_ = 0;
  bool is_covered_ = true;
};

}  // namespace conjugate::detail
