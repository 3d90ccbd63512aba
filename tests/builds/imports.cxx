// Long ranges take the SIMD loops, here through the module of bayes.cppm.
#include <typeinfo>
#include <vector>

import bayes;

int main() {
  using namespace conjugate;
  const NormalInverseGamma prior{0, 1, InverseGamma{1, Scale{1}}};
  const bool is_right = update(prior, std::vector(99, 2.0)).location() == 1.98 &&
                        update(Beta{1, 1}, std::vector(100, 1)).alpha() == 101;
  return is_right ? 0 : 1;
}
