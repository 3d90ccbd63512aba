// How far the default `Pruning` takes a change-point filter from the exact one.

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <random>

#include <conjugate/conjugate.hpp>

using namespace conjugate;

namespace {

/// Value i is drawn from `source(i)`.
template <class Prior, class L, class Source>
void compare(const char* title, const Prior& prior, const L& likelihood, Source source, int length,
             double hazard) {
  ChangePoints capped{prior, likelihood, Hazard{hazard}};
  ChangePoints exact{prior, likelihood, Hazard{hazard},
                     Pruning{.negligible = 0, .max_runs = length}};
  std::mt19937_64 rng{1};
  double forecast = 0;
  double recent = 0;
  double dropped = 0;
  std::size_t runs = 0;
  for (int i = 0; i < length; ++i) {
    const double gap = capped.log_evidence() - exact.log_evidence();
    const auto x = source(i).sample(rng);
    capped.observe(x);
    exact.observe(x);
    forecast = std::max(forecast, std::abs(capped.log_evidence() - exact.log_evidence() - gap));
    recent =
        std::max(recent, std::abs(capped.prob_change_within(20) - exact.prob_change_within(20)));
    dropped = std::max(dropped, capped.dropped_mass());
    runs = std::max(runs, capped.run_length().values().size());
  }
  std::printf("| %s | %d | %g | %.0e | %.0e | %.0e | %.0e | %zu | %s |\n", title, length, hazard,
              forecast, recent, std::abs(capped.log_evidence() - exact.log_evidence()), dropped,
              runs,
              capped.segmentation().changes == exact.segmentation().changes ? "same" : "differs");
}

/// The stream changes from `before` to `after` when three quarters of it have passed.
template <class Prior, class L, class D>
void compare(const char* title, const Prior& prior, const L& likelihood, const D& before,
             const D& after, int length, double hazard) {
  const auto source = [&](int i) -> const D& { return 4 * i < 3 * length ? before : after; };
  compare(title, prior, likelihood, source, length, hazard);
}

void steady(double hazard) {
  constexpr int length = 20'000;
  const Normal unit{0, StdDev{1}};
  compare("Steady normal", NormalInverseGamma{0, 0.1, InverseGamma{1, Scale{1}}},
          likelihood::Normal{}, unit, unit, length, hazard);
  compare("Steady Poisson", Gamma{1, Rate{1}}, likelihood::Poisson{}, Poisson{2}, Poisson{2},
          length, hazard);
  compare("Steady Bernoulli", Beta{1, 1}, likelihood::Bernoulli{}, Bernoulli{0.3}, Bernoulli{0.3},
          length, hazard);
}

void vectors(const char* title, int size) {
  const Eigen::VectorXd zero = Eigen::VectorXd::Zero(size);
  const Eigen::VectorXd shifted = Eigen::VectorXd::Constant(size, 1.5);
  const Eigen::MatrixXd unit = Eigen::MatrixXd::Identity(size, size);
  compare(title, NormalInverseWishart{zero, 0.1, InverseWishart{size + 2, Scale{unit}}},
          likelihood::MultivariateNormal{}, MultivariateNormal{zero, Covariance{unit}},
          MultivariateNormal{shifted, Covariance{unit}}, 1200, 0.01);
}

}  // namespace

int main() {
  std::puts(
      "| Stream | Values | Hazard | Log forecast | Change within 20 | Log evidence "
      "| Greatest `dropped_mass` | Most runs | Segmentation |");
  std::puts("|---|--:|--:|--:|--:|--:|--:|--:|---|");
  steady(1e-2);
  steady(1e-4);
  compare("Poisson 120 to 130, under Gamma(1, 1)", Gamma{1, Rate{1}}, likelihood::Poisson{},
          Poisson{120}, Poisson{130}, 4000, 0.01);
  const auto ramp = [](const char* title, double from, double to, int length) -> void {
    const auto source = [=](int i) -> Poisson<> {
      return Poisson{from + (to - from) * i / length};
    };
    compare(title, Gamma{1, Rate{1}}, likelihood::Poisson{}, source, length, 0.01);
  };
  ramp("Poisson ramp from 5 to 9, under Gamma(1, 1)", 5, 9, 4000);
  ramp("The same, from 300 to 500", 300, 500, 4000);
  ramp("The same, from 300 to 4,300", 300, 4300, 4000);
  ramp("The same, from 300 to 330", 300, 330, 24'000);
  compare("N(50, 1) to N(52, 1), under N(0, 1)", Normal{0, StdDev{1}},
          likelihood::NormalKnownVariance{StdDev{1}}, Normal{50, StdDev{1}}, Normal{52, StdDev{1}},
          8000, 0.01);
  vectors("5 dimensions, each shifted by 1.5", 5);
  vectors("20 dimensions, each shifted by 1.5", 20);
}
