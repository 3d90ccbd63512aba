// Hierarchical models, against published values and the brute force of reference/hierarchical.py.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <random>
#include <string>
#include <vector>

#include <conjugate/conjugate.hpp>

#include "support/checks.hpp"
#include "support/data.hpp"

using namespace conjugate;

namespace pooling {
namespace {

/// Rubin's (1981) coaching effects, in other units.
std::vector<Measurement> schools(double unit = 1, double origin = 0) {
  const std::vector<double> effects{28, 8, -3, 7, -1, 1, 18, 12};
  const std::vector<double> errors{15, 10, 16, 11, 9, 11, 10, 18};
  std::vector<Measurement> all;
  all.reserve(effects.size());
  for (std::size_t j = 0; j < effects.size(); ++j) {
    all.emplace_back(origin + unit * effects[j], StdDev{unit * errors[j]});
  }
  return all;
}

std::vector<Trials> trials_in(const std::string& file, std::size_t first) {
  std::vector<Trials> all;
  for (const std::string& line : data_lines("models/" + file)) {
    const std::vector<double> row = numbers(line);
    all.push_back({.successes = row.at(first), .trials = row.at(first + 1)});
  }
  return all;
}

template <class Member>
void check_case(const std::string& name, const Hierarchical<Member>& fit,
                const HyperparameterMarginal<>& spread) {
  const Mixture<Member> group = fit.group(0);
  const Mixture<Member> next = fit.new_group();
  const HyperparameterMarginal<> mean = fit.mean_marginal();
  int rows = 0;
  for (const std::string& line :
       read_lines(CONJUGATE_SOURCE_DIR "/tests/reference/hierarchical.tsv")) {
    const std::vector<std::string> cells = split(line, '\t');
    if (cells.at(0) != name) {
      continue;
    }
    INFO(line);
    ++rows;
    const double x = std::stod(cells.at(2));
    const double expected = std::stod(cells.at(3));
    if (cells[1] == "log_evidence") {
      CHECK_THAT(fit.log_evidence(), WithinAbs(expected, 1e-8));
    } else if (cells[1] == "mean_of_mean") {
      CHECK_THAT(mean.mean(), close_to(expected, 1e-7));
      CHECK_THAT(next.mean(), close_to(expected, 1e-7));
    } else if (cells[1] == "mean_of_log_spread") {
      CHECK_THAT(expectation(spread, [](double s) { return std::log(s); }),
                 WithinAbs(expected, 1e-7));
    } else if (cells[1] == "mean_cdf") {
      CHECK_THAT(mean.cdf(x), WithinAbs(expected, 1e-8));
    } else {
      CHECK_THAT((cells[1] == "new_cdf" ? next : group).cdf(x), WithinAbs(expected, 3e-7));
    }
  }
  CHECK(rows >= 12);
}

void check_case(const std::string& name, const Hierarchical<Normal<>>& fit) {
  check_case(name, fit, fit.stddev_marginal());
}

void check_case(const std::string& name, const Hierarchical<Beta<>>& fit) {
  check_case(name, fit, fit.concentration_marginal());
}

void check_case(const std::string& name, const Hierarchical<Gamma<>>& fit) {
  check_case(name, fit, fit.shape_marginal());
}

/// The mean, the standard deviation, the 95% interval and P(> 0).
template <class D>
void check_summary(const D& d, const std::vector<double>& expected) {
  const auto [lower, upper] = credible_interval(d, 0.95);
  const std::vector<double> found{d.mean(), d.stddev(), lower, upper, d.sf(0)};
  for (std::size_t i = 0; i < found.size(); ++i) {
    CHECK_THAT(found[i], close_to(expected[i], 1e-9));
  }
}

}  // namespace
}  // namespace pooling

TEST_CASE("The eight schools match a quadrature in 22 digits") {
  using pooling::check_summary;
  const auto fit =
      hierarchical<Normal>(pooling::schools(), Normal{0, StdDev{5}}, HalfStudentT{1, Scale{5}});
  CHECK_THAT(fit.log_evidence(), close_to(-31.3113473523, 1e-10));
  check_summary(fit.mean_marginal(),
                {4.39682071383, 3.31770446314, -2.16839593829, 10.8523108326, 0.907592139035});
  check_summary(fit.group(0),
                {6.21188420406, 5.59312619533, -3.10507072795, 19.6005346909, 0.904845645769});
  check_summary(fit.new_group(),
                {4.39682071383, 5.8582232671, -7.69519116006, 15.7808309236, 0.828316252177});
  CHECK_THAT(fit.stddev_marginal().stddev(), close_to(3.21995841466, 1e-9));
  CHECK_THAT(fit.stddev_marginal().quantile(0.975), close_to(11.9319582976, 1e-9));
  CHECK(hdi(fit.stddev_marginal(), 0.95).lower < 1e-6);

  const auto flat = hierarchical<Normal>(pooling::schools(), Flat{}, Flat{});
  check_summary(flat.mean_marginal(),
                {7.93237501824, 5.17839477972, -2.09022038217, 18.2181430727, 0.944444144625});
  check_summary(flat.group(0),
                {11.4002608704, 8.3414162375, -2.10501640049, 31.623421906, 0.95052786825});
  check_summary(flat.new_group(),
                {7.93237501824, 10.0984919859, -12.4128342104, 28.8603321079, 0.853100573157});
  CHECK_THAT(flat.stddev_marginal().mean(), close_to(6.57548334672, 1e-9));
  CHECK_THAT(flat.prob_greater(0, 2), close_to(0.680534815409, 1e-9));
  CHECK_THAT(flat.difference(0, 2).sf(0), close_to(0.680534815409, 1e-9));
  CHECK_THROWS_WITH(flat.log_evidence(), says("improper"));
}

TEST_CASE("The rat tumours match a quadrature", "[data]") {
  const auto rats = hierarchical<Beta>(pooling::trials_in("rat_tumours.csv", 0), Beta{1, 1},
                                       LogNormal{2, StdDev{2}});
  CHECK_THAT(rats.log_evidence(), close_to(-161.8592096, 1e-9));
  CHECK_THAT(rats.mean_marginal().mean(), close_to(0.14406754384, 1e-9));
  CHECK_THAT(expectation(rats.concentration_marginal(), [](double s) { return std::log(s); }),
             close_to(2.790505514, 1e-9));
  CHECK_THAT(rats.group(0).stddev(), close_to(0.041656196762, 1e-8));
  CHECK_THAT(rats.group(70).mean(), close_to(0.20955543602, 1e-8));
  CHECK_THAT(rats.new_group().stddev(), close_to(0.087587949054, 1e-8));
  CHECK_THAT(rats.new_group().cdf(0.1), WithinAbs(0.355488, 5e-7));

  const auto vague =
      hierarchical<Beta>(pooling::trials_in("rat_tumours.csv", 0), Flat{}, PowerLaw{-1.5});
  CHECK_THAT(vague.mean_marginal().mean(), close_to(0.14429730547, 1e-9));
  CHECK_THAT(expectation(vague.concentration_marginal(), [](double s) { return std::log(s); }),
             close_to(2.7555961332, 1e-9));
  CHECK_THAT(vague.group(0).stddev(), close_to(0.041604944568, 1e-9));
  CHECK_THAT(vague.group(70).mean(), close_to(0.21085683976, 1e-9));
  CHECK_THAT(vague.new_group().stddev(), close_to(0.089101562379, 1e-9));
  CHECK_THAT(vague.new_group().cdf(0.1), WithinAbs(0.35925, 5e-7));
}

TEST_CASE("Normal populations match brute force under awkward hyperpriors") {
  using pooling::check_case;
  const std::vector<Measurement> data = pooling::schools();
  const HalfStudentT cauchy{1, Scale{5}};
  const Mixture two{std::vector{Normal{-2, StdDev{1}}, Normal{16, StdDev{1}}}};
  check_case("cauchy", hierarchical<Normal>(data, StudentT{1, 0, Scale{5}}, cauchy));
  check_case("bounded", hierarchical<Normal>(data, Truncated{Flat{}, 0, 6}, Uniform{0, 2}));
  check_case("kinked", hierarchical<Normal>(data, Laplace{0, Scale{3}}, HalfNormal{StdDev{0.05}}));
  check_case("bimodal", hierarchical<Normal>(data, two, cauchy));
  check_case("conflict", hierarchical<Normal>(data, Normal{60, StdDev{5}}, HalfNormal{StdDev{3}}));
}

TEST_CASE("Beta and Gamma populations match brute force") {
  using pooling::check_case;
  const LogNormal size{5, StdDev{2}};
  check_case("alike",
             hierarchical<Beta>(std::vector<Trials>{{20, 100}, {22, 100}, {9, 50}}, Flat{}, size));
  check_case("zeros",
             hierarchical<Beta>(std::vector<Trials>{{0, 10}, {0, 20}, {0, 50}}, Flat{}, size));
  check_case("one", hierarchical<Beta>(std::vector<Trials>{{3, 10}}, Uniform{0.2, 0.4}, size));
  const LogNormal mean{0, StdDev{2}};
  check_case("pumps",
             hierarchical<Gamma>(std::vector<Events>{{5, 94.3}, {1, 15.7}, {19, 31.4}, {22, 10.5}},
                                 mean, LogNormal{1, StdDev{2}}));
  check_case("quiet", hierarchical<Gamma>(std::vector<Events>{{0, 1}, {0, 5}, {1, 2}}, mean,
                                          LogNormal{3, StdDev{2}}));
}

TEST_CASE("Updating a new group is the same as fitting one more") {
  const std::vector<std::vector<double>> three{{1, 2, 4}, {20, 35}, {0.5, 0.25}};
  const likelihood::Exponential lifetimes{};
  const LogNormal vague{0, StdDev{1.5}};
  std::vector summaries{summarize(lifetimes, three[0]), summarize(lifetimes, three[1]),
                        summarize(lifetimes)};
  const auto before = hierarchical<Gamma>(summaries, vague, vague);
  const auto after = hierarchical<Gamma>(lifetimes, three, vague, vague);
  CHECK(before.group(2).mean() == before.new_group().mean());
  CHECK_THAT(update(before.new_group(), lifetimes, three[2]).quantile(0.9),
             close_to(after.group(2).quantile(0.9), 1e-6));
  CHECK_THAT(before.log_evidence() + log_evidence(before.new_group(), lifetimes, three[2]),
             WithinAbs(after.log_evidence(), 1e-6));
}

TEST_CASE("The default hyperpriors have no units") {
  const double plain = hierarchical<Normal>(pooling::schools()).group(0).quantile(0.9);
  CHECK_THAT(hierarchical<Normal>(pooling::schools(1e-90)).group(0).quantile(0.9),
             close_to(1e-90 * plain, 1e-9));
  CHECK_THAT(hierarchical<Normal>(pooling::schools(1, 1e9)).group(0).quantile(0.9),
             WithinAbs(1e9 + plain, 1e-6));
  const auto rate = [](double unit) {
    return hierarchical<Gamma>(
               std::vector<Events>{{5, 94 * unit}, {19, 31 * unit}, {22, 10 * unit}})
        .group(0)
        .mean();
  };
  CHECK_THAT(rate(1e20), close_to(1e-20 * rate(1), 1e-8));
}

TEST_CASE("One vast group does not set the default hyperpriors") {
  // It counts as a group of the median size, so the pooled rate is (2 + 2 + ½)/(3 + 4 + 4).
  const std::vector<Events> events{{2, 3}, {2, 1e30}, {2, 4}};
  const double rate = hierarchical<Gamma>(events).group(0).mean();
  const auto stated = hierarchical<Gamma>(events, LogNormal{std::log(4.5 / 11), StdDev{2.5}},
                                          LogNormal{std::log(4.0), StdDev{2}});
  CHECK_THAT(rate, close_to(stated.group(0).mean(), 1e-6));
  CHECK_THAT(rate, WithinAbs(2.0 / 3, 0.05));
  const auto shares = hierarchical<Beta>(std::vector<Trials>{{5, 10}, {1, 1e12}, {4, 10}});
  CHECK_THAT(shares.group(0).mean(), WithinAbs(0.5, 0.05));
}

TEST_CASE("A new group's variance is infinite where that of the population is") {
  // Under flat priors and with J groups, the density of τ falls as τ^(1 − J).
  std::vector<Measurement> groups{{1, StdDev{1}}, {2, StdDev{1}}, {3, StdDev{1}}, {4, StdDev{1}}};
  const auto four = hierarchical<Normal>(groups, Flat{}, Flat{});
  const Mixture next = four.new_group();
  CHECK(next.variance() > std::numeric_limits<double>::max());
  CHECK_THAT(next.mean(), close_to(2.5, 1e-9));
  CHECK(four.group(0).variance() < 1);
  CHECK(robustify(next, Normal{0, StdDev{9}}, 0.5).variance() == inf);
  CHECK_THROWS_WITH(next.map([](const Normal<>& d) { return d; }).variance(), says("heavy"));

  // A fifth group makes it finite. With equal errors, Var = E[τ² + (τ² + 1)/5], by mpmath.
  groups.emplace_back(5, StdDev{1});
  const auto five = hierarchical<Normal>(groups, Flat{}, Flat{});
  CHECK_THAT(five.new_group().variance(), close_to(9.2126246142, 1e-7));
  CHECK_THAT(update(next, groups[4]).variance(), close_to(five.group(4).variance(), 1e-7));
}

TEST_CASE("A moment that rests on a far tail is infinite, or is refused") {
  // With three groups and flat priors, the density of τ falls as τ⁻², so E τ is infinite.
  const likelihood::NormalKnownVariance unit{Variance{1}};
  const std::vector<std::vector<double>> normals{{}, {1}, {2}, {4}};
  const auto three = hierarchical<Normal>(unit, normals, Flat{}, Flat{});
  CHECK_THROWS_WITH(three.new_group().mean(), says("infinite or undefined"));
  CHECK_THROWS_WITH(three.difference(1, 0).mean(), says("heavy"));
  CHECK(three.difference(1, 0).variance() == inf);
  CHECK(three.difference(1, 2).variance() < 2);
  CHECK_THROWS_WITH(expected_loss(three.new_group(), Normal{0, Variance{1}}), says("heavy"));
  CHECK_THROWS_WITH(expectation(three.new_group(), [](double x) { return x; }), says("heavy"));
}

TEST_CASE("A Gamma's mean keeps the tail of its prior") {
  // A small shape allows any mean, however unlikely that shape is.
  std::vector<std::vector<int>> counts(13, {50});
  counts[0].clear();
  const auto rates = hierarchical<Gamma>(likelihood::Poisson{}, counts, Lomax{1.5, Scale{50}},
                                         LogNormal{3, StdDev{0.3}});
  CHECK_THAT(rates.new_group().mean(), WithinAbs(50, 1));
  CHECK(rates.new_group().variance() == inf);
  CHECK(rates.mean_marginal().variance() == inf);
  CHECK(rates.difference(0, 1).variance() == inf);
  CHECK(update(rates.new_group(), likelihood::Poisson{}, 50).variance() < 50);
}

TEST_CASE("A predicted lifetime has the moments that the least shape allows", "[long]") {
  // The shapes of the quadrature are all above 2, but the hyperprior allows any.
  const likelihood::Exponential lives;
  const auto fit = hierarchical<Gamma>(std::vector<Events>{{1, 0.5}, {3, 7}, {2, 5}},
                                       LogNormal{0, StdDev{1}}, LogNormal{3, StdDev{0.2}});
  const Mixture next = fit.new_group();
  CHECK(predictive(next, lives).mean() == inf);
  CHECK(mean_outcome(robustify(next, Gamma{5, Rate{5}}, 0.2), lives).mean() == inf);
  CHECK(expected_loss(1.0, predictive(next, lives)) == inf);
  CHECK_THROWS_WITH(expectation(next, [](double x) { return 1 / x; }), says("heavy"));
  CHECK(predictive(update(next, Events{1, 0.5}), lives).variance() == inf);
  const auto inverse = [](double x) { return 1 / x; };
  CHECK_THROWS_WITH(detail::defined_expectation(Truncated{next, 0, 2}, inverse), says("heavy"));

  // One failure gives a mean, but no variance. It is from the trapezoid rule in Python.
  CHECK_THAT(predictive(fit.group(0), lives).mean(), close_to(2.106315956, 1e-6));
  CHECK(predictive(fit.group(0), lives).variance() == inf);

  // With no event, the posterior of the mean m is positive at 0, so E[1/m] is infinite.
  const auto none =
      hierarchical<Gamma>(std::vector<Events>{{0, 7}}, Exponential{Rate{1}}, Uniform{5, 6});
  CHECK_THROWS_WITH(predictive(none.group(0), lives).mean(), says("heavy"));
  CHECK_THROWS_WITH(expectation(none.mean_marginal(), [](double x) { return 1 / x; }),
                    says("heavy"));

  const auto rates =
      hierarchical<Beta>(std::vector<Trials>{{30, 90}}, Beta{50, 100}, Uniform{80, 90});
  CHECK(predictive(rates.new_group(), likelihood::Geometric{}).mean() == inf);
}

TEST_CASE("A new group takes surprising data as a fit with that group does", "[long]") {
  std::vector<Trials> shops{{30, 1000}, {45, 1200}, {22, 900},  {51, 1500},
                            {12, 300},  {70, 2000}, {28, 1100}, {40, 1000}};
  const Mixture next = hierarchical<Beta>(shops, Beta{1, 1}, LogNormal{4, StdDev{2}}).new_group();
  // By the trapezoid rule over the two hyperparameters, in NumPy.
  CHECK_THAT(update(next, Trials{0, 1000}).mean(), close_to(0.001824188, 1e-6));
  CHECK_THAT(update(next, Trials{500, 1000}).mean(), close_to(0.4969737, 1e-6));
  CHECK_THAT(log_evidence(next, Trials{1000, 1000}), WithinAbs(-25.079, 1e-3));
  CHECK_THAT(update(robustify(next, Beta{1, 1}, 0.1), Trials{0, 5000}).mean(),
             close_to(0.000200335, 5e-6));
  CHECK_THROWS_WITH(effective_sample_size(next), says("fit_mixture"));
}

TEST_CASE("Many components give what the few that they repeat do") {
  const Mixture few{std::vector{Beta{30, 70}, Beta{9, 15}}, {0.7, 0.3}};
  const Mixture other{std::vector{Beta{25, 70}, Beta{12, 30}}, {0.4, 0.6}};
  const auto repeated = [](const Mixture<Beta<>>& mixture) {
    std::vector<Beta<>> components;
    std::vector<double> weights;
    for (std::size_t k = 0; k < 80; ++k) {
      components.push_back(mixture.components()[k % 2]);
      weights.push_back(mixture.weights()[k % 2]);
    }
    return Mixture{components, weights};
  };
  CHECK_THAT(prob_greater(repeated(few), repeated(other)),
             close_to(prob_greater(few, other), 1e-10));
  CHECK_THAT(expected_loss(repeated(few), repeated(other)),
             close_to(expected_loss(few, other), 1e-10));
  CHECK_THAT(effective_sample_size(repeated(few)), close_to(effective_sample_size(few), 1e-7));
}

TEST_CASE("A normal fit refuses what its quadrature cannot tell") {
  std::vector<Measurement> effects;
  effects.reserve(200);
  for (int i = 0; i < 200; ++i) {
    effects.emplace_back(i % 5, StdDev{1});
  }
  const auto fit = hierarchical<Normal>(effects);
  const Mixture next = fit.new_group();
  // The density of τ is positive at 0, and falls as a power.
  CHECK_THROWS_WITH(expectation(fit.stddev_marginal(), [](double x) { return 1 / x; }),
                    says("heavy"));
  CHECK_THROWS_WITH(expectation(fit.stddev_marginal(), [](double x) { return std::exp(x); }),
                    says("heavy"));
  CHECK_THAT(expectation(fit.stddev_marginal(), [](double x) { return x; }),
             close_to(fit.stddev_marginal().mean(), 1e-7));
  CHECK(predictive(next, likelihood::LogNormalKnownVariance{Variance{1}}).mean() == inf);
  CHECK_THROWS_WITH(update(next, Measurement{40, StdDev{1}}), says("too far in the tails"));

  CHECK_THROWS_WITH(prob_greater(fit.group(0), fit.group(1)), says("dependent"));
  CHECK_THROWS_WITH(expected_loss(fit.group(0), next), says("dependent"));
  CHECK_THROWS_WITH(difference(fit.group(0), fit.group(5)), says("dependent"));
  CHECK_THAT(prob_greater(next, next), close_to(0.5, 1e-9));
}

TEST_CASE("A group's entropy counts the tiny shapes in the far tail") {
  // By the trapezoid rule over the two hyperparameters and the logit, in NumPy.
  const auto one =
      hierarchical<Beta>(std::vector<Trials>{{1, 10}}, Flat{}, LogNormal{2, StdDev{1}});
  CHECK_THAT(one.new_group().entropy(), WithinAbs(-0.669956358, 2e-8));

  // With no success and a uniform prior on the mean, E[1/α] is infinite, and so the entropy is −∞.
  const auto none = hierarchical<Beta>(std::vector<Trials>{{0, 10}}, Flat{}, Uniform{2, 2.1});
  CHECK_THROWS_WITH(none.group(0).entropy(), says("heavy"));
}

TEST_CASE("A PowerLaw on the spread is the limit of proper priors") {
  const std::vector<Trials> shops{{2, 100}, {50, 100}, {30, 100}, {90, 100}, {10, 100}, {70, 100}};
  const auto improper = hierarchical<Beta>(shops, Flat{}, PowerLaw{-1.5});
  const auto proper = hierarchical<Beta>(shops, Flat{}, Pareto{0.5, Scale{1e-3}});
  CHECK_THAT(improper.group(0).mean(), close_to(proper.group(0).mean(), 1e-8));
  CHECK_THROWS_WITH(improper.log_evidence(), says("improper"));
  // No data rules out equal groups, so the posterior keeps the tail of the prior.
  CHECK(improper.concentration_marginal().mean() == inf);
  CHECK(proper.concentration_marginal().mean() == inf);

  CHECK_THROWS_WITH(hierarchical<Beta>(shops, Flat{}, PowerLaw{-1}), says("is below -1"));
  CHECK_THROWS_WITH(hierarchical<Beta>(std::vector<Trials>{{0, 5}, {4, 4}}, Flat{}, PowerLaw{-1.5}),
                    says("both successes and failures reaches 1, and it is 0"));
  CHECK_THROWS_WITH(hierarchical<Normal>(pooling::schools(), Flat{}, PowerLaw{-1}),
                    says("is above -1"));
  CHECK_THROWS_WITH(hierarchical<Normal>(pooling::schools(), Flat{}, PowerLaw{6}),
                    says("reaches 9"));
}

TEST_CASE("A paired difference has its closed forms, far into the tails") {
  // The difference of two exponentials has the tails (b/(a + b)) e^(−az) and (a/(a + b)) e^(bz).
  const auto waits = [](double first, double second) {
    return Mixture{std::vector{Gamma{1, Rate{first}}, Gamma{1, Rate{second}}}, {0.75, 0.25}};
  };
  const PairedDifference gap{waits(1, 20), waits(3, 5)};
  for (const double z : {0.0, 1e-9, 0.7, 40.0, 300.0}) {
    const std::array above{0.75 * 0.75 * std::exp(-z), 0.25 * 0.2 * std::exp(-20 * z)};
    CHECK_THAT(gap.sf(z), close_to(above[0] + above[1], 1e-9));
    CHECK_THAT(gap.pdf(z), close_to(above[0] + 20 * above[1], 1e-8));
    CHECK_THAT(gap.upper_quantile(above[0] + above[1]), WithinAbs(z, 1e-8));
  }
  CHECK_THAT(expected_loss(gap, 0.0), close_to(0.75 * 0.25 / 3 + 0.25 * 0.8 / 5, 1e-9));
  CHECK_THAT(gap.cdf(-2), close_to(0.75 * 0.25 * std::exp(-6) + 0.25 * 0.8 * std::exp(-10), 1e-9));

  const auto pair = [](const Beta<>& x, const Beta<>& y) {
    return PairedDifference{Mixture{std::vector{x}}, Mixture{std::vector{y}}};
  };
  const PairedDifference triangle = pair({1, 1}, {1, 1});
  CHECK_THAT(triangle.quantile(0.02), close_to(-0.8, 1e-9));
  CHECK_THAT(triangle.sf(1 - 1e-6), close_to(0.5e-12, 1e-8));
  CHECK_THAT(triangle.pdf(0), close_to(1, 1e-9));
  // Beta(a, 1) exceeds Beta(c, 1) with the chance a/(a + c), even if both underflow.
  CHECK_THAT(pair({1e-4, 1}, {3e-4, 1}).sf(0), close_to(0.25, 1e-9));
  CHECK_THAT(pair({1, 1e-4}, {1, 3e-4}).sf(0), close_to(0.75, 1e-9));
  // Against a uniform, P(X − U > z) = E X − z while X − z stays within it.
  CHECK_THAT(pair({6e9, 4e9}, {1, 1}).sf(0.25), close_to(0.35, 1e-9));
  CHECK_THROWS_WITH((PairedDifference{waits(1, 2), Mixture{std::vector{Gamma{1, Rate{1}}}}}),
                    says("same weights"));
}

TEST_CASE("The quantiles of a difference invert its cdf when all counts are 0", "[long]") {
  const auto gap =
      hierarchical<Gamma>(std::vector<Events>{{0, 1}, {0, 5}, {0, 2}}).difference(0, 1);
  CHECK_THAT(gap.cdf(gap.quantile(0.025)), close_to(0.025, 1e-8));
}

TEST_CASE("A large mixture's entropy is that of its parts") {
  for (const Beta<>& d : {Beta{0.001, 3}, Beta{4e8, 2e6}}) {
    CHECK_THAT(Mixture{std::vector(17, d)}.entropy(), WithinAbs(d.entropy(), 1e-8));
  }
  // Two that do not overlap add the entropy of their weights.
  const Gamma low{0.5, Rate{1}};
  const Gamma high{400, Rate{2}};
  std::vector parts(20, low);
  parts.resize(40, high);
  CHECK_THAT(Mixture{parts}.entropy(),
             WithinAbs((low.entropy() + high.entropy()) / 2 + std::log(2), 1e-8));
}

TEST_CASE("Joint draws agree with the marginals and the comparisons") {
  const auto fit = hierarchical<Beta>(std::vector<Trials>{{2, 30}, {9, 40}, {30, 90}}, Flat{},
                                      LogNormal{2, StdDev{1}});
  constexpr int count = 4000;
  std::mt19937_64 rng{3};
  std::vector<double> means;
  std::vector<double> sizes;
  double wins = 0;
  double ahead = 0;
  for (int i = 0; i < count; ++i) {
    const Beta population = fit.sample_population(rng);
    means.push_back(population.mean());
    sizes.push_back(population.alpha() + population.beta());
    const std::vector<double> rates = fit.sample(rng);
    wins += rates[2] > std::max(rates[0], rates[1]) ? 1 : 0;
    ahead += rates[1] - rates[0] > 0.1 ? 1 : 0;
  }
  CHECK(kolmogorov(fit.mean_marginal(), means) < kolmogorov_bound);
  CHECK(kolmogorov(fit.concentration_marginal(), sizes) < kolmogorov_bound);
  CHECK_THAT(fit.prob_best()[2], WithinAbs(wins / count, 0.02));
  CHECK_THAT(fit.difference(1, 0).sf(0.1), WithinAbs(ahead / count, 0.03));
}

TEST_CASE("A hierarchical model takes very many groups, and groups that are far apart", "[long]") {
  // With J equal estimates of unit variance and a flat μ, p(τ) ∝ (1 + τ²)^−(J − 1)/2: a half t.
  constexpr double count = 20'000;
  const auto equal =
      hierarchical<Normal>(std::vector(20'000, Measurement{7.0, StdDev{1}}), Flat{}, Flat{});
  CHECK_THAT(
      equal.stddev_marginal().quantile(0.9),
      close_to(HalfStudentT{count - 2, Scale{1 / std::sqrt(count - 2)}}.quantile(0.9), 1e-8));

  const auto apart = hierarchical<Normal>(
      std::vector<Measurement>{{0.0, StdDev{1e-3}}, {1e12, StdDev{1e-3}}, {1e-3, StdDev{1e-3}}});
  CHECK_THAT(apart.group(0).stddev(), close_to(1e-3, 1e-9));
  CHECK_THAT(apart.prob_greater(0, 2), close_to(std::erfc(0.5) / 2, 1e-9));
}

TEST_CASE("The evidence of large counts is that of the groups, whichever sums are used", "[long]") {
  for (const double size : {1e2, 1e5, 1e11}) {
    std::mt19937_64 rng{5};
    std::vector<Trials> groups;
    for (int j = 0; j < 100; ++j) {
      const auto trials = static_cast<std::int64_t>(size * (1 + j / 50.0));
      groups.push_back({BetaBinomial{trials, 0.2 * size, 0.8 * size}.sample(rng), trials});
    }
    // The concentration is nearly fixed, and the midpoint rule averages over the mean.
    const Uniform mean{0.2 - 0.6 / std::sqrt(size), 0.2 + 0.6 / std::sqrt(size)};
    std::vector<double> logs(40);
    for (std::size_t i = 0; i < logs.size(); ++i) {
      const double m = mean.quantile((static_cast<double>(i) + 0.5) / 40);
      for (const Trials group : groups) {
        logs[i] += log_evidence(Beta{m * size, (1 - m) * size}, group);
      }
    }
    double sum = 0;
    for (const double log : logs) {
      sum += std::exp(log - logs[20]) / 40;
    }
    CAPTURE(size);
    const auto fit =
        hierarchical<Beta>(groups, mean, Uniform{size * (1 - 1e-5), size * (1 + 1e-5)});
    CHECK_THAT(fit.log_evidence(), WithinAbs(logs[20] + std::log(sum), 1e-7));
  }
}

TEST_CASE("A hierarchical model says what it lacks") {
  const std::vector<Measurement> all = pooling::schools();
  const std::vector<Measurement> two(all.begin(), all.begin() + 2);
  const std::vector<Trials> shops{{0, 10}, {0, 12}};
  const LogNormal vague{0, StdDev{2}};
  CHECK_THROWS_WITH(hierarchical<Normal>(two, Flat{}, Flat{}), says("groups with data reaches 3"));
  CHECK_THROWS_WITH(hierarchical<Normal>(std::vector<Measurement>{}),
                    says("a group with some data"));
  CHECK_THROWS_WITH(hierarchical<Beta>(shops, Flat{}, Flat{}), says("improper with any data"));
  CHECK_THROWS_WITH(hierarchical<Beta>(shops, vague, vague), says("must stay from 0 to 1"));
  CHECK_THROWS_WITH(hierarchical<Beta>(shops, Flat{}, LogNormal{0, StdDev{200}}),
                    says("limits of double"));
  CHECK_THROWS_WITH(hierarchical<Beta>(std::vector<Trials>{{1, 2}, {3, 2}}), says("group 1"));
  CHECK_THROWS_WITH(hierarchical<Gamma>(std::vector<Events>{{1, 2}}, Flat{}, vague),
                    says("improper"));

  const auto three =
      hierarchical<Normal>(std::vector(all.begin(), all.begin() + 3), Flat{}, Flat{});
  CHECK(three.stddev_marginal().mean() == inf);
  CHECK_THROWS_WITH(three.mean_marginal().mean(), says("undefined"));
  CHECK_THROWS_WITH(three.group(3), says("from 0 to 2"));
  CHECK_THROWS_WITH(three.group(-1), says("is -1"));
  CHECK_THROWS_WITH(three.prob_greater(1, 1), says("must differ"));
}

TEST_CASE("A large mixture's quantile inverts its cdf") {
  std::vector<Normal<>> parts;
  parts.reserve(200);
  for (int k = 0; k < 200; ++k) {
    parts.emplace_back(k < 100 ? k / 100.0 : 1000 + k, StdDev{k % 7 + 0.5});
  }
  const Mixture many{parts};
  for (const double p : {1e-40, 0.01, 0.3, 0.499, 0.501}) {
    CHECK_THAT(many.cdf(many.quantile(p)), close_to(p, 1e-11));
    CHECK_THAT(many.sf(many.upper_quantile(p)), close_to(p, 1e-11));
  }
}

TEST_CASE("A large mixture with poles has a shortest interval") {
  const auto mixed = [](double first_shape, double growth) {
    std::vector<Beta<>> parts{Beta{0.002, 0.5}};
    parts.reserve(150);
    for (int k = 1; k < 150; ++k) {
      parts.emplace_back(first_shape + growth * k, 80);
    }
    return Mixture{parts};
  };
  const Mixture peaked = mixed(20, 0.1);
  const auto [lower, upper] = hdi(peaked, 0.9);
  CHECK_THAT(peaked.cdf(upper) - peaked.cdf(lower), close_to(0.9, 1e-8));
  CHECK_THAT(peaked.pdf(lower), close_to(peaked.pdf(upper), 1e-6));
  const Mixture falling = mixed(0, 0.006);
  CHECK(hdi(falling, 0.9).lower == 0);
  CHECK_THAT(hdi(falling, 0.9).upper, close_to(falling.quantile(0.9), 1e-7));
  CHECK(falling.mode() == 0);
}

TEST_CASE("fit_mixture recovers a mixture, from itself or from draws") {
  const Mixture betas{std::vector{Beta{20, 60}, Beta{2, 3}}, {0.7, 0.3}};
  const Mixture found = fit_mixture<Beta>(betas, 2);
  CHECK_THAT(found.weights()[0], close_to(0.7, 1e-4));
  CHECK_THAT(found.components()[0].alpha(), close_to(20, 1e-3));
  CHECK_THAT(found.components()[1].beta(), close_to(3, 1e-3));
  CHECK_THAT(fit_mixture<Beta>(betas, 4).cdf(0.3), WithinAbs(betas.cdf(0.3), 1e-4));

  const Mixture normals{std::vector{Normal{1e6, StdDev{1}}, Normal{1e6 + 3, StdDev{2}},
                                    Normal{1e6 + 500, StdDev{0.1}}},
                        {0.5, 0.4, 0.1}};
  CHECK_THAT(fit_mixture<Normal>(normals, 3).components()[2].stddev(), close_to(0.1, 1e-3));

  const Mixture gammas{std::vector{Gamma{30, Rate{10}}, Gamma{2, Rate{0.1}}}, {0.6, 0.4}};
  std::mt19937_64 rng{1};
  const Mixture sampled = fit_mixture<Gamma>(repeat(20'000, [&] { return gammas.sample(rng); }), 2);
  CHECK_THAT(sampled.weights()[0], WithinAbs(0.6, 0.015));
  CHECK_THAT(sampled.components()[0].shape(), close_to(30, 0.06));

  const std::vector<double> tied{1, 1, 1, 2, 2, 6};
  CHECK_THAT(fit_mixture<Normal>(tied, 1).variance(), close_to(47.0 / 6 - 169.0 / 36, 1e-6));
  CHECK(fit_mixture<Normal>(tied, 3).pdf(1) < 1);
  CHECK_THROWS_WITH(fit_mixture<Beta>(tied, 2), says("draw"));
  CHECK_THROWS_WITH(fit_mixture<Normal>(std::vector<double>{1, 1}, 1), says("two different"));
  CHECK_THROWS_WITH(fit_mixture<Beta>(gammas, 2), says("support"));
  CHECK_THROWS_WITH(fit_mixture<Beta>(betas, 0), says("from 1 to 20"));
}

TEST_CASE("fit_mixture gives separate clusters their own moments") {
  std::vector<double> draws{0.1, 0.5, -0.3, 0.2, 5.2, 4.9, 5.5, 5.1, 5.3};
  for (const int count : {2, 3}) {
    const Mixture fit = fit_mixture<Normal>(draws, count);
    CHECK_THAT(fit.components()[0].mean(), close_to(5.2, 1e-6));
    CHECK_THAT(fit.components()[0].variance(), close_to(0.2 / 5, 1e-6));
    CHECK_THAT(fit.components()[1].mean(), close_to(0.125, 1e-6));
    CHECK_THAT(fit.components()[1].variance(), close_to(0.3275 / 4, 1e-6));
    draws.push_back(1e30);
  }
  const Mixture two_values = fit_mixture<Normal>(std::vector<double>{1, 1, 2, 2}, 3);
  CHECK_THAT(two_values.variance(), close_to(0.25, 1e-6));
  CHECK_THAT(two_values.cdf(1.5), close_to(0.5, 1e-6));
}

TEST_CASE("fit_mixture finds a light, narrow peak on the slope of a wide one") {
  const Mixture target{std::vector{Gamma{7.2, Rate{3.8}}, Gamma{307, Rate{117}}}, {0.968, 0.032}};
  const Mixture fit = fit_mixture<Gamma>(target, 2);
  CHECK_THAT(fit.weights()[1], close_to(0.032, 0.02));
  CHECK_THAT(fit.components()[1].mean(), close_to(307.0 / 117, 1e-3));
}

TEST_CASE("The prior from eight placebo arms matches a quadrature", "[data]") {
  const auto analysis = meta_analysis(pooling::trials_in("spondylitis.csv", 1),
                                      Normal{0, StdDev{2}}, HalfNormal{StdDev{1}});
  CHECK_THAT(analysis.log_evidence(), WithinAbs(-26.64860514, 1e-6));
  CHECK_THAT(analysis.stddev_marginal().quantile(0.5), close_to(0.3528576095, 1e-6));
  CHECK_THAT(analysis.mean_marginal().stddev(), close_to(0.1893413763, 1e-6));
  const Mixture prior = analysis.prior();
  CHECK(prior.components().size() <= 6);
  CHECK_THAT(prior.mean(), close_to(0.2582775429, 1e-3));
  CHECK_THAT(prior.stddev(), close_to(0.08741418099, 1e-3));
  CHECK_THAT(prior.quantile(0.025), close_to(0.1108511027, 1e-3));
  CHECK_THAT(prior.quantile(0.975), close_to(0.4714359275, 1e-3));
  CHECK_THAT(log_evidence(prior, Trials{1, 6}), WithinAbs(std::log(0.3310803706), 1e-3));
  CHECK_THAT(update(prior, Trials{1, 6}).stddev(), close_to(0.06832117138, 1e-3));
}

TEST_CASE("With one arm, a meta-analysis is a single integral", "[long]") {
  // With τ nearly fixed, the arm's logit is Normal(0, 4 + τ²), and μ given it is normal too.
  for (const double tau : {0.5, 3.0}) {
    const Normal logit{0, Variance{4 + tau * tau}};
    const double share = 4 / logit.variance();
    const auto chance = [](double x) { return std::pow(1 + std::exp(x), -15); };
    const double evidence = expectation(logit, chance);
    const double centre =
        share * expectation(logit, [&](double x) { return x * chance(x); }) / evidence;
    const auto analysis = meta_analysis(std::vector<Trials>{{0, 15}}, Normal{0, StdDev{2}},
                                        Uniform{tau - 1e-5, tau + 1e-5});
    CHECK_THAT(analysis.log_evidence(), WithinAbs(std::log(evidence), 1e-6));
    CHECK_THAT(analysis.new_logit().mean(), WithinAbs(centre, 1e-6));
    const double median = 1 / (1 + std::exp(-analysis.new_logit().quantile(0.5)));
    CHECK_THAT(analysis.prior().quantile(0.5), WithinAbs(median, 1e-3));
  }
}

TEST_CASE("A design's probabilities are sums over every outcome") {
  const Mixture treated{std::vector{Beta{0.5, 1}}};
  const Mixture control{std::vector{Beta{12, 36}, Beta{1, 1}}, {0.8, 0.2}};
  for (const double margin : {0.0, 0.1, -0.15}) {
    const TrialDesign design{treated, control, {14, 5}, 0.9, Margin{margin}};
    double power = 0;
    double reached = 0;
    for (int i = 0; i <= 14; ++i) {
      for (int j = 0; j <= 5; ++j) {
        const Trials first{i, 14};
        const Trials second{j, 5};
        const std::int64_t excess = i - design.critical_successes(j);
        const bool passes = excess >= 0;
        if (excess == 0 || excess == -1) {  // the chance rises with i
          CHECK(passes ==
                (difference(update(treated, first), update(control, second)).sf(margin) >= 0.9));
        }
        power += passes ? Binomial{14, 0.6}.pdf(i) * Binomial{5, 0.25}.pdf(j) : 0;
        reached +=
            passes ? std::exp(log_evidence(treated, first) + log_evidence(control, second)) : 0;
      }
    }
    CHECK_THAT(design.prob_success(0.6, 0.25), close_to(power));
    CHECK_THAT(design.prob_success(treated, control), close_to(reached));
    CHECK_THAT(prob_reaching(treated, control, {14, 5}, 0.9, Margin{margin}), close_to(reached));
    CHECK_THROWS_WITH(design.prob_success(1.5, 0.2), says("from 0 to 1"));
    CHECK_THROWS_WITH(design.critical_successes(6), says("at most the 5"));
  }
  const Beta a{121, 881};
  const Beta b{143, 859};
  CHECK_THAT(prob_reaching(b, a, 300, 0.95, Margin{0}),
             close_to(prob_reaching(b, a, 300, 0.95), 1e-10));
  // Equal arms meet a threshold of ½ exactly, and that counts.
  const TrialDesign even{Beta{0.5, 0.5}, Beta{0.5, 0.5}, 12, 0.5};
  for (int j = 0; j <= 12; ++j) {
    CHECK(even.critical_successes(j) == j);
  }
  CHECK_THROWS_WITH(Margin{1}, says("between -1 and 1"));
}
