// error: not conjugate
#include <conjugate/scalar.hpp>

using namespace conjugate;

const auto result = update(Beta{1, 1}, likelihood::Poisson{}, 3);
