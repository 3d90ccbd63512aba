// Updates and evidences, each beside the loop that a programmer would write by hand.

#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <random>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <conjugate/conjugate.hpp>

#include "harness.hpp"

using namespace conjugate;

namespace {

using Doubles = std::vector<double>;
using Ints = std::vector<int>;
using Bytes = std::vector<std::uint8_t>;
using Pair = std::pair<double, double>;

void validate(bool valid) {
  if (!valid) [[unlikely]] {
    throw std::domain_error("bad observation");
  }
}

struct Welford {
  double count = 0;
  double mean = 0;
  double squares = 0;

  void add(double x) {
    validate(std::isfinite(x));
    const double step = x - mean;
    mean += step / ++count;
    squares += step * (x - mean);
  }
};

template <class Accumulator>
Accumulator add_each(const Doubles& values) {
  Accumulator accumulator;
  for (const double x : values) {
    accumulator.add(x);
  }
  return accumulator;
}

Pair eigen_moments(const Doubles& values) {
  const Eigen::Map<const Eigen::ArrayXd> array{values.data(), std::ssize(values)};
  const double mean = array.mean();
  return {mean, (array - mean).square().sum()};
}

/// As fast as memory allows, on the widest vectors. The size is a multiple of 32.
#if defined(__x86_64__)
[[gnu::target_clones("avx512f", "avx2", "default")]]
#endif
double plain_sum(const Doubles& values) {
  std::array<double, 32> sums{};
  for (std::size_t i = 0; i < values.size(); i += sums.size()) {
#pragma GCC unroll 32
    for (std::size_t lane = 0; lane < sums.size(); ++lane) {
      sums[lane] += values[i + lane];
    }
  }
  return std::accumulate(sums.begin(), sums.end(), 0.0);
}

void normal() {
  const auto library = [](const Doubles& values) -> NormalInverseGamma<> {
    return update(NormalInverseGamma{0, 1, InverseGamma{1, Scale{1}}}, values);
  };
  const std::normal_distribution noise{5.0, 2.0};
  const auto cached = draws<double>(noise);
  contend("normal/conjugate", cached, library);
  contend("normal/welford", cached, add_each<Welford>);
  contend("normal/eigen", cached, eigen_moments);
  contend("add/conjugate", cached, add_each<Summary<likelihood::Normal>>);
  contend("add/welford", cached, add_each<Welford>);
  for (const std::size_t millions : {1U, 10U, 100U}) {
    const auto data = draws<double>(noise, millions * 1'000'000);
    const std::string name = "normal_" + std::to_string(millions) + "m";
    contend(name + "/conjugate", data, library);
    contend(name + "/sum", data, plain_sum);
  }
}

void logs() {
  const auto sizes = draws<double>(std::uniform_real_distribution{1.0, 1000.0});
  contend("logs/conjugate", sizes, [](const Doubles& values) -> Gamma<> {
    return update(Gamma{1, Rate{1}}, likelihood::Pareto{1}, values);
  });
  contend("logs/loop", sizes, [](const Doubles& values) -> double {
    double sum = 0;
    for (const double x : values) {
      validate(x >= 1 && std::isfinite(x));
      sum += std::log(x);
    }
    return sum;
  });
  contend("log_normal/conjugate", sizes, [](const Doubles& values) -> NormalInverseGamma<> {
    return update(NormalInverseGamma{0, 1, InverseGamma{1, Scale{1}}}, likelihood::LogNormal{},
                  values);
  });
  contend("log_normal/welford", sizes, [](const Doubles& values) -> Welford {
    Welford welford;
    for (const double x : values) {
      welford.add(std::log(x));
    }
    return welford;
  });
}

void bernoulli() {
  const auto library = [](const Bytes& tosses) -> Beta<> { return update(Beta{1, 1}, tosses); };
  const std::bernoulli_distribution coin{0.3};
  const auto cached = draws<std::uint8_t>(coin);
  contend("bernoulli/conjugate", cached, library);
  contend("bernoulli/loop", cached, [](const Bytes& tosses) -> std::int64_t {
    std::int64_t heads = 0;
    for (const std::uint8_t toss : tosses) {
      validate(toss <= 1);
      heads += toss;
    }
    return heads;
  });
  for (const std::size_t millions : {1U, 10U, 100U}) {
    contend("bernoulli_" + std::to_string(millions) + "m/conjugate",
            draws<std::uint8_t>(coin, millions * 1'000'000), library);
  }
}

void poisson() {
  const auto library = [](const Ints& counts) -> double {
    return log_evidence(Gamma{2, Rate{1}}, likelihood::Poisson{}, counts);
  };
  const auto loop = [](const Ints& counts) -> Pair {
    Pair sums;
    for (const int count : counts) {
      validate(count >= 0);
      sums.first += count;
      sums.second += std::lgamma(count + 1.0);  // NOLINT(concurrency-mt-unsafe)
    }
    return sums;
  };
  for (const auto& [name, top] : {std::pair{"poisson_small", 19}, {"poisson_large", 1'000'000}}) {
    const auto counts = draws<int>(std::uniform_int_distribution{0, top});
    contend(std::string{name} + "/conjugate", counts, library);
    contend(std::string{name} + "/loop", counts, loop);
  }
  for (const std::size_t millions : {1U, 10U, 100U}) {
    contend("poisson_" + std::to_string(millions) + "m/conjugate",
            draws<int>(std::uniform_int_distribution{0, 19}, millions * 1'000'000), library);
  }
}

void categorical(int categories, std::size_t size) {
  const auto data = draws<int>(std::uniform_int_distribution{0, categories - 1}, size);
  const Doubles alpha(static_cast<std::size_t>(categories), 0.5);
  const std::string name = "categorical_" + std::to_string(categories);
  contend(name + "/conjugate", data, [prior = Dirichlet{alpha}](const Ints& values) -> Dirichlet<> {
    return update(prior, values);
  });
  contend(name + "/loop", data, [alpha](const Ints& values) -> Doubles {
    std::vector<std::int64_t> counts(alpha.size());
    for (const int category : values) {
      validate(static_cast<std::size_t>(category) < counts.size());
      ++counts[static_cast<std::size_t>(category)];
    }
    Doubles posterior = alpha;
    for (std::size_t i = 0; i < counts.size(); ++i) {
      posterior[i] += static_cast<double>(counts[i]);
    }
    return posterior;
  });
}

/// One observation at a time into a model that lives in memory, as a server's does.
void streams() {
  const auto tosses = draws<std::uint8_t>(std::bernoulli_distribution{0.3});
  contend(
      "observe/conjugate", tosses,
      [model = Model{Beta{1, 1}, likelihood::Bernoulli{}}](const Bytes& values) mutable -> double {
        for (const std::uint8_t toss : values) {
          model.observe(toss);
          benchmark::DoNotOptimize(model);
        }
        return model.posterior().mean();
      });
  contend("observe/struct", tosses, [shapes = Pair{1, 1}](const Bytes& values) mutable -> double {
    for (const std::uint8_t toss : values) {
      validate(toss <= 1);
      shapes.first += toss;
      shapes.second += 1 - toss;
      benchmark::DoNotOptimize(shapes);
    }
    return shapes.first / (shapes.first + shapes.second);
  });

  contend("normal/summary", draws<double>(std::normal_distribution{5.0, 2.0}),
          [](const Doubles& values) -> Summary<likelihood::Normal> {
            return summarize(likelihood::Normal{}, values);
          });

  contend("add_known/conjugate", draws<double>(std::normal_distribution{5.0, 2.0}),
          [summary = summarize(likelihood::NormalKnownVariance{Variance{4}})](
              const Doubles& values) mutable -> double {
            for (const double x : values) {
              summary.add(x);
            }
            return summary.count();
          });
  contend("add_known/welford", draws<double>(std::normal_distribution{5.0, 2.0}),
          add_each<Welford>);

  for (const int vocabulary : {1'000, 10'000, 100'000}) {
    Model model{Dirichlet{Doubles(static_cast<std::size_t>(vocabulary), 0.1)},
                likelihood::Categorical{vocabulary}};
    const std::uniform_int_distribution word{0, vocabulary - 1};
    model.observe(draws<int>(word).values());
    contend("document_" + std::to_string(vocabulary) + "/conjugate", draws<int>(word, 100),
            [model](const Ints& words) -> double { return model.log_predictive(words); });
  }
}

[[maybe_unused]] const bool registered = []() -> bool {
  normal();
  logs();
  bernoulli();
  poisson();
  categorical(16, in_cache);
  categorical(100'000, 10'000'000);
  streams();
  return true;
}();

}  // namespace
