/// \file
/// The simultaneous diagonalisation of two positive definite matrices A and B.
#pragma once

#include <concepts>
#include <cstdint>

#include <Eigen/Jacobi>

#include <conjugate/detail/numerics/linear_algebra/positive_definite.hpp>

namespace conjugate::detail {

/// Rotates the columns until those of the top square are orthogonal, and returns their squared
/// norms: its squared singular values. One-sided Jacobi rotations give even the smallest to full
/// relative precision, where an eigensolver's error is relative to the largest (Demmel and
/// Veselić 1992).
template <class Columns, class Real = typename Columns::Scalar,
          int Size = Columns::ColsAtCompileTime>
Vector<Real, Size> orthogonalize(Columns& columns) {
  const auto square = columns.template topRows<Size>(columns.cols());
  const auto dot = [&](std::int64_t j, std::int64_t k) -> Real {
    return square.col(j).dot(square.col(k));
  };
  Vector<Real, Size> squares = square.colwise().squaredNorm().transpose();
  for (int sweep = 0, last_rotation = -1; sweep == last_rotation + 1 && sweep < 60; ++sweep) {
    for (std::int64_t j = 0; j < columns.cols(); ++j) {
      for (std::int64_t k = j + 1; k < columns.cols(); ++k) {
        const Real product = dot(j, k);
        if (Eigen::JacobiRotation<Real> rotation;
            magnitude(product) >
                4 * epsilon<Real> * std::sqrt(squares[j]) * std::sqrt(squares[k]) &&
            rotation.makeJacobi(squares[j], product, squares[k])) {
          columns.applyOnTheRight(j, k, rotation);
          squares[j] = dot(j, j);
          squares[k] = dot(k, k);
          last_rotation = sweep;
        }
      }
    }
  }
  return squares;
}

/// After whitening by B, A is Σ ratioⱼ vⱼ vⱼ′ for the orthonormal `directions` vⱼ.
template <std::floating_point Real, int Size>
struct SimultaneousDiagonalization {
  Matrix<Real, Size> directions;
  Vector<Real, Size> ratios;

  SimultaneousDiagonalization(const PositiveDefinite<Real, Size>& a,
                              const PositiveDefinite<Real, Size>& b)
      : directions{Matrix<Real, Size>::Identity(a.size(), a.size())} {
    for (std::int64_t j = 0; j < a.size(); ++j) {
      directions.col(j) = b.whiten(a.unwhiten(directions.col(j)));
    }
    ratios = orthogonalize(directions);
    directions.colwise().normalize();
  }
};

}  // namespace conjugate::detail
