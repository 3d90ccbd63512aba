// Unless a closed form is given, the values are from SciPy's quadrature.

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>
#include <stdexcept>
#include <vector>

#include <conjugate/distributions/derived/linear_combination.hpp>
#include <conjugate/scalar.hpp>

#include "support/checks.hpp"

using namespace conjugate;

TEST_CASE("A lift has its chances, its interval and its risk") {
  const Beta a{121, 881};
  const Beta b{143, 859};
  const auto gain = lift(b, a);
  CHECK_THAT(gain.cdf(0.05), close_to(0.15121474531682752, 1e-11));
  CHECK_THAT(gain.quantile(0.15121474531682752), close_to(0.05, 1e-10));
  CHECK_THAT(prob_greater(gain, 0), close_to(prob_greater(b, a)));
  CHECK_THAT(expected_loss(gain, 0.0), close_to(0.003557427844673735, 1e-11));
  CHECK_THAT(gain.mean(), close_to(143.0 / 1002 * 1001 / 120 - 1, 1e-11));
  CHECK_THAT(expected_loss(0, gain) - expected_loss(gain, 0), close_to(gain.mean(), 1e-11));
  CHECK_THAT(expected_loss(lift(Beta{143.0F, 859.0F}, Beta{121.0F, 881.0F}), 0),
             close_to(0.003557427844673735, 1e-6));
}

TEST_CASE("A control may have no conversions, or be negative or near 0") {
  const auto first_sales = lift(Beta{3, 998}, Beta{1, 1000});
  CHECK_THAT(expected_loss(first_sales, 0), close_to(0.04545041420288318, 1e-10));
  CHECK(expected_loss(0, first_sales) == inf);

  const auto wild = lift(StudentT{30, 1.5, Scale{0.5}}, StudentT{20, 0.2, Scale{0.5}});
  CHECK_THAT(wild.cdf(1), close_to(0.5161170418188865, 1e-10));
  CHECK(expected_loss(wild, 0) == inf);
  CHECK_THROWS_WITH(wild.mean(), says("either sign"));

  const auto mean = [](double location) { return StudentT{500, location, Scale{0.2}}; };
  const auto above = lift(mean(9.9), mean(10));
  const auto below = lift(mean(-9.9), mean(-10));
  CHECK_THAT(below.quantile(0.1), close_to(above.quantile(0.1), 1e-11));
  CHECK_THAT(expected_loss(below, 0), close_to(expected_loss(above, 0), 1e-11));
  CHECK_THAT(expected_loss(above, 0),
             close_to(integrate_unit([&](double u) { return above.cdf(-u / 2) / 2; }), 1e-10));
}

TEST_CASE("A number may stand on either side") {
  const Beta rising{2, 1};  // its cdf is x²
  CHECK_THAT(prob_greater(rising, 0.3), close_to(0.91));
  CHECK_THAT(prob_greater(0.3, rising), close_to(0.09));
  CHECK_THAT(expected_loss(rising, 0.3), close_to(0.009));
  CHECK_THAT(expected_loss(0.3, rising), close_to(2.0 / 3 - 0.3 + 0.009));
  CHECK_THAT(expected_loss(rising, 0.3, Better::less), close_to(2.0 / 3 - 0.3 + 0.009));
  CHECK_THAT(expected_loss(rising, 5), close_to(5 - 2.0 / 3));
  CHECK(expected_loss(rising, -1) == 0);
  CHECK_THAT(expected_loss(Beta{0.5, 0.5}, 0.5), close_to(std::numbers::inv_pi / 2));
  CHECK_THAT(difference(1, rising).sf(0.5), close_to(0.25));
  CHECK_THAT(difference(rising, 1).quantile(0.25), close_to(-0.5));
  CHECK_THAT(product(-2, rising).pdf(-1), close_to(0.5));
  CHECK_THAT(lift(rising, 0.4).cdf(0.25), close_to(0.25));
  CHECK_THAT(lift(1, rising).quantile(0.75), close_to(1));
  CHECK_THAT(quotient(3, rising).mean(), close_to(6));

  const StudentT cauchy{1, 0, Scale{1}};  // which is its own reciprocal
  for (const double z : {-1e9, -2.0, 0.0, 0.1, 1e3}) {
    CHECK_THAT(quotient(1, cauchy).cdf(z), close_to(cauchy.cdf(z), 1e-10));
  }
  CHECK_THAT(quotient(1, cauchy).quantile(0.25), close_to(-1));
  CHECK(expected_loss(cauchy, 0) == inf);
  CHECK_THROWS_WITH(prob_greater(rising, not_a_number), says("prob_greater"));
  CHECK_THROWS_WITH(lift(rising, 0), says("must not be 0"));
}

TEST_CASE("Several arms have their losses, whichever way is better") {
  const std::vector arms{Beta{81, 1421}, Beta{81, 1121}, Beta{51, 951}};
  const std::vector<double> losses = expected_losses(arms);
  CHECK_THAT(losses[0], close_to(0.0139230993468, 1e-10));
  CHECK_THAT(losses[1], close_to(0.000463508030927, 1e-10));
  CHECK_THAT(losses[2], close_to(0.0169529916261, 1e-10));

  const std::vector mirrored{Beta{1421, 81}, Beta{1121, 81}, Beta{951, 51}};
  CHECK_THAT(expected_losses(mirrored, Better::less)[1], close_to(losses[1], 1e-10));
  CHECK_THAT(prob_best(mirrored, Better::less)[2], close_to(prob_best(arms)[2], 1e-10));

  // The greatest of Beta(aᵢ, 1) is Beta(Σ aᵢ, 1). These take the general rule.
  CHECK_THAT(expected_losses({Beta{0.01, 1}, Beta{0.02, 1}, Beta{0.02, 1}})[0],
             close_to(0.05 / 1.05 - 0.01 / 1.01, 1e-10));
  const Beta clear{1500, 8500};
  const Beta second{1000, 9000};
  CHECK_THAT(expected_losses({clear, second, Beta{100, 9900}})[0],
             close_to(expected_loss(clear, second), 1e-10));
  CHECK(expected_losses({clear}) == std::vector{0.0});
  CHECK(refuses([] { return expected_losses(std::vector<Beta<>>{}); }));
}

TEST_CASE("Very many arms may be equal, or hopeless") {
  std::vector arms(20'000, Beta{1, 1});
  for (int i = 1; i <= 2000; ++i) {
    arms.emplace_back(i, 1e5);
  }
  for (int i = 1; i <= 100; ++i) {
    arms.emplace_back(4 * i, 1);
  }
  const double total = 20'000 + 4 * 5050;
  const std::vector<double> chances = prob_best(arms);
  CHECK_THAT(chances[0], close_to(1 / total, 1e-10));
  CHECK(chances[21'000] == 0);
  CHECK_THAT(chances.back(), close_to(400 / total, 1e-10));
  CHECK_THAT(expected_losses(arms).back(), close_to(total / (total + 1) - 400.0 / 401, 1e-10));

  std::vector crowd{Beta{1500, 8500}, Beta{1000, 9000}};
  for (int i = 1; i <= 200; ++i) {
    crowd.emplace_back(i, 1e4);
  }
  CHECK_THAT(expected_losses(crowd)[0], close_to(expected_loss(crowd[0], crowd[1]), 1e-10));
}

TEST_CASE("A weighted sum of a Dirichlet has exact tails") {
  const auto lead = linear_combination(Dirichlet{728, 584, 138}, std::vector{1.0, -1.0, 0.0});
  CHECK_THAT(lead.quantile(0.025), close_to(0.0505176551515, 1e-11));
  CHECK_THAT(lead.quantile(0.975), close_to(0.147857369456, 1e-11));
  CHECK_THAT(lead.cdf(0), close_to(Beta{728, 584}.cdf(0.5), 1e-11));
  CHECK_THAT(lead.variance(), close_to((1312.0 / 1450 - std::pow(144.0 / 1450, 2)) / 1451));
  CHECK_THAT(prob_greater(lead, lead), close_to(0.5, 1e-11));

  const auto triangle = linear_combination(Dirichlet{1, 1, 1}, {0, 1, 4}, 1);
  CHECK_THAT(triangle.pdf(2), close_to(0.5));
  CHECK_THAT(expected_loss(4, triangle), close_to(1.0 / 36));
  CHECK_THAT(triangle.sf(4), close_to(1.0 / 12));
  std::mt19937_64 rng{3};
  CHECK(kolmogorov(triangle, repeat(200, [&] { return triangle.sample(rng); })) < kolmogorov_bound);

  std::uniform_real_distribution exponent{-3.0, 9.0};
  for (int round = 0; round < 200; ++round) {
    const double alpha = std::pow(10, exponent(rng));
    const Beta share{alpha, std::pow(10, exponent(rng))};
    const auto same = linear_combination(Dirichlet{alpha / 2, share.beta(), alpha / 2}, {1, 0, 1});
    const double x = std::clamp(share.quantile(std::pow(0.7, 1 + round % 50)), 1e-200, 1 - 1e-15);
    CAPTURE(share, x);
    CHECK_THAT(same.log_cdf(x), log_close_to(share.log_cdf(x), 1e-11));
    CHECK_THAT(same.log_sf(x), log_close_to(share.log_sf(x), 1e-11));
    CHECK_THAT(same.log_pdf(x), log_close_to(share.log_pdf(x), 1e-11));
  }
  CHECK_THROWS_WITH(linear_combination(Dirichlet{1, 2}, {3, 3}), says("all equal"));
  CHECK_THROWS_AS(linear_combination(Dirichlet{1, 2}, {1, 2, 3}), std::invalid_argument);
}

TEST_CASE("A weighted sum of a normal or Student vector counts the correlation") {
  const Eigen::Matrix2d spread{{4, 1.5}, {1.5, 1}};
  const Normal gap =
      linear_combination(MultivariateNormal{Eigen::Vector2d{3, 1}, Covariance{spread}}, {1, -2}, 5);
  CHECK_THAT(gap.mean(), close_to(6));
  CHECK_THAT(gap.variance(), close_to(2));
  const MultivariateStudentT joint{7, Eigen::Vector2d{3, 1}, Scale{spread}};
  CHECK_THAT(linear_combination(joint, {1, -2}).cdf(0),
             close_to(StudentT{7, 1, Scale{std::numbers::sqrt2}}.cdf(0)));
  CHECK_THROWS_WITH(linear_combination(joint, {0, 0}), says("all 0"));
}

TEST_CASE("A split is checked against the plan") {
  const SampleRatioMismatch split = sample_ratio_mismatch({44'700, 45'489}, {1, 1});
  CHECK_THAT(split.p_value, close_to(std::erfc(789 / std::sqrt(2 * 90'189.0))));
  // ∫ θ³(1 − θ) dθ = 1/20.
  CHECK_THAT(sample_ratio_mismatch({3, 1}, {1, 3}).log_bayes_factor,
             close_to(std::log(256.0 / 3 / 20)));
  CHECK(sample_ratio_mismatch({0, 0, 0}, {1, 1, 2}).p_value == 1);
  CHECK_THROWS_AS(sample_ratio_mismatch({5, 5}, {1, 1, 1}), std::invalid_argument);
  CHECK_THROWS_WITH(sample_ratio_mismatch({5, 5}, {1, 0}), says("planned share"));
}

TEST_CASE("A pole that holds too much within one rounding error is not compared") {
  const auto check = [](double shape) {
    const LinearCombination stars = linear_combination(Dirichlet{shape, shape, shape}, {1, 2, 3});
    detail::AnyDistribution<double>{stars, detail::Survey::coarse}.require_resolved("comparison");
  };
  CHECK_NOTHROW(check(0.25));
  CHECK_THROWS_WITH(check(0.1), says("so sharp a pole"));
}
