// Each decision recipe of docs/comparisons.md, on identical arms. A rule that names a winner at 95%
// must do so in about 5% of tests.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <random>
#include <vector>

#include <conjugate/scalar.hpp>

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

}  // namespace

TEST_CASE("The revenue recipe is calibrated for skewed spend and unequal splits") {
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

TEST_CASE("The recipes for conversion rates are calibrated for an unequal split") {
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
