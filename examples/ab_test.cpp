// An A/B test, from counts to a decision.
// Usage: ab_test [SUCCESSES_A TRIALS_A SUCCESSES_B TRIALS_B]

#include <charconv>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <iostream>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include <conjugate/scalar.hpp>

#include "plot.hpp"

using namespace conjugate;

namespace {

std::int64_t read_count(std::string_view text) {
  std::int64_t count = 0;
  const char* const last = std::to_address(text.end());
  const auto [end, error] = std::from_chars(std::to_address(text.begin()), last, count);
  if (error != std::errc{} || end != last) {
    throw std::invalid_argument('"' + std::string{text} + "\" is not a whole number below 2^63");
  }
  return count;
}

void report(const Beta<>& a, const Beta<>& b) {
  const auto gain = difference(b, a);
  const auto [least, most] = credible_interval(gain, 0.95);
  const auto [lowest, highest] = credible_interval(quotient(b, a), 0.95);
  std::printf("The rates of A and B            %.4f and %.4f\n", a.mean(), b.mean());
  std::printf("The probability that B is best  %.6g\n", prob_greater(b, a));
  std::printf("B - A, with 95%% probability     %+.4f to %+.4f\n", least, most);
  std::printf("The lift, B/A - 1               %+.1f%% to %+.1f%%\n", 100 * (lowest - 1),
              100 * (highest - 1));
  std::printf("The expected loss of choosing   A: %.3g   B: %.3g\n\n", expected_loss(a, b),
              expected_loss(b, a));

  std::puts("more trials in each arm   chance that one is then 95% sure   their value");
  for (const int more : {100, 1000, 10'000, 100'000}) {
    std::printf("%23d %34.3f %13.3g\n", more,
                prob_reaching(a, b, more, 0.95) + prob_reaching(b, a, more, 0.95),
                value_of_information(a, b, more));
  }

  const auto [from, to] = credible_interval(gain, 0.9999);
  plot({.file = "ab_test.svg", .title = "How much better B is than A", .x_label = "B - A"},
       {density("posterior density", gain, from, to)});
}

}  // namespace

int main(int argc, char** argv) try {
  std::vector<std::string_view> counts(argv + 1, argv + argc);
  if (counts.empty()) {
    counts = {"120", "1000", "142", "1000"};
  }
  if (counts.size() != 4) {
    throw std::invalid_argument("give four counts: SUCCESSES_A TRIALS_A SUCCESSES_B TRIALS_B");
  }
  const Beta prior{1, 1};
  report(
      update(prior, Trials{.successes = read_count(counts[0]), .trials = read_count(counts[1])}),
      update(prior, Trials{.successes = read_count(counts[2]), .trials = read_count(counts[3])}));
} catch (const std::exception& error) {
  std::cerr << "ab_test: " << error.what() << '\n';
  return 1;
}
