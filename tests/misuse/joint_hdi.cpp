// error: marginal(i)
#include <conjugate/distributions/algorithms/intervals.hpp>
#include <conjugate/distributions/multivariate/dirichlet.hpp>

using namespace conjugate;

void report(const Dirichlet<>& posterior) { hdi(posterior, 0.95); }
