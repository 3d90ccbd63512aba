/// \file
/// The spellings that programs are written against. Lines are added here, and never changed.
#pragma once

#include <cmath>
#include <random>
#include <span>
#include <sstream>
#include <string>
#include <vector>

#include <conjugate/conjugate.hpp>

#include "expect.hpp"

namespace spellings {

using namespace conjugate;

inline bool about(double a, double b) { return std::abs(a - b) <= 1e-9 * std::abs(b); }

inline void update_and_predict() {
  std::vector<bool> tosses{true, false, true, true};
  Beta posterior = update(Beta{1, 1}, tosses);
  EXPECT(posterior == Beta<double>(4, 2) && about(predictive(posterior).pdf(true), 2.0 / 3));
  auto [lower, upper] = credible_interval(posterior, 0.95);
  EXPECT(about(posterior.cdf(lower), 0.025) && about(posterior.sf(upper), 0.025));

  const std::vector counts{4, 5, 4, 1};
  auto rate = update(Gamma{2, Rate{1}}, likelihood::Poisson{}, std::vector{4, 5, 4, 1});
  EXPECT(predictive(rate, likelihood::Poisson{Exposure{10}}).quantile(0.99) > 32);
  EXPECT(log_evidence(Gamma{2, Rate{1}}, likelihood::Poisson{}, counts) < 0);
  EXPECT(update(Gamma{2, Rate{1}}, summarize(likelihood::Poisson{}, std::span{counts})) == rate);
  static_assert(ConjugateTo<Beta<>, likelihood::Bernoulli> &&
                !ConjugateTo<Beta<>, likelihood::Poisson>);
  EXPECT(conjugacy<Beta<>, likelihood::Bernoulli>::posterior(
             Beta{1, 1}, summarize(likelihood::Bernoulli{}, tosses)) == posterior);

  EXPECT(update(Beta{1, 1}, Trials{.successes = 7, .trials = 10}) == Beta{8, 4});
  EXPECT(predictive(Beta{2, 3}, likelihood::Binomial{10}) == BetaBinomial{10, 2, 3});
  EXPECT(update(Gamma{2, Rate{1}}, Events{.count = 5, .exposure = 94.3}).shape() == 7);
  EXPECT(update(Gamma{2, Rate{1}}, Lifetime{.time = 3.2, .censored = false}).shape() == 3);
  EXPECT(update(Gamma{2, Rate{1}}, Lifetime{.time = 3, .censored = true, .entry = 1}).rate() == 3);
  EXPECT(predictive(Gamma{3, Rate{10}}, likelihood::Exponential{}) == Lomax{3, Scale{10}});
  const Normal mean = update(Normal{0, Variance{0.02}}, Measurement{1.8, Variance{0.02}});
  EXPECT(about(predictive(mean, likelihood::NormalKnownVariance{Variance{1}}).variance(), 1.01));
  const NormalInverseGamma both{1.9, 1, InverseGamma{0.5, Scale{0.005}}};
  EXPECT(predictive(update(both, Moments{9, 1.8, SampleVariance{0.1}})).dof() == 10);
  EXPECT(both.mean_marginal().location() == 1.9 && both.variance_marginal().shape() == 0.5);
  EXPECT(predictive(update(Dirichlet{1, 1, 1}, 2), likelihood::Categorical{3}).pdf(2) == 0.5);
  const Dirichlet shares = update(Dirichlet{1, 1, 1}, Counts{std::vector{3, 0, 1}});
  EXPECT(predictive(shares, likelihood::Multinomial{3, 10}) ==
         DirichletMultinomial{10, std::vector{4.0, 1.0, 2.0}});
}

template <class D>
void scalar_members(const D& d) {
  std::mt19937_64 rng{1};
  const auto x = d.quantile(0.3);
  EXPECT(about(std::log(d.pdf(x)), d.log_pdf(x)) && about(d.cdf(x) + d.sf(x), 1));
  EXPECT(d.log_cdf(x) < 0 && d.log_sf(x) < 0 && d.entropy() < 10 && d.mean() > 0);
  EXPECT(about(d.stddev() * d.stddev(), d.variance()) && d.pdf(d.mode()) >= d.pdf(x));
  EXPECT(d.sample(rng) >= d.support().lower && d.pdf(-1) == 0);
}

inline void distributions() {
  scalar_members(Gamma{2, Rate{4}});
  scalar_members(Poisson{2.5});
  EXPECT(Beta{2, 3}.alpha() == 2 && Beta<float>{2, 3}.beta() == 3 &&
         Beta<long double>{2, 3}.beta() == 3);
  EXPECT(Gamma{2, Scale{0.25}}.rate() == 4 && Gamma{2, Rate{4}}.scale() == 0.25);
  EXPECT(InverseGamma{3, Scale{2}}.scale() == 2 && Lomax{3, Scale{10}}.scale() == 10);
  EXPECT(Normal{0, StdDev{2}} == Normal{0, Variance{4}} &&
         Normal{0, Precision{0.25}}.variance() == 4);
  EXPECT(StudentT{5, 1.5, Scale{2}}.scale() == 2 && GammaPoisson{2, Rate{4}}.mean() == 0.5);
  const Dirichlet shares{1.0, 2.0, 3.0};
  EXPECT(shares.alpha().sum() == 6 && shares.marginal(0) == Beta{1, 5} &&
         shares.covariance()(0, 1) < 0);
  EXPECT(Bernoulli{0.3}.mean() == 0.3 && about(Binomial{10, 0.3}.mean(), 3));
  EXPECT(Exponential{Rate{2}}.mean() == 0.5 && Categorical{std::vector{0.2, 0.8}}.mode() == 1);
  std::ostringstream text;
  text << Beta{2, 3};
  EXPECT(text.str() == "Beta(alpha = 2, beta = 3)");

  const Gamma d{2, Rate{4}};
  const Interval shortest = hdi(d, 0.95);
  EXPECT(shortest.upper < credible_interval(d, 0.95).upper &&
         kl_divergence(d, Gamma{3, Rate{4}}) > 0);
  EXPECT(about(expectation(d, [](double x) { return x * x; }), 0.375));
  std::mt19937_64 rng{1};
  std::vector<double> points(3);
  Eigen::VectorXd out(3);
  sample(d, rng, points);
  log_pdf(d, points, out);
  EXPECT(about(log_likelihood(d, points), out.sum()));
  sample_each(std::vector(3, d), rng, out);
  EXPECT(out.minCoeff() > 0);
}

inline void summaries_and_streams() {
  const std::vector values{1.0, 2.0, 6.0};
  auto summary = summarize(likelihood::Normal{}, values);
  EXPECT(summary == summarize(likelihood::Normal{}, values, Threads{2}));
  summary.add(4);
  summary.add(4, Weight{0.5});
  summary.remove(4);
  summary.remove(4, Weight{0.5});
  summary += summarize<double>(likelihood::Normal{});
  EXPECT(about((summary + summary.scaled(0.9)).count(), 5.7) && about(summary.kernel().mean(), 3));

  Model model{Beta{1, 1}, likelihood::Bernoulli{}};
  model.observe(std::vector{1, 1, 1});
  model.observe(0, Weight{2});
  model.forget(1);
  model.forget(0, Weight{2});
  model.decay(0.5);
  model.merge(Model{Beta{1, 1}, likelihood::Bernoulli{}});
  EXPECT(model.posterior() == Beta{2, 1} && about(model.log_evidence(), std::log(0.5)));
  EXPECT(about(model.log_predictive(true), model.predictive().log_pdf(true)));
}

inline void priors_and_estimates() {
  const std::vector counts{1, 2, 3, 6};
  EXPECT(update(Flat{}, likelihood::Poisson{}, counts) == Gamma{13, Rate{4}});
  EXPECT(update(Jeffreys{}, likelihood::Normal{}, counts).mean_marginal().dof() == 3);
  EXPECT(about(prior_weight(Gamma{2, Rate{1}}, likelihood::Poisson{}, counts), 0.2));
  EXPECT(plug_in(Gamma{3, Rate{4}}, likelihood::Poisson{}) == Poisson{0.5});
  EXPECT(mle(likelihood::Bernoulli{}, false) == Bernoulli{0});
  Mixture prior{std::vector{Beta{6, 14}, Beta{14, 6}}, std::vector{0.5, 0.5}};
  EXPECT(prior.components().size() == 2 && about(update(prior, true).weights()[1], 0.7));
  auto fit = empirical_bayes(Beta{1, 1}, std::vector<Trials>{{0, 10}, {7, 12}, {3, 30}, {9, 11}});
  EXPECT(fit.converged && fit.log_evidence < 0 && fit.prior.alpha() > 0);
}

inline void vectors_and_regression() {
  const Eigen::Vector2d mean{0, 1};
  const Eigen::Matrix2d matrix = Eigen::Matrix2d::Identity();
  const Eigen::MatrixXd x{{1, 0}, {1, 1}, {1, 2}, {1, 3}};
  const Eigen::VectorXd y{{1, 3, 2, 5}};
  const Eigen::Vector2d row{1, 2};
  EXPECT(MultivariateNormal{mean, Covariance{matrix}}.marginal(1).mean() == 1);
  EXPECT(update(NormalInverseWishart{mean, 1, InverseWishart{4, Scale{matrix}}}, x).kappa() == 5);

  MultivariateNormalInverseGamma prior{mean, Covariance{matrix}, InverseGamma{2, Scale{1}}};
  auto fit = update(prior, RegressionData{x, y});
  auto ols = update(Jeffreys{}, likelihood::Linear{}, RegressionData{x, y});
  EXPECT(about(ols.coefficient_marginal().marginal(0).location(), 1.1));
  EXPECT(fit.variance_marginal().shape() == 4 &&
         predictive(fit, likelihood::Linear{row}).dof() == 8);
  EXPECT(update(fit, RegressionData{row, 1.5}).variance_marginal().shape() == 4.5);
}

inline void decisions() {
  const Beta a{1, 2};
  const Beta b{2, 1};
  EXPECT(about(prob_greater(b, a), 5.0 / 6) &&
         about(expected_loss(a, b) - expected_loss(b, a), 1.0 / 3));
  EXPECT(difference(b, a).quantile(0.025) < 0 && quotient(b, a).sf(1.02) < 5.0 / 6);
  EXPECT(about(prob_best(std::vector{a, b})[1], 5.0 / 6));

  std::mt19937_64 rng{1};
  Bandit bandit{Model{Beta{1, 1}, likelihood::Bernoulli{}}, 3};
  auto arm = bandit.choose(rng);
  bandit.observe(arm, true);
  EXPECT(bandit.posterior(arm) == b);

  ChangePoints detector{Beta{1, 1}, likelihood::Bernoulli{}, Hazard{0.01}};
  detector.observe(true);
  EXPECT(about(detector.log_evidence(), std::log(0.5)) && detector.run_length().mode() == 1);
}

inline void networks() {
  const std::vector<std::string> column_names{"Smoking", "Cancer"};
  network::Table table{column_names};
  table.add_row(std::vector<std::string>{"yes", "yes"});
  table.add_row(std::vector<std::string>{"no", "no"});
  network::Dag dag{column_names};
  dag.add_arc("Smoking", "Cancer");
  EXPECT(about(log_evidence(network::K2{}, dag, std::as_const(table)), std::log(1.0 / 24)));
  EXPECT(about(log_evidence(network::BDeu{10}, dag, table), std::log(5.0 / 88)));
  auto posterior = update(network::BDeu{10}, dag, table);
  EXPECT(about(predictive(posterior).query("Cancer", {{"Smoking", "yes"}}).at("yes"), 7.0 / 12));
  network::Dag best = network::learn_structure(network::BDeu{1}, table);
  EXPECT(best.size() == 2);
  std::istringstream stream{
      "variable A { type discrete [2] { x, y }; } probability (A) { table 0.25, 0.75; }"};
  network::Network net = network::read_bif(stream);
  EXPECT(net.query("A").at("y") == 0.75);
  EXPECT(network::JunctionTree{net}.marginals().at("A").at("y") == 0.75);
  EXPECT(net.intervene({{"A", "x"}}).most_probable().states.at("A") == "x");
  const auto arcs = network::arc_probabilities(network::BDeu{1}, table);
  EXPECT(about(arcs.at("Smoking", "Cancer"), arcs.at("Cancer", "Smoking")));
  table.add_row({"yes", ""});
  EXPECT(network::expectation_maximization(network::BDeu{10}, dag, table).converged);
  const network::RealTable reals{column_names, Eigen::MatrixXd{{1, 10}, {2, 21}, {4, 39}}};
  EXPECT(network::learn_structure(network::BGe{}, reals).arcs().size() == 1);
}

template <class Error, class Call>
std::string message_of(Call call) {
  try {
    call();
  } catch (const Error& error) {
    return error.what();
  }
  return {};
}

inline void printing() {
  EXPECT(CONJUGATE_VERSION_STRING == std::to_string(CONJUGATE_VERSION_MAJOR) + '.' +
                                         std::to_string(CONJUGATE_VERSION / 100 % 100) + '.' +
                                         std::to_string(CONJUGATE_VERSION_PATCH));
  std::ostringstream text;
  text << network::BGe{.dof = 9};
  EXPECT(text.str().starts_with("BGe(kappa = 1, dof = 9, scale = none"));
#if defined(__cpp_lib_format)
  EXPECT(std::format("{}", Beta{4, 2.5}) == "Beta(alpha = 4, beta = 2.5)");
  EXPECT(std::format("{:.>38.2f}", Interval{0.5, 1.0}) == "..Interval(lower = 0.50, upper = 1.00)");
  EXPECT(std::format("{:.1e}", network::StateProbabilities{"A", {"x"}, {1}}) == "A(x = 1.0e+00)");
  EXPECT(std::format("{}", Model{Beta{1, 1}, likelihood::Bernoulli{}}).starts_with("Model("));
#endif
}

inline void errors() {
  EXPECT(message_of<std::domain_error>([] {
           summarize(likelihood::Poisson{}, std::vector{1, -2});
         }) == "Poisson: observation 1 is -2, but a count must be a whole number from 0 up");
  EXPECT(!message_of<std::invalid_argument>([] {
            return update(Dirichlet{1, 1}, Counts{std::vector{3, 0, 1}});
          }).empty());
}

inline void check_all() {
  update_and_predict();
  distributions();
  summaries_and_streams();
  priors_and_estimates();
  vectors_and_regression();
  decisions();
  networks();
  printing();
  errors();
}

}  // namespace spellings
