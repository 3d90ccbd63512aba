// Every derived distribution at extreme arguments: nothing is NaN, the tails are monotone and agree
// with the density, and the quantiles invert them.

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <vector>

#include <conjugate/scalar.hpp>

#include "support/checks.hpp"

using namespace conjugate;

namespace {

/// Any distribution, so that the checks are compiled once.
struct Swept {
  using Member = std::function<double(double)>;
  Member log_pdf;
  Member log_cdf;
  Member log_sf;
  Member quantile;
  Member upper_quantile;
  bool is_discrete;
};

std::vector<double> extreme_points() {
  std::vector<double> points{0};
  for (const double x :
       {1e-300, 1e-100, 1e-15, 0.3, 1 - 1e-15, 3.0, 1e3, 1e15, 1e100, 1e300, inf}) {
    points.insert(points.end(), {-x, x});
  }
  std::ranges::sort(points);
  return points;
}

void sweep_tails(const Swept& d) {
  double below = -inf;
  double above = 0;
  for (const double x : extreme_points()) {
    CAPTURE(x);
    const double lower = d.log_cdf(x);
    const double upper = d.log_sf(x);
    const double density = d.log_pdf(x);
    CHECK_FALSE(std::isnan(density));
    CHECK(lower >= below * (1 + 1e-10));
    CHECK(upper <= above * (1 - 1e-10));
    CHECK_THAT(std::exp(lower) + std::exp(upper), close_to(1));
    below = lower;
    above = upper;
    if (d.is_discrete || x == 0 || !std::isfinite(density) || std::abs(std::abs(x) - 1) < 1e-3) {
      continue;
    }
    const double tail = std::min(lower, upper);
    if (tail < -1e9) {  // the two logs then differ only in their last digits
      CHECK_THAT(tail, close_to(density, 1e-6));
    } else {  // the slope of the log tail is density/tail
      const double step = -1e-5 * x;
      const Swept::Member& log_tail = lower < upper ? d.log_cdf : d.log_sf;
      const double rise = std::abs(log_tail(x + step) - log_tail(x - step));
      CHECK_THAT(rise, WithinAbs(2 * std::abs(step) * std::exp(density - tail),
                                 1e-3 * rise + 1e-11 * (1 - tail)));
    }
  }
  CHECK((below == 0 && above == -inf));
}

void sweep_quantiles(const Swept& d) {
  constexpr double largest = std::numeric_limits<double>::max();
  for (const double p : {1e-300, 1e-15, 0.3, 1 - 1e-15}) {
    for (const bool is_upper : {false, true}) {
      CAPTURE(p, is_upper);
      const double x =
          std::clamp(is_upper ? d.upper_quantile(p) : d.quantile(p), -largest, largest);
      const double step = d.is_discrete ? 1 : 1e-13 * std::abs(x) + 1e-307;
      const Swept::Member& log_tail = is_upper == (p < 0.5) ? d.log_sf : d.log_cdf;
      const auto [least, most] = std::minmax({log_tail(x - step), log_tail(x + step)});
      CAPTURE(x);
      CHECK(least <= std::log(std::min(p, 1 - p)) + 1e-8);
      CHECK(most >= std::log(std::min(p, 1 - p)) - 1e-8);
    }
  }
}

template <class D>
void sweep_derived(const D& d) {
  CAPTURE(d);
  const Swept swept{[&](double x) { return d.log_pdf(x); },
                    [&](double x) { return d.log_cdf(x); },
                    [&](double x) { return d.log_sf(x); },
                    [&](double p) { return static_cast<double>(d.quantile(p)); },
                    [&](double p) { return static_cast<double>(d.upper_quantile(p)); },
                    DiscreteDistribution<D>};
  sweep_tails(swept);
  sweep_quantiles(swept);
}

template <class A, class B>
void sweep_combinations(const A& a, const B& b) {
  sweep_derived(difference(a, b));
  sweep_derived(quotient(a, b));
  sweep_derived(product(a, b));
}

}  // namespace

TEST_CASE("Combinations hold at extreme arguments", "[long]") {
  sweep_combinations(Beta{62, 40}, Beta{49, 53});
  sweep_combinations(Beta{0.5, 0.5}, Beta{0.01, 2});
  sweep_combinations(Beta{1e6, 1e8}, Beta{2e6, 1e8});
  sweep_combinations(StudentT{1, 0, Scale{1}}, StudentT{0.3, 1, Scale{2}});
  sweep_combinations(Normal{5, StdDev{1}}, Gamma{3, Rate{2}});
}

TEST_CASE("Mixtures and truncated distributions hold at extreme arguments") {
  const Mixture heavy{std::vector{StudentT{1, 0, Scale{1}}, StudentT{0.05, 1e6, Scale{1}}}};
  sweep_derived(heavy);
  sweep_derived(Mixture{std::vector{Gamma{3, Rate{2}}, Gamma{0.001, Rate{1}}}});
  sweep_derived(Mixture{std::vector{Poisson{3}, Poisson{1e4}}});
  for (const auto [lower, upper] : {Interval{0.0, inf}, {-inf, -40}, {-1, 2}, {-inf, inf}}) {
    sweep_derived(Truncated{Normal{0, StdDev{1}}, lower, upper});
    sweep_derived(Truncated{StudentT{1, 0, Scale{1}}, lower, upper});
  }
}

TEST_CASE("Compound distributions and mean outcomes hold at extreme arguments", "[long]") {
  for (const auto [lower, upper] : {Interval{1.0, 5.0}, {0, 5}, {0.5, inf}}) {
    const Truncated rate{Gamma{3, Rate{2}}, lower, upper};
    sweep_derived(predictive(rate, likelihood::Exponential{}));
    sweep_derived(predictive(rate, likelihood::Weibull{0.5}));
    sweep_derived(predictive(rate, likelihood::Poisson{}));
    sweep_derived(mean_outcome(rate, likelihood::Exponential{}));
    sweep_derived(mean_outcome(rate, likelihood::PowerFunction{1}));
  }
  sweep_derived(mean_outcome(Gamma{0.3, Rate{1}}, likelihood::Weibull{2.5}));
  sweep_derived(LogNormalMean{NormalInverseGamma{3, 8, InverseGamma{4, Scale{5}}}});
  sweep_derived(LogNormalMean{NormalInverseGamma{0, 0.01, InverseGamma{0.01, Scale{0.01}}}});
  const ConjugatePrior shape{family::GammaKnownRate{Rate{2}}, 3, 1.5};
  sweep_derived(shape);
  sweep_derived(predictive(shape));
}

TEST_CASE("A compound's far tails are those of the closed form") {
  // They come from parameters beyond the range of double.
  const auto check = [](const auto& posterior, const auto& likelihood) {
    const auto exact = predictive(posterior, likelihood);
    const auto compound = predictive(Truncated{posterior, -inf, inf}, likelihood);
    for (const double x : {1e150, 1e200, 1e303, 1e307, 1.7e308}) {
      CAPTURE(exact, x);
      CHECK_THAT(compound.log_sf(x), close_to(exact.log_sf(x), 1e-10));
    }
  };
  for (const double shape : {3.0, 0.05}) {
    check(Gamma{shape, Rate{2}}, likelihood::Exponential{});
    check(Gamma{shape, Rate{2}}, likelihood::Weibull{0.5});
    check(Gamma{shape, Rate{2}}, likelihood::Weibull{2.5});
    check(InverseGamma{shape, Scale{2}}, likelihood::NormalKnownMean{1e9});
    check(Pareto{shape, Scale{2}}, likelihood::Uniform{});
  }
}

TEST_CASE("The divergence of a compound on counts is that of the closed form") {
  const Gamma rate{300, Rate{2}};
  const auto compound = predictive(Truncated{rate, 0, inf}, likelihood::Poisson{});
  CHECK_THAT(kl_divergence(Poisson{140}, compound),
             close_to(kl_divergence(Poisson{140}, GammaPoisson{300, Rate{2}}), 1e-9));
}
