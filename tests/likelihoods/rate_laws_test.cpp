#include <cmath>

#include <conjugate/scalar.hpp>

#include "likelihoods/laws.hpp"

using namespace conjugate;
using laws::check_pair;

namespace {

/// Under a Gamma on the rate or precision, and an InverseGamma on its reciprocal.
template <class L, class Sampling>
void check_both_forms(const L& likelihood, Sampling at_rate) {
  check_pair(Gamma{3, Rate{2}}, likelihood, at_rate);
  check_pair(InverseGamma{3, Scale{2}}, likelihood,
             [=](double scale) { return at_rate(1 / scale); });
}

}  // namespace

TEST_CASE("Pairs on a scale obey the laws") {
  check_both_forms(likelihood::GammaKnownShape{2.5},
                   [](double rate) { return Gamma{2.5, Rate{rate}}; });
  check_both_forms(likelihood::Weibull{1.7},
                   [](double rate) { return Weibull{1.7, Scale{std::pow(rate, -1 / 1.7)}}; });
  check_both_forms(likelihood::Rayleigh{},
                   [](double precision) { return Weibull{2, Scale{std::sqrt(2 / precision)}}; });
  check_both_forms(likelihood::Laplace{-1}, [](double rate) { return Laplace{-1, Rate{rate}}; });
  check_both_forms(likelihood::HalfNormal{},
                   [](double precision) { return HalfNormal{Precision{precision}}; });
  check_both_forms(likelihood::NormalKnownMean{4},
                   [](double precision) { return Normal{4, Precision{precision}}; });
  check_both_forms(likelihood::LogNormalKnownMean{1},
                   [](double precision) { return LogNormal{1, Precision{precision}}; });
}

TEST_CASE("Pairs on a rate alone obey the laws") {
  const Gamma prior{6, Rate{2}};
  check_pair(prior, likelihood::InverseGammaKnownShape{2.5},
             [](double scale) { return InverseGamma{2.5, Scale{scale}}; });
  check_pair(prior, likelihood::Pareto{1.5},
             [](double shape) { return Pareto{shape, Scale{1.5}}; });
  check_pair(prior, likelihood::PowerFunction{4},
             [](double shape) { return PowerFunction{shape, Scale{4}}; });
}

TEST_CASE("Log-normal pairs, and priors on a precision, obey the laws") {
  check_pair(Normal{1, Variance{4}}, likelihood::LogNormalKnownVariance{StdDev{0.5}},
             [](double mean) { return LogNormal{mean, StdDev{0.5}}; });
  check_pair(NormalInverseGamma{1, 2, InverseGamma{3, Scale{2}}}, likelihood::LogNormal{},
             [](auto both) { return LogNormal{both[0], Variance{both[1]}}; });
  const NormalGamma prior{1, 2, Gamma{3, Rate{2}}};
  check_pair(prior, likelihood::Normal{},
             [](auto both) { return Normal{both[0], Precision{both[1]}}; });
  check_pair(prior, likelihood::LogNormal{},
             [](auto both) { return LogNormal{both[0], Precision{both[1]}}; });
}
