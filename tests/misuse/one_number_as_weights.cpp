// error: say Weight
#include <conjugate/scalar.hpp>

using namespace conjugate;

const Beta result = update(Beta{1, 1}, true, Weights{0.5});
