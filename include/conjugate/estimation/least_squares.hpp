/// \file
/// The least-squares coefficients. They exist even for an exact fit, where `mle` and `Jeffreys`
/// have no noise to estimate. Collinear columns give an error that names one of them.
#pragma once

#include <concepts>

#include <conjugate/likelihoods/multivariate/linear.hpp>
#include <conjugate/likelihoods/multivariate/multivariate_linear.hpp>

namespace conjugate {

namespace detail {

template <std::floating_point Real, int Inputs, int Outputs>
Eigen::Matrix<Real, Inputs, Outputs> least_squares_of(
    const RegressionStatistic<Real, Inputs, Outputs, RowKind::regression>& sums) {
  return least_squares_fit<Inputs, Outputs>("least_squares", sums).coefficients();
}

}  // namespace detail

/// A vector, or for several outputs a matrix with a column for each.
template <Likelihood L, std::floating_point Real>
[[nodiscard]] auto least_squares(const Summary<L, Real>& summary)
    -> decltype(detail::least_squares_of(summary.kernel())) {
  return detail::least_squares_of(summary.kernel());
}

/// For one output.
template <std::floating_point Real = double, DataOf<likelihood::Linear<>> Data>
[[nodiscard]] Eigen::VectorX<Real> least_squares(Data&& data) {
  return least_squares(summarize<Real>(detail::Dependent<likelihood::Linear<>, Data>{}, data));
}

}  // namespace conjugate
