/// \file
/// The models of an array whose statistics are kept in columns. A member that declines returns
/// false, and has changed nothing.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <conjugate/core/detail/row_change.hpp>
#include <conjugate/core/detail/statistic_columns.hpp>
#include <conjugate/core/detail/sum_columns.hpp>

namespace conjugate::detail {

/// For a pair without columns, which declines everything.
template <class Prior, Likelihood L>
class ColumnModels {
 public:
  ColumnModels(const Prior& /*prior*/, const L& /*likelihood*/, bool /*forgets*/) noexcept {}
  [[nodiscard]] static constexpr bool exists() noexcept { return false; }
};

template <class Prior, Likelihood L>
  requires HasColumns<Prior, L>
class ColumnModels<Prior, L> {
  using Layout = StatisticColumns<Prior, L>;
  using Real = Dependent<double, L>;

 public:
  static constexpr bool derives_values = Layout::derives_values;

  /// Unless it `forgets`, nothing is ever removed, so that sums may outgrow the prior.
  ColumnModels(const Prior& prior, const L& likelihood, bool forgets)
      : layout_{Layout::of(prior, likelihood)},
        sums_{layout_ ? layout_->size() : 0, layout_ ? layout_->derived_size() : 0},
        forgets_{forgets} {
    if (layout_) {
      sums_.reserve(1);
      if (!derive(0)) {
        layout_.reset();
      }
    }
  }

  /// Whether the columns serve this prior. The other members need that.
  [[nodiscard]] bool exists() const noexcept { return layout_.has_value(); }

  [[nodiscard]] SumColumns<Real>& sums() noexcept { return sums_; }
  [[nodiscard]] const SumColumns<Real>& sums() const noexcept { return sums_; }
  [[nodiscard, gnu::always_inline]] double count(std::size_t k) const noexcept {
    return layout().count(view(k)).high;
  }
  [[nodiscard]] std::int64_t weightings() const noexcept { return weightings_; }
  void use(simd::InstructionSet set) noexcept { set_ = set; }

  [[nodiscard]] typename Layout::Statistic statistic(std::size_t k) const {
    return layout().statistic(view(k));
  }

  bool derive(std::size_t k) noexcept { return layout().derive(view(k), sums_.derived(k)); }

  /// Adds or removes a checked observation, or a statistic, which has had `weightings`. The change
  /// stays in the log.
  template <bool Removes, class Part, class W>
  [[gnu::always_inline]] bool change(std::size_t k, const Part& part, W weight,
                                     std::int64_t weightings) {
    ScopeExit restore{[this, mark = sums_.logged()]() -> void { undo(mark); }};
    if (!add_terms<Removes>(k, part, weight, weightings) ||
        (Removes && !is_possible(k, weightings_ > 0 || weightings > 0)) || !derive(k))
        [[unlikely]] {
      return false;
    }
    restore.is_armed = false;
    weightings_ = Removes ? weightings_ : std::max(weightings_, weightings);
    return true;
  }

  /// Empties a model. The change stays in the log.
  void clear(std::size_t k) {
    ScopeExit restore{[this, mark = sums_.logged()]() -> void { undo(mark); }};
    typename SumColumns<Real>::RowWriter row{sums_, k};
    for (std::size_t j = 0; j < sums_.width(); ++j) {
      if (j == 0 || row[j].high != 0) {
        row.set(j, row[j], {});
      }
    }
    restore.is_armed = false;
    derive(k);
  }

  /// Model k becomes `kept` times itself, plus `added` times model j of `other`, which has the same
  /// prior. Each factor may stand for any number of decays. The change stays in the log.
  bool combine(std::size_t k, double kept, const ColumnModels& other, std::size_t j, double added) {
    ScopeExit restore{[this, mark = sums_.logged()]() -> void { undo(mark); }};
    bool is_good = true;
    typename SumColumns<Real>::RowWriter row{sums_, k};
    for (std::size_t i = 0; i < sums_.width(); ++i) {
      const DoubleDouble<double> after =
          row[i] * kept + other.sums_[other.sums_.index(j, i)] * added;
      is_good = is_good && magnitude(after.high) < greatest_column_sum;
      if (i == 0 || after != row[i]) {
        row.set(i, row[i], magnitude(after.high) < least_column_sum ? 0 : after);
      }
    }
    if (!is_good || !derive(k)) {
      return false;
    }
    restore.is_armed = false;
    note_factor(other, kept);
    note_factor(other, added);
    return true;
  }

  /// The same with nothing logged, for columns that derive nothing.
  void add_row(std::size_t k, const ColumnModels& other, std::size_t j, double added) {
    sums_.add_row(k, other.sums_, j, added);
    note_factor(other, added);
  }

  /// The posterior of model k once its data has been weighted, if the kernel can tell it from the
  /// sums.
  template <class K = KernelOf<L, double>>
  [[nodiscard, gnu::always_inline]] auto posterior(const Prior& prior, std::size_t k,
                                                   double weight) const
      -> decltype(K::posterior(prior, std::declval<ColumnView>(), weight)) {
    return K::posterior(prior, view(k).after(Layout::leading), weight);
  }

  [[gnu::noinline]] void undo(std::size_t mark) noexcept {
    sums_.undo(mark, [this](std::size_t k) -> void { derive(k); });
  }

  /// Ends a run of changes. Models that never forget repeat theirs at each step, so keep the log.
  void end(bool is_undone) noexcept {
    is_undone ? undo(0) : sums_.clear_log();
    if (forgets_) {
      sums_.release_log();
    }
  }

  /// Adds a checked observation to each of the first models, in SIMD.
  template <class T>
  bool add_to_all(const T& x, std::size_t models) {
    bool is_good = !forgets_ && !Layout::derives_values;
    terms_.clear();
    auto gather = [&](const ColumnTerm& term) -> void {
      is_good = is_good && RowChange<false, UnitWeight>{{}, false}({}, term);
      if (term.value.high != 0) {
        terms_.push_back(term);
      }
    };
    if (!is_good || !layout().terms(x, gather) || !is_good) {
      return false;
    }
    sums_.add_to_all(terms_, models, set_);
    return true;
  }

  // The caller derives each model afresh after these three.

  void scale(double factor) {
    sums_.scale(factor);
    weightings_ = factor == 0 ? 0 : weightings_ + 1;
  }

  bool merge(const ColumnModels& other, std::size_t models) {
    weightings_ = std::max(weightings_, other.weightings_);
    return sums_.add(other.sums_, models);
  }

  void resume(std::size_t models, std::int64_t weightings, const SavedColumn<Real>& counts,
              const SavedColumn<Real>& log_constant, const std::vector<SavedColumn<Real>>& sums) {
    require_saved(sums.empty() || Layout::leading + sums.size() == sums_.width(), "sums",
                  "have a column for each sum of the pair");
    require_saved(Layout::has_log_constant || log_constant.high.empty(), "log_constant",
                  "be empty for a likelihood that has none");
    weightings_ = weightings;
    if constexpr (Layout::has_count) {
      sums_.resume(0, models, counts);
    }
    if constexpr (Layout::has_log_constant) {
      sums_.resume(Layout::leading - 1, models, log_constant);
    }
    for (std::size_t j = 0; j < sums.size(); ++j) {
      sums_.resume(Layout::leading + j, models, sums[j]);
    }
    for (std::size_t k = 0; k < models; ++k) {
      const double saved = counts.high.size() == models ? counts.high[k] : 0;
      require_saved(is_finite(saved) && magnitude(saved - count(k)) <= 1e-6 * (1 + saved), "count",
                    "agree with the sums");
    }
  }

  /// Throws unless a model's sums are those of some statistic.
  void require_possible(std::size_t k) const {
    bool agrees = count(k) >= 0 && layout().is_possible(view(k), true);
    auto compare = [&](const ColumnTerm& term) -> void {
      const double saved = sums_[sums_.index(k, term.column)].high;
      agrees = agrees && (term.unit == 0 || (saved >= 0 && magnitude(saved - term.value.high) <=
                                                               1e-8 * (term.unit + saved)));
    };
    require_saved(agrees && layout().terms(statistic(k), compare) && agrees, "sums",
                  "be those of some data");
  }

  [[nodiscard]] SavedColumn<Real> saved_count(std::size_t models) const {
    return SavedColumn<Real>::of(
        models, [this](std::size_t k) -> DoubleDouble<Real> { return layout().count(view(k)); });
  }

  [[nodiscard]] SavedColumn<Real> saved_log_constant(std::size_t models) const {
    return Layout::has_log_constant ? sums_.saved(Layout::leading - 1, models)
                                    : SavedColumn<Real>{};
  }

  [[nodiscard]] std::vector<SavedColumn<Real>> saved_sums(std::size_t models) const {
    std::vector<SavedColumn<Real>> all;
    for (std::size_t j = Layout::leading; j < sums_.width(); ++j) {
      all.push_back(sums_.saved(j, models));
    }
    return all;
  }

  /// Of a checked observation or a statistic, under each of the first models.
  template <class Part>
  [[nodiscard, gnu::always_inline]] bool log_predictive(const Part& part,
                                                        std::span<double> out) const {
    std::ranges::fill(out, 0.0);
    return layout().add_log_predictive(part, view(0), out);
  }

  template <class T>
  [[nodiscard, gnu::always_inline]] bool predictive_pdf(const T& x, std::span<double> out) const {
    return layout().predictive_pdf(x, view(0), out);
  }

 private:
  template <bool Removes, class W>
  struct AddToRow {
    typename SumColumns<Real>::RowWriter row;
    RowChange<Removes, W> rule;
    bool is_good = true;

    [[gnu::always_inline]] void operator()(const ColumnTerm& term) {
      const DoubleDouble<double> before = row[term.column];
      if (rule.only_counts(before, term)) {
        row.set(term.column, before, before.high + (Removes ? -1 : 1));
      } else if (const auto after = rule(before, term)) [[likely]] {
        row.set(term.column, before, *after);
      } else {
        is_good = false;
      }
    }
  };

  /// A sum takes a few nanoseconds, but only if nothing is called.
  template <bool Removes, class Part, class W>
  [[gnu::always_inline]] bool add_terms(std::size_t k, const Part& part, W weight,
                                        std::int64_t weightings) {
    AddToRow<Removes, W> add{
        {sums_, k},
        {weight, forgets_, weightings_ > 0 || weightings > 0, weightings_ > 1 && weightings > 0}};
    return layout().terms(part, add) && add.is_good;
  }

  [[nodiscard, gnu::always_inline]] bool is_possible(std::size_t k, bool is_weighted) const {
    const ColumnView own = view(k);
    return layout().is_possible(own, is_weighted) && layout().is_allowed(own);
  }

  void note_factor(const ColumnModels& other, double factor) noexcept {
    const std::int64_t own = is_power_of_two(factor) ? 1 : many_weightings;
    weightings_ = std::max({weightings_, other.weightings_, factor == 1 ? 0 : own});
  }

  [[nodiscard]] const Layout& layout() const noexcept {
    return *layout_;  // NOLINT(bugprone-unchecked-optional-access): the owner has asked `exists`
  }

  [[nodiscard]] ColumnView view(std::size_t k) const noexcept {
    return sums_.view(k, weightings_, set_);
  }

  std::optional<Layout> layout_;
  SumColumns<Real> sums_;
  std::vector<ColumnTerm> terms_;  // scratch for `add_to_all`
  std::int64_t weightings_ = 0;    // the most weights and decays that any observation has had
  bool forgets_;
  simd::InstructionSet set_ = simd::best_instruction_set();
};

}  // namespace conjugate::detail
