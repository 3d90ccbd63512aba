// error: start from a Beta, Gamma
#include <vector>

#include <conjugate/scalar.hpp>

using namespace conjugate;

const auto fit = empirical_bayes(Pareto{1, Scale{1}}, likelihood::Uniform{}, std::vector{1.0, 2.0});
