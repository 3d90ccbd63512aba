/// \file
/// A Gauss–Legendre rule on [0, 1] that also gives the integral from 0 to each node, and to ½.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <numeric>

#include <boost/math/quadrature/gauss.hpp>

#include <conjugate/detail/numerics/boost_policy.hpp>
#include <conjugate/detail/support/floating_point.hpp>

namespace conjugate::detail {

template <std::floating_point Real>
struct RunningIntegral {
  static constexpr std::size_t size = 30;
  using Values = std::array<Real, size>;

  Values nodes{};
  Values weights{};
  std::array<Values, size + 1> weights_up_to{};  // the last is for ½
  std::array<Values, 2> last_terms{};            // the weights of the last two terms of the series

  /// The values fix a series of Legendre polynomials, and (2n + 1) ∫ Pₙ = Pₙ₊₁ − Pₙ₋₁.
  RunningIntegral() {
    using Rule = boost::math::quadrature::gauss<Real, size, BoostPolicy>;
    std::array<std::array<Real, size + 1>, size + 1> legendre{};
    for (std::size_t k = 0; k <= size; ++k) {
      Real x = 0;
      if (k < size) {
        x = k % 2 == 0 ? Rule::abscissa()[k / 2] : -Rule::abscissa()[k / 2];
        nodes[k] = (1 + x) / 2;
        weights[k] = Rule::weights()[k / 2] / 2;
      }
      legendre[k] = {1, x};
      for (unsigned n = 1; n < size; ++n) {
        legendre[k][n + 1] = boost::math::legendre_next(n, x, legendre[k][n], legendre[k][n - 1]);
      }
    }
    for (std::size_t k = 0; k <= size; ++k) {
      for (std::size_t j = 0; j < size; ++j) {
        Real sum = 1 + legendre[k][1];
        for (std::size_t n = 1; n < size; ++n) {
          sum += legendre[j][n] * (legendre[k][n + 1] - legendre[k][n - 1]);
        }
        weights_up_to[k][j] = weights[j] * sum / 2;
      }
    }
    for (std::size_t j = 0; j < size; ++j) {
      last_terms[0][j] = weights[j] * legendre[j][size - 2];
      last_terms[1][j] = weights[j] * legendre[j][size - 1];
    }
  }

  [[nodiscard]] Real whole(const Values& values) const noexcept {
    return std::transform_reduce(values.begin(), values.end(), weights.begin(), Real{0});
  }

  /// An estimate of the error of `whole`, for a positive function. The rule is exact to twice the
  /// degree of the series, so its relative error is about the square of that of the series.
  [[nodiscard]] Real error(const Values& values) const noexcept {
    Real last = 0;
    for (const Values& term : last_terms) {
      last += magnitude(std::transform_reduce(values.begin(), values.end(), term.begin(), Real{0}));
    }
    return last > 0 ? last * std::min(2000 * last / whole(values), Real{10}) : 0;
  }

  [[nodiscard]] Real first_half(const Values& values) const noexcept { return up_to(size, values); }

  /// The integral up to each node.
  [[nodiscard]] Values running(const Values& values) const noexcept {
    Values sums{};
    for (std::size_t k = 0; k < size; ++k) {
      sums[k] = up_to(k, values);
    }
    return sums;
  }

  [[nodiscard]] Real up_to(std::size_t node, const Values& values) const noexcept {
    return std::transform_reduce(values.begin(), values.end(), weights_up_to[node].begin(),
                                 Real{0});
  }
};

}  // namespace conjugate::detail
