// Two classic data sets, each with its posterior, an interval, a forecast and the evidence.
//
//     disasters in a year ~ Poisson(λ),   λ ~ Gamma(1, rate 1)
//     a measurement ~ Normal(μ, σ²),   p(μ, σ²) by Jeffreys' rule

#include <iostream>
#include <span>
#include <vector>

#include <conjugate/scalar.hpp>

#include "plot.hpp"

using namespace conjugate;

namespace {

void coal_mining() {
  // Disasters in British coal mines in each year from 1851 to 1962 (Jarrett 1979).
  const std::vector disasters{4, 5, 4, 1, 0, 4, 3, 4, 0, 6, 3, 3, 4, 0, 2, 6, 3, 3, 5, 4, 5, 3, 1,
                              4, 4, 1, 5, 5, 3, 4, 2, 5, 2, 2, 3, 4, 2, 1, 3, 2, 2, 1, 1, 1, 1, 3,
                              0, 0, 1, 0, 1, 1, 0, 0, 3, 1, 0, 3, 2, 2, 0, 1, 1, 1, 0, 1, 0, 1, 0,
                              0, 0, 2, 1, 0, 0, 0, 1, 1, 0, 2, 3, 3, 1, 1, 2, 1, 1, 1, 1, 2, 3, 3,
                              0, 0, 0, 1, 4, 0, 0, 0, 1, 0, 0, 0, 0, 0, 1, 0, 0, 1, 0, 1};
  const Gamma prior{1, Rate{1}};
  const likelihood::Poisson poisson;

  const Gamma rate = update(prior, poisson, disasters);
  const GammaPoisson next_year = predictive(rate, poisson);
  std::cout << "Coal-mining disasters, 1851 to 1962\n"
            << "  posterior      " << rate << ", with mean " << rate.mean() << " a year\n"
            << "  95% interval   " << credible_interval(rate, 0.95) << '\n'
            << "  next year      none with probability " << next_year.pdf(0) << ", and at most "
            << next_year.quantile(0.99) << " with 0.99\n"
            << "  log evidence   " << log_evidence(prior, poisson, disasters) << " for one rate\n";

  // The evidence compares models. This one lets the rate change in 1892.
  const std::span early = std::span{disasters}.first(1892 - 1851);
  const std::span late = std::span{disasters}.subspan(early.size());
  std::cout << "                 "
            << log_evidence(prior, poisson, early) + log_evidence(prior, poisson, late)
            << " for a new rate from 1892, which is far better\n";

  const Gamma before = update(prior, poisson, early);
  const Gamma after = update(prior, poisson, late);
  plot({.file = "coal_mining.svg",
        .title = "The rate of coal-mining disasters, with 95% intervals",
        .x_label = "disasters a year",
        .y_label = "posterior density"},
       {shaded(before), density("before 1892", before, 0, 4.5), shaded(after),
        density("from 1892", after, 0, 4.5), density("all the years", rate, 0, 4.5, Mark::dashes)});
}

void speed_of_light() {
  // Simon Newcomb's times of 1882 for light to cross 7,442 m, in nanoseconds over 24,800.
  const std::vector<double> times{
      28, -44, 29, 30, 24, 28, 37, 32, 36, 27, 26, 28, 29, 26, 27, 22, 23, 20, 25, 25, 36, 23,
      31, 32,  24, 27, 33, 16, 24, 29, 36, 21, 28, 26, 27, 27, 32, 25, 28, 24, 40, 21, 31, 32,
      28, 26,  30, 27, 26, 24, 32, 29, 34, -2, 25, 19, 36, 29, 30, 22, 28, 33, 39, 25, 16, 23};

  const NormalInverseGamma posterior = update(Jeffreys{}, likelihood::Normal{}, times);
  const StudentT mean = posterior.mean_marginal();
  const StudentT next = predictive(posterior);

  // Jeffreys' prior is improper, and has no evidence. This proper one is vague.
  const NormalInverseGamma vague{0, 0.01, InverseGamma{1, Scale{100}}};
  std::cout << "\nNewcomb's measurements of the speed of light\n"
            << "  mean           " << mean << '\n'
            << "  95% interval   " << credible_interval(mean, 0.95) << '\n'
            << "  next, 95%      " << credible_interval(next, 0.95) << '\n'
            << "  log evidence   " << log_evidence(vague, times) << " under a vague prior\n"
            << "  model check    a value as low as -44 has probability " << next.cdf(-44) << '\n';

  plot({.file = "speed_of_light.svg",
        .title = "Newcomb's measurements, with 95% intervals",
        .x_label = "nanoseconds over 24,800",
        .y_label = "density"},
       {shaded(mean), density("the mean", mean, 0, 55), shaded(next),
        density("the next measurement", next, 0, 55)});
}

}  // namespace

int main() {
  std::cout.precision(8);
  coal_mining();
  speed_of_light();
}
