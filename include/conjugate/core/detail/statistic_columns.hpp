/// \file
/// The columns of a whole statistic: the count, unless the kernel's sums give it; the log constant,
/// if there is one; and the kernel's.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>

#include <conjugate/core/predictive_columns.hpp>
#include <conjugate/core/summary.hpp>

namespace conjugate::detail {

/// Passes terms on to `add`, for columns that come after so many others.
template <class Add>
struct Shifted {
  Add* add;
  std::size_t offset;

  [[gnu::always_inline]] void operator()(ColumnTerm term) const {
    term.column += offset;
    (*add)(term);
  }
};

template <class C, class Part>
concept HasTerms = requires(const C& columns, const Part& part, void (*add)(ColumnTerm)) {
  columns.terms(part, add);
};

template <class Prior, Likelihood L>
class StatisticColumns {
  using Own = typename decltype(conjugacy<Prior, L>::predictive_columns(
      std::declval<const Prior&>(), std::declval<const L&>()))::value_type;
  static_assert(PredictiveColumns<Own>);

 public:
  using Statistic = SufficientStatistic<L, double>;

  static constexpr bool has_count = !requires(const L& likelihood, const ColumnView& sums) {
    { likelihood.count_of(sums) } -> std::same_as<DoubleDouble<double>>;
  };
  static constexpr bool has_log_constant = !LacksLogConstant<L>;

  /// The number of columns before the kernel's.
  static constexpr std::size_t leading = std::size_t{has_count} + std::size_t{has_log_constant};
  static constexpr bool derives_values = DerivesValues<Own>;

  /// Nothing, if the columns cannot serve this prior.
  static std::optional<StatisticColumns> of(const Prior& prior, const L& likelihood) {
    std::optional<Own> own = conjugacy<Prior, L>::predictive_columns(prior, likelihood);
    return own ? std::optional{StatisticColumns{std::move(*own), likelihood}} : std::nullopt;
  }

  [[nodiscard]] std::size_t size() const noexcept { return leading + own_.size(); }

  [[nodiscard]] std::size_t derived_size() const noexcept {
    if constexpr (derives_values) {
      return own_.derived_size();
    } else {
      return 0;
    }
  }

  /// Of the first model.
  [[nodiscard, gnu::always_inline]] DoubleDouble<double> count(
      const ColumnView& sums) const noexcept {
    if constexpr (has_count) {
      return sums[0];
    } else {
      return likelihood_.count_of(sums.after(leading));
    }
  }

  // These give `add` each term, and are false if they decline.

  /// Of a checked observation.
  template <ObservationOf<L> T, class Add>
  [[nodiscard, gnu::always_inline]] bool terms([[maybe_unused]] const T& x,
                                               [[maybe_unused]] Add& add) const {
    if constexpr (HasTerms<Own, decltype(factor_of<double>(likelihood_, x))>) {
      const auto& factor = factor_of<double>(likelihood_, x);
      if constexpr (has_count && ManyRows<decltype(factor)>) {
        add({0, as_term(factor.count()), 1});
      } else if constexpr (has_count) {
        add({0, as_term(count_of(likelihood_, x)), 1});
      }
      return later_terms(factor, log_constant_of<double>(likelihood_, x), add);
    }
    return false;
  }

  template <class Other, class K, class Add>
  [[nodiscard]] bool terms([[maybe_unused]] const SufficientStatistic<Other, double, K>& part,
                           [[maybe_unused]] Add& add) const {
    if constexpr (HasTerms<Own, K>) {
      if constexpr (has_count) {
        const ExactSum<double>& weight = SummaryAccess::count(part);
        add({0, weight.exact(), 1, weight.rest.error_bound});
      }
      return later_terms(part.kernel(), SummaryAccess::log_constant(part), add);
    }
    return false;
  }

  /// The statistic of the first model.
  [[nodiscard]] Statistic statistic(const ColumnView& sums) const {
    Statistic result{likelihood_};
    using Saved = Pending<ExactSum<double>, typename Statistic::kernel_type, DoubleDouble<double>,
                          std::int64_t>;
    if (count(sums).high > 0) {
      Restorer::resume(result,
                       Saved{{ExactSum<double>::of(count(sums)), own_.kernel(sums.after(leading)),
                              has_log_constant ? sums[leading - 1] : 0, sums.weightings}});
    }
    return result;
  }

  /// Whether some data could give the kernel of the first model.
  [[nodiscard, gnu::always_inline]] bool is_possible(const ColumnView& sums,
                                                     bool is_weighted) const {
    return own_.is_possible(sums.after(leading), count(sums).high, is_weighted);
  }

  /// Whether data of this likelihood could give it.
  [[nodiscard]] bool is_allowed([[maybe_unused]] const ColumnView& sums) const {
    if constexpr (requires { own_.is_allowed(sums); }) {  // the likelihoods of its parts
      return own_.is_allowed(sums.after(leading));
    } else if constexpr (limits_removals<L, typename Statistic::kernel_type, double>()) {
      return count(sums).high == 0 ||
             likelihood_.allows(own_.kernel(sums.after(leading)), count(sums).high);
    }
    return true;
  }

  /// Writes the derived values of the first model. It is false if they would lack digits.
  bool derive([[maybe_unused]] const ColumnView& sums,
              [[maybe_unused]] double* out) const noexcept {
    if constexpr (derives_values) {
      return own_.derive(sums.after(leading), out);
    }
    return true;
  }

  // These add to the entry of each model in `out`, and are false if they decline.

  template <ObservationOf<L> T>
  [[nodiscard, gnu::always_inline]] bool add_log_predictive(const T& x, const ColumnView& sums,
                                                            std::span<double> out) const {
    return add_for_factor(factor_of<double>(likelihood_, x),
                          log_constant_of<double>(likelihood_, x), sums, out);
  }

  template <class K>
  [[nodiscard]] bool add_log_predictive(const SufficientStatistic<L, double, K>& part,
                                        const ColumnView& sums, std::span<double> out) const {
    return add_for_factor(part.kernel(), SummaryAccess::log_constant(part), sums, out);
  }

  /// Writes the densities themselves, where that takes no logarithm.
  template <ObservationOf<L> T>
  [[nodiscard, gnu::always_inline]] bool predictive_pdf(
      [[maybe_unused]] const T& x, [[maybe_unused]] const ColumnView& sums,
      [[maybe_unused]] std::span<double> out) const {
    if constexpr (LacksLogConstant<L> &&
                  requires { own_.predictive_pdf(factor_of<double>(likelihood_, x), sums, out); }) {
      return own_.predictive_pdf(factor_of<double>(likelihood_, x), sums.after(leading), out);
    }
    return false;
  }

 private:
  StatisticColumns(Own own, L likelihood)
      : own_{std::move(own)}, likelihood_{std::move(likelihood)} {}

  template <class Factor, class Add>
  [[gnu::always_inline]] bool later_terms(const Factor& factor,
                                          [[maybe_unused]] DoubleDouble<double> log_constant,
                                          Add& add) const {
    if constexpr (has_log_constant) {
      add({leading - 1, log_constant});
    }
    return own_.terms(factor, Shifted<Add>{&add, leading});
  }

  template <class Factor>
  [[nodiscard, gnu::always_inline]] bool add_for_factor(
      [[maybe_unused]] const Factor& factor, [[maybe_unused]] DoubleDouble<double> log_constant,
      [[maybe_unused]] const ColumnView& sums, [[maybe_unused]] std::span<double> out) const {
    if constexpr (requires { own_.add_log_predictive(factor, log_constant, sums, out); }) {
      return is_finite(log_constant.high) &&
             own_.add_log_predictive(factor, log_constant, sums.after(leading), out);
    }
    return false;
  }

  Own own_;
  [[no_unique_address]] L likelihood_;
};

}  // namespace conjugate::detail
