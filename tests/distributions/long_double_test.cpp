#include "distributions/members.hpp"

using namespace conjugate;

TEST_CASE("The members of each long double distribution agree") {
  check_every_scalar_distribution<long double>(1e-15);
}

TEST_CASE("long double keeps its extra digits") {
  const auto agree = [](long double value, long double exact) {
    CHECK(std::abs(value / exact - 1) <= 64 * std::numeric_limits<long double>::epsilon());
  };
  agree(Beta{2.0L, 3}.cdf(0.25), 67.0L / 256);
  agree(Beta{2.0L, 1}.quantile(0.5), std::sqrt(0.5L));
  agree(Gamma{2.0L, Rate{1}}.sf(3), 4 * std::exp(-3.0L));
  agree(StudentT{1.0L, 0, Scale{1}}.cdf(1), 0.75L);
  agree(BetaBinomial{10, 1.0L, 1}.pdf(3), 1.0L / 11);
  agree(log_evidence(Gamma{1.0L, Rate{1}}, likelihood::Poisson{}, 4),
        -5 * std::numbers::ln2_v<long double>);
}
