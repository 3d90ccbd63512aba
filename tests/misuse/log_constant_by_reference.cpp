// error: by value or by const reference
#include <conjugate/core/update.hpp>
#include <conjugate/kernels/gamma.hpp>

using namespace conjugate;

struct Waits {
  static constexpr std::string_view name = "Waits";
  template <std::floating_point Real>
  static GammaKernel<Real> kernel() {
    return {};
  }
  static Status check(double x) { return check_positive(x); }
  static GammaFactor<> factor(double x) { return {1, x}; }
  static double log_constant(double& x) { return -x; }
};

const auto result = log_evidence(Gamma{2, Rate{1}}, Waits{}, 3);
