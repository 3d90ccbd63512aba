// Intervals of dynamic models, on series that their own priors and noises have made.
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <random>
#include <vector>

#include <conjugate/conjugate.hpp>

#include "support/checks.hpp"

using namespace conjugate;

TEST_CASE("The forecasts and smoothed states of a dynamic linear model are calibrated") {
  std::mt19937_64 rng{1};
  const MultivariateNormalInverseGamma prior{Eigen::VectorXd::Zero(3),
                                             Covariance{Eigen::MatrixXd::Identity(3, 3)},
                                             InverseGamma{2, Scale{3}}};
  const auto blocks = dynamic::Trend{StdDev{0.25}} + dynamic::Seasonal{2, StdDev{0.5}};
  const bool is_flat = GENERATE(false, true);
  std::vector<std::vector<double>> levels(3);
  for (int run = 0; run < 400; ++run) {
    auto [theta, variance] = prior.sample(rng);
    const Normal noise{0, Variance{variance}};
    theta[0] += is_flat ? 1e6 : 0;
    std::vector<double> y;
    std::vector<double> slopes;
    for (int t = 0; t < 14; ++t) {
      theta[0] += theta[1] + noise.sample(rng) / 4;
      theta[1] += noise.sample(rng) / 4;
      theta[2] = noise.sample(rng) / 2 - theta[2];
      y.push_back(theta[0] + theta[2] + noise.sample(rng));
      slopes.push_back(theta[1]);
    }
    const std::vector past(y.begin(), y.begin() + 7);
    auto model =
        is_flat ? DynamicLinearModel{Jeffreys{}, blocks} : DynamicLinearModel{prior, blocks};
    levels[0].push_back(smooth(model, past)[1].marginal(1).cdf(slopes[1]));
    model.observe(past);
    levels[1].push_back(model.forecast().cdf(y[7]));
    levels[2].push_back(model.forecast(7).cdf(y[13]));
  }
  for (const std::vector<double>& each : levels) {
    CHECK(kolmogorov(Uniform{0, 1}, each) < kolmogorov_bound);
  }
}

TEST_CASE("The intervals of a dynamic Poisson rate cover as they say") {
  std::mt19937_64 rng{1};
  const double shape = GENERATE(10.0, 200.0);
  const DynamicPoisson start{Gamma{shape, Rate{10}}, Discount{0.9}};
  constexpr int runs = 1000;
  int rates_covered = 0;
  int counts_covered = 0;
  for (int run = 0; run < runs; ++run) {
    double a = shape;
    std::vector<double> rates{start.posterior().sample(rng)};
    std::vector<std::int64_t> counts;
    for (int t = 0; t < 20; ++t) {
      rates.push_back(rates.back() * Beta{0.9 * a, 0.1 * a}.sample(rng) / 0.9);
      counts.push_back(Poisson{rates.back()}.sample(rng));
      a = 0.9 * a + static_cast<double>(counts.back());
    }
    rates_covered += std::abs(smooth(start, counts)[7].cdf(rates[8]) - 0.5) < 0.45 ? 1 : 0;
    const GammaPoisson<> last = start.forecast(20);
    const double level =
        last.cdf(counts.back()) - Uniform{0, 1}.sample(rng) * last.pdf(counts.back());
    counts_covered += std::abs(level - 0.5) < 0.45 ? 1 : 0;
  }
  CHECK_THAT(rates_covered, WithinAbs(900, 30));
  CHECK_THAT(counts_covered, WithinAbs(900, 30));
}
