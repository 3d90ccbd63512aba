// Where the usual formulas fail. The expected values are exact, or from mpmath.

#include <cmath>
#include <random>
#include <stdexcept>
#include <string>

#include <conjugate/scalar.hpp>

#include "support/checks.hpp"

using namespace conjugate;

TEST_CASE("Log-gammas do not cancel") {
  CHECK_THAT((BetaBinomial{1000, 5e18, 5e18}.log_pdf(500)), close_to(-3.679918992094129));
  CHECK_THAT((GammaPoisson{6e16, Rate{1e15}}.log_pdf(39)), close_to(-6.952322333981529));
}

TEST_CASE("Each tail has its own digits, even where it underflows") {
  CHECK_THAT((GammaPoisson{1, Rate{1e18}}.log_sf(0)), close_to(-41.44653167389282));
  CHECK_THAT((GammaPoisson{50, Rate{1}}.sf(250)), close_to(3.773459571405353e-34));
  CHECK_THAT((GammaPoisson{200, Rate{0.01}}.log_cdf(5)), close_to(-901.2951894332772));
  CHECK_THAT((Beta{5000, 1}.log_cdf(0.5)), close_to(-5000 * std::log(2)));
  CHECK_THAT((Gamma{2, Rate{1}}.log_sf(1e4)), close_to(std::log(10001) - 1e4));
}

TEST_CASE("Searches end at once, inside the support") {
  CHECK(Beta{1e50, 10}.quantile(0.1) == 1);
  CHECK(Beta{1e170, 1e170}.quantile(0.075) == 0.5);
  CHECK_THAT(static_cast<double>(GammaPoisson{1, Rate{1e-18}}.quantile(0.5)),
             close_to(6.931471805599453e17));
}

TEST_CASE("An evidence survives a posterior mean that overflows") {
  const NormalInverseGamma prior{0, 1, InverseGamma{1e250, Scale{1e-100}}};
  CHECK_THAT(log_evidence(prior, 0.0),
             close_to((350 * std::log(10) - std::log(4 * std::numbers::pi)) / 2));
}

TEST_CASE("A BetaBinomial's cdf never falls") {
  CHECK_THAT((BetaBinomial{100, 50, 50}.cdf(50)), close_to(0.5281038939260105));
  const double shape = GENERATE(0.01, 1.0, 50.0, 1e4);
  const BetaBinomial d{GENERATE(100, 1500), shape, GENERATE(50, 1e4)};
  CAPTURE(d);
  for (std::int64_t k = 0; k <= d.trials(); ++k) {
    REQUIRE(d.cdf(k - 1) <= d.cdf(k));
  }
  CHECK(d.cdf(d.trials()) == 1);
}

TEST_CASE("Nor does it where one count adds less than rounding takes") {
  const BetaBinomial d{1e15, 0.003, 0.005};
  for (std::int64_t k = d.trials() / 3; k < d.trials() / 3 + 200; ++k) {
    REQUIRE(d.cdf(k - 1) <= d.cdf(k));
  }
  CHECK_THAT((BetaBinomial{1e15 - 1, 1, 1}.cdf(3e14 + 12'345)), close_to(0.3 + 12'346e-15, 1e-14));
}

namespace {

double log_uniform(std::mt19937_64& rng, double low, double high) {
  return std::exp(std::log(low) + (std::log(high) - std::log(low)) * Beta{1, 1}.sample(rng));
}

/// Calls `check` with random distributions whose parameters lie from `low` to `high`.
template <class Check>
void for_random_distributions(int rounds, double low, double high, Check check) {
  std::mt19937_64 rng{9};
  for (int i = 0; i < rounds; ++i) {
    const double a = log_uniform(rng, low, high);
    const double b = log_uniform(rng, low, high);
    const auto n = static_cast<std::int64_t>(log_uniform(rng, 1, std::min(high, 9e18)));
    const double p = log_uniform(rng, i % 2 == 0 ? 1e-3 : 1e-300, 0.5);
    CAPTURE(i, a, b, n, p);
    check(Beta{a, b}, p);
    check(Gamma{a, Rate{b}}, p);
    check(InverseGamma{a, Scale{b}}, p);
    check(StudentT{a, 0, Scale{b}}, p);
    check(Lomax{a, Scale{b}}, p);
    check(Normal{a, Variance{b}}, p);
    check(GammaPoisson{a, Rate{b}}, p);
    check(BetaBinomial{n, a, b}, p);
    check(Binomial{n, a / (a + b)}, p);
    check(Poisson{a}, p);
  }
}

/// The result is a number, or the call throws an error that names a limit.
template <class Call>
void check_answers(Call call) {
  double result = 0;
  try {
    result = static_cast<double>(call());
  } catch (const std::domain_error& error) {
    REQUIRE_THAT(error.what(), says("limit"));
  }
  REQUIRE_FALSE(std::isnan(result));
}

}  // namespace

TEST_CASE("A cdf never falls, and quantile inverts it") {
  for_random_distributions(300, 1e-3, 1e12, []<class D>(const D& d, double p) {
    if constexpr (ContinuousDistribution<D>) {
      CAPTURE(d);
      for (const bool upper : {false, true}) {
        double x = upper ? d.upper_quantile(p) : d.quantile(p);
        if (!std::isnormal(x)) {
          continue;
        }
        // p lies between the tails at the two neighbours of x, but for the tails' own error.
        const double before = upper ? d.sf(std::nextafter(x, inf)) : d.cdf(std::nextafter(x, -inf));
        const double after = upper ? d.sf(std::nextafter(x, -inf)) : d.cdf(std::nextafter(x, inf));
        REQUIRE(before <= p * (1 + 1e-12));
        REQUIRE(after >= p * (1 - 1e-12));
        for (int step = 0; step < 8; ++step) {
          const double next = std::nextafter(x, inf);
          REQUIRE((d.cdf(x) <= d.cdf(next) && d.sf(x) >= d.sf(next)));
          x = next;
        }
      }
    }
  });
}

TEST_CASE("Far beyond the promised range a call answers or names its limit") {
  for_random_distributions(300, 1e-300, 1e300, [](const auto& d, double p) {
    CAPTURE(d);
    check_answers([&] { return d.entropy(); });
    check_answers([&] { return d.quantile(p); });
    check_answers([&] { return d.upper_quantile(p); });
    check_answers([&] { return hdi(d, 0.9).upper; });
    for (const double x : {p, 1 - p, std::floor(1 / p)}) {
      CAPTURE(x);
      check_answers([&] { return d.log_pdf(x); });
      check_answers([&] { return d.log_cdf(x) + d.log_sf(x); });
    }
    std::mt19937_64 rng{1};
    check_answers([&] { return d.sample(rng); });
  });
}

TEST_CASE("A Beta with tiny shapes has quantiles, though its cdf is flat to rounding") {
  // The values are mpmath's.
  CHECK_THAT((Beta{1e-12, 1e-12}.quantile(0.5 + 0x1p-40)), close_to(0.86044481928760468, 1e-10));
  CHECK_THAT((Beta{0x3p-40, 0x1p-40}.quantile(0.25 - 0x1p-37)),
             close_to(2.3308557837752033e-5, 1e-10));
  CHECK(Beta{1e-12, 1e-12}.quantile(0.4) == 0);
  CHECK(Beta{1e-12, 1e-12}.upper_quantile(1e-300) == 1);
}
