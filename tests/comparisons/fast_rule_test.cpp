// The fast rule against the general one. Wherever it answers, it must be right to 1e-10.

#include <cmath>
#include <optional>
#include <random>
#include <vector>

#include <conjugate/scalar.hpp>

#include "support/checks.hpp"

using namespace conjugate;

namespace {

struct BothForms {
  detail::Tabulated<double>::Pointer table;
  detail::AnyDistribution<double> any;
};

template <class D>
BothForms both_forms(const D& d) {
  UNSCOPED_INFO(d);
  return {detail::tabulated<double>(d), detail::AnyDistribution<double>{d}};
}

/// A posterior of any family near 0.3, from so many observations.
BothForms any_posterior(double size, std::mt19937_64& rng) {
  const auto between = [&](double lower, double upper) {
    return std::uniform_real_distribution{lower, upper}(rng);
  };
  const double n = size * std::exp(between(-2, 2));
  const double mean = 0.3 * std::exp(between(-1, 1) * std::min(1.0, 4 / std::sqrt(size)));
  const double error = mean / std::sqrt(n);
  switch (rng() % 7) {
    case 0:
      return both_forms(Beta{n * mean, n * (1 - mean)});
    case 1:
      return both_forms(Gamma{n, Rate{n / mean}});
    case 2:
      return both_forms(InverseGamma{n, Scale{n * mean}});
    case 3:
      return both_forms(StudentT{0.8 + n, mean, Scale{error}});
    case 4:
      return both_forms(StudentT{between(1, 30), -mean, Scale{error}});
    case 5:
      return both_forms(Beta{1, n});
    default:
      return both_forms(
          Mixture{std::vector{Beta{1 + n * mean, 1 + n * (1 - mean)}, Beta{4, 9}}, {9, 1}});
  }
}

auto hurdle_revenue(double buyers, double visitors, double location) {
  return product(Beta{1 + buyers, 1 + visitors - buyers},
                 LogNormalMean{NormalInverseGamma{
                     location, 1 + buyers, InverseGamma{1 + buyers / 2, Scale{1 + 0.6 * buyers}}}});
}

}  // namespace

TEST_CASE("The fast rule agrees with the general one wherever it answers") {
  using detail::Side;
  std::mt19937_64 rng{23};
  int answers = 0;
  const int rounds = 150;
  for (int round = 0; round < rounds; ++round) {
    const double size = std::pow(10, std::uniform_real_distribution{0.0, 9.0}(rng));
    const BothForms a = any_posterior(size, rng);
    const BothForms b = any_posterior(round % 4 == 0 ? 1 + std::sqrt(size) : size, rng);
    const auto operation = static_cast<detail::Operation>(round % 3);
    const detail::TabulatedConvolution<double> fast{operation, a.table, b.table};
    const Side side = round % 2 == 0 ? Side::lower : Side::upper;
    const double mass = 0.5 * std::pow(std::uniform_real_distribution{}(rng), 1 + round % 20);
    const std::optional<double> z = fast.quantile({side, mass});
    const std::optional<double> tail = z ? fast.tail(*z, side) : z;
    if (z && tail) {
      ++answers;
      CAPTURE(round, *z, mass);
      const detail::ConvolutionIntegral<double> general{operation, a.any, b.any, *z};
      const double log_density = general.log_density();
      CHECK_THAT(*tail, close_to(std::exp(general.log_tail(side)), 1e-10));
      // Rounding the quantile moves its tail.
      CHECK_THAT(*tail,
                 WithinAbs(mass, 1e-10 * mass + 4e-16 * std::abs(*z) * std::exp(log_density)));
      CHECK_THAT(fast.log_density(*z).value_or(log_density), WithinAbs(log_density, 1e-10));
    }
    if (const auto loss = detail::tabulated_loss<double>({b.table.get()}, {{a.table.get()}})) {
      ++answers;
      const detail::ConvolutionIntegral<double> general{detail::Operation::difference, a.any, b.any,
                                                        0};
      CHECK_THAT(*loss, close_to(std::exp(general.log_excess()), 1e-10));
    }
  }
  CHECK(answers > rounds);
}

TEST_CASE("The fast rule takes ordinary posteriors, and declines what it cannot promise") {
  const auto table_of = [](const auto& d) { return detail::tabulated<double>(d); };
  const detail::TabulatedConvolution<double> ordinary{
      detail::Operation::quotient, table_of(Beta{1101, 8901}), table_of(Beta{1001, 9001})};
  CHECK(ordinary.quantile({detail::Side::lower, 0.025}));
  CHECK(ordinary.excess(1, detail::Side::lower));
  CHECK(ordinary.tail(2));
  CHECK_FALSE(ordinary.tail(10));
  CHECK(table_of(hurdle_revenue(0, 24, 3)));
  CHECK_FALSE(table_of(Beta{0.5, 0.5}));  // a pole that holds mass beyond any number
  CHECK_FALSE(table_of(StudentT{1, 1e9, Scale{1e-3}}));

  detail::DensitySource<double> half{[](double u) { return -u * u / 2 - std::log(5.0); }, 1};
  CHECK_FALSE(detail::Tabulated<double>::of({0, false}, half));  // half its mass is elsewhere
}

TEST_CASE("Log-normal hurdles are compared, with few buyers or none") {
  // mpmath inverts the characteristic function of the difference of the logs.
  const auto a = hurdle_revenue(13, 24, 3);
  const auto b = hurdle_revenue(12, 25, 3.1);
  CHECK_THAT(prob_greater(a, b), close_to(0.50807606377575511133, 1e-10));
  CHECK(expected_loss(a, b) == inf);
  CHECK(expected_loss(0, lift(a, b)) == inf);
  CHECK(expected_losses({a, b, a}) == std::vector{inf, inf, inf});
  CHECK_THAT(prob_best({a, b, hurdle_revenue(12, 25, -1e2)})[0],
             close_to(0.50807606377575511133, 1e-4));
  const auto first_sales = lift(a, hurdle_revenue(0, 25, 3.1));
  CHECK_THAT(expected_loss(first_sales, 0) - expected_loss(first_sales, -0.5),
             close_to(integrate_unit([&](double u) { return first_sales.cdf(-u / 2) / 2; }, 0.125),
                      1e-10));
  // Each has a chance of about 0.001 to be beyond the range of `double`.
  CHECK_THAT(prob_greater(hurdle_revenue(0, 24, 3), hurdle_revenue(0, 25, 3.1)),
             close_to(0.49222610314009105996, 1e-10));
}
