// What the laws cannot see: parameterisations, improper priors, censoring and refusals.

#include <cmath>
#include <numbers>
#include <stdexcept>
#include <vector>

#include <conjugate/conjugate.hpp>

#include "support/checks.hpp"

using namespace conjugate;

TEST_CASE("Waiting times count the failures, from 0") {
  const std::vector failures{0, 3, 1};
  CHECK(update(Beta{1, 1}, likelihood::Geometric{}, failures) == Beta{4, 5});
  CHECK(update(Jeffreys{}, likelihood::NegativeBinomial{2}, failures) == Beta{6, 4.5});
  CHECK(predictive(Beta{1, 1}, likelihood::Geometric{}).quantile(0.75) == 2);
  CHECK(mle(likelihood::Geometric{}, 0).pdf(0) == 1);
  CHECK_THROWS_WITH(update(Beta{1, 1}, likelihood::Geometric{}, -1),
                    says("Geometric: observation 0 is -1"));

  const likelihood::NegativeMultinomial runs{3, 2};
  CHECK(update(Dirichlet{1, 1, 1}, runs, Counts{std::vector{4, 0}}) == Dirichlet{3, 5, 1});
  CHECK(update(Jeffreys{}, runs, SparseCounts{{1, 3}}) == Dirichlet{1.5, 0.5, 3.5});
  CHECK_THROWS_WITH(update(Jeffreys{}, summarize(runs)), says("improper"));
  CHECK_THROWS_AS(update(Dirichlet{1, 1, 1}, runs, Counts{std::vector{4, 0, 1}}),
                  std::invalid_argument);
}

TEST_CASE("A lot's posterior is about the items that remain") {
  STATIC_REQUIRE(!Weighable<likelihood::Hypergeometric> &&
                 !ConjugateTo<Jeffreys, likelihood::Hypergeometric>);
  const BetaBinomial prior{30, 1.5, 4};
  const Trials sample{.successes = 2, .trials = 8};
  const BetaBinomial posterior = update(prior, sample);
  CHECK(posterior == BetaBinomial{22, 3.5, 10});
  double next = 0;
  for (int left = 0; left <= 22; ++left) {
    const double joint = prior.log_pdf(left + 2) + Hypergeometric{30, left + 2, 8}.log_pdf(2);
    CHECK_THAT(posterior.log_pdf(left) + log_evidence(prior, sample), log_close_to(joint));
    next += posterior.pdf(left) * Hypergeometric{22, left, 5}.pdf(1);
  }
  CHECK_THAT(predictive(posterior, likelihood::Hypergeometric{5}).pdf(1), close_to(next));
  CHECK(plug_in(posterior, likelihood::Hypergeometric{5}) == Hypergeometric{22, 5, 5});

  const likelihood::Hypergeometric lot{8, Population{30}};
  CHECK(update(Flat{}, lot, 2) == BetaBinomial{22, 3, 7});
  CHECK(mle(lot, 2) == Hypergeometric{30, 7, 8});
  CHECK_THROWS_WITH(mle(likelihood::Hypergeometric{8}, 2), says("Population"));
  CHECK_THROWS_WITH(predictive(posterior, likelihood::Hypergeometric{23}),
                    says("only 22 items remain"));

  Model model{prior, likelihood::Hypergeometric{}};
  model.observe(std::vector(3, sample));
  CHECK_THROWS_WITH(model.observe(sample), says("the lot holds only 30 items"));
  CHECK_THROWS_AS(model.merge(model), std::domain_error);
  CHECK(model.posterior().trials() == 6);
}

TEST_CASE("A Markov chain learns a row for each state") {
  const DirichletRows prior{Eigen::Matrix2d::Ones()};
  const std::vector path{0, 0, 1, 0, 1, 1, 1};
  CHECK(update(prior, transitions(path)) == DirichletRows{Eigen::Matrix2d{{2, 3}, {2, 3}}});
  CHECK_THAT(log_evidence(prior, transitions(std::vector{0, 0, 1, 0})),
             close_to(std::log(1.0 / 12)));
  CHECK(update(prior, transitions(std::vector<int>{})) == prior);
  std::array buffer{0, 1, 1};
  const auto copied = transitions(buffer);
  const auto viewed = transitions(std::span(buffer));
  buffer.fill(0);
  CHECK(update(prior, copied) == update(prior, transitions(std::vector{0, 1, 1})));
  CHECK(update(prior, viewed) == update(prior, transitions(std::vector{0, 0, 0})));
  CHECK(update(Jeffreys{}, likelihood::MarkovChain{2}, transitions(path)).row(1) ==
        Dirichlet{1.5, 2.5});
  CHECK_THAT(mle(likelihood::MarkovChain{3, 1}, transitions(path)).pdf(1), close_to(2.0 / 3));
  CHECK_THROWS_WITH(mle(likelihood::MarkovChain{3, 2}, transitions(path)), says("without a step"));
  CHECK_THROWS_WITH(update(prior, Transition{.from = 0, .to = 2}), says("to is 2"));
  CHECK_THROWS_WITH(update(prior, likelihood::MarkovChain{2}, path), says("transitions(path)"));
  CHECK_THROWS_AS(update(prior, likelihood::MarkovChain{3}, transitions(path)),
                  std::invalid_argument);
}

TEST_CASE("Weibull lifetimes may be censored, or enter late") {
  STATIC_REQUIRE(Censorable<likelihood::Weibull> && Censorable<likelihood::Rayleigh>);
  const likelihood::Weibull wear{3};
  const Gamma prior{2, Rate{50}};
  const std::vector<Lifetime> units{
      {.time = 2}, {.time = 4, .censored = true, .entry = 1}, {.time = 0, .censored = true}};
  CHECK_THAT(update(prior, wear, units).rate(), close_to(121));
  CHECK(update(prior, wear, units).shape() == 3);

  const Burr life = predictive(prior, wear);
  CHECK_THAT(log_evidence(prior, wear, Lifetime{.time = 4, .censored = true}),
             close_to(life.log_sf(4)));
  const double late = integrate_unit([&](double u) {
    const Weibull given = wear.distribution(prior.quantile(u));
    return std::exp(given.log_pdf(4) - given.log_sf(3));
  });
  CHECK_THAT(log_evidence(prior, wear, Lifetime{.time = 4, .entry = 3}),
             close_to(std::log(late), 1e-9));

  // A short watch at a great age does not cancel.
  const Lifetime brief{.time = 0x1p20 + 0x1p-20, .censored = true, .entry = 0x1p20};
  CHECK_THAT(summarize(wear, brief).kernel().exposure(), close_to(3 * 0x1p20 + 3 * 0x1p-20, 1e-15));
  CHECK_THROWS_WITH(update(prior, wear, Lifetime{.time = 0}), says("time is 0"));
  CHECK_THROWS_WITH(summarize(wear) + summarize(likelihood::Weibull{2}),
                    says("different fixed parameters"));
}

TEST_CASE("An InverseGamma sits only on a scale or a variance") {
  STATIC_REQUIRE(!ConjugateTo<InverseGamma<>, likelihood::Pareto> &&
                 !ConjugateTo<InverseGamma<>, likelihood::PowerFunction> &&
                 !ConjugateTo<InverseGamma<>, likelihood::InverseGammaKnownShape>);
}

TEST_CASE("Jeffreys' prior on a rate is its reciprocal") {
  const std::vector x{1.0, 3.0};
  CHECK(update(Jeffreys{}, likelihood::GammaKnownShape{2.5}, x) == Gamma{5, Rate{4}});
  CHECK(update(Jeffreys{}, likelihood::Rayleigh{}, x) == Gamma{2, Rate{5}});
  CHECK(update(Jeffreys{}, likelihood::NormalKnownMean{1}, x) == Gamma{1, Rate{2}});
  CHECK(update(Jeffreys{}, likelihood::NormalKnownMean{1}, Moments{2, 2, SampleVariance{2}}) ==
        Gamma{1, Rate{2}});
  CHECK_THAT(update(Jeffreys{}, likelihood::LogNormal{}, x).location(), close_to(std::log(3) / 2));
  CHECK_THROWS_WITH(update(Jeffreys{}, likelihood::Laplace{1}, 1),
                    says("away from the known location"));
}

TEST_CASE("The textbooks' scaled inverse chi-squared builds both joint priors") {
  const InverseGamma variance = scaled_inverse_chi_squared(4, Variance{3});
  CHECK(variance == InverseGamma{2, Scale{6}});
  CHECK(NormalGamma{1, 2, variance}.on_variance() == NormalInverseGamma{1, 2, variance});
}

TEST_CASE("A maximum cannot be removed") {
  STATIC_REQUIRE(!Removable<likelihood::Uniform>);
  const std::vector x{1, 5, 2};
  CHECK(update(Pareto{2, Scale{3}}, x) == Pareto{5, Scale{5}});
  CHECK(update(Jeffreys{}, likelihood::Uniform{}, x) == Pareto{3, Scale{5}});
  CHECK_THROWS_WITH(update(Flat{}, likelihood::Uniform{}, 2), says("more than 1"));
  Model model{Pareto{2, Scale{3}}, likelihood::Uniform{}};
  model.observe(9, Weight{0});
  CHECK(model.posterior() == model.prior());
}

TEST_CASE("Angles wrap") {
  using std::numbers::pi;
  const likelihood::VonMises compass{5};
  const VonMises posterior = update(Jeffreys{}, compass, std::vector{pi - 0.1, 0.3 - pi});
  CHECK_THAT(posterior.location(), close_to(0.1 - pi));
  CHECK_THAT(posterior.concentration(), close_to(10 * std::cos(0.2)));
  CHECK_THAT(posterior.pdf(3), close_to(posterior.pdf(3 - 2 * pi)));
  CHECK_THAT(log_evidence(VonMises{0, 0}, compass, 1), close_to(-std::log(2 * pi)));
  CHECK_THROWS_WITH(mle(compass, std::vector{0.0, pi}), says("lean one way"));
}

TEST_CASE("Values outside a likelihood's support are named, also in a long batch") {
  std::vector x(100, 2.0);
  x[3] = 3;
  const auto check = [&](const auto& likelihood, double bad, const char* words) {
    x[77] = bad;
    CHECK_THROWS_WITH(summarize(likelihood, x), says("observation 77 is") && says(words));
  };
  check(likelihood::Pareto{1.5}, 1.25, "at least the minimum, 1.5");
  check(likelihood::PowerFunction{4}, 5, "at most the maximum, 4");
  check(likelihood::GammaKnownShape{2}, 0, "positive");
  check(likelihood::LogNormal{}, -1, "positive");
  check(likelihood::HalfNormal{}, -1, "not negative");
  check(likelihood::Uniform{}, not_a_number, "finite");
  check(likelihood::Gamma{}, 0, "positive");
}
