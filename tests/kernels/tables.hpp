/// \file
/// Matrices and comparisons that the tests of vector models share.
#pragma once

#include <random>

#include <conjugate/conjugate.hpp>

#include "support/checks.hpp"

inline Eigen::MatrixXd spread() { return Eigen::MatrixXd{{4, 1, -1}, {1, 2, 0.5}, {-1, 0.5, 3}}; }

/// Seeded standard normal entries.
inline Eigen::MatrixXd noise_table(Eigen::Index rows, Eigen::Index columns, unsigned seed = 1) {
  std::mt19937_64 rng{seed};
  Eigen::MatrixXd table(rows, columns);
  conjugate::sample(conjugate::Normal{0, conjugate::Variance{1}}, rng,
                    std::span{table.data(), static_cast<std::size_t>(table.size())});
  return table;
}

/// The greatest difference, relative to the greatest entry.
inline double distance(const Eigen::MatrixXd& actual, const Eigen::MatrixXd& expected) {
  REQUIRE(actual.rows() == expected.rows());
  REQUIRE(actual.cols() == expected.cols());
  return (actual - expected).cwiseAbs().maxCoeff<Eigen::PropagateNaN>() /
         expected.cwiseAbs().maxCoeff();
}
