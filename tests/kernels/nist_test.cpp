// NIST's Statistical Reference Datasets for linear regression.

#include <cmath>
#include <string>
#include <vector>

#include <conjugate/conjugate.hpp>

#include "kernels/tables.hpp"
#include "support/data.hpp"

using namespace conjugate;

namespace {

struct Certified {
  Eigen::MatrixXd x;
  Eigen::VectorXd y;
  std::vector<double> coefficients;
  std::vector<double> errors;
  double residual_squares = 0;
};

Certified certified(const std::string& name) {
  Certified set;
  for (const std::string& line : data_lines("regression/nist_certified.csv")) {
    const std::vector<std::string> cells = split(line, ',');
    if (cells[0] == name && cells[1][0] == 'B') {
      set.coefficients.push_back(std::stod(cells[2]));
      set.errors.push_back(std::stod(cells[3]));
    } else if (cells[0] == name && cells[1] == "residual_ss") {
      set.residual_squares = std::stod(cells[2]);
    }
  }
  const std::vector<std::string> lines = data_lines("regression/" + name + ".csv");
  set.x.resize(std::ssize(lines), std::ssize(set.coefficients));
  set.y.resize(set.x.rows());
  for (Eigen::Index i = 0; i < set.x.rows(); ++i) {
    const std::vector<double> values = numbers(lines[static_cast<std::size_t>(i)]);
    set.y[i] = values[0];
    for (int j = 0; j < set.x.cols(); ++j) {
      const bool own_column = name == "longley" && j > 0;
      set.x(i, j) = own_column ? values[static_cast<std::size_t>(j)]
                               : std::pow(values[1], name == "noint1" ? 1 : j);
    }
  }
  return set;
}

/// Of the worst entry.
double right_digits(const Eigen::VectorXd& actual, const std::vector<double>& expected) {
  const Eigen::Map<const Eigen::VectorXd> exact{expected.data(), std::ssize(expected)};
  return -std::log10(
      (actual - exact).cwiseQuotient(exact).cwiseAbs().maxCoeff<Eigen::PropagateNaN>());
}

}  // namespace

// The digits are those of exact arithmetic on the data as doubles, less a fifth of a digit.
TEST_CASE("NIST's regressions lose no digit to the arithmetic", "[data]") {
  const auto [name, digits] = GENERATE(table<std::string, double>({{"norris", 13.9},
                                                                   {"pontius", 13.3},
                                                                   {"noint1", 14.5},
                                                                   {"longley", 14.4},
                                                                   {"filip", 7.4},
                                                                   {"wampler1", 14.8},
                                                                   {"wampler2", 13.0},
                                                                   {"wampler3", 14.8},
                                                                   {"wampler4", 14.8},
                                                                   {"wampler5", 14.8}}));
  CAPTURE(name);
  const Certified set = certified(name);
  Model rows{Jeffreys{}, likelihood::Linear{}};
  for (Eigen::Index i = 0; i < set.x.rows(); ++i) {
    rows.observe(RegressionData{set.x.row(i), set.y[i]});
  }
  for (const auto& summary :
       {summarize(likelihood::Linear{}, RegressionData{set.x, set.y}), rows.summary()}) {
    CHECK(right_digits(least_squares(summary), set.coefficients) >= digits);
    if (set.residual_squares == 0) {
      CHECK_THROWS_WITH(update(Jeffreys{}, summary), says("fitted exactly"));
      continue;
    }
    const auto fit = update(Jeffreys{}, summary);
    const auto coefficients = fit.coefficient_marginal();
    CHECK(right_digits(coefficients.location(), set.coefficients) >= digits);
    CHECK(right_digits(coefficients.scale().diagonal().cwiseSqrt(), set.errors) >=
          std::min(digits, 13.0));
    CHECK(coefficients.dof() == static_cast<double>(set.x.rows() - set.x.cols()));
    CHECK_THAT(2 * fit.scale(), close_to(set.residual_squares, name == "filip" ? 1e-7 : 1e-12));
  }
}

TEST_CASE("Longley's data under a proper prior agrees with mpmath", "[data]") {
  const Certified set = certified("longley");
  const MultivariateNormalInverseGamma prior{Eigen::VectorXd::Zero(7),
                                             Covariance{1e8 * Eigen::MatrixXd::Identity(7, 7)},
                                             InverseGamma{2, Scale{1e5}}};
  const auto fit = update(prior, RegressionData{set.x, set.y});
  CHECK(right_digits(fit.location(),
                     {-3208534.5461375, 9.7123518987517, -0.027416868674766, -1.894715647496,
                      -0.99701667752931, -0.079645659876607, 1689.1763127371}) >= 12);
  CHECK(right_digits(fit.coefficient_marginal().scale().diagonal().cwiseSqrt(),
                     {671755.03282303, 66.628337896247, 0.025623831426814, 0.37316349357599,
                      0.16639581996877, 0.17649967437766, 343.63327999913}) >= 12);
  CHECK(fit.shape() == 10);
  CHECK_THAT(fit.scale(), close_to(574076.77884094));
  CHECK_THAT(log_evidence(prior, RegressionData{set.x, set.y}), close_to(-214.2011836188));
  const Eigen::VectorXd row{{1.0, 116.9, 554894.0, 4007.0, 2827.0, 130081.0, 1962.0}};
  const StudentT next = predictive(fit, likelihood::Linear{row});
  CHECK(next.dof() == 20);
  CHECK_THAT(next.location(), close_to(70780.218634007));
  CHECK_THAT(next.scale(), close_to(310.93445038872, 1e-11));
}
