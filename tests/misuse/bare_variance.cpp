// error: Variance, StdDev or Precision
#include <conjugate/scalar.hpp>

using namespace conjugate;

const auto result = Normal{0, 1};
