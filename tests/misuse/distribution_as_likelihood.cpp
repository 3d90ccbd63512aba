// error: write likelihood::Poisson{}
#include <conjugate/core/model.hpp>
#include <conjugate/likelihoods/discrete/poisson.hpp>

using namespace conjugate;

const auto model = Model{Gamma{1, Rate{1}}, Poisson{2.0}};
