// Three forecasts of the next value, under a normal model of variance 1 and unknown mean: the
// predictive, and the plug-ins at the posterior's mode (MAP) and the likelihood's peak (MLE). Each
// is scored by its KL divergence from the truth, averaged over many simulated data sets.
//
//     μ ~ Normal(0, 1),   x ~ Normal(μ, 1),   p(next | data) = ∫ p(next | μ) p(μ | data) dμ

#include <array>
#include <cstddef>
#include <cstdio>
#include <random>
#include <string>
#include <vector>

#include <conjugate/scalar.hpp>

#include "plot.hpp"

using namespace conjugate;

namespace {

std::array<double, 3> average_divergences(double true_variance, std::size_t size) {
  constexpr int rounds = 20'000;
  const Normal prior{0, Variance{1}};
  const likelihood::NormalKnownVariance model{Variance{1}};
  std::mt19937_64 rng{1};
  std::vector<double> data(size);
  std::array<double, 3> averages{};
  for (int round = 0; round < rounds; ++round) {
    const Normal truth{prior.sample(rng), Variance{true_variance}};
    sample(truth, rng, data);
    const Normal posterior = update(prior, model, data);
    averages[0] += kl_divergence(truth, predictive(posterior, model)) / rounds;
    averages[1] += kl_divergence(truth, plug_in(posterior, model)) / rounds;
    averages[2] += kl_divergence(truth, mle(model, data)) / rounds;
  }
  return averages;
}

void compare(const std::string& name, const std::string& where, double true_variance,
             const char* moral) {
  std::printf("\nThe truth has variance %g: %s\n   n  predictive       MAP       MLE\n",
              true_variance, moral);
  std::vector<Curve> curves{{"predictive"}, {"MAP plug-in"}, {"MLE plug-in", Mark::dashes}};
  for (std::size_t size = 1; size <= 64; size *= 2) {
    const std::array<double, 3> divergences = average_divergences(true_variance, size);
    std::printf("%4zu %11.4f %9.4f %9.4f\n", size, divergences[0], divergences[1], divergences[2]);
    for (std::size_t i = 0; i < curves.size(); ++i) {
      curves[i].add(static_cast<double>(size), divergences[i]);
    }
  }
  plot({.file = "bayes_against_mle_" + name + ".svg",
        .title = "How far each forecast is from the truth, " + where,
        .x_label = "observations",
        .y_label = "KL divergence, in nats",
        .logarithmic = true},
       curves);
}

}  // namespace

int main() {
  std::printf(
      "The predictive is wider than a plug-in, because it allows for what is still unknown.\n");
  compare("inside", "under the right model", 1, "the model is right, and Bayes wins.");
  compare("wider", "which is wider", 4,
          "wider than the model, so the extra width helps and Bayes wins.");
  compare("narrower", "which is narrower", 0.25,
          "narrower than the model, so the extra width hurts and Bayes loses.");
}
