#include <conjugate/conjugate.hpp>

#include "likelihoods/laws.hpp"

using namespace conjugate;
using laws::check_laws;

TEST_CASE("Pairs with a Beta prior obey the laws") {
  check_laws(Beta{2, 3}, likelihood::Bernoulli{}, [](double p) { return Bernoulli{p}; });
  check_laws(Beta{0.7, 3}, likelihood::Binomial{12}, [](double p) { return Binomial{12, p}; });
}

TEST_CASE("Pairs with a Gamma kernel obey the laws") {
  check_laws(Gamma{2, Rate{0.5}}, likelihood::Poisson{Exposure{2.5}},
             [](double rate) { return Poisson{2.5 * rate}; });
  check_laws(Gamma{3, Rate{10}}, likelihood::Exponential{},
             [](double rate) { return Exponential{Rate{rate}}; });
  check_laws(InverseGamma{3, Scale{10}}, likelihood::Exponential{},
             [](double life) { return Exponential{Scale{life}}; });
}

TEST_CASE("Normal pairs obey the laws") {
  check_laws(Normal{1, Variance{4}}, likelihood::NormalKnownVariance{StdDev{3}},
             [](double mean) { return Normal{mean, Variance{9}}; });
  check_laws(NormalInverseGamma{1, 2, InverseGamma{3, Scale{2}}}, likelihood::Normal{},
             [](auto both) { return Normal{both[0], Variance{both[1]}}; });
}

TEST_CASE("Pairs with a Dirichlet prior obey the laws") {
  check_laws(Dirichlet{1.5, 2, 3}, likelihood::Categorical{3},
             [](const auto& p) { return Categorical{p}; });
  check_laws(Dirichlet{1.5, 2, 3}, likelihood::Multinomial{3, 7},
             [](const auto& p) { return Multinomial{7, p}; });
}
