#include <conjugate/conjugate.hpp>

#include "likelihoods/laws.hpp"

using namespace conjugate;
using laws::check_pair;

TEST_CASE("Pairs with a Beta prior obey the laws") {
  check_pair(Beta{2, 3}, likelihood::Bernoulli{}, [](double p) { return Bernoulli{p}; });
  check_pair(Beta{0.7, 3}, likelihood::Binomial{12}, [](double p) { return Binomial{12, p}; });
  check_pair(Beta{5, 3}, likelihood::Geometric{}, [](double p) { return NegativeBinomial{1, p}; });
  check_pair(Beta{5, 3}, likelihood::NegativeBinomial{2.3},
             [](double p) { return NegativeBinomial{2.3, p}; });
}

TEST_CASE("Pairs with a Gamma kernel obey the laws") {
  check_pair(Gamma{2, Rate{0.5}}, likelihood::Poisson{Exposure{2.5}},
             [](double rate) { return Poisson{2.5 * rate}; });
  check_pair(Gamma{3, Rate{10}}, likelihood::Exponential{},
             [](double rate) { return Exponential{Rate{rate}}; });
  check_pair(InverseGamma{3, Scale{10}}, likelihood::Exponential{},
             [](double life) { return Exponential{Scale{life}}; });
}

TEST_CASE("Normal pairs obey the laws") {
  check_pair(Normal{1, Variance{4}}, likelihood::NormalKnownVariance{StdDev{3}},
             [](double mean) { return Normal{mean, Variance{9}}; });
  check_pair(NormalInverseGamma{1, 2, InverseGamma{3, Scale{2}}}, likelihood::Normal{},
             [](auto both) { return Normal{both[0], Variance{both[1]}}; });
}

TEST_CASE("Pairs with a Dirichlet prior obey the laws") {
  check_pair(Dirichlet{1.5, 2, 3}, likelihood::Categorical{3},
             [](const auto& p) { return Categorical{p}; });
  check_pair(Dirichlet{1.5, 2, 3}, likelihood::Multinomial{3, 7},
             [](const auto& p) { return Multinomial{7, p}; });
  check_pair(Dirichlet{4.5, 2, 3}, likelihood::NegativeMultinomial{3, 4},
             [](const auto& p) { return NegativeMultinomial{4, p}; });
  check_pair(DirichletRows{Eigen::Matrix3d{{3, 2, 2}, {2, 4, 3}, {2, 2, 5}}},
             likelihood::MarkovChain{3, 1},
             [](const Eigen::MatrixXd& p) { return Categorical{p.row(1)}; },
             {.can_estimate = false, .is_identified = true});
}

TEST_CASE("Pairs on a bound or a direction obey the laws") {
  check_pair(Pareto{3, Scale{2}}, likelihood::Uniform{},
             [](double top) { return Uniform{0, top}; });
  check_pair(VonMises{1, 2}, likelihood::VonMises{3},
             [](double direction) { return VonMises{direction, 3}; }, {.draws = 300});
}

// Its draws are not independent, so observations_test.cpp has its Bayes' rule, by enumeration.
TEST_CASE("Draws without replacement obey the laws of summaries") {
  laws::Trial trial{BetaBinomial{5000, 2, 3}, likelihood::Hypergeometric{12},
                    [](std::int64_t successes) { return Hypergeometric{5000, successes, 12}; }, 40};
  trial.obeys_the_public_laws();
  trial.changes_are_exact();
}
