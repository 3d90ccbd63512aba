/// \file
/// All that a likelihood needs to remember of its data, in a size that does not grow with it.
#pragma once

#include <concepts>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>

#include <conjugate/core/checks.hpp>
#include <conjugate/core/detail/all_or_nothing.hpp>
#include <conjugate/core/detail/batches.hpp>
#include <conjugate/core/detail/restoring.hpp>
#include <conjugate/core/detail/sparse_statistic.hpp>
#include <conjugate/core/likelihood.hpp>
#include <conjugate/core/parameters.hpp>
#include <conjugate/core/sufficient_statistic.hpp>

namespace conjugate {
namespace detail {
struct SummaryAccess;
}  // namespace detail

/// Wherever a member takes data, that is one observation or a range of them. A member that throws
/// leaves the summary as it was.
template <Likelihood L, std::floating_point Real = double>
class Summary {
  /// Sums are never kept in less than `double`.
  using Wide = detail::Wide<Real>;
  using SufficientStatistic = detail::SufficientStatistic<L, Wide>;

 public:
  static constexpr std::string_view name = "Summary";
  using likelihood_type = L;
  using real_type = Real;
  using kernel_type = detail::KernelOf<L, Wide>;

  /// The summary of no data.
  constexpr explicit Summary(L likelihood)
      : likelihood_{std::move(likelihood)}, statistic_{likelihood_} {}

  constexpr Summary()
    requires std::default_initializable<L>
      : Summary{L{}} {}

  /// Like `add`, but it returns what is wrong instead of throwing.
  template <DataOf<L> Data>
  [[gnu::always_inline]] constexpr Status try_add(Data&& data) {
    if constexpr (ObservationOf<Data, L>) {
      return statistic_.template add<detail::Observed<Data>>(likelihood(), data).for_observation(0);
    } else {
      return add_part(data, 1);
    }
  }

  template <DataOf<L> Data>
  [[gnu::always_inline]] constexpr void add(Data&& data) {
    try_add(data).require(L::name);
  }

  template <DataOf<L> Data, Number W>
    requires Weighable<L>
  constexpr Status try_add(Data&& data, Weight<W> weight) {
    const auto times = static_cast<Wide>(weight.value);
    if (const Status status = check_nonnegative(times); !status) {
      return status.in("weight");
    }
    return add_part(data, times);
  }

  /// Counts each observation `weight` times.
  template <DataOf<L> Data, Number W>
    requires Weighable<L>
  constexpr void add(Data&& data, Weight<W> weight) {
    try_add(data, weight).require(L::name);
  }

  /// Undoes `add`. It throws if no data could give what would be left, or if rounding would leave
  /// that fewer than nine digits.
  template <DataOf<L> Data>
    requires Removable<L>
  constexpr void remove(Data&& data) {
    remove_part(data, 1, is_precise);
  }

  template <DataOf<L> Data, Number W>
    requires Removable<L> && Weighable<L>
  constexpr void remove(Data&& data, Weight<W> weight) {
    remove_part(data, weight.value, is_precise);
  }

  /// Merges the data of two summaries. It throws if their likelihoods differ.
  constexpr Summary& operator+=(const Summary& other) {
    detail::check_same(likelihood(), other.likelihood()).require(L::name);
    statistic_.merge(other.statistic_).require(L::name);
    return *this;
  }

  friend constexpr Summary operator+(Summary a, const Summary& b) {
    a += b;
    return a;
  }

  /// The same data, with every weight multiplied by `factor`.
  template <Number T>
    requires Weighable<L>
  [[nodiscard]] constexpr Summary scaled(T factor) const {
    mark_.require_unmoved(name);
    Summary result = *this;
    result.statistic_.raise(detail::require_nonnegative<Wide>(L::name, "factor", factor))
        .require(L::name);
    return result;
  }

  /// The number of observations, each counted by its weight.
  [[nodiscard]] constexpr Wide count() const noexcept { return statistic_.count.value(); }

  /// The likelihood of the data is `kernel()` × exp(`log_constant()`).
  [[nodiscard]] constexpr const kernel_type& kernel() const& {
    mark_.require_unmoved(name);
    return statistic_.kernel;
  }
  [[nodiscard]] constexpr kernel_type kernel() const&& { return kernel(); }
  [[nodiscard]] constexpr Wide log_constant() const noexcept {
    return statistic_.log_constant.value();
  }
  [[nodiscard]] constexpr const L& likelihood() const& {
    mark_.require_unmoved(name);
    return likelihood_;
  }
  [[nodiscard]] constexpr L likelihood() const&& { return likelihood(); }

  [[nodiscard]] constexpr Fields<Field<"likelihood", L>, Field<"count", detail::ExactSum<Wide>>,
                                 Field<"kernel", kernel_type>,
                                 Field<"log_constant", detail::DoubleDouble<Wide>>>
  fields() const {
    return {likelihood(), statistic_.count, statistic_.kernel, statistic_.log_constant};
  }

 private:
  friend detail::Restorer;
  friend detail::SummaryAccess;

  template <class SavedKernel>
  static Summary from_fields(L likelihood, detail::ExactSum<Wide> count, SavedKernel kernel,
                             detail::DoubleDouble<Wide> log_constant) {
    Summary summary{std::move(likelihood)};
    detail::Restorer::resume(summary.statistic_.kernel, std::move(kernel));
    summary.statistic_.count = count;
    summary.statistic_.log_constant = log_constant;
    return summary;
  }

  static constexpr bool is_precise(const kernel_type& left) { return detail::is_precise(left); }

  /// The data by itself.
  template <class Data>
  [[nodiscard]] constexpr detail::Tallied<L, Wide> weighted(Data& data, Wide weight) const {
    mark_.require_unmoved(name);
    if constexpr (ObservationOf<Data, L>) {
      detail::Tallied<L, Wide> result{SufficientStatistic{likelihood_}};
      result.status = result.tally.template set<detail::Observed<Data>>(likelihood_, data, weight);
      return result;
    } else {
      auto result = detail::Batches<L, Wide>{likelihood_, detail::Purpose::removal}.of(data);
      if (result.status && weight != 1) {
        result.status = result.tally.raise(weight);
      }
      return result;
    }
  }

  /// What is wrong with a single observation names it too.
  template <class Data>
  static constexpr Status named(Status status) noexcept {
    return ObservationOf<Data, L> ? status.for_observation(0) : status;
  }

  template <class Data>
  constexpr Status add_part(Data& data, Wide weight) {
    if constexpr (detail::is_long_kernel<kernel_type>) {
      const auto merge = [&](const detail::SparseStatistic<Wide>& part) -> Status {
        return statistic_.merge(part, weight);
      };
      if (const auto status =
              detail::with_sparse_statistic<Wide>(likelihood_, kernel(), data, merge)) {
        return *status;
      }
    }
    const auto [part, status] = weighted(data, weight);
    return named<Data&>(status ? statistic_.merge(part) : status);
  }

  template <class Data, Number W, class Precise>
  constexpr void remove_part(Data& data, W given_weight, Precise accepts) {
    const auto weight = detail::require_nonnegative<Wide>(L::name, "weight", given_weight);
    if constexpr (detail::is_long_kernel<kernel_type> && !detail::LimitsRemovals<L, Wide>) {
      const auto subtract = [&](const detail::SparseStatistic<Wide>& part) -> Status {
        return statistic_.subtract(part, weight);
      };
      if (const auto status =
              detail::with_sparse_statistic<Wide>(likelihood_, kernel(), data, subtract)) {
        return status->require(L::name);
      }
    }
    const auto [part, status] = weighted(data, weight);
    named<Data&>(status ? statistic_.subtract(likelihood_, part, accepts) : status)
        .require(L::name);
  }

  [[no_unique_address]] L likelihood_;
  SufficientStatistic statistic_;
  [[no_unique_address]] detail::MoveMarkFor<kernel_type> mark_;
};

namespace detail {

struct SummaryAccess {
  template <class L, class Real>
  static constexpr DoubleDouble<Wide<Real>> log_constant(const Summary<L, Real>& summary) noexcept {
    return summary.statistic_.log_constant;
  }

  /// `+=`, for a summary whose likelihood may differ in which sizes are fixed.
  template <class L, class Other, class Real>
  static constexpr Status merge(Summary<L, Real>& summary, const Summary<Other, Real>& other) {
    const Status status = check_same(summary.likelihood(), L{other.likelihood()});
    return status ? summary.statistic_.merge(other.statistic_) : status;
  }

  template <class L, class Real, ManyRows Rows>
  static Status add_rows(Summary<L, Real>& summary, const Rows& rows) {
    return summary.statistic_.add_rows(rows).for_observation(0);
  }

  /// `is_precise(kernel)` has the last word on what would be left.
  template <class L, class Real, class Precise>
  static constexpr Status subtract(Summary<L, Real>& summary, const Summary<L, Real>& part,
                                   Precise is_precise) {
    return summary.statistic_.subtract(summary.likelihood_, part.statistic_, is_precise);
  }

  /// `remove`, for a summary that is used only with this prior.
  template <class L, class Real, class Data, Number W, class Prior>
  static constexpr void remove(Summary<L, Real>& summary, Data& data, W weight,
                               const Prior& prior) {
    summary.remove_part(data, weight, [&](const KernelOf<L, Wide<Real>>& left) -> bool {
      return is_precise(left, prior);
    });
  }

  /// `run`, if there is one, spreads the work over threads.
  template <std::floating_point Real, class L, class Data, class... Run>
  static constexpr Summary<L, Real> summarize(const L& likelihood, Data& data, Purpose purpose,
                                              Run... run) {
    Summary<L, Real> summary{likelihood};
    const auto take = [&](auto& batch) -> void {
      auto result = Batches<L, Wide<Real>>{likelihood, purpose}.of(batch, run...);
      result.status.require(L::name);
      summary.statistic_ = std::move(result.tally);
    };
    if constexpr (!ObservationOf<Data, L>) {
      take(data);
    } else if constexpr (requires {
                           { likelihood.factor(data) } -> ManyRows;
                         }) {
      likelihood.check(data).for_observation(0).require(L::name);
      const auto rows = likelihood.factor(data);
      take(rows);
    } else {
      summary.statistic_.template add<Observed<Data>>(likelihood, data, purpose)
          .for_observation(0)
          .require(L::name);
    }
    return summary;
  }
};

template <class T>
concept AnySummary =
    std::same_as<std::remove_cvref_t<T>, Summary<typename std::remove_cvref_t<T>::likelihood_type,
                                                 typename std::remove_cvref_t<T>::real_type>>;

}  // namespace detail

/// The summary of no data.
template <std::floating_point Real = double, Likelihood L>
constexpr Summary<L, Real> summarize(const L& likelihood) {
  return Summary<L, Real>{likelihood};
}

template <std::floating_point Real = double, Likelihood L, DataOf<L> Data>
constexpr Summary<L, Real> summarize(const L& likelihood, Data&& data) {
  return detail::SummaryAccess::summarize<Real>(likelihood, data, detail::Purpose::removal);
}

}  // namespace conjugate
