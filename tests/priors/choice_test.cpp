// Values without a source beside them are mpmath's, from the definitions.
#include <cmath>
#include <random>
#include <vector>

#include <conjugate/conjugate.hpp>

#include "support/checks.hpp"
#include "support/outside_pair.hpp"

using namespace conjugate;

namespace {

template <template <class> class Family>
void check_beliefs(double lowest, double highest) {
  std::mt19937_64 rng{11};
  std::uniform_real_distribution<double> unit;
  const auto value = [&] { return lowest * std::pow(highest / lowest, unit(rng)); };
  for (int round = 0; round < 40; ++round) {
    const double mean = value();
    const double spread = std::min(mean, 0.3) * std::pow(1e-4, unit(rng));
    CHECK_THAT(from_moments<Family>(mean, StdDev{spread}).mean(), close_to(mean));
    CHECK_THAT(from_moments<Family>(mean, StdDev{spread}).stddev(), close_to(spread));

    const Quantile low{0.4 * std::pow(1e-6, unit(rng)), mean};
    const Quantile high{0.5 + 0.499 * unit(rng),
                        round % 2 == 0 ? mean + spread : std::max(value(), 1.1 * mean)};
    const auto prior = from_quantiles<Family>(high, low);
    CAPTURE(prior);
    CHECK_THAT(prior.quantile(low.probability), close_to(low.value, 1e-10));
    CHECK_THAT(prior.quantile(high.probability), close_to(high.value, 1e-10));
  }
}

/// Each observation's evidence under a posterior that is built afresh from the others.
template <class Prior, class L, class T>
void check_left_out(const Prior& prior, const L& model, const std::vector<T>& data) {
  const auto [total, pointwise] = leave_one_out(prior, model, data);
  REQUIRE(pointwise.size() == data.size());
  double sum = 0;
  for (std::size_t i = 0; i < data.size(); ++i) {
    std::vector<T> rest = data;
    rest.erase(rest.begin() + static_cast<std::ptrdiff_t>(i));
    CHECK_THAT(pointwise[i],
               log_close_to(log_evidence(update(prior, model, rest), model, data[i])));
    sum += pointwise[i];
  }
  CHECK_THAT(total, close_to(sum));
}

}  // namespace

TEST_CASE("A prior has the moments and the quantiles that were asked for") {
  check_beliefs<Beta>(1e-6, 0.7);
  check_beliefs<Gamma>(1e-4, 1e6);
  check_beliefs<InverseGamma>(1e-4, 1e6);
  check_beliefs<Normal>(0.1, 10);
  CHECK(from_moments<Gamma>(2.0F, Variance{1.0F}) == Gamma{4.0F, Rate{2.0F}});
}

TEST_CASE("A prior is worth its pseudo-observations") {
  CHECK(from_pseudo_observations<Beta>(0.25, 20) == Beta{5, 15});
  CHECK(from_pseudo_observations<Dirichlet>({0.5, 0.25, 0.25}, 8) == Dirichlet{4, 2, 2});
  CHECK(from_pseudo_observations<Gamma>(3, 5, likelihood::Poisson{Exposure{2}}) ==
        Gamma{30, Rate{10}});
  CHECK(from_pseudo_observations<Gamma>(2, 5, likelihood::Exponential{}) == Gamma{5, Rate{2.5}});
  CHECK(from_pseudo_observations<InverseGamma>(3, 10, likelihood::NormalKnownMean{0}) ==
        InverseGamma{5, Scale{12}});
  CHECK(from_pseudo_observations<Normal>(1, 8, likelihood::NormalKnownVariance{Variance{4}}) ==
        Normal{1, Variance{0.5}});

  CHECK(effective_sample_size(Beta{5, 15}) == 20);
  CHECK(effective_sample_size(Dirichlet{4, 2, 2}) == 8);
  CHECK(effective_sample_size(Gamma{30, Rate{10}}, likelihood::Poisson{Exposure{2}}) == 5);
  CHECK(effective_sample_size(InverseGamma{5, Scale{12}}, likelihood::NormalKnownMean{0}) == 10);
  CHECK(effective_sample_size(Normal{1, Variance{0.5}},
                              likelihood::NormalKnownVariance{Variance{4}}) == 8);
  CHECK(effective_sample_size(NormalInverseGamma{0, 7, InverseGamma{1, Scale{1}}}) == 7);
}

TEST_CASE("An impossible belief says what is possible") {
  CHECK_THROWS_WITH(from_moments<Beta>(0.5, StdDev{0.6}), says("has one below 0.5"));
  CHECK_THROWS_WITH(from_moments<Beta>(1.5, StdDev{0.1}), says("above 0 and below 1"));
  CHECK_THROWS_WITH(from_moments<Gamma>(-1, StdDev{1}), says("positive"));
  CHECK_THROWS_WITH(from_quantiles<Gamma>({0.1, 5}, {0.9, 2}), says("above the other, 5"));
  CHECK_THROWS_WITH(from_quantiles<Gamma>({0.1, 1}, {0.1, 2}), says("must differ"));
  CHECK_THROWS_WITH(from_quantiles<Gamma>({0.1, 1}, {0.1001, 1e9}), says("beyond the limits"));
  CHECK_THROWS_WITH(from_quantiles<Normal>({0, 1}, {0.5, 2}), says("probability is 0"));
  CHECK_THROWS_WITH(from_pseudo_observations<Dirichlet>({0.5, 0.25}, 8), says("it must be 1"));
  CHECK_THROWS_WITH(from_pseudo_observations<InverseGamma>(3, 2, likelihood::NormalKnownMean{0}),
                    says("only above 2"));
}

TEST_CASE("Maximum entropy finds the widest member with a mass in an interval") {
  const Gamma rate = max_entropy<Gamma>(Interval{1, 10}, 0.9);
  CHECK_THAT(rate.shape(), close_to(3.3343394307803503, 1e-9));
  CHECK_THAT(rate.rate(), close_to(0.59791470550270294, 1e-9));
  CHECK_THAT(max_entropy<Gamma>({0, 10}, 0.9).shape(), close_to(1.6835558254081321, 1e-9));
  CHECK_THAT(max_entropy<Gamma>({1e-300, 10}, 0.9).shape(), close_to(1.6835558254081321, 1e-9));
  CHECK_THAT(max_entropy<Beta>({0.1, 0.4}, 0.9).beta(), close_to(15.511949959689244, 1e-9));
  CHECK_THAT(max_entropy<Beta>({0.1, 0.4}, 0.3).beta(), close_to(1, 1e-9));
  CHECK_THAT(max_entropy<InverseGamma>({1, 10}, 0.9).scale(), close_to(10.901932893590438, 1e-9));
  CHECK_THAT(max_entropy<Normal>({-1, 3}, 0.95).stddev(), close_to(2 / 1.959963984540054));

  CHECK_THROWS_WITH(max_entropy<Normal>({0, inf}, 0.9), says("ever wider"));
  CHECK_THROWS_WITH(max_entropy<Gamma>({0, 1}, 0.2), says("ever wider"));
  CHECK_THROWS_WITH(max_entropy<Beta>({0.5, 2}, 0.9), says("ends at 1"));
  CHECK_THROWS_WITH(max_entropy<Beta>({0.1, 0.4}, 1), says("mass is 1"));
}

TEST_CASE("Maximum entropy over a finite set meets its expectations") {
  const std::vector<double> faces{1, 2, 3, 4, 5, 6};
  const std::vector<double> squares{1, 4, 9, 16, 25, 36};
  CHECK(max_entropy(4).probabilities() == std::vector(4, 0.25));
  const Categorical die = max_entropy(6, {{faces, 4.5}});  // Jaynes' Brandeis die
  CHECK_THAT(die.pdf(0), close_to(0.054353167826491518));
  CHECK_THAT(die.pdf(5), close_to(0.34749406577406109));
  CHECK_THAT(max_entropy(6, {{faces, 4.5}, {faces, 4.5}}).pdf(0), close_to(die.pdf(0)));
  CHECK(max_entropy(6, {{faces, 6}}).pdf(5) == 1);
  CHECK_THAT(max_entropy(3, {{{0, 1, 2}, 1e-40}}).pdf(1), close_to(1e-40));
  CHECK_THAT(max_entropy(6, {{faces, 3}, {squares, 10}}).variance(), close_to(1));
  CHECK_THAT(max_entropy(6, {{faces, 3.5}, {squares, 12.5}}).pdf(2), close_to(0.5, 1e-10));

  CHECK_THROWS_WITH(max_entropy(6, {{faces, 7}}), says("from 1 to 6"));
  CHECK_THROWS_WITH(max_entropy(6, {{faces, 3.5}, {squares, 12.49}}), says("no distribution"));
  CHECK_THROWS_WITH(max_entropy(6, {{faces, 1}, {squares, 36}}), says("no distribution"));
  CHECK_THROWS_AS(max_entropy(5, {{faces, 3}}), std::invalid_argument);
  CHECK_THROWS_AS(max_entropy(0), std::domain_error);
}

TEST_CASE("A power prior discounts history") {
  const Trials history{.successes = 30, .trials = 100};
  CHECK(power_prior(Beta{1, 1}, history, 0.5) == Beta{16, 36});
  CHECK(power_prior(Beta{1, 1}, history, 0) == Beta{1, 1});
  CHECK(power_prior(Jeffreys{}, likelihood::Poisson{}, std::vector{3, 5}, 0.25) ==
        Gamma{2.5, Rate{0.5}});
  CHECK_THROWS_WITH(power_prior(Beta{1, 1}, history, 2), says("discount is 2"));
}

TEST_CASE("A mixture's effective sample size is its expected information ratio") {
  const Mixture rates{std::vector{Gamma{3, Rate{1}}, Gamma{20, Rate{4}}}};
  const Mixture means{std::vector{Normal{-2, StdDev{2}}, Normal{2, StdDev{2}}}};
  CHECK_THAT(effective_sample_size(robustify(Beta{12, 28}, Beta{2, 2}, 0.2)),
             close_to(26.381798287469823, 1e-10));
  CHECK_THAT(effective_sample_size(rates, likelihood::Poisson{Exposure{2}}),
             close_to(0.76986312781909888, 1e-10));
  CHECK_THAT(effective_sample_size(means, likelihood::NormalKnownVariance{StdDev{10}}),
             close_to(13.760012269833179, 1e-10));

  // On average, an observation adds 1.
  const Mixture prior = robustify(Beta{12, 28}, Beta{0.5, 0.5}, 0.2);
  const double after = prior.mean() * effective_sample_size(update(prior, true)) +
                       (1 - prior.mean()) * effective_sample_size(update(prior, false));
  CHECK_THAT(after, close_to(effective_sample_size(prior) + 1, 1e-10));
  const Mixture scales =
      rates.map([](const Gamma<>& d) { return InverseGamma{d.shape(), Scale{d.rate()}}; });
  CHECK_THAT(effective_sample_size(scales, likelihood::Exponential{}),
             close_to(effective_sample_size(rates, likelihood::Exponential{}), 1e-10));
  CHECK(refuses([] { return effective_sample_size(robustify(Beta{5, 1}, Beta{2, 0.5}, 0.5)); }));
}

TEST_CASE("Conflict is a tail of the sufficient statistic") {
  const Trials tosses{.successes = 11, .trials = 20};
  CHECK_THAT(prior_data_conflict(Beta{4, 16}, tosses), close_to(0.024635313845547438));
  CHECK_THAT(prior_data_conflict(robustify(Beta{4, 16}, Beta{1, 1}, 0.2), tosses),
             close_to(0.21018444155262843));
  CHECK(prior_data_conflict(Beta{11, 9}, tosses) == 1);
  CHECK_THAT(prior_data_conflict(Beta{8, 2}, likelihood::Geometric{}, std::vector{4, 5}),
             close_to(0.0019701660568533634));

  const Gamma rate{20, Rate{4}};
  CHECK_THAT(prior_data_conflict(rate, likelihood::Poisson{}, std::vector{1, 0, 2}),
             close_to(0.0046676545476269739));
  CHECK_THAT(prior_data_conflict(rate, likelihood::Exponential{}, std::vector{1, 2}),
             close_to(0.00026378238135161475));
  const std::vector lifetimes{Lifetime{.time = 1}, Lifetime{.time = 2, .censored = true}};
  CHECK_THAT(prior_data_conflict(InverseGamma{20, Scale{4}}, lifetimes),
             close_to(0.00026378238135161475));

  const std::vector values{3.0, 4.0, 5.0};
  CHECK_THAT(prior_data_conflict(Normal{0, Variance{3}},
                                 likelihood::NormalKnownVariance{Variance{3}}, values),
             close_to(std::erfc(std::sqrt(2.0))));
  CHECK_THAT(prior_data_conflict(NormalInverseGamma{0, 2, InverseGamma{3, Scale{2}}}, values),
             close_to(0.0017173860149148977));
  CHECK_THAT(prior_data_conflict(Ceiling{2, 1}, BelowCeiling{}, 10.0), close_to(2.0 / 300));
  CHECK(prior_data_conflict(rate, summarize(likelihood::Poisson{})) == 1);
}

TEST_CASE("Models are weighed by their evidences") {
  Model flat{Beta{1, 1}, likelihood::Bernoulli{}};
  Model sloped{Beta{2, 1}, likelihood::Bernoulli{}};
  flat.observe(true);
  sloped.observe(true);
  CHECK_THAT(bayes_factor(sloped, flat), close_to(4.0 / 3));
  CHECK_THAT(model_probabilities(std::vector{flat, sloped})[0], close_to(3.0 / 7));
  CHECK_THAT(model_probabilities(std::vector{flat, sloped}, {4, 3})[0], close_to(0.5));
  CHECK(log_bayes_factor(-5000, -5002.5) == 2.5);
  CHECK(model_probabilities({-1e9, -inf, -1e9}) == std::vector{0.5, 0.0, 0.5});
  CHECK(model_probabilities({0, -5000}, {0, 1}) == std::vector{0.0, 1.0});
  CHECK(refuses([] { return bayes_factor(-inf, -inf); }));
  CHECK(refuses([] { return model_probabilities({0, not_a_number}); }));
  CHECK_THROWS_AS(model_probabilities({0, 1}, {1}), std::invalid_argument);
}

TEST_CASE("Leave-one-out is exact") {
  const std::vector values{0.5, 2.5, 1e12, 1.0, 3.5, 2.0, 0.25};
  check_left_out(Beta{1, 2}, likelihood::Bernoulli{}, std::vector{true, false, true});
  check_left_out(Jeffreys{}, likelihood::Normal{}, values);
  check_left_out(Ceiling{2, 1}, BelowCeiling{}, values);
  check_left_out(Dirichlet{1, 2, 3}, likelihood::Categorical{3}, std::vector{0, 2, 2, 1});
  check_left_out(robustify(Gamma{9, Rate{3}}, Gamma{1, Rate{1}}, 0.1), likelihood::Poisson{},
                 std::vector{4, 0, 7});
  CHECK(leave_one_out(Beta{1, 1}, std::vector<bool>{}).log_predictive == 0);
  CHECK_THROWS_WITH(leave_one_out(Beta{1, 1}, std::vector{0, 1, 1, 2}), says("observation 3"));
}

TEST_CASE("Leave-one-out takes the rows of a table") {
  const Eigen::MatrixXd x{{1, 2}, {1, -1}, {1, 1}, {1, -2}, {1, 4}};
  const std::vector<double> y{3, 1, -4, -2, 3};
  const InverseGamma noise{2, Scale{1}};
  const MultivariateNormalInverseGamma line{Eigen::Vector2d{0, 1},
                                            Covariance{Eigen::Matrix2d::Identity()}, noise};
  const double last = log_evidence(line, RegressionData{x, y}) -
                      log_evidence(line, RegressionData{x.topRows(4), std::span{y}.first(4)});
  CHECK_THAT(leave_one_out(line, RegressionData{x, y}).pointwise.at(4), close_to(last));

  const NormalInverseWishart cloud{Eigen::Vector2d{0, 1}, 1,
                                   InverseWishart{4, Scale{Eigen::Matrix2d::Identity()}}};
  CHECK_THAT(leave_one_out(cloud, x).pointwise.at(0),
             close_to(log_evidence(cloud, x) - log_evidence(cloud, x.bottomRows(4))));
}
