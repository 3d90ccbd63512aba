#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include <conjugate/conjugate.hpp>

#include "sequential/dense_dynamics.hpp"
#include "support/checks.hpp"
#include "support/data.hpp"

using namespace conjugate;

namespace dynamics {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;
using Dense = DenseDynamics::Matrix;
using Gappy = std::vector<std::optional<double>>;
using Case = std::optional<RegressionData<VectorXd, double>>;

/// In West and Harrison's terms, with a diagonal C.
MultivariateNormalInverseGamma<> prior_of(const std::vector<double>& m,
                                          const std::vector<double>& c, double s) {
  const MatrixXd unit = (VectorXd::Map(c.data(), std::ssize(c)) / s).asDiagonal();
  return {m, Covariance{unit}, InverseGamma{1, Scale{s}}};
}

double gap(const MatrixXd& found, const Dense& expected) {
  return (found - expected.cast<double>()).norm() / static_cast<double>(expected.norm());
}

std::vector<double> wandering(int count, unsigned seed = 1) {
  std::mt19937_64 rng{seed};
  double level = 0;
  return repeat(count, [&] {
    level += Normal{0.05, StdDev{0.2}}.sample(rng);
    return Normal{level, StdDev{1}}.sample(rng);
  });
}

/// A season, two predictors, a damped trend with singular known noise, and a block with no inverse.
struct EveryBlock {
  MatrixXd own{{0.5, 1, 0}, {-0.2, 0, 1}, {0, 0, 0}};
  MatrixXd jolts{{0.04, 0.02}, {0.02, 0.01}};
  DynamicLinearModel<> model;
  DenseDynamics dense{Dense::Identity(10, 10), Dense::Zero(10, 10), Dense::Zero(10, 10),
                      Dense::Constant(10, 1, 3), Dense::Identity(10, 10) * 5};
  std::vector<Case> data;

  explicit EveryBlock(double beta)
      : model{prior_of(std::vector(10, 3.0), std::vector(10, 5.0), 1),
              dynamic::Seasonal{4, Discount{0.95}} + dynamic::Regression{2, Discount{0.9}} +
                  dynamic::Trend{Damping{0.8}, Covariance{jolts}} +
                  dynamic::Block{std::array{1, 0, 0}, own, StdDev{0.5}},
              VarianceDiscount{beta}} {
    dense.beta = beta;
    dense.g.block(0, 0, 3, 3) = Dense{{0, 1, 0}, {-1, 0, 0}, {0, 0, -1}};
    dense.g.block(5, 5, 2, 2) = Dense{{1, 0.8}, {0, 0.8}};
    dense.g.block(7, 7, 3, 3) = own.cast<long double>();
    dense.inflation.block(0, 0, 3, 3).setConstant(1 / 0.95L - 1);
    dense.inflation.block(3, 3, 2, 2).setConstant(1 / 0.9L - 1);
    dense.known.block(5, 5, 2, 2) = jolts.cast<long double>();
    dense.known.diagonal().tail(3).setConstant(0.25);
    for (const double y : wandering(30)) {
      const VectorXd x{{std::sin(100 * y), std::cos(37 * y)}};
      const bool is_missing = data.size() % 7 == 3;
      data.push_back(is_missing ? Case{} : RegressionData{x, y});
      dense.step(design(x), is_missing ? std::nullopt : std::optional{y});
    }
  }

  static Dense design(const VectorXd& x) {
    return Dense{{1, 0, 1, x[0], x[1], 1, 0, 1, 0, 0}}.transpose();
  }
};

/// The greatest error of the draws' means and variances, in standard errors for normal draws.
double moment_error(const std::vector<double>& draws, double mean, double variance) {
  const Eigen::ArrayXd z =
      (Eigen::ArrayXd::Map(draws.data(), std::ssize(draws)) - mean) / std::sqrt(variance);
  return std::sqrt(static_cast<double>(z.size())) *
         std::max(std::abs(z.mean()), std::abs(z.square().mean() - 1) / std::numbers::sqrt2);
}

TEST_CASE("Evidences of different observations are not compared") {
  const std::vector values{1.0, 2.5, 2.0, 4.0, 4.5, 7.0};
  std::vector models{DynamicLinearModel{Jeffreys{}, dynamic::Level{Discount{0.9}}},
                     DynamicLinearModel{Jeffreys{}, dynamic::Trend{Discount{0.9}}}};
  models[0].observe(values);
  models[1].observe(values);
  CHECK(models[0].evidence_count() ==
        4);  // One observation goes to each state, and one to the variance.
  CHECK(models[1].evidence_count() == 3);
  CHECK_THROWS_WITH(model_probabilities(models), says("different numbers of observations"));
  CHECK_THROWS_WITH(bayes_factor(models[0], models[1]), says("different numbers of observations"));
}

TEST_CASE("a dynamic linear model follows the textbook's recursions") {
  EveryBlock all{GENERATE(1.0, 0.9)};
  const DynamicLinearModel start = all.model;
  all.model.observe(all.data);
  CHECK(all.model.count() == 30);
  CHECK_THAT(all.model.log_evidence(), close_to(static_cast<double>(all.dense.log_evidence)));
  CHECK(gap(all.model.posterior().location(), all.dense.m) < 1e-12);
  CHECK(gap(all.model.posterior().unit_covariance(), all.dense.c) < 1e-12);
  CHECK(gap(all.model.state().scale(), all.dense.c * all.dense.s) < 1e-12);

  const MatrixXd future{{1, 2}, {0, -1}, {3, 0.5}, {0.1, 0.2}, {2, 2}};
  const auto fan = all.model.forecasts(future);
  for (int k = 0; k < 5; ++k) {
    const auto [location, scale] = all.dense.forecast(k + 1, EveryBlock::design(future.row(k)));
    const StudentT<> one = all.model.forecast(k + 1, future.row(k));
    CHECK(one == fan.at(static_cast<std::size_t>(k)));
    CHECK_THAT(one.location(), close_to(location, 1e-11));
    CHECK_THAT(one.scale(), close_to(scale));
    CHECK_THAT(one.dof(), close_to(static_cast<double>(all.dense.n * all.dense.beta)));
  }

  const Dense season = Dense{{1, 0, 1, 0, 0, 0, 0, 0, 0, 0}};
  CHECK_THAT(all.model.contribution(0).scale(),
             close_to(std::sqrt(static_cast<double>(
                 all.dense.s * DenseDynamics::sandwich(season, all.dense.c)(0, 0)))));
  CHECK_THAT(all.model.contribution(1, {0, 2}).location(),
             close_to(2 * all.model.state().location()[4]));
  CHECK_THAT(all.model.contribution(0, all.model.state()).scale(),
             close_to(all.model.contribution(0).scale()));

  const auto states = smooth(start, all.data);
  all.dense.smooth();
  for (std::size_t t = 0; t < states.size(); ++t) {
    CHECK(gap(states[t].location(), all.dense.means[t]) < 1e-11);
    CHECK((all.dense.beta < 1 ||
           gap(states[t].scale(), all.dense.covariances[t] * all.dense.s) < 1e-11));
  }
}

TEST_CASE("paths are draws from the smoothed states and the forecasts") {
  const double beta = GENERATE(1.0, 0.95);
  std::vector<double> data = wandering(120);
  std::for_each(data.begin(), data.begin() + 40, [](double& y) { y *= 4; });
  DynamicLinearModel model{Jeffreys{},
                           dynamic::Trend{Discount{0.9}} + dynamic::Seasonal{2, Variance{0.1}},
                           VarianceDiscount{beta}};
  std::mt19937_64 rng{1};
  const auto states = smooth(model, data);
  const auto paths = sample_paths(model, data, 1500, rng);
  for (const int t : {0, 1, 30, 60, 119}) {
    std::size_t i = 0;
    CHECK(kolmogorov(states.at(static_cast<std::size_t>(t)).marginal(2),
                     repeat(1500, [&] { return paths[i++](t, 2); })) < kolmogorov_bound);
  }
  CHECK((states[20].marginal(2).scale() > 1.3 * states[90].marginal(2).scale()) == (beta < 1));
  model.observe(data);
  CHECK(kolmogorov(model.forecast(9), repeat(1500, [&] {
                     return model.sample_future(9, rng).outcomes[8];
                   })) < kolmogorov_bound);
}

TEST_CASE("Jeffreys' prior is the limit of vague ones") {
  const std::vector<double> y = wandering(40);
  SECTION("with no discount it is least squares, also for a predictor that starts late") {
    MatrixXd x{40, 4};
    for (int t = 0; t < 40; ++t) {
      x.row(t) << 1, t - 39, t >= 20 ? 1 : 0, t >= 20 && t != 25 ? 0.3 : 0;
    }
    DynamicLinearModel model{Jeffreys{},
                             dynamic::Trend{Discount{1}} + dynamic::Regression{2, Discount{1}}};
    const auto row = [&](int t) {
      return RegressionData{VectorXd{x.row(t).tail(2)}, y.at(static_cast<std::size_t>(t))};
    };
    for (int t = 0; t < 40; ++t) {
      CHECK(model.can_forecast() == (t > 2));
      CHECK(refuses([&] { return model.forecast(1, {0, 0}); }) == (t <= 2));
      CHECK(refuses([&] { return model.forecast(1, {1, 0.3}); }) == (t <= 20));
      CHECK(refuses([&] { return model.posterior(); }) == (t <= 25));
      model.observe(row(t));
    }
    const Dense unit = DenseDynamics::inverse(
        DenseDynamics::times(x.transpose().cast<long double>(), x.cast<long double>()));
    const VectorXd outcomes = VectorXd::Map(y.data(), 40);
    const Dense fit =
        DenseDynamics::times(unit, x.transpose().lazyProduct(outcomes).cast<long double>());
    CHECK(gap(model.posterior().location(), fit) < 1e-12);
    CHECK(gap(model.posterior().unit_covariance(), unit) < 1e-12);
    CHECK(model.posterior().shape() == 18);
    CHECK_THAT(2 * model.posterior().scale(),
               close_to((outcomes - x.lazyProduct(fit.cast<double>())).squaredNorm()));
  }
  SECTION("known noise is added from the start") {
    const auto blocks = dynamic::Trend{Variance{0.1}} + dynamic::Seasonal{5, Variance{0.02}} +
                        dynamic::Regression{1, Variance{0.1}};
    std::vector<Case> data{std::nullopt};
    for (const double value : y) {
      data.push_back(
          data.size() == 3
              ? Case{}
              : RegressionData{VectorXd::Constant(1, static_cast<double>(data.size() > 15)),
                               value});
    }
    const auto flat = smooth(DynamicLinearModel{Jeffreys{}, blocks, Variance{2}}, data);
    const MultivariateNormal wide{VectorXd::Zero(7), Covariance{1e12 * MatrixXd::Identity(7, 7)}};
    const auto vague = smooth(DynamicLinearModel{wide, blocks, Variance{2}}, data);
    for (std::size_t t = 0; t < flat.size(); ++t) {
      CHECK((flat[t].mean() - vague[t].mean()).norm() < 1e-8);
      CHECK((flat[t].covariance() - vague[t].covariance()).norm() < 1e-8);
    }
  }
  SECTION("what is not determined is refused") {
    DynamicLinearModel twice{Jeffreys{},
                             dynamic::Level{Discount{0.9}} + dynamic::Trend{Discount{0.9}}};
    twice.observe(y);
    CHECK_THROWS_WITH(twice.forecast(), says("collinear"));
    DynamicLinearModel stuck{Jeffreys{}, dynamic::Trend{Discount{0.9}}};
    stuck.observe(std::vector{0.1, 0.2, 0.3, 0.4, 0.5});
    CHECK_THROWS_WITH(stuck.forecast(), says("fits exactly"));
    CHECK_THROWS_WITH(
        (DynamicLinearModel{Jeffreys{},
                            dynamic::Block{std::array{1, 0}, MatrixXd::Ones(2, 2), Variance{1}}}),
        says("an inverse"));
  }
}

TEST_CASE("a state that the data never touches does not wind up", "[long]") {
  DynamicLinearModel model{
      prior_of({0, 0, 0}, {1, 1, 1}, 1),
      dynamic::Trend{Damping{0.5}, Discount{0.9}} + dynamic::Regression{1, Discount{0.9}}};
  DynamicLinearModel without{prior_of({0, 0}, {1, 1}, 1),
                             dynamic::Trend{Damping{0.5}, Discount{0.9}}};
  const std::vector<double> y = wandering(100'000);
  model.observe(RegressionData{std::vector(y.size(), 0.0), y});
  without.observe(y);
  CHECK_THAT(model.log_evidence(), close_to(without.log_evidence()));
  CHECK(model.posterior().unit_covariance()(2, 2) < 2e8);
  model.observe(RegressionData{std::vector{1.0}, without.forecast().location() + 50});
  CHECK_THAT(model.state().location()[2], close_to(50, 1e-7));

  DynamicLinearModel level{prior_of({0}, {1}, 1), dynamic::Level{Discount{0.9}},
                           VarianceDiscount{0.9}};
  level.observe(std::vector(800'000, 2.0));
  CHECK_THAT(level.posterior().unit_covariance()(0, 0), close_to(0.1));
  level.observe(Gappy(100'000));
  level.observe(std::vector{7, 9, 8});
  CHECK_THAT(level.forecast().location(), WithinAbs(8, 0.1));
}

TEST_CASE("a smoothed level keeps moving through a long gap") {
  Gappy y(402);
  y.front() = 0;
  y.back() = 10;
  const auto states =
      smooth(DynamicLinearModel{prior_of({0}, {1}, 1), dynamic::Level{Discount{0.9}}}, y);
  // Each step back is (1 − δ) × the filtered mean, which is 0, + δ × the next smoothed one.
  CHECK_THAT(states[381].location()[0], close_to(10 * std::pow(0.9, 20), 1e-7));
  CHECK(states[381].marginal(0).scale() > 1000);
}

TEST_CASE("a coefficient keeps moving after its predictor shrinks") {
  DynamicLinearModel model{prior_of({0}, {1e-12}, 1), dynamic::Regression{1, Discount{0.9}}};
  double precision = 1e12;
  double weighted = 0;
  for (const double y : wandering(400)) {
    const double x = model.count() < 10 ? 1e6 : 1;
    model.observe(RegressionData{std::vector{x}, y});
    precision = 0.9 * precision + x * x;
    weighted = 0.9 * weighted + x * y;
  }
  CHECK_THAT(model.posterior().location()[0], close_to(weighted / precision, 1e-11));
  CHECK_THAT(model.posterior().unit_covariance()(0, 0), close_to(1 / precision, 1e-11));
}

TEST_CASE("a draw of the future that overflows is refused") {
  const DynamicLinearModel model{
      prior_of({1}, {1}, 1),
      dynamic::Block{std::array{1}, MatrixXd::Constant(1, 1, 10), Variance{1}}};
  std::mt19937_64 rng{1};
  CHECK_THROWS_WITH(model.sample_future(400, rng), says("limit"));
}

TEST_CASE("rare events outlast long runs of zeros") {
  DynamicPoisson screened{Gamma{1, Rate{1}}, Discount{0.8}, SetAside{}};
  screened.observe(std::vector(3000, 0));
  CHECK(screened.forecast(1000).quantile(0.99) == 0);
  CHECK(screened.observe(std::vector{999, 0, 1}) == std::vector<std::int64_t>{3000});
  CHECK_THAT(screened.posterior().shape(), close_to(1));
  screened.observe(std::vector<std::optional<int>>(3000));
  CHECK(screened.forecast().quantile(0.99) == 0);
}

TEST_CASE("improbable observations are set aside, until the series has plainly moved") {
  std::vector<double> y = wandering(60);
  y[20] = 1e6;
  std::for_each(y.begin() + 40, y.end(), [](double& value) { value += 100; });
  DynamicLinearModel screened{Jeffreys{}, dynamic::Level{Discount{0.8}}, SetAside{}};
  CHECK(screened.observe(y) == std::vector<std::int64_t>{20, 40, 41, 42});
  Gappy kept{y.begin(), y.end()};
  kept[20] = kept[40] = kept[41] = kept[42] = std::nullopt;
  DynamicLinearModel plain{Jeffreys{}, dynamic::Level{Discount{0.8}}};
  CHECK(plain.observe(kept).empty());
  CHECK(screened.forecast() == plain.forecast());
  CHECK(screened.log_evidence() == plain.log_evidence());

  DynamicPoisson rate{Gamma{50, Rate{1}}, Discount{0.9}, SetAside{}};
  CHECK(rate.observe(std::vector{48, 55, 500, 51, 0, 47}) == std::vector<std::int64_t>{2, 4});
}

TEST_CASE("a bad step is named, and changes nothing") {
  DynamicLinearModel model{prior_of({0, 0}, {1, 1}, 1),
                           dynamic::Level{Discount{0.9}} + dynamic::Regression{1, Discount{1}}};
  const DynamicLinearModel before = model;
  const auto table = [](double x, double y) {
    return RegressionData{std::vector{1.0, x}, std::vector{1.0, y}};
  };
  CHECK_THROWS_WITH(model.observe(table(1, not_a_number)), says("observation 1 is nan"));
  CHECK_THROWS_WITH(model.observe(table(inf, 1)), says("observation 1: predictor 0 is inf"));
  CHECK_THROWS_WITH(model.observe(table(1, 1e200)), says("limit"));
  CHECK_THROWS_AS(model.observe(std::vector{1.0}), std::invalid_argument);
  CHECK_THROWS_WITH(model.forecast(), says("the number of predictors is 0, but it must be 1"));
  CHECK_THROWS_WITH(model.forecast(0, {1}), says("steps is 0"));
  CHECK(model == before);
  CHECK_THROWS_WITH((DynamicLinearModel{prior_of({0}, {1}, 1), dynamic::Trend{Discount{0.9}}}),
                    says("size of the prior"));
  CHECK_THROWS_WITH(dynamic::Level{Discount{0}}, says("discount is 0"));
  CHECK_THROWS_WITH((dynamic::Seasonal{7, Harmonics{4}, Discount{1}}), says("from 1 to 3"));
  CHECK_THROWS_WITH((dynamic::Seasonal{1e9, Discount{1}}), says("1024"));
  DynamicPoisson rate{Gamma{1, Rate{1}}, Discount{0.9}};
  CHECK_THROWS_WITH(rate.observe(std::vector{1, -1}), says("observation 1"));
  CHECK(rate.count() == 0);
}

TEST_CASE("drift takes an unknown variance") {
  const InverseGamma noise{2, Scale{3}};
  CHECK(drift(NormalInverseGamma{2, 4, noise}, 2, Variance{1}) ==
        NormalInverseGamma{4, 0.5, noise});
  const auto moved = drift(prior_of({1, 2}, {1, 2}, 1), MatrixXd{{1, 1}, {0, 1}},
                           Covariance{MatrixXd{{0, 0}, {0, 3}}});
  CHECK(gap(moved.unit_covariance(), Dense{{3, 2}, {2, 5}}) < 1e-15);
  CHECK(moved.variance_marginal() == InverseGamma{1, Scale{1}});
}

TEST_CASE("a dynamic Poisson rate agrees with its beta form") {
  DynamicPoisson model{Gamma{4, Rate{2}}, Discount{0.5}};
  const std::vector<std::optional<Events>> data{Events{3, 2}, std::nullopt, Events{1, 0.25}};
  const auto rates = smooth(model, data);
  std::mt19937_64 rng{1};
  const auto paths = sample_paths(model, data, 20'000, rng);
  model.observe(data);
  CHECK(model.posterior() == Gamma{2.25, Rate{1}});
  CHECK_THAT(model.log_evidence(),
             close_to(std::log(4.0 / 9 * 8 / 27 * 1.25 * std::pow(0.75, 1.25) * 0.25)));

  // Paths drawn forwards, and weighted by their likelihood.
  double total = 0;
  double mean = 0;
  for (int i = 0; i < 20'000; ++i) {
    const double first = Gamma{5, Rate{3}}.sample(rng);
    const double last = first * Beta{2.5, 2.5}.sample(rng) * 2 * Beta{1.25, 1.25}.sample(rng) * 2;
    total += Poisson{last / 4}.pdf(1);
    mean += Poisson{last / 4}.pdf(1) * first;
  }
  CHECK_THAT(rates[0].mean(), close_to(mean / total, 0.02));
  std::size_t i = 0;
  CHECK(moment_error(repeat(20'000, [&] { return paths[i++][0]; }), rates[0].mean(),
                     rates[0].variance()) < 6);

  const DynamicPoisson busy{Gamma{400, Rate{5}}, Discount{0.8}};
  const GammaPoisson<> far = busy.forecast(10, Exposure{2});
  CHECK(kolmogorov(far, repeat(3000, [&] {
                     return busy.sample_future(10, rng, Exposure{2}).back();
                   })) < kolmogorov_bound);

  model.observe(std::vector(5000, 0));
  model.observe(std::vector<std::optional<int>>(5000));
  model.observe(7);
  CHECK_THAT(model.posterior().mean(), close_to(7));
}

void check_trace(const DynamicLinearModel<>& start, const std::vector<double>& y,
                 const std::string& file) {
  DynamicLinearModel model = start;
  const auto states = smooth(start, y);
  const auto lines = data_lines(file);
  REQUIRE(lines.size() == y.size());
  for (std::size_t t = 0; t < y.size(); ++t) {
    const StudentT<> forecast = model.forecast();
    model.observe(y[t]);
    const std::array found{forecast.location(),
                           forecast.scale() * forecast.scale(),
                           model.state().location()[0],
                           model.state().scale()(0, 0),
                           model.posterior().scale() / model.posterior().shape(),
                           states[t].location()[0],
                           states[t].scale()(0, 0)};
    const std::vector<double> expected = numbers(lines[t]);
    for (std::size_t k = 0; k < found.size(); ++k) {
      CHECK_THAT(found.at(k), close_to(expected.at(k + 1), 1e-12));
    }
  }
}

template <class Model, class Data>
double evidence_of(Model model, const Data& data) {
  model.observe(data);
  return model.log_evidence();
}

TEST_CASE("dynamic models of the Nile", "[data]") {
  const std::vector<double> flow = column("models/nile.csv", 1);
  const DynamicLinearModel start{prior_of({1000}, {1e5}, 15000), dynamic::Level{Discount{0.8}}};
  check_trace(start, flow, "models/nile_level_trace.csv");
  CHECK_THAT(evidence_of(start, flow), close_to(-641.880350991, 1e-11));

  Gappy gappy{flow.begin(), flow.end()};
  std::fill_n(gappy.begin() + 20, 20, std::nullopt);
  std::fill_n(gappy.begin() + 60, 20, std::nullopt);
  CHECK_THAT(evidence_of(start, gappy), close_to(-390.384191835, 1e-11));
  CHECK_THAT(smooth(start, gappy)[39].scale()(0, 0), close_to(59725.7387141, 1e-11));

  const DynamicLinearModel known{
      MultivariateNormal{std::vector{1000.0}, Covariance{MatrixXd::Constant(1, 1, 1e5)}},
      dynamic::Level{Variance{1469.1}}, Variance{15099}};
  CHECK_THAT(evidence_of(known, flow), close_to(-639.306900664, 1e-11));
  CHECK_THAT(smooth(known, flow)[27].covariance()(0, 0), close_to(2326.75695012, 1e-11));
}

TEST_CASE("dynamic models of gas, revenue and disasters", "[data]") {
  std::vector<double> gas = column("models/uk_gas.csv", 2);
  std::ranges::transform(gas, gas.begin(), [](double x) { return std::log(x); });
  const auto prior = prior_of({5, 0, 0, 0, 0}, {1, 0.01, 0.25, 0.25, 0.25}, 0.01);
  const auto blocks = dynamic::Trend{Discount{0.9}} + dynamic::Seasonal{4, Discount{0.95}};
  check_trace({prior, blocks}, gas, "models/uk_gas_trace.csv");
  CHECK_THAT(evidence_of(DynamicLinearModel{prior, blocks, VarianceDiscount{0.95}}, gas),
             close_to(64.7363579741, 1e-11));

  std::vector<Case> revenue;
  for (const std::string& line : data_lines("models/freeny.csv")) {
    const std::vector<double> row = numbers(line);
    revenue.emplace_back(RegressionData{VectorXd{{row[1] - 4.5, row[2] - 6}}, row[0]});
  }
  const DynamicLinearModel freeny{
      prior_of({9, 0, 0}, {1, 1, 1}, 0.001),
      dynamic::Level{Discount{0.9}} + dynamic::Regression{2, Discount{0.98}}};
  CHECK_THAT(evidence_of(freeny, revenue), close_to(83.2273628588, 1e-11));
  CHECK_THAT(smooth(freeny, revenue)[19].location()[2], close_to(1.33739268435, 1e-11));

  const std::vector<double> coal = column("models/coal.csv", 1);
  const DynamicPoisson rate{Gamma{3, Rate{1}}, Discount{0.85}};
  CHECK_THAT(evidence_of(rate, coal), close_to(-174.444167415, 1e-11));
  CHECK_THAT(smooth(rate, coal)[39].mean(), close_to(1.97146487924, 1e-11));
  CHECK_THAT(smooth(rate, coal)[39].variance(), close_to(0.185853669645, 1e-11));
}

}  // namespace
}  // namespace dynamics
