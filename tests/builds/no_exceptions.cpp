// Built with -fno-exceptions.

#include <array>
#include <cstdlib>
#include <string_view>

#include <conjugate/scalar.hpp>

#include "expect.hpp"

using namespace conjugate;

// NOLINTNEXTLINE(misc-use-internal-linkage): with_exceptions.cpp defines it
bool catches_bad_count();

int main() {
  EXPECT(catches_bad_count());
  Model model{Gamma{2, Rate{1}}, likelihood::Poisson{}};
  EXPECT(model.try_observe(std::array{4, 5, 4, 1}));
  EXPECT(!model.try_observe(-2));
  EXPECT(model.posterior() == Gamma{16, Rate{5}});
  EXPECT(hdi(model.posterior(), 0.9).lower < credible_interval(model.posterior(), 0.9).lower);
  EXPECT(summarize(likelihood::Poisson{}, std::array{4, 5, 4, 1}, Threads{2}) == model.summary());

  set_error_handler([](const char* message) {
    EXPECT(std::string_view{message}.starts_with("Poisson: observation 0 is -2"));
    std::_Exit(EXIT_SUCCESS);
  });
#if defined(__clang__)  // in a program with files of both kinds, its errors are all thrown
  return EXIT_SUCCESS;
#else
  model.observe(-2);
  return EXIT_FAILURE;
#endif
}
