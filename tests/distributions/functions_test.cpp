// Deduction, moments at the edges, and the functions that take any distribution.

#include <cmath>
#include <numbers>
#include <vector>

#include <conjugate/conjugate.hpp>

#include "support/checks.hpp"

using namespace conjugate;

TEST_CASE("Integers take no part in deduction") {
  STATIC_REQUIRE(std::same_as<decltype(Beta{2, 3}), Beta<double>>);
  STATIC_REQUIRE(std::same_as<decltype(Beta{2.0F, 3}), Beta<float>>);
  STATIC_REQUIRE(std::same_as<decltype(Gamma{2, Scale{1.0L}}), Gamma<long double>>);
  STATIC_REQUIRE(std::same_as<decltype(Normal{0.0F, StdDev{1.0}}), Normal<double>>);
  STATIC_REQUIRE(std::same_as<decltype(Dirichlet{std::vector{1, 2}}), Dirichlet<double>>);
  STATIC_REQUIRE(Gamma{2, Scale{0.25}} == Gamma{2, Rate{4}});
  STATIC_REQUIRE(Normal{0, StdDev{2}} == Normal{0, Precision{0.25}});
}

TEST_CASE("An infinite moment is +inf, and an undefined one throws") {
  CHECK(Lomax{1, Scale{1}}.mean() == inf);
  CHECK(InverseGamma{2, Scale{1}}.variance() == inf);
  CHECK(StudentT{2, 0, Scale{1}}.variance() == inf);
  CHECK_THROWS_AS((StudentT{1, 0, Scale{1}}.mean()), std::domain_error);
  CHECK_THROWS_AS((Beta{0.5, 0.5}.mode()), std::domain_error);
  const auto identity = [](double x) { return x; };
  CHECK(expectation(Lomax{0.8, Scale{1}}, identity) == inf);
  CHECK_THROWS_AS(expectation(StudentT{1, 0, Scale{1}}, identity), std::domain_error);
}

TEST_CASE("expectation finds sharp peaks, poles and jumps") {
  const auto square = [](double x) { return x * x; };
  CHECK_THAT(expectation(Normal{1e6, Variance{1e-6}}, square), close_to(1e12));
  CHECK_THAT(expectation(Beta{3e9, 7e9}, square), close_to(0.09 + 0.21 / (1e10 + 1)));
  CHECK_THAT(expectation(Gamma{0.01, Rate{1}}, square), close_to(0.0101));
  CHECK_THAT(expectation(Exponential{Rate{1}}, [](double x) { return x > 2 ? 1.0 : 0.0; }),
             close_to(std::exp(-2), 1e-10));
  CHECK_THAT(expectation(Normal{0, Variance{1}}, [](double x) { return std::exp(x); }),
             close_to(std::exp(0.5)));
  CHECK_THROWS_WITH(expectation(Gamma{0.001, Rate{1}}, [](double x) { return std::log(x); }),
                    says("limit"));
  CHECK_THAT(expectation(Poisson{1e6}, square), close_to(1e12 + 1e6));
  CHECK_THROWS_WITH(expectation(GammaPoisson{1, Rate{1e-12}}, square), says("limit"));
}

TEST_CASE("Divergences match plain quadrature or summation") {
  const auto agree = [](auto p, auto q) {
    CAPTURE(p, q);
    const double sum = expectation(p, [&](double x) { return p.log_pdf(x) - q.log_pdf(x); });
    CHECK_THAT(kl_divergence(p, q), close_to(sum));
  };
  agree(Normal{1, Variance{2}}, Normal{0, Variance{5}});
  agree(InverseGamma{3, Scale{2}}, InverseGamma{5, Scale{1}});
  agree(Exponential{Rate{2}}, Exponential{Rate{5}});
  agree(Bernoulli{0.2}, Bernoulli{0.6});
  agree(Binomial{9, 0.2}, Binomial{9, 0.6});
  agree(Binomial{5, 0.2}, Binomial{9, 0.6});
  agree(Poisson{2}, Poisson{7});
  agree(GammaPoisson{0.3, Rate{0.01}}, GammaPoisson{4, Rate{0.2}});
  agree(BetaBinomial{20'000, 3, 0.4}, BetaBinomial{20'000, 0.5, 2});
  agree(BetaBinomial{3000, 900, 100}, BetaBinomial{3001, 5, 2});
  agree(Binomial{5000, 0.999}, Poisson{4000});
  agree(Categorical{std::vector{0.2, 0.8}}, Categorical{std::vector{0.7, 0.3}});
}

TEST_CASE("Divergences across families") {
  CHECK_THAT(kl_divergence(Exponential{Rate{1}}, Gamma{2, Rate{1}}),
             close_to(std::numbers::egamma));
  CHECK_THAT(kl_divergence(Beta{1, 1}, Normal{0, Variance{1}}),
             close_to(1.0 / 6 + std::log(2 * std::numbers::pi) / 2));
  CHECK_THAT(kl_divergence(Bernoulli{0.5}, Poisson{1}), close_to(1 - std::numbers::ln2));
  CHECK(kl_divergence(Normal{100, Variance{1}}, Gamma{2, Rate{1}}) == inf);
  CHECK(kl_divergence(Poisson{1}, Binomial{5, 0.5}) == inf);
  // Geometric distributions this wide are exponential ones, to 1 part in 1e13.
  CHECK_THAT(kl_divergence(GammaPoisson{1, Rate{1e-14}}, GammaPoisson{1, Rate{2e-14}}),
             close_to(1 - std::numbers::ln2));
}

TEST_CASE("The shortest interval may touch an end of the support") {
  const auto [from, to] = hdi(Exponential{Rate{1}}, 0.95);
  CHECK(from == 0);
  CHECK_THAT(to, close_to(std::log(20)));
  CHECK(hdi(Beta{2, 1}, 0.75) == Interval{0.5, 1.0});
  CHECK_THAT(hdi(Normal{0, Variance{1}}, 0.95).upper, close_to(1.959963984540054));
  CHECK(hdi(Beta{0.5, 0.3}, 0.5).upper == 1);
  CHECK_THROWS_WITH(hdi(Beta{2, 2}, 95), says("mass is 95"));
}

TEST_CASE("A count's shortest interval is the one that a full search finds") {
  const auto check = [](auto d) {
    CAPTURE(d);
    const auto [lower, upper] = hdi(d, 0.9);
    CHECK(d.cdf(upper) - d.cdf(lower - 1) >= 0.9);
    for (std::int64_t start = 0; start <= d.quantile(0.1); ++start) {
      REQUIRE(d.cdf(start + (upper - lower) - 1) - d.cdf(start - 1) < 0.9);
    }
  };
  check(Poisson{40.5});
  check(GammaPoisson{3, Rate{0.01}});
  check(GammaPoisson{0.5, Rate{0.1}});
  check(BetaBinomial{5000, 3, 30});
}

TEST_CASE("expectation finds any window of 0.1% of the mass, and narrower ones by breakpoints") {
  const auto within = [](double from, double to) {
    return [=](double x) { return x > from && x < to ? 1.0 : 0.0; };
  };
  const auto normal_mass = [](double from, double to) {
    return (std::erf(to / std::numbers::sqrt2) - std::erf(from / std::numbers::sqrt2)) / 2;
  };
  const Normal unit{0, StdDev{1}};
  CHECK_THAT(expectation(unit, within(0.30, 0.32)), close_to(normal_mass(0.30, 0.32)));
  for (int i = 0; i < 200; ++i) {
    const double p = 0.999 * std::pow(i / 199.0, 3);
    CAPTURE(p);
    CHECK_THAT(expectation(Exponential{Rate{1}}, within(-std::log(p + 0.001), -std::log(p))),
               close_to(0.001, 1e-10));
  }
  CHECK_THAT(expectation(unit, within(0.3, 0.30001), {0.3, 0.30001}),
             close_to(normal_mass(0.3, 0.30001), 1e-9));
  CHECK_THROWS_WITH(expectation(unit, within(0, 1), {0, not_a_number}), says("breakpoint 1"));
  // The window holds too little of the wide component to be found there.
  const Mixture both{std::vector{unit, Normal{0, StdDev{100}}}};
  CHECK_THAT(expectation(both, within(0.30, 0.31)),
             close_to((normal_mass(0.30, 0.31) + normal_mass(0.0030, 0.0031)) / 2, 1e-10));
  CHECK_THAT(expectation(Uniform{0, 50}, [](double x) { return std::floor(x); }),
             close_to(24.5, 1e-10));
}

TEST_CASE("expectation searches finely where the function seems to be constant") {
  const Exponential wait{Rate{1}};
  const auto window = [](double x) { return x > 0.7 && x < 0.70001 ? x : 0; };
  const auto beyond = [](double x) { return (1 + x) * std::exp(-x); };  // ∫ x e^(−x) from x up
  CHECK_THAT(expectation(wait, window), close_to(beyond(0.7) - beyond(0.70001), 1e-8));
}

TEST_CASE("expectation tells a slow tail from divergence") {
  const auto identity = [](double x) { return x; };
  const auto odds = [](double x) { return x / (1 - x); };
  for (const double shape : {1.02, 1.001}) {
    CAPTURE(shape);
    const double excess = shape - 1;
    CHECK_THAT(expectation(Lomax{shape, Scale{3}}, identity), close_to(3 / excess, 1e-11));
    CHECK_THAT(expectation(Gamma{shape, Rate{3}}, [](double x) { return 1 / x; }),
               close_to(3 / excess, 1e-11));
    CHECK_THAT(
        expectation(Lomax{shape, Scale{1}}, [](double x) { return (1 + x) * std::log1p(x); }),
        close_to(shape / excess / excess, 1e-9));
    CHECK_THAT(expectation(Beta{2, shape}, odds), close_to(2 / excess, 1e-6));
  }
  for (const double shape : {1.0, 0.999}) {
    CHECK(expectation(Lomax{shape, Scale{3}}, identity) == inf);
    CHECK(expectation(Beta{2, shape}, odds) == inf);
  }
  const StudentT wide{2.02, 0, Scale{1}};
  const Normal unit{0, StdDev{1}};
  CHECK_THAT(kl_divergence(wide, unit),
             close_to((std::log(2 * std::numbers::pi) + 101) / 2 - wide.entropy()));
  CHECK(kl_divergence(StudentT{2, 0, Scale{1}}, unit) == inf);

  // These converge, but only beyond the point where the function overflows.
  CHECK_THROWS_WITH(expectation(LogNormal{Normal{0, StdDev{30}}}, identity), says("limit"));
  const GammaPoisson halving{1, Rate{1}};
  CHECK_THROWS_WITH(expectation(halving, [](double k) { return std::pow(1.99, k); }),
                    says("limit"));
  CHECK(expectation(halving, [](double k) { return std::pow(2, k); }) == inf);
}

TEST_CASE("expectation tells an integrable pole from one that diverges") {
  const Normal unit{0, StdDev{1}};
  CHECK_THAT(expectation(unit, [](double x) { return std::log(std::abs(x)); }),
             close_to(-(std::numbers::egamma + std::numbers::ln2) / 2));
  CHECK_THAT(expectation(Uniform{-1, 4}, [](double x) { return 1 / std::sqrt(std::abs(x)); }),
             close_to(1.2, 1e-6));
  CHECK(expectation(unit, [](double x) { return 1 / std::abs(x); }) == inf);
  CHECK(expectation(unit, [](double x) { return std::pow(x - 0.3, -4); }) == inf);
  CHECK_THROWS_WITH(expectation(unit, [](double x) { return 1 / (x - 0.3); }), says("undefined"));
}

TEST_CASE("The divergence of nearly equal distributions keeps its digits") {
  // It is half the Fisher information times the square of the shift.
  CHECK_THAT(kl_divergence(StudentT{5, 0, Scale{1}}, StudentT{5, 1e-7, Scale{1}}),
             close_to(0.75 * 1e-14 / 2, 1e-7));
  constexpr double shift = 0x1p-26;
  CHECK_THAT(kl_divergence(GammaPoisson{3, Rate{1}}, GammaPoisson{3, Rate{1 + shift}}),
             close_to(1.5 * shift * shift / 2, 1e-6));
  // The second has mass where the first has next to none.
  const Normal unit{0, StdDev{1}};
  CHECK_THAT(kl_divergence(unit, robustify(unit, Normal{1000, StdDev{1}}, 1e-6)),
             close_to(-std::log1p(-1e-6), 1e-8));
}

TEST_CASE("expectation knows a tail that turns heavy beyond every representable probability",
          "[long]") {
  const auto check = [](const auto& d) {
    CAPTURE(d);
    CHECK(expectation(d, [](double x) { return x; }) == inf);
    CHECK(expectation(d, [](double x) { return std::min(100 - x * x, 0.0); }) == -inf);
    CHECK_THROWS_WITH(expectation(d, [](double x) { return std::sqrt(x); }),
                      says("heavier than any power"));
    CHECK_THAT(expectation(d, [](double x) { return std::min(x, 0.01); }), close_to(0.01, 1e-9));
  };
  const LogStudentT narrow{1e4, 1, Scale{0.01}};
  check(narrow);
  check(LogStudentT{1e9, 1, Scale{0.5}});
  check(LogNormalMean{NormalInverseGamma{1, 1e4, InverseGamma{5e3, Scale{5e3}}}});
  check(LogLomax{Lomax{1e4, Scale{100}}, Scale{1}});
  check(Mixture{std::vector{narrow, narrow}});
  check(Truncated{narrow, 2.7, inf});
  CHECK_THAT(expectation(narrow, [](double x) { return std::log(x); }), close_to(1));
  CHECK(std::isfinite(expectation(narrow, [](double x) { return std::log(1 + x * x); })));
  CHECK(kl_divergence(narrow, Gamma{3, Rate{1}}) == inf);
  // A power tail keeps its lower moments: E[X^p] = a/(a − p).
  CHECK_THAT(expectation(Pareto{0.9, Scale{1}}, [](double x) { return std::sqrt(x); }),
             close_to(2.25, 1e-9));
}
