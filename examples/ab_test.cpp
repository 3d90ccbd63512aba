// An A/B test, from counts to a decision.
//
//     each arm's rate ~ Beta(1, 1),   its successes ~ Binomial(trials, rate)
//
// Usage: ab_test [SUCCESSES_A TRIALS_A SUCCESSES_B TRIALS_B]

#include <cstdint>
#include <cstdio>
#include <vector>

#include <conjugate/scalar.hpp>

#include "arguments.hpp"
#include "plot.hpp"

using namespace conjugate;

int main(int argc, char** argv) try {
  const auto counts =
      read_counts(argc, argv, {120, 1000, 142, 1000}, "SUCCESSES_A TRIALS_A SUCCESSES_B TRIALS_B");
  const Trials control{.successes = counts[0], .trials = counts[1]};
  const Trials treatment{.successes = counts[2], .trials = counts[3]};

  const Beta a = update(Beta{1, 1}, control);
  const Beta b = update(Beta{1, 1}, treatment);
  const auto gain = lift(b, a);
  const auto [lowest, highest] = credible_interval(gain, 0.95);
  const auto [least, most] = credible_interval(difference(b, a), 0.95);
  const double split =
      sample_ratio_mismatch(std::vector<std::int64_t>{control.trials, treatment.trials}, {1, 1})
          .p_value;
  std::printf("The split, if 50:50 was planned  p = %.2g%s\n", split,
              split < 0.001 ? ": a mismatch, so check the assignment" : "");
  std::printf("The rates of A and B             %.4f and %.4f\n", a.mean(), b.mean());
  std::printf("The chance that B wins           %.6g\n", prob_greater(b, a));
  std::printf("The lift, B/A - 1                %+.2f%%, and %+.2f%% to %+.2f%% at 95%%\n",
              100 * gain.quantile(0.5), 100 * lowest, 100 * highest);
  std::printf("B - A                            %+.4f to %+.4f at 95%%\n", least, most);
  std::printf("The risk of shipping B           %.3g%% of A's rate, or %.3g\n",
              100 * expected_loss(gain, 0.0), expected_loss(b, a));
  std::printf("The risk of keeping A            %.3g%% of A's rate, or %.3g\n\n",
              100 * expected_loss(0.0, gain), expected_loss(a, b));

  std::puts("more trials in each arm   chance that one is then 95% sure   their value");
  for (const int more : {100, 1000, 10'000, 100'000}) {
    std::printf("%23d %34.3f %13.3g\n", more,
                prob_reaching(a, b, more, 0.95) + prob_reaching(b, a, more, 0.95),
                value_of_information(a, b, more));
  }

  const auto [from, to] = credible_interval(gain, 0.999);
  plot({.file = "ab_test.svg",
        .title = "How much better B is than A",
        .x_label = "the lift, B/A - 1",
        .y_label = "density"},
       {shaded(gain, "95% interval"), density("posterior", gain, from, to)});
} catch (const std::exception& error) {
  return failure("ab_test", error);
}
