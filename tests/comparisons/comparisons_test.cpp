#include <cmath>
#include <numbers>
#include <random>
#include <vector>

#include <conjugate/scalar.hpp>

#include "support/checks.hpp"
#include "support/outside_pair.hpp"

using namespace conjugate;

namespace {

/// From 0.001 to 1e9.
double any_shape(std::mt19937_64& rng) {
  return std::pow(10, std::uniform_real_distribution{-3.0, 9.0}(rng));
}

/// Every result of some more trials, with its probability.
std::vector<std::pair<Beta<>, double>> futures(const Beta<>& now, int trials) {
  std::vector<std::pair<Beta<>, double>> all;
  for (int k = 0; k <= trials; ++k) {
    const Trials result{.successes = k, .trials = trials};
    all.emplace_back(update(now, result), std::exp(log_evidence(now, result)));
  }
  return all;
}

}  // namespace

TEST_CASE("The Cookie Cats test matches mpmath") {
  const Beta a{20035, 24667};
  const Beta b{20120, 25371};
  CHECK_THAT(prob_greater(b, a), close_to(0.0372060251753825));
  CHECK_THAT(expected_loss(a, b), close_to(4.917717964157e-5));
  CHECK_THAT(expected_loss(b, a), close_to(0.00595412755323864));
  CHECK_THAT(difference(b, a).quantile(0.025), close_to(-0.01239191254, 1e-10));
  CHECK_THAT(quotient(b, a).quantile(0.975) - 1, close_to(0.001308500405, 1e-9));

  const Beta week_a{8503, 36199};
  const Beta week_b{8280, 37211};
  CHECK_THAT(difference(week_b, week_a).sf(0), close_to(0.000777338664576212));
  CHECK_THAT(expected_loss(week_a, week_b), close_to(5.47813160640812e-7));
  CHECK_THAT(credible_interval(difference(week_b, week_a), 0.95).upper,
             close_to(-0.00312121007, 1e-9));
}

TEST_CASE("A loss has its direction") {
  CHECK_THAT(expected_loss(Beta{2, 1}, Beta{1, 2}), close_to(1.0 / 30));
  CHECK_THAT(expected_loss(Beta{1, 2}, Beta{2, 1}), close_to(11.0 / 30));
  CHECK_THAT(expected_loss(Gamma{1, Rate{1}}, Gamma{1, Rate{2}}), close_to(1.0 / 6));
  CHECK_THAT(expected_loss(Normal{0, StdDev{1}}, Normal{0, StdDev{1}}),
             close_to(std::numbers::inv_sqrtpi));
  CHECK_THAT(expected_loss(Uniform{0, 1}, Uniform{2, 3}), close_to(2));
  CHECK(expected_loss(Uniform{2, 3}, Uniform{0, 1}) == 0);
  CHECK(expected_loss(Gamma{2, Rate{1}}, InverseGamma{1, Scale{1}}) == inf);
  const Gamma thin{3, Rate{1}};
  CHECK(expected_loss(0.0, quotient(thin, quotient(thin, InverseGamma{0.9, Scale{1}}))) == inf);
  const InverseGamma light{2, Scale{1}};
  const InverseGamma heavy{1.01, Scale{1}};
  CHECK_THAT(expected_loss(light, heavy) - expected_loss(heavy, light),
             close_to(heavy.mean() - 1, 1e-11));
}

TEST_CASE("Quadrature agrees with the closed forms, for any shapes") {
  std::mt19937_64 rng{17};
  for (int round = 0; round < 150; ++round) {
    const Beta a{any_shape(rng), any_shape(rng)};
    const double trials = any_shape(rng);
    const double rate = a.sample(rng);
    const Beta b{0.5 + trials * rate, 0.5 + trials * (1 - rate)};
    CAPTURE(a, b);
    CHECK_THAT(difference(a, b).sf(0), close_to(prob_greater(a, b), 1e-10));
    CHECK_THAT(quotient(a, b).cdf(1), close_to(prob_greater(b, a), 1e-10));
    CHECK_THAT(detail::loss_by_quadrature<double>(a, b), close_to(expected_loss(a, b), 1e-10));

    const Gamma x{any_shape(rng), Rate{any_shape(rng)}};
    const double shape = 0.1 + any_shape(rng);
    const Gamma y{shape, Rate{shape / std::max(x.sample(rng), 1e-9)}};
    const auto ratio = product(x, InverseGamma{shape, Scale{y.rate()}});
    CAPTURE(x, y);
    CHECK_THAT(ratio.cdf(1), close_to(quotient(x, y).cdf(1), 1e-10));
    CHECK_THAT(ratio.pdf(1), close_to(quotient(x, y).pdf(1), 1e-10));
    CHECK_THAT(detail::loss_by_quadrature<double>(x, y), close_to(expected_loss(x, y), 1e-10));
  }
}

TEST_CASE("Differences, quotients and products are distributions") {
  const auto triangle = difference(Beta{1, 1}, Beta{1, 1});
  CHECK(triangle.support() == Interval{-1.0, 1.0});
  CHECK_THAT(triangle.pdf(0.25), close_to(0.75));
  CHECK_THAT(triangle.sf(1 - 0x1p-30), close_to(0x1p-61));
  CHECK_THAT(hdi(triangle, 0.75).upper, close_to(0.5, 1e-10));
  CHECK_THAT(triangle.variance(), close_to(1.0 / 6));
  CHECK(difference(Beta{0.5, 0.5}, Beta{0.5, 0.5}).pdf(0) == inf);

  // Beta(a, b) × Beta(a + b, c) is Beta(a, b + c).
  const auto nested = product(Beta{0.1, 0.2}, Beta{0.1 + 0.2, 0.05});
  const Beta whole{0.1, 0.25};
  for (const double p : {1e-20, 0.3, 0.99}) {
    CHECK_THAT(nested.quantile(p), close_to(whole.quantile(p), 1e-10));
    CHECK_THAT(nested.pdf(whole.quantile(p)), close_to(whole.pdf(whole.quantile(p)), 1e-10));
  }
  CHECK_THAT(nested.mean(), close_to(whole.mean()));
  CHECK_THAT(nested.variance(), close_to(whole.variance()));
  std::mt19937_64 rng{2};
  CHECK(kolmogorov(whole, repeat(500, [&] { return nested.sample(rng); })) < kolmogorov_bound);

  const Normal unit{0, StdDev{1}};
  const StudentT cauchy{1, 0, Scale{1}};
  for (const double z : {-1e6, -0.5, 0.0, 3.0}) {
    CHECK_THAT(quotient(unit, unit).cdf(z), close_to(cauchy.cdf(z)));
    CHECK_THAT(quotient(unit, unit).pdf(z), close_to(cauchy.pdf(z)));
    CHECK_THAT(difference(cauchy, cauchy).cdf(2 * z), close_to(cauchy.cdf(z)));
  }
  CHECK_THAT(product(unit, unit).pdf(-1),
             close_to(0.42102443824070834 / std::numbers::pi));  // K₀(1)/π
  CHECK_THAT(difference(Truncated{unit, -inf, inf}, unit).log_sf(100),
             close_to(difference(unit, unit).log_sf(100)));
  CHECK(refuses([&] { return quotient(unit, unit).mean(); }));
  CHECK_THAT(quotient(Beta{2, 3}, Gamma{5, Rate{2}}).mean(), close_to(0.2));
  CHECK_THAT(difference(Beta{2.0F, 1.0F}, Beta{1.0F, 2.0F}).sf(0), close_to(5.0 / 6, 1e-6));
}

TEST_CASE("The best of many is found without noise") {
  // The greatest of independent Beta(aᵢ, 1), and the least of exponentials, is i in proportion to
  // aᵢ.
  for (const double scale : {1e-3, 1.0, 1e7}) {
    std::vector<Beta<>> powers;
    std::vector<InverseGamma<>> reciprocals;
    for (int i = 1; i <= 100; ++i) {
      powers.emplace_back(scale * i, 1);
      reciprocals.emplace_back(1, Scale{scale * i});
    }
    for (const auto& chances : {prob_best(powers), prob_best(reciprocals)}) {
      CHECK_THAT(chances[0], WithinAbs(1.0 / 5050, 1e-13));
      CHECK_THAT(chances[99], WithinAbs(100.0 / 5050, 1e-13));
    }
  }
  // Against two uniforms, an arm wins with probability E[θ²].
  std::mt19937_64 rng{19};
  for (int round = 0; round < 100; ++round) {
    const Beta arm{any_shape(rng), any_shape(rng)};
    CAPTURE(arm);
    CHECK_THAT(prob_best({Beta{1, 1}, arm, Beta{1, 1}})[1],
               WithinAbs(arm.variance() + arm.mean() * arm.mean(), 1e-11));
  }
  CHECK_THAT(prob_best(std::vector(5, Beta{0.01, 0.01}))[0], close_to(0.2));
  CHECK_THAT(prob_best({Uniform{0, 1}, Uniform{0, 2}, Uniform{0, 4}})[0], close_to(1.0 / 24));
  CHECK(prob_best({Beta{1, 1}}) == std::vector{1.0});
  CHECK(refuses([] { return prob_best(std::vector<Beta<>>{}); }));
}

TEST_CASE("Mixtures and a user's own distributions are compared like any other") {
  const Mixture twin{std::vector{Beta{600, 2400}, Beta{24, 6}}, {3, 7}};
  const Beta flat{1, 1};
  CHECK_THAT(prob_greater(twin, flat), close_to(twin.mean()));
  CHECK_THAT(difference(twin, flat).sf(0), close_to(twin.mean()));
  const double square = twin.variance() + twin.mean() * twin.mean();
  CHECK_THAT(expected_loss(flat, twin), close_to(square / 2));
  const Mixture alone{std::vector{flat}};
  CHECK_THAT(prob_best({alone, twin, alone})[1], close_to(square));

  CHECK_THAT(prob_greater(Ceiling{2, 1}, Ceiling{3, 1}), close_to(0.6));
  CHECK_THAT(expected_loss(Ceiling{2, 1}, Ceiling{3, 1}), close_to(0.25, 1e-10));
  CHECK_THAT(prob_best({Ceiling{2, 1}, Ceiling{2, 1}, Ceiling{2, 1}})[0], close_to(1.0 / 3));
}

TEST_CASE("A user's distribution has a far upper tail, though 1 - cdf cancels there") {
  struct Heavy {  // its tail is (1 + x)^−a
    double a;
    [[nodiscard]] double log_pdf(double x) const { return std::log(a * std::pow(1 + x, -a - 1)); }
    [[nodiscard]] double cdf(double x) const { return 1 - std::pow(1 + x, -a); }
    [[nodiscard]] double quantile(double p) const { return std::pow(1 - p, -1 / a) - 1; }
  };
  CHECK_THAT(prob_greater(Heavy{3}, 1e10 - 1), close_to(1e-30, 1e-9));
  CHECK_THAT(expected_loss(1.0, Heavy{1.1}), close_to(10 * std::pow(2, -0.1), 1e-9));
  CHECK(expected_loss(1.0, Heavy{1}) == inf);
  CHECK(expected_loss(1.0, Heavy{0.5}) == inf);
}

TEST_CASE("The mean outcome is not always the parameter") {
  const Gamma rate{6, Rate{20}};
  CHECK(mean_outcome(rate, likelihood::Exponential{}) == InverseGamma{6, Scale{20}});
  CHECK(mean_outcome(Model{rate, likelihood::Poisson{Exposure{4}}}) == Gamma{6, Rate{5}});

  // Its own mean is that of the predictive.
  const auto check_mean = [](const auto& posterior, const auto& model) {
    const auto outcome = mean_outcome(posterior, model);
    CHECK_THAT(outcome.mean(), close_to(predictive(posterior, model).mean(), 1e-10));
    const auto [lower, upper] = credible_interval(outcome, 0.5);
    const auto density = [&, from = lower, to = upper](double u) {
      return (to - from) * outcome.pdf(std::lerp(from, to, u));
    };
    CHECK_THAT(integrate_unit(density), close_to(0.5, 1e-10));
    CHECK_THAT(outcome.cdf(lower), close_to(0.25, 1e-10));
  };
  check_mean(rate, likelihood::Weibull{2.5});
  check_mean(rate, likelihood::PowerFunction{3});
  check_mean(Beta{5, 3}, likelihood::Geometric{});
  check_mean(Beta{5, 3}, likelihood::Binomial{10});
  check_mean(Normal{1, Variance{0.25}}, likelihood::LogNormalKnownVariance{Variance{2}});
  check_mean(NormalInverseGamma{1, 2, InverseGamma{3, Scale{4}}}, likelihood::Normal{});
  check_mean(robustify(rate, Gamma{3, Rate{5}}, 0.1), likelihood::Exponential{});
  CHECK_THAT(mean_outcome(Ceiling{2, 1}, BelowCeiling{}).sf(1), close_to(0.25));
  CHECK_THROWS_WITH(mean_outcome(rate, likelihood::NormalKnownMean{0}), says("does not depend"));
  CHECK_THROWS_WITH(mean_outcome(rate, likelihood::Pareto{1}), says("infinite"));

  const NormalInverseGamma logs{3, 8, InverseGamma{4, Scale{5}}};
  const LogNormalMean spend = mean_outcome(logs, likelihood::LogNormal{});
  const auto given_variance = [&](double u) {
    const double variance = logs.variance_marginal().quantile(u);
    return Normal{3 + variance / 2, Variance{variance / 8}}.cdf(std::log(50));
  };
  CHECK_THAT(spend.cdf(50), close_to(integrate_unit(given_variance, 1.0 / 32), 1e-10));
  CHECK_THAT(integrate_unit([&](double u) { return 50 * spend.pdf(50 * u); }, 1.0 / 32),
             close_to(spend.cdf(50), 1e-10));
  std::mt19937_64 rng{2};
  CHECK(kolmogorov(spend, repeat(200, [&] { return spend.sample(rng); })) < kolmogorov_bound);
}

TEST_CASE("Revenue per visitor is compared from aggregates") {
  // Beta(a, b) × Gamma(a + b) is Gamma(a).
  const auto a = product(Beta{300, 9700}, Gamma{10'000, Rate{200}});
  const auto b = product(Beta{340, 9660}, Gamma{10'000, Rate{210}});
  CHECK_THAT(prob_greater(b, a),
             close_to(prob_greater(Gamma{340, Rate{210}}, Gamma{300, Rate{200}}), 1e-10));
}

TEST_CASE("Planning sums over every result of more trials") {
  const Beta a{3, 7.5};
  const Beta b{4, 6};
  for (const double threshold : {0.3, 0.8}) {
    double reached = 0;
    double best = 0;
    for (const auto& [first, p] : futures(a, 23)) {
      for (const auto& [second, q] : futures(b, 16)) {
        reached += prob_greater(first, second) >= threshold ? p * q : 0;
        best += p * q * std::max(first.mean(), second.mean());
      }
    }
    CHECK_THAT(prob_reaching(a, b, {23, 16}, threshold), close_to(reached));
    CHECK_THAT(value_of_information(a, b, {23, 16}), close_to(best - b.mean()));
  }
  CHECK(prob_reaching(b, a, 0, 0.6) == 1);
  CHECK(value_of_information(a, b, 0) == 0);
  CHECK_THAT(prob_reaching(a, a, 1, 0.5), close_to(1 - a.mean() * (1 - a.mean())));  // ties count
  CHECK_THAT(value_of_information(a, b, 20'000), close_to(expected_loss(b, a), 2e-3));
  CHECK_THROWS_WITH(prob_reaching(a, b, 1e8, 0.9), says("limit"));
  CHECK_THROWS_WITH(prob_reaching(a, b, 10, 95), says("threshold is 95"));
}

TEST_CASE("A quotient has far tails, expectations and slowly converging moments") {
  const auto lift = quotient(Beta{62, 40}, Beta{49, 53});  // the values are mpmath's
  CHECK(lift.sf(1e300) == 0);
  CHECK_THAT(lift.upper_quantile(1e-15), close_to(4.52867203112, 1e-11));
  CHECK_THAT(expectation(lift, [](double x) { return std::max(x - 1, 0.0); }),
             close_to(0.280597351244, 1e-10));
  // E[1/B] = (α + β − 1)/(α − 1).
  CHECK_THAT(quotient(Beta{2.01, 198.01}, Beta{1.01, 199.01}).mean(),
             close_to(2.01 / 200.02 * 199.02 / 0.01));
  CHECK(quotient(Beta{2, 198}, Beta{1, 199}).mean() == inf);
  CHECK(refuses([] { return quotient(Normal{1, StdDev{1}}, Beta{1, 199}).mean(); }));

  const StudentT cauchy{1, 0, Scale{1}};
  for (const double z : {1e20, -1e300, 1e308}) {
    CHECK_THAT(difference(cauchy, cauchy).log_pdf(z),
               close_to(StudentT{1, 0, Scale{2}}.log_pdf(z)));
  }
}

TEST_CASE("Mean outcomes and losses tell a slow tail from divergence") {
  CHECK_THAT(mean_outcome(Pareto{1.001, Scale{1}}, likelihood::Uniform{}).mean(),
             close_to(1.001 / 0.001 / 2, 1e-11));
  const Gamma rate{0.41, Rate{1}};
  CHECK_THAT(mean_outcome(rate, likelihood::Weibull{2.5}).mean(),
             close_to(std::tgamma(1.4) * std::tgamma(0.01) / std::tgamma(0.41), 1e-11));
  CHECK_THAT(expected_loss(Uniform{0, 1}, Pareto{1.001, Scale{1}}), close_to(1000.5, 1e-10));
  const LogNormalMean spend{NormalInverseGamma{3, 1e4, InverseGamma{5e3, Scale{1e4}}}};
  CHECK(expected_loss(Uniform{0, 1}, spend) == inf);
}

TEST_CASE("Comparisons of narrow distributions far from 0 are right or refused") {
  // A difference of two Cauchy variables is Cauchy, with the sum of their scales.
  const auto arm = [](double location) { return StudentT{1, location, Scale{0x1p-10}}; };
  CHECK_THAT(prob_greater(arm(1e9 + 0x1p-9), arm(1e9)), close_to(0.75, 1e-8));
  CHECK_THAT(prob_best({arm(1e9), arm(1e9 + 0x1p-9), arm(0)})[1], close_to(0.75, 1e-8));
  CHECK_THROWS_WITH(prob_greater(arm(1e12 + 0x1p-9), arm(1e12)), says("too narrow"));
  CHECK_THROWS_WITH(prob_best({arm(1e12), arm(1e12), arm(0)}), says("too narrow"));
}

TEST_CASE("The parts of a temporary distribution outlive it") {
  STATIC_REQUIRE(std::same_as<decltype(product(Beta{1, 2}, Beta{3, 4}).first()), Beta<>>);
  STATIC_REQUIRE(std::same_as<decltype(Truncated{Beta{1, 2}, 0, 0.5}.base()), Beta<>>);
  const auto& rate = mean_outcome(Gamma{6, Rate{20}}, likelihood::Weibull{2.5}).posterior();
  CHECK(rate == Gamma{6, Rate{20}});
}

TEST_CASE("A mixture's far component does not hide its near one") {
  const double weight = GENERATE(1e-300, 0.25, 0.75);
  const bool is_last = GENERATE(false, true);
  const Normal near{0, StdDev{1}};
  const Normal far{1e30, StdDev{1e28}};
  const Mixture both = is_last ? Mixture{std::vector{near, far}, {1 - weight, weight}}
                               : Mixture{std::vector{far, near}, {weight, 1 - weight}};
  const Mixture plain{std::vector{near}};
  CHECK_THAT(prob_greater(plain, both), close_to((1 - weight) / 2, 1e-9));
  CHECK_THAT(prob_greater(both, plain), close_to((1 + weight) / 2, 1e-9));
  CHECK_THAT(prob_best({plain, both, plain})[1], close_to(weight + (1 - weight) / 3, 1e-9));
}
