// Built for AVX-512 and linked first, so that the linker prefers its copy of any shared function.

#include <vector>

#include <conjugate/scalar.hpp>

using namespace conjugate;

// NOLINTNEXTLINE(misc-use-internal-linkage): mixed_plain.cpp calls it
Summary<likelihood::Normal> summarize_wide(const std::vector<double>& values) {
  return summarize(likelihood::Normal{}, values);
}
