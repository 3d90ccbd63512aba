// `check_laws` holds every pair's expected log likelihood to the slope of its log evidence. The
// values here are from mpmath, at 40 digits, or from quadrature.

#include <cmath>
#include <numbers>
#include <optional>
#include <stdexcept>
#include <tuple>
#include <vector>

#include <conjugate/conjugate.hpp>

#include "../../examples/variational_mixture.hpp"
#include "support/checks.hpp"
#include "support/data.hpp"

using namespace conjugate;

TEST_CASE("Expected logs keep their digits") {
  CHECK_THAT(Gamma(2.5, Rate{4}).mean_log(), close_to(-0.68313772047464743));
  CHECK_THAT(Gamma(1e12, Rate{1e12}).mean_log(), close_to(-5.0000000000008333e-13));
  CHECK_THAT(InverseGamma(2.5, Scale{4}).mean_log(), close_to(0.68313772047464743));
  CHECK_THAT(Beta(2, 3).mean_log(), close_to(-13.0 / 12));
  CHECK_THAT(Beta(5, 1e-10).mean_log(), close_to(-2.2132295573467584e-11));
  CHECK_THAT(Beta(1e9, 3).mean_log(), close_to(-2.999999997e-9));
  const Eigen::VectorXd logs = Dirichlet{0.5, 2.5, 3}.mean_log();
  CHECK_THAT(logs[0], close_to(-3.669627694453224));
  CHECK_THAT(logs[1], close_to(-1.0029610277865573));
  const Wishart precision{5, Scale{Eigen::Matrix2d{{2, 0.5}, {0.5, 1}}}};
  CHECK_THAT(precision.mean_log_determinant(), close_to(3.0718511247990236));
  CHECK_THAT(precision.inverse().mean_log_determinant(), close_to(-3.0718511247990236));
}

TEST_CASE("The expected log likelihood is the integral of the log density") {
  const auto integral = [](const auto& posterior, auto log_density) {
    return integrate_unit([&](double u) { return log_density(posterior.quantile(u)); });
  };
  const Beta rare{2, 300};
  const auto of_trials = [](double p) { return Binomial{10, p}.log_pdf(9); };
  CHECK_THAT(expected_log_likelihood(rare, likelihood::Binomial{10}, 9),
             close_to(integral(rare, of_trials), 1e-10));
  const InverseGamma life{3, Scale{2}};
  CHECK_THAT(
      expected_log_likelihood(life, likelihood::Exponential{}, 70.0),
      close_to(integral(life, [](double mean) { return -std::log(mean) - 70 / mean; }), 1e-10));
  const Beta common{40, 2};
  CHECK_THAT(expected_log_likelihood(Mixture{std::vector{rare, common}, std::vector{0.25, 0.75}},
                                     likelihood::Binomial{10}, 9),
             close_to(0.25 * integral(rare, of_trials) +
                          0.75 * expected_log_likelihood(common, likelihood::Binomial{10}, 9),
                      1e-10));
  const NormalInverseGamma both{1, 4, InverseGamma{3, Scale{2}}};
  CHECK_THAT(expected_log_likelihood(both, likelihood::Normal{}, 2.5),
             close_to(-2.6166199559354118));
  CHECK(expected_log_likelihood(Pareto{2, Scale{3}}, likelihood::Uniform{}, 3.5) == -inf);
}

TEST_CASE("Huge counts and offsets cost the expected log likelihood no digits") {
  CHECK_THAT(expected_log_likelihood(Gamma{1e13, Rate{10}}, likelihood::Poisson{}, 1e12 + 1e6),
             close_to(-15.284449474502198));
  CHECK_THAT(
      expected_log_likelihood(Beta{3e12, 7e12}, likelihood::Binomial{}, Trials{3e11 + 5e5, 1e12}),
      close_to(-14.59936364711946));
  const auto at = [](double offset) {
    const NormalInverseWishart posterior{Eigen::Vector2d{offset, offset}, 3,
                                         InverseWishart{4, Scale{Eigen::Matrix2d{{2, 1}, {1, 3}}}}};
    const VariationalMixture::Points points =
        Eigen::Array<double, 3, 2>{{1, 2}, {0, -1}, {1, 5}} + offset;
    return expected_log_likelihood(posterior, VariationalMixture::normal, points);
  };
  CHECK_THAT(at(1e8), close_to(at(0)));
}

TEST_CASE("The expected log likelihood of a row sums the cells that are present") {
  const Beta coin{2, 3};
  const Gamma rate{4, Rate{2}};
  const Independent both{coin, rate};
  const likelihood::Independent columns{likelihood::Bernoulli{}, likelihood::Poisson{}};
  using Cells = std::tuple<bool, std::optional<int>>;
  const double heads = -13.0 / 12;
  const double of_count = 2 * rate.mean_log() - 2 - std::numbers::ln2;
  CHECK_THAT(expected_log_likelihood(both, columns, Cells{true, std::nullopt}), close_to(heads));
  CHECK_THAT(expected_log_likelihood(both, columns, Cells{true, 2}), close_to(heads + of_count));
  CHECK_THAT(expected_log_likelihood(both, columns, std::vector<Cells>{{true, 2}, {true, {}}}),
             close_to(2 * heads + of_count));
  CHECK_THAT(expected_log_likelihood(both, likelihood::Hurdle{likelihood::Poisson{}}, 3),
             close_to(heads + of_count));
  CHECK_THROWS_WITH(expected_log_likelihood(both, columns, Cells{true, -1}), says("column 1"));
  CHECK_THROWS_AS(expected_log_likelihood(Dirichlet{1, 1}, likelihood::Categorical{3}, 2),
                  std::invalid_argument);
}

TEST_CASE(
    "A variational mixture of Old Faithful has the bounds and the fixed point of scikit-learn",
    "[data]") {
  const std::vector<double> durations = column("models/faithful.csv", 0);
  const std::vector<double> waits = column("models/faithful.csv", 1);
  VariationalMixture::Points points(std::ssize(waits), 2);
  points << Eigen::VectorXd::Map(durations.data(), points.rows()),
      Eigen::VectorXd::Map(waits.data(), points.rows());
  const NormalInverseWishart prior{Eigen::Vector2d{3.5, 70}, 0.1,
                                   InverseWishart{4, Scale{Eigen::Matrix2d{{1, 0}, {0, 100}}}}};
  Eigen::MatrixXd r(points.rows(), 2);
  r.col(1) = (points.col(1).array() > 70).cast<double>();
  r.col(0) = 1 - r.col(1).array();
  VariationalMixture q = VariationalMixture::fit(prior, points, r);
  CHECK_THAT(q.bound, close_to(-1222.57665539, 1e-10));
  q = VariationalMixture::fit(prior, points, q.responsibilities(points));
  CHECK_THAT(q.bound, close_to(-1183.23344787, 1e-10));
  for (int step = 0; step < 40; ++step) {
    q = VariationalMixture::fit(prior, points, q.responsibilities(points));
  }
  CHECK_THAT(q.bound, close_to(-1163.74051334, 1e-10));
  const Eigen::MatrixXd expected{
      {96.904806315, 2.03888338743, 54.5046216369, 7.994723641, 45.2800584719},
      {175.095193685, 4.29004641106, 79.9724549523, 30.6412325251, 163.171547965}};
  for (Eigen::Index k = 0; const VariationalMixture::Component& component : q.components) {
    CHECK_THAT(q.shares.alpha()[k] - 1, close_to(expected(k, 0), 1e-10));
    for (const Eigen::Index j : {0, 1}) {
      CHECK_THAT(component.location()[j], close_to(expected(k, 1 + j), 1e-10));
      CHECK_THAT(component.scale()(0, j), close_to(expected(k, 3 + j), 1e-10));
    }
    ++k;
  }
}
