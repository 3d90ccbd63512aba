/// \file
/// What the members of any law on numbers must say of one another.
#pragma once

#include <cmath>
#include <limits>
#include <random>
#include <sstream>

#include <conjugate/conjugate.hpp>

#include "support/checks.hpp"

/// `tolerance` is what the law's real type allows.
template <conjugate::ScalarDistribution D>
void check_members(const D& d, double tolerance) {
  using namespace conjugate;
  using Real = typename D::real_type;
  using Value = typename D::value_type;
  CAPTURE(d);
  const auto agree = [&](auto a, auto b) {
    CHECK_THAT(static_cast<double>(a), log_close_to(static_cast<double>(b), tolerance));
  };

  const Real mean = d.mean();
  agree(expectation(d, [](Value x) { return x; }), mean);
  agree(expectation(d, [&](Value x) { return std::pow(static_cast<Real>(x) - mean, 2); }),
        d.variance());
  agree(expectation(d, [&](Value x) { return -d.log_pdf(x); }), d.entropy());
  agree(d.stddev() * d.stddev(), d.variance());
  agree(kl_divergence(d, d), 0);

  for (const Real p : {Real{0.0625}, Real{0.4375}, Real{0.96875}}) {
    const Value x = d.quantile(p);
    agree(d.cdf(x) + d.sf(x), 1);
    agree(std::exp(d.log_cdf(x)), d.cdf(x));
    agree(std::exp(d.log_sf(x)), d.sf(x));
    agree(std::exp(d.log_pdf(x)), d.pdf(x));
    if constexpr (requires { d.mode(); }) {
      CHECK(d.pdf(x) <= d.pdf(d.mode()));
    }
    if constexpr (DiscreteDistribution<D>) {
      CHECK((d.cdf(x - 1) < p && p <= d.cdf(x)));
      agree(d.cdf(x) - d.cdf(x - 1), d.pdf(x));
      CHECK(d.pdf(static_cast<double>(x) + 0.5) == 0);
    } else {
      agree(d.cdf(x), p);
      agree(d.upper_quantile(1 - p), x);
    }
  }

  const auto [first, last] = d.support();
  CHECK((d.quantile(0) == first && d.quantile(1) == last));
  CHECK((d.pdf(-inf) == 0 && d.pdf(inf) == 0 && d.cdf(-inf) == 0 && d.cdf(inf) == 1));
  CHECK_THROWS_AS(d.cdf(not_a_number), std::domain_error);
  CHECK_THROWS_AS(d.quantile(1.5), std::domain_error);

  const auto central = credible_interval(d, 0.9);
  const auto shortest = hdi(d, 0.9);
  CHECK(static_cast<double>(shortest.upper - shortest.lower) <=
        static_cast<double>(central.upper - central.lower) * (1 + tolerance));
  if constexpr (DiscreteDistribution<D>) {
    CHECK(d.cdf(shortest.upper) - d.cdf(shortest.lower - 1) >= 0.9);
  } else {
    agree(d.cdf(shortest.upper) - d.cdf(shortest.lower), 0.9);
  }

  std::mt19937_64 rng{1};
  CHECK(kolmogorov(d, repeat(500, [&] { return d.sample(rng); })) < kolmogorov_bound);
  const std::vector points{d.sample(rng), d.sample(rng)};
  agree(log_likelihood(d, points), d.log_pdf(points[0]) + d.log_pdf(points[1]));
}

template <class Real>
void check_every_scalar_law(double tolerance) {
  using namespace conjugate;
  check_members(Beta<Real>{2, 3}, tolerance);
  check_members(Gamma<Real>{2.5, Rate{4}}, tolerance);
  check_members(InverseGamma<Real>{7, Scale{2}}, tolerance);
  check_members(Normal<Real>{1, Variance{4}}, tolerance);
  check_members(StudentT<Real>{7, 1.5, Scale{2}}, tolerance);
  check_members(Lomax<Real>{7, Scale{10}}, tolerance);
  check_members(Exponential<Real>{Rate{2}}, tolerance);
  check_members(GammaPoisson<Real>{3, Rate{0.3}}, tolerance);
  check_members(BetaBinomial<Real>{10, 2, 3}, tolerance);
  check_members(Bernoulli<Real>{0.3}, tolerance);
  check_members(Binomial<Real>{10, 0.3}, tolerance);
  check_members(Poisson<Real>{2.5}, tolerance);
  check_members(Categorical<Real>{std::vector{0.2, 0.5, 0.3}}, tolerance);
}
