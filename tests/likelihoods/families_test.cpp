// Conjugate priors by quadrature, against the closed forms and through the laws.

#include <array>
#include <cmath>
#include <numbers>
#include <vector>

#include <conjugate/scalar.hpp>

#include "likelihoods/laws.hpp"

using namespace conjugate;

namespace {

/// η is the log of the rate.
struct LogRate {
  static constexpr std::string_view name = "LogRate";
  static Status check(double k) { return check_count(k); }
  static double statistic(double k) { return k; }
  static double log_partition(double eta) { return std::exp(eta); }
  static double log_base_measure(double k) { return -boost::math::lgamma(k + 1); }
  static Poisson<> distribution(double eta) { return Poisson{std::exp(eta)}; }
};

/// η is the logit.
struct Logit {
  static constexpr std::string_view name = "Logit";
  static double statistic(double x) { return x; }
  static double log_partition(double eta) {
    return std::max(eta, 0.0) + std::log1p(std::exp(-std::abs(eta)));
  }
  static double log_base_measure(double /*x*/) { return 0; }
};

/// η is (mean/variance, 1/variance).
struct NaturalNormal {
  static constexpr std::string_view name = "NaturalNormal";
  static std::array<Interval<double>, 2> domain() { return {{{-inf, inf}, {0, inf}}}; }
  static std::array<double, 2> statistic(double x) { return {x, -x * x / 2}; }
  static double log_partition(std::array<double, 2> eta) {
    return (eta[0] * eta[0] / eta[1] - std::log(eta[1])) / 2;
  }
  static double log_base_measure(double /*x*/) { return -std::log(2 * std::numbers::pi) / 2; }
};

}  // namespace

TEST_CASE("Quadrature gives the Gamma-Poisson pair, however sharp or skewed") {
  const double shape = GENERATE(0.001, 0.5, 3.0, 1e6);
  const double rate = GENERATE(0.001, 2.0, 1e5);
  CAPTURE(shape, rate);
  const double tolerance = 1e-12 + 1e-14 * shape;
  const ConjugatePrior prior{LogRate{}, rate, shape};
  const Gamma closed{shape, Rate{rate}};
  const std::vector counts{4, 0, 7};
  CHECK_THAT(log_evidence(prior, counts),
             log_close_to(log_evidence(closed, likelihood::Poisson{}, counts), tolerance));
  const auto posterior = update(prior, counts);
  const Gamma exact = update(closed, likelihood::Poisson{}, counts);
  CHECK_THAT(predictive(posterior).log_pdf(2),
             log_close_to(predictive(exact, likelihood::Poisson{}).log_pdf(2), tolerance));
  CHECK_THAT(posterior.mean(),
             log_close_to(boost::math::digamma(exact.shape()) - std::log(exact.rate()), tolerance));
  CHECK_THAT(posterior.variance(), close_to(boost::math::trigamma(exact.shape()), 100 * tolerance));
  CHECK_THAT(posterior.mode(), log_close_to(std::log(exact.mean()), 1e-8));
  CHECK_THAT(posterior.quantile(1e-9), log_close_to(std::log(exact.quantile(1e-9)), tolerance));
  CHECK_THAT(posterior.sf(std::log(exact.quantile(0.9))), close_to(0.1, 10 * tolerance));
}

TEST_CASE("Quadrature gives the Beta-Bernoulli pair") {
  const double alpha = GENERATE(0.01, 2.0, 500.0);
  const std::vector tosses{1, 0, 1, 1};
  CHECK_THAT(log_evidence(ConjugatePrior{Logit{}, alpha + 0.5, alpha}, tosses),
             log_close_to(log_evidence(Beta{alpha, 0.5}, tosses), 1e-11));
  CHECK_THROWS_WITH((ConjugatePrior{Logit{}, 3, 3}), says("improper"));
  CHECK_THROWS_WITH((ConjugatePrior{Logit{}, 3, -1}), says("improper"));
}

TEST_CASE("Quadrature in two parameters gives the normal pair") {
  const double mean = GENERATE(0.0, 30.0);
  const double kappa = GENERATE(0.5, 200.0);
  // A prior that is flat in η adds 3/2 to the shape.
  const NormalInverseGamma closed{mean, kappa, InverseGamma{(kappa + 3) / 2, Scale{2 * kappa}}};
  const ConjugatePrior prior{
      NaturalNormal{}, kappa, {kappa * mean, -2 * kappa - kappa * mean * mean / 2}};
  const std::vector x{mean + 1, mean - 2.5, mean + 0.25};
  CHECK_THAT(log_evidence(prior, x), log_close_to(log_evidence(closed, x), 1e-11));
  CHECK_THAT(predictive(prior).log_pdf(mean + 40),
             log_close_to(predictive(closed).log_pdf(mean + 40), 1e-11));
  const Gamma precision{closed.shape(), Rate{closed.scale()}};
  CHECK_THAT(prior.marginal(1).quantile(0.1), close_to(precision.quantile(0.1), 1e-10));
  CHECK_THAT(prior.marginal(1).mode(), close_to(precision.mode(), 1e-7));
  CHECK_THAT(prior.mean()[1], close_to(precision.mean(), 1e-10));
  CHECK_THAT(prior.covariance()[0][1], log_close_to(mean * precision.variance(), 1e-10));
}

TEST_CASE("The four families without a closed form obey the laws", "[long]") {
  const std::vector imagined{0.2, 0.4, 0.5, 0.7};
  const auto check = [&](const auto& likelihood, auto sampling, int draws) {
    laws::check_pair(update(Flat{}, likelihood, imagined), likelihood, sampling,
                     {.tolerance = 1e-10, .draws = draws, .most_data = 20});
    CHECK_THROWS_WITH(update(Flat{}, summarize(likelihood)), says("improper"));
    STATIC_REQUIRE(!ConjugateTo<Jeffreys, decltype(likelihood)>);
  };
  check(
      likelihood::GammaKnownRate{Rate{3}}, [](double shape) { return Gamma{shape, Rate{3}}; }, 100);
  check(
      likelihood::VonMisesKnownMean{1},
      [](double concentration) { return VonMises{1, concentration}; }, 10);
  check(likelihood::Gamma{}, [](auto both) { return Gamma{both[0], Rate{both[1]}}; }, 10);
  check(likelihood::Beta{}, [](auto both) { return Beta{both[0], both[1]}; }, 10);
}

TEST_CASE("The four evidences agree with mpmath's and SciPy's quadrature") {
  const std::vector imagined{0.2, 0.4, 0.5, 0.7};
  const auto evidence = [&](const auto& likelihood) {
    return log_evidence(update(Flat{}, likelihood, imagined), std::vector{0.3, 0.35, 0.9});
  };
  CHECK_THAT(evidence(likelihood::GammaKnownRate{Rate{3}}), log_close_to(-0.657995842528047996));
  CHECK_THAT(evidence(likelihood::VonMisesKnownMean{1}), log_close_to(-2.834252919487242157));
  CHECK_THAT(evidence(likelihood::Gamma{}), log_close_to(-0.928694426607188885));
  CHECK_THAT(evidence(likelihood::Beta{}), log_close_to(-2.045437505169665));
  CHECK_THAT(mle(likelihood::Gamma{}, imagined).shape(), close_to(5.403340207752848717, 1e-8));
}

TEST_CASE("Values that do not differ leave a shape unbounded") {
  const std::vector same(5, 0.3);
  CHECK_THROWS_WITH(update(Flat{}, likelihood::Gamma{}, same), says("improper"));
  CHECK_THROWS_WITH(update(Flat{}, likelihood::Beta{}, same), says("improper"));
  CHECK_THROWS_WITH(mle(likelihood::Gamma{}, same), says("observations that differ"));
  CHECK_THROWS_WITH(update(Flat{}, likelihood::VonMisesKnownMean{0.3}, same), says("improper"));
  CHECK(mle(likelihood::VonMisesKnownMean{3}, same).concentration() < 1e-12);
}

TEST_CASE("A prior by quadrature refuses what rounding leaves under six digits") {
  const ConjugatePrior sharp{LogRate{}, 1e11, 3e11};
  CHECK_THROWS_WITH(sharp.log_pdf(std::log(3)), says("rounding error"));
  CHECK_THROWS_WITH(sharp.cdf(std::log(3)), says("rounding error"));
  CHECK_THROWS_WITH(predictive(sharp).log_pdf(2), says("rounding error"));
  CHECK_THROWS_WITH(log_evidence(sharp, 2), says("rounding error"));
  CHECK_THAT(sharp.quantile(0.9), close_to(std::log(Gamma{3e11, Rate{1e11}}.quantile(0.9)), 1e-8));
  CHECK_THAT(sharp.mode(), close_to(std::log(3), 1e-8));

  const auto many = summarize(likelihood::Gamma{}, std::vector{0.2, 0.4, 0.5, 0.7}).scaled(1e12);
  CHECK_THAT(mle(many).shape(), close_to(5.403340207752848717, 1e-8));
  CHECK_THROWS_WITH(mle(likelihood::Gamma{}, std::vector{1 - 1e-5, 1.0, 1 + 1e-5}),
                    says("six digits"));
}
