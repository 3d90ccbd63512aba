/// \file
/// A covariance of process noise, which may be singular, as a sum of terms w x x′.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <limits>
#include <string_view>

#include <conjugate/distributions/detail/matrices.hpp>

namespace conjugate::detail {

/// Pivoted Cholesky factorisation, which calls `visit(x, w)`. The pivot is the greatest diagonal
/// entry relative to its first value, until only rounding error is left.
template <std::floating_point Real, int Size, class Visit>
void for_each_pivoted_term(std::string_view context, SquareByRows<Real, Size> left, Real tolerance,
                           Visit visit) {
  const Vector<Real, Size> given =
      left.diagonal().cwiseAbs().cwiseMax(std::numeric_limits<Real>::min());
  Vector<Real, Size> x = given;
  for (std::int64_t step = 0, j = 0;
       step < left.rows() && left.diagonal().cwiseQuotient(given).maxCoeff(&j) > tolerance;
       ++step) {
    const Real pivot = left(j, j);
    x = left.row(j).transpose() / pivot;
    left -= (pivot * x).lazyProduct(x.transpose());
    visit(x, pivot);
  }
  x = given.cwiseSqrt();
  refuse_if(
      !(left.cwiseAbs().array() <= (64 * tolerance * x).lazyProduct(x.transpose()).array()).all(),
      context, "the noise's covariance must be positive semidefinite");
}

template <class Square>
bool is_diagonal_noise(const Square& a) noexcept {
  for (std::int64_t j = 0; j < a.cols(); ++j) {
    for (std::int64_t i = 0; i < a.rows(); ++i) {
      if (i == j ? a(i, j) < 0 : a(i, j) != 0) {
        return false;
      }
    }
  }
  return is_finite(a.sum());
}

/// Checks a covariance of the given size, and calls `visit(x, w)` for its terms.
template <std::floating_point Real, int Size, MatrixLike Given, class Visit>
void for_each_noise_term(std::string_view context, const Covariance<Given>& noise,
                         std::int64_t size, Visit visit) {
  const Given& all = noise.value;
  if (all.rows() != size || all.cols() != size || !is_diagonal_noise(all)) {
    const Real rounding =
        std::max<Real>(static_cast<Real>(epsilon<DeducedReal<EntryOf<Given>>>), epsilon<double>);
    for_each_pivoted_term<Real, Size>(context, require_symmetric<Real, Size>(context, all, size),
                                      16 * static_cast<Real>(size) * rounding, visit);
    return;
  }
  Vector<Real, Size> unit = Vector<Real, Size>::Zero(size);
  for (std::int64_t j = 0; j < size; ++j) {
    if (all(j, j) > 0) {
      unit[j] = 1;
      visit(unit, static_cast<Real>(all(j, j)));
      unit[j] = 0;
    }
  }
}

template <std::floating_point Real, int Size, MatrixLike Given, class Visit>
void for_each_noise_term(std::string_view context, const Precision<Given>& noise, std::int64_t size,
                         Visit visit) {
  require_positive_definite<Real, Size>(context, noise, size).for_each_term(visit);
}

}  // namespace conjugate::detail
