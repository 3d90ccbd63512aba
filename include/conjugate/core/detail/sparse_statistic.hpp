/// \file
/// Reduces a few observations to the cells that they touch, so that a long kernel takes them, or
/// gives them back, at their own cost and all at once.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <ranges>
#include <span>

#include <conjugate/core/detail/cells.hpp>
#include <conjugate/core/error.hpp>
#include <conjugate/core/likelihood.hpp>
#include <conjugate/core/ranges.hpp>
#include <conjugate/core/sufficient_statistic.hpp>

namespace conjugate::detail {

/// Whether the data is shorter than a long kernel, and can be read twice.
template <std::ranges::input_range Range>
constexpr bool is_shorter_than(std::int64_t size, Range& data) {
  if constexpr (std::ranges::forward_range<Range>) {
    if constexpr (std::ranges::sized_range<Range>) {
      return std::ranges::ssize(data) < size;
    } else {
      auto next = std::ranges::begin(data);
      return std::ranges::advance(next, size, std::ranges::end(data)) > 0;
    }
  } else {
    return false;
  }
}

/// Returns what `use` makes of the data's `SparseStatistic`, or else what is wrong with the data.
/// It is nothing if the data is too long for that.
template <std::floating_point Real, Likelihood L, DataOf<L> Data,
          std::invocable<const SparseStatistic<Real>&> Use>
std::optional<Status> with_sparse_statistic(const L& likelihood, const KernelOf<L, Real>& kernel,
                                            Data&& data, Use use) {
  SparseStatistic<Real> tally;
  const auto read = [&]<class T>(const T& x, auto take_cells) -> Status {
    if (const Status status = likelihood.check(x); !status) {
      return status.for_observation(tally.count);
    }
    const auto& factor = factor_of<Real>(likelihood, x);
    const auto cells = kernel.cells_of(factor);
    if (const Status status = check_cells(cells, kernel.size()); !status) {
      return status.for_observation(tally.count);
    }
    ++tally.count;
    if constexpr (has_log_constant<L, T>()) {
      tally.log_constant += log_constant_of<Real>(likelihood, x);
    }
    return take_cells(cells);
  };
  using Cells = std::span<const CategoryCount>;
  if constexpr (ObservationOf<Data, L>) {
    const Observed<Data>& x = data;
    return read(x, [&](Cells cells) -> Status {
      tally.cells = cells;
      return use(tally).for_observation(0);
    });
  } else {
    if (!is_shorter_than(kernel.size(), data)) {
      return std::nullopt;
    }
    typename KernelOf<L, Real>::CellList all;
    bool fits = true;
    for (const Element<Data>& x : data) {
      const Status status = read(x, [&](Cells cells) -> Status {
        for (const CategoryCount cell : cells) {
          fits = fits && all.try_append(cell);
        }
        return {};
      });
      if (!status) {
        return status;
      }
    }
    all.gather();
    tally.cells = all.cells();
    return fits ? std::optional{use(tally)} : std::nullopt;
  }
}

}  // namespace conjugate::detail
