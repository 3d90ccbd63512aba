/// \file
/// The kernel of a Markov chain's transition matrix: a Dirichlet kernel for each row. Its conjugate
/// prior is a DirichletRows.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/distributions/multivariate/dirichlet_rows.hpp>
#include <conjugate/kernels/dirichlet.hpp>

namespace conjugate::detail {

/// Its cells are numbered row by row, and one costs the same however many states there are.
template <std::floating_point Real>
class TransitionKernel {
  using Row = DirichletKernel<Real>;
  using Increment = SparseCells<Real>;

 public:
  explicit TransitionKernel(std::int64_t states)
      : rows_(static_cast<std::size_t>(states), Row{states}) {}

  [[nodiscard]] std::int64_t states() const noexcept { return std::ssize(rows_); }
  [[nodiscard]] std::int64_t size() const noexcept { return states() * states(); }
  [[nodiscard]] bool empty() const noexcept { return trials() == 0; }

  /// The counts of the steps from one state.
  template <std::integral Index>
  [[nodiscard]] const Row& row(Index from) const& {
    return rows_[static_cast<std::size_t>(require_index("TransitionKernel", from, states()))];
  }
  template <std::integral Index>
  [[nodiscard]] Row row(Index from) const&& {
    return row(from);
  }

  [[nodiscard]] Real trials() const noexcept {
    Real sum = 0;
    for (const Row& own : rows_) {
      sum += own.trials();
    }
    return sum;
  }

  /// The likelihood has checked the step.
  Status multiply(std::array<CategoryCount, 1> step) {
    return row_of(step[0].category)
        .multiply(std::array{CategoryCount{step[0].category % states(), 1}});
  }

  Status multiply(const TransitionKernel& other) {
    return change_each(
        [&](Row& own, std::int64_t i) -> Status { return own.multiply(other.row(i)); });
  }

  Status divide(const TransitionKernel& other, Real weight_error = 0) {
    return change_each(
        [&](Row& own, std::int64_t i) -> Status { return own.divide(other.row(i), weight_error); });
  }

  Status raise(Real power) {
    return change_each(
        [power](Row& own, std::int64_t /*i*/) -> Status { return own.raise(power); });
  }

  /// Becomes 1 if it is that but for rounding.
  bool clear_if_negligible() noexcept {
    return std::ranges::all_of(rows_,
                               [](const Row& own) -> bool { return own.sum_.is_negligible(); }) &&
           std::all_of(rows_.begin(), rows_.end(),
                       [](Row& own) -> bool { return own.clear_if_negligible(); });
  }

  [[nodiscard]] Increment increment() const noexcept { return Increment{size()}; }

  /// The statistic has checked that its count, which is the sum of all the cells, does not
  /// overflow.
  Status multiply(const Increment& part) {
    reserve(part);
    commit(part);
    return {};
  }

  Prepared<Increment> prepare(std::array<CategoryCount, 1> step) {
    Prepared<Increment> result{increment()};
    result.status = result.change.multiply(step);
    reserve(result.change);
    return result;
  }

  void commit(const Increment& part) noexcept {
    for (const auto [cell, count] : part.cells()) {
      row_of(cell).add(cell % states(), part.weighted(count));
    }
  }

  Status divide(const Increment& given, Real weight_error = 0) {
    const Increment part = given.gathered();
    for (const auto [cell, count] : part.cells()) {
      if (const Status status =
              row_of(cell).check_removal(cell % states(), part.weighted(count), weight_error);
          !status) {
        return status;
      }
    }
    reserve(part);
    for (const auto [cell, count] : part.cells()) {
      row_of(cell).subtract(cell % states(), part.weighted(count), weight_error);
    }
    return {};
  }

  template <std::floating_point P>
  [[nodiscard]] static CellPredictive predictive_cache(const DirichletRows<P>& /*prior*/) noexcept {
    return {};
  }

  template <std::floating_point P>
  Status check_fits(const DirichletRows<P>& prior) const {
    return check_size("the number of states", states(), prior.size());
  }

  template <std::floating_point P>
  [[nodiscard]] DirichletRows<P> posterior(const DirichletRows<P>& prior) const {
    check_fits(prior).require("update");
    return each_row<P>(
        [&](std::int64_t i) -> Dirichlet<P> { return row(i).posterior(prior.row(i)); });
  }

  template <std::floating_point P>
  [[nodiscard]] DoubleDouble<Real> log_evidence(const DirichletRows<P>& prior) const {
    check_fits(prior).require("log_evidence");
    DoubleDouble<Real> sum;
    for (std::int64_t i = 0; i < states(); ++i) {
      sum += row(i).log_evidence(prior.row(i));
    }
    return sum;
  }

  template <std::floating_point P>
  [[nodiscard]] DoubleDouble<Real> expected_log(const DirichletRows<P>& posterior) const {
    check_fits(posterior).require("expected_log_likelihood");
    DoubleDouble<Real> sum;
    for (std::int64_t i = 0; i < states(); ++i) {
      sum += row(i).empty() ? 0 : row(i).expected_log(posterior.row(i));
    }
    return sum;
  }

  template <std::floating_point P>
  [[nodiscard]] std::optional<DoubleDouble<Real>> expected_log(
      const DirichletRows<P>& posterior, std::array<CategoryCount, 1> step) const {
    const std::int64_t cell = step[0].category;
    return check_fits(posterior) ? std::optional{Row::times_mean_log(posterior.row(cell / states()),
                                                                     cell % states(), 1)}
                                 : std::nullopt;
  }

  /// The kernel times an improper prior on each row, as a distribution.
  [[nodiscard]] DirichletRows<Real> normalized(std::string_view context,
                                               SharePower prior = {}) const {
    return each_row<Real>(
        [&](std::int64_t i) -> Dirichlet<Real> { return row(i).normalized(context, prior); });
  }

  /// A state that was never left has a row of zeros.
  [[nodiscard]] Eigen::MatrixX<Real> peak(std::string_view context) const {
    Matrix<Real> result = Matrix<Real>::Zero(states(), states());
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
  friend Restorer;
  friend CellPredictive;

  template <class Saved>
  void resume(std::vector<Saved> rows) {
    require_saved(rows.size() == rows_.size(), "rows", "be as many as the states");
    for (std::size_t i = 0; i < rows.size(); ++i) {
      Restorer::resume(rows_[i], std::move(rows[i]));
    }
  }

  template <std::floating_point P>
  [[nodiscard]] Real probability(const DirichletRows<P>& prior, std::int64_t cell) const {
    return row(cell / states()).probability(prior.row(cell / states()), cell % states());
  }

  /// The rows are independent, and the cells are in order.
  template <std::floating_point P>
  [[nodiscard]] DoubleDouble<Real> log_predictive(const DirichletRows<P>& prior,
                                                  std::span<const CategoryCount> cells,
                                                  Real weight) const {
    DoubleDouble<Real> sum;
    while (!cells.empty()) {
      const std::int64_t from = cells[0].category / states();
      std::size_t count = 1;
      while (count < cells.size() && cells[count].category / states() == from) {
        ++count;
      }
      sum += row(from).log_predictive(prior.row(from), cells.first(count), weight, from * states());
      cells = cells.subspan(count);
    }
    return sum;
  }

  Row& row_of(std::int64_t cell) noexcept {
    return rows_[static_cast<std::size_t>(cell / states())];
  }

  void reserve(const Increment& part) {
    for (const auto [cell, count] : part.cells()) {
      row_of(cell).reserve(part.weighted(count).is_whole());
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
    std::vector<Dirichlet<P>> rows;
    rows.reserve(rows_.size());
    for (std::int64_t i = 0; i < states(); ++i) {
      rows.push_back(f(i));
    }
    return DirichletRows<P>{std::move(rows)};
  }

  std::vector<Row> rows_;
};

}  // namespace conjugate::detail
