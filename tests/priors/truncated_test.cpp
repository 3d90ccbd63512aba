// The values are mpmath's integrals of the prior times the likelihood.
#include <cmath>
#include <random>
#include <vector>

#include <conjugate/scalar.hpp>

#include "distributions/members.hpp"
#include "support/checks.hpp"

using namespace conjugate;

TEST_CASE("A truncated prior stays conjugate") {
  const Truncated prior{Beta{2, 3}, 0.2, 0.6};
  const Trials data{.successes = 7, .trials = 10};
  const Truncated posterior = update(prior, data);
  CHECK(posterior == Truncated{Beta{9, 6}, 0.2, 0.6});
  CHECK_THAT(log_evidence(prior, data), close_to(-2.8030733417932361));
  CHECK_THAT(posterior.mean(), close_to(0.49819776332516536));
  CHECK_THAT(posterior.quantile(0.5), close_to(0.51361132786472693));
  CHECK(posterior.mode() == 0.6);
  CHECK_THAT(predictive(posterior).pdf(true), close_to(0.49819776332516536));

  const auto next = predictive(posterior, likelihood::Binomial{5});
  CHECK_THAT(next.cdf(2), close_to(0.50140688701540002));
  CHECK_THAT(next.pdf(0) + next.pdf(1) + next.pdf(2), close_to(0.50140688701540002));
  CHECK_THAT(next.mean(), close_to(5 * 0.49819776332516536));
  CHECK(next.quantile(0.5) == 2);
  CHECK(next.pdf(6) == 0);
}

TEST_CASE("A truncated law has the members of any law") {
  check_members(Truncated{Gamma{3, Rate{1}}, 1, 6}, 1e-10);
  check_members(Truncated{Normal{0, StdDev{1}}, -inf, -1}, 1e-10);
}

TEST_CASE("A range may be far out, or very short") {
  const Normal unit{0, StdDev{1}};
  const Truncated far{unit, 50, inf};
  CHECK_THAT(far.mean(), close_to(50.01998403190564));
  CHECK_THAT(far.sf(far.quantile(0.25)), close_to(0.75, 1e-11));
  const Truncated sliver{unit, 1, 1 + 0x1p-40};
  CHECK_THAT(sliver.pdf(1), close_to(0x1p40));
  CHECK_THAT(sliver.cdf(1 + 0x1p-42), close_to(0.25));
  CHECK_THAT((Truncated{unit, 0, inf}.quantile(1e-30)), close_to(5e-31 / unit.pdf(0)));
}

TEST_CASE("A flat prior on a bounded range has an evidence") {
  const Truncated rates{Flat{}, 1, 5};
  const std::vector counts{4, 5, 2};
  CHECK_THAT(log_evidence(rates, likelihood::Poisson{}, counts), close_to(-5.9303769721056721));
  CHECK(update(rates, likelihood::Poisson{}, counts) == Truncated{Gamma{12, Rate{3}}, 1, 5});
  CHECK_THAT(update(rates, likelihood::Poisson{}, counts).mean(), close_to(3.5936881651642756));
  const Model unseen{rates, likelihood::Poisson{}};
  CHECK(unseen.log_evidence() == 0);
  CHECK_THAT(unseen.posterior().quantile(0.25), close_to(2));

  const Truncated means{Flat{}, 0, 10};
  const auto values = summarize(likelihood::NormalKnownVariance{StdDev{2}}, std::vector{1.5, -3.0});
  CHECK_THAT(log_evidence(means, values), close_to(-6.7377273655265096));
  CHECK_THAT(update(means, values).mean(), close_to(0.89520998341436383));

  CHECK_THAT(log_evidence(Truncated{Flat{}, 0, 0.5}, likelihood::Bernoulli{}, true),
             close_to(std::log(0.25)));
  const Truncated ceilings{Flat{}, 1, 10};
  CHECK_THAT(log_evidence(ceilings, likelihood::Uniform{}, std::vector{1, 4, 2}),
             close_to(-5.8373138672807237));
  CHECK(log_evidence(ceilings, likelihood::Uniform{}, std::vector{1, 40, 2}) == -inf);
}

TEST_CASE("The predictive of a truncated posterior is a law") {
  // Over the whole range it must be the usual predictive.
  const InverseGamma scale{5, Scale{3}};
  const auto next = predictive(Truncated{scale, 0, inf}, likelihood::Exponential{});
  const auto usual = predictive(scale, likelihood::Exponential{});
  CHECK_THAT(next.pdf(2), close_to(usual.pdf(2)));
  CHECK_THAT(next.sf(20), close_to(usual.sf(20)));
  CHECK_THAT(next.quantile(0.9), close_to(usual.quantile(0.9)));
  CHECK_THAT(next.variance(), close_to(usual.variance()));
  std::mt19937_64 rng{5};
  CHECK(kolmogorov(usual, repeat(500, [&] { return next.sample(rng); })) < kolmogorov_bound);

  const auto below = predictive(Truncated{Pareto{2, Scale{1}}, 2, 4}, likelihood::Uniform{});
  CHECK(below.support() == Interval{0.0, 4.0});
  CHECK_THAT(below.cdf(1), close_to(7.0 / 18));
}

TEST_CASE("A bad range is refused") {
  CHECK_THROWS_WITH((Truncated{Beta{1, 1}, 0.6, 0.2}), says("upper is 0.2"));
  CHECK_THROWS_WITH((Truncated{Beta{1, 1}, 2, 3}), says("no mass"));
  CHECK_THROWS_AS((Truncated{Beta{1, 1}, not_a_number, 1}), std::domain_error);
  CHECK_THROWS_AS((Truncated{Flat{}, 0, inf}), std::domain_error);
  CHECK_THROWS_WITH(update(Truncated{Flat{}, -1, 5}, likelihood::Poisson{}, 3), says("at least 0"));
}

TEST_CASE("A truncated mean tells a slow tail from divergence") {
  CHECK_THAT((Truncated{Pareto{1.02, Scale{1}}, 2, inf}.mean()), close_to(102));
  CHECK_THAT((Truncated{Pareto{2.02, Scale{1}}, 2, inf}.variance()),
             close_to(Pareto{2.02, Scale{2}}.variance()));
  CHECK(Truncated{Pareto{1, Scale{1}}, 2, inf}.mean() == inf);
  CHECK_THAT(predictive(Truncated{Gamma{1.01, Rate{3}}, 0, inf}, likelihood::Exponential{}).mean(),
             close_to(300));
  CHECK(predictive(Truncated{Gamma{300, Rate{100}}, 0, 5}, likelihood::Pareto{1}).mean() == inf);
}

TEST_CASE("The log tails of a truncated posterior's predictive stay finite") {
  // For a rate that is Exp(1) on [1, 5], P(X > x) = (e^−(x+1) − e^−5(x+1))/((x + 1)(e^−1 − e^−5)).
  const Truncated rate{Gamma{1, Rate{1}}, 1, 5};
  const auto next = predictive(rate, likelihood::Exponential{});
  for (const double x : {1e3, 1e9, 1e300}) {
    CHECK_THAT(next.log_sf(x), close_to(-x - std::log1p(x) - std::log1p(-std::exp(-4))));
  }
  CHECK_THAT(predictive(rate, likelihood::Poisson{}).log_sf(1000), close_to(-4322.2563953840175));
}

TEST_CASE("A range too far in a tail for six digits is refused") {
  const Normal unit{0, StdDev{1}};
  CHECK_THAT((Truncated{unit, 1e4, inf}.pdf(1e4)), close_to(1e4 + 1e-4, 1e-7));  // 1/Mills' ratio
  const Truncated remote{unit, 1e8, inf};
  CHECK_THROWS_WITH(remote.pdf(1e8), says("far in a tail"));
  CHECK_THROWS_WITH(remote.quantile(0.5), says("far in a tail"));
  CHECK_THROWS_WITH(log_evidence(remote, likelihood::NormalKnownVariance{StdDev{1}}, 1e8),
                    says("far in a tail"));
}
