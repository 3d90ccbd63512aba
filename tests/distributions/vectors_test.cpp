// The distributions whose points are vectors.

#include <array>
#include <cmath>
#include <numbers>
#include <random>
#include <vector>

#include <conjugate/conjugate.hpp>

#include "support/checks.hpp"

using namespace conjugate;

namespace {

/// Checks every member against sums over all the ways to share out the trials among three.
template <class D>
void check_by_enumeration(const D& d, const D& other) {
  double total = 0;
  double entropy = 0;
  double divergence = 0;
  double highest = 0;
  Eigen::Vector3d mean = Eigen::Vector3d::Zero();
  Eigen::Matrix3d products = Eigen::Matrix3d::Zero();
  for (std::int64_t i = 0; i <= d.trials(); ++i) {
    double marginal = 0;
    for (std::int64_t j = 0; i + j <= d.trials(); ++j) {
      const Eigen::Vector3d counts =
          Eigen::Vector3<std::int64_t>{i, j, d.trials() - i - j}.cast<double>();
      const double mass = d.pdf(counts);
      marginal += mass;
      entropy -= mass * std::log(mass);
      divergence += mass * (std::log(mass) - other.log_pdf(counts));
      highest = std::max(highest, mass);
      mean += mass * counts;
      products += mass * counts * counts.transpose();
    }
    CHECK_THAT(d.marginal(0).pdf(i), close_to(marginal));
    total += marginal;
  }
  CHECK_THAT(total, close_to(1));
  CHECK_THAT(d.entropy(), close_to(entropy));
  CHECK_THAT(kl_divergence(d, other), close_to(divergence));
  CHECK_THAT(d.pdf(d.mode()), close_to(highest));
  CHECK(d.mean().isApprox(mean));
  CHECK(d.covariance().isApprox(products - mean * mean.transpose()));
  CHECK(d.pdf({1, 1, 1}) == 0);
}

}  // namespace

TEST_CASE("Multinomial and DirichletMultinomial match enumeration") {
  check_by_enumeration(Multinomial{9, std::vector{0.2, 0.5, 0.3}},
                       Multinomial{9, std::vector{0.6, 0.1, 0.3}});
  const DirichletMultinomial other{9, std::vector{1, 1, 4}};
  check_by_enumeration(DirichletMultinomial{9, std::vector{1.5, 4.0, 2.2}}, other);
  check_by_enumeration(DirichletMultinomial{9, std::vector{0.5, 0.9, 0.2}}, other);
}

TEMPLATE_TEST_CASE("A Dirichlet's members have their textbook values", "", float, double,
                   long double) {
  const double tolerance = std::same_as<TestType, float> ? 1e-6 : 1e-14;
  const auto agree = [&](auto value, double exact) {
    CHECK_THAT(static_cast<double>(value), log_close_to(exact, tolerance));
  };
  const Dirichlet<TestType> d{1, 2, 3};
  agree(d.pdf({0.25, 0.25, 0.5}), 3.75);
  agree(d.mean()[1], 1.0 / 3);
  agree(d.mode()[2], 2.0 / 3);
  agree(d.covariance()(0, 2), -3.0 / 252);
  agree(d.covariance()(1, 1), 8.0 / 252);
  agree(d.entropy(), 2.85 - std::log(60));
  agree(kl_divergence(d, Dirichlet<TestType>{1, 1, 1}), std::log(30) - 2.85);
  CHECK(d.marginal(1) == Beta<TestType>{2, 4});
  CHECK(d.pdf({0.5, 0.5, 0.5}) == 0);
  std::mt19937_64 rng{1};
  agree(d.sample(rng).sum(), 1);

  const DirichletMultinomial<TestType> counts{2, d.alpha()};
  agree(counts.pdf({0, 1, 1}), 2.0 / 7);
  agree(counts.mean()[2], 1);
  CHECK(counts.sample(rng).sum() == 2);

  const NormalInverseGamma<TestType> both{1, 4, InverseGamma{3, Scale{2}}};
  agree(both.pdf(1.5, 1), 8 * std::exp(-2.5) / std::sqrt(2 * std::numbers::pi));
  agree(both.mean()[1], 1);
  agree(both.variance()[0], 0.25);
  agree(both.mode()[1], 4.0 / 9);
  agree(both.mean_marginal().scale(), std::sqrt(1.0 / 6));
}

TEST_CASE("A NormalInverseGamma's entropy and divergence match quadrature") {
  const NormalInverseGamma p{1, 4, InverseGamma{3, Scale{2}}};
  const NormalInverseGamma q{0, 1, InverseGamma{2, Scale{5}}};
  const auto mean_log_pdf = [&](const NormalInverseGamma<>& of) {
    return integrate_unit([&](double u) {
      const double variance = p.variance_marginal().quantile(u);
      const Normal mean{1, Variance{variance / 4}};
      return integrate_unit([&](double v) { return of.log_pdf(mean.quantile(v), variance); });
    });
  };
  CHECK_THAT(p.entropy(), log_close_to(-mean_log_pdf(p), 1e-11));
  CHECK_THAT(kl_divergence(p, q), close_to(mean_log_pdf(p) - mean_log_pdf(q), 1e-11));
}
