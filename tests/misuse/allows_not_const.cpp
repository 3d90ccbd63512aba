// error: allows must be static or const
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
  bool allows(const GammaKernel<>& left, double count) { return left.count() <= count; }
};

void undo(Summary<Waits>& summary) { summary.remove(3.0); }
