// Sweeps across the borders between methods, against identities that hold exactly on both sides.

#include <cmath>

#include <conjugate/scalar.hpp>

#include "support/checks.hpp"

using namespace conjugate;

// Shapes that straddle 1, the Stirling series (from 10) and the uniform expansion (from 100). The
// points cross the mode, the expansion's reach, and Boost's least tail of 1e-150.
#define SHAPES GENERATE(0.25, 9.5, 15.5, 99.5, 359.5, 1e4, 1e9)

TEST_CASE("Gamma tails obey their recurrence") {
  // Q(a + 1, x) = Q(a, x) + pdf(a + 1, x), and P(a, x) = P(a + 1, x) + pdf(a + 1, x).
  const double shape = SHAPES;
  const Gamma low{shape, Rate{1}};
  const Gamma high{shape + 1, Rate{1}};
  for (double p = 0.5; p > 1e-280; p *= p > 1e-12 ? 0.8 : 1e-3) {
    for (const double x : {high.quantile(p), low.upper_quantile(p)}) {
      CAPTURE(shape, p, x);
      REQUIRE_THAT(low.sf(x) + high.pdf(x), close_to(high.sf(x)));
      REQUIRE_THAT(high.cdf(x) + high.pdf(x), close_to(low.cdf(x)));
    }
  }
}

TEST_CASE("Beta tails obey their recurrence") {
  // I(a, b) = I(a + 1, b) + pdf(a + 1, b) (1 − x)/(a + b).
  const double a = SHAPES;
  const double b = SHAPES;
  const Beta low{a, b};
  const Beta high{a + 1, b};
  for (double p = 0.5; p > 1e-280; p *= p > 1e-12 ? 0.7 : 1e-5) {
    for (const double x : {high.quantile(p), low.upper_quantile(p)}) {
      CAPTURE(a, b, p, x);
      const double step = x < 1 ? high.pdf(x) * ((1 - x) / (a + b)) : 0;
      REQUIRE_THAT(low.sf(x) + step, close_to(high.sf(x)));
      REQUIRE_THAT(high.cdf(x) + step, close_to(low.cdf(x)));
    }
  }
}

TEST_CASE("prob_greater obeys its recurrence") {
  // Raising a by 1 adds h/a, where h = B(a + c, b + d)/(B(a, b) B(c, d)).
  const double a = SHAPES;
  const double c = SHAPES;
  for (const double gap : {0.0, 1.0, 3.0, 10.0, 25.0}) {
    const double b = std::ceil(3 * a);
    const double d = std::ceil(3 * c / (1 + gap * std::sqrt(1 / a + 1 / c)));
    CAPTURE(a, b, c, d);
    const double x = (a + c) / (a + b + c + d);
    const double h =
        std::exp(Beta{a, b}.log_pdf(x) + Beta{c, d}.log_pdf(x) - Beta{a + c, b + d}.log_pdf(x)) *
        x * (1 - x);
    const double before = prob_greater(Beta{a, b}, Beta{c, d});
    REQUIRE_THAT(before + h / a, close_to(prob_greater(Beta{a + 1, b}, Beta{c, d})));
    REQUIRE_THAT(before + prob_greater(Beta{c, d}, Beta{a, b}), close_to(1));
  }
}

TEST_CASE("A count's tails add up its masses") {
  const auto check = [](auto d) {
    for (double p = 0.5; p > 1e-200; p *= p / 1.5) {
      const std::int64_t low = d.quantile(p);
      const std::int64_t high = d.upper_quantile(p);
      CAPTURE(d, low, high);
      REQUIRE_THAT(d.cdf(low - 1) + d.pdf(low), close_to(d.cdf(low)));
      REQUIRE_THAT(d.sf(high) + d.pdf(high), close_to(d.sf(high - 1)));
    }
  };
  const double shape = SHAPES;
  check(Poisson{shape});
  for (const double size : {3.0, 99.0, 700.0, 1e5, 1e11}) {
    check(GammaPoisson{shape, Rate{shape / size}});
    check(Binomial{size, shape / (shape + 20)});
    check(BetaBinomial{size, shape, 20});
  }
}
