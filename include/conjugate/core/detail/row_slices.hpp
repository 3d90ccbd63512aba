/// \file
/// `Slices` of a matrix or of `RegressionData`, whose observations are its rows.
#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

#include <conjugate/core/detail/slices.hpp>
#include <conjugate/core/detail/tables.hpp>
#include <conjugate/core/regression_data.hpp>

namespace conjugate::detail {

template <Likelihood L, TableOf<L> Data, std::floating_point Real>
  requires(MatrixLike<Data> && !EigenVector<Data>) || requires { typename Data::x_type; }
class Slices<L, Data, Real, true> {
  using Part = std::conditional_t<MatrixLike<Data>, Matrix<Real>,
                                  RegressionData<Matrix<Real>, Matrix<Real>>>;

 public:
  Slices(const L& likelihood, const Data& data) {
    likelihood.check(data).for_observation(0).require(L::name);
    const auto rows = likelihood.factor(data);
    const auto all = rows.slice(0, rows.count());
    inputs_ = copy_of(all.inputs);
    outputs_ = copy_of(all.outputs);
  }

  [[nodiscard]] std::int64_t size() const noexcept { return outputs_.rows(); }
  [[nodiscard]] Part one(std::int64_t i) const { return slice(i, 1); }

  [[nodiscard]] Part slice(std::int64_t first, std::int64_t count) const {
    if constexpr (MatrixLike<Data>) {
      return outputs_.middleRows(first, count);
    } else {
      return {inputs_.middleRows(first, count), outputs_.middleRows(first, count)};
    }
  }

 private:
  template <Number T>
  static Matrix<Real> copy_of(const Strided<T>& table) {
    Matrix<Real> copy(table.rows, table.columns);
    for (std::int64_t i = 0; i < table.rows; ++i) {
      for (std::int64_t j = 0; j < table.columns; ++j) {
        check_finite(table(i, j)).in("column").at(j).for_observation(i).require(L::name);
        copy(i, j) = static_cast<Real>(table(i, j));
      }
    }
    return copy;
  }

  Matrix<Real> inputs_;
  Matrix<Real> outputs_;
};

}  // namespace conjugate::detail
