// error: name the likelihood
#include <conjugate/scalar.hpp>

using namespace conjugate;

const auto result = predictive(Normal{0, Variance{1}});
