// A sensor whose level shifts twice, and whose noise then grows. The detector sees one value at a
// time, raises an alarm when a recent change is likely, and starts its estimate afresh.
//
//     a new segment starts with probability 0.01, and draws its (μ, σ²) from the prior
//     x ~ Normal(μ, σ²)

#include <cstdint>
#include <cstdio>
#include <random>
#include <vector>

#include <conjugate/scalar.hpp>

#include "plot.hpp"

using namespace conjugate;

int main() {
  const std::vector regimes{Normal{0, StdDev{1}}, Normal{4, StdDev{1}}, Normal{1.5, StdDev{1}},
                            Normal{1.5, StdDev{3}}};
  const NormalInverseGamma prior{0, 0.1, InverseGamma{1, Scale{1}}};
  ChangePoints detector{prior, likelihood::Normal{}, Hazard{0.01}};

  std::mt19937_64 rng{2};
  Curve values{.title = "values", .mark = Mark::dots};
  Curve level{"level"};
  Curve forecast{"90% forecast", Mark::band};
  bool ringing = false;
  std::puts("The regime changes at 100, 200 and 300.\n");
  for (std::size_t time = 0; time < 400; ++time) {
    const double x = regimes[time / 100].sample(rng);
    detector.observe(x);

    const double recent = detector.prob_change_within(20);
    if (recent > 0.95 && !ringing) {
      std::printf("Alarm at %zu: the run most likely began at %jd.\n", time,
                  std::intmax_t{detector.count() - detector.run_length().mode()});
    }
    ringing = recent > (ringing ? 0.05 : 0.95);

    const auto now = static_cast<double>(time);

    values.add(now, x);
    level.add(now, mean_outcome(detector.posterior(), likelihood::Normal{}).mean());
    forecast.add(now, 0, credible_interval(detector.predictive(), 0.9));
  }

  std::printf("\nIn hindsight, the likeliest changes are at");
  for (const std::intmax_t start : detector.segmentation().changes) {
    std::printf(" %jd", start);
  }
  std::puts(".");

  plot({.file = "change_points.svg",
        .title = "A level, followed online",
        .x_label = "time",
        .y_label = "reading"},
       {forecast, level, values});
}
