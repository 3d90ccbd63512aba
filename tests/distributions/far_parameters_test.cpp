// Predictives by quadrature, where the parameters that matter are near the ends of the range of
// double, beside their closed forms.

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>
#include <string_view>

#include <conjugate/conjugate.hpp>

#include "support/checks.hpp"

using namespace conjugate;

namespace {

constexpr double no_bound = std::numeric_limits<double>::infinity();

// The prior is Gamma(count + 1, rate -total).
struct ByRate {
  static constexpr std::string_view name = "ByRate";
  static Interval<double> domain() { return {0, no_bound}; }
  static double statistic(double x) { return -x; }
  static double log_base_measure(double /*x*/) { return 0; }
  static double log_partition(double rate) { return -std::log(rate); }
  static Exponential<> distribution(double rate) { return Exponential{Rate{rate}}; }
};

// The prior is Gamma(count/2 + 1, rate -total).
struct ByPrecision {
  static constexpr std::string_view name = "ByPrecision";
  static Interval<double> domain() { return {0, no_bound}; }
  static double statistic(double x) { return -x * x / 2; }
  static double log_base_measure(double /*x*/) { return -0.9189385332046727; }
  static double log_partition(double precision) { return -std::log(precision) / 2; }
  static Normal<> distribution(double precision) { return {0, Precision{precision}}; }
};

// The prior of the rate is Gamma(total, rate count).
struct ByLogRate {
  static constexpr std::string_view name = "ByLogRate";
  static double statistic(double x) { return x; }
  static double log_base_measure(double x) { return -boost::math::lgamma(x + 1); }
  static double log_partition(double log_rate) { return std::exp(log_rate); }
  static Poisson<> distribution(double log_rate) {
    return Poisson{std::exp(std::min(log_rate, 600.0))};
  }
};

}  // namespace

TEST_CASE("A ConjugatePredictive has the tails of a Lomax, in any units") {
  for (const double scale : {2.0, 1e120, 1e-120}) {
    const ConjugatePredictive numeric{ConjugatePrior{ByRate{}, 0.5, -scale}};
    const Lomax exact{1.5, Scale{scale}};
    for (const double x : {1e-150, 1e-95, 1.0, 1e85, 1e95, 1e120, 1e170}) {
      CAPTURE(scale, x);
      CHECK_THAT(numeric.log_sf(x), close_to(exact.log_sf(x), 1e-8));
      CHECK_THAT(numeric.log_cdf(x), close_to(exact.log_cdf(x), 1e-8));
      CHECK_THAT(numeric.log_pdf(x), close_to(exact.log_pdf(x), 1e-8));
    }
    CHECK_THAT(numeric.upper_quantile(1e-200), close_to(exact.upper_quantile(1e-200), 1e-8));
    CHECK_THROWS_WITH(numeric.log_sf(1e307), says("beyond the limit of a double"));
    CHECK_THROWS_WITH(numeric.log_pdf(1e307), says("beyond the limit of a double"));
  }
}

TEST_CASE("A ConjugatePredictive has the tails of a t and of a negative binomial") {
  const ConjugatePredictive real{ConjugatePrior{ByPrecision{}, 1, -1.5}};
  const StudentT t{3, 0, Scale{1}};
  for (const double x : {2.0, 1e40, 1e50, 1e130}) {
    CHECK_THAT(real.log_sf(x), close_to(t.log_sf(x), 1e-8));
    CHECK_THAT(real.log_cdf(-x), close_to(t.log_cdf(-x), 1e-8));
  }
  CHECK_THAT(real.quantile(1e-200), close_to(t.quantile(1e-200), 1e-8));
  CHECK_THROWS_WITH(real.log_sf(1e200), says("beyond the limit of a double"));

  for (const double shape : {0.001, 3.0}) {
    const ConjugatePredictive count{ConjugatePrior{ByLogRate{}, 2, shape}};
    const GammaPoisson exact{shape, Rate{2}};
    for (const double x : {0.0, 5.0, 1e4}) {
      CAPTURE(shape, x);
      CHECK_THAT(count.log_sf(x), close_to(exact.log_sf(x), 1e-8));
    }
  }
}

TEST_CASE("A Compound takes a posterior whose quantiles underflow") {
  for (const double shape : {1e-3, 1e-5}) {
    const Gamma rate{shape, Rate{2}};
    const Compound time{rate, likelihood::Weibull{2.5}};
    const Compound count{rate, likelihood::Poisson{}};
    const auto exact = predictive(rate, likelihood::Weibull{2.5});
    for (const double x : {1e-20, 3.0, 1e100, 1e300}) {
      CAPTURE(shape, x);
      CHECK_THAT(time.log_sf(x), close_to(exact.log_sf(x), 1e-8));
      CHECK_THAT(time.log_cdf(x), close_to(exact.log_cdf(x), 1e-8));
    }
    CHECK_THAT(count.sf(3), close_to(GammaPoisson{shape, Rate{2}}.sf(3), 1e-8));
    CHECK_THAT(count.mean(), close_to(shape / 2, 1e-8));
  }
  // No rate that a double can hold gives a time above 1e130, yet 47% of the times are.
  const Compound time{Gamma{0.001, Rate{2}}, likelihood::Weibull{2.5}};
  std::mt19937_64 generator{1};
  int long_times = 0;
  for (int i = 0; i < 40; ++i) {
    long_times += time.sample(generator) > 1e130 ? 1 : 0;
  }
  CHECK((long_times >= 9 && long_times <= 29));
}
