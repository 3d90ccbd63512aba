// Why the flat prior: on a finite set or a bounded range it has the most entropy, so it assumes the
// least. And as data comes in, the choice matters less and less.
//
//     entropy = −E[log p(θ)] = (that of the flat prior) − KL(p ‖ flat)

#include <cmath>
#include <cstdio>
#include <vector>

#include <conjugate/scalar.hpp>

#include "plot.hpp"

using namespace conjugate;

int main() {
  std::printf("On four outcomes, no entropy exceeds log 4 = %.4f.\n", std::log(4));
  for (const std::vector<double>& p :
       {std::vector(4, 0.25), {0.3, 0.3, 0.2, 0.2}, {0.7, 0.1, 0.1, 0.1}}) {
    std::printf("  %.2f %.2f %.2f %.2f  entropy %7.4f\n", p[0], p[1], p[2], p[3],
                Categorical{p}.entropy());
  }

  std::printf(
      "\nFrom 0 to 1, the flat prior has entropy 0. Any other has less, by its divergence from "
      "flat.\n");
  const Beta flat{1, 1};
  for (const Beta<>& prior : {Beta{1.1, 1.1}, Beta{0.5, 0.5}, Beta{2, 2}, Beta{10, 2}}) {
    std::printf("  Beta(%4.1f, %3.1f)  entropy %7.4f  divergence %6.4f\n", prior.alpha(),
                prior.beta(), prior.entropy(), kl_divergence(prior, flat));
  }

  std::printf("\nThree tosses in ten land heads. A flat prior and Beta(10, 2) come to agree.\n");
  std::printf("  tosses  mean, flat  mean, Beta(10, 2)  divergence\n");
  Curve gap{"between the posteriors of a flat prior and of Beta(10, 2)"};
  for (int tosses = 10; tosses <= 100'000; tosses *= 10) {
    const Trials data{.successes = 3 * tosses / 10, .trials = tosses};
    const Beta open_minded = update(Flat{}, likelihood::Binomial{}, data);
    const Beta opinionated = update(Beta{10, 2}, data);
    const double divergence = kl_divergence(open_minded, opinionated);
    std::printf("%8d %11.4f %18.4f %11.5f\n", tosses, open_minded.mean(), opinionated.mean(),
                divergence);
    gap.add(tosses, divergence);
  }
  plot({.file = "flat_prior.svg",
        .title = "The prior matters less as data comes in",
        .x_label = "tosses",
        .y_label = "KL divergence, in nats",
        .logarithmic = true},
       {gap});
}
