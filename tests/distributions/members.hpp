/// \file
/// What the members of any distribution on numbers must say of one another.
#pragma once

#include <cmath>
#include <limits>
#include <random>
#include <sstream>

#include <conjugate/conjugate.hpp>

#include "support/checks.hpp"

/// `tolerance` is what the distribution's real type allows.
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
  const Real variance =
      expectation(d, [&](Value x) { return std::pow(static_cast<Real>(x) - mean, 2); });
  agree(d.variance(), variance);
  agree(d.stddev(), std::sqrt(variance));
  agree(expectation(d, [&](Value x) { return -d.log_pdf(x); }), d.entropy());
  CHECK(kl_divergence(d, d) <= tolerance);

  for (const Real p : {Real{0.0625}, Real{0.4375}, Real{0.96875}}) {
    const Value x = d.quantile(p);
    agree(d.cdf(x) + d.sf(x), 1);
    agree(std::exp(d.log_cdf(x)), d.cdf(x));
    agree(std::exp(d.log_sf(x)), d.sf(x));
    if constexpr (requires { d.mode(); }) {
      CHECK(d.pdf(x) <= d.pdf(d.mode()));
    }
    if constexpr (DiscreteDistribution<D>) {
      CHECK((d.cdf(x - 1) < p && p <= d.cdf(x)));
      agree(d.cdf(x) - d.cdf(x - 1), d.pdf(x));
      CHECK(d.pdf(static_cast<double>(x) + 0.5) == 0);
    } else {
      agree(d.cdf(x), p);
      const auto start = static_cast<double>(x);
      const double width = static_cast<double>(d.quantile(p + Real{0.015625})) - start;
      agree(width * integrate_unit([&](double u) { return d.pdf(start + u * width); }), 0.015625);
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

/// The same, with the divergence from another of its family.
template <conjugate::ScalarDistribution D>
void check_family(const D& d, const D& other, double tolerance) {
  check_members(d, tolerance);
  const auto log_ratio = [&](typename D::value_type x) { return d.log_pdf(x) - other.log_pdf(x); };
  CHECK_THAT(static_cast<double>(kl_divergence(d, other)),
             log_close_to(static_cast<double>(expectation(d, log_ratio)), tolerance));
}

template <class Real>
void check_every_scalar_distribution(double tolerance) {
  using namespace conjugate;
  check_family(Beta<Real>{2, 3}, {4, 2}, tolerance);
  check_family(Gamma<Real>{2.5, Rate{4}}, {2, Rate{1}}, tolerance);
  check_family(InverseGamma<Real>{7, Scale{2}}, {5, Scale{3}}, tolerance);
  check_family(Normal<Real>{1, Variance{4}}, {0, Variance{9}}, tolerance);
  check_family(StudentT<Real>{7, 1.5, Scale{2}}, {4, 0, Scale{3}}, tolerance);
  check_family(Lomax<Real>{7, Scale{10}}, {5, Scale{3}}, tolerance);
  check_family(Exponential<Real>{Rate{2}}, Exponential<Real>{Rate{1}}, tolerance);
  check_family(GammaPoisson<Real>{3, Rate{0.3}}, {2, Rate{0.5}}, tolerance);
  check_family(BetaBinomial<Real>{10, 2, 3}, {10, 1, 4}, tolerance);
  check_family(Bernoulli<Real>{0.3}, Bernoulli<Real>{0.6}, tolerance);
  check_family(Binomial<Real>{10, 0.3}, {10, 0.6}, tolerance);
  check_family(Poisson<Real>{2.5}, Poisson<Real>{4}, tolerance);
  check_family(Categorical<Real>{std::vector{0.2, 0.5, 0.3}},
               Categorical<Real>{std::vector{0.5, 0.25, 0.25}}, tolerance);
}
