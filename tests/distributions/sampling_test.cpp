#include <array>
#include <cmath>
#include <random>
#include <vector>

#include <conjugate/conjugate.hpp>

#include "support/checks.hpp"

using namespace conjugate;

namespace {

constexpr int draws = 20'000;

/// Draws singly and in a batch.
template <class D>
void check_fit(const D& d) {
  CAPTURE(d);
  std::mt19937_64 rng{11};
  std::vector<double> values = repeat(draws, [&] { return d.sample(rng); });
  CHECK(kolmogorov(d, values) < kolmogorov_bound);
  sample(d, rng, values);
  CHECK(kolmogorov(d, values) < kolmogorov_bound);
}

/// The cdf of log X. Where X underflows it is the power distribution that joins it, with exponent
/// `shape`.
template <class D>
double fit_of_logs(const D& d, double shape, std::vector<double> logs) {
  const auto cdf = [&](double t) {
    if (t < -600) {
      return std::exp(d.log_cdf(std::exp(-600.0)) + shape * (t + 600));
    }
    return d.cdf(std::exp(t));
  };
  return kolmogorov(std::move(logs), cdf, cdf);
}

}  // namespace

TEST_CASE("Draws fit their distributions over the whole range of shapes", "[long]") {
  const double shape = GENERATE(0.05, 0.7, 1.0, 1.3, 30.0, 1e6, 1e12);
  check_fit(Gamma{shape, Rate{3}});
  check_fit(InverseGamma{shape, Scale{3}});
  check_fit(Beta{shape, 2.5});
  check_fit(Beta{shape, 3 * shape + 1});
  check_fit(StudentT{shape, 1, Scale{2}});
  check_fit(Lomax{shape, Scale{2}});
  check_fit(Poisson{shape});
  check_fit(Binomial{std::ceil(3 * shape), 0.3});
  check_fit(GammaPoisson{shape, Rate{0.4}});
  check_fit(BetaBinomial{50, shape, 2 * shape});
}

TEST_CASE("Draws fit the distributions that have no shape") {
  check_fit(Normal{1, Variance{2}});
  check_fit(Exponential{Rate{2}});
  check_fit(Bernoulli{0.3});
  check_fit(Binomial{1e12, 1e-11});
  check_fit(Categorical{std::vector{0.2, 0.0, 0.5, 0.3}});
}

TEST_CASE("Tiny shapes are right in log space", "[long]") {
  const double shape = GENERATE(1e-5, 1e-3, 0.3);
  std::mt19937_64 rng{2};
  const Gamma gamma{shape, Rate{2}};
  CHECK(fit_of_logs(gamma, shape, repeat(draws, [&] { return gamma.sample_log(rng); })) <
        kolmogorov_bound);
  const Beta beta{shape, 2};
  CHECK(fit_of_logs(beta, shape, repeat(draws, [&] { return beta.sample_log(rng)[0]; })) <
        kolmogorov_bound);
  CHECK(fit_of_logs(beta, shape, repeat(draws, [&] { return Beta{2, shape}.sample_log(rng)[1]; })) <
        kolmogorov_bound);
  const Dirichlet shares{shape, shape, 2 - shape};
  CHECK(fit_of_logs(beta, shape, repeat(draws, [&] { return shares.sample_log(rng)[1]; })) <
        kolmogorov_bound);
}

TEST_CASE("Draws survive when every Gamma underflows") {
  std::mt19937_64 rng{3};
  const Bernoulli half{0.5};
  std::vector<double> values(draws);
  sample(Beta{0.002, 0.002}, rng, values);
  for (auto shares : {values, repeat(draws, [&] { return Beta{0.002, 0.002}.sample(rng); })}) {
    std::ranges::transform(shares, shares.begin(), [](double x) { return std::round(x); });
    CHECK(kolmogorov(half, shares) < kolmogorov_bound);
  }
  const Dirichlet sparse{std::vector(4, 1e-4)};
  for (int i = 0; i < 1000; ++i) {
    REQUIRE_THAT(sparse.sample(rng).sum(), close_to(1));
  }
}

TEST_CASE("A category can be drawn from log weights") {
  std::mt19937_64 rng{4};
  const std::vector logs{-5000.0, -inf, -5000 + std::log(3)};
  CHECK(kolmogorov(Categorical{std::vector{0.25, 0.0, 0.75}}, repeat(draws, [&] {
                     return sample_from_log_weights(logs, rng);
                   })) < kolmogorov_bound);
  CHECK_THROWS_AS(sample_from_log_weights(std::vector{-inf}, rng), std::domain_error);
}

TEMPLATE_TEST_CASE("Any standard generator serves", "", std::minstd_rand, std::mt19937,
                   std::ranlux24_base) {
  TestType rng{1};
  const Gamma d{2, Rate{1}};
  CHECK(kolmogorov(d, repeat(draws, [&] { return d.sample(rng); })) < kolmogorov_bound);
}

TEST_CASE("sample_each draws each from its own distribution") {
  std::mt19937_64 rng{5};
  std::vector<Beta<>> arms;
  for (int i = 0; i < draws + 3; ++i) {
    arms.emplace_back(0.3 + i % 7, std::pow(1.5, i % 31));
  }
  Eigen::VectorXd values(draws + 3);
  sample_each(arms, rng, values);
  std::vector<double> levels;
  for (const Beta<>& arm : arms) {
    levels.push_back(arm.cdf(values[std::ssize(levels)]));
  }
  CHECK(kolmogorov(Beta{1, 1}, levels) < kolmogorov_bound);
  CHECK_THROWS_AS(sample_each(arms, rng, values.head(5)), std::invalid_argument);
}
