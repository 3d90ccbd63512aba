// error: Status check
#include <conjugate/likelihoods/exponential_family.hpp>

using namespace conjugate;

struct LogRate {
  static constexpr std::string_view name = "LogRate";
  Status check(double k) { return check_count(k); }
  static double statistic(double k) { return k; }
  static double log_partition(double eta) { return std::exp(eta); }
  static double log_base_measure(double k) { return -std::lgamma(k + 1); }
};

const ConjugatePrior prior{LogRate{}, 1, 2};
