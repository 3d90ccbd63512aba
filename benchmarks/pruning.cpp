// How far the default `Pruning` takes a change-point filter from the exact one, on steady streams.

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <iostream>
#include <random>

#include <conjugate/scalar.hpp>

using namespace conjugate;

namespace {

template <class Prior, class L, class D>
void compare(const Prior& prior, const L& likelihood, const D& truth, double hazard) {
  constexpr int length = 20'000;
  ChangePoints capped{prior, likelihood, Hazard{hazard}};
  ChangePoints exact{prior, likelihood, Hazard{hazard},
                     Pruning{.negligible = 0, .max_runs = length}};
  std::mt19937_64 rng{1};
  double forecast = 0;
  double recent = 0;
  double dropped = 0;
  for (int i = 0; i < length; ++i) {
    const double gap = capped.log_evidence() - exact.log_evidence();
    const auto x = truth.sample(rng);
    capped.observe(x);
    exact.observe(x);
    forecast = std::max(forecast, std::abs(capped.log_evidence() - exact.log_evidence() - gap));
    recent =
        std::max(recent, std::abs(capped.prob_change_within(20) - exact.prob_change_within(20)));
    dropped = std::max(dropped, capped.dropped_mass());
  }
  std::cout << "| " << L::name << std::flush;
  std::printf(" | %g | %.0e | %.0e | %.0e | %.0e |\n", hazard, forecast, recent,
              std::abs(capped.log_evidence() - exact.log_evidence()), dropped);
}

}  // namespace

int main() {
  std::puts(
      "| Stream | Hazard | Log forecast | Change within 20 | Log evidence | `dropped_mass` |");
  std::puts("|---|--:|--:|--:|--:|--:|");
  for (const double hazard : {1e-2, 1e-4}) {
    compare(NormalInverseGamma{0, 0.1, InverseGamma{1, Scale{1}}}, likelihood::Normal{},
            Normal{0, StdDev{1}}, hazard);
    compare(Gamma{1, Rate{1}}, likelihood::Poisson{}, Poisson{2}, hazard);
    compare(Beta{1, 1}, likelihood::Bernoulli{}, Bernoulli{0.3}, hazard);
  }
}
