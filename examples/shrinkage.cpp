// Many small-sample rates. Each of 200 shops has had a few orders, of which some came back. The raw
// rates are mostly noise. Empirical Bayes learns how much shops really differ, and pulls each rate
// towards the rest by as much as its sample deserves.
//
//     a shop's rate ~ Beta(α, β), with α and β fitted to all shops,   returns ~ Binomial(orders,
//     rate)

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <random>
#include <vector>

#include <conjugate/scalar.hpp>

#include "plot.hpp"

using namespace conjugate;

int main() {
  const Beta population{8, 42};
  std::mt19937_64 rng{4};
  std::vector<double> true_rates;
  std::vector<Trials> shops;
  for (int shop = 0; shop < 200; ++shop) {
    const std::int64_t orders = 3 + GammaPoisson{0.8, Scale{40}}.sample(rng);
    true_rates.push_back(population.sample(rng));
    shops.push_back(
        {.successes = Binomial{orders, true_rates.back()}.sample(rng), .trials = orders});
  }

  const auto fit = empirical_bayes(Beta{1, 1}, shops);
  std::printf("The true population is Beta(8, 42), and the fit is Beta(%.1f, %.1f).\n",
              fit.prior.alpha(), fit.prior.beta());
  std::printf("The other shops are worth %.0f orders to each.\n\n",
              effective_sample_size(fit.prior));

  Curve raw{.title = "raw", .mark = Mark::dots};
  Curve shrunk{.title = "shrunk", .mark = Mark::dots};
  double raw_error = 0;
  double shrunk_error = 0;
  int covered = 0;
  for (std::size_t i = 0; i < shops.size(); ++i) {
    const auto orders = static_cast<double>(shops[i].trials);
    const double rate = static_cast<double>(shops[i].successes) / orders;
    const Beta posterior = update(fit.prior, shops[i]);
    const auto [lower, upper] = credible_interval(posterior, 0.9);
    covered += lower < true_rates[i] && true_rates[i] < upper ? 1 : 0;
    raw_error += std::pow(rate - true_rates[i], 2) / 200;
    shrunk_error += std::pow(posterior.mean() - true_rates[i], 2) / 200;
    raw.add(orders, rate);
    shrunk.add(orders, posterior.mean());
  }
  std::printf("The root mean square error of the raw rates     %.3f\n", std::sqrt(raw_error));
  std::printf("The same, of the posterior means                %.3f\n", std::sqrt(shrunk_error));
  std::printf("The 90%% intervals that hold the shop's own rate %d of 200\n", covered);

  plot({.file = "shrinkage.svg",
        .title = "The return rates of 200 shops",
        .x_label = "orders",
        .y_label = "share of orders returned"},
       {raw, shrunk});
}
