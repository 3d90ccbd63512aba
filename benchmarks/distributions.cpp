// Densities, draws, quantiles and comparisons, each beside the standard library or Boost.Math.
// NOLINTBEGIN(concurrency-mt-unsafe): the baselines call std::lgamma, on one thread

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include <boost/math/distributions/beta.hpp>
#include <boost/math/distributions/gamma.hpp>

#include <conjugate/scalar.hpp>

#include "harness.hpp"

using namespace conjugate;

namespace {

using Doubles = std::vector<double>;

/// `by_hand(x)` is the log density, with its constants hoisted.
template <class D, class T, class Points, class ByHand>
void densities(const std::string& name, D d, const Draws<T, Points>& points, ByHand by_hand) {
  contend(name + "/conjugate", points,
          [d, out = Doubles(points.size())](const std::vector<T>& values) mutable -> double* {
            log_pdf(d, values, out);
            return out.data();
          });
  contend(name + "/loop", points,
          [by_hand, out = Doubles(points.size())](const std::vector<T>& values) mutable -> double* {
            std::ranges::transform(values, out.begin(), by_hand);
            return out.data();
          });
}

double log_beta(double a, double b) { return std::lgamma(a) + std::lgamma(b) - std::lgamma(a + b); }

void student_t(double dof, double location, double scale) {
  const double constant = -log_beta(dof / 2, 0.5) - std::log(scale * std::sqrt(dof));
  densities("student_t", StudentT{dof, location, Scale{scale}},
            draws<double>(std::normal_distribution{location, 2 * scale}),
            [=, inverse = 1 / (scale * scale * dof), power = (dof + 1) / 2](double x) -> double {
              return constant - power * std::log1p((x - location) * (x - location) * inverse);
            });
}

/// For counts from 0 to `top`.
void count_densities(const std::string& size, int top) {
  const auto counts = draws<int>(std::uniform_int_distribution{0, top});
  constexpr double a = 2.5;
  constexpr double b = 3.5;
  const double rate = 2 * a / top;
  densities("gamma_poisson_" + size, GammaPoisson{a, Rate{rate}}, counts,
            [constant = a * std::log(rate / (1 + rate)) - std::lgamma(a),
             step = std::log1p(rate)](int k) -> double {
              return constant + std::lgamma(a + k) - std::lgamma(k + 1.0) - k * step;
            });
  densities("beta_binomial_" + size, BetaBinomial{top, a, b}, counts,
            [top, constant = std::lgamma(top + 1.0) - std::lgamma(top + a + b) -
                             log_beta(a, b)](int k) -> double {
              return constant + std::lgamma(a + k) + std::lgamma(b + top - k) -
                     std::lgamma(k + 1.0) - std::lgamma(top - k + 1.0);
            });
}

/// One std::gamma_distribution, reused.
class StandardBetas {
 public:
  double operator()(const Beta<>& d) {
    using Shape = std::gamma_distribution<>::param_type;
    const double x = gamma_(rng_, Shape{d.alpha()});
    return x / (x + gamma_(rng_, Shape{d.beta()}));
  }

 private:
  std::mt19937_64 rng_{1};
  std::gamma_distribution<> gamma_;
};

void thompson_draws() {
  const auto shapes = draws<double>(std::uniform_real_distribution{1.0, 100.0}, 1000);
  std::vector<Beta<>> arms;
  for (const double shape : shapes.values()) {
    arms.emplace_back(shape, 1000 - 9 * shape);
  }
  Doubles out(arms.size());
  contend("sample_each/conjugate", shapes,
          [arms, out, rng = std::mt19937_64{1}](const Doubles& /*shapes*/) mutable -> double {
            sample_each(arms, rng, out);
            return out[0];
          });
  Bandit bandit{Model{Beta{1, 1}, likelihood::Bernoulli{}}, arms.size()};
  for (std::size_t i = 0; i < arms.size(); ++i) {
    bandit.observe(i, true, Weight{arms[i].alpha() - 1});
    bandit.observe(i, false, Weight{arms[i].beta() - 1});
  }
  contend("sample_each/bandit", shapes,
          [bandit, rng = std::mt19937_64{1}](const Doubles& /*shapes*/) mutable -> std::size_t {
            return bandit.choose(rng);
          });
  contend("sample_each/loop", shapes,
          [arms, out, draw = StandardBetas{}](const Doubles& /*shapes*/) mutable -> double {
            std::ranges::transform(arms, out.begin(), std::ref(draw));
            return out[0];
          });
}

/// Both ends of a 95% interval, for success rates from 0.1 to 0.5.
template <class Quantile>
void quantiles(const std::string& name, int trials, Quantile quantile) {
  contend(name, draws<double>(std::uniform_real_distribution{0.1, 0.5}, 64),
          [=](const Doubles& rates) -> double {
            double sum = 0;
            double p = 0.025;
            for (const double rate : rates) {
              const double successes = std::round(rate * trials);
              sum += quantile(1 + successes, 1 + trials - successes, p);
              p = 1 - p;
            }
            return sum;
          });
}

void quantiles() {
  for (const int trials : {100, 10'000, 1'000'000}) {
    const std::string size = std::to_string(trials);
    quantiles("beta_quantile_" + size + "/conjugate", trials,
              [](double a, double b, double p) -> double { return Beta{a, b}.quantile(p); });
    quantiles("beta_quantile_" + size + "/boost", trials,
              [](double a, double b, double p) -> double {
                return quantile(boost::math::beta_distribution<>{a, b}, p);
              });
  }
  quantiles("gamma_quantile/conjugate", 1000,
            [](double a, double b, double p) -> double { return Gamma{a, Rate{b}}.quantile(p); });
  quantiles("gamma_quantile/boost", 1000, [](double a, double b, double p) -> double {
    return quantile(boost::math::gamma_distribution<>{a, 1 / b}, p);
  });
}

void comparison(int trials) {
  const auto rate = draws<double>(std::uniform_real_distribution{0.29, 0.31}, 1);
  const auto arms = [trials](double share) -> std::pair<Beta<>, Beta<>> {
    const double a = std::round(share * trials);
    const double lift = std::round(std::sqrt(a));
    return {{a, trials - a}, {a + lift, trials - a - lift}};
  };
  const std::string name = "prob_greater_" + std::to_string(trials);
  contend(name + "/conjugate", rate, [arms](const Doubles& shares) -> double {
    const auto [a, b] = arms(shares[0]);
    return prob_greater(a, b);
  });
  contend(name + "/monte_carlo", rate,
          [arms, draw = StandardBetas{}](const Doubles& shares) mutable -> int {
            const auto [a, b] = arms(shares[0]);
            int wins = 0;
            for (int i = 0; i < 100'000; ++i) {
              wins += draw(a) > draw(b) ? 1 : 0;
            }
            return wins;
          });
}

[[maybe_unused]] const bool registered = []() -> bool {
  student_t(5, 1.5, 2);
  count_densities("small", 19);
  count_densities("large", 100'000);
  thompson_draws();
  quantiles();
  comparison(1000);
  comparison(1'000'000);
  return true;
}();

}  // namespace

// NOLINTEND(concurrency-mt-unsafe)
