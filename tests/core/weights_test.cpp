#include <array>
#include <cmath>
#include <cstddef>
#include <list>
#include <random>
#include <span>
#include <stdexcept>
#include <vector>

#include <conjugate/conjugate.hpp>

#include "support/checks.hpp"

using namespace conjugate;

namespace {

/// Like responsibilities, they go from 1 down to nearly nothing, and some are 0.
std::vector<double> soft_weights(std::size_t size) {
  std::mt19937_64 rng{5};
  std::vector<double> weights(size);
  for (double& weight : weights) {
    const double exponent = Exponential{Rate{rng() % 4 == 0 ? 0.01 : 1}}.sample(rng);
    weight = rng() % 9 == 0 ? 0 : std::exp(-exponent);
  }
  return weights;
}

Eigen::MatrixXd noisy_table(Eigen::Index rows, Eigen::Index columns, double offset) {
  std::mt19937_64 rng{6};
  Eigen::MatrixXd table(rows, columns);
  sample(Normal{offset, Variance{1}}, rng,
         std::span(table.data(), static_cast<std::size_t>(table.size())));
  return table;
}

/// `rows(first, count)` is some of the data, and `row(i)` is one observation.
template <class Prior, class L, class Some, class One>
void check_weighted(const Prior& prior, const L& likelihood, std::size_t size, Some rows, One row) {
  const std::vector<double> weights = soft_weights(size);
  Model singly{prior, likelihood};
  Model first_few = singly;
  Model whole = singly;
  for (std::size_t i = 0; i < size; ++i) {
    singly.observe(row(i), Weight{weights[i]});
    first_few = i == 9 ? singly : first_few;
  }
  const auto all = rows(0, size);
  whole.observe(all, Weights{weights});
  CHECK_THAT(whole.summary().count(), close_to(singly.summary().count(), 1e-15));
  CHECK_THAT(whole.log_evidence(), log_close_to(singly.log_evidence()));
  CHECK_THAT(log_evidence(prior, likelihood, all, Weights{weights}),
             log_close_to(singly.log_evidence()));
  CHECK_THAT(log_evidence(update(prior, likelihood, all, Weights{weights}), likelihood, row(0)),
             log_close_to(log_evidence(singly.posterior(), likelihood, row(0)), 1e-7));

  // What came at once can leave singly, and the other way round.
  for (std::size_t i = 10; i < size; ++i) {
    whole.forget(row(i), Weight{weights[i]});
  }
  singly.forget(rows(10, size - 10), Weights{std::span(weights).subspan(10)});
  CHECK_THAT(whole.log_evidence(), log_close_to(first_few.log_evidence(), 1e-9));
  CHECK_THAT(singly.log_evidence(), log_close_to(first_few.log_evidence(), 1e-9));
  whole.forget(rows(0, 10), Weights{std::span(weights).first(10)});
  CHECK(whole.summary().count() == 0);
}

template <class Prior, class L, class D>
void check_weighted_draws(const Prior& prior, const L& likelihood, const D& truth) {
  std::mt19937_64 rng{7};
  const std::vector<double> values = repeat(2101, [&] { return truth.sample(rng); });
  check_weighted(
      prior, likelihood, values.size(),
      [&](std::size_t first, std::size_t count) { return std::span(values).subspan(first, count); },
      [&](std::size_t i) { return values[i]; });
}

}  // namespace

TEST_CASE("Weights on numbers equal single weights, and can be removed") {
  check_weighted_draws(Beta{1, 2}, likelihood::Bernoulli{}, Bernoulli{0.3});
  check_weighted_draws(Gamma{2, Rate{1}}, likelihood::Poisson{}, Poisson{3});
  check_weighted_draws(Gamma{2, Rate{1e-9}}, likelihood::Poisson{Exposure{0.3}}, Poisson{1e9});
  check_weighted_draws(Gamma{2, Rate{1}}, likelihood::Exponential{}, Exponential{Rate{3}});
  check_weighted_draws(Dirichlet{1, 2, 3}, likelihood::Categorical{3}, Binomial{2, 0.3});
  for (const double offset : {0.0, 1e8}) {
    const Normal truth{offset, Variance{1}};
    check_weighted_draws(truth, likelihood::NormalKnownVariance{Variance{3}}, truth);
    check_weighted_draws(NormalInverseGamma{offset, 1, InverseGamma{2, Scale{3}}},
                         likelihood::Normal{}, truth);
  }
}

TEST_CASE("Weights on the rows of a table equal single weights, and can be removed") {
  const double offset = GENERATE(0, 1e4, 1e8);
  const Eigen::MatrixXd x = noisy_table(601, 3, offset);
  const Eigen::VectorXd mean = Eigen::VectorXd::Constant(3, offset);
  const InverseWishart noise{5, Scale{Eigen::MatrixXd{Eigen::MatrixXd::Identity(3, 3)}}};
  const auto rows = [&](std::size_t first, std::size_t count) -> Eigen::MatrixXd {
    return x.middleRows(static_cast<Eigen::Index>(first), static_cast<Eigen::Index>(count));
  };
  const auto row = [&](std::size_t i) { return rows(i, 1); };
  check_weighted(NormalInverseWishart{mean, 1, noise}, likelihood::MultivariateNormal{}, 601, rows,
                 row);
  check_weighted(noise, likelihood::MultivariateNormalKnownMean{mean}, 601, rows, row);
  const auto pairs = [&](std::size_t first, std::size_t count) {
    const Eigen::MatrixXd part = rows(first, count);
    return RegressionData{Eigen::MatrixXd{part.leftCols(2)}, Eigen::VectorXd{part.col(2)}};
  };
  if (offset < 1e8) {
    const Eigen::MatrixXd unit = Eigen::MatrixXd::Identity(2, 2);
    check_weighted(MultivariateNormalInverseGamma{Eigen::VectorXd{unit.col(0)}, Covariance{unit},
                                                  InverseGamma{2, Scale{1}}},
                   likelihood::Linear{}, 601, pairs, [&](std::size_t i) { return pairs(i, 1); });
  }
}

TEST_CASE("Weighted normal data keeps its digits at an offset, and beside an outlier") {
  // 1e8 and 1e8 + 3, at weights of 0.2 and 0.1, have the mean 1e8 + 1 and the variance 2.
  std::vector<double> values;
  std::vector<double> weights;
  for (int i = 0; i < 500; ++i) {
    values.insert(values.end(), {1e8, 1e8 + 3});
    weights.insert(weights.end(), {0.2, 0.1});
  }
  const double outlier = GENERATE(1e10, 1e15, 1e20, 1e30);
  values.insert(values.begin(), outlier);
  weights.insert(weights.begin(), 0);
  const auto posterior = update(Jeffreys{}, likelihood::Normal{}, values, Weights{weights});
  CHECK_THAT(posterior.location(), close_to(1e8 + 1, 1e-15));
  CHECK_THAT(posterior.scale(), close_to(150));
  weights[0] = 0.7;
  auto summary = summarize(likelihood::Normal{}, values, Weights{weights});
  if (refuses([&] { summary.remove(outlier, Weight{0.7}); })) {
    CHECK(outlier > 1e10);
  } else {
    CHECK_THAT(summary.kernel().squares(), close_to(300, 1e-9));
  }
}

TEST_CASE("Weights refer to what outlives them, and own the rest") {
  const std::vector named{1.0, 2.0};
  const Eigen::MatrixXd table{{1, 2}, {2, 5}};
  const auto place = [](const Weights<>& weights) { return weights.values().data(); };
  CHECK(place(Weights{named}) == named.data());
  CHECK(place(Weights{std::span(named)}) == named.data());
  CHECK(place(Weights{table.col(1)}) == &table(0, 1));
  std::vector moved = named;
  const double* const storage = moved.data();
  const Weights taken{std::move(moved)};
  CHECK(taken.values().data() == storage);
  const std::vector kept{Weights{std::vector{1.0, 2.0}}, Weights{std::array{1.0, 2.0}},
                         Weights{Eigen::Vector2d{1, 2}}, Weights{Eigen::VectorXd{table.col(0)}},
                         Weights{table.row(0)},          Weights{table.col(0).array().abs()},
                         Weights{std::list{1, 2}},       Weights{std::vector{1.0F, 2.0F}}};
  for (const Weights<>& weights : kept) {
    CHECK(update(Beta{1, 1}, std::list{1, 0}, weights) == Beta{2, 3});
  }
  const std::vector third{1 / 3.0L};
  CHECK(update(Beta{1.0L, 1.0L}, true, Weights{third}).alpha() == 1 + third[0]);
  ModelArray coins{Beta{1, 1}, likelihood::Bernoulli{}, 2};
  coins.observe(1, std::vector{1, 0}, Weights{named});
  CHECK(coins.posterior(1) == Beta{2, 3});
}

TEST_CASE("Bad weights, sizes and values are named, and change nothing") {
  Model model{Gamma{1, Rate{1}}, likelihood::Poisson{}};
  model.observe(2);
  std::vector counts(100, 3.0);
  std::vector weights(100, 0.5);
  for (const double bad : {-1.0, inf, not_a_number}) {
    weights[61] = bad;
    CHECK_THROWS_WITH(model.observe(counts, Weights{weights}), says("Poisson: weight 61 is"));
  }
  weights[61] = 0;
  CHECK_THROWS_AS(model.observe(std::vector(99, 3.0), Weights{weights}), std::invalid_argument);
  CHECK_THROWS_WITH(model.observe(std::vector(101, 3.0), Weights{weights}),
                    says("the number of weights is 100, but it must be 101"));
  CHECK_FALSE(model.try_observe(3.0, Weights{weights}));
  CHECK_THROWS_AS(model.forget(counts, Weights{weights}), std::domain_error);
  counts[61] = 0.5;
  CHECK_THROWS_WITH(model.observe(counts, Weights{weights}), says("observation 61 is 0.5"));
  CHECK(model.posterior() == Gamma{3, Rate{2}});

  Eigen::MatrixXd x = noisy_table(300, 2, 0);
  auto summary = summarize(likelihood::MultivariateNormal{});
  CHECK_THROWS_AS(summary.add(x, Weights{weights}), std::invalid_argument);
  x(280, 1) = not_a_number;
  CHECK_THROWS_WITH(summary.add(x, Weights{std::vector(300, 0.0)}), says("observation 280"));
  CHECK(summary.count() == 0);
}
