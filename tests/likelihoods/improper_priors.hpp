/// \file
/// What the laws need to check `Flat` and `Jeffreys`, worked out apart from the library's kernels.
#pragma once

#include <array>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <type_traits>

#include <Eigen/LU>

#include <conjugate/conjugate.hpp>

#include "support/checks.hpp"

namespace laws {

using namespace conjugate;

inline Eigen::MatrixXd inverse_of(const Eigen::MatrixXd& matrix) { return matrix.inverse(); }

/// log det^(−(d + 1)/2), which is Jeffreys' prior on a covariance, and on a precision too.
inline double log_jeffreys_matrix(const Eigen::MatrixXd& matrix) {
  return -static_cast<double>(matrix.rows() + 1) / 2 * std::log(matrix.determinant());
}

/// The parameter θ of the posterior under `Flat`, as a point of a prior for the same likelihood.
template <class Prior, class Theta>
typename Prior::value_type in_terms_of(const Prior& /*prior*/, const Theta& theta) {
  if constexpr (Prior::name == "InverseGamma") {
    return 1 / theta;
  } else if constexpr (Prior::name == "NormalGamma") {
    return {theta[0], 1 / theta[1]};
  } else if constexpr (Prior::name == "InverseWishart") {
    return inverse_of(theta);
  } else if constexpr (Prior::name == "NormalWishart") {
    return {theta.mean, inverse_of(theta.covariance)};
  } else if constexpr (requires { theta.coefficients, theta.variance; }) {
    return {theta.coefficients, theta.variance};
  } else if constexpr (requires { theta.coefficients; }) {
    return {theta.coefficients, theta.covariance};
  } else if constexpr (requires { theta.covariance; }) {
    return {theta.mean, theta.covariance};
  } else {
    return theta;
  }
}

/// ½ log E[score²], for one parameter. The uniform's bound is a scale, with the prior 1/θ.
template <class Sampling>
double log_root_information(Sampling sampling, double theta) {
  const auto here = sampling(theta);
  if constexpr (decltype(here)::name == "Uniform") {
    return -std::log(theta);
  } else {
    const double step = 1e-5 * std::abs(theta);
    const auto above = sampling(theta + step);
    const auto below = sampling(theta - step);
    const auto square = [&](auto x) {
      return std::pow((above.log_pdf(x) - below.log_pdf(x)) / (2 * step), 2);
    };
    double information = 0;
    if constexpr (DiscreteDistribution<std::remove_const_t<decltype(here)>>) {
      for (std::int64_t k = 0; k == 0 || here.sf(k - 1) > 1e-14; ++k) {
        information += here.pdf(k) * square(k);
      }
    } else {
      information = integrate_unit([&](double u) { return square(here.quantile(u)); });
    }
    return std::log(information) / 2;
  }
}

/// The textbooks' forms, for several parameters.
template <class Prior, class L, class Theta>
double log_jeffreys(const Prior& /*prior*/, const L& /*likelihood*/, const Theta& theta) {
  if constexpr (std::same_as<Theta, std::array<double, 2>>) {
    return -std::log(theta[1]);
  } else if constexpr (requires { theta.coefficients, theta.variance; }) {
    return -std::log(theta.variance);
  } else if constexpr (requires { theta.covariance; }) {
    return log_jeffreys_matrix(theta.covariance);
  } else if constexpr (Prior::name.ends_with("Wishart")) {
    return log_jeffreys_matrix(theta);
  } else if constexpr (Prior::name.starts_with("Dirichlet")) {
    // A negative multinomial has r/θ₀ trials on average, for each of K − 1 parameters.
    const double trials = L::name == "NegativeMultinomial" ? 1 / theta(0, 0) : 1;
    return (static_cast<double>(theta.size() - 1) * std::log(trials) - theta.array().log().sum()) /
           2;
  } else {
    return 0;  // a location
  }
}

}  // namespace laws
