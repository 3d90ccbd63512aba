// error: needs a proper, untruncated posterior
#include <conjugate/scalar.hpp>

using namespace conjugate;

const double result = expected_log_likelihood(Flat{}, likelihood::Poisson{}, 3);
