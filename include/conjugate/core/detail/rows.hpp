/// \file
/// A row of cells of different types: a tuple, in which an empty `std::optional` is a missing cell.
#pragma once

#include <concepts>
#include <cstddef>
#include <optional>
#include <tuple>
#include <type_traits>

#include <conjugate/core/fields.hpp>

namespace conjugate::detail {

/// A `std::tuple`, a `std::pair` or a `std::array` of so many cells.
template <class Row, std::size_t Size>
concept RowOfSize =
    requires { typename std::tuple_size<Row>::type; } && std::tuple_size_v<Row> == Size;

/// What a cell holds, if it holds anything.
template <class Cell>
struct CellValue : std::type_identity<Cell> {};

template <class T>
struct CellValue<std::optional<T>> : std::type_identity<T> {};

template <std::size_t I, class Row>
using CellAt = typename CellValue<std::remove_cvref_t<std::tuple_element_t<I, Row>>>::type;

/// What a cell holds, or null.
template <class Cell>
constexpr const typename CellValue<Cell>::type* value_in(const Cell& cell) noexcept {
  if constexpr (std::same_as<Cell, typename CellValue<Cell>::type>) {
    return &cell;
  } else {
    return cell ? &*cell : nullptr;
  }
}

/// Calls `visit(i, value)` for each cell that is not missing, with i as a constant.
template <class Row, class Visit>
[[gnu::always_inline]] constexpr void for_each_cell(const Row& row, Visit visit) {
  for_each_index<std::tuple_size_v<Row>>([&](auto i) -> void {
    if constexpr (!std::same_as<CellAt<i, Row>, std::nullopt_t>) {
      if (const auto* const value = value_in(std::get<i>(row))) {
        visit(i, *value);
      }
    }
  });
}

/// The tuple of `make(i)`, for each index below `Size` as a constant. They are made in order.
template <std::size_t Size, class Make>
constexpr auto tuple_of(Make make) {
  return [&]<std::size_t... I>(std::index_sequence<I...> /*indices*/)
             -> std::tuple<decltype(make(IndexConstant<I>{}))...> {
    return {make(IndexConstant<I>{})...};
  }(std::make_index_sequence<Size>{});
}

}  // namespace conjugate::detail
