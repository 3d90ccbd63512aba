// error: name the likelihood
#include <conjugate/scalar.hpp>

using namespace conjugate;

const auto result = update(Gamma{1, Rate{1}}, std::vector{1, 2});
