// Built with ThreadSanitizer. The threads share objects read-only, and race to the first use of
// every table that is worked out on demand.

#include <future>
#include <random>
#include <vector>

#include <conjugate/conjugate.hpp>

#include "expect.hpp"

using namespace conjugate;

int main() {
  const std::vector<int> counts(400'000, 70);
  const Model model{Gamma{2.5, Rate{1}}, likelihood::Poisson{}};
  const Dirichlet shares{0.5, 2.5, 3};
  const auto work = [&] {
    std::mt19937_64 rng{1};
    Model own = model;
    own.merge(summarize(likelihood::Poisson{}, counts, Threads{2}));
    std::vector<double> draws(100);
    sample(own.posterior(), rng, draws);
    return own.log_evidence() + model.log_predictive(3) + hdi(model.prior(), 0.9).upper +
           log_likelihood(model.predictive(), counts) + model.predictive().entropy() + draws[0] +
           log_evidence(shares, 1) + shares.entropy() + shares.sample(rng)[0] +
           prob_greater(Beta{2.5, 3}, Beta{0.5, 7}) + StudentT{3.5, 0, Scale{1}}.quantile(0.1) +
           static_cast<double>(BetaBinomial{500, 2.5, 3}.sample(rng) + Poisson{70.5}.quantile(0.1));
  };
  auto first = std::async(std::launch::async, work);
  auto second = std::async(std::launch::async, work);
  EXPECT(first.get() == second.get());

  std::mt19937_64 rng{1};
  network::Table table{"a", "b", "c", "d", "e", "f", "g", "h"};
  for (int i = 0; i < 300; ++i) {
    const char* const shared = rng() % 2 == 0 ? "x" : "y";
    const auto copy = [&] { return rng() % 4 == 0 ? "z" : shared; };
    table.add_row({copy(), copy(), copy(), copy(), copy(), copy(), copy(), copy()});
  }
  for (const auto method : {network::Method::exact, network::Method::order_search}) {
    EXPECT(learn_structure(network::BDeu{1}, table, {.method = method, .threads = Threads{3}}) ==
           learn_structure(network::BDeu{1}, table, {.method = method}));
  }
}
