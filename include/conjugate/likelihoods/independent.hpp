/// \file
/// Rows whose columns are independent, each with a likelihood of its own. The prior is an
/// `Independent` with a part for each column, which that column's cells update.
#pragma once

#include <concepts>
#include <cstddef>
#include <optional>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include <conjugate/distributions/derived/independent.hpp>
#include <conjugate/kernels/detail/independent_kernel.hpp>

namespace conjugate {
namespace detail {

template <class Cell, class L>
concept CellOf = std::same_as<Cell, std::nullopt_t> || ObservationOf<Cell, L>;

template <class Row, class... L, std::size_t... I>
consteval bool takes_cells(std::index_sequence<I...> /*columns*/) {
  return (CellOf<CellAt<I, Row>, L> && ...);
}

template <class Row, class... L>
concept RowOf =
    RowOfSize<Row, sizeof...(L)> && takes_cells<Row, L...>(std::index_sequence_for<L...>{});

template <class Prior, class L>
struct FittedColumns {};

template <class... Prior, template <class...> class Columns, class... L>
  requires(sizeof...(Prior) == sizeof...(L))
struct FittedColumns<Independent<Prior...>, Columns<L...>>
    : std::type_identity<Columns<Fitted<Prior, L>...>> {};

}  // namespace detail

namespace likelihood {

/// An observation is a `std::tuple`, with a cell for each column. An empty `std::optional` is a
/// missing cell, and is skipped.
template <Likelihood... L>
  requires(sizeof...(L) > 0)
class Independent {
 public:
  static constexpr std::string_view name = "Independent";

  template <class Prior>
  using FittedTo = typename detail::FittedColumns<Prior, Independent>::type;

  constexpr explicit Independent(L... columns) : parts_{std::move(columns)...} {}
  constexpr explicit Independent(std::tuple<L...> columns) : parts_{std::move(columns)} {}

  template <Likelihood... Other>
    requires(sizeof...(Other) == sizeof...(L)) && (std::constructible_from<L, const Other&> && ...)
  constexpr explicit Independent(const Independent<Other...>& other) : parts_(other.parts()) {}

  [[nodiscard]] constexpr const std::tuple<L...>& parts() const& noexcept { return parts_; }
  [[nodiscard]] constexpr std::tuple<L...> parts() const&& { return parts_; }

  [[nodiscard]] constexpr Fields<Field<"parts", std::tuple<L...>>> fields() const {
    return {parts_};
  }

  template <std::floating_point Real>
  [[nodiscard]] detail::IndependentKernel<Real, L...> kernel() const {
    return detail::IndependentKernel<Real, L...>{parts_};
  }

  template <detail::RowOf<L...> Row>
  [[gnu::always_inline]] Status check(const Row& row) const {
    Status status;
    detail::for_each_cell(row, [&](auto i, const auto& x) -> void {
      if (status && !std::get<i>(parts_).check(x)) [[unlikely]] {
        status = std::get<i>(parts_).check(x).in_column(i);
      }
    });
    return status;
  }

  template <detail::RowOf<L...> Row>
  [[nodiscard]] static auto factor(const Row& row) noexcept {
    return std::apply(
        [](const auto&... cells) -> std::tuple<decltype(cells)...> { return {cells...}; }, row);
  }

  /// The distribution of a row, from that of each cell.
  template <class... D>
  [[nodiscard]] static conjugate::Independent<D...> joint(D... cells) {
    return conjugate::Independent<D...>{std::move(cells)...};
  }

 private:
  std::tuple<L...> parts_;
};

}  // namespace likelihood
}  // namespace conjugate
