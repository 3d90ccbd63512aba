// error: factor must be static or const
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
  GammaFactor<> factor(double x) { return {1, x}; }
};

const auto posterior = update(Gamma{1, Rate{1}}, Waits{}, 3.0);
