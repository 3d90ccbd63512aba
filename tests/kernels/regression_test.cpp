#include <cmath>
#include <random>
#include <stdexcept>
#include <vector>

#include <Eigen/QR>

#include <conjugate/conjugate.hpp>

#include "kernels/tables.hpp"

using namespace conjugate;
using Eigen::MatrixXd;
using Eigen::VectorXd;

namespace {

MultivariateNormalInverseGamma<> unit_prior(Eigen::Index size) {
  return {VectorXd::Zero(size), Covariance{MatrixXd::Identity(size, size)},
          InverseGamma{2, Scale{1}}};
}

void check_student(const StudentT<>& actual, double dof, double location, double scale) {
  CHECK(actual.dof() == dof);
  CHECK_THAT(actual.location(), log_close_to(location));
  CHECK_THAT(actual.scale(), close_to(scale));
}

}  // namespace

TEST_CASE("A direction that was not observed keeps its prior") {
  const auto fit = update(unit_prior(2), RegressionData{VectorXd{{1, 0}}, 1});
  check_student(fit.coefficient_marginal().marginal(0), 5, 0.5, 0.5);
  check_student(fit.coefficient_marginal().marginal(1), 5, 0, std::sqrt(0.5));
}

TEST_CASE("Jeffreys' prior gives the classical intervals") {
  const MatrixXd x{{1, 80}, {1, 85}, {1, 90}, {1, 95}, {1, 100}};
  const std::vector y{1, 3, 2, 5, 4};
  const RegressionData data{x, y};
  const auto fit = update(Jeffreys{}, likelihood::Linear{}, data);
  const VectorXd middle{{1, 90}};
  check_student(predictive(fit, likelihood::Linear{middle}), 3, 3, 1.2);
  check_student(predictive(fit, likelihood::Linear{std::vector{1, 0}}), 3, -11.4,
                6.349803146555017);
  check_student(fit.mean_at(middle), 3, 3, std::sqrt(0.24));

  // The residual squares add up to 3.6.
  CHECK(update(Flat{}, likelihood::Linear{}, data).shape() == 0.5);
  CHECK_THAT(mle(likelihood::Linear{middle}, data).variance(), close_to(0.72));
  CHECK_THAT(mle(likelihood::LinearKnownVariance{middle, Variance{2}}, data).mean(), close_to(3));
  const auto known = update(Jeffreys{}, likelihood::LinearKnownVariance{Variance{2}}, data);
  CHECK(distance(known.covariance(), MatrixXd{{65.2, -0.72}, {-0.72, 0.008}}) < 1e-14);
}

TEST_CASE("A model under an improper prior predicts a row as its posterior does") {
  const MatrixXd x = noise_table(12, 3);
  const VectorXd y = noise_table(12, 1, 2);
  const auto check = [](auto model, const auto& data, const auto& next) {
    CHECK_THROWS_WITH(model.log_predictive(next), says("improper"));
    model.observe(data);
    CHECK_THAT(model.log_predictive(next),
               log_close_to(log_evidence(model.posterior(), model.likelihood(), next)));
  };
  const VectorXd row{{1, 2, 3}};
  check(Model{Jeffreys{}, likelihood::Linear{}}, RegressionData{x, y}, RegressionData{row, 1});
  check(Model{Flat{}, likelihood::Linear{}}, RegressionData{x, y}, RegressionData{row, 1});
  check(Model{Flat{}, likelihood::MultivariateNormalKnownMean{row}}, x, row);
}

TEST_CASE("The evidence is the density of all the outcomes at once") {
  const auto [rows, columns] = GENERATE(table<int, int>({{3, 12}, {20, 3}, {300, 9}}));
  const MatrixXd x = noise_table(rows, columns);
  const VectorXd y = noise_table(rows, 1, 2);
  const MatrixXd joint = MatrixXd::Identity(rows, rows) + x.lazyProduct(x.transpose());
  const VectorXd zero = VectorXd::Zero(rows);
  CHECK_THAT(log_evidence(unit_prior(columns), RegressionData{x, y}),
             log_close_to(MultivariateStudentT{4, zero, Scale{joint / 2}}.log_pdf(y)));
  const MultivariateNormal prior{VectorXd::Zero(columns),
                                 Precision{MatrixXd::Identity(columns, columns) / 3}};
  CHECK_THAT(
      log_evidence(prior, likelihood::LinearKnownVariance{Variance{3}}, RegressionData{x, y}),
      log_close_to(MultivariateNormal{zero, Covariance{3 * joint}}.log_pdf(y)));
}

TEST_CASE("Several outputs are fitted as each would be alone") {
  const MatrixXd x = noise_table(400, 3);
  const MatrixXd y = noise_table(400, 2, 2);
  const auto fit = update(Jeffreys{}, likelihood::MultivariateLinear{}, RegressionData{x, y});
  const MatrixXd coefficients = x.householderQr().solve(y);
  const MatrixXd residuals = y - x.lazyProduct(coefficients);
  CHECK(distance(fit.location(), coefficients) < 1e-13);
  CHECK(distance(fit.covariance_marginal().scale(), residuals.transpose().lazyProduct(residuals)) <
        1e-13);
  CHECK(fit.covariance_marginal().dof() == 397);
  CHECK(update(Flat{}, likelihood::MultivariateLinear{}, RegressionData{x, y})
            .covariance_marginal()
            .dof() == 394);
  CHECK(distance(least_squares(RegressionData{x, y.col(1)}), coefficients.col(1)) < 1e-13);
}

TEST_CASE("Collinear columns are named") {
  MatrixXd x = noise_table(GENERATE(30, 3000), 4);
  x.col(2) = 0.1 * x.col(0) - 3 * x.col(1);
  const VectorXd y = noise_table(x.rows(), 1, 2);
  CHECK_THROWS_WITH(update(Jeffreys{}, likelihood::Linear{}, RegressionData{x, y}),
                    says("Jeffreys: column 2 (from 0) is collinear"));
  CHECK_THROWS_WITH(least_squares(RegressionData{x, y}), says("column 2"));
  CHECK_THROWS_WITH(
      update(Jeffreys{}, likelihood::Linear{}, RegressionData{x.topRows(4), y.head(4)}),
      says("until there are more than 4"));
  CHECK(update(unit_prior(4), RegressionData{x, y}).location().allFinite());
}

TEST_CASE("A regression forgets row by row, down to its prior") {
  const int rows = GENERATE(5, 40, 600);  // the last comes in as blocks
  MatrixXd x = noise_table(rows, 9);
  x.col(0).setOnes();
  x.col(1).array() += 100;
  const VectorXd y = noise_table(rows, 1, 2);
  const RegressionData probe{x.row(0), 0.5};
  Model model{unit_prior(9), likelihood::Linear{}};
  model.observe(RegressionData{x, y});
  for (int left = rows - 1; left >= 0; --left) {
    model.forget(RegressionData{x.row(left), y[left]});
    if (left < 12) {
      const auto fresh = update(unit_prior(9), RegressionData{x.topRows(left), y.head(left)});
      CHECK_THAT(model.log_predictive(probe), log_close_to(log_evidence(fresh, probe)));
      CHECK_THAT(log_evidence(model.posterior(), probe), log_close_to(log_evidence(fresh, probe)));
    }
  }
  CHECK(model.posterior() == unit_prior(9));
}

TEST_CASE("Decay returns a regression to its prior") {
  Model model{unit_prior(2), likelihood::Linear{}};
  model.observe(RegressionData{VectorXd{{1, 2}}, 3});
  for (int i = 0; i < 3000; ++i) {
    model.decay(0.98);
  }
  CHECK(model.posterior().location().norm() < 1e-20);
  CHECK(model.posterior().variance_marginal() == InverseGamma{2, Scale{1}});
  CHECK(distance(model.posterior().unit_covariance(), MatrixXd::Identity(2, 2)) < 1e-20);
}

TEST_CASE("Bad rows are refused, and change nothing") {
  Model model{unit_prior(3), likelihood::Linear{}};
  MatrixXd x = noise_table(500, 3);
  const VectorXd y = noise_table(500, 1, 2);
  CHECK_THROWS_AS(model.observe(RegressionData{x.leftCols(2), y}), std::invalid_argument);
  model.observe(RegressionData{x.topRows(5), y.head(5)});
  const Model before = model;
  const double forecast = model.log_predictive(RegressionData{x.row(9), 1});

  CHECK_THROWS_WITH(model.observe(RegressionData{x.leftCols(2), y}),
                    says("the number of predictors is 2, but it must be 3"));
  CHECK_THROWS_WITH(model.observe(RegressionData{x, y.head(7)}),
                    says("the number of outcomes is 7, but it must be 500"));
  CHECK_THROWS_WITH(model.observe(RegressionData{x * 1e120, y}), says("limit of 1e200"));
  const MultivariateNormalInverseGamma tiny_units{
      VectorXd{{0, 0, 0}}, Covariance{MatrixXd{1e200 * MatrixXd::Identity(3, 3)}},
      InverseGamma{2, Scale{1}}};
  CHECK_THROWS_WITH(update(tiny_units, RegressionData{x * 1e-100, y}), says("limit of 1e-90"));
  CHECK_THROWS_WITH(model.forget(RegressionData{x.row(9), 100}), says("cannot be removed"));
  CHECK_THROWS_WITH(model.observe(1.5), says("the predictors are not known"));
  CHECK_THROWS_AS(model.log_predictive(RegressionData{VectorXd{{1, 2}}, 1}), std::invalid_argument);
  CHECK_THROWS_AS(predictive(model.posterior(), likelihood::Linear{VectorXd{{1, 2}}}),
                  std::invalid_argument);
  x(321, 1) = not_a_number;
  CHECK_THROWS_WITH(model.observe(RegressionData{x, y}),
                    says("Linear: observation 321: predictor 1 is nan"));
  CHECK_THROWS_AS(model.log_predictive(RegressionData{x.row(321), 1}), std::domain_error);
  CHECK(model == before);
  CHECK(model.log_predictive(RegressionData{x.row(9), 1}) == forecast);
}

TEST_CASE("RegressionData copies lvalues, moves rvalues and keeps views") {
  MatrixXd x = noise_table(6, 2);
  const RegressionData both{x, noise_table(6, 3, 2).col(1)};
  const double* const buffer = x.data();
  const RegressionData view{Eigen::Map<const MatrixXd>{buffer, 6, 2}, both.y()};
  CHECK(view.x().data() == buffer);
  x.setZero();
  const RegressionData moved{std::move(x), both.y()};
  CHECK(moved.x().data() == buffer);
  CHECK(distance(both.x(), noise_table(6, 2)) == 0);
  CHECK(distance(both.y(), noise_table(6, 3, 2).col(1)) == 0);

  const auto from_locals = [] {
    const VectorXd one_predictor{{1, 2, 3}};
    const VectorXd outcomes{{2, 4, 6}};
    return RegressionData{one_predictor, outcomes};
  };
  CHECK_THAT(least_squares(from_locals())[0], close_to(2));
}

TEST_CASE("RegressionData that is kept does not follow its buffer") {
  const auto check = [](auto buffer, auto make) {
    std::vector<decltype(make(buffer, 0.0))> all;
    for (const double x : {1.0, 2.0, 3.0}) {
      buffer.setConstant(x);
      all.push_back(make(buffer, 2 * x));
    }
    buffer.setZero();
    CHECK_THAT(least_squares(all)[0], close_to(2));
  };
  check(VectorXd(1), [](const VectorXd& row, double y) { return RegressionData{row, y}; });
  const auto table = [](const MatrixXd& x, double y) {
    return RegressionData{x, VectorXd::Constant(x.rows(), y)};
  };
  check(MatrixXd(1, 1), table);
  check(MatrixXd(4, 1), table);

  std::vector x{1.0};
  std::vector y{2.0};
  const RegressionData outputs{x, y};
  x[0] = y[0] = 0;
  CHECK((outputs.x()[0] == 1 && outputs.y()[0] == 2));
}

TEST_CASE("Threads, fixed sizes and other real types give the same regression") {
  const MatrixXd x = noise_table(300'000, 2);
  const VectorXd y = x.col(0) + noise_table(x.rows(), 1, 2);
  const auto summary = summarize(likelihood::Linear{}, RegressionData{x, y});
  CHECK(summary == summarize(likelihood::Linear{}, RegressionData{x, y}, Threads{2}));
  CHECK(distance(least_squares(summary), x.householderQr().solve(y)) < 1e-13);

  const MultivariateNormalInverseGamma fixed{Eigen::Vector2f::Zero(),
                                             Covariance{Eigen::Matrix2f::Identity()},
                                             InverseGamma{2.0F, Scale{1}}};
  STATIC_REQUIRE(std::same_as<decltype(fixed), const MultivariateNormalInverseGamma<float, 2>>);
  Model model{fixed, likelihood::Linear{}};
  model.merge(summary);
  CHECK(distance(model.posterior().location().cast<double>(),
                 update(unit_prior(2), summary).location()) < 1e-7);
}
