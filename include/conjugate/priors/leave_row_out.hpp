/// \file
/// `leave_one_out` for a matrix or `RegressionData`, whose observations are its rows.
#pragma once

#include <concepts>
#include <cstdint>

#include <conjugate/core/tables.hpp>
#include <conjugate/priors/leave_one_out.hpp>

namespace conjugate::detail {

template <std::floating_point Real, Number T>
Matrix<Real> copy_of(const Strided<T>& table) {
  return Matrix<Real>::NullaryExpr(
      table.rows, table.columns,
      [&](Eigen::Index i, Eigen::Index j) -> Real { return static_cast<Real>(table(i, j)); });
}

/// The rows of checked data, as its likelihood reads them.
template <class M, class Data, std::floating_point Real = Wide<typename M::real_type>>
std::pair<Matrix<Real>, Matrix<Real>> inputs_and_outputs(const M& model, const Data& data) {
  model.likelihood().check(data).for_observation(0).require(M::likelihood_type::name);
  const auto rows = model.likelihood().factor(data);
  const auto all = rows.slice(0, rows.count());
  return {copy_of<Real>(all.inputs), copy_of<Real>(all.outputs)};
}

template <class X, class Y>
struct RowsLeftOut<RegressionData<X, Y>> {
  template <class M>
  static LeaveOneOut<typename M::real_type> of(const M& start, const RegressionData<X, Y>& data) {
    using Table = Matrix<Wide<typename M::real_type>>;
    const std::pair<Table, Table> sides = inputs_and_outputs(start, data);
    const auto slice = [&](std::int64_t first, std::int64_t count) -> RegressionData<Table, Table> {
      return {sides.first.middleRows(first, count), sides.second.middleRows(first, count)};
    };
    const auto one = [&](std::int64_t i) -> RegressionData<Table, Table> { return slice(i, 1); };
    return leave_each_out(start, sides.second.rows(), slice, one);
  }
};

template <MatrixLike Data>
struct RowsLeftOut<Data> {
  template <class M>
  static LeaveOneOut<typename M::real_type> of(const M& start, const Data& data) {
    using Table = Matrix<Wide<typename M::real_type>>;
    const Table values = inputs_and_outputs(start, data).second;
    const auto slice = [&](std::int64_t first, std::int64_t count) -> Table {
      return values.middleRows(first, count);
    };
    const auto one = [&](std::int64_t i) -> Table { return slice(i, 1); };
    return leave_each_out(start, values.rows(), slice, one);
  }
};

}  // namespace conjugate::detail
