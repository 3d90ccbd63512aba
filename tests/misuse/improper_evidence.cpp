// error: no evidence
#include <conjugate/scalar.hpp>

using namespace conjugate;

const auto result = log_evidence(Flat{}, likelihood::Poisson{}, 3);
