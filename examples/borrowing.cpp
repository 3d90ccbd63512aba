// A trial whose control arm borrows from history. In earlier trials, 60 of 240 controls responded.
// The new trial has 40. A power prior trusts history to the same degree whatever they show. A
// robust mixture lets go of it when they disagree.
//
//     power prior ∝ Beta(1, 1) × (likelihood of history)^0.4
//     robust prior = 0.8 × that + 0.2 × Beta(1, 1)

#include <cstdio>

#include <conjugate/scalar.hpp>

#include "plot.hpp"

using namespace conjugate;

int main() {
  constexpr int patients = 40;
  const Beta vague{1, 1};
  const Beta history = power_prior(vague, Trials{.successes = 60, .trials = 240}, 0.4);
  const Mixture robust = robustify(history, vague, 0.2);
  std::printf("Discounted, history is worth %.0f patients. Made robust, it is worth %.0f.\n\n",
              effective_sample_size(history), effective_sample_size(robust));

  Curve alone{"no history", Mark::dashes};
  Curve trusting{"power prior"};
  Curve wary{"robust mixture"};
  std::puts("responders  conflict  weight on history  mean  90% highest-density region");
  for (int responders = 0; responders <= 32; ++responders) {
    const Trials controls{.successes = responders, .trials = patients};
    const Mixture posterior = update(robust, controls);
    alone.add(responders, update(vague, controls).mean());
    trusting.add(responders, update(history, controls).mean());
    wary.add(responders, posterior.mean());
    if (responders % 4 == 0) {
      std::printf("%10d  %8.2g  %17.2f  %4.2f", responders, prior_data_conflict(history, controls),
                  posterior.weights()[0], posterior.mean());
      for (const auto [lower, upper] : highest_density_region(posterior, 0.9)) {
        std::printf("  %.2f to %.2f", lower, upper);
      }
      std::puts("");
    }
  }

  plot({.file = "borrowing.svg",
        .title = "The control rate, when history says 0.25",
        .x_label = "responders among 40 new controls",
        .y_label = "posterior mean"},
       {wary, trusting, alone});
}
