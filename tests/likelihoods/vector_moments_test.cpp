// A group's moments must give what its rows do.

#include <cmath>
#include <stdexcept>
#include <vector>

#include <conjugate/conjugate.hpp>

#include "support/checks.hpp"

using namespace conjugate;

namespace {

Eigen::MatrixXd grouped_rows() {
  return Eigen::MatrixXd{{1, 7, 2}, {2, 3, 5}, {4, 1, 4}, {0, 2, -1},
                         {9, 5, 8}, {3, 3, 6}, {5, 8, 1}};
}

VectorMoments<> moments_of_rows(const Eigen::MatrixXd& rows) {
  const Eigen::MatrixXd centred = rows.rowwise() - rows.colwise().mean();
  const Eigen::MatrixXd scatter = centred.transpose().lazyProduct(centred);
  return {rows.rows(), rows.colwise().mean(),
          SampleCovariance{Eigen::MatrixXd{scatter / static_cast<double>(rows.rows() - 1)}}};
}

}  // namespace

TEST_CASE("Vector moments stand for their rows") {
  const Eigen::MatrixXd rows = grouped_rows();
  const VectorMoments group = moments_of_rows(rows);
  const Eigen::MatrixXd unit = Eigen::MatrixXd::Identity(3, 3);
  const Eigen::VectorXd ones = Eigen::VectorXd::Ones(3);
  const NormalInverseWishart prior{ones, 2, InverseWishart{5, Scale{unit}}};
  const auto expected = update(prior, rows);
  CHECK(update(prior, group).scale().isApprox(expected.scale(), 1e-13));
  CHECK(update(prior, group).location().isApprox(expected.location(), 1e-13));
  CHECK_THAT(log_evidence(prior, group), close_to(log_evidence(prior, rows)));

  const likelihood::MultivariateNormalKnownMean centred{ones};
  CHECK_THAT(log_evidence(prior.covariance_marginal(), centred, group),
             close_to(log_evidence(prior.covariance_marginal(), centred, rows)));

  Model model{prior, likelihood::MultivariateNormal{}};
  model.observe(rows);
  model.observe(group);
  CHECK(model.summary().count() == 14);
  model.forget(group);
  CHECK_THAT(model.log_evidence(), close_to(log_evidence(prior, rows), 1e-10));

  ModelArray array{prior, likelihood::MultivariateNormal{}, 2};
  array.observe(1, group);
  CHECK(array.count(1) == 7);
  CHECK_THAT(array.log_evidence(1), close_to(log_evidence(prior, rows), 1e-10));
  CHECK_THROWS_AS(array.observe(1, group.with_intercept()), std::invalid_argument);
}

TEST_CASE("Vector moments are a regression's predictors and then its outcome") {
  const Eigen::MatrixXd rows = grouped_rows();
  Eigen::MatrixXd x = Eigen::MatrixXd::Ones(7, 3);
  x.rightCols(2) = rows.leftCols(2);
  const auto fit = [](const auto& data) { return update(Jeffreys{}, likelihood::Linear{}, data); };
  const auto expected = fit(RegressionData{x, Eigen::VectorXd{rows.col(2)}});
  const auto actual = fit(moments_of_rows(rows).with_intercept());
  CHECK(actual.location().isApprox(expected.location(), 1e-12));
  CHECK_THAT(actual.scale(), close_to(expected.scale()));
  CHECK(actual.shape() == expected.shape());

  Eigen::MatrixXd collinear = rows;
  collinear.col(1) = rows.col(0) / 3;
  CHECK(refuses([&] { return fit(moments_of_rows(collinear).with_intercept()); }));
  CHECK_THROWS_AS(fit(moments_of_rows(rows).with_outcomes(2)), std::invalid_argument);
}

TEST_CASE("Vector moments are checked") {
  const auto group = [](double count, const Eigen::MatrixXd& covariance) {
    return VectorMoments{count, std::vector{1.0, 2.0}, SampleCovariance{covariance}};
  };
  const Eigen::MatrixXd unknown = Eigen::MatrixXd::Constant(2, 2, not_a_number);
  CHECK(group(1, unknown).sample_covariance().isZero());
  CHECK_THROWS_WITH(group(2, unknown), says("finite"));
  CHECK_THROWS_WITH(group(5, Eigen::MatrixXd{{1, 2}, {2, 1}}), says("semidefinite"));
  CHECK_THROWS_WITH(group(5, Eigen::MatrixXd{{0, 1}, {1, 1}}), says("semidefinite"));
  CHECK_THROWS_WITH(group(5, Eigen::MatrixXd{{1, 0.5}, {0, 1}}), says("symmetric"));
  CHECK_THROWS_WITH(group(2.5, Eigen::MatrixXd::Identity(2, 2)), says("count"));
  CHECK_THROWS_AS(group(5, Eigen::MatrixXd::Identity(3, 3)), std::invalid_argument);
}
