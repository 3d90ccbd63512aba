// Observations of several fields, and numbers that are mapped before they are summed. Each is
// beside the loop that a programmer would write by hand, on plain structs.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

#include <conjugate/conjugate.hpp>

#include "harness.hpp"

using namespace conjugate;

namespace {

using Sums = std::array<double, 3>;

void require(bool valid) {
  if (!valid) [[unlikely]] {
    throw std::domain_error("bad observation");
  }
}

double positive(std::mt19937_64& rng) { return std::uniform_real_distribution{0.5, 50.0}(rng); }

struct PlainTrials {
  std::int64_t successes;
  std::int64_t trials;

  explicit operator Trials() const { return {successes, trials}; }
};

struct PlainEvents {
  std::int64_t count;
  double exposure;

  explicit operator Events() const { return {count, exposure}; }
};

struct PlainLifetime {
  double time;
  bool censored;
  double entry;

  explicit operator Lifetime() const { return {time, censored, entry}; }
};

struct PlainMeasurement {
  double value;
  double variance;

  explicit operator Measurement() const { return {value, Variance{variance}}; }
};

/// Times `update` and `summarize` on the library's observations, and `add` on the plain ones.
template <class Observation, class Prior, Likelihood L, class Draw, class Add>
void compare(const std::string& name, const Prior& prior, const L& likelihood, Draw draw, Add add) {
  using Plain = std::invoke_result_t<Draw, std::mt19937_64&>;
  const auto data = draws<Observation>(draw);
  contend(name + "/conjugate", data, [=](const std::vector<Observation>& values) -> Prior {
    return update(prior, likelihood, values);
  });
  contend(name + "/summary", data, [=](const std::vector<Observation>& values) -> Summary<L> {
    return summarize(likelihood, values);
  });
  contend(name + "/loop", draws<Plain>(draw), [add](const std::vector<Plain>& values) -> auto {
    typename Add::Totals totals{};
    for (const Plain& x : values) {
      add(totals, x);
    }
    return totals;
  });
}

/// A step of a loop, with the type of its totals.
template <class T, class Step>
struct Loop : Step {
  using Totals = T;
};

template <class T = Sums, class Step>
Loop<T, Step> loop(Step step) {
  return {step};
}

double log_factorial(std::int64_t count) {
  return std::lgamma(static_cast<double>(count) + 1);  // NOLINT(concurrency-mt-unsafe)
}

void counts() {
  using Wholes = std::array<std::int64_t, 2>;
  const auto trials = [](std::mt19937_64& rng) -> PlainTrials {
    const std::int64_t size = std::uniform_int_distribution<std::int64_t>{1, 2000}(rng);
    return {std::binomial_distribution<std::int64_t>{size, 0.1}(rng), size};
  };
  compare<Trials>("trials", Beta{1, 1}, likelihood::Binomial{}, trials,
                  loop<Wholes>([](Wholes& sums, PlainTrials x) -> void {
                    require(x.successes >= 0 && x.successes <= x.trials);
                    sums[0] += x.successes;
                    sums[1] += x.trials - x.successes;
                  }));
  contend(
      "trials_evidence/conjugate", draws<Trials>(trials),
      [](const std::vector<Trials>& values) -> double { return log_evidence(Beta{1, 1}, values); });
  contend("trials_evidence/loop", draws<PlainTrials>(trials),
          [](const std::vector<PlainTrials>& values) -> Sums {
            Sums sums{};
            for (const auto [successes, size] : values) {
              require(successes >= 0 && successes <= size);
              sums[0] += static_cast<double>(successes);
              sums[1] += static_cast<double>(size);
              sums[2] +=
                  log_factorial(size) - log_factorial(successes) - log_factorial(size - successes);
            }
            return sums;
          });

  const auto events = [](std::mt19937_64& rng) -> PlainEvents {
    const double exposure = positive(rng);
    return {std::poisson_distribution<std::int64_t>{exposure}(rng), exposure};
  };
  const auto add_events = [](Sums& sums, PlainEvents x) -> void {
    require(x.count >= 0 && x.exposure > 0 && std::isfinite(x.exposure));
    sums[0] += static_cast<double>(x.count);
    sums[1] += x.exposure;
  };
  compare<Events>("events", Gamma{1, Rate{1}}, likelihood::Poisson{}, events, loop(add_events));
  contend("events_evidence/conjugate", draws<Events>(events),
          [](const std::vector<Events>& values) -> double {
            return log_evidence(Gamma{1, Rate{1}}, values);
          });
  contend("events_evidence/loop", draws<PlainEvents>(events),
          [add_events](const std::vector<PlainEvents>& values) -> Sums {
            Sums sums{};
            for (const PlainEvents x : values) {
              add_events(sums, x);
              sums[2] +=
                  static_cast<double>(x.count) * std::log(x.exposure) - log_factorial(x.count);
            }
            return sums;
          });
}

void lifetimes() {
  const auto units = [](std::mt19937_64& rng) -> PlainLifetime {
    return {positive(rng), rng() % 4 == 0, 0};
  };
  const auto add_failure = [](Sums& sums, const PlainLifetime& x) -> void {
    require(x.entry >= 0 && x.entry <= x.time && std::isfinite(x.time));
    sums[0] += static_cast<double>(!x.censored);
  };
  compare<Lifetime>("lifetime", Gamma{1, Rate{1}}, likelihood::Exponential{}, units,
                    loop([add_failure](Sums& sums, const PlainLifetime& x) -> void {
                      add_failure(sums, x);
                      sums[1] += x.time - x.entry;
                    }));
  compare<Lifetime>("lifetime_weibull", Gamma{1, Rate{1}}, likelihood::Weibull{1.7}, units,
                    loop([add_failure](Sums& sums, const PlainLifetime& x) -> void {
                      add_failure(sums, x);
                      sums[1] += std::pow(x.time, 1.7) - (x.entry > 0 ? std::pow(x.entry, 1.7) : 0);
                    }));
}

struct PlainMoments {
  std::int64_t count;
  double mean;
  double variance;

  explicit operator Moments() const { return {count, mean, SampleVariance{variance}}; }
};

struct PlainCounts {
  std::vector<std::int64_t> counts;

  explicit operator Counts() const { return Counts{counts}; }
};

void groups() {
  compare<Moments>(
      "moments", NormalInverseGamma{0, 1, InverseGamma{1, Scale{1}}}, likelihood::Normal{},
      [](std::mt19937_64& rng) -> PlainMoments {
        return {2 + static_cast<std::int64_t>(rng() % 100), positive(rng), positive(rng)};
      },
      loop([](Sums& sums, const PlainMoments& x) -> void {  // Chan's update
        require(x.count > 0 && std::isfinite(x.mean) && x.variance >= 0 &&
                std::isfinite(x.variance));
        const auto count = static_cast<double>(x.count);
        const double gap = x.mean - sums[1];
        const double step = gap * count / (sums[0] + count);
        sums = {sums[0] + count, sums[1] + step,
                sums[2] + (count - 1) * x.variance + sums[0] * gap * step};
      }));
  using Wholes = std::array<std::int64_t, 8>;
  compare<Counts>(
      "counts", Dirichlet{std::vector(8, 1.0)}, likelihood::Multinomial{8},
      [](std::mt19937_64& rng) -> PlainCounts {
        PlainCounts x{std::vector<std::int64_t>(8)};
        std::ranges::generate(
            x.counts, [&]() -> std::int64_t { return 1 + static_cast<std::int64_t>(rng() % 50); });
        return x;
      },
      loop<Wholes>([](Wholes& sums, const PlainCounts& x) -> void {
        require(x.counts.size() == sums.size());
        for (std::size_t j = 0; j < sums.size(); ++j) {
          require(x.counts[j] >= 0);
          sums[j] += x.counts[j];
        }
      }));
}

void numbers() {
  compare<Measurement>(
      "measurement", Normal{0, Variance{1}}, likelihood::NormalKnownVariance{},
      [](std::mt19937_64& rng) -> PlainMeasurement { return {positive(rng), positive(rng)}; },
      loop([](Sums& sums, PlainMeasurement x) -> void {
        require(std::isfinite(x.value) && x.variance > 0 && std::isfinite(x.variance));
        const double precision = 1 / x.variance;
        sums[0] += precision;
        sums[1] += precision * x.value;
      }));
  compare<double>("von_mises", VonMises{0, 1}, likelihood::VonMises{2},
                  std::normal_distribution{1.0, 0.8}, loop([](Sums& sums, double x) -> void {
                    require(std::isfinite(x));
                    sums[0] += std::cos(x);
                    sums[1] += std::sin(x);
                  }));
  const Gamma rate{1, Rate{1}};
  compare<double>("weibull", rate, likelihood::Weibull{1.7}, positive,
                  loop([](Sums& sums, double x) -> void {
                    require(x > 0 && std::isfinite(x));
                    sums[0] += std::pow(x, 1.7);
                  }));
  compare<double>("rayleigh", rate, likelihood::Rayleigh{}, positive,
                  loop([](Sums& sums, double x) -> void {
                    require(x > 0 && std::isfinite(x));
                    sums[0] += x * x;
                  }));
  compare<double>("laplace", rate, likelihood::Laplace{20}, positive,
                  loop([](Sums& sums, double x) -> void {
                    require(std::isfinite(x));
                    sums[0] += std::abs(x - 20);
                  }));
  compare<double>("inverse_gamma", rate, likelihood::InverseGammaKnownShape{2}, positive,
                  loop([](Sums& sums, double x) -> void {
                    require(x > 0 && std::isfinite(x));
                    sums[0] += 1 / x;
                  }));
}

[[maybe_unused]] const bool registered = []() -> bool {
  counts();
  lifetimes();
  groups();
  numbers();
  return true;
}();

}  // namespace
