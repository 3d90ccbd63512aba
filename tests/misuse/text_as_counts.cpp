// error: text is no data
#include <conjugate/scalar.hpp>

using namespace conjugate;

const auto result = update(Gamma{1, Rate{1}}, likelihood::Poisson{}, "4");
