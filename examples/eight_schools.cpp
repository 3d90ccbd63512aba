// Eight schools each tried coaching for a test (Rubin 1981). Taken one by one, the first school's
// effect looks large. Taken as one, the schools cannot differ at all. A hierarchical model lets the
// data say how far they differ, and pools them by that much.
//
//     μ, τ ~ Flat,   each effect θ ~ Normal(μ, τ²),   its estimate ~ Normal(θ, its standard error²)

#include <cstddef>
#include <cstdio>
#include <vector>

#include <conjugate/scalar.hpp>

#include "plot.hpp"

using namespace conjugate;

namespace {

/// Prints a median and its 95% interval, and adds them to a curve.
template <class Posterior>
void add_row(Curve& curve, double height, const Posterior& posterior) {
  const Interval range = credible_interval(posterior, 0.95);
  std::printf("   %5.1f [%5.1f, %5.1f]", posterior.quantile(0.5), range.lower, range.upper);
  curve.add(posterior.quantile(0.5), height, range);
}

}  // namespace

int main() {
  const std::vector<Measurement> effects{{28, StdDev{15}}, {8, StdDev{10}}, {-3, StdDev{16}},
                                         {7, StdDev{11}},  {-1, StdDev{9}}, {1, StdDev{11}},
                                         {18, StdDev{10}}, {12, StdDev{18}}};
  const auto schools = hierarchical<Normal>(effects, Flat{}, Flat{});
  const Normal vague{0, StdDev{1e6}};
  const Normal as_one = update(vague, effects);
  const std::vector<double> best = schools.prob_best();

  Curve none{"no pooling", Mark::bars};
  Curve partial{"partial pooling", Mark::bars};
  Curve complete{"complete pooling", Mark::bars};
  std::printf(
      "School   No pooling             Partial pooling        Complete pooling       Best\n");
  for (std::size_t j = 0; j < effects.size(); ++j) {
    const auto height = static_cast<double>(j + 1);
    std::printf("%6zu", j + 1);
    add_row(none, height - 0.22, update(vague, effects[j]));
    add_row(partial, height, schools.group(j));
    add_row(complete, height + 0.22, as_one);
    std::printf("   %3.0f%%\n", 100 * best[j]);
  }

  const auto spread = schools.stddev_marginal();
  std::printf(
      "\nThe standard deviation of the effects has median %.1f, and is under %.1f at 95%%.\n",
      spread.quantile(0.5), spread.quantile(0.95));
  std::printf("P(school 1 > school 3) is %.2f with no pooling, and %.2f with partial pooling.\n",
              prob_greater(update(vague, effects[0]), update(vague, effects[2])),
              schools.prob_greater(0, 2));
  std::printf("Coaching would help in a new school with probability %.2f.\n",
              schools.new_group().sf(0));

  plot({.file = "eight_schools.svg",
        .title = "Medians and 95% intervals of the eight schools",
        .x_label = "effect of coaching, in points",
        .y_label = "school"},
       {none, partial, complete});
}
