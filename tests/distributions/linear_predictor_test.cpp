// Predictions whose terms cancel. The expected values are from mpmath, at 80 digits.

#include <conjugate/conjugate.hpp>

#include "support/checks.hpp"

using namespace conjugate;

namespace {

/// Rows (1, t) or (1, t, t + 5) for times t in milliseconds, and a prior covariance of vI.
struct Timestamps {
  Eigen::MatrixXd x;
  Eigen::VectorXd y = Eigen::VectorXd::Zero(300);
  Eigen::VectorXd first_row;
  Eigen::VectorXd zero;
  Covariance<Eigen::MatrixXd> covariance;

  Timestamps(int columns, double v)
      : x{Eigen::MatrixXd::Zero(300, columns)},
        zero{Eigen::VectorXd::Zero(columns)},
        covariance{v * Eigen::MatrixXd::Identity(columns, columns)} {
    for (int i = 0; i < 300; ++i) {
      const double t = 1.7e12 + 1000.0 * i;
      x.row(i) = Eigen::RowVector3d{1, t, t + 5}.head(columns);
      y[i] = 3 + 0.01 * i + 0.1 * (i % 7 - 3);
    }
    first_row = x.row(0);
  }

  [[nodiscard]] MultivariateNormalInverseGamma<> posterior() const {
    return update(MultivariateNormalInverseGamma{zero, covariance, InverseGamma{1, Scale{0.01}}},
                  RegressionData{x, y});
  }
};

}  // namespace

TEST_CASE("A regression on timestamps predicts to six digits or more") {
  const auto check = [](const Timestamps& data, double mean, double line, double outcome) {
    const StudentT at = data.posterior().mean_at(data.first_row);
    CHECK_THAT(at.location(), close_to(mean, 1e-8));
    CHECK_THAT(at.scale(), close_to(line, 1e-8));
    CHECK_THAT(predictive(data.posterior(), likelihood::Linear{data.first_row}).scale(),
               close_to(outcome, 1e-8));
  };
  check({2, 1e8}, 4.49388287749, 0.0513084561577, 0.890065627779);
  check({3, 1}, 4.49399964904, 0.0513044024191, 0.890098192809);

  // A vague prior lets the line cross 0, where only the spread measures its error.
  Timestamps crossing{2, 1e20};
  crossing.y.array() -= crossing.posterior().mean_at(crossing.first_row).location();
  CHECK_THAT(crossing.posterior().mean_at(crossing.first_row).location(), WithinAbs(0, 1e-3));
}

TEST_CASE("A prediction that is lost in the rounding of the coefficients is refused") {
  // The means are 4.493999491, 4.493983884 and 4.492424765; rounding leaves 4.49402, 4.4922 and 4.
  const Timestamps data{3, GENERATE(1e4, 1e6, 1e8)};
  const auto cause = says("nearly collinear");
  const likelihood::Linear line{data.first_row};
  CHECK_THROWS_WITH(data.posterior().mean_at(data.first_row), cause);
  CHECK_THROWS_WITH(predictive(data.posterior(), line), cause);
  CHECK_THROWS_WITH(plug_in(data.posterior(), line), cause);

  const likelihood::LinearKnownVariance known{data.first_row, Variance{0.5}};
  const MultivariateNormal normal{data.zero, data.covariance};
  CHECK_THROWS_WITH(predictive(update(normal, known, RegressionData{data.x, data.y}), known),
                    cause);

  const Eigen::MatrixXd outputs = data.y.replicate(1, 2);
  const MatrixNormalInverseWishart matrix{
      Eigen::MatrixXd::Zero(3, 2), data.covariance,
      InverseWishart{3, Scale{Eigen::MatrixXd::Identity(2, 2)}}};
  CHECK_THROWS_WITH(update(matrix, RegressionData{data.x, outputs}).outcome_at(data.first_row),
                    cause);
}

TEST_CASE("So is a mean near 0 that has six digits neither of its own nor of its spread") {
  // The intercept is −1.7e7, so its rounding is up to 2e-9. The line's scale is about 1e-3.
  Timestamps line{2, 1e24};
  line.y = Eigen::VectorXd::LinSpaced(300, 1e-4, 2.9901);
  CHECK_THROWS_WITH(line.posterior().mean_at(line.first_row), says("the predicted mean"));
  CHECK_THAT(line.posterior().mean_at(line.x.row(299).transpose().eval()).location(),
             close_to(2.9901, 1e-8));
}

TEST_CASE("So is a spread that is lost in the rounding of the covariance") {
  Timestamps data{3, 1e8};
  data.y.setZero();
  CHECK_THROWS_WITH(data.posterior().mean_at(data.first_row), says("x'Vx"));
}
