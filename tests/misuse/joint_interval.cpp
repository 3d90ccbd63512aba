// error: take its mean_marginal()
#include <conjugate/scalar.hpp>

using namespace conjugate;

void report(const NormalInverseGamma<>& posterior) { credible_interval(posterior, 0.95); }
