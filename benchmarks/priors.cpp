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

template <template <class> class Family, class Group, class Source>
void pool(const std::string& family, std::size_t groups) {
  contend("pool_" + family + "_" + std::to_string(groups) + "/conjugate",
          draws<Group>(Source{}, groups), [](const std::vector<Group>& values) -> double {
            return hierarchical<Family>(values).log_evidence();
          });
}

/// The fit, and the 95% interval of each school.
double eight_schools(const std::vector<double>& scale) {
  const std::vector<Measurement> effects{{28, StdDev{15}}, {8, StdDev{10}}, {-3, StdDev{16}},
                                         {7, StdDev{11}},  {-1, StdDev{9}}, {1, StdDev{11}},
                                         {18, StdDev{10}}, {12, StdDev{18}}};
  const auto schools =
      hierarchical<Normal>(effects, Normal{0, StdDev{5}}, HalfStudentT{1, Scale{scale[0]}});
  double widths = 0;
  for (std::size_t j = 0; j < effects.size(); ++j) {
    const auto [lower, upper] = credible_interval(schools.group(j), 0.95);
    widths += upper - lower;
  }
  return widths;
}

[[maybe_unused]] const bool registered = []() -> bool {
  contend("eight_schools/conjugate", draws<double>(std::uniform_real_distribution{5.0, 5.01}, 1),
          eight_schools);
  for (const std::size_t size : {10'000U, 100'000U, 1'000'000U}) {
    fit<Trials, TrialsDraws>("beta", size, Beta{1, 1});
    fit<Events, EventsDraws>("gamma", size, Gamma{1, Rate{1}});
    fit<Measurement, MeasurementDraws>("normal", size, Normal{0, Variance{1}});
    pool<Beta, Trials, TrialsDraws>("beta", size);
    pool<Gamma, Events, EventsDraws>("gamma", size);
    pool<Normal, Measurement, MeasurementDraws>("normal", size);
    contend("left_out_" + std::to_string(size) + "/conjugate",
            draws<double>(std::normal_distribution{}, size),
            [](const std::vector<double>& values) -> double {
              return leave_one_out(Jeffreys{}, likelihood::Normal{}, values).log_predictive;
            });
  }
  return true;
}();

}  // namespace
