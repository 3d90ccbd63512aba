// Built with no -march. On an old CPU its vector loops must be its own copies. On one with AVX2,
// objects pass between the two files, and are freed in the other.

#include <span>
#include <vector>

#include <conjugate/conjugate.hpp>

#include "expect.hpp"
#include "mixed.hpp"

using namespace conjugate;
namespace simd = conjugate::detail::simd;

int main() {
  std::vector<double> values(1000, 1);
  values.resize(2000, 3);
  const auto sums = simd::dispatch<simd::CentredSums>(
      simd::InstructionSet::baseline,
      [&](auto loops) { return centred_sums(loops, std::span<const double>{values}); });
  EXPECT(sums.squares - sums.deviations * sums.deviations / 2000 == 2000);

  if (simd::best_instruction_set() >= simd::InstructionSet::avx2) {
    EXPECT((summarize(likelihood::Normal{}, values) + summarize_wide(values)).kernel().squares() ==
           4000);
    EXPECT(update(update_wide(Dirichlet{values}), 0).mean()[0] == 3.0 / 4002);
    Cloud model = observe_wide(
        {NormalInverseWishart{Eigen::VectorXd::Zero(4), 1,
                              InverseWishart{6, Scale{Eigen::MatrixXd::Identity(4, 4)}}},
         {}});
    model.observe(std::array{2.0, 4.0, 6.0, 8.0});
    EXPECT(std::abs(model.posterior().location()[3] - 4) < 1e-14);
  }
}
