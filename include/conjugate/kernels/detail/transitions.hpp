/// \file
/// The kernel of a Markov chain's transition matrix: a Dirichlet kernel for each row. Its conjugate
/// prior is a DirichletRows.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/core/detail/restoring.hpp>
#include <conjugate/distributions/multivariate/dirichlet_rows.hpp>
#include <conjugate/kernels/dirichlet.hpp>

namespace conjugate {

/// Its factor is a `Transition`, which costs the same however many states there are.
template <std::floating_point Real = double>
class TransitionKernel {
  using Row = DirichletKernel<Real>;
  using Cell = detail::CategoryCount;

 public:
  explicit TransitionKernel(std::int64_t states)
      : rows_(static_cast<std::size_t>(states), Row{states}) {}

  [[nodiscard]] std::int64_t states() const noexcept { return std::ssize(rows_); }

  /// The number of cells.
  [[nodiscard]] std::int64_t size() const noexcept { return states() * states(); }

  /// The counts of the steps from one state.
  template <std::integral Index>
  [[nodiscard]] const Row& row(Index from) const& {
    return rows_[static_cast<std::size_t>(
        detail::require_index("TransitionKernel", from, states()))];
  }
  template <std::integral Index>
  [[nodiscard]] Row row(Index from) const&& {
    return row(from);
  }

  Status multiply(Transition x) {
    const Status status = detail::check_cells(std::array{Cell{x.from, 1}}, states());
    return status ? rows_[static_cast<std::size_t>(x.from)].multiply(std::array{Cell{x.to, 1}})
                  : status;
  }

  Status multiply(const TransitionKernel& other) {
    return change_each(
        [&](Row& own, std::int64_t i) -> Status { return own.multiply(other.row(i)); });
  }

  Status divide(const TransitionKernel& other) {
    return change_each(
        [&](Row& own, std::int64_t i) -> Status { return own.divide(other.row(i)); });
  }

  Status raise(Real power) {
    return change_each(
        [power](Row& own, std::int64_t /*i*/) -> Status { return own.raise(power); });
  }

  /// Becomes 1 if it is that but for rounding.
  bool clear_if_negligible() noexcept {
    const auto is_negligible = [](const Row& own) -> bool { return own.total().is_negligible(); };
    return std::ranges::all_of(rows_, is_negligible) &&
           std::all_of(rows_.begin(), rows_.end(),
                       [](Row& own) -> bool { return own.clear_if_negligible(); });
  }

  // The next members serve a summary, which changes the kernel in place. Cells go row by row.

  using CellList = detail::CategoryCounts;

  [[nodiscard]] detail::ExactSum<Real> total() const noexcept {
    detail::ExactSum<Real> sum;
    for (const Row& own : rows_) {
      sum += own.total();
    }
    return sum;
  }

  [[nodiscard]] std::array<Cell, 1> cells_of(Transition x) const noexcept {
    return {Cell{x.from * states() + x.to, 1}};
  }

  /// The summary has checked that its count, which is the sum of all the cells, does not overflow.
  Status multiply(std::span<const Cell> cells, Real weight) {
    reserve(cells, weight);
    for (const Cell cell : cells) {
      static_cast<void>(row_of(cell).multiply(within_row(cell), weight));
    }
    return {};
  }

  Status divide(std::span<const Cell> cells, Real weight) {
    for (const Cell cell : cells) {
      const Status status =
          row_of(cell).check_removal(cell.category % states(), Row::weighted(cell, weight));
      if (!status) {
        return status;
      }
    }
    reserve(cells, weight);
    for (const Cell cell : cells) {
      row_of(cell).subtract(cell.category % states(), Row::weighted(cell, weight));
    }
    return {};
  }

  template <std::floating_point P>
  Status check_fits(const DirichletRows<P>& prior) const {
    return detail::check_size("the number of states", states(), prior.size());
  }

  template <std::floating_point P>
  [[nodiscard]] DirichletRows<P> posterior(const DirichletRows<P>& prior) const {
    check_fits(prior).require("update");
    return each_row<P>(
        [&](std::int64_t i) -> Dirichlet<P> { return row(i).posterior(prior.row(i)); });
  }

  template <std::floating_point P>
  [[nodiscard]] detail::DoubleDouble<Real> log_evidence(const DirichletRows<P>& prior) const {
    check_fits(prior).require("log_evidence");
    detail::DoubleDouble<Real> sum;
    for (std::int64_t i = 0; i < states(); ++i) {
      sum += row(i).log_evidence(prior.row(i));
    }
    return sum;
  }

  /// The kernel times an improper prior on each row, as a distribution.
  [[nodiscard]] DirichletRows<Real> normalized(std::string_view context,
                                               SharePower prior = {}) const {
    return each_row<Real>(
        [&](std::int64_t i) -> Dirichlet<Real> { return row(i).normalized(context, prior); });
  }

  /// A state that was never left has a row of zeros.
  [[nodiscard]] Eigen::MatrixX<Real> peak(std::string_view context) const {
    detail::Matrix<Real> result = detail::Matrix<Real>::Zero(states(), states());
    for (std::int64_t i = 0; i < states(); ++i) {
      if (row(i).trials() > 0) {
        result.row(i) = row(i).peak(context).transpose();
      }
    }
    return result;
  }

  friend bool operator==(const TransitionKernel&, const TransitionKernel&) = default;

  [[nodiscard]] Fields<Field<"rows", std::vector<Row>>> fields() const { return {rows_}; }

 private:
  friend detail::Restorer;

  template <class Saved>
  void resume(std::vector<Saved> rows) {
    detail::require_saved(rows.size() == rows_.size(), "rows", "be as many as the states");
    for (std::size_t i = 0; i < rows.size(); ++i) {
      detail::Restorer::resume(rows_[i], std::move(rows[i]));
    }
  }

  Row& row_of(Cell cell) noexcept {
    return rows_[static_cast<std::size_t>(cell.category / states())];
  }

  [[nodiscard]] std::array<Cell, 1> within_row(Cell cell) const noexcept {
    return {Cell{cell.category % states(), cell.count}};
  }

  void reserve(std::span<const Cell> cells, Real weight) {
    for (const Cell cell : cells) {
      row_of(cell).reserve(Row::weighted(cell, weight).is_whole());
    }
  }

  template <class Change>
  Status change_each(Change change) {
    std::vector<Row> result = rows_;
    for (std::int64_t i = 0; i < states(); ++i) {
      if (const Status status = change(result[static_cast<std::size_t>(i)], i); !status) {
        return status;
      }
    }
    rows_ = std::move(result);
    return {};
  }

  template <std::floating_point P, class Function>
  [[nodiscard]] DirichletRows<P> each_row(Function f) const {
    std::vector<Dirichlet<P>> laws;
    laws.reserve(rows_.size());
    for (std::int64_t i = 0; i < states(); ++i) {
      laws.push_back(f(i));
    }
    return DirichletRows<P>{std::move(laws)};
  }

  std::vector<Row> rows_;
};

template <std::floating_point Real>
inline constexpr bool detail::is_long_kernel<TransitionKernel<Real>> = true;

}  // namespace conjugate
