// Pairs that are defined outside the library, with none of the optional members.

#include <conjugate/conjugate.hpp>

#include "likelihoods/laws.hpp"
#include "support/outside_likelihood.hpp"
#include "support/outside_pair.hpp"

using namespace conjugate;

namespace {

struct Below {
  using value_type = double;
  double top;

  [[nodiscard]] double log_pdf(double x) const { return x <= top ? -std::log(top) : -inf; }
  double sample(std::mt19937_64& rng) const {
    return std::uniform_real_distribution{0.0, top}(rng);
  }
};

/// A coin is fair, or else lands heads 9 times in 10.
struct Suspicion {
  double odds_of_bias;
};

}  // namespace

template <>
struct conjugate::conjugacy<Suspicion, likelihood::Bernoulli> {
  static Suspicion posterior(Suspicion prior, const Summary<likelihood::Bernoulli>& tosses) {
    const BetaKernel<>& kernel = tosses.kernel();
    return {prior.odds_of_bias * std::pow(1.8, kernel.successes()) *
            std::pow(0.2, kernel.failures())};
  }
};

TEST_CASE("A user's likelihood obeys the laws") {
  STATIC_REQUIRE(Removable<Noise> && Weighable<Noise> && !Censorable<Noise>);
  laws::check_pair(Gamma{3, Rate{2}}, Noise{},
                   [](double precision) { return Normal{0, Precision{precision}}; });
}

TEST_CASE("A user's pair obeys the laws") {
  STATIC_REQUIRE(!Removable<BelowCeiling> && !Weighable<BelowCeiling>);
  STATIC_REQUIRE(!ConjugateTo<Gamma<>, BelowCeiling>);
  laws::check_pair(Ceiling{3, 2}, BelowCeiling{}, [](double top) { return Below{top}; });
  CHECK_THROWS_WITH(update(Ceiling{3, 2}, BelowCeiling{}, std::vector{1.0, -1.0}),
                    says("BelowCeiling: observation 1 is -1"));
}

TEST_CASE("A specialisation of conjugacy bypasses the kernel rule") {
  Model model{Suspicion{1}, likelihood::Bernoulli{}};
  model.observe(std::vector{true, true, false});
  CHECK_THAT(model.posterior().odds_of_bias, close_to(0.648));
}
