// Independent columns, hurdles, and naive Bayes.

#include <conjugate/testing.hpp>

#include "mixtures/survey.hpp"
#include "support/checks.hpp"

using namespace conjugate;

TEST_CASE("Independent columns are a pair") {
  const auto prior = student_prior();
  const auto columns = student_columns();
  const std::vector<Student> rows = some_students();
  check_laws(prior, columns, rows);
  check_array_laws(prior, columns, rows);

  const auto posterior = update(prior, columns, rows);
  CHECK(std::get<2>(posterior.parts()) == Gamma{7.5 + 330, Rate{5.1}});
  CHECK(std::get<3>(posterior.parts()) == Dirichlet{2, 3, 3});
  CHECK_THAT(
      log_evidence(posterior, columns, std::tuple{std::nullopt, std::nullopt, std::nullopt, 1, 0}),
      close_to(std::log(3.0 / 8 * 4 / 9)));

  const Mixture either{std::vector{prior, posterior}};
  CHECK_THAT(log_evidence(either, columns, rows[0]),
             close_to(std::log((predictive(prior, columns).pdf(rows[0]) +
                                predictive(posterior, columns).pdf(rows[0])) /
                               2)));

  ChangePoints detector{prior, columns, Hazard{0}};
  detector.observe(rows);
  CHECK_THAT(detector.log_evidence(), close_to(log_evidence(prior, columns, rows)));
}

TEST_CASE("A bad cell names its row and column, and changes nothing") {
  Model model{student_prior(), student_columns()};
  std::vector<Student> rows = some_students();
  model.observe(rows);
  const auto before = model;
  std::get<2>(rows[5]) = -2;
  CHECK_THROWS_WITH(model.observe(rows),
                    says("Independent: observation 5, column 2 is -2, but a count"));
  CHECK_THROWS_WITH(model.observe(Student{18, 1e200, 70, 0, 0}),
                    says("observation 0, column 1: the summary"));
  CHECK_THROWS_WITH(model.forget(Student{{}, {}, {}, 0, 1}),
                    says("column 4: this cannot be removed"));
  CHECK(model == before);
}

TEST_CASE("A column may be a vector, or have a pair without columns") {
  const Independent prior{
      NormalInverseWishart{Eigen::Vector2d{0, 0}, 1,
                           InverseWishart{3, Scale{Eigen::Matrix2d::Identity()}}},
      Pareto{2, Scale{1}}};
  const likelihood::Independent columns{likelihood::MultivariateNormal{}, likelihood::Uniform{}};
  using Record = std::pair<std::optional<Eigen::Vector2d>, double>;
  const std::vector<Record> rows{
      {Eigen::Vector2d{1, 2}, 0.5}, {std::nullopt, 3}, {Eigen::Vector2d{0, -1}, 2}};
  check_array_laws(prior, columns, rows);
  CHECK(std::get<0>(update(prior, columns, rows).parts()).kappa() == 3);
  CHECK_THROWS_WITH(
      update(prior, columns, std::vector{rows[0], Record{Eigen::Vector2d{1, inf}, 1}}),
      says("observation 1, column 0: coordinate 1 is inf"));
}

TEST_CASE("A hurdle splits values into their crossings and the values beyond") {
  const Independent prior{Beta{1, 1}, NormalInverseGamma{2, 0.1, InverseGamma{2, Scale{1}}}};
  const likelihood::Hurdle spend{likelihood::LogNormal{}};
  const std::vector values{0.0, 12.5, 0.0, 0.0, 3.25, 40.0, -0.0};
  check_laws(prior, spend, values);
  const auto posterior = update(prior, spend, values);
  const auto& [crossing, beyond] = posterior.parts();
  CHECK(crossing == Beta{4, 5});
  CHECK(beyond ==
        update(std::get<1>(prior.parts()), likelihood::LogNormal{}, std::vector{12.5, 3.25, 40.0}));
  CHECK_THROWS_WITH(update(prior, spend, std::vector{0.0, -1.0}), says("observation 1 is -1"));

  const auto next = predictive(posterior, spend);
  CHECK_THAT(next.pdf(0), close_to(5.0 / 9));
  CHECK(next.cdf(-1e-9) == 0);
  CHECK(next.quantile(0.55) == 0);
  CHECK(credible_interval(next, 0.9).lower == 0);
  for (const double level : {0.56, 0.9, 1 - 1e-9}) {
    CHECK_THAT(next.cdf(next.quantile(level)), close_to(level));
  }
  static_assert(!Comparable<decltype(predictive(posterior, spend))>);
}

TEST_CASE("Beyond a hurdle, counts from 0 are shifted by 1") {
  const Independent prior{Beta{1, 1}, Gamma{1, Rate{0.1}}};
  const likelihood::Hurdle days{likelihood::Poisson{}};
  const std::vector counts{0, 1, 4, 0, 9};
  check_array_laws(prior, days, counts);
  const auto posterior = update(prior, days, counts);
  CHECK(std::get<1>(posterior.parts()) == Gamma{12, Rate{3.1}});
  CHECK(refuses([&] { return update(prior, days, 0.5); }));

  const auto next = predictive(posterior, days);
  double total = 0;
  double mean = 0;
  double square = 0;
  for (int k = 0; k < 200; ++k) {
    CHECK_THAT(next.cdf(k), close_to(total += next.pdf(k)));
    mean += k * next.pdf(k);
    square += k * k * next.pdf(k);
  }
  CHECK_THAT(total, close_to(1));
  CHECK_THAT(next.mean(), close_to(mean));
  CHECK_THAT(next.variance(), close_to(square - mean * mean));
  const auto outcome = mean_outcome(posterior, days);
  CHECK_THAT(outcome.mean(), close_to(4.0 / 7 * (1 + 12 / 3.1)));
  CHECK_THAT(outcome.sf(3), close_to(integrate_unit([](double u) {
                                       const double p = Beta{4, 3}.quantile(u);
                                       return Gamma{12, Rate{3.1}}.sf(3 / p - 1);
                                     }),
                                     1e-8));
}

TEST_CASE("Hurdle models of days absent", "[data]") {
  const std::vector<double> days = column("models/quine.csv");
  const auto check = [&](const auto& prior, const auto& hurdle, double evidence, double at_ten) {
    CHECK_THAT(log_evidence(prior, hurdle, days), close_to(evidence, 1e-11));
    const auto next = predictive(update(prior, hurdle, days), hurdle);
    CHECK_THAT(next.pdf(0), close_to(0.0675675675676, 1e-11));
    CHECK_THAT(next.pdf(10), close_to(at_ten, 1e-11));
  };
  check(Independent{Beta{1, 1}, NormalInverseGamma{2, 0.1, InverseGamma{2, Scale{1}}}},
        likelihood::Hurdle{likelihood::LogNormal{}}, -568.70608893, 0.0373706997057);
  check(Independent{Beta{1, 1}, Gamma{1, Rate{0.1}}}, likelihood::Hurdle{likelihood::Poisson{}},
        -1274.09080773, 0.0158089702704);
}

TEST_CASE("Naive Bayes is Bayes' rule over the classes") {
  const std::vector<Student> rows = some_students();
  NaiveBayes classifier{Dirichlet{1, 2, 0.5}, student_prior(), student_columns()};
  classifier.observe_each(std::vector{0, 1, 0, 0, 1, 0, 0}, rows);
  const Student stranger{21, {}, 80, 1, {}};
  for (int label = 0; label < 3; ++label) {
    auto more = classifier;
    more.observe(label, stranger);
    CHECK_THAT(
        std::log(classifier.predict(stranger).pdf(label)) + classifier.log_predictive(stranger),
        close_to(more.log_evidence() - classifier.log_evidence()));
    more.forget(label, stranger);
    CHECK_THAT(more.log_evidence(), close_to(classifier.log_evidence()));
  }
  CHECK_THAT(classifier.predict(Student{}).pdf(1), close_to(4 / 10.5));
  CHECK(classifier.class_posterior() == Dirichlet{6, 4, 0.5});
  CHECK(classifier.log_probabilities(Student{{}, {}, 100'000, {}, {}})[0] < -1000);
  CHECK_THROWS_WITH(classifier.observe(3, stranger),
                    "NaiveBayes: the label is 3, but it must be from 0 to 2");
}

TEST_CASE("Naive Bayes on a student survey", "[data]") {
  NaiveBayes classifier{Dirichlet{1, 1}, student_prior(), student_columns()};
  for (const auto& [sex, student] : read_survey()) {
    if (sex) {
      classifier.observe(*sex, student);
    }
  }
  CHECK_THAT(classifier.log_evidence(), close_to(-2503.89047133, 1e-11));
  CHECK_THAT(classifier.predict(Student{18.5, 172, 70, 0, 1}).pdf(1),
             close_to(0.469503904301, 1e-11));
  CHECK_THAT(classifier.predict(Student{20, {}, {}, 1, {}}).pdf(1),
             close_to(0.824018039048, 1e-11));
}
