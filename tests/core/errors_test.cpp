#include <sstream>
#include <stdexcept>
#include <vector>

#include <conjugate/conjugate.hpp>

#include "support/checks.hpp"

using namespace conjugate;

TEST_CASE("A message names the type, the index, the value and the rule") {
  const std::size_t size = GENERATE(18U, 5000U);
  std::vector<int> counts(size, 1);
  counts[17] = -2;
  CHECK_THROWS_AS(update(Gamma{1, Rate{1}}, likelihood::Poisson{}, counts), std::domain_error);
  CHECK_THROWS_WITH(update(Gamma{1, Rate{1}}, likelihood::Poisson{}, counts),
                    "Poisson: observation 17 is -2, but a count must be a whole number from 0 up");
}

TEST_CASE("Bad observations are refused") {
  const Gamma rate{1, Rate{1}};
  CHECK_THROWS_WITH(update(Beta{1, 1}, 0.5), says("is 0.5, but it must be 0 or 1"));
  CHECK_THROWS_WITH(update(Beta{1, 1}, -1), says("is -1"));
  CHECK_THROWS_WITH(update(Beta{1, 1}, Trials{.successes = 11, .trials = 10}),
                    says("successes is 11"));
  CHECK_THROWS_WITH((Trials{.successes = -1, .trials = 10}), says("Trials: successes is -1"));
  CHECK_THROWS_WITH((Events{.count = 2.5}), says("Events: count is 2.5"));
  CHECK_THROWS_WITH(update(Beta{1, 1}, likelihood::Binomial{}, 3), says("trials is not known"));
  CHECK_THROWS_WITH(update(rate, Events{.count = 1, .exposure = 0}), says("exposure is 0"));
  CHECK_THROWS_WITH(update(rate, likelihood::Poisson{}, UINT64_MAX), says("limit of 2^63"));
  CHECK_THROWS_WITH(update(rate, Lifetime{.time = -1}), says("time is -1"));
  CHECK_THROWS_WITH(update(rate, Lifetime{.time = 1, .entry = 2}), says("entry is 2"));
  CHECK_THROWS_WITH((Measurement{1, Variance{0}}), says("variance is 0"));
  CHECK_THROWS_WITH((Moments{2, 1, SampleVariance{-1}}), says("variance is -1"));
  CHECK_THROWS_WITH(summarize(likelihood::Normal{}, not_a_number), says("is nan"));
  CHECK_THROWS_WITH(summarize(likelihood::Normal{}, std::vector{1e308, -1e308}), says("limit"));
  CHECK_THROWS_WITH(update(Dirichlet{1, 1, 1}, std::vector{3, 0, 1}), says("use Counts"));
  CHECK_THROWS_WITH(update(Dirichlet{1, 1}, SparseCounts{{2, 1}}), says("category is 2"));
  CHECK_THROWS_WITH((Counts{std::vector{1, -1}}), says("count 1 is -1"));
}

TEST_CASE("Bad parameters are refused") {
  const double bad = GENERATE(0.0, -1.0, inf, not_a_number);
  CHECK_THROWS_WITH((Beta{1, bad}), says("Beta: beta is"));
  CHECK_THROWS_WITH((Gamma{1, Scale{bad}}), says("Gamma: scale is"));
  CHECK_THROWS_WITH((InverseGamma{bad, Scale{1}}), says("InverseGamma: shape is"));
  CHECK_THROWS_WITH((Normal{0, StdDev{bad}}), says("Normal: stddev is"));
  CHECK_THROWS_WITH((StudentT{bad, 0, Scale{1}}), says("StudentT: dof is"));
  CHECK_THROWS_WITH((Dirichlet{1.0, bad}), says("Dirichlet: alpha 1 is"));
  CHECK_THROWS_WITH((NormalInverseGamma{0, bad, InverseGamma{1, Scale{1}}}), says("kappa is"));
  CHECK_THROWS_AS((Lomax{1, Scale{bad}}), std::domain_error);
  CHECK_THROWS_AS((GammaPoisson{1, Rate{bad}}), std::domain_error);
  CHECK_THROWS_AS((BetaBinomial{3, bad, 1}), std::domain_error);
  CHECK_THROWS_AS(Exponential{Rate{bad}}, std::domain_error);
  CHECK_THROWS_AS(Bernoulli{bad - 1}, std::domain_error);
  CHECK_THROWS_AS((Binomial{bad - 1, 0.5}), std::domain_error);
  CHECK_THROWS_AS(Poisson{bad - 1}, std::domain_error);
  CHECK_THROWS_AS((Categorical{std::vector{bad, 0.5}}), std::domain_error);
  CHECK_THROWS_AS(likelihood::Poisson{Exposure{bad}}, std::domain_error);
  CHECK_THROWS_AS(likelihood::Categorical{bad}, std::domain_error);
  CHECK_THROWS_AS(Threads{0}, std::domain_error);
}

TEST_CASE("Sizes that disagree are an invalid argument") {
  const Dirichlet prior{1, 1, 1};
  CHECK_THROWS_AS(update(prior, Counts{std::vector{1, 2}}), std::invalid_argument);
  CHECK_THROWS_AS(update(prior, likelihood::Categorical{4}, 0), std::invalid_argument);
  CHECK_THROWS_AS(predictive(prior, likelihood::Categorical{4}), std::invalid_argument);
  CHECK_THROWS_AS((Model{prior, likelihood::Categorical{4}}), std::invalid_argument);
  CHECK_THROWS_AS(summarize(likelihood::Categorical{3}) + summarize(likelihood::Categorical{4}),
                  std::invalid_argument);
  CHECK_THROWS_AS(prior.log_pdf(std::vector{0.5, 0.5}), std::invalid_argument);
}

TEST_CASE("After an error a model is as it was") {
  Model model{Gamma{2, Rate{1}}, likelihood::Poisson{}};
  model.observe(3);
  const Model before = model;
  std::vector<double> counts(10'000, 1);
  counts.back() = 0.5;
  CHECK_THROWS_WITH(model.observe(counts), says("observation 9999 is 0.5"));
  CHECK_THROWS_WITH(model.observe(1, Weight{-1}), says("weight is -1"));
  CHECK_THROWS_WITH(model.observe(1e18, Weight{1e300}), says("limit"));
  CHECK_THROWS_WITH(model.forget(std::vector{3, 3}), says("cannot be removed"));
  CHECK_THROWS_WITH(model.decay(1.5), says("decay factor is 1.5"));
  CHECK_THROWS_WITH(model.merge(Model{Gamma{3, Rate{1}}, likelihood::Poisson{}}),
                    says("different priors"));
  CHECK_THROWS_WITH(model.merge(Model{model.prior(), likelihood::Poisson{Exposure{2}}}),
                    says("fixed parameters"));
  CHECK(model == before);

  Model words{Dirichlet{std::vector(100, 1.0)}, likelihood::Categorical{100}};
  CHECK_THROWS_WITH(words.observe(std::vector{1, 2, 100}), says("observation 2 is 100"));
  CHECK(words.posterior() == words.prior());
}

TEST_CASE("try_observe reports instead of throwing") {
  Model model{Beta{1, 1}, likelihood::Bernoulli{}};
  CHECK(model.try_observe(1));
  const Status status = model.try_observe(std::vector{1, 2});
  CHECK_FALSE(status);
  CHECK(status.message() == "observation 1 is 2, but it must be 0 or 1");
  CHECK(model.posterior() == Beta{2, 1});
}

template <class... Arguments>
concept Updates = requires(Arguments... arguments) { update(arguments...); };

template <class... Arguments>
concept GivesEvidence = requires(Arguments... arguments) { log_evidence(arguments...); };

template <class T>
concept BuildsFromOneNumber = requires { T{1}; };

TEST_CASE("Concepts see a misuse without an error") {
  STATIC_REQUIRE(ConjugateTo<Beta<>, likelihood::Binomial>);
  STATIC_REQUIRE(!ConjugateTo<Beta<>, likelihood::Poisson>);
  STATIC_REQUIRE(!ConjugateTo<Normal<>, likelihood::Normal>);
  STATIC_REQUIRE(!ConjugateTo<int, likelihood::Normal>);
  STATIC_REQUIRE(Updates<Beta<>, bool> && !Updates<Gamma<>, int> && !Updates<Normal<>, double>);
  STATIC_REQUIRE(!Updates<Beta<>, likelihood::Bernoulli, Events>);
  STATIC_REQUIRE(!GivesEvidence<Flat, likelihood::Poisson, int>);
  STATIC_REQUIRE(!std::constructible_from<Gamma<>, int, int>);
  STATIC_REQUIRE(std::is_aggregate_v<Trials> && !BuildsFromOneNumber<Trials>);
  STATIC_REQUIRE(std::is_aggregate_v<Events> && !std::default_initializable<Events>);
  STATIC_REQUIRE(std::is_aggregate_v<Lifetime> && !std::default_initializable<Lifetime>);
}

TEST_CASE("Values print with the names of their parameters") {
  std::ostringstream text;
  text << Gamma{2, Scale{0.25}} << ' ' << Dirichlet{1, 2.5} << ' ' << likelihood::Categorical{3};
  CHECK(text.str() ==
        "Gamma(shape = 2, rate = 4) Dirichlet(alpha = [1, 2.5]) Categorical(categories = 3)");
}
