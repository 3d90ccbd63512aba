#include <concepts>
#include <stdexcept>

#include <conjugate/conjugate.hpp>

#include "support/catch.hpp"

using namespace conjugate;

TEMPLATE_TEST_CASE("A distribution takes the real type of its arguments", "", float, long double) {
  const TestType x = 3;
  const auto all_keep_it = []<class... Ds>(const Ds&...) {
    return (std::same_as<typename Ds::real_type, TestType> && ...);
  };
  const Scale unit{1};
  CHECK(all_keep_it(Beta{x, 1}, Gamma{x, unit}, InverseGamma{x, unit}, InverseGamma{1, Scale{x}},
                    Lomax{x, unit}, StudentT{x, 0, unit}, Normal{x, Variance{1}},
                    Exponential{Rate{x}}, GammaPoisson{x, unit}, BetaBinomial{3, x, 1}, Poisson{x},
                    NormalInverseGamma{0, 1, InverseGamma{x, unit}},
                    NormalGamma{0, 1, Gamma{x, unit}}, scaled_inverse_chi_squared(x, Variance{1})));
  CHECK(all_keep_it(Weibull{x, unit}, Burr{x, 1, unit}, Pareto{x, unit}, PowerFunction{x, unit},
                    BetaPrime{x, 1, unit}, LogLomax{Lomax{x, unit}, unit},
                    InverseLogLomax{Lomax{x, unit}, unit}, LogNormal{x, Variance{1}},
                    LogStudentT{x, 0, unit}, HalfNormal{Variance{x}}, HalfStudentT{x, unit},
                    Laplace{x, unit}, DoubleLomax{x, 0, unit}, Uniform{0, x},
                    ParetoUniform{x, unit}, VonMises{0, x}, CompoundVonMises{VonMises{0, x}, 1},
                    NegativeBinomial{x, 1}, BetaNegativeBinomial{x, 1, 1}));
}

TEST_CASE("A distribution converts explicitly to another real type, and to nothing else") {
  STATIC_REQUIRE(Gamma<float>{Gamma{2, Rate{4}}} == Gamma{2.0F, Rate{4}});
  STATIC_REQUIRE(LogNormal<double>{LogNormal{1.0F, StdDev{2}}} == LogNormal{1, StdDev{2}});
  STATIC_REQUIRE(!std::convertible_to<Beta<float>, Beta<double>>);
  STATIC_REQUIRE(!std::constructible_from<Gamma<double>, Beta<float>>);
  CHECK_THROWS_AS(Poisson<float>{Poisson{1e300}}, std::domain_error);
}
