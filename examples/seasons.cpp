// Yesterday's posterior, made a little less sure, is today's prior. That is all that a dynamic
// linear model does. Here it splits monthly sales into a trend and a season, and forecasts two
// years.
//
//     sales ~ Normal(F′θ, v),   θ = G × (the θ of the month before) + noise

#include <cmath>
#include <cstddef>
#include <cstdio>
#include <numbers>
#include <random>
#include <vector>

#include <conjugate/conjugate.hpp>

#include "plot.hpp"

using namespace conjugate;

namespace {

double true_trend(double month) { return 100 + 0.5 * month + 8 * std::sin(month / 18); }

double true_season(double month) {
  const double angle = std::numbers::pi * month / 6;
  return 12 * std::cos(angle) + 5 * std::sin(2 * angle);
}

/// The central interval of each forecast, from a month on.
Curve fan(const char* title, const std::vector<StudentT<>>& forecasts, double month, double level) {
  Curve band{title, Mark::band};
  for (const StudentT<>& forecast : forecasts) {
    band.add(month++, 0, credible_interval(forecast, level));
  }
  return band;
}

}  // namespace

int main() {
  constexpr int months = 96;
  std::mt19937_64 rng{1};
  std::vector<double> sales;
  Curve seen{.title = "sales", .mark = Mark::dots};
  for (int month = 0; month < months; ++month) {
    sales.push_back(Normal{true_trend(month) + true_season(month), StdDev{3}}.sample(rng));
    seen.add(month, sales.back());
  }

  const DynamicLinearModel start{
      Jeffreys{},
      dynamic::Trend{Discount{0.9}} + dynamic::Seasonal{12, Harmonics{2}, Discount{0.99}}};
  const auto states = smooth(start, sales);
  Curve trend{"trend"};
  std::printf("month    trend  (truth)   season  (truth)\n");
  for (int month = 0; month < months; ++month) {
    const MultivariateStudentT<>& state = states[static_cast<std::size_t>(month)];
    const double level = start.contribution(0, state).location();
    trend.add(month, level);
    if (month % 11 == 0) {
      std::printf("%5d %8.1f %8.1f %8.1f %8.1f\n", month, level, true_trend(month),
                  start.contribution(1, state).location(), true_season(month));
    }
  }

  DynamicLinearModel model = start;
  model.observe(sales);
  const auto future = model.forecasts(24);
  std::printf("\nThe noise has a standard deviation of about %.1f (truth: 3).\n",
              std::sqrt(model.posterior().variance_marginal().mean()));
  plot(
      {.file = "seasons.svg",
       .title = "Sales, their trend, and the next two years",
       .x_label = "month",
       .y_label = "sales"},
      {fan("forecast: 95%, 50%", future, months, 0.95), fan("", future, months, 0.5), trend, seen});
}
