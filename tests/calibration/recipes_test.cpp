// Each decision recipe of docs/comparisons.md, on identical arms. A rule that names a winner at 95%
// must do so in about 5% of tests.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <random>
#include <vector>

#include <conjugate/conjugate.hpp>

#include "support/checks.hpp"

using namespace conjugate;

namespace {

constexpr double buying_rate = 0.03;

Beta<> simulated_conversion(int visitors, std::mt19937_64& rng) {
  const std::int64_t buyers = Binomial{visitors, buying_rate}.sample(rng);
  return update(Beta{1, 1}, Trials{.successes = buyers, .trials = visitors});
}

struct ArmSales {
  double visitors;
  double sum = 0;
  double squares = 0;
};

/// Each buyer's spend is log-normal.
ArmSales simulated_sales(int visitors, double median, double sigma, std::mt19937_64& rng) {
  ArmSales sales{static_cast<double>(visitors)};
  for (std::int64_t buyers = Binomial{visitors, buying_rate}.sample(rng); buyers > 0; --buyers) {
    const double spend = median * std::exp(Normal{0, StdDev{sigma}}.sample(rng));
    sales.sum += spend;
    sales.squares += spend * spend;
  }
  return sales;
}

/// The manual's recipe for revenue per visitor.
double prob_more_revenue(const ArmSales& b, const ArmSales& a) {
  const double dispersion =
      (a.visitors + b.visitors) * (a.squares + b.squares) / std::pow(a.sum + b.sum, 2) - 1;
  const auto revenue = [&](const ArmSales& arm) {
    return InverseGamma{arm.visitors / dispersion, Scale{arm.sum / dispersion}};
  };
  return prob_greater(revenue(b), revenue(a));
}

/// The share of `tests` in which `happens()`.
template <class Event>
double frequency_of(int tests, Event happens) {
  return static_cast<double>(std::ranges::count(repeat(tests, happens), 1.0)) / tests;
}

/// Matches a frequency within three standard errors of a probability.
auto frequency_near(double probability, int tests) {
  return WithinAbs(probability, 3 * std::sqrt(probability * (1 - probability) / tests));
}

/// The aggregates of so many users, each of whom gives two numbers.
template <class User>
VectorMoments<> simulated_users(int users, User user) {
  double x = 0;
  double y = 0;
  double xx = 0;
  double xy = 0;
  double yy = 0;
  for (int i = 0; i < users; ++i) {
    const auto [first, second] = user();
    x += first;
    y += second;
    xx += first * first;
    xy += first * second;
    yy += second * second;
  }
  const double n = users;
  const Eigen::Matrix2d scatter{{xx - x * x / n, xy - x * y / n}, {xy - x * y / n, yy - y * y / n}};
  return {users, {x / n, y / n}, SampleCovariance{Eigen::Matrix2d{scatter / (n - 1)}}};
}

double skewed_draw(std::mt19937_64& rng) { return std::exp(Normal{0, StdDev{1}}.sample(rng)); }

/// Each tail of the chances to win must have its share.
void check_calibrated(const std::vector<double>& chances) {
  const int tests = static_cast<int>(chances.size());
  const auto share_under = [&](double level) {
    return static_cast<double>(
               std::ranges::count_if(chances, [=](double p) { return p < level; })) /
           tests;
  };
  for (const double level : {0.05, 0.25, 0.75, 0.95}) {
    CHECK_THAT(share_under(level), frequency_near(level, tests));
  }
}

}  // namespace

TEST_CASE("The revenue recipe is calibrated for skewed spend and unequal splits", "[long]") {
  const int smaller = GENERATE(10'000, 2000, 1000);
  const double sigma = GENERATE(0.3, 1.5);
  CAPTURE(smaller, sigma);
  std::mt19937_64 rng{1};
  constexpr int tests = 3000;
  const std::vector<double> chances = repeat(tests, [&] {
    const ArmSales a = simulated_sales(20'000 - smaller, 20, sigma, rng);
    return prob_more_revenue(simulated_sales(smaller, 20, sigma, rng), a);
  });
  const auto share = [&](auto holds) {
    return static_cast<double>(std::ranges::count_if(chances, holds)) / tests;
  };
  CHECK_THAT(share([](double p) { return p < 0.025 || p > 0.975; }), frequency_near(0.05, tests));
  // Skew moves some of the errors from one side to the other.
  CHECK_THAT(share([](double p) { return p > 0.95; }), WithinAbs(0.05, 0.03));
  CHECK_THAT(share([](double p) { return p < 0.05; }), WithinAbs(0.05, 0.03));
}

TEST_CASE("The revenue recipe finds a real lift, in any unit of money") {
  const auto chance = [](double unit) {
    std::mt19937_64 rng{2};
    const ArmSales a = simulated_sales(900'000, unit, 1.5, rng);
    return prob_more_revenue(a, simulated_sales(100'000, 1.3 * unit, 1.5, rng));
  };
  CHECK(chance(1) < 0.025);
  CHECK_THAT(chance(1e-6), close_to(chance(1), 1e-9));
  CHECK_THAT(chance(1e8), close_to(chance(1), 1e-9));
}

TEST_CASE("The recipes for conversion rates are calibrated for an unequal split", "[long]") {
  constexpr int smaller = 2000;
  std::mt19937_64 rng{3};
  const auto rate_of = [&](int tests, auto names_winner) {
    return frequency_of(tests, [&] {
      const Beta<> a = simulated_conversion(20'000 - smaller, rng);
      return names_winner(simulated_conversion(smaller, rng), a);
    });
  };
  using Arm = const Beta<>&;
  CHECK_THAT(rate_of(3000, [](Arm b, Arm a) { return prob_greater(b, a) > 0.95; }),
             frequency_near(0.05, 3000));
  CHECK_THAT(rate_of(1000, [](Arm b, Arm a) { return quotient(b, a).sf(1) > 0.95; }),
             frequency_near(0.05, 1000));
  const auto excludes_zero = [](Arm b, Arm a) {
    const auto [lower, upper] = credible_interval(difference(b, a), 0.95);
    return lower > 0 || upper < 0;
  };
  CHECK_THAT(rate_of(300, excludes_zero), frequency_near(0.05, 300));
  // The best of three is 95% sure less often than the better of two.
  const auto has_best = [&](Arm b, Arm a) {
    return std::ranges::max(prob_best({a, b, simulated_conversion(5000, rng)})) > 0.95;
  };
  CHECK(rate_of(1000, has_best) < 0.05);
}

TEST_CASE("The recipes for losses and for planning match simulated futures") {
  const Beta a{121, 881};
  const Beta b{143, 859};
  std::mt19937_64 rng{4};
  const auto after = [&](const Beta<>& now, int trials) {
    const std::int64_t successes = Binomial{trials, now.sample(rng)}.sample(rng);
    return update(now, Trials{.successes = successes, .trials = trials});
  };
  const auto reaches = [&] {
    const Beta<> later = after(b, 200);
    return prob_greater(later, after(a, 1800)) >= 0.95;
  };
  CHECK_THAT(frequency_of(3000, reaches),
             frequency_near(prob_reaching(b, a, {200, 1800}, 0.95), 3000));
  double loss = 0;
  for (int test = 0; test < 200'000; ++test) {
    const double chosen = b.sample(rng);
    loss += std::max(a.sample(rng) - chosen, 0.0) / 200'000;
  }
  CHECK_THAT(loss, close_to(expected_loss(b, a), 0.04));  // four standard errors
}

TEST_CASE("The recipes for means and for a covariate are calibrated on skewed data", "[long]") {
  std::mt19937_64 rng{5};
  const auto user = [&] {
    const double before = skewed_draw(rng);
    return std::pair{before, before * std::sqrt(std::sqrt(skewed_draw(rng)))};
  };
  std::vector<double> plain;
  std::vector<double> adjusted;
  double narrowing = 0;
  for (int test = 0; test < 500; ++test) {
    const VectorMoments a = simulated_users(500, user);
    const VectorMoments b = simulated_users(500, user);
    const auto mean_of = [](const VectorMoments<>& arm) {
      const Moments after{arm.count(), arm.mean()[1],
                          SampleVariance{arm.sample_covariance()(1, 1)}};
      return update(Jeffreys{}, likelihood::Normal{}, after).mean_marginal();
    };
    const auto cuped = [before = (a.mean()[0] + b.mean()[0]) / 2](const VectorMoments<>& arm) {
      const auto fit = update(Jeffreys{}, likelihood::Linear{}, arm.with_intercept());
      return linear_combination(fit.coefficient_marginal(), {1.0, before});
    };
    plain.push_back(prob_greater(lift(mean_of(b), mean_of(a)), 0));
    adjusted.push_back(prob_greater(cuped(b), cuped(a)));
    narrowing += cuped(a).scale() / mean_of(a).scale() / 500;
  }
  check_calibrated(plain);
  check_calibrated(adjusted);
  CHECK(narrowing < 0.4);
}

TEST_CASE("The recipe for a ratio is calibrated where pooled page views are not") {
  std::mt19937_64 rng{6};
  const auto user = [&] {
    const double views = std::ceil(5 * skewed_draw(rng));
    const double keenness = std::min(0.1 * skewed_draw(rng), 1.0);
    return std::pair{static_cast<double>(Binomial{views, keenness}.sample(rng)), views};
  };
  const auto click_rate = [](const VectorMoments<>& arm) {
    const auto means = update(Jeffreys{}, likelihood::MultivariateNormal{}, arm).mean_marginal();
    const double views = arm.mean()[1];
    const double rate = arm.mean()[0] / views;
    return linear_combination(means, {1 / views, -rate / views}, rate);
  };
  const auto pooled = [](const VectorMoments<>& arm) {
    return Beta{1 + 500 * arm.mean()[0], 1 + 500 * (arm.mean()[1] - arm.mean()[0])};
  };
  int pooled_winners = 0;
  check_calibrated(repeat(500, [&] {
    const VectorMoments a = simulated_users(500, user);
    const VectorMoments b = simulated_users(500, user);
    pooled_winners += prob_greater(pooled(b), pooled(a)) > 0.95 ? 1 : 0;
    return prob_greater(click_rate(b), click_rate(a));
  }));
  CHECK(pooled_winners > 60);
}

TEST_CASE("The recipes for ratings and for buyers times order value are calibrated", "[long]") {
  std::mt19937_64 rng{7};
  const auto stars = [&] {
    std::vector<double> alpha(5, 1);
    const Categorical rating{std::vector{0.1, 0.02, 0.03, 0.15, 0.7}};
    for (int i = 0; i < 300; ++i) {
      ++alpha[static_cast<std::size_t>(rating.sample(rng))];
    }
    return linear_combination(Dirichlet{alpha}, {1, 2, 3, 4, 5});
  };
  const auto revenue = [&] {
    const std::int64_t buyers = Binomial{5000, buying_rate}.sample(rng);
    const auto logs = update(
        NormalInverseGamma{3, 1, InverseGamma{2, Scale{2}}},
        repeat(static_cast<int>(buyers), [&] { return Normal{3, StdDev{1.5}}.sample(rng); }));
    return product(update(Beta{1, 1}, Trials{.successes = buyers, .trials = 5000}),
                   LogNormalMean{logs});
  };
  const auto chance = [](const auto& arm) {
    const auto a = arm();
    return prob_greater(arm(), a);
  };
  check_calibrated(repeat(200, [&] { return chance(stars); }));
  check_calibrated(repeat(200, [&] { return chance(revenue); }));
}

TEST_CASE("The check of the split is calibrated, also when it is repeated") {
  std::mt19937_64 rng{8};
  const auto check = [](std::int64_t small, std::int64_t all) {
    return sample_ratio_mismatch(std::vector{small, all - small}, {5, 95});
  };
  check_calibrated(
      repeat(2000, [&] { return check(Binomial{1e6, 0.05}.sample(rng), 1'000'000).p_value; }));
  const auto ever_alarms = [&](double share) {
    std::int64_t small = 0;
    bool alarms = false;
    for (std::int64_t look = 1; look <= 40; ++look) {
      small += Binomial{1000, share}.sample(rng);
      alarms = alarms || check(small, 1000 * look).log_bayes_factor > std::log(20);
    }
    return alarms;
  };
  CHECK(frequency_of(200, [&] { return ever_alarms(0.05); }) < 0.05);
  CHECK(frequency_of(50, [&] { return ever_alarms(0.06); }) > 0.95);
}
