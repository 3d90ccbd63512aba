// Vectors and regressions, each beside what a programmer would ask of Eigen.

#include <cstddef>
#include <random>
#include <string>
#include <vector>

#include <Eigen/QR>

#include <conjugate/conjugate.hpp>

#include "harness.hpp"

using namespace conjugate;
using Eigen::MatrixXd;
using Eigen::VectorXd;

namespace {

using Doubles = std::vector<double>;
using Table = Eigen::Map<const MatrixXd>;

Draws<double, std::normal_distribution<>> table_of(std::size_t rows, std::size_t columns) {
  return draws<double>(std::normal_distribution{5.0, 2.0}, rows * columns);
}

Table as_table(const Doubles& values, std::size_t columns) {
  return {values.data(), static_cast<Eigen::Index>(values.size() / columns),
          static_cast<Eigen::Index>(columns)};
}

MultivariateNormalInverseGamma<> regression_prior(std::size_t columns) {
  const auto size = static_cast<Eigen::Index>(columns);
  return {VectorXd::Zero(size), Precision{MatrixXd::Identity(size, size)},
          InverseGamma{1, Scale{1}}};
}

void scatter(std::size_t columns, std::size_t rows) {
  const auto size = static_cast<Eigen::Index>(columns);
  const NormalInverseWishart prior{VectorXd::Zero(size), 1,
                                   InverseWishart{size, Scale{MatrixXd::Identity(size, size)}}};
  const auto data = table_of(rows, columns);
  const std::string name = "scatter_" + std::to_string(columns);
  contend(
      name + "/conjugate", data,
      [=](const Doubles& values) -> NormalInverseWishart<> {
        return update(prior, as_table(values, columns));
      },
      columns);
  contend(
      name + "/summary", data,
      [=](const Doubles& values) -> double {
        return summarize(likelihood::MultivariateNormal{}, as_table(values, columns)).count();
      },
      columns);
  contend(
      name + "/rank_update", data,
      [=, centred = MatrixXd{}](const Doubles& values) mutable -> MatrixXd {
        const Table x = as_table(values, columns);
        centred = x.rowwise() - x.colwise().mean().eval();
        MatrixXd sum = MatrixXd::Zero(size, size);
        sum.selfadjointView<Eigen::Lower>().rankUpdate(centred.transpose());
        return sum;
      },
      columns);
}

/// The last column is the outcome.
void regression(const std::string& name, std::size_t columns, std::size_t rows,
                bool with_baseline) {
  const auto size = static_cast<Eigen::Index>(columns);
  const auto data = table_of(rows, columns + 1);
  contend(
      name + "/conjugate", data,
      [=, prior = regression_prior(columns)](
          const Doubles& values) -> MultivariateNormalInverseGamma<> {
        const Table all = as_table(values, columns + 1);
        const Table x{all.data(), all.rows(), size};
        const Eigen::Map<const VectorXd> y{all.col(size).data(), all.rows()};
        return update(prior, RegressionData{x, y});
      },
      columns + 1);
  if (with_baseline) {
    contend(
        name + "/qr", data,
        [=](const Doubles& values) -> VectorXd {
          const Table all = as_table(values, columns + 1);
          return all.leftCols(size).householderQr().solve(all.col(size));
        },
        columns + 1);
  }
}

void single_rows(std::size_t columns) {
  Model model{regression_prior(columns), likelihood::Linear{}};
  const auto earlier = table_of(1000, columns + 1);
  const Table all = as_table(earlier.values(), columns + 1);
  model.observe(RegressionData{all.leftCols(all.cols() - 1), all.col(all.cols() - 1)});
  contend(
      "step_" + std::to_string(columns) + "/conjugate", table_of(1, columns),
      [model](const Doubles& row) mutable -> double {
        model.observe(RegressionData{row, 1.5});
        model.forget(RegressionData{row, 1.5});
        return model.summary().count();
      },
      columns);
  contend(
      "forecast_" + std::to_string(columns) + "/conjugate", table_of(1, columns),
      [model](const Doubles& row) -> double {
        return model.log_predictive(RegressionData{row, 1.5});
      },
      columns);
}

[[maybe_unused]] const bool registered = []() -> bool {
  scatter(8, 10'000);
  scatter(64, 10'000);
  regression("regression_8", 8, 10'000, true);
  regression("regression_50", 50, 10'000, true);
  for (const std::size_t rows : {10'000U, 100'000U, 1'000'000U}) {
    regression("rows_" + std::to_string(rows), 50, rows, false);
  }
  for (const std::size_t columns : {4U, 40U, 400U}) {
    single_rows(columns);
  }
  return true;
}();

}  // namespace
