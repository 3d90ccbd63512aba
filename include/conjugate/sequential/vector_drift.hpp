/// \file
/// `drift` for a vector: θ becomes Fθ + noise. As a square-root filter it works on Cholesky
/// factors, so the covariance stays positive definite however ill-conditioned it is.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <limits>

#include <conjugate/distributions/multivariate/multivariate_normal.hpp>
#include <conjugate/sequential/drift.hpp>

namespace conjugate {

namespace detail {

/// Adds a covariance that may be singular, by pivoted Cholesky factorisation. The pivot is the
/// greatest diagonal entry relative to its first value, until only rounding error is left.
template <std::floating_point Real, int Size, MatrixLike Given>
void add_noise(UpdatableLdlt<Real, Size>& rows, const Covariance<Given>& noise) {
  auto left = require_symmetric<Real, Size>("drift", noise.value, rows.size());
  const Vector<Real, Size> widths =
      left.diagonal().cwiseAbs().cwiseSqrt().cwiseMax(std::sqrt(std::numeric_limits<Real>::min()));
  const Real tolerance =
      16 * static_cast<Real>(rows.size()) *
      std::max<Real>(static_cast<Real>(epsilon<DeducedReal<EntryOf<Given>>>), epsilon<double>);
  for (std::int64_t step = 0, j = 0;
       step < rows.size() &&
       left.diagonal().cwiseQuotient(widths.cwiseAbs2()).maxCoeff(&j) > tolerance;
       ++step) {
    const Real pivot = left(j, j);
    DoubleDoubleVector<Real, Size> row{rows.size()};
    row.high = left.col(j) / pivot;
    left -= (pivot * row.high).lazyProduct(row.high.transpose());
    rows.add(row, pivot);
  }
  if (!(left.cwiseAbs().array() <=
        (64 * tolerance * widths).lazyProduct(widths.transpose()).array())
           .all()) {
    Status{"the noise's covariance must be positive semidefinite"}.require("drift");
  }
}

template <std::floating_point Real, int Size, MatrixLike Given>
void add_noise(UpdatableLdlt<Real, Size>& rows, const Precision<Given>& noise) {
  require_positive_definite<Real, Size>("drift", noise, rows.size()).add_to(rows);
}

/// The variance of a state that decays with no noise tends to 0. A negligible jitter keeps it from
/// underflowing.
template <std::floating_point Real, int Size>
void keep_from_underflow(UpdatableLdlt<Real, Size>& rows) {
  constexpr Real least = UpdatableLdlt<Real, Size>::least_pivot * Real{1e40};
  for (std::int64_t j = 0; j < rows.size(); ++j) {
    if (rows.pivot(j).high > 0 && rows.pivot(j).high < least) {
      DoubleDoubleVector<Real, Size> unit{rows.size()};
      unit.set(j, 1);
      rows.add(unit, least);
    }
  }
}

}  // namespace detail

/// The distribution of `map` × θ + noise, for a square map. The noise's covariance may be singular,
/// if the result is not.
template <std::floating_point Real, int Size, detail::MatrixLike Map, MatrixSpread Noise>
[[nodiscard]] MultivariateNormal<Real, Size> drift(const MultivariateNormal<Real, Size>& posterior,
                                                   const Map& map, const Noise& noise) {
  using Wide = detail::Wide<Real>;
  const std::int64_t size = posterior.size();
  const auto f =
      detail::require_matrix<detail::Matrix<Wide, Size>>("drift", "map entry", map, size, size);
  detail::UpdatableLdlt<Wide, Size> rows{size};
  detail::add_noise(rows, noise);
  detail::DistributionAccess::factor(posterior).for_each_term(
      [&](const detail::Vector<Wide, Size>& direction, Wide weight) -> void {
        detail::DoubleDoubleVector<Wide, Size> row{size};
        row.high = f.lazyProduct(direction);
        rows.add(row, weight);
      });
  detail::keep_from_underflow(rows);
  return {f.lazyProduct(posterior.mean().template cast<Wide>()),
          detail::require_regular("drift", detail::PositiveDefinite<Wide, Size>{rows, 0, size})};
}

/// The distribution of θ + noise.
template <std::floating_point Real, int Size, MatrixSpread Noise>
[[nodiscard]] MultivariateNormal<Real, Size> drift(const MultivariateNormal<Real, Size>& posterior,
                                                   const Noise& noise) {
  return drift(posterior, detail::Matrix<Real, Size>::Identity(posterior.size(), posterior.size()),
               noise);
}

}  // namespace conjugate
