// The pruned detector beside a filter that keeps every run, and shares no code with it.
#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <numeric>
#include <optional>
#include <random>
#include <vector>

#include <conjugate/conjugate.hpp>

#include "support/checks.hpp"
#include "support/failing_allocations.hpp"
#include "support/outside_pair.hpp"

using namespace conjugate;

namespace unpruned {
namespace {

// A segment's `add` returns the log predictive density of an observation, and then learns from it.

/// Poisson counts under Gamma(shape, rate).
struct CountSegment {
  double shape;
  double rate;

  double add(double k) {
    // NOLINTNEXTLINE(concurrency-mt-unsafe): there is one thread
    const double ways = std::lgamma(shape + k) - std::lgamma(shape) - std::lgamma(k + 1);
    const double result = ways - shape * std::log1p(1 / rate) - k * std::log(rate + 1);
    shape += k;
    rate += 1;
    return result;
  }
};

/// Values of variance 1, whose mean is normal.
struct MeanSegment {
  double mean;
  double variance;

  double add(double x) {
    const double gap = x - mean;
    const double total = variance + 1;
    mean += gap * variance / total;
    variance /= total;
    return -(std::log(2 * std::numbers::pi * total) + gap * gap / total) / 2;
  }
};

/// Uniform values under Pareto(shape, least).
struct UniformSegment {
  double shape;
  double least;

  double add(double x) {
    const double top = std::max(least, x);
    const double result = std::log(shape / (shape + 1) / top) + shape * std::log(least / top);
    shape += 1;
    least = top;
    return result;
  }
};

/// Normal vectors under NIW(0, 0.1, d + 2, I). It keeps the inverse of the scale matrix, by the
/// Sherman–Morrison formula.
struct VectorSegment {
  std::size_t size;
  double kappa = 0.1;
  double dof = static_cast<double>(size) + 2;
  double log_determinant = 0;
  std::vector<double> mean = std::vector<double>(size);
  std::vector<double> inverse = std::vector<double>(size * size);

  explicit VectorSegment(std::size_t dimension) : size{dimension} {
    for (std::size_t i = 0; i < size; ++i) {
      inverse[i * size + i] = 1;
    }
  }

  double add(const Eigen::VectorXd& x) {
    const double share = kappa / (kappa + 1);
    std::vector<double> gap(x.data(), x.data() + size);
    std::ranges::transform(gap, mean, gap.begin(), std::minus{});
    std::vector<double> solved(size);
    double rise = 0;
    for (std::size_t i = 0; i < size; ++i) {
      solved[i] = std::inner_product(gap.data(), gap.data() + size, &inverse[i * size], 0.0);
      rise += share * solved[i] * gap[i];
    }
    const auto d = static_cast<double>(size);
    const double result =
        boost::math::lgamma((dof + 1) / 2) - boost::math::lgamma((dof + 1 - d) / 2) +
        (d * std::log(share / std::numbers::pi) - log_determinant - (dof + 1) * std::log1p(rise)) /
            2;
    for (std::size_t i = 0; i < size; ++i) {
      mean[i] += gap[i] / (kappa + 1);
      const double times = share * solved[i] / (1 + rise);
      std::transform(&inverse[i * size], &inverse[i * size] + size, solved.data(),
                     &inverse[i * size], [&](double own, double s) { return own - times * s; });
    }
    log_determinant += std::log1p(rise);
    kappa += 1;
    dof += 1;
    return result;
  }
};

constexpr double hazard = 0.01;

template <class Segment>
struct Filter {
  struct Run {
    Segment segment;
    double log_joint;
    double log_best;
  };

  Segment fresh;
  std::vector<Run> runs{};                // by their starts
  std::vector<std::size_t> best_start{};  // of the last segment, after each observation
  double log_evidence = 0;

  template <class T>
  void observe(const T& x) {
    const double odds = runs.empty() ? -std::log1p(-hazard) : std::log(hazard / (1 - hazard));
    runs.push_back(
        {fresh, log_evidence + odds, odds + (runs.empty() ? 0 : runs[best_start.back()].log_best)});
    for (Run& run : runs) {
      const double step = run.segment.add(x) + std::log1p(-hazard);
      run.log_joint += step;
      run.log_best += step;
    }
    best_start.push_back(static_cast<std::size_t>(
        std::ranges::max_element(runs, {}, &Run::log_best) - runs.begin()));
    log_evidence = std::ranges::max_element(runs, {}, &Run::log_joint)->log_joint;
    log_evidence += std::log(prob_within(runs.size()));
  }

  /// That the run length is at most k.
  [[nodiscard]] double prob_within(std::size_t k) const {
    double sum = 0;
    for (std::size_t i = runs.size() - k; i < runs.size(); ++i) {
      sum += std::exp(runs[i].log_joint - log_evidence);
    }
    return sum;
  }

  [[nodiscard]] std::vector<std::int64_t> changes() const {
    std::vector<std::int64_t> starts;
    for (std::size_t start = best_start.back(); start > 0; start = best_start[start - 1]) {
      starts.insert(starts.begin(), static_cast<std::int64_t>(start));
    }
    return starts;
  }
};

/// Poisson counts, as a user might write them: with no weights, and no estimate.
struct OwnKernel {
  double events = 0;
  double days = 0;

  Status multiply(const OwnKernel& other) {
    events += other.events;
    days += other.days;
    return {};
  }
  [[nodiscard]] Gamma<> posterior(const Gamma<>& prior) const {
    return {prior.shape() + events, Rate{prior.rate() + days}};
  }
  [[nodiscard]] double log_evidence(const Gamma<>& prior) const {
    const auto log_norm = [](const Gamma<>& d) {
      return detail::log_gamma(d.shape()) - d.shape() * std::log(d.rate());
    };
    return log_norm(posterior(prior)) - log_norm(prior);
  }
};

struct OwnCounts {
  static constexpr std::string_view name = "OwnCounts";
  template <std::floating_point Real>
  static OwnKernel kernel() {
    return {};
  }
  static Status check(double k) { return check_nonnegative(k); }
  static OwnKernel factor(double k) { return {.events = k, .days = 1}; }
  static double log_constant(double k) { return -detail::log_gamma(k + 1); }
};

/// Every step's forecast, evidence and run length are within the tolerance, and the errors are no
/// more than `dropped_mass` has reported.
template <class Prior, class L, class Segment, class Draw>
void compare(const Prior& prior, const L& model, const Segment& fresh,
             std::optional<std::int64_t> max_runs, int length, Draw draw, std::size_t changes,
             double tolerance) {
  ChangePoints detector{prior, model, Hazard{hazard}, {.max_runs = max_runs}};
  Filter<Segment> exact{fresh};
  std::mt19937_64 rng{1};
  double error = 0;
  double forecast = 0;
  double evidence = 0;
  double lengths = 0;
  double dropped = 0;
  double unreported = 0;
  for (int i = 0; i < length; ++i) {
    const auto x = draw(i, rng);
    detector.observe(x);
    exact.observe(x);
    const double before = std::exchange(error, detector.log_evidence() - exact.log_evidence);
    forecast = std::max(forecast, std::abs(error - before));
    evidence = std::max(evidence, std::abs(error));
    dropped += detector.dropped_mass();
    unreported = std::max(unreported, std::abs(error) - dropped);
    if (i % 10 == 9) {
      // A merge moves probability between run lengths that are nearly the same.
      const auto run_length = detector.run_length();
      REQUIRE(std::ssize(run_length.values()) <= max_runs.value_or(8192));
      for (int k = 1; k <= i; k *= 2) {
        const double truth = exact.prob_within(static_cast<std::size_t>(k));
        lengths = std::max(
            {lengths, run_length.cdf(k - k / 8) - truth, truth - run_length.cdf(k + k / 8)});
      }
    }
  }
  CAPTURE(L::name, max_runs.value_or(0), length);
  CHECK(exact.changes().size() == changes);
  CHECK(detector.segmentation().changes == exact.changes());
  CHECK(forecast < tolerance);
  CHECK(evidence < tolerance);
  CHECK(lengths < tolerance);
  CHECK(unreported < 1e-7);
}

NormalInverseWishart<double, Eigen::Dynamic> vague_vectors(int size) {
  return {Eigen::VectorXd::Zero(size), 0.1,
          InverseWishart{size + 2, Scale{Eigen::MatrixXd::Identity(size, size)}}};
}

Eigen::VectorXd draw_vector(int size, double mean, std::mt19937_64& rng) {
  Eigen::VectorXd x(size);
  std::ranges::generate(x, [&] { return Normal{mean, StdDev{1}}.sample(rng); });
  return x;
}

/// After each failure the detector is as it was, and goes on as it would have.
template <class Detector, class T>
void check_failures(Detector detector, const std::vector<T>& data) {
  int failures = 0;
  const auto check = [&](auto change) {
    Detector after = detector;
    change(after);
    failures += fail_each_allocation(detector, change, [&](Detector& failed) {
      REQUIRE((failed == detector));
      change(failed);
      REQUIRE((failed == after));
    });
    detector = after;
  };
  for (const T& x : data) {
    check([&](Detector& own) { own.observe(x); });
  }
  const std::vector<T> batch(data.begin(), data.begin() + 2);
  check([&](Detector& own) { own.observe(batch); });
  Detector later = detector;
  later.observe(data[0]);
  check([&](Detector& own) { own = later; });
  CHECK(failures > 0);
}

}  // namespace
}  // namespace unpruned

TEST_CASE("A jump in counts that are far from their prior is found") {
  ChangePoints detector{Gamma{1, Rate{1}}, likelihood::Poisson{}, Hazard{0.01}};
  for (int i = 0; i < 1000; ++i) {
    detector.observe((i < 500 ? 120 : 150) + i * 7 % 21 - 10);
  }
  CHECK(detector.segmentation().changes == std::vector<std::int64_t>{500});
  CHECK_THAT(detector.log_evidence(), WithinAbs(-3760.494, 5e-4));
}

TEST_CASE("Pruning keeps the runs that win later, before the cap and long after it") {
  using namespace unpruned;
  const Gamma far{1, Rate{1}};
  const auto counts = [](int from, int to, double rate) {
    return [=](int i, std::mt19937_64& rng) {
      return static_cast<double>(Poisson{i >= from && i < to ? rate : 60}.sample(rng));
    };
  };
  const CountSegment fresh{1, 1};
  compare(far, likelihood::Poisson{}, fresh, 512, 400, counts(100, 250, 90), 2, 1e-7);
  compare(far, likelihood::Poisson{}, fresh, 96, 900, counts(600, 900, 70), 1, 0.05);
  compare(far, OwnCounts{}, fresh, 96, 900, counts(600, 900, 70), 1, 0.05);
  compare(Gamma{100, Rate{20}}, OwnCounts{}, CountSegment{100, 20}, 128, 900, counts(500, 900, 100),
          1, 0.2);

  // A strong prior, which a run takes hundreds of values to leave.
  const auto levels = [](int i, std::mt19937_64& rng) {
    return Normal{i < 700 ? 8 : 11, StdDev{1}}.sample(rng);
  };
  compare(Normal{0, Variance{0.05}}, likelihood::NormalKnownVariance{StdDev{1}},
          MeanSegment{0, 0.05}, 128, 1400, levels, 1, 0.2);

  const auto sizes = [](int i, std::mt19937_64& rng) {
    return Uniform{0, i < 500 ? 1e6 : 5e5}.sample(rng);
  };
  compare(Ceiling{5, 1}, BelowCeiling{}, UniformSegment{5, 1}, 96, 800, sizes, 1, 0.05);
}

TEST_CASE("Merging does not bias the evidence, on a ramp or on a steady stream", "[long]") {
  using namespace unpruned;
  const auto ramp = [](int i, std::mt19937_64& rng) {
    return static_cast<double>(Poisson{100 + 0.06 * i}.sample(rng));
  };
  compare(Gamma{1, Rate{1}}, likelihood::Poisson{}, CountSegment{1, 1}, 512, 2000, ramp, 4, 0.1);
  const auto steady = [](int /*i*/, std::mt19937_64& rng) {
    return static_cast<double>(Poisson{2}.sample(rng));
  };
  compare(Gamma{1, Rate{1}}, likelihood::Poisson{}, CountSegment{1, 1}, 256, 1500, steady, 0,
          0.005);
}

TEST_CASE("By default the runs that a steep ramp needs are kept") {
  using namespace unpruned;
  const auto ramp = [](int i, std::mt19937_64& rng) {
    return static_cast<double>(Poisson{300 + 0.5 * i}.sample(rng));
  };
  compare(Gamma{1, Rate{1}}, likelihood::Poisson{}, CountSegment{1, 1}, {}, 1000, ramp, 3, 1e-7);
  compare(Gamma{1, Rate{1}}, OwnCounts{}, CountSegment{1, 1}, {}, 800, ramp, 3, 1e-7);
}

TEST_CASE("A steady stream does not fill the filter", "[long]") {
  ChangePoints detector{Beta{1, 1}, likelihood::Bernoulli{}, Hazard{1e-4}};
  std::mt19937_64 rng{1};
  for (int i = 1; i <= 20'000; ++i) {
    detector.observe(Bernoulli{0.3}.sample(rng));
    if (i % 100 == 0) {
      REQUIRE(detector.run_length().values().size() < 2048);
    }
  }
}

TEST_CASE("Pruning holds in 1 to 20 dimensions", "[long]") {
  using namespace unpruned;
  const auto check = [](int size, std::int64_t max_runs, int length, int change, double tolerance) {
    CAPTURE(size);
    compare(
        vague_vectors(size), likelihood::MultivariateNormal{},
        VectorSegment{static_cast<std::size_t>(size)}, max_runs, length,
        [=](int i, std::mt19937_64& rng) { return draw_vector(size, i < change ? 0 : 4, rng); },
        change < length ? 1 : 0, tolerance);
  };
  check(1, 64, 130, 110, 0.05);
  check(5, 32, 150, 110, 0.05);
  check(20, 512, 300, 300, 1e-7);  // short segments lead for the first 150 or so
}

TEST_CASE("A failed allocation leaves a detector as it was") {
  using namespace unpruned;
  const Pruning few{.max_runs = 4};
  check_failures(ChangePoints{Gamma{1, Rate{1}}, likelihood::Poisson{}, Hazard{0.1}, few},
                 std::vector{1, 2, 300, 4, 90, 3, 2, 1, 1, 2});
  check_failures(ChangePoints{Dirichlet{1, 1, 1}, likelihood::Categorical{3}, Hazard{0.1}, few},
                 std::vector{0, 2, 1, 1, 0, 2});
  std::mt19937_64 rng{2};
  std::vector<Eigen::VectorXd> points(6);
  std::ranges::generate(points, [&] { return draw_vector(2, 0, rng); });
  check_failures(ChangePoints{vague_vectors(2), likelihood::MultivariateNormal{}, Hazard{0.1}, few},
                 points);
}
