/// \file
/// The simultaneous diagonalisation of two positive definite matrices A and B.
#pragma once

#include <concepts>
#include <cstdint>

#include <Eigen/Jacobi>

#include <conjugate/detail/numerics/linear_algebra/positive_definite.hpp>

namespace conjugate::detail {

/// After whitening by B, A is Σ ratioⱼ vⱼ vⱼ′ for the orthonormal `directions` vⱼ. One-sided Jacobi
/// rotations of a square root give even the smallest eigenvalue to full relative precision, where
/// an eigensolver's error is relative to the largest (Demmel and Veselić 1992).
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
    for (int sweep = 0; sweep < 60 && rotate_pairs(); ++sweep) {
    }
    ratios = directions.colwise().squaredNorm().transpose();
    directions.colwise().normalize();
  }

 private:
  /// Whether any two columns were not yet orthogonal.
  bool rotate_pairs() {
    bool rotated = false;
    for (std::int64_t j = 0; j < directions.cols(); ++j) {
      for (std::int64_t k = 0; k < j; ++k) {
        const Real first = directions.col(k).squaredNorm();
        const Real second = directions.col(j).squaredNorm();
        const Real product = directions.col(k).dot(directions.col(j));
        if (Eigen::JacobiRotation<Real> rotation;
            magnitude(product) > 4 * epsilon<Real> * std::sqrt(first) * std::sqrt(second) &&
            rotation.makeJacobi(first, product, second)) {
          directions.applyOnTheRight(k, j, rotation);
          rotated = true;
        }
      }
    }
    return rotated;
  }
};

}  // namespace conjugate::detail
