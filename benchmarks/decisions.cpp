// Comparisons, one call at a time, and change points on streams.

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <random>
#include <string>
#include <vector>

#include <conjugate/scalar.hpp>

#include "harness.hpp"

using namespace conjugate;

namespace {

using Doubles = std::vector<double>;

/// The work takes a drawn success rate, so that the compiler cannot do it in advance.
template <std::invocable<double> Work>
void time_call(const std::string& name, const Work& work) {
  contend(name + "/conjugate", draws<double>(std::uniform_real_distribution{0.1, 0.11}, 1),
          [work](const Doubles& rate) -> double { return work(rate[0]); });
}

Beta<> arm(double rate, double trials) { return {1 + rate * trials, 1 + (1 - rate) * trials}; }

void pairs() {
  time_call("expected_loss",
            [](double rate) -> double { return expected_loss(arm(rate, 1e4), arm(0.11, 1e4)); });
  time_call("difference_tail", [](double rate) -> double {
    return difference(arm(rate, 1e4), arm(0.11, 1e4)).sf(0.001);
  });
  time_call("quotient_quantile", [](double rate) -> double {
    return quotient(arm(rate, 1e4), arm(0.11, 1e4)).quantile(0.025);
  });
  time_call("greater_student", [](double mean) -> double {
    return prob_greater(StudentT{1000, mean, Scale{0.01}}, StudentT{1000, 0.11, Scale{0.01}});
  });
  time_call("reaching", [](double rate) -> double {
    return prob_reaching(arm(rate, 1e4), arm(0.11, 1e4), 10'000, 0.95);
  });
}

/// The same work by 100,000 draws of each part, with the standard library.
template <std::invocable<double, std::mt19937_64&> Work>
void time_draws(const std::string& name, const Work& work) {
  contend(name + "/monte_carlo", draws<double>(std::uniform_real_distribution{0.1, 0.11}, 1),
          [work, rng = std::mt19937_64{1}](const Doubles& rate) mutable -> double {
            return work(rate[0], rng);
          });
}

class ArmDraws {
 public:
  explicit ArmDraws(const Beta<>& d) : successes_{d.alpha()}, failures_{d.beta()} {}

  double operator()(std::mt19937_64& rng) {
    const double x = successes_(rng);
    return x / (x + failures_(rng));
  }

 private:
  std::gamma_distribution<> successes_;
  std::gamma_distribution<> failures_;
};

void against_draws() {
  time_call("lift_interval", [](double rate) -> double {
    const auto [lower, upper] = credible_interval(lift(arm(0.11, 1e4), arm(rate, 1e4)), 0.95);
    return upper - lower;
  });
  time_draws("lift_interval", [](double rate, std::mt19937_64& rng) -> double {
    ArmDraws a{arm(rate, 1e4)};
    ArmDraws b{arm(0.11, 1e4)};
    Doubles lifts(100'000);
    std::ranges::generate(lifts, [&]() -> double { return b(rng) / a(rng) - 1; });
    std::ranges::nth_element(lifts, lifts.begin() + 2500);
    const double lower = lifts[2500];
    std::ranges::nth_element(lifts, lifts.begin() + 97'500);
    return lifts[97'500] - lower;
  });
  time_call("greater_product", [](double rate) -> double {
    const InverseGamma spend{1000, Scale{50'000}};
    return prob_greater(product(arm(rate, 1e4), spend), product(arm(0.11, 1e4), spend));
  });
  time_draws("greater_product", [](double rate, std::mt19937_64& rng) -> double {
    ArmDraws a{arm(rate, 1e4)};
    ArmDraws b{arm(0.11, 1e4)};
    std::gamma_distribution<> reciprocal{1000};
    int wins = 0;
    for (int i = 0; i < 100'000; ++i) {
      const double first = a(rng) / reciprocal(rng);
      wins += first > b(rng) / reciprocal(rng) ? 1 : 0;
    }
    return wins;
  });
}

/// The chance to win, the lift's interval and the risk, of two variants against a control.
template <std::invocable<double> Posterior>
double metric_report(double rate, const Posterior& posterior) {
  const auto control = posterior(rate);
  double sum = 0;
  for (const double factor : {1.02, 1.05}) {
    const auto variant = posterior(factor * rate);
    const auto [lower, upper] = credible_interval(lift(variant, control), 0.95);
    sum += prob_greater(variant, control) + (upper - lower) + expected_loss(variant, control);
  }
  return sum;
}

void experiments() {
  time_call("experiment", [](double rate) -> double {
    const auto conversion = [](double x) -> Beta<> { return arm(x, 1e4); };
    const auto mean = [](double x) -> StudentT<> { return {9999, x, Scale{0.003}}; };
    const auto revenue = [](double x) -> InverseGamma<> { return {400, Scale{400 * x}}; };
    return metric_report(rate, conversion) + metric_report(4 * rate, conversion) +
           metric_report(rate, mean) + metric_report(rate, revenue);
  });
  time_call("greater_hurdle", [](double location) -> double {
    const auto revenue = [](double buyers, double mean) -> Product<Beta<>, LogNormalMean<>> {
      const NormalInverseGamma logs{mean, buyers, InverseGamma{buyers / 2, Scale{buyers / 2}}};
      return {Beta{1 + buyers, 25 - buyers}, LogNormalMean{logs}};
    };
    return prob_greater(revenue(13, location), revenue(12, 0.2));
  });
}

void hundred_arms(const std::string& name, double fewest, double most) {
  std::mt19937_64 rng{1};
  std::vector<Beta<>> arms;
  for (int i = 0; i < 100; ++i) {
    const double trials = std::round(fewest * std::pow(most / fewest, i / 99.0));
    arms.push_back(arm(static_cast<double>(Binomial{trials, 0.1}.sample(rng)) / trials, trials));
  }
  time_call("best_" + name, [arms](double /*rate*/) -> double { return prob_best(arms)[0]; });
}

/// The mean steps between 0 and `jump` every 200 values.
void stream(const std::string& name, std::size_t size, double jump) {
  contend(name + "/conjugate", draws<double>(std::normal_distribution{}, size),
          [jump](const Doubles& noise) -> double {
            ChangePoints detector{NormalInverseGamma{0, 0.1, InverseGamma{1, Scale{1}}},
                                  likelihood::Normal{}, Hazard{0.005}};
            for (std::size_t i = 0; i < noise.size(); ++i) {
              detector.observe(noise[i] + (i / 200 % 2 == 0 ? 0 : jump));
            }
            return detector.log_evidence();
          });
}

[[maybe_unused]] const bool registered = []() -> bool {
  pairs();
  against_draws();
  experiments();
  hundred_arms("50", 50, 50);
  hundred_arms("1000000", 1e6, 1e6);
  hundred_arms("unequal", 1, 1e9);
  stream("changes", 4000, 3);
  for (const std::size_t size : {10'000U, 100'000U, 1'000'000U}) {
    stream("steady_" + std::to_string(size), size, 0);
  }
  return true;
}();

}  // namespace
