// Values without a source beside them are mpmath's, from the definitions.
#include <cmath>
#include <random>
#include <sstream>
#include <vector>

#include <conjugate/conjugate.hpp>

#include "distributions/members.hpp"
#include "support/checks.hpp"
#include "support/data.hpp"
#include "support/outside_pair.hpp"

using namespace conjugate;

TEST_CASE("A Beta mixture matches Albert's coin") {  // Bayesian Computation with R, section 3.5
  const Mixture prior{std::vector{Beta{6, 14}, Beta{14, 6}}, std::vector{0.5, 0.5}};
  const Trials data{.successes = 7, .trials = 10};
  const Mixture posterior = update(prior, data);
  CHECK(posterior.components() == std::vector{Beta{13, 17}, Beta{21, 9}});
  CHECK_THAT(posterior.weights()[0], close_to(0.092696629213483));
  CHECK_THAT(posterior.mean(), close_to(0.6752808988764));
  CHECK_THAT(posterior.quantile(0.025), close_to(0.37623046203425));
  CHECK_THAT(posterior.quantile(0.5), close_to(0.69367954166293));
  CHECK_THAT(posterior.quantile(0.975), close_to(0.84462266210332));
  CHECK_THAT(log_evidence(prior, data), close_to(-2.1249680425238));
  CHECK_THAT(predictive(prior, likelihood::Binomial{10}).log_pdf(7), close_to(-2.1249680425238));
  CHECK_THAT(predictive(posterior).pdf(true), close_to(0.6752808988764));
  CHECK(plug_in(posterior, likelihood::Bernoulli{}) == Bernoulli{posterior.mode()});
}

TEST_CASE("A Gamma mixture matches LearnBayes") {
  const Mixture prior{std::vector{Gamma{1, Rate{1}}, Gamma{10, Rate{2}}}};
  Model model{prior, likelihood::Poisson{}};
  model.observe(std::vector{1, 3, 2, 4});
  const double joint = model.log_evidence() + model.log_predictive(10);
  model.observe(10);
  CHECK_THAT(model.posterior().weights()[0], close_to(0.09106407570046));
  CHECK_THAT(model.posterior().mean(), close_to(4.2141639405211));
  CHECK_THAT(model.log_evidence(), close_to(-14.355660735136));
  CHECK_THAT(joint, close_to(-14.355660735136));
}

TEST_CASE("A Gamma mixture outlasts the underflow of its evidences", "[data]") {
  const Mixture prior{std::vector{Gamma{1, Rate{1}}, Gamma{10, Rate{2}}}};
  const auto coal = summarize(likelihood::Poisson{}, column("changepoint/coal.csv", 1));
  CHECK_THAT(update(prior, coal).weights()[0], close_to(0.93616748638052));
  CHECK_THAT(update(prior, coal).mean(), close_to(1.7032030603739));
  CHECK_THAT(log_evidence(prior, coal), close_to(-207.07702105882));
  CHECK_THAT(update(prior, coal.scaled(4)).weights()[0], close_to(0.93989683498918));
  CHECK_THAT(update(prior, coal.scaled(4)).mean(), close_to(1.7047606927423));
  CHECK_THAT(log_evidence(prior, coal.scaled(4)), close_to(-818.48398819546));
}

TEST_CASE("Weights keep their digits beside a huge evidence") {
  // The evidences of Beta(2, 1) and Beta(1, 1) are in the ratio 2 (s + 1)/(n + 2).
  const Mixture prior{std::vector{Beta{2, 1}, Beta{1, 1}}};
  const auto weights = update(prior, Trials{.successes = 3e11, .trials = 1e12}).weights();
  CHECK_THAT(weights[0] / weights[1], close_to(2 * (3e11 + 1) / (1e12 + 2)));
}

TEST_CASE("A weight may be 0, and one that underflows comes back") {
  const Mixture posterior = update(Mixture{std::vector{Beta{0.5, 3}, Beta{2, 2}}, {1, 0}}, true);
  CHECK(posterior.weights() == std::vector{1.0, 0.0});
  CHECK_THAT(posterior.mean(), close_to(1.0 / 3));
  CHECK(Mixture{std::vector{Beta{0.5, 3}, Beta{2, 2}}, {0, 1}}.pdf(0) == 0);

  const Mixture even{std::vector{Beta{1e4, 1}, Beta{1, 1e4}}};
  const Mixture lopsided = update(even, Trials{.successes = 5000, .trials = 5000});
  CHECK(lopsided.weights()[1] == 0);
  CHECK_THAT(update(lopsided, Trials{.successes = 0, .trials = 5000}).weights()[1],
             close_to(0.5, 1e-10));
}

TEST_CASE("A mixture has the members of any law") {
  check_members(Mixture{std::vector{Beta{6, 24}, Beta{24, 6}}, {3, 7}}, 1e-10);
  check_members(Mixture{std::vector{GammaPoisson{3, Rate{1}}, GammaPoisson{80, Rate{2}}}}, 1e-10);
  std::ostringstream text;
  text << Mixture{std::vector{Beta{1, 2}}};
  CHECK(text.str() ==
        "Mixture(components = [Beta(alpha = 1, beta = 2)], weights = [1], log_weights = [0])");
}

TEST_CASE("A mixture's quantiles hold in valleys, gaps and far tails") {
  const Mixture apart{std::vector{Normal{-47, StdDev{1}}, Normal{53, StdDev{1}}}};
  CHECK_THAT(apart.quantile(0.5), close_to(3));
  CHECK_THAT(apart.upper_quantile(1e-200), close_to(Normal{53, StdDev{1}}.upper_quantile(2e-200)));
  CHECK_THAT(apart.log_cdf(-147), close_to(Normal{0, StdDev{1}}.log_cdf(-100) - std::log(2)));
  CHECK_THAT((Mixture{std::vector{Uniform{0, 1}, Uniform{2, 3}}}.quantile(0.5)), close_to(1));
  const Mixture spiked{std::vector{Beta{0.01, 1}, Beta{5, 5}}};
  CHECK_THAT(spiked.quantile(0.05), close_to(1e-100));
}

TEST_CASE("A highest-density region may be several intervals") {
  const Mixture twin{std::vector{Beta{6, 24}, Beta{24, 6}}, {3, 7}};
  const auto region = highest_density_region(twin, 0.9);
  REQUIRE(region.size() == 2);
  CHECK_THAT(region[0].lower, close_to(0.098545438165060716));
  CHECK_THAT(region[0].upper, close_to(0.28363475458385575));
  CHECK_THAT(region[1].lower, close_to(0.66662164698357843));
  CHECK_THAT(region[1].upper, close_to(0.92676397217703656));
  CHECK_THAT(hdi(twin, 0.6).lower, close_to(0.7030504026461206));
  CHECK_THAT(hdi(twin, 0.9).lower, close_to(0.14230427653450726));
  CHECK_THAT(twin.mode(), close_to(0.82142857142824746, 1e-10));
  CHECK_THAT(twin.entropy(), close_to(-0.63179092187670213));

  const Mixture needle{std::vector{Normal{0, StdDev{1}}, Normal{0.3, StdDev{1e-4}}}};
  CHECK_THAT(needle.entropy(), close_to(-2.4942835000887857, 1e-10));
  CHECK(highest_density_region(needle, 0.55).size() == 2);

  const auto ends = highest_density_region(Beta{0.5, 0.5}, 0.5);  // the arcsine law
  REQUIRE(ends.size() == 2);
  CHECK_THAT(ends[0].upper, close_to(0.5 - std::sqrt(0.125)));
  const auto level = highest_density_region(Beta{1, 1}, 0.9);
  REQUIRE(level.size() == 1);
  CHECK_THAT(level[0].upper - level[0].lower, close_to(0.9));
  const auto flat =
      highest_density_region(Mixture{std::vector{Uniform{0, 4}, Uniform{1, 2}}}, 0.75);
  REQUIRE(flat.size() == 1);
  CHECK_THAT(flat[0].upper - flat[0].lower, close_to(2));

  const auto counts =
      highest_density_region(Categorical{std::vector{0.3, 0.05, 0.25, 0.35, 0.05}}, 0.9);
  CHECK(counts == std::vector<Interval<std::int64_t>>{{0, 0}, {2, 3}});
}

TEST_CASE("Random mixtures have regions with the mass, and level ends") {
  std::mt19937_64 rng{7};
  std::uniform_real_distribution<double> unit;
  for (int round = 0; round < 30; ++round) {
    std::vector<Gamma<>> parts;
    for (int k = 0; k < 2 + round % 3; ++k) {
      const double shape = std::exp(10 * unit(rng) - 2);
      parts.emplace_back(shape, Rate{shape * std::exp(4 * unit(rng))});
    }
    const Mixture d{parts, repeat(static_cast<int>(parts.size()), [&] { return unit(rng); })};
    const double mass = 0.05 + 0.94 * unit(rng);
    CAPTURE(d, mass);
    const auto region = highest_density_region(d, mass);
    double inside = 0;
    double length = 0;
    for (const auto [lower, upper] : region) {
      inside += d.cdf(upper) - d.cdf(lower);
      length += upper - lower;
      CHECK_THAT(d.log_pdf(upper), log_close_to(d.log_pdf(region[0].upper), 1e-9));
    }
    CHECK_THAT(inside, close_to(mass, 1e-10));
    const auto [lower, upper] = hdi(d, mass);
    CHECK(length <= (upper - lower) * (1 + 1e-9));
    for (int i = 0; i < 20; ++i) {
      const double p = (1 - mass) * i / 20;
      CHECK(upper - lower <= (d.quantile(p + mass) - d.quantile(p)) * (1 + 1e-9));
    }
  }
}

TEST_CASE("A robust prior lets go when the data disagrees") {
  const Mixture prior = robustify(Beta{20, 80}, Beta{1, 1}, 0.2);
  CHECK(prior == Mixture{std::vector{Beta{20, 80}, Beta{1, 1}}, {0.8, 0.2}});
  CHECK(update(prior, Trials{.successes = 10, .trials = 50}).weights()[0] > 0.9);
  CHECK(update(prior, Trials{.successes = 35, .trials = 50}).weights()[0] < 1e-6);
  CHECK(robustify(prior, Beta{2, 2}, 0.5).weights() == std::vector{0.4, 0.1, 0.5});
  CHECK(refuses([&] { return robustify(prior, Beta{1, 1}, 1.5); }));
}

TEST_CASE("Any conjugate prior mixes") {
  const auto agrees = [](const auto& a, const auto& b, const auto& model, const auto& data) {
    const Mixture prior{std::vector{a, b}, {0.25, 0.75}};
    const double first = 0.25 * std::exp(log_evidence(a, model, data));
    const double both = first + 0.75 * std::exp(log_evidence(b, model, data));
    auto posterior = update(prior, model, data);
    CHECK_THAT(log_evidence(prior, model, data), log_close_to(std::log(both)));
    CHECK_THAT(posterior.weights()[0], close_to(first / both));
    CHECK(posterior.components()[1] == update(b, model, data));
    return posterior;
  };
  const std::vector values{0.5, 1.5, 1.0};
  agrees(InverseGamma{3, Scale{2}}, InverseGamma{2, Scale{9}}, likelihood::Exponential{}, values);
  agrees(Normal{0, StdDev{1}}, Normal{2, StdDev{3}}, likelihood::NormalKnownVariance{StdDev{2}},
         values);
  agrees(Truncated{Gamma{2, Rate{1}}, 0, 1}, Truncated{Gamma{2, Rate{1}}, 1, inf},
         likelihood::Exponential{}, values);
  const InverseGamma noise{3, Scale{2}};
  const auto normal = agrees(NormalInverseGamma{0, 1, noise}, NormalInverseGamma{2, 5, noise},
                             likelihood::Normal{}, values);
  CHECK_THAT(predictive(normal).cdf(predictive(normal).quantile(0.3)), close_to(0.3));

  const auto shares = agrees(Dirichlet{1, 2, 3}, Dirichlet{4, 1, 1}, likelihood::Categorical{3},
                             std::vector{0, 2, 2});
  CHECK_THAT(shares.mean()[2], close_to(predictive(shares).pdf(2)));
  CHECK_THAT(shares.covariance()(1, 1), close_to(shares.marginal(1).variance()));

  const MultivariateNormalInverseGamma line{Eigen::Vector2d{0, 1},
                                            Covariance{Eigen::Matrix2d::Identity()}, noise};
  const RegressionData row{Eigen::Vector2d{1, 2}, 1.5};
  agrees(line, update(line, row), likelihood::Linear{}, row);

  const auto own = agrees(Ceiling{2, 1}, Ceiling{5, 3}, BelowCeiling{}, values);
  CHECK_THAT(own.cdf(own.quantile(0.7)), close_to(0.7));
  CHECK_THAT(predictive(own, BelowCeiling{}).log_pdf(2.0),
             close_to(log_evidence(own, BelowCeiling{}, 2.0)));
  std::mt19937_64 rng{3};
  CHECK(own.sample(rng) >= 1.5);

  const Mixture narrow{std::vector{Beta{6.0F, 14.0F}, Beta{14.0F, 6.0F}}};
  CHECK_THAT(update(narrow, Trials{.successes = 7, .trials = 10}).quantile(0.5),
             close_to(0.69367954166293, 1e-6));
}

TEST_CASE("A bad mixture is refused") {
  const std::vector parts{Beta{1, 1}, Beta{2, 2}};
  CHECK_THROWS_WITH((Mixture{parts, {1, -1}}), says("Mixture: weight 1 is -1"));
  CHECK_THROWS_AS((Mixture{parts, {0, 0}}), std::domain_error);
  CHECK_THROWS_AS((Mixture{parts, {1, not_a_number}}), std::domain_error);
  CHECK_THROWS_AS((Mixture{parts, {1, 2, 3}}), std::invalid_argument);
  CHECK_THROWS_AS(Mixture{std::vector<Beta<>>{}}, std::domain_error);
  CHECK_THROWS_AS((Mixture{std::vector{Dirichlet{1, 1}, Dirichlet{1, 1, 1}}}),
                  std::invalid_argument);
}

TEST_CASE("A mixture of hundreds has the regions and the mode of its direct sums", "[long]") {
  const double spacing = GENERATE(0.002, 10.0);
  CAPTURE(spacing);
  std::vector<StudentT<>> parts;
  std::vector<double> weights;
  for (int k = 0; k < 400; ++k) {
    parts.emplace_back(2 + k % 50, spacing * k, Scale{1 + (k % 7) / 8.0});
    weights.push_back(1 + k % 11);
  }
  const Mixture d{parts, weights};
  const auto [from, to] = hdi(d, 0.9);
  CHECK_THAT(d.cdf(to) - d.cdf(from), close_to(0.9));
  CHECK_THAT(d.log_pdf(from), close_to(d.log_pdf(to), 1e-10));
  for (const double p : {0.01, 0.05, 0.09}) {
    CHECK(to - from <= d.quantile(p + 0.9) - d.quantile(p));
  }
  const auto region = highest_density_region(d, 0.5);
  double inside = 0;
  for (const auto [lower, upper] : region) {
    inside += d.cdf(upper) - d.cdf(lower);
    CHECK_THAT(d.log_pdf(upper), close_to(d.log_pdf(region[0].lower), 1e-10));
  }
  CHECK_THAT(inside, close_to(0.5, 1e-11));
  const double peak = d.log_pdf(d.mode());
  CHECK(
      std::ranges::all_of(parts, [&](const auto& part) { return d.log_pdf(part.mode()) <= peak; }));
}

TEST_CASE("Many copies of one distribution have its intervals") {
  const Gamma one{3, Rate{2}};
  const Mixture many{std::vector(20, one)};
  CHECK_THAT(many.mode(), close_to(1, 1e-9));
  for (const double mass : {0.01, 0.95, 1 - 1e-12}) {
    CHECK_THAT(hdi(many, mass).upper, close_to(hdi(one, mass).upper, 1e-10));
  }
  CHECK(hdi(Mixture{std::vector(20, Gamma{0.5, Rate{1}})}, 0.9).lower == 0);
  const GammaPoisson counts{300, Rate{0.1}};
  CHECK(hdi(Mixture{std::vector(20, counts)}, 0.9) == hdi(counts, 0.9));
}

TEST_CASE("A moved-from mixture throws until it is assigned") {
  std::vector<Mixture<Beta<>>> held{Mixture{std::vector{Beta{1, 1}, Beta{2, 2}}}};
  const Mixture taken = std::move(held[0]);
  std::mt19937_64 rng{1};
  CHECK_THROWS_WITH(held[0].cdf(0.5), says("moved from"));
  CHECK_THROWS_WITH(held[0].log_pdf(0.5), says("moved from"));
  CHECK_THROWS_WITH(held[0].sample(rng), says("moved from"));
  CHECK_THROWS_WITH(update(held[0], true), says("moved from"));
  held[0] = taken;
  CHECK_THAT(held[0].mean(), close_to(0.5));
}
