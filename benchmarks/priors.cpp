// Choosing a prior from many groups, and judging one by leaving each value out.

#include <cmath>
#include <cstddef>
#include <random>
#include <string>
#include <vector>

#include <conjugate/conjugate.hpp>

#include "harness.hpp"

using namespace conjugate;

namespace {

/// Each group has from 10 to 1,000 trials or units of exposure, and its own rate.
struct GroupDraws {
  static std::int64_t size(std::mt19937_64& rng) {
    return std::llround(std::pow(10, Uniform{1, 3}.sample(rng)));
  }
};

struct TrialsDraws : GroupDraws {
  Trials operator()(std::mt19937_64& rng) const {
    const std::int64_t trials = size(rng);
    return {.successes = BetaBinomial{trials, 3, 20}.sample(rng), .trials = trials};
  }
};

struct EventsDraws : GroupDraws {
  Events operator()(std::mt19937_64& rng) const {
    const auto exposure = static_cast<double>(size(rng));
    return {.count = GammaPoisson{3, Rate{20 / exposure}}.sample(rng), .exposure = exposure};
  }
};

struct MeasurementDraws : GroupDraws {
  Measurement operator()(std::mt19937_64& rng) const {
    const double variance = 100 / static_cast<double>(size(rng));
    return {Normal{5, Variance{1 + variance}}.sample(rng), Variance{variance}};
  }
};

template <class Group, class Source, class Prior>
void fit(const std::string& family, std::size_t groups, const Prior& start) {
  contend("fit_" + family + "_" + std::to_string(groups) + "/conjugate",
          draws<Group>(Source{}, groups), [start](const std::vector<Group>& values) -> double {
            return empirical_bayes(start, values).log_evidence;
          });
}

[[maybe_unused]] const bool registered = []() -> bool {
  for (const std::size_t size : {10'000U, 100'000U, 1'000'000U}) {
    fit<Trials, TrialsDraws>("beta", size, Beta{1, 1});
    fit<Events, EventsDraws>("gamma", size, Gamma{1, Rate{1}});
    fit<Measurement, MeasurementDraws>("normal", size, Normal{0, Variance{1}});
    contend("left_out_" + std::to_string(size) + "/conjugate",
            draws<double>(std::normal_distribution{}, size),
            [](const std::vector<double>& values) -> double {
              return leave_one_out(Jeffreys{}, likelihood::Normal{}, values).log_predictive;
            });
  }
  return true;
}();

}  // namespace
