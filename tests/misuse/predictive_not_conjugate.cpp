// error: not conjugate
#include <conjugate/scalar.hpp>

using namespace conjugate;

const auto result = predictive(Beta{1, 1}, likelihood::Normal{});
