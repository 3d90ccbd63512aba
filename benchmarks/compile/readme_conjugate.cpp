// The example of the README.

#include <iostream>
#include <vector>

#include <conjugate/conjugate.hpp>

int main() {
  using namespace conjugate;
  const Beta posterior = update(Beta{1, 1}, std::vector{true, false, true, true});
  std::cout << posterior << '\n'                        // Beta(alpha = 4, beta = 2)
            << predictive(posterior).pdf(true) << '\n'  // 0.666667
            << credible_interval(posterior, 0.95)
            << '\n';  // Interval(lower = 0.283582, upper = 0.947255)
}
