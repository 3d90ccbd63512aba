#include <list>
#include <vector>

#include <conjugate/conjugate.hpp>

#include "instruction_sets.hpp"
#include "support/checks.hpp"

using namespace vector_checks;

TEST_CASE("Each instruction set gives the scalar density") {
  CHECK(check_densities() == std::string{});
}

TEST_CASE("Batch densities keep their digits over the whole range") {
  std::mt19937_64 rng{4};
  const auto check = [&](const auto& d) {
    CAPTURE(d);
    std::vector<double> points(64);
    std::vector<double> out(points.size());
    sample(d, rng, points);
    points[0] = std::floor(3 * points[1]) + 16;
    points[2] /= 1000;
    log_pdf(d, points, out);
    for (std::size_t i = 0; i < points.size(); ++i) {
      CAPTURE(points[i], out[i]);
      REQUIRE(agree(out[i], d.log_pdf(points[i])));
    }
  };
  const auto draw = [&] { return std::pow(10, -3 + 15 * Beta{1, 1}.sample(rng)); };
  for (int round = 0; round < 300; ++round) {
    const double a = draw();
    const double b = draw();
    const double trials = std::ceil(draw());
    check(Beta{a, b});
    check(Gamma{a, Rate{b}});
    check(InverseGamma{a, Scale{b}});
    check(StudentT{a, 0, Scale{b}});
    check(Lomax{a, Scale{b}});
    check(Poisson{a});
    check(Binomial{trials, a / (a + b)});
    check(GammaPoisson{a, Rate{b}});
    check(BetaBinomial{trials, a, b});
  }
}

TEST_CASE("Each instruction set gives the same draws") {
  CHECK(check_all_draws() == std::string{});
}

TEST_CASE("Batch densities take any ranges, even the same one twice") {
  const Gamma d{3, Rate{2}};
  const Eigen::VectorXd points = Eigen::VectorXd::LinSpaced(3000, 0, 9);
  Eigen::VectorXd out(3000);
  log_pdf(d, points, out);
  CHECK_THAT(out[1000], log_close_to(std::log(4 * points[1000] * points[1000]) - 2 * points[1000]));

  Eigen::VectorXd in_place = points;
  log_pdf(d, in_place, in_place);
  CHECK(in_place == out);
  std::vector<float> narrow(3000);
  log_pdf(d, std::list(points.begin(), points.end()), narrow);
  CHECK(narrow.back() == static_cast<float>(out[2999]));
  CHECK_THAT(log_likelihood(d, points.tail(2999)), close_to(out.tail(2999).sum()));
  CHECK(log_likelihood(d, points) == -inf);

  CHECK_THROWS_AS(log_pdf(d, points, out.head(5)), std::invalid_argument);
  Eigen::VectorXd spoilt = points;
  spoilt[2999] = not_a_number;
  CHECK_THROWS_WITH(log_pdf(Normal{0, Variance{1}}, spoilt, out), says("point 2999 is nan"));
  CHECK(in_place == out);
}

TEST_CASE("A change-point filter has one evidence on every instruction set") {
  CHECK(vector_checks::check_all_runs().empty());
}
