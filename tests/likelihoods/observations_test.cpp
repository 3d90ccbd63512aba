// Each kind of observation, against values worked out by hand or with mpmath.

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <span>
#include <vector>

#include <conjugate/conjugate.hpp>

#include "support/checks.hpp"

using namespace conjugate;

TEST_CASE("Tosses update a Beta") {
  const std::vector<bool> tosses{true, false, true, true};
  const Beta posterior = update(Beta{1, 1}, tosses);
  STATIC_REQUIRE(std::same_as<decltype(posterior), const Beta<double>>);
  CHECK(posterior == Beta{4, 2});
  CHECK(update(Beta{1, 1}, std::vector{1.0, 0.0, 1.0, 1.0}) == posterior);
  CHECK(update(Beta{1, 1}, tosses[0]) == Beta{2, 1});
  CHECK_THAT(predictive(posterior).pdf(true), close_to(2.0 / 3));
  CHECK_THAT(log_evidence(Beta{1, 1}, tosses), log_close_to(-std::log(20)));
}

TEST_CASE("The Beta-Bernoulli update is a constant expression") {
  constexpr Beta posterior = update(Beta{1, 1}, std::array{true, false, true, true});
  STATIC_REQUIRE(posterior == Beta{4, 2});
  STATIC_REQUIRE(update(posterior, false).mean() == 4.0 / 7);
  STATIC_REQUIRE(update(posterior, Trials{.successes = 1, .trials = 3}) == Beta{5, 4});
  STATIC_REQUIRE(predictive(Beta{3, 1}).pdf(true) == 0.75);
}

TEST_CASE("Trials bring the binomial coefficient") {
  const std::vector<Trials> groups{{.successes = 7, .trials = 10},
                                   {.successes = 0U, .trials = 2.0}};
  CHECK(update(Beta{1, 1}, groups) == Beta{8, 6});
  CHECK(update(Beta{1, 1}, likelihood::Binomial{50}, groups) == Beta{8, 6});
  CHECK_THAT(log_evidence(Beta{1, 1}, groups[0]), log_close_to(-std::log(11)));
  CHECK_THAT(log_evidence(Beta{1, 1}, Trials{.successes = 3e11, .trials = 1e12}),
             log_close_to(-std::log(1e12 + 1)));
  CHECK(predictive(Beta{2, 3}, likelihood::Binomial{10}) == BetaBinomial{10, 2, 3});
}

TEST_CASE("Events bring their exposure") {
  const Gamma prior{2, Rate{1}};
  CHECK(update(prior, likelihood::Poisson{}, std::vector{4, 5, 4, 1}) == Gamma{16, Rate{5}});
  CHECK(update(prior, Events{.count = 5, .exposure = 94.5}) == Gamma{7, Rate{95.5}});
  CHECK(update(prior, Events{.count = 5}) == Gamma{7, Rate{2}});
  CHECK(update(prior, likelihood::Poisson{Exposure{3}}, Events{.count = 5}) == Gamma{7, Rate{4}});
  // Γ(5)/(Γ(2) 3!) × 3³/4⁵
  CHECK_THAT(log_evidence(prior, Events{.count = 3, .exposure = 3}),
             log_close_to(std::log(108.0 / 1024)));
}

TEST_CASE("An exposure divides the predictive's rate") {
  const auto forecast = predictive(Gamma{2, Rate{1}}, likelihood::Poisson{Exposure{10}});
  CHECK(forecast == GammaPoisson{2, Rate{0.1}});
  CHECK_THAT(forecast.mean(), close_to(20));
  CHECK_THAT(forecast.variance(), close_to(220));
}

TEST_CASE("Lifetimes may be censored or enter late") {
  STATIC_REQUIRE(Censorable<likelihood::Exponential> && !Censorable<likelihood::Poisson>);
  const Gamma prior{3, Rate{10}};
  const std::vector<Lifetime> units{
      {.time = 3}, {.time = 4.5, .censored = true}, {.time = 7, .entry = 5}};
  CHECK(update(prior, units) == Gamma{5, Rate{19.5}});
  CHECK(update(InverseGamma{3, Scale{10}}, units) == InverseGamma{5, Scale{19.5}});

  const auto forecast = predictive(prior, likelihood::Exponential{});
  CHECK(forecast == Lomax{3, Scale{10}});
  CHECK_THAT(forecast.mean(), close_to(5));
  const Model model{prior, likelihood::Exponential{}};
  CHECK_THAT(model.log_predictive(units[1]), log_close_to(3 * std::log(10 / 14.5)));
  CHECK_THAT(model.log_predictive(units[2]), log_close_to(std::log(3000.0 / 20736)));
  STATIC_REQUIRE(!ConjugateTo<InverseGamma<>, likelihood::Poisson>);
}

TEST_CASE("Measurements are weighted by their precision") {
  const std::vector readings{Measurement{1, Variance{1}}, Measurement{4, Precision{2}},
                             Measurement{0, StdDev{2}}};
  const Normal posterior = update(Normal{2, Variance{4}}, readings);
  CHECK_THAT(posterior.mean(), close_to(9.5 / 3.5));
  CHECK_THAT(posterior.precision(), close_to(3.5));
  CHECK_THAT(log_evidence(Normal{2, Variance{4}}, readings[0]),
             log_close_to(-0.1 - std::log(10 * std::numbers::pi) / 2));
}

TEST_CASE("A vague prior does not blur a sharp measurement") {
  const Normal posterior = update(Normal{0, Variance{1e16}}, Measurement{1.0, Variance{1e-4}});
  CHECK_THAT(posterior.mean(), close_to(1, 1e-15));
  CHECK_THAT(posterior.variance(), close_to(1e-4, 1e-15));
}

TEST_CASE("Moments stand for their observations") {
  const std::vector values{1.0, 2.0, 6.0};
  const Moments group{3, 3.0, SampleVariance{7.0}};
  const NormalInverseGamma prior{1, 1, InverseGamma{1, Scale{1}}};
  CHECK(update(prior, group) == NormalInverseGamma{2.5, 4, InverseGamma{2.5, Scale{9.5}}});
  CHECK_THAT(log_evidence(prior, group), log_close_to(log_evidence(prior, values)));
  CHECK(summarize(likelihood::Normal{}, group).count() == 3);

  const likelihood::NormalKnownVariance known{Variance{2}};
  const Normal mean{0, Variance{2}};
  CHECK(update(mean, known, group) == Normal{2.25, Variance{0.5}});
  CHECK_THAT(log_evidence(mean, known, group), log_close_to(log_evidence(mean, known, values)));

  // A database gives NULL for the variance of one row, and for both statistics of none.
  CHECK(update(prior, Moments{1, 5.0, SampleVariance{not_a_number}}) == update(prior, 5.0));
  CHECK(update(prior, Moments{0, not_a_number, SampleVariance{not_a_number}}) == prior);
}

TEST_CASE("Categories are the prior's, not the batch's") {
  CHECK(update(Dirichlet{std::vector{1.0, 1.0}}, std::vector{0, 0}) == Dirichlet{3, 1});
  CHECK(predictive(Dirichlet{1, 3}) == Categorical{std::vector{0.25, 0.75}});
  CHECK_THAT(log_evidence(Dirichlet{1, 1, 1}, std::vector{2, 2}), log_close_to(-std::log(6)));
}

TEST_CASE("Counts may be dense or sparse") {
  const Dirichlet prior{1, 1, 1};
  const Counts dense{std::vector{3, 0, 1}};
  CHECK(update(prior, dense) == Dirichlet{4, 1, 2});
  CHECK(update(prior, SparseCounts{{2, 1}, {0, 2}, {0, 1}}) == Dirichlet{4, 1, 2});
  CHECK(update(prior, SparseCounts{std::map<int, unsigned>{{0, 3}, {2, 1}}}) == Dirichlet{4, 1, 2});
  // A flat prior makes the 15 ways to share out 4 trials equally likely.
  CHECK_THAT(log_evidence(prior, dense), log_close_to(-std::log(15)));
  CHECK_THAT(log_evidence(prior, SparseCounts{{2, 1}, {0, 3}}), log_close_to(-std::log(15)));
  CHECK(predictive(prior, likelihood::Multinomial{3, 4}) ==
        DirichletMultinomial{4, std::vector{1, 1, 1}});
}

TEST_CASE("Batches of Counts and Moments give what single ones do, and lose an outlier") {
  const auto check = []<class T>(const auto& model, std::vector<T> data, const T& outlier) {
    Summary singly{model};
    for (const T& x : data) {
      singly.add(x);
    }
    REQUIRE(model.batch(std::span<const T>(data), Purpose::evidence));
    data.push_back(outlier);
    auto batch = summarize(model, data);
    batch.remove(outlier);
    CHECK(batch.count() == singly.count());
    CHECK(batch.kernel() == singly.kernel());
    CHECK_THAT(batch.log_constant(), close_to(singly.log_constant()));
  };
  std::vector<Counts> counts;
  std::vector<Moments> groups;
  for (int i = 0; i < 50; ++i) {
    counts.emplace_back(std::vector{i % 7, 40 * i, 3});
    groups.emplace_back(i % 9, 1e3 + i / 7.0, SampleVariance{1 + i / 3.0});
  }
  const Counts many{std::vector{1, 2'000'000'000, 1'000'000'000}};
  check(likelihood::Multinomial{3}, counts, many);
  check(likelihood::NegativeMultinomial{4, 2}, counts, many);
  const Moments far{1001, 1e7 / 3, SampleVariance{1e8 / 3}};
  check(likelihood::Normal{}, groups, far);
  check(likelihood::NormalKnownVariance{Variance{0.3}}, groups, far);
  check(likelihood::NormalKnownMean{0.1}, groups, Moments{11, 1e5 / 3, SampleVariance{1}});

  const NormalInverseGamma prior{0, 1, InverseGamma{1, Scale{1}}};
  Model model{prior, likelihood::Normal{}};
  std::ranges::for_each(groups, [&](const Moments& group) { model.observe(group); });
  CHECK_THAT(log_evidence(prior, groups), close_to(model.log_evidence()));
  counts[40] = Counts{std::vector{1, 2}};
  CHECK_THROWS_WITH(summarize(likelihood::Multinomial{3}, counts), says("observation 40"));
}

TEST_CASE("A short document has the same evidence by the sparse route") {
  Model model{Dirichlet{std::vector(1000, 0.01)}, likelihood::Categorical{1000}};
  model.observe(std::vector{5, 5, 17, 999});
  const std::vector document{5, 17, 3, 5};
  const double expected = std::log(2.01 / 14 * (1.01 / 15) * (0.01 / 16) * (3.01 / 17));
  CHECK_THAT(model.log_predictive(document), log_close_to(expected));
  CHECK_THAT(log_evidence(model.posterior(), summarize(model.likelihood(), document)),
             log_close_to(expected));
}

TEMPLATE_TEST_CASE("A posterior has the prior's real type", "", float, long double) {
  using Real = TestType;
  const std::vector<int> data(100, 1);
  const auto same = [](const auto& posterior, const auto& expected) {
    STATIC_REQUIRE(std::same_as<decltype(posterior), decltype(expected)>);
    CHECK(posterior == expected);
  };
  same(update(Beta<Real>{1, 1}, data), Beta<Real>{101, 1});
  same(update(Beta<Real>{1, 1}, likelihood::Binomial{3}, data), Beta<Real>{101, 201});
  same(update(Gamma<Real>{1, Rate{1}}, likelihood::Poisson{}, data), Gamma<Real>{101, Rate{101}});
  same(update(Gamma<Real>{1, Rate{2}}, likelihood::Exponential{}, data),
       Gamma<Real>{101, Rate{102}});
  same(update(Normal<Real>{1, Precision{4}}, likelihood::NormalKnownVariance{Variance{25}}, data)
           .mean(),
       Real{1});
  same(update(NormalInverseGamma<Real>{1, 1, InverseGamma{1, Scale{1}}}, data).kappa(), Real{101});
  same(update(Dirichlet<Real>{1, 1}, data), Dirichlet<Real>{1, 101});
  const Real evidence = log_evidence(Beta<Real>{1, 1}, data);
  CHECK(std::abs(evidence + std::log(Real{101})) < 64 * std::numeric_limits<Real>::epsilon());
}
