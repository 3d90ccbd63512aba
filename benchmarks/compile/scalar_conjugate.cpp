// One scalar model with an interval.

#include <cstdio>
#include <vector>

#include <conjugate/scalar.hpp>

int main(int argc, char** /*argv*/) {
  const std::vector<int> tosses(static_cast<std::size_t>(argc), 1);
  const conjugate::Beta posterior = update(conjugate::Beta{1, 1}, tosses);
  const auto [lower, upper] = credible_interval(posterior, 0.95);
  std::printf("%g %g %g\n", posterior.mean(), lower, upper);
}
