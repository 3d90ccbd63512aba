// The values are the zeros of the gradient of the evidence, by mpmath.
#include <cmath>
#include <numbers>
#include <random>
#include <vector>

#include <conjugate/conjugate.hpp>

#include "support/checks.hpp"
#include "support/data.hpp"

using namespace conjugate;

namespace {

std::vector<Trials> trials_of(const std::vector<double>& successes,
                              const std::vector<double>& trials) {
  std::vector<Trials> groups;
  for (std::size_t i = 0; i < trials.size(); ++i) {
    groups.push_back({.successes = successes[i], .trials = trials[i]});
  }
  return groups;
}

std::vector<Events> events_of(const std::vector<double>& counts,
                              const std::vector<double>& exposures) {
  std::vector<Events> groups;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    groups.push_back({.count = counts[i], .exposure = exposures[i]});
  }
  return groups;
}

template <class Prior, class Group>
double total_evidence(const Prior& prior, const std::vector<Group>& groups) {
  double sum = 0;
  for (const Group& group : groups) {
    sum += log_evidence(prior, group);
  }
  return sum;
}

}  // namespace

TEST_CASE("Empirical Bayes fits a Beta from any start") {
  const auto groups = trials_of({0, 7, 3, 9, 2}, {10, 12, 30, 11, 5});
  for (const Beta<>& start : {Beta{1, 1}, Beta{1e-9, 1e9}}) {
    const auto fit = empirical_bayes(start, groups);
    CHECK((fit.converged && !fit.pooled));
    CHECK_THAT(fit.prior.alpha(), close_to(0.73721139028558186));
    CHECK_THAT(fit.prior.beta(), close_to(1.3024865876800664));
    CHECK_THAT(fit.log_evidence, close_to(-12.154144583833529));
  }
  const auto huge = empirical_bayes(
      Beta{1, 1}, trials_of({300010000, 299950000, 300070000, 299990000}, std::vector(4, 1e9)));
  CHECK_THAT(huge.prior.alpha(), close_to(37839546.58299842, 1e-10));
  CHECK_THAT(huge.log_evidence, close_to(-48.379469555017415));
}

TEST_CASE("Empirical Bayes fits a Gamma, a Normal and a Dirichlet") {
  const auto rates =
      empirical_bayes(Gamma{1, Rate{1}}, events_of({0, 12, 3, 40, 1}, {2, 3, 0.5, 8, 4}));
  CHECK_THAT(rates.prior.shape(), close_to(0.72463125473633458));
  CHECK_THAT(rates.prior.rate(), close_to(0.24893041671158383));
  CHECK_THAT(rates.log_evidence, close_to(-15.364729656206993));

  const std::vector<Measurement> effects{{28, StdDev{15}}, {8, StdDev{10}}, {-23, StdDev{16}},
                                         {7, StdDev{11}},  {-1, StdDev{9}}, {1, StdDev{11}},
                                         {38, StdDev{10}}, {12, StdDev{18}}};
  const auto means = empirical_bayes(Normal{0, StdDev{1}}, effects);
  CHECK_THAT(means.prior.mean(), close_to(9.4052068649398099));
  CHECK_THAT(means.prior.variance(), close_to(129.5381484618796));
  CHECK_THAT(means.log_evidence, close_to(-34.009264957180946));

  std::vector<Counts> counts;
  std::vector<Summary<likelihood::Multinomial>> summaries;
  for (const auto& row :
       std::vector<std::vector<int>>{{5, 0, 1}, {1, 8, 2}, {0, 2, 9}, {3, 3, 3}, {10, 1, 0}}) {
    summaries.push_back(summarize(likelihood::Multinomial{3}, counts.emplace_back(row)));
  }
  for (const auto& fit : {empirical_bayes(Dirichlet{1, 1, 1}, counts),
                          empirical_bayes(Dirichlet{9, 1, 1}, summaries)}) {
    CHECK_THAT(fit.prior.alpha()[0], close_to(0.77812692525173404));
    CHECK_THAT(fit.prior.alpha()[2], close_to(0.67513209653389333));
    CHECK_THAT(fit.log_evidence, close_to(-20.174587942132832));
  }
  CHECK_THROWS_AS(empirical_bayes(Dirichlet{1, 1}, summaries), std::invalid_argument);
}

TEST_CASE("A group may be a range of observations") {
  const std::vector<std::vector<double>> groups{{1, 2, 4}, {}, {20, 35}, {0.5, 0.25}, {7}};
  const auto check_fit = [&](const auto& start, const auto& model) {
    const auto fit = empirical_bayes(start, model, groups);
    double sum = 0;
    for (const auto& group : groups) {
      sum += log_evidence(fit.prior, model, group);
    }
    CHECK(fit.converged);
    CHECK_THAT(fit.log_evidence, close_to(sum));
  };
  check_fit(InverseGamma{1, Scale{1}}, likelihood::Exponential{});
  check_fit(Normal{0, StdDev{1}}, likelihood::NormalKnownVariance{StdDev{3}});
}

TEST_CASE("A pooled prior is no more precise than all the groups together") {
  const auto first_of = [](double last) {
    const auto groups = trials_of({200, 195, 205, last}, std::vector(4, 2000.0));
    return update(empirical_bayes(Beta{1, 1}, groups).prior, groups[0]);
  };
  CHECK_THAT(first_of(200).alpha() + first_of(200).beta(), close_to(8000));
  CHECK_THAT(prob_greater(first_of(201), first_of(200)), WithinAbs(0.51, 0.005));

  // The eight schools. Complete pooling has the precision Σ 1/σ².
  const std::vector<Measurement> schools{{28, StdDev{15}}, {8, StdDev{10}}, {-3, StdDev{16}},
                                         {7, StdDev{11}},  {-1, StdDev{9}}, {1, StdDev{11}},
                                         {18, StdDev{10}}, {12, StdDev{18}}};
  const double precision = 1.0 / 225 + 2.0 / 100 + 1.0 / 256 + 2.0 / 121 + 1.0 / 81 + 1.0 / 324;
  const auto fit = empirical_bayes(Normal{0, StdDev{1}}, schools);
  CHECK(fit.pooled);
  CHECK_THAT(update(fit.prior, schools[4]).variance(), close_to(1 / precision));
  CHECK(update(fit.prior, schools[0]).variance() > 1 / precision);

  const auto rates = empirical_bayes(Gamma{1, Rate{1}}, events_of({4, 8, 6}, {1, 2, 1.5})).prior;
  CHECK_THAT(rates.shape(), close_to(18 - 8));
  CHECK_THAT(rates.rate(), close_to(4.5 - 2));
}

TEST_CASE("Empirical Bayes says when the optimum is a limit") {
  const auto alike = trials_of({5, 5, 6, 4}, {20, 20, 20, 20});
  const auto pooled = empirical_bayes(Beta{1, 1}, alike);
  CHECK((pooled.pooled && !pooled.converged));
  CHECK_THAT(pooled.prior.alpha(), close_to(15.221731364513859));  // the best at the size 60
  CHECK_THAT(pooled.log_evidence, close_to(total_evidence(pooled.prior, alike)));
  CHECK(empirical_bayes(Beta{1, 1}, trials_of({3}, {10})).pooled);
  CHECK(empirical_bayes(Gamma{1, Rate{1}}, events_of({4, 8, 6}, {1, 2, 1.5})).pooled);
  const auto level = empirical_bayes(Normal{0, StdDev{1}},
                                     std::vector<Measurement>{{1, StdDev{2}}, {2, StdDev{2}}});
  CHECK(level.pooled);
  CHECK_THAT(level.prior.mean(), close_to(1.5));

  const auto apart = empirical_bayes(Beta{1, 1}, trials_of({0, 9, 0}, {5, 9, 7}));
  CHECK((!apart.pooled && !apart.converged));
  CHECK_THAT(apart.log_evidence, close_to(std::log(4.0 / 27) - 0.5, 1e-10));

  // What has never been seen is rare, but not impossible: Jeffreys' prior gives it a half.
  const auto blanks = trials_of(std::vector(50, 0.0), std::vector(50, 100.0));
  const auto none = empirical_bayes(Beta{1, 1}, blanks);
  CHECK(!none.converged);
  CHECK_THAT(none.prior.mean(), close_to(0.5 / 5000, 0.02));
  CHECK_THAT(none.log_evidence, close_to(total_evidence(none.prior, blanks)));
  CHECK_THAT(empirical_bayes(Gamma{1, Rate{1}}, events_of({0, 0}, {1, 2})).prior.mean(),
             close_to(0.5 / 3));

  CHECK_THROWS_WITH(empirical_bayes(Beta{1, 1}, std::vector<Trials>{}), says("some data"));
  CHECK_THROWS_WITH(empirical_bayes(Beta{1, 1}, trials_of({1, 7}, {5, 6})), says("group 1"));
}

TEST_CASE("No prior on a grid has more evidence than a fit that has converged", "[long]") {
  std::mt19937_64 rng{13};
  std::uniform_real_distribution<double> unit;
  int maxima = 0;
  for (int round = 0; round < 60; ++round) {
    const double size = std::exp(8 * unit(rng) - 1);
    const Beta truth{size, size * std::exp(4 * unit(rng) - 2)};
    const auto sizes = repeat(2 + round % 7, [&] { return std::ceil(std::exp(8 * unit(rng))); });
    auto next = sizes.begin();
    const auto counts = repeat(static_cast<int>(sizes.size()),
                               [&] { return Binomial{*next++, truth.sample(rng)}.sample(rng); });
    const auto shares = empirical_bayes(Beta{1, 1}, trials_of(counts, sizes));
    const auto rates = empirical_bayes(Gamma{1, Rate{1}}, events_of(counts, sizes));
    CAPTURE(counts, sizes);
    double best_share = -inf;
    double best_rate = -inf;
    for (int i = -8; i < 24; ++i) {
      for (int j = 1; j < 20; ++j) {
        const double s = std::exp(i / 2.0);
        best_share = std::max(best_share,
                              total_evidence(Beta{s * j, s * (20 - j)}, trials_of(counts, sizes)));
        best_rate = std::max(best_rate,
                             total_evidence(Gamma{s, Rate{s * 20 / j}}, events_of(counts, sizes)));
      }
    }
    if (shares.converged) {
      CHECK(total_evidence(shares.prior, trials_of(counts, sizes)) >= best_share);
    }
    if (rates.converged) {
      CHECK(total_evidence(rates.prior, events_of(counts, sizes)) >= best_rate);
    }
    maxima += (shares.converged ? 1 : 0) + (rates.converged ? 1 : 0);
  }
  CHECK(maxima > 40);
}

TEST_CASE("Empirical Bayes finds the two precisions of a regression") {
  const Eigen::MatrixXd x{{1, 2}, {2, -1}, {-3, 1}, {0, -2}, {1, 1}, {-1, -1}};
  const std::vector<double> y{3, 1, -4, -2, 3, -1};
  const auto fit = empirical_bayes(Ridge{}, RegressionData{x, y});
  CHECK(fit.converged);
  CHECK_THAT(fit.noise_precision, close_to(1.1334753979838796));
  CHECK_THAT(fit.coefficient_precision, close_to(0.80523999963451738));
  CHECK_THAT(fit.log_evidence, close_to(-11.156536571751061));
  CHECK_THAT(log_evidence(fit.prior, fit.likelihood, RegressionData{x, y}),
             close_to(fit.log_evidence));

  // A column that repeats another only scales it.
  const Eigen::MatrixXd twice = x.replicate(1, 2) / std::numbers::sqrt2;
  CHECK_THAT(empirical_bayes(Ridge{}, RegressionData{twice, y}).coefficient_precision,
             close_to(0.80523999963451738));
  // X′X has the trace 28, of which one direction holds more than half.
  const auto noise =
      empirical_bayes(Ridge{}, RegressionData{x, std::vector<double>{0, 0, 0, 0.1, 3, 3}});
  CHECK(noise.pooled);
  CHECK_THAT(noise.coefficient_precision / noise.noise_precision, close_to(14));
  CHECK(refuses([&] { return empirical_bayes(Ridge{}, RegressionData{x, std::vector(6, 0.0)}); }));
}

TEST_CASE("More columns than rows do not pass for an absence of noise") {
  std::mt19937_64 rng{3};
  const auto draw = [&] { return Normal{0, StdDev{1}}.sample(rng); };
  for (int round = 0; round < 12; ++round) {
    Eigen::MatrixXd table = Eigen::MatrixXd::Map(repeat(12 * 31, draw).data(), 12, 31);
    table.col(30) += table.col(0);
    if (round % 2 == 0) {
      table.rowwise() -= table.colwise().mean().eval();
    }
    const Eigen::MatrixXd x = table.leftCols(30);
    const Eigen::VectorXd y = table.col(30);
    const auto fit = empirical_bayes(Ridge{}, RegressionData{x, y});
    CHECK(fit.noise_precision < 30);  // it is 1
    CHECK_THAT(log_evidence(fit.prior, fit.likelihood, RegressionData{x, y}),
               close_to(fit.log_evidence, 1e-10));
  }
}

TEST_CASE("Empirical Bayes matches the published data sets", "[data]") {
  const std::string rats = "empirical_bayes/rat_tumours.csv";
  const auto tumours = empirical_bayes(Beta{1, 1}, trials_of(column(rats, 0), column(rats, 1)));
  CHECK_THAT(tumours.prior.alpha(), close_to(2.3416144033336));
  CHECK_THAT(tumours.prior.beta(), close_to(14.114804298441));
  CHECK_THAT(tumours.log_evidence, close_to(-156.56892988323));
  CHECK_THAT(update(tumours.prior, Trials{.successes = 4, .trials = 14}).quantile(0.025),
             close_to(0.086216352262501));

  const std::string players = "empirical_bayes/efron_morris.csv";
  const auto batting =
      empirical_bayes(Beta{1, 1}, trials_of(column(players, 1), column(players, 2)));
  CHECK_THAT(batting.prior.alpha(), close_to(210.55083597752, 1e-11));
  CHECK_THAT(batting.prior.beta(), close_to(582.68598507204, 1e-11));
  CHECK_THAT(batting.log_evidence, close_to(-45.34389625509));

  const std::string pumps = "empirical_bayes/pumps.csv";
  const auto failures =
      empirical_bayes(Gamma{1, Rate{1}}, events_of(column(pumps, 0), column(pumps, 1)));
  CHECK_THAT(failures.prior.shape(), close_to(0.8229650786371));
  CHECK_THAT(failures.prior.rate(), close_to(1.2616532803058));
  CHECK_THAT(failures.log_evidence, close_to(-32.257836303327));
}

TEST_CASE("Empirical Bayes matches Bayesian ridge on the diabetes data", "[data]") {
  Eigen::MatrixXd table(442, 11);
  for (int j = 0; j < 11; ++j) {
    table.col(j) = Eigen::VectorXd::Map(
        column("regression/diabetes.csv", static_cast<std::size_t>(j)).data(), 442);
  }
  table.rowwise() -= table.colwise().mean().eval();
  Eigen::MatrixXd x = table.leftCols(10);
  const Eigen::VectorXd y = table.col(10);
  const Gamma vague{1e-6, Rate{1e-6}};

  const auto fit = empirical_bayes(Ridge{vague, vague}, RegressionData{x, y});
  const double alpha = fit.noise_precision;
  const double lambda = fit.coefficient_precision;
  CHECK_THAT(alpha, close_to(0.00032404275329965));
  CHECK_THAT(lambda, close_to(0.082287451160441));
  CHECK_THAT(fit.log_evidence + 1e-6 * (std::log(alpha * lambda) - alpha - lambda),
             close_to(-2422.2442191009));
  const auto posterior = update(fit.prior, fit.likelihood, RegressionData{x, y});
  CHECK_THAT(posterior.mean()[1], close_to(-5.8591743825741));
  const likelihood::LinearKnownVariance first_row{x.row(0), Precision{alpha}};
  CHECK_THAT(predictive(posterior, first_row).stddev(), close_to(55.881762399917));

  x.colwise().normalize();
  const auto scaled = empirical_bayes(Ridge{vague, vague}, RegressionData{x, y});
  CHECK_THAT(scaled.noise_precision, close_to(0.00034101950714786));
  CHECK_THAT(scaled.coefficient_precision, close_to(1.1462296185518e-5));
}

TEST_CASE("Groups of one trial say nothing of their spread") {
  std::vector tosses(400, 0);
  std::fill_n(tosses.begin(), 100, 1);
  const auto fit = empirical_bayes(Beta{1, 1}, tosses);
  CHECK((!fit.converged && !fit.pooled));
  CHECK_THAT(fit.prior.alpha(), close_to(0.5, 1e-9));
  CHECK_THAT(fit.prior.beta(), close_to(1.5, 1e-9));
  CHECK_THAT(fit.log_evidence, close_to(100 * std::log(0.25) + 300 * std::log(0.75)));
}
