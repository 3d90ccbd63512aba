/// \file
/// The factorisation U′DU of a symmetric matrix, in place: its upper triangle becomes D on the
/// diagonal and U above it. Eigen's `LDLT` would reorder the columns, whose order matters here.
#pragma once

#include <concepts>
#include <cstdint>

#include <conjugate/detail/support/double_double.hpp>
#include <conjugate/detail/support/eigen.hpp>

namespace conjugate::detail {

/// Gaussian elimination on pivot j: aₖᵢ −= aⱼₖ aⱼᵢ/aⱼⱼ, and row j becomes that of U.
template <class Square>
void eliminate(Square& a, std::int64_t j) noexcept {
  for (std::int64_t k = j + 1; k < a.rows(); ++k) {
    const typename Square::Scalar multiple = a(j, k) / a(j, j);
    std::int64_t i = k;
    if constexpr (std::floating_point<typename Square::Scalar>) {
      if (a.rows() - k > 16) {  // long enough to repay the making of two blocks
        a.row(k).tail(a.rows() - k) -= multiple * a.row(j).tail(a.rows() - k);
        i = a.rows();
      }
    }
    for (; i < a.rows(); ++i) {
      a.coeffRef(k, i) -= multiple * a.coeff(j, i);
    }
    a(j, k) = multiple;
  }
}

/// It stops at the first pivot that is not above its floor, and returns that index, or else the
/// size. The entries may be double-doubles.
template <class Square, class Floors>
std::int64_t factorize(Square& a, const Floors& floors) noexcept {
  for (std::int64_t j = 0; j < a.rows(); ++j) {
    if (!(DoubleDouble{a(j, j)}.high > floors[j])) {
      return j;
    }
    eliminate(a, j);
  }
  return a.rows();
}

/// The same, worked in double-double so that only the result is rounded.
template <class Square, class Floors>
std::int64_t factorize_precisely(Square& a, const Floors& floors) {
  Matrix<DoubleDouble<typename Square::Scalar>, Square::RowsAtCompileTime> precise;
  precise.resize(a.rows(), a.rows());
  for (std::int64_t j = 0; j < a.rows(); ++j) {
    for (std::int64_t k = j; k < a.rows(); ++k) {
      precise(j, k) = a(j, k);
    }
  }
  const std::int64_t done = factorize(precise, floors);
  for (std::int64_t j = 0; j < a.rows(); ++j) {
    for (std::int64_t k = j; k < a.rows(); ++k) {
      a(j, k) = precise(j, k).high;
    }
  }
  return done;
}

}  // namespace conjugate::detail
