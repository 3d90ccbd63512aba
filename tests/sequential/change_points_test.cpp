#include <cmath>
#include <random>
#include <string>
#include <vector>

#include <conjugate/conjugate.hpp>

#include "support/checks.hpp"
#include "support/data.hpp"
#include "support/outside_pair.hpp"
#include "support/restart.hpp"

using namespace conjugate;

namespace {

const NormalInverseGamma level{0, 1, InverseGamma{1, Scale{1}}};

/// Against a sum over every segmentation.
template <class Prior, class L, class T>
void check_by_enumeration(const Prior& prior, const L& model, const std::vector<T>& data) {
  constexpr double hazard = 0.2;
  const std::size_t size = data.size();
  std::vector<double> by_length(size + 1);
  double total = 0;
  double best = 0;
  std::vector<std::int64_t> best_changes;
  for (unsigned cuts = 0; cuts < 1U << (size - 1); ++cuts) {
    std::vector<std::int64_t> changes;
    Model segment{prior, model};
    double joint = 1;
    for (std::size_t i = 0; i < size; ++i) {
      const bool cut = i > 0 && (cuts >> (i - 1) & 1U) != 0;
      if (cut) {
        joint *= std::exp(segment.log_evidence()) * hazard / (1 - hazard);
        segment = Model{prior, model};
        changes.push_back(static_cast<std::int64_t>(i));
      }
      segment.observe(data[i]);
    }
    joint *= std::exp(segment.log_evidence()) * std::pow(1 - hazard, size - 1);
    total += joint;
    by_length[size - (changes.empty() ? 0 : static_cast<std::size_t>(changes.back()))] += joint;
    if (joint > best) {
      best = joint;
      best_changes = changes;
    }
  }
  ChangePoints detector{prior, model, Hazard{hazard}};
  detector.observe(std::vector(data.begin(), data.end() - 1));
  const double forecast = detector.log_evidence() + detector.log_predictive(data.back());
  detector.observe(data.back());
  CHECK_THAT(detector.log_evidence(), log_close_to(std::log(total)));
  CHECK_THAT(forecast, log_close_to(std::log(total)));
  CHECK_THAT(detector.run_length().pdf(3), WithinAbs(by_length[3] / total, 1e-12));
  CHECK_THAT(detector.prob_change_within(2),
             WithinAbs((by_length[1] + by_length[2]) / total, 1e-12));
  CHECK_THAT(detector.prob_change_within(100), WithinAbs(1 - by_length[size] / total, 1e-12));
  CHECK(detector.segmentation().changes == best_changes);
  CHECK_THAT(detector.segmentation().log_probability, log_close_to(std::log(best / total)));
}

template <class Detector, class Mean>
void check_trace(Detector& detector, const std::string& name, Mean mean) {
  const std::vector<double> values = column("changepoint/" + name + ".csv", 1);
  const std::vector<std::string> lines = data_lines("changepoint/" + name + "_expected_trace.csv");
  REQUIRE(lines.size() == values.size());
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const std::vector<double> expected = numbers(lines[i]);
    detector.observe(values[i]);
    const auto length = detector.run_length();
    CHECK(static_cast<double>(length.mode()) == expected[1]);
    CHECK_THAT(length.pdf(length.mode()), close_to(expected[2], 1e-11));
    CHECK_THAT(length.pdf(1), close_to(expected[3], 1e-11));
    CHECK_THAT(mean(detector.posterior()), close_to(expected[4], 1e-11));
    CHECK_THAT(detector.log_evidence(), close_to(expected[5], 1e-11));
  }
}

}  // namespace

TEST_CASE("The filter is a sum over all segmentations, for any pair") {
  const std::vector values{1.0, 2.0, 1.0, 9.0, 12.0, 8.0, 1.0};
  check_by_enumeration(Beta{1, 2}, likelihood::Bernoulli{},
                       std::vector{true, true, true, false, false, false, false});
  check_by_enumeration(Gamma{1, Rate{0.2}}, likelihood::Poisson{},
                       std::vector{1, 2, 0, 300, 280, 250, 9});
  check_by_enumeration(Normal{0, StdDev{9}}, likelihood::NormalKnownVariance{StdDev{2}}, values);
  check_by_enumeration(level, likelihood::Normal{}, values);
  check_by_enumeration(level, likelihood::Normal{}, std::vector{1.0, 2.0, 1e25, 3.0, 2.0, 2.5});
  check_by_enumeration(Ceiling{2, 1}, BelowCeiling{}, values);
  const NormalInverseWishart cloud{Eigen::Vector2d{0, 0}, 1,
                                   InverseWishart{3, Scale{Eigen::Matrix2d::Identity()}}};
  const std::vector<Eigen::Vector2d> points{{0, 1}, {1, 0}, {9, 9}, {8, 9}, {9, 10}};
  check_by_enumeration(cloud, likelihood::MultivariateNormal{}, points);

  ChangePoints rows{cloud, likelihood::MultivariateNormal{}, Hazard{0.2}};
  rows.observe(Eigen::MatrixXd{{0, 1}, {1, 0}, {9, 9}, {8, 9}, {9, 10}});
  CHECK(rows.count() == 5);
  CHECK(rows.segmentation().changes == std::vector<std::int64_t>{2});
}

TEST_CASE("The run length finds a change, and not merely the hazard") {
  ChangePoints detector{level, likelihood::Normal{}, Hazard{0.01}};
  CHECK((detector.run_length().mode() == 0 && detector.log_evidence() == 0));
  CHECK_THAT(detector.predictive().pdf(1), close_to(predictive(level).pdf(1)));
  std::vector<std::int64_t> modes;
  for (int i = 0; i < 160; ++i) {
    detector.observe((i < 80 ? -1 : 4) + 2 * (i % 2));
    modes.push_back(detector.run_length().mode());
  }
  CHECK((modes[79] == 80 && modes[84] == 5 && modes[159] == 80));
  CHECK(detector.run_length().quantile(0.5) == 80);
  CHECK_THAT(detector.predictive().log_pdf(5.5), close_to(detector.log_predictive(5.5)));
}

TEST_CASE("A hazard may be 0 or 1, and a large offset costs no digits") {
  const NormalInverseGamma far{1e9, 1e-3, InverseGamma{1, Scale{1}}};
  const std::vector values{1e9 + 0.1, 1e9 - 0.7, 1e9 + 0.4, 1e9 + 1.3};
  ChangePoints never{far, likelihood::Normal{}, Hazard{0}};
  ChangePoints always{far, likelihood::Normal{}, Hazard{1}};
  never.observe(values);
  always.observe(values);
  CHECK_THAT(never.log_evidence(), close_to(log_evidence(far, values)));
  CHECK_THAT(always.log_evidence(), close_to(log_likelihood(predictive(far), values)));
  CHECK(always.segmentation().changes == std::vector<std::int64_t>{1, 2, 3});
}

TEST_CASE("On a steady stream the cap holds, and the forecast stays close", "[long]") {
  ChangePoints capped{level, likelihood::Normal{}, Hazard{0.01}, {.max_runs = 512}};
  ChangePoints exact{level, likelihood::Normal{}, Hazard{0.01},
                     Pruning{.negligible = 0, .max_runs = 10'000}};
  std::mt19937_64 rng{1};
  for (int i = 0; i < 3000; ++i) {
    const double x = Normal{0, StdDev{1}}.sample(rng);
    capped.observe(x);
    exact.observe(x);
  }
  CHECK(capped.run_length().values().size() == 512);
  CHECK(exact.run_length().values().size() == 3000);
  CHECK((capped.dropped_mass() > 0 && exact.dropped_mass() == 0));
  CHECK_THAT(capped.log_predictive(1), WithinAbs(exact.log_predictive(1), 1e-3));
  CHECK_THAT(capped.prob_change_within(10), WithinAbs(exact.prob_change_within(10), 1e-4));
  CHECK(capped.segmentation().changes == exact.segmentation().changes);
}

TEST_CASE("By default the runs grow past 512 on a ramp, and shrink after it", "[long]") {
  ChangePoints detector{Gamma{1, Rate{1}}, likelihood::Poisson{}, Hazard{0.01}};
  for (int i = 0; i < 700; ++i) {
    detector.observe(300 + i / 10);
  }
  CHECK(detector.run_length().values().size() > 600);
  CHECK((restarted(detector) == detector));
  detector.observe(std::vector(100, 20));
  CHECK(detector.run_length().values().size() <= 512);
}

TEST_CASE("The segmentation of a long stream keeps every change", "[long]") {
  ChangePoints detector{Gamma{1, Rate{0.05}}, likelihood::Poisson{}, Hazard{0.01}};
  std::vector<std::int64_t> changes;
  for (int i = 0; i < 20'000; ++i) {
    detector.observe(i / 100 % 2 == 0 ? 3 : 40);
    if (i > 0 && i % 100 == 0) {
      changes.push_back(i);
    }
  }
  CHECK(detector.segmentation().changes == changes);
}

TEST_CASE("A detector that is often restored makes the same merges, in a save of bounded size",
          "[long]") {
  ChangePoints original{Gamma{1, Rate{1}}, likelihood::Poisson{}, Hazard{0.01}, {.max_runs = 16}};
  auto restored = original;
  std::mt19937_64 rng{1};
  for (int i = 0; i < 2500; ++i) {
    restored = i % 50 == 0 ? restarted(restored) : restored;
    const auto x = Poisson{i < 900 ? 2 : 4}.sample(rng);
    original.observe(x);
    restored.observe(x);
  }
  CHECK((restored == original));
  CHECK(detail::to_bytes(original).size() < 2500);
}

TEST_CASE("A bad observation changes nothing") {
  ChangePoints detector{Gamma{1, Rate{1}}, likelihood::Poisson{}, Hazard{0.1}};
  detector.observe(3);
  const double before = detector.log_evidence();
  CHECK_THROWS_WITH(detector.observe(std::vector{1, 2, -3}), says("observation 2 is -3"));
  CHECK_THROWS_AS(detector.observe(0.5), std::domain_error);
  CHECK((detector.count() == 1 && detector.log_evidence() == before));
  ChangePoints values{level, likelihood::Normal{}, Hazard{0.1}};
  CHECK_THROWS_AS(values.observe(std::vector{1.0, 1e200}), std::domain_error);
  CHECK(values.count() == 0);
  CHECK_THROWS_WITH((ChangePoints{level, likelihood::Normal{}, Hazard{100}}),
                    says("hazard is 100"));
  CHECK_THROWS_WITH(
      (ChangePoints{level, likelihood::Normal{}, Hazard{0.1}, Pruning{.max_runs = 0}}),
      says("max_runs"));
}

TEST_CASE("A detector that has been moved from says so, and a temporary's parts outlive it") {
  ChangePoints first{level, likelihood::Normal{}, Hazard{0.1}};
  first.observe(1.0);
  auto second = std::move(first);
  // NOLINTBEGIN(bugprone-use-after-move)
  CHECK_THROWS_WITH(first.observe(2.0), says("moved from"));
  CHECK_THROWS_WITH(first.segmentation(), says("moved from"));
  CHECK_THROWS_WITH(first.run_length(), says("moved from"));
  CHECK_THROWS_WITH(first.log_predictive(2.0), says("moved from"));
  // NOLINTEND(bugprone-use-after-move)
  first = second;
  first.observe(2.0);
  CHECK(first.count() == 2);
  static_assert(!std::is_reference_v<decltype(std::move(second).prior())>);
  static_assert(!std::is_reference_v<decltype(std::move(second).likelihood())>);
}

TEST_CASE("The coal and Nile series match mpmath at every step", "[data]") {
  ChangePoints coal{Gamma{1, Rate{1}}, likelihood::Poisson{}, Hazard{0.01}};
  check_trace(coal, "coal", [](const auto& posterior) { return posterior.mean(); });
  CHECK(coal.segmentation().changes == std::vector<std::int64_t>{1892 - 1851});
  CHECK_THAT(std::exp(coal.segmentation().log_probability), close_to(0.049870506388204, 1e-11));

  ChangePoints nile{NormalInverseGamma{1000, 0.1, InverseGamma{2, Scale{20'000}}},
                    likelihood::Normal{}, Hazard{0.01}};
  check_trace(nile, "nile", [](const auto& posterior) {
    return mean_outcome(posterior, likelihood::Normal{}).mean();
  });
  CHECK(nile.segmentation().changes == std::vector<std::int64_t>{1899 - 1871});
  CHECK_THAT(std::exp(nile.segmentation().log_probability), close_to(0.61941130440267, 1e-11));
}

TEST_CASE("The values of a sparse categorical distribution must rise") {
  const Categorical halves{std::vector{0.5, 0.5}};
  CHECK(SparseCategorical<>{{0, 3}, halves}.mean() == 1.5);
  CHECK_THROWS_WITH((SparseCategorical<>{{3, 3}, halves}), says("value 1 is 3"));
  CHECK_THROWS_WITH((SparseCategorical<>{{-1, 2}, halves}), says("value 0 is -1"));
}
