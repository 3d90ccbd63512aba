// From tosses of a thumbtack to the probability that the next lands heads.
//
//     θ ~ Beta(2, 2),   heads ~ Binomial(tosses, θ),   so   θ | heads ~ Beta(2 + heads, 2 + tails)
//
// Usage: thumbtack [HEADS TAILS]

#include <cstdint>
#include <iostream>

#include <conjugate/scalar.hpp>

#include "arguments.hpp"
#include "plot.hpp"

using namespace conjugate;

int main(int argc, char** argv) try {
  const auto counts = read_counts(argc, argv, {7, 3}, "HEADS TAILS");
  const std::int64_t heads = counts[0];
  const std::int64_t tails = counts[1];

  std::cout << "1. Variable.  A toss lands heads with an unknown probability, theta.\n";

  const Beta prior{2, 2};
  std::cout << "2. Prior.     " << prior << ", as if we had seen 2 heads and 2 tails.\n";

  const Beta posterior = update(prior, Trials{.successes = heads, .trials = heads + tails});
  const auto [lower, upper] = credible_interval(posterior, 0.95);
  std::cout << "3. Posterior. " << heads << " heads and " << tails << " tails give " << posterior
            << ".\n"
            << "              With probability 0.95, theta is from " << lower << " to " << upper
            << ".\n";

  std::cout << "4. Inference. P(heads next) = (alpha_h + h)/(alpha + N) = (2 + " << heads
            << ")/(4 + " << heads + tails << ") = " << predictive(posterior).pdf(true) << '\n';

  // A sharp posterior would slip between the points of a curve over the whole range.
  const bool sharp = posterior.stddev() < 0.02;
  const auto [from, to] = credible_interval(posterior, sharp ? 0.9999 : 1);
  const Beta likelihood = update(Beta{1, 1}, Trials{.successes = heads, .trials = heads + tails});
  plot({.file = "thumbtack.svg",
        .title = "What we believe of the thumbtack",
        .x_label = "θ",
        .y_label = "density"},
       {shaded(posterior, "95% interval"), density("posterior", posterior, from, to),
        density("prior", prior, from, to),
        density("likelihood", likelihood, from, to, Mark::dashes)});
} catch (const std::exception& error) {
  return failure("thumbtack", error);
}
