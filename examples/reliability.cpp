// A reliability study of bearings that wear out. Most are still running when the study ends, and
// some came under watch late. Earlier studies have fixed the Weibull shape; the scale is to be
// learnt.
//
//     P(life > t) = exp(−λ t^2.5),   λ ~ Gamma. A unit that still runs adds exposure, but no
//     failure.

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <random>
#include <vector>

#include <conjugate/scalar.hpp>

#include "plot.hpp"

using namespace conjugate;

namespace {

/// Every third unit had already run for 2 (thousand hours) when the study began. One that failed
/// before then was never seen.
std::vector<Lifetime> run_study(const Weibull<>& truth, int size, double length) {
  std::mt19937_64 rng{3};
  std::vector<Lifetime> units;
  while (std::ssize(units) < size) {
    const double entry = units.size() % 3 == 0 ? 2 : 0;
    const double end = entry + length;
    if (const double life = truth.sample(rng); life > entry) {
      units.push_back({.time = std::min(life, end), .censored = life > end, .entry = entry});
    }
  }
  return units;
}

}  // namespace

int main() {
  const Weibull truth{2.5, Scale{10}};
  const std::vector<Lifetime> units = run_study(truth, 60, 5);

  // The prior is on λ = scale^−shape. This one is worth one failure, at about 8,000 hours.
  const likelihood::Weibull wear{2.5};
  const Gamma prior{1, Rate{std::pow(8, 2.5)}};
  const Gamma posterior = update(prior, wear, units);

  std::vector<Lifetime> failed = units;
  std::erase_if(failed, [](const Lifetime& unit) -> bool { return unit.censored; });
  std::printf("Of %zu bearings, %zu failed. Ages are in thousands of hours.\n\n", units.size(),
              failed.size());

  // A high rate is a short life, so the ends of the interval change places.
  const auto [low_rate, high_rate] = credible_interval(posterior, 0.9);
  const Weibull worst = wear.distribution(high_rate);
  const Weibull best = wear.distribution(low_rate);
  const Burr next = predictive(posterior, wear);
  std::printf("The true scale                        %5.2f\n", truth.scale());
  std::printf("Its 90%% interval                      %5.2f to %.2f\n", worst.scale(),
              best.scale());
  std::printf("Its estimate from the failures alone  %5.2f, far too low\n\n",
              mle(wear, failed).scale());
  std::printf("One new bearing in ten fails by       %5.2f\n", next.quantile(0.1));
  std::printf("The chance that one outlasts 8        %5.2f\n", next.sf(8));

  plot({.file = "reliability.svg",
        .title = "The share of bearings that survive",
        .x_label = "age, in thousands of hours",
        .y_label = "share"},
       {trace("90% interval", 0, 20,
              [&](double age) -> Interval<double> { return {worst.sf(age), best.sf(age)}; }),
        trace("predictive", 0, 20, [&](double age) -> double { return next.sf(age); }),
        trace("truth", 0, 20, [&](double age) -> double { return truth.sf(age); }, Mark::dashes)});
}
