// Thompson sampling among five offers. Regret is the reward lost by not always showing the best.
// Each tenfold of visitors adds about the same regret, where an even split adds ten times as much.
//
//     each offer's rate ~ Beta(1, 1). Draw a rate from each posterior, and show the greatest.

#include <cmath>
#include <cstdio>
#include <random>
#include <vector>

#include <conjugate/scalar.hpp>

#include "plot.hpp"

using namespace conjugate;

int main() {
  const std::vector rates{0.20, 0.15, 0.12, 0.10, 0.05};
  constexpr int runs = 20;
  constexpr std::size_t visitors = 100'000;
  std::mt19937_64 rng{1};

  std::vector<double> loss(visitors);  // at each visitor, averaged over the runs
  for (int run = 0; run < runs; ++run) {
    Bandit bandit{Model{Beta{1, 1}, likelihood::Bernoulli{}}, rates.size()};
    for (double& lost : loss) {
      const auto arm = bandit.choose(rng);
      bandit.observe(arm, Bernoulli{rates[arm]}.sample(rng));
      lost += (rates[0] - rates[arm]) / runs;
    }
  }

  double split_loss = 0;
  for (const double rate : rates) {
    split_loss += (rates[0] - rate) / static_cast<double>(rates.size());
  }
  Curve thompson{"Thompson sampling"};
  Curve split{"an even split", Mark::dashes};
  double regret = 0;
  std::size_t seen = 0;
  std::puts("visitors   regret   of an even split");
  for (int tenth = 10; tenth <= 50; ++tenth) {
    const double count = std::round(std::pow(10, tenth / 10.0));
    while (static_cast<double>(seen) < count) {
      regret += loss[seen++];
    }
    thompson.add(count, regret);
    split.add(count, count * split_loss);
    if (tenth % 10 == 0) {
      std::printf("%8.0f %8.1f %18.1f\n", count, regret, count * split_loss);
    }
  }

  plot({.file = "bandit.svg",
        .title = "The regret of two ways to choose an offer",
        .x_label = "visitors",
        .y_label = "rewards lost",
        .logarithmic = true},
       {thompson, split});
}
