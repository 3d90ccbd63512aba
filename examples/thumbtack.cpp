// From tosses of a thumbtack to the probability that the next lands heads.
//
//     examples/run thumbtack [HEADS TAILS]

#include <charconv>
#include <cstdint>
#include <iostream>
#include <stdexcept>
#include <string>

#include <conjugate/scalar.hpp>

#include "plot.hpp"

using namespace conjugate;

namespace {

std::uint64_t read_count(const std::string& text) {
  std::uint64_t count = 0;
  const char* const last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, count);
  if (error != std::errc{} || end != last || count > 1'000'000'000'000) {
    throw std::invalid_argument('"' + text + "\" is not a whole number from 0 to 1e12");
  }
  return count;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 1 && argc != 3) {
    throw std::invalid_argument("give two counts, HEADS and TAILS, or none");
  }
  const std::uint64_t heads = argc == 3 ? read_count(argv[1]) : 7;
  const std::uint64_t tails = argc == 3 ? read_count(argv[2]) : 3;

  std::cout << "1. Variable.  A toss lands heads with an unknown probability, theta.\n";

  const Beta prior{2, 2};
  std::cout << "2. Prior.     " << prior << ", as if we had seen 2 heads and 2 tails.\n";

  const Beta posterior = update(prior, Trials{.successes = heads, .trials = heads + tails});
  const auto [lower, upper] = credible_interval(posterior, 0.95);
  std::cout << "3. Posterior. " << heads << " heads and " << tails << " tails give " << posterior
            << ".\n"
            << "              With probability 0.95, theta is from " << lower << " to " << upper
            << ".\n";

  std::cout << "4. Inference. P(heads next) = (alpha_h + h)/(alpha + N) = (2 + " << heads
            << ")/(4 + " << heads + tails << ") = " << predictive(posterior).pdf(true) << '\n';

  // A sharp posterior would slip between the points of a curve over the whole range.
  const bool sharp = posterior.stddev() < 0.02;
  const auto [from, to] = credible_interval(posterior, sharp ? 0.9999 : 1);
  plot({.file = "thumbtack.svg", .title = "What we believe of the thumbtack", .x_label = "theta"},
       {density("prior", prior, from, to), density("posterior", posterior, from, to)});
} catch (const std::exception& error) {
  std::cerr << "thumbtack: " << error.what() << '\n';
  return 2;
}
