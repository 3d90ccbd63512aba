// Prints the worst error of each function over the tables that are named, beside Boost.Math's.

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <exception>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <boost/math/distributions/beta.hpp>
#include <boost/math/distributions/binomial.hpp>
#include <boost/math/distributions/gamma.hpp>
#include <boost/math/distributions/inverse_gamma.hpp>
#include <boost/math/distributions/negative_binomial.hpp>
#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/pareto.hpp>
#include <boost/math/distributions/poisson.hpp>
#include <boost/math/distributions/students_t.hpp>

#include "reference/evaluate.hpp"

namespace {

namespace math = boost::math;

/// For the distribution of location + scale × X, where X follows `d`.
template <class D>
std::optional<double> ask_boost(const Row& row, const D& d, double location = 0, double scale = 1) {
  const std::string& function = row.function;
  if (function == "entropy") {
    if constexpr (requires { entropy(d); }) {
      return entropy(d) + std::log(scale);
    }
    return std::nullopt;
  }
  const double given = row.argument.at(0);
  const double x = (given - location) / scale;
  if (function == "log_pdf") {
    return std::log(pdf(d, x) / scale);
  }
  if (function.ends_with("cdf") || function.ends_with("sf")) {
    const double mass = function.ends_with("cdf") ? cdf(d, x) : cdf(math::complement(d, x));
    return function.starts_with("log") ? std::log(mass) : mass;
  }
  if (function.ends_with("quantile")) {
    return location + scale * (function == "quantile" ? quantile(d, given)
                                                      : quantile(math::complement(d, given)));
  }
  return std::nullopt;
}

/// Boost.Math's answer under its default policy, if it has the function.
std::optional<double> ask_boost(const Row& row) {
  using RoundUp =
      math::policies::policy<math::policies::discrete_quantile<math::policies::integer_round_up>>;
  const std::vector<double>& p = row.parameters;
  const std::string& subject = row.subject;
  if (subject == "beta") {
    return ask_boost(row, math::beta_distribution<>{p[0], p[1]});
  }
  if (subject == "gamma") {
    return ask_boost(row, math::gamma_distribution<>{p[0], 1 / p[1]});
  }
  if (subject == "inverse_gamma") {
    return ask_boost(row, math::inverse_gamma_distribution<>{p[0], p[1]});
  }
  if (subject == "lomax") {
    return ask_boost(row, math::pareto_distribution<>{p[1], p[0]}, -p[1]);
  }
  if (subject == "normal") {
    return ask_boost(row, math::normal_distribution<>{p[0], std::sqrt(p[1])});
  }
  if (subject == "student_t") {
    return ask_boost(row, math::students_t_distribution<>{p[0]}, p[1], p[2]);
  }
  if (subject == "gamma_poisson") {
    return ask_boost(
        row, math::negative_binomial_distribution<double, RoundUp>{p[0], p[1] / (1 + p[1])});
  }
  if (subject == "poisson") {
    return ask_boost(row, math::poisson_distribution<>{p[0]});
  }
  if (subject == "binomial") {
    return ask_boost(row, math::binomial_distribution<>{p[0], p[1]});
  }
  return std::nullopt;
}

struct Score {
  int rows = 0;
  int right = 0;
  int unanswered = 0;
  double worst = 0;

  /// A throw, a NaN and an infinity are no answers.
  template <class Answer>
  void add(const Row& row, Answer answer) {
    double error = INFINITY;
    try {
      const auto value = answer();
      if (!value) {
        return;
      }
      error = row.error(*value);
    } catch (const std::exception&) {
      error = INFINITY;
    }
    ++rows;
    right += error <= 1e-12 ? 1 : 0;
    unanswered += std::isfinite(error) ? 0 : 1;
    worst = std::isfinite(error) ? std::max(worst, error) : worst;
  }
};

struct Record {
  Score ours;
  Score boost;
  std::vector<double> microseconds;
};

void measure(const Row& row, Record& record) {
  const int wrong = record.ours.rows - record.ours.right;
  double least = INFINITY;
  record.ours.add(row, [&] {
    std::optional<long double> value;
    for (int round = 0; round < 3; ++round) {
      const auto start = std::chrono::steady_clock::now();
      value = evaluate<double>(row);
      least = std::min(
          least, std::chrono::duration<double, std::micro>{std::chrono::steady_clock::now() - start}
                     .count());
    }
    return value;
  });
  record.microseconds.push_back(least);
  record.boost.add(row, [&] { return ask_boost(row); });
  if (record.ours.rows - record.ours.right > wrong) {
    std::printf("MISSED %s\n", row.text.c_str());
  }
}

}  // namespace

int main(int argc, char** argv) try {
  std::map<std::string, Record> records;
  for (const char* const table : std::span{argv, static_cast<std::size_t>(argc)}.subspan(1)) {
    for (const Row& row : read_table(table)) {
      measure(row, records[row.function]);
    }
  }
  std::printf(
      "| Function | Rows right | Worst error | Median µs | Worst µs | Boost: rows right | Worst "
      "error | No answer |\n"
      "|---|--:|--:|--:|--:|--:|--:|--:|\n");
  bool all_right = true;
  for (auto& [function, record] : records) {
    auto& [ours, boost, times] = record;
    std::ranges::sort(times);
    std::printf("| `%s` | %d of %d | %.0e | %.1f | %.0f ", function.c_str(), ours.right, ours.rows,
                ours.worst, times[times.size() / 2], times.back());
    if (boost.rows > 0) {
      std::printf("| %d of %d | %.0e | %d |\n", boost.right, boost.rows, boost.worst,
                  boost.unanswered);
    } else {
      std::printf("| | | |\n");
    }
    all_right = all_right && ours.right == ours.rows;
  }
  return all_right ? 0 : 1;
} catch (const std::exception& error) {
  static_cast<void>(std::fprintf(stderr, "measure: %s\n", error.what()));
  return 2;
}
