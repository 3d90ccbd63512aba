// error: needs a const fields() or operator==
#include <conjugate/core/update.hpp>
#include <conjugate/kernels/gamma.hpp>

using namespace conjugate;

struct Waits {
  static constexpr std::string_view name = "Waits";
  double unit;
  template <std::floating_point Real>
  static GammaKernel<Real> kernel() {
    return {};
  }
};

void merge(Summary<Waits>& a, const Summary<Waits>& b) { a += b; }
