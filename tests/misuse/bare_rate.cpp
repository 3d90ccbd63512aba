// error: Rate or Scale
#include <conjugate/scalar.hpp>

using namespace conjugate;

const auto result = Gamma{2, 4};
