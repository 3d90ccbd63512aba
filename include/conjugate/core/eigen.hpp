/// \file
/// The Eigen types in which vector-valued distributions answer.
#pragma once

#include <Eigen/Core>

static_assert(EIGEN_VERSION_AT_LEAST(3, 4, 0), "conjugate needs Eigen 3.4 or later");

namespace conjugate::detail {

template <class Scalar, int Size = Eigen::Dynamic>
using Vector = Eigen::Matrix<Scalar, Size, 1>;

template <class Scalar, int Rows = Eigen::Dynamic, int Columns = Rows>
using Matrix = Eigen::Matrix<Scalar, Rows, Columns>;

/// The sum of two compile-time sizes.
constexpr int size_sum(int a, int b) noexcept {
  return a == Eigen::Dynamic || b == Eigen::Dynamic ? Eigen::Dynamic : a + b;
}

/// Whichever of two compile-time sizes is fixed.
constexpr int fixed_size(int a, int b) noexcept { return a == Eigen::Dynamic ? b : a; }

/// The covariance of shares that add up to a constant: −factor pᵢ pⱼ, but for the given diagonal.
template <class Scalar>
Matrix<Scalar> share_covariance(const Vector<Scalar>& shares, Scalar factor,
                                const Vector<Scalar>& variances) {
  Matrix<Scalar> result = shares.lazyProduct(shares.transpose()) * -factor;
  result.diagonal() = variances;
  return result;
}

/// The vector of f(0), f(1) and so on.
template <class Scalar, class Function>
Vector<Scalar> tabulate(Eigen::Index size, Function f) {
  Vector<Scalar> result(size);
  for (Eigen::Index i = 0; i < size; ++i) {
    result[i] = static_cast<Scalar>(f(i));
  }
  return result;
}

}  // namespace conjugate::detail
