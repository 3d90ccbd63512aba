/// \file
/// The kernel of independent columns: a whole summary for each, since a cell may be missing.
#pragma once

#include <concepts>
#include <cstddef>
#include <optional>
#include <tuple>
#include <type_traits>
#include <utility>

#include <conjugate/core/detail/rows.hpp>
#include <conjugate/core/summary.hpp>

namespace conjugate::detail {

template <std::floating_point Real, Likelihood... L>
class IndependentKernel {
  static constexpr std::size_t size = sizeof...(L);
  using Parts = std::tuple<Summary<L, Real>...>;

 public:
  explicit IndependentKernel(const std::tuple<L...>& columns)
      : parts_{std::apply(
            [](const L&... each) -> Parts { return Parts{Summary<L, Real>{each}...}; }, columns)} {}

  [[nodiscard]] const Parts& parts() const noexcept { return parts_; }

  /// A factor is the row itself, as a tuple. Every cell is checked before any is added.
  template <class... Cells>
  auto prepare(const std::tuple<Cells...>& row) {
    Prepared<decltype(changes_for<std::tuple<Cells...>>(std::make_index_sequence<size>{}))> all{};
    for_each_cell(row, [&](auto i, const auto& x) -> void {
      if (all.status) {
        all.status = std::get<i>(all.change).emplace(prepare_cell<i>(x)).status.in_column(i);
      }
    });
    return all;
  }

  template <class... Changes>
  void commit(std::tuple<Changes...>& changes) {
    for_each_cell(changes, [&](auto i, const auto& /*change*/) -> void {
      auto& own = std::get<i>(changes);
      if constexpr (requires { own->change.kernel; }) {
        statistic<i>().commit(
            own->change);  // NOLINT(bugprone-unchecked-optional-access): it is there
      }
    });
  }

  template <class... Cells>
  Status multiply(const std::tuple<Cells...>& row) {
    auto [changes, status] = prepare(row);
    if (status) {
      commit(changes);
    }
    return status;
  }

  template <Likelihood... Other>
  Status multiply(const IndependentKernel<Real, Other...>& other) {
    return change_each([&](auto i, auto& own) -> Status {
      return own.merge(std::get<i>(other.parts()).statistic());
    });
  }

  /// Only the prior can tell whether what is left is precise enough, so that is asked afterwards.
  Status divide(const IndependentKernel& other)
    requires(Removable<L> && ...)
  {
    return change_each([&](auto i, auto& own) -> Status {
      const auto& part = std::get<i>(other.parts_);
      return part.count() == 0 ? Status{}
                               : own.subtract(part.likelihood(), part.statistic(),
                                              [](const auto& /*left*/) -> bool { return true; });
    });
  }

  Status raise(Real power)
    requires(Weighable<L> && ...)
  {
    return change_each([power](auto /*i*/, auto& own) -> Status { return own.raise(power); });
  }

  [[nodiscard]] bool is_precise() const {
    return std::apply(
        [](const Summary<L, Real>&... each) -> bool {
          return (detail::is_precise(each.kernel()) && ...);
        },
        parts_);
  }

  /// Each part has cleared itself, if it could.
  [[nodiscard]] bool clear_if_negligible() const {
    return std::apply(
        [](const Summary<L, Real>&... each) -> bool {
          return ((each.count() < Real{1e-250}) && ...);
        },
        parts_);
  }

  template <class Prior>
    requires RowOfSize<std::remove_cvref_t<decltype(std::declval<const Prior&>().parts())>, size>
  Status check_fits(const Prior& prior) const {
    Status status;
    for_each_index<size>([&](auto i) -> void {
      status = status ? detail::check_fits(std::get<i>(parts_).kernel(), std::get<i>(prior.parts()))
                            .in_column(i)
                      : status;
    });
    return status;
  }

  [[nodiscard]] Fields<Field<"parts", Parts>> fields() const { return {parts_}; }

 private:
  friend Restorer;

  void resume(Parts parts) {
    for_each_index<size>([&](auto i) -> void {
      require_saved(static_cast<bool>(check_same(std::get<i>(parts).likelihood(),
                                                 std::get<i>(parts_).likelihood())),
                    "parts", "have the likelihoods of the columns");
    });
    parts_ = std::move(parts);
  }

  template <std::size_t I>
  typename std::tuple_element_t<I, Parts>::statistic_type& statistic() {
    return SummaryAccess::statistic(std::get<I>(parts_));
  }

  template <std::size_t I, class T>
  auto prepare_cell([[maybe_unused]] const T& x) {
    if constexpr (std::same_as<T, std::nullopt_t>) {
      return Prepared<bool>{};
    } else {
      return statistic<I>().prepare(std::get<I>(parts_).likelihood(), x);
    }
  }

  /// Only its type is used: an optional change for each cell.
  template <class Row, std::size_t... I>
  auto changes_for(std::index_sequence<I...> /*columns*/) -> std::tuple<
      std::optional<decltype(prepare_cell<I>(std::declval<const CellAt<I, Row>&>()))>...>;

  /// `change(i, statistic)` for each part, or else for none.
  template <class Change>
  Status change_each(Change change) {
    IndependentKernel next = *this;
    Status status;
    for_each_index<size>([&](auto i) -> void {
      status = status ? change(i, next.template statistic<i>()).in_column(i) : status;
    });
    if (status) {
      *this = std::move(next);
    }
    return status;
  }

  Parts parts_;
};

}  // namespace conjugate::detail
