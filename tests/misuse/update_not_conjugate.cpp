// error: not conjugate
#include <conjugate/scalar.hpp>

using namespace conjugate;

const Beta result = update(Beta{1, 1}, likelihood::Poisson{}, 3);
