// The intervals of hierarchical models. If the truth is drawn from the prior, its posterior cdf is
// uniform, and so every interval covers as often as it claims.
#include <algorithm>
#include <array>
#include <cmath>
#include <random>
#include <vector>

#include <conjugate/conjugate.hpp>

#include "support/checks.hpp"

using namespace conjugate;

namespace ranks {
namespace {

/// `population(rng)` draws one, `observe(θ, rng)` draws a group, and `fit(groups)` is the
/// posterior. The result is the posterior cdf at the truth, of the first group and then of the
/// mean.
template <class Population, class Observe, class Fit>
std::array<std::vector<double>, 2> simulate(int rounds, Population population, Observe observe,
                                            Fit fit) {
  std::mt19937_64 rng{2};
  std::array<std::vector<double>, 2> levels;
  for (int round = 0; round < rounds; ++round) {
    const auto source = population(rng);
    const double truth = source.sample(rng);
    std::vector groups{observe(truth, rng)};
    for (int j = 1; j < 5; ++j) {
      groups.push_back(observe(source.sample(rng), rng));
    }
    const auto posterior = fit(groups);
    levels[0].push_back(posterior.group(0).cdf(truth));
    levels[1].push_back(posterior.mean_marginal().cdf(source.mean()));
  }
  return levels;
}

/// Whether the 95% intervals cover no less than 2.5 standard errors below that.
bool covers(const std::vector<double>& levels) {
  const auto size = static_cast<double>(levels.size());
  const auto hits = std::ranges::count_if(levels, [](double p) { return p > 0.025 && p < 0.975; });
  return static_cast<double>(hits) >= 0.95 * size - 2.5 * std::sqrt(0.95 * 0.05 * size);
}

void check_uniform(const std::array<std::vector<double>, 2>& levels) {
  for (const std::vector<double>& own : levels) {
    CHECK(covers(own));
    CHECK(kolmogorov(Uniform{0, 1}, own) < kolmogorov_bound);
  }
}

Measurement measure(double truth, std::mt19937_64& rng) {
  return {Normal{truth, StdDev{1}}.sample(rng), StdDev{1}};
}

Trials toss(double truth, std::mt19937_64& rng) { return {Binomial{80, truth}.sample(rng), 80}; }
Events count(double truth, std::mt19937_64& rng) { return {Poisson{20 * truth}.sample(rng), 20}; }

}  // namespace
}  // namespace ranks

TEST_CASE("On data from the prior, hierarchical intervals cover as they claim", "[long]") {
  const Normal centre{0, StdDev{3}};
  const LogNormal unit{0, StdDev{0.7}};
  const LogNormal size{2.5, StdDev{0.7}};
  const Uniform share{0.1, 0.9};
  ranks::check_uniform(ranks::simulate(
      150,
      [&](std::mt19937_64& rng) {
        const double mean = centre.sample(rng);
        return Normal{mean, StdDev{unit.sample(rng)}};
      },
      ranks::measure,
      [&](const auto& groups) { return hierarchical<Normal>(groups, centre, unit); }));
  ranks::check_uniform(ranks::simulate(
      40,
      [&](std::mt19937_64& rng) {
        const double mean = share.sample(rng);
        return from_pseudo_observations<Beta>(mean, size.sample(rng));
      },
      ranks::toss, [&](const auto& groups) { return hierarchical<Beta>(groups, share, size); }));
  ranks::check_uniform(ranks::simulate(
      40,
      [&](std::mt19937_64& rng) {
        const double shape = size.sample(rng);
        return Gamma{shape, Rate{shape / unit.sample(rng)}};
      },
      ranks::count, [&](const auto& groups) { return hierarchical<Gamma>(groups, unit, size); }));
}

TEST_CASE("On few, similar groups, the default hyperpriors cover", "[long]") {
  CHECK(ranks::covers(ranks::simulate(
      80, [](std::mt19937_64& /*rng*/) { return Normal{10, StdDev{0.7}}; }, ranks::measure,
      [](const auto& groups) { return hierarchical<Normal>(groups); })[0]));
  CHECK(ranks::covers(ranks::simulate(
      25, [](std::mt19937_64& /*rng*/) { return Beta{20, 80}; }, ranks::toss,
      [](const auto& groups) { return hierarchical<Beta>(groups); })[0]));
  CHECK(ranks::covers(ranks::simulate(
      25, [](std::mt19937_64& /*rng*/) { return Gamma{25, Rate{25}}; }, ranks::count,
      [](const auto& groups) { return hierarchical<Gamma>(groups); })[0]));
}
