/// \file
/// `Slices` of a matrix or of `RegressionData`, whose observations are its rows.
#pragma once

#include <concepts>
#include <cstdint>
#include <string_view>

#include <conjugate/core/detail/slices.hpp>
#include <conjugate/core/detail/tables.hpp>
#include <conjugate/core/regression_data.hpp>

namespace conjugate::detail {

/// The rows of a table, as its likelihood reads them.
template <std::floating_point Real>
class RowSlices {
 public:
  template <Likelihood L, class Data>
  RowSlices(const L& likelihood, const Data& data) {
    likelihood.check(data).for_observation(0).require(L::name);
    const auto rows = likelihood.factor(data);
    const auto all = rows.slice(0, rows.count());
    inputs_ = copy_of(L::name, all.inputs);
    outputs_ = copy_of(L::name, all.outputs);
  }

  [[nodiscard]] std::int64_t size() const noexcept { return outputs_.rows(); }

 protected:
  [[nodiscard]] Matrix<Real> inputs(std::int64_t first, std::int64_t count) const {
    return inputs_.middleRows(first, count);
  }

  [[nodiscard]] Matrix<Real> outputs(std::int64_t first, std::int64_t count) const {
    return outputs_.middleRows(first, count);
  }

 private:
  template <Number T>
  static Matrix<Real> copy_of(std::string_view context, const Strided<T>& table) {
    Matrix<Real> copy(table.rows, table.columns);
    for (std::int64_t i = 0; i < table.rows; ++i) {
      for (std::int64_t j = 0; j < table.columns; ++j) {
        check_finite(table(i, j)).in("column").at(j).for_observation(i).require(context);
        copy(i, j) = static_cast<Real>(table(i, j));
      }
    }
    return copy;
  }

  Matrix<Real> inputs_;
  Matrix<Real> outputs_;
};

template <Likelihood L, class X, class Y, std::floating_point Real>
class Slices<L, RegressionData<X, Y>, Real, true> : public RowSlices<Real> {
  using Part = RegressionData<Matrix<Real>, Matrix<Real>>;

 public:
  using RowSlices<Real>::RowSlices;

  [[nodiscard]] Part one(std::int64_t i) const { return slice(i, 1); }
  [[nodiscard]] Part slice(std::int64_t first, std::int64_t count) const {
    return {this->inputs(first, count), this->outputs(first, count)};
  }
};

template <Likelihood L, MatrixLike Data, std::floating_point Real>
  requires(!EigenVector<Data>)
class Slices<L, Data, Real, true> : public RowSlices<Real> {
 public:
  using RowSlices<Real>::RowSlices;

  [[nodiscard]] Matrix<Real> one(std::int64_t i) const { return slice(i, 1); }
  [[nodiscard]] Matrix<Real> slice(std::int64_t first, std::int64_t count) const {
    return this->outputs(first, count);
  }
};

}  // namespace conjugate::detail
