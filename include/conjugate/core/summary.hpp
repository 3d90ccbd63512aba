/// \file
/// A likelihood with the sufficient statistic of its data, in a size that does not grow with them.
#pragma once

#include <concepts>
#include <cstdint>
#include <limits>
#include <string_view>
#include <type_traits>
#include <utility>

#include <conjugate/core/checks.hpp>
#include <conjugate/core/detail/all_or_nothing.hpp>
#include <conjugate/core/detail/reduction.hpp>
#include <conjugate/core/detail/restoring.hpp>
#include <conjugate/core/likelihood.hpp>
#include <conjugate/core/parameters.hpp>
#include <conjugate/core/sufficient_statistic.hpp>
#include <conjugate/core/weights.hpp>

namespace conjugate {

/// Wherever a member takes data, that is one observation or a range of them. A member that throws
/// leaves the summary as it was.
template <Likelihood L, std::floating_point Real = double>
class Summary {
  /// Sums are never kept in less than `double`.
  using Wide = detail::Wide<Real>;

 public:
  static constexpr std::string_view name = "Summary";
  using likelihood_type = L;
  using real_type = Real;
  using statistic_type = SufficientStatistic<L, Wide>;
  using kernel_type = typename statistic_type::kernel_type;

  /// The summary of no data.
  constexpr explicit Summary(L likelihood)
      : likelihood_{std::move(likelihood)}, statistic_{likelihood_} {}

  constexpr Summary()
    requires std::default_initializable<L>
      : Summary{L{}} {}

  /// From a statistic that was gathered with this likelihood.
  constexpr Summary(L likelihood, statistic_type statistic)
      : likelihood_{std::move(likelihood)}, statistic_{std::move(statistic)} {}

  /// Like `add`, but it returns what is wrong instead of throwing.
  template <DataOf<L> Data>
  [[gnu::always_inline]] constexpr Status try_add(Data&& data) {
    return detail::add_data(statistic_, likelihood(), data);
  }

  template <DataOf<L> Data>
  [[gnu::always_inline]] constexpr void add(Data&& data) {
    try_add(data).require(L::name);
  }

  template <DataOf<L> Data, Number W>
    requires Weighable<L>
  constexpr Status try_add(Data&& data, Weight<W> weight) {
    return add_weighted(data, static_cast<Wide>(weight.value));
  }

  /// Counts each observation `weight` times.
  template <DataOf<L> Data, Number W>
    requires Weighable<L>
  constexpr void add(Data&& data, Weight<W> weight) {
    try_add(data, weight).require(L::name);
  }

  template <DataOf<L> Data, std::floating_point W>
    requires Weighable<L>
  Status try_add(Data&& data, const Weights<W>& weights) {
    return detail::with_statistic<Wide>(
        likelihood(), data, weights,
        [&](const statistic_type& part) -> Status { return statistic_.merge(part); });
  }

  /// Counts each observation, or each row of a table, by its own weight.
  template <DataOf<L> Data, std::floating_point W>
    requires Weighable<L>
  void add(Data&& data, const Weights<W>& weights) {
    try_add(data, weights).require(L::name);
  }

  /// Undoes `add`. It throws if no data could give what would be left, or if rounding would leave
  /// that fewer than nine digits.
  template <DataOf<L> Data>
    requires Removable<L>
  constexpr void remove(Data&& data) {
    remove_weighted(data, 1);
  }

  template <DataOf<L> Data, Number W>
    requires Removable<L> && Weighable<L>
  constexpr void remove(Data&& data, Weight<W> weight) {
    remove_weighted(data, static_cast<Wide>(weight.value));
  }

  template <DataOf<L> Data, std::floating_point W>
    requires Removable<L> && Weighable<L>
  void remove(Data&& data, const Weights<W>& weights) {
    detail::with_statistic<Wide>(likelihood(), data, weights,
                                 [&](const statistic_type& part) -> Status {
                                   return statistic_.subtract(likelihood_, part);
                                 })
        .require(L::name);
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
    Summary result{likelihood(), statistic_};
    result.statistic_.raise(detail::require_nonnegative<Wide>(L::name, "factor", factor))
        .require(L::name);
    return result;
  }

  /// The number of observations, each counted by its weight.
  [[nodiscard]] constexpr Wide count() const noexcept { return statistic_.count(); }

  /// The likelihood of the data is `kernel()` × exp(`log_constant()`).
  [[nodiscard]] constexpr const kernel_type& kernel() const& { return statistic().kernel(); }
  [[nodiscard]] constexpr kernel_type kernel() const&& { return kernel(); }
  [[nodiscard]] constexpr Wide log_constant() const noexcept { return statistic_.log_constant(); }

  [[nodiscard]] constexpr const statistic_type& statistic() const& {
    mark_.require_unmoved(name);
    return statistic_;
  }
  [[nodiscard]] constexpr statistic_type statistic() const&& { return statistic(); }

  [[nodiscard]] constexpr const L& likelihood() const& {
    mark_.require_unmoved(name);
    return likelihood_;
  }
  [[nodiscard]] constexpr L likelihood() const&& { return likelihood(); }

  [[nodiscard]] constexpr Fields<
      Field<"likelihood", L>, Field<"count", detail::ExactSum<Wide>>, Field<"kernel", kernel_type>,
      Field<"log_constant", detail::DoubleDouble<Wide>>, HiddenField<"weightings", std::int64_t>>
  fields() const {
    return detail::joined(Field<"likelihood", L>{likelihood()}, statistic_.fields());
  }

 private:
  friend detail::Restorer;
  friend detail::SummaryAccess;

  template <class... Saved>
  static Summary from_fields(L likelihood, Saved... saved) {
    Summary summary{std::move(likelihood)};
    detail::Restorer::resume(summary.statistic_, detail::Pending<Saved...>{{std::move(saved)...}});
    summary.require_consistent();
    return summary;
  }

  /// Throws unless the saved count and constant could belong with the saved kernel.
  void require_consistent() const {
    bool agrees = true;
    if constexpr (requires(L& other, kernel_type& own) { other.count_of(own); }) {
      const auto held = static_cast<Wide>(detail::count_of(likelihood_, kernel()));
      agrees = detail::magnitude(held - count()) <= Wide{1e-8} * (1 + count());
    }
    if constexpr (detail::limits_removals<L, kernel_type, Wide>()) {
      agrees = agrees && (count() < Wide{1e-8} || likelihood_.allows(kernel(), count()) ||
                          likelihood_.allows(kernel(), count() * Wide{1 + 1e-8}));
    }
    if constexpr (Weighable<L> && requires(kernel_type rest) { rest.clear_if_negligible(); }) {
      if (count() == 0) {  // decay may take the count to 0 before the other sums
        kernel_type rest = kernel();
        agrees = agrees && rest.raise(std::numeric_limits<Wide>::min() * Wide{1e28}) &&
                 rest.clear_if_negligible();
      }
    }
    detail::require_saved(agrees, "count", "be the number of observations that the kernel holds");
    detail::require_saved(detail::magnitude(log_constant()) < Wide{1e-8} ||
                              (count() > 0 && !detail::LacksLogConstant<L>),
                          "log_constant", "be 0 without data, and for a likelihood that has none");
  }

  template <class Data>
  constexpr Status add_weighted(Data& data, Wide weight) {
    return detail::with_statistic(
        likelihood(), kernel(), data, weight,
        [&](const auto& part) -> Status { return statistic_.merge(part); });
  }

  template <class Data>
  constexpr void remove_weighted(Data& data, Wide weight) {
    // A misdeclared `allows` is reported from here, where the message is short.
    static_cast<void>(detail::limits_removals<L, kernel_type, Wide>());
    detail::with_statistic(likelihood(), kernel(), data, weight, [&](const auto& part) -> Status {
      return statistic_.subtract(likelihood_, part);
    }).require(L::name);
  }

  [[no_unique_address]] L likelihood_;
  statistic_type statistic_;
  [[no_unique_address]] detail::MoveMarkFor<kernel_type> mark_;
};

namespace detail {

struct SummaryAccess {
  /// The log constant as a double-double, whose leading digits a log evidence may cancel.
  template <class L, class Real, class K>
  static constexpr DoubleDouble<Real> log_constant(
      const SufficientStatistic<L, Real, K>& statistic) noexcept {
    return statistic.log_constant_;
  }

  /// The most weights and decays that any of its observations has had.
  template <class L, class Real, class K>
  static constexpr std::int64_t weightings(const SufficientStatistic<L, Real, K>& of) noexcept {
    return of.weightings_;
  }

  template <class L, class Real, class K>
  static constexpr const ExactSum<Real>& count(const SufficientStatistic<L, Real, K>& of) noexcept {
    return of.count_;
  }

  /// `raise`, by a factor that may stand for any number of decays.
  template <class L, class Real>
  static Status age(SufficientStatistic<L, Real>& statistic, [[maybe_unused]] Real factor) {
    if constexpr (Weighable<L>) {
      const Status status = factor == 1 ? Status{} : statistic.raise(factor);
      if (status && !is_power_of_two(factor)) {
        statistic.weightings_ = many_weightings;
      }
      return status;
    }
    return {};
  }

  template <class L, class Real>
  static void require_consistent(const Summary<L, Real>& summary) {
    summary.require_consistent();
  }

  template <class L, class Real>
  static constexpr SufficientStatistic<L, Wide<Real>>& statistic(Summary<L, Real>& summary) {
    summary.mark_.require_unmoved(summary.name);
    return summary.statistic_;
  }

  template <class L, class Real, class Precise>
  static constexpr Status subtract(Summary<L, Real>& summary, const Summary<L, Real>& part,
                                   Precise is_precise) {
    return statistic(summary).subtract(summary.likelihood_, part.statistic(), is_precise);
  }
};

/// The option, if there is one, is a way to run the segments, or a span of weights.
template <std::floating_point Real, Likelihood L, class Data, class... Option>
constexpr Summary<L, Real> summary_of(const L& likelihood, Data& data, Purpose purpose,
                                      Option... option) {
  Reduced<L, Wide<Real>> result = reduce<Wide<Real>>(likelihood, data, purpose, option...);
  result.status.require(L::name);
  return {likelihood, std::move(result.statistic)};
}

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
  return detail::summary_of<Real>(likelihood, data, Purpose::removal);
}

template <std::floating_point Real = double, Weighable L, DataOf<L> Data, std::floating_point W>
Summary<L, Real> summarize(const L& likelihood, Data&& data, const Weights<W>& weights) {
  return detail::summary_of<Real>(likelihood, data, Purpose::removal, weights.values());
}

}  // namespace conjugate
