/// \file
/// The textbook's recursions for a dynamic linear model, on whole matrices in `long double`.
#pragma once

#include <cmath>
#include <cstddef>
#include <numbers>
#include <optional>
#include <utility>
#include <vector>

#include <Eigen/Core>
#include <boost/math/special_functions/gamma.hpp>

struct DenseDynamics {
  using Matrix = Eigen::Matrix<long double, Eigen::Dynamic, Eigen::Dynamic>;

  Matrix g;
  Matrix inflation;  // 1/δ − 1 within each block
  Matrix known;      // in units of the variance
  Matrix m;
  Matrix c;  // likewise
  long double n = 2;
  long double s = 1;
  long double beta = 1;
  long double log_evidence = 0;
  std::vector<Matrix> means{};
  std::vector<Matrix> covariances{};

  static Matrix times(const Matrix& a, const Matrix& b) { return a.lazyProduct(b); }
  static Matrix sandwich(const Matrix& a, const Matrix& b) {
    return times(times(a, b), a.transpose());
  }

  static Matrix inverse(Matrix a) {
    Matrix result = Matrix::Identity(a.rows(), a.rows());
    for (Eigen::Index j = 0; j < a.rows(); ++j) {
      Matrix step = Matrix::Identity(a.rows(), a.rows());
      for (Eigen::Index i = 0; i < a.rows(); ++i) {
        step(i, j) = (i == j ? 1 : -a(i, j)) / a(j, j);
      }
      a = times(step, a);
      result = times(step, result);
    }
    return result;
  }

  [[nodiscard]] Matrix noise(const Matrix& now) const {
    return sandwich(g, now).cwiseProduct(inflation) + known;
  }

  void step(const Matrix& f, std::optional<double> y) {
    m = times(g, m);
    c = sandwich(g, c) + noise(c);
    n *= beta;
    if (y) {
      const long double q = sandwich(f.transpose(), c)(0, 0) + 1;
      const long double e = *y - times(f.transpose(), m)(0, 0);
      log_evidence += boost::math::lgamma((n + 1) / 2) - boost::math::lgamma(n / 2) -
                      std::log(n * s * q * std::numbers::pi_v<long double>) / 2 -
                      (n + 1) / 2 * std::log1p(e * e / (n * s * q));
      const Matrix gain = times(c, f) / q;
      m += gain * e;
      c -= times(gain, gain.transpose()) * q;
      s = (n * s + e * e / q) / (n + 1);
      n += 1;
    }
    means.push_back(m);
    covariances.push_back(c);
  }

  /// The location and the scale.
  [[nodiscard]] std::pair<double, double> forecast(int steps, const Matrix& f) const {
    Matrix a = m;
    Matrix r = c;
    for (int k = 0; k < steps; ++k) {
      a = times(g, a);
      r = sandwich(g, r) + noise(c);
    }
    return {times(f.transpose(), a)(0, 0), std::sqrt(s * (sandwich(f.transpose(), r)(0, 0) + 1))};
  }

  /// Replaces the filtered moments by the smoothed.
  void smooth() {
    for (std::size_t t = means.size() - 1; t-- > 0;) {
      const Matrix r = sandwich(g, covariances[t]) + noise(covariances[t]);
      const Matrix b = times(times(covariances[t], g.transpose()), inverse(r));
      means[t] += times(b, means[t + 1] - times(g, means[t]));
      covariances[t] += sandwich(b, covariances[t + 1] - r);
    }
  }
};
