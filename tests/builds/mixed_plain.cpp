// Built with no -march. On a CPU without AVX-512 its vector loops must be its own copies, and on
// one with it, a summary passes between the two files.

#include <span>
#include <vector>

#include <conjugate/scalar.hpp>

#include "expect.hpp"

using namespace conjugate;
namespace simd = conjugate::detail::simd;

// NOLINTNEXTLINE(misc-use-internal-linkage): mixed_wide.cpp defines it
Summary<likelihood::Normal> summarize_wide(const std::vector<double>& values);

int main() {
  std::vector<double> values(1000, 1);
  values.resize(2000, 3);
  const auto sums = simd::dispatch<simd::CentredSums>(
      simd::InstructionSet::baseline,
      [&](auto loops) { return centred_sums(loops, std::span<const double>{values}); });
  EXPECT(sums.squares - sums.deviations * sums.deviations / 2000 == 2000);

  if (simd::best_instruction_set() == simd::InstructionSet::avx512) {
    EXPECT((summarize(likelihood::Normal{}, values) + summarize_wide(values)).kernel().squares() ==
           4000);
  }
}
