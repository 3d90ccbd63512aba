// error: with any argument by value
#include <conjugate/comparisons/prob_greater.hpp>

using namespace conjugate;

struct Flatland {
  using real_type = double;
  double log_pdf(double /*x*/) const { return 0; }
  double cdf(double x) const { return x; }
  double quantile(double p) const { return p; }
  double sf(double x) { return 1 - x; }
};

const double result = prob_greater(Flatland{}, Flatland{});
