// The reference tables, the vector loops and the checks on input. It is built with -ffast-math, for
// other processors, and against other releases of Boost and Eigen.

#include <iostream>
#include <stdexcept>
#include <string>
#include <vector>

#include <conjugate/conjugate.hpp>

#include "expect.hpp"
#include "reference/evaluate.hpp"
#include "simd/instruction_sets.hpp"

using namespace conjugate;

namespace {

template <class Call>
bool refused(Call call) {
  try {
    static_cast<void>(call());
  } catch (const std::domain_error&) {
    return true;
  }
  return false;
}

void check_validation() {
  for (const char* const text : {"nan", "inf", "-inf"}) {
    const double bad = std::stod(text);
    EXPECT(refused([&] { return Beta{bad, 1}; }));
    EXPECT(refused([&] { return Normal{bad, Variance{1}}; }));
    EXPECT(refused([&] { return Bernoulli{bad}; }));
    EXPECT(refused([&] { return Beta{1, 1}.quantile(bad); }));
    EXPECT(refused([&] { return update(Beta{1, 1}, bad); }));
    EXPECT(refused([&] { return update(Dirichlet{1, 1}, bad); }));
    EXPECT(refused([&] { return update(Gamma{1, Rate{1}}, Lifetime{.time = bad}); }));
    EXPECT(refused([&] { return update(Gamma{1, Rate{1}}, Events{.count = 1, .exposure = bad}); }));
    EXPECT(refused([&] { return summarize(likelihood::Normal{}, bad); }));
    EXPECT(refused([&] { summarize(likelihood::Normal{}).add(1, Weight{bad}); }));
  }
  EXPECT(refused([] { return Normal{0, Variance{1}}.log_pdf(std::stod("nan")); }));

  auto summary = summarize(likelihood::Normal{}, std::vector{1.0, 2.0, 3.0, 1e9});
  summary.remove(1e9);
  EXPECT(vector_checks::agree(summary.kernel().squares(), 2));
}

}  // namespace

int main() try {
  check_validation();
  std::string faults = vector_checks::check_summaries<double>() +
                       vector_checks::check_summaries<int>() + vector_checks::check_densities() +
                       vector_checks::check_all_draws();
  for (const std::string table : {"accuracy.tsv", "hard_cases.tsv", "tails.tsv", "evidence.tsv"}) {
    for (const Row& row : read_table(CONJUGATE_SOURCE_DIR "/tests/reference/" + table)) {
      const double error = row.error(evaluate<double>(row));
      faults += detail::is_finite(error) && error <= 1e-12 ? "" : row.text + "\n";
    }
  }
  std::cerr << faults;
  return faults.empty() ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return EXIT_FAILURE;
}
