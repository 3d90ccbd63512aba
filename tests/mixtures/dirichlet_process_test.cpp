// The sampler beside the exact posterior, from a list of all partitions.

#include "mixtures/survey.hpp"
#include "support/checks.hpp"

using namespace conjugate;

namespace {

struct ExactClustering {
  std::vector<double> counts;  // P(K = k)
  double first_two = 0;        // that rows 0 and 1 are together
};

/// The next list of labels in which each is at most one above all before it.
bool next_partition(std::vector<std::size_t>& labels) {
  for (auto at = labels.end() - 1; at != labels.begin(); *at-- = 0) {
    if (*at <= *std::max_element(labels.begin(), at)) {
      ++*at;
      return true;
    }
  }
  return false;
}

/// The part of a partition's prior that depends on the concentration, averaged over its prior.
double concentration_factor(std::size_t clusters, std::size_t rows,
                            const ClusteringOptions& options) {
  const auto given = [&](double alpha) {
    double product = 1;
    for (std::size_t i = 1; i < rows; ++i) {
      product *= (i < clusters ? alpha + static_cast<double>(i) * options.discount : 1) /
                 (alpha + static_cast<double>(i));
    }
    return product;
  };
  const std::optional<Gamma<>> prior = options.concentration_prior;
  return prior ? integrate_unit([&](double u) { return given(prior->quantile(u)); })
               : given(options.concentration);
}

template <class Prior, class L, class Row>
ExactClustering enumerate(const Prior& prior, const L& likelihood, const std::vector<Row>& rows,
                          const ClusteringOptions& options) {
  std::vector<double> of_subset(std::size_t{1} << rows.size(), 1);
  for (std::size_t subset = 1; subset < of_subset.size(); ++subset) {
    std::vector<Row> members;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if ((subset >> i & 1U) != 0) {
        of_subset[subset] *=
            members.empty() ? 1 : static_cast<double>(members.size()) - options.discount;
        members.push_back(rows[i]);
      }
    }
    of_subset[subset] *= std::exp(log_evidence(prior, likelihood, members));
  }
  std::vector<double> factors{0};
  while (factors.size() <= rows.size()) {
    factors.push_back(concentration_factor(factors.size(), rows.size(), options));
  }
  ExactClustering exact{std::vector<double>(rows.size() + 1)};
  std::vector<std::size_t> labels(rows.size());
  double total = 0;
  for (bool more = true; more; more = next_partition(labels)) {
    std::vector<std::size_t> subsets(std::ranges::max(labels) + 1);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      subsets[labels[i]] |= std::size_t{1} << i;
    }
    double weight = factors[subsets.size()];
    std::ranges::for_each(subsets, [&](std::size_t subset) { weight *= of_subset[subset]; });
    exact.counts[subsets.size()] += weight;
    exact.first_two += labels[0] == labels[1] ? weight : 0;
    total += weight;
  }
  std::ranges::for_each(exact.counts, [&](double& p) { p /= total; });
  exact.first_two /= total;
  return exact;
}

/// Within 4.5 standard errors, which come from the means of 25 batches.
template <class Quantity>
void check_chain_mean(const Partitions& draws, double expected, Quantity quantity) {
  constexpr std::size_t batches = 25;
  const std::size_t each = draws.size() / batches;
  std::vector<double> means(batches);
  for (std::size_t i = 0; i < batches * each; ++i) {
    means[i / each] += static_cast<double>(quantity(i)) / static_cast<double>(each);
  }
  const NormalKernel<> moments = summarize(likelihood::Normal{}, means).kernel();
  const double error = std::sqrt(moments.squares() / (batches * (batches - 1)));
  CHECK(error < 0.02 * (1 + expected));
  CHECK_THAT(moments.mean(), WithinAbs(expected, 4.5 * error + 1e-3));
}

std::vector<ClusteringOptions> each_move(const ClusteringOptions& options) {
  std::vector<ClusteringOptions> both(2, options);
  both[0].split_merges = 0;
  both[1].gibbs_scans = 0;
  return both;
}

template <class Prior, class L, class Row>
void check_sampler(const Prior& prior, const L& likelihood, const std::vector<Row>& rows,
                   const ClusteringOptions& model) {
  const ExactClustering exact = enumerate(prior, likelihood, rows, model);
  for (const ClusteringOptions& options : each_move(model)) {
    CAPTURE(options.discount, options.gibbs_scans, options.concentration_prior.has_value());
    DirichletProcessMixture sampler{prior, likelihood, rows, options};
    std::mt19937_64 rng{5};
    const Partitions draws = sampler.run(rng, {.sweeps = 6000});
    for (std::size_t k = 1; k <= rows.size(); ++k) {
      check_chain_mean(draws, exact.counts[k],
                       [&](std::size_t i) { return draws.cluster_count(i) == k; });
    }
    check_chain_mean(draws, exact.first_two,
                     [&](std::size_t i) { return draws.labels(i)[0] == draws.labels(i)[1]; });
  }
}

NormalInverseGamma<> cluster_prior(double location) {
  return {location, 0.1, InverseGamma{2, Scale{2}}};
}

}  // namespace

TEST_CASE("Each move by itself samples the exact posterior of the partition", "[long]") {
  const std::vector values{-3.0, -1.1, 0.0, 0.4, 2.5, 3.0, 9.0};
  const likelihood::Normal normal{};
  check_sampler(cluster_prior(0), normal, values, {});
  check_sampler(cluster_prior(0), normal, values, {.concentration = -0.2, .discount = 0.4});
  check_sampler(cluster_prior(0), normal, values, {.concentration_prior = Gamma{2, Rate{2}}});
  check_sampler(cluster_prior(12), normal, values,
                {.discount = 0.3, .concentration_prior = Gamma{1, Rate{0.2}}});
  check_sampler(Pareto{1, Scale{0.1}}, likelihood::Uniform{},
                std::vector{0.2, 5.0, 0.3, 40.0, 0.05, 3.0}, {});
  check_sampler(student_prior(), student_columns(), some_students(), {.concentration = 3});
}

TEST_CASE("A sampler finds clear clusters, beside sentinels") {
  std::mt19937_64 rng{2};
  std::vector<double> values;
  for (int i = 0; i < 150; ++i) {
    values.push_back(Normal{30 * (i % 3 - 1), StdDev{1}}.sample(rng));
  }
  values.insert(values.end(), {1e20, -1e40});
  DirichletProcessMixture sampler{NormalInverseGamma{0, 0.001, InverseGamma{2, Scale{2}}},
                                  likelihood::Normal{},
                                  values,
                                  {.concentration = 0.1}};
  auto twin = sampler;
  std::mt19937_64 same = rng;
  const Partitions draws = sampler.run(rng, {.sweeps = 40, .burn_in = 20});
  const std::vector<std::size_t> point = draws.point_partition();
  for (std::size_t i = 0; i < 150; ++i) {
    CHECK(point[i] == i % 3);
  }
  CHECK(draws.prob_together(0, 3) > 0.9);
  CHECK(draws.prob_together(0, 150) == 0);
  CHECK_THAT(sampler.log_predictive(0.5), close_to(sampler.predictive().log_pdf(0.5)));

  CHECK(twin.run(same, {.sweeps = 999, .burn_in = 20}, [](std::int64_t done) { return done < 60; })
            .size() == 40);
  CHECK(twin.labels() == sampler.labels());
}

TEST_CASE("A sampler's predictive and joint density, given its labels") {
  const auto prior = cluster_prior(0);
  const likelihood::Normal normal{};
  const DirichletProcessMixture sampler{
      prior,
      normal,
      std::vector{1.0, 5.0, 2.0},
      {.concentration = 2, .discount = 0.25, .labels = {2, 0, 2}}};
  const auto evidence = [&](const std::vector<double>& x) {
    return std::exp(log_evidence(prior, normal, x));
  };
  CHECK_THAT(std::exp(sampler.log_joint()),
             close_to(2.25 * 0.75 / 12 * evidence({1, 2}) * evidence({5})));
  CHECK_THAT(std::exp(sampler.log_predictive(3)),
             close_to((1.75 * evidence({1, 2, 3}) / evidence({1, 2}) +
                       0.75 * evidence({5, 3}) / evidence({5}) + 2.5 * evidence({3})) /
                      5));
}

TEST_CASE("A sampler refuses bad rows and options") {
  const auto make = [](const std::vector<double>& values, const ClusteringOptions& options) {
    return DirichletProcessMixture{cluster_prior(0), likelihood::Normal{}, values, options};
  };
  CHECK_THROWS_WITH(make({1, not_a_number}, {}), says("observation 1 is nan"));
  CHECK_THROWS_WITH(make({}, {}), says("the number of rows is 0"));
  CHECK_THROWS_WITH(make({1}, {.concentration = 0}), says("concentration is 0"));
  CHECK_THROWS_WITH(make({1}, {.discount = 1}), says("discount is 1"));
  CHECK_THROWS_WITH(make({1, 2}, {.labels = {0, 2}}), says("label 1 is 2"));
  CHECK_THROWS_AS(make({1, 2}, {.labels = {0}}), std::invalid_argument);
  std::mt19937_64 rng{1};
  CHECK(make({1}, {.concentration_prior = Gamma{1e-3, Rate{1}}}).run(rng).cluster_count().pdf(1) ==
        1);
}

TEST_CASE("Ten galaxies and nine students, against their enumerated posteriors", "[data][long]") {
  const std::vector<double> all = column("models/galaxies.csv");
  std::vector<double> galaxies;
  for (std::size_t i = 0; i < all.size(); i += 9) {
    galaxies.push_back(all[i] / 1000);
  }
  std::vector<Student> students;
  for (const auto& [sex, student] : read_survey()) {
    students.push_back(student);
  }
  students = {students.begin() + 9, students.begin() + 18};
  const std::vector<ClusteringOptions> models{
      {}, {.discount = 0.25}, {.concentration_prior = Gamma{2, Rate{2}}}};
  const std::array galaxy_counts{4.84840557795, 6.14302741312, 5.49081570629};
  const std::array densities{0.133722669559, 0.13131784109, 0.130119158403};
  const std::array student_counts{2.11281011228, 2.35786203909, 1.88565626175};
  for (std::size_t m = 0; m < models.size(); ++m) {
    for (const ClusteringOptions& options : each_move(models[m])) {
      CAPTURE(m, options.gibbs_scans);
      std::mt19937_64 rng{6};
      DirichletProcessMixture sampler{cluster_prior(20), likelihood::Normal{}, galaxies, options};
      const Partitions draws = sampler.run(rng, {.sweeps = 6000});
      check_chain_mean(draws, galaxy_counts[m],
                       [&](std::size_t i) { return draws.cluster_count(i); });
      CHECK_THAT(sampler.predictive(draws).pdf(21), close_to(densities[m], 0.03));
      const Partitions others =
          DirichletProcessMixture{student_prior(), student_columns(), students, options}.run(
              rng, {.sweeps = 3000});
      check_chain_mean(others, student_counts[m],
                       [&](std::size_t i) { return others.cluster_count(i); });
    }
  }
}
