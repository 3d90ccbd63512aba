// How learning works: a normal mean, from batches of different known variance. The posterior mean
// is an average weighted by precision, so the prior's weight falls and the variance shrinks.
//
//     μ ~ Normal(m, 1/p),   xᵢ ~ Normal(μ, 1/pᵢ),   so   E[μ | x] = (pm + Σ pᵢxᵢ)/(p + Σ pᵢ)

#include <cstdio>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include <conjugate/scalar.hpp>

#include "plot.hpp"

using namespace conjugate;

int main() {
  constexpr double truth = 3;
  const Normal prior{0, Variance{1}};
  std::mt19937_64 rng{2};

  std::printf("The true mean is %g, and the prior is Normal(0, variance 1).\n\n", truth);
  std::printf(
      "size  variance  batch mean | weighted average  posterior mean  variance  prior's weight\n");

  std::vector<Measurement> seen;
  double precision = prior.precision();
  double weighted_sum = prior.precision() * prior.mean();
  std::vector curves{density("prior", prior, -2, 5, Mark::dashes)};

  for (const auto& [size, variance] : {std::pair{2, 4.0}, {4, 1.0}, {20, 9.0}, {5, 0.25}}) {
    double sum = 0;
    for (int i = 0; i < size; ++i) {
      const double x = Normal{truth, Variance{variance}}.sample(rng);
      seen.emplace_back(x, Variance{variance});
      sum += x;
    }

    // By hand: precisions add, and each value counts by its precision.
    precision += size / variance;
    weighted_sum += sum / variance;

    const Normal posterior = update(prior, seen);
    std::printf("%4d %9.2f %11.3f | %16.4f %15.4f %9.4f %15.4f\n", size, variance, sum / size,
                weighted_sum / precision, posterior.mean(), posterior.variance(),
                prior_weight(prior, seen));
    curves.push_back(density("after " + std::to_string(seen.size()), posterior, -2, 5));
  }

  std::printf("\nFive precise values teach more than twenty noisy ones.\n");
  plot({.file = "learning.svg",
        .title = "The posterior after each batch",
        .x_label = "mean",
        .y_label = "density"},
       curves);
}
