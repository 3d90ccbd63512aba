// Prints seeded draws, which must not depend on the standard library.

#include <cstdio>
#include <random>
#include <vector>

#include <conjugate/conjugate.hpp>

using namespace conjugate;

int main() {
  std::mt19937_64 rng{1};
  const auto print = [&](const auto&... laws) {
    std::vector<double> batch(40);
    ((sample(laws, rng, batch),
      std::printf("%a %a\n", static_cast<double>(laws.sample(rng)), batch[7])),
     ...);
  };
  for (const double shape : {0.3, 2.0, 1e6}) {
    print(Beta{shape, 3}, Gamma{shape, Rate{1}}, InverseGamma{shape, Scale{1}},
          Normal{0, Variance{shape}}, StudentT{shape, 0, Scale{1}}, Lomax{shape, Scale{1}},
          Exponential{Rate{shape}}, Poisson{shape}, GammaPoisson{shape, Rate{1}},
          Binomial{1000, 0.1}, BetaBinomial{1000, shape, 2}, Bernoulli{0.5},
          Categorical{std::vector{0.2, 0.8}});
    std::printf("%a %a\n", Dirichlet{shape, 1, 2}.sample(rng)[0],
                NormalInverseGamma{0, 1, InverseGamma{shape, Scale{1}}}.sample(rng)[0]);
  }
}
