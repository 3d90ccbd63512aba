/// \file
/// The Eigen types of vector-valued distributions.
#pragma once

#include <Eigen/Core>

#include <conjugate/detail/support/linkage.hpp>

static_assert(EIGEN_VERSION_AT_LEAST(3, 4, 0), "conjugate needs Eigen 3.4 or later");

namespace conjugate::detail {

/// The type in which the library stores matrices. Eigen aligns its usual types by the file's
/// `-march`, and allocates them in a way that differs with that, so they cannot pass between unlike
/// files.
template <class Scalar, int Rows = Eigen::Dynamic, int Columns = Rows>
using Matrix = Eigen::Matrix<Scalar, Rows, Columns,
                             Eigen::DontAlign |
                                 (Rows == 1 && Columns != 1 ? Eigen::RowMajor : Eigen::ColMajor)>;

template <class Scalar, int Size = Eigen::Dynamic>
using Vector = Matrix<Scalar, Size, 1>;

template <class Scalar, int Size>
using SquareByRows = Eigen::Matrix<Scalar, Size, Size, Eigen::DontAlign | Eigen::RowMajor>;

/// The sum of two compile-time sizes.
constexpr int size_sum(int a, int b) noexcept {
  return a == Eigen::Dynamic || b == Eigen::Dynamic ? Eigen::Dynamic : a + b;
}

/// Whichever of two compile-time sizes is fixed.
constexpr int fixed_size(int a, int b) noexcept { return a == Eigen::Dynamic ? b : a; }

/// The covariance of a composition with proportions p: −factor pᵢ pⱼ, but for the given diagonal.
template <class Scalar>
Matrix<Scalar> share_covariance(const Vector<Scalar>& shares, Scalar factor,
                                const Vector<Scalar>& variances) {
  Matrix<Scalar> result = shares.lazyProduct(shares.transpose()) * -factor;
  result.diagonal() = variances;
  return result;
}

/// The vector of f(0), f(1) and so on.
template <class Scalar, int Size = Eigen::Dynamic, class Function>
Vector<Scalar, Size> tabulate(Eigen::Index size, Function f) {
  Vector<Scalar, Size> result;
  result.resize(size);
  for (Eigen::Index i = 0; i < size; ++i) {
    result[i] = static_cast<Scalar>(f(i));
  }
  return result;
}

}  // namespace conjugate::detail
