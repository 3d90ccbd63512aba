// Published data sets. The expected values were computed with mpmath, or certified by NIST.

#include <cmath>
#include <string>
#include <vector>

#include <conjugate/scalar.hpp>

#include "support/checks.hpp"
#include "support/data.hpp"

using namespace conjugate;

namespace {

void check_interval(Interval<double> interval, double lower, double upper) {
  CHECK_THAT(interval.lower, close_to(lower));
  CHECK_THAT(interval.upper, close_to(upper));
}

}  // namespace

TEST_CASE("Placenta previa (Gelman et al., Bayesian Data Analysis, section 2.4)", "[data]") {
  const std::string file = "textbook/placenta_previa.csv";
  const Trials girls{.successes = column(file, 0).at(0), .trials = column(file, 1).at(0)};
  const Beta posterior = update(Beta{1, 1}, girls);
  CHECK(posterior == Beta{438, 544});
  CHECK_THAT(posterior.mean(), close_to(0.44602851323829));
  CHECK_THAT(posterior.stddev(), close_to(0.015854343318208));
  CHECK_THAT(posterior.quantile(0.5), close_to(0.44599185790189));
  check_interval(credible_interval(posterior, 0.95), 0.415065492455, 0.47719977062944);
  check_interval(hdi(posterior, 0.95), 0.41499250812538, 0.47712612132914);
  CHECK_THAT(posterior.cdf(0.485), close_to(0.99282598856065));
  CHECK_THAT(log_evidence(Beta{1, 1}, girls), close_to(-6.8885724595654));
  std::vector<bool> births(static_cast<std::size_t>(girls.successes), true);
  births.resize(static_cast<std::size_t>(girls.trials), false);
  CHECK_THAT(log_evidence(Beta{1, 1}, births), close_to(-676.76498307665));
}

TEST_CASE("Newcomb's speed of light (the same book, section 3.2)", "[data]") {
  const auto posterior = update(Jeffreys{}, likelihood::Normal{}, column("textbook/newcomb.csv"));
  const StudentT mean = posterior.mean_marginal();
  CHECK(mean.dof() == 65);
  CHECK_THAT(mean.location(), close_to(26.212121212121));
  CHECK_THAT(mean.scale(), close_to(1.322658048424));
  check_interval(credible_interval(mean, 0.95), 23.570590683774, 28.853651740468);
  CHECK_THAT(posterior.scale(), close_to(3752.5151515152));
  check_interval(credible_interval(posterior.variance_marginal(), 0.95), 84.158674325168,
                 168.26293212523);
  check_interval(credible_interval(predictive(posterior), 0.95), 4.5902619799281, 47.833980444314);
}

TEST_CASE("Midge wings (Hoff, A First Course in Bayesian Statistical Methods, chapter 5)",
          "[data]") {
  const std::vector<double> lengths = column("textbook/midge.csv");
  const likelihood::NormalKnownVariance known{Variance{0.016877777777778}};
  const Normal mean = update(Normal{1.9, StdDev{0.95}}, known, lengths);
  CHECK_THAT(mean.mean(), close_to(1.804642588022));
  CHECK_THAT(mean.variance(), close_to(0.0018714200102656));
  check_interval(credible_interval(mean, 0.95), 1.7198547179836, 1.8894304580605);

  const NormalInverseGamma prior{1.9, 1, InverseGamma{0.5, Scale{0.005}}};
  const NormalInverseGamma both = update(prior, lengths);
  CHECK_THAT(both.location(), close_to(1.814));
  CHECK(both.kappa() == 10);
  CHECK(both.shape() == 5);
  CHECK_THAT(both.scale() / both.shape(), close_to(0.015324));
  check_interval(credible_interval(both.mean_marginal(), 0.95), 1.7267775416278, 1.9012224583722);
  check_interval(credible_interval(both.variance_marginal(), 0.95), 0.0074812612015957,
                 0.047194728866444);
  CHECK_THAT(log_evidence(prior, lengths), close_to(3.3792765573583));
}

TEST_CASE("Coal-mining disasters (Jarrett 1979)", "[data]") {
  const std::vector<double> counts = column("changepoint/coal.csv", 1);
  CHECK(update(Gamma{1, Rate{1}}, likelihood::Poisson{}, counts) == Gamma{192, Rate{113}});
  CHECK_THAT(log_evidence(Gamma{1, Rate{1}}, likelihood::Poisson{}, counts),
             close_to(-206.44983475833));
}

TEST_CASE("NIST's univariate reference data", "[data]") {
  struct Certified {
    std::string name;
    double lower;
    double upper;
    double digits;  // of the deviation that exact arithmetic keeps, once the text is read as double
  };
  const std::vector<Certified> sets{{"numacc1", 9999999.5158622882, 10000004.484137712, 15},
                                    {"numacc2", 1.1937976393684354, 1.2062023606315646, 15},
                                    {"numacc3", 1000000.1937976394, 1000000.2062023606, 9.5},
                                    {"numacc4", 10000000.193797639, 10000000.206202361, 8.3},
                                    {"michelso", 299.83672259316633, 299.86807740683367, 13.9},
                                    {"pidigits", 4.4553036289223602, 4.6142963710776398, 15}};
  for (std::size_t i = 0; i < sets.size(); ++i) {
    CAPTURE(sets[i].name);
    const std::vector<double> values = column("univariate/" + sets[i].name + ".csv");
    Model singly{Jeffreys{}, likelihood::Normal{}};
    for (const double x : values) {
      singly.observe(x);
    }
    for (const auto& posterior :
         {update(Jeffreys{}, likelihood::Normal{}, values), singly.posterior()}) {
      CHECK_THAT(posterior.location(),
                 close_to(column("univariate/nist_certified.csv", 2).at(i), 1e-15));
      CHECK_THAT(std::sqrt(posterior.scale() / posterior.shape()),
                 close_to(column("univariate/nist_certified.csv", 3).at(i),
                          std::pow(10, 0.1 - sets[i].digits)));
      check_interval(credible_interval(posterior.mean_marginal(), 0.95), sets[i].lower,
                     sets[i].upper);
    }
  }
}
