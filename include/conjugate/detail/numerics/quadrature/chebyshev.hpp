/// \file
/// Polynomial interpolation at the Chebyshev points of an interval
/// (Trefethen, Approximation Theory and Approximation Practice, chapters 3 and 19).
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <numbers>

#include <conjugate/detail/support/floating_point.hpp>

namespace conjugate::detail {

/// Σ cₖ Tₖ(1 − 2u), for u from 0 to 1.
template <std::floating_point Real>
class Chebyshev {
 public:
  static constexpr std::size_t degree = 16;
  using Values = std::array<Real, degree + 1>;

  /// f at the points of the interval, from `from` to `to`.
  template <std::invocable<Real> Function>
  static Values sample(const Function& f, Real from, Real to) {
    Values values{};
    for (std::size_t j = 0; j <= degree; ++j) {
      values[j] = f(std::lerp(from, to, (1 - cosine(j)) / 2));
    }
    return values;
  }

  Chebyshev() = default;

  explicit Chebyshev(const Values& values) noexcept {
    for (std::size_t k = 0; k <= degree; ++k) {
      coefficients_[k] = coefficient(values, k);
    }
  }

  /// The size of the last two coefficients, which estimates the error of interpolation.
  static Real error(const Values& values) noexcept {
    return magnitude(coefficient(values, degree - 1)) + magnitude(coefficient(values, degree));
  }

  /// By Clenshaw's recurrence.
  [[nodiscard]] Real operator()(Real u) const noexcept {
    const Real x = 1 - 2 * u;
    Real last = 0;
    Real before = 0;
    for (std::size_t k = coefficients_.size() - 1; k > 0; --k) {
      const Real next = coefficients_[k] - before + 2 * x * last;
      before = last;
      last = next;
    }
    return coefficients_[0] + x * last - before;
  }

  /// The same at several points, whose recurrences run side by side.
  template <std::size_t N>
  [[nodiscard]] std::array<Real, N> operator()(std::array<Real, N> u) const noexcept {
    std::array<Real, N> last{};
    std::array<Real, N> before{};
    for (Real& x : u) {
      x = 2 - 4 * x;
    }
    before.fill(coefficients_.back());
    for (std::size_t k = degree; k > 0; k -= 2) {
      for (std::size_t i = 0; i < N; ++i) {
        last[i] = coefficients_[k] - last[i] + u[i] * before[i];
        before[i] = coefficients_[k - 1] - before[i] + u[i] * last[i];
      }
    }
    for (std::size_t i = 0; i < N; ++i) {
      u[i] = coefficients_[0] - last[i] + u[i] / 2 * before[i];
    }
    return u;
  }

  /// The weights of the values in the interpolant's derivative in u, at point i.
  static const Values& derivative_weights(std::size_t i) noexcept {
    using Matrix = std::array<Values, degree + 1>;
    static const Matrix matrix = []() -> Matrix {
      const auto weight = [](std::size_t j) -> Real {
        return (j % 2 == 0 ? 1 : -1) * (j % degree == 0 ? Real{0.5} : 1);
      };
      Matrix rows{};
      for (std::size_t j = 0; j <= degree; ++j) {
        for (std::size_t k = 0; k <= degree; ++k) {
          const Real entry = j == k ? 0 : 2 * weight(k) / weight(j) / (cosine(k) - cosine(j));
          rows[j][k] += entry;
          rows[j][j] -= entry;
        }
      }
      return rows;
    }();
    return matrix[i];
  }

  /// That derivative.
  static Real slope(const Values& values, std::size_t i) noexcept {
    const Values& weights = derivative_weights(i);
    Real sum = 0;
    for (std::size_t k = 0; k <= degree; ++k) {
      sum += weights[k] * (values[k] - values[i]);
    }
    return sum;
  }

  /// The integral from 0 to u of an interpolant, by 2 ∫ Tₖ = Tₖ₊₁/(k + 1) − Tₖ₋₁/(k − 1).
  [[nodiscard]] Chebyshev antiderivative() const noexcept {
    Chebyshev result;
    for (std::size_t k = 1; k <= degree + 1; ++k) {
      const Real below = k == 1 ? 2 * coefficients_[0] : coefficients_[k - 1];
      const Real above = k < degree ? coefficients_[k + 1] : 0;
      result.coefficients_[k] = (above - below) / static_cast<Real>(4 * k);
      result.coefficients_[0] -= result.coefficients_[k];
    }
    return result;
  }

 private:
  /// cos(πj/degree).
  static Real cosine(std::size_t j) noexcept {
    using Table = std::array<Real, 2 * degree>;
    static const Table table = []() -> Table {
      Table cosines{};
      for (std::size_t i = 0; i < cosines.size(); ++i) {
        cosines[i] = std::cos(std::numbers::pi_v<Real> * static_cast<Real>(i) / degree);
      }
      return cosines;
    }();
    return table[j % table.size()];
  }

  static Real coefficient(const Values& values, std::size_t k) noexcept {
    Real sum = (values.front() + values.back() * cosine(degree * k)) / 2;
    for (std::size_t j = 1; j < degree; ++j) {
      sum += values[j] * cosine(j * k);
    }
    return sum / (k % degree == 0 ? degree : degree / 2);
  }

  std::array<Real, degree + 2> coefficients_{};  // the last is for an antiderivative
};

}  // namespace conjugate::detail
