// After an allocation fails inside any call that changes an object, the object is as it was.

#include <cmath>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include <conjugate/conjugate.hpp>

#include "support/checks.hpp"
#include "support/failing_allocations.hpp"

using namespace conjugate;

namespace allocation_failures {
namespace {

/// `state(object)` is all that can be seen of it. The change must also work after each failure. It
/// is made in the end, and the number of failures is returned.
template <class T, class Change, class State>
int check_change(T& object, Change change, State state) {
  T changed = object;
  change(changed);
  const int failures = fail_each_allocation(object, change, [&](T& copy) {
    REQUIRE(state(copy) == state(object));
    change(copy);
    REQUIRE(state(copy) == state(changed));
  });
  object = changed;
  return failures;
}

template <class M, class One, class Many>
void check_model(M model, const One& one, const Many& many) {
  INFO(M::likelihood_type::name);
  const auto state = [&](const M& any) {
    return std::vector{any.summary().count(), any.log_evidence(), any.log_predictive(one)};
  };
  const M empty = model;
  int failures = 0;
  const auto check = [&](auto change) { failures += check_change(model, change, state); };
  check([&](M& any) { any.observe(one); });
  check([&](M& any) { any.observe(one); });
  check([&](M& any) { any.observe(many); });
  const M other = model;
  check([&](M& any) { any.observe(many, Weight{0.3}); });
  check([&](M& any) { any.forget(many, Weight{0.3}); });
  check([&](M& any) { any.forget(one); });
  check([&](M& any) { any.forget(many); });
  check([&](M& any) { any.forget(one); });
  model = empty;
  check([&](M& any) { any.merge(other); });
  check([&](M& any) { any.decay(0.9); });
  check([&](M& any) { any.merge(other.summary()); });
  CHECK(failures > 0);
}

}  // namespace
}  // namespace allocation_failures

TEST_CASE("Both kinds of allocation can be made to fail") {
  const auto untouched = [](const auto& values) { CHECK(values.size() == 0); };
  CHECK(fail_each_allocation(
            std::vector<int>{}, [](auto& values) { values.resize(9); }, untouched) == 1);
  CHECK(fail_each_allocation(
            Eigen::VectorXd{}, [](auto& values) { values = Eigen::VectorXd(9); }, untouched) == 1);
}

TEST_CASE("A model survives a failed allocation") {
  using allocation_failures::check_model;
  using Eigen::MatrixXd;
  const Eigen::Index rows = GENERATE(3, 256);
  const MatrixXd table = MatrixXd::NullaryExpr(
      rows, 2, [](auto i, auto j) { return std::sin(static_cast<double>(i * (j + 1) + 1)); });
  const MatrixXd unit = MatrixXd::Identity(2, 2);
  const Eigen::VectorXd zero = Eigen::VectorXd::Zero(2);
  const MatrixXd row = table.topRows(1) * 2;
  check_model(
      Model{MultivariateNormalInverseGamma{zero, Covariance{unit}, InverseGamma{1, Scale{1}}},
            likelihood::Linear{}},
      RegressionData{row.leftCols(2), unit.col(0).head(1)},
      RegressionData{table.leftCols(2), table.col(0).cwiseAbs()});
  check_model(Model{NormalInverseWishart{zero, 1, InverseWishart{4, Scale{unit}}},
                    likelihood::MultivariateNormal{}},
              row, table);

  std::vector<int> path;
  for (int i = 0; i < rows; ++i) {
    path.push_back(i * i % 5);
  }
  check_model(Model{Dirichlet{1, 1, 1, 1, 1}, likelihood::Categorical{5}}, 2, path);
  check_model(Model{DirichletRows{MatrixXd::Ones(5, 5)}, likelihood::MarkovChain{5}},
              Transition{.from = 3, .to = 2}, transitions(path));
}

TEST_CASE("An array and a sampler survive a failed allocation") {
  const NormalInverseGamma prior{0.3, 0.1, InverseGamma{1, Scale{1}}};
  ModelArray array{prior, likelihood::Normal{}, 16};
  int failures = 0;
  const auto check = [&](auto change) {
    failures += allocation_failures::check_change(array, change, [](const auto& any) {
      std::vector<double> logs(any.size());
      any.log_predictive(0.5, logs);
      return logs;
    });
  };
  check([](auto& any) { any.observe(1, 0.1); });
  check([](auto& any) { any.observe(1, 1e20); });
  check(
      [](auto& any) { any.observe_each(std::array{2, 1, 2, 3}, std::array{0.7, 0.2, 1e30, 4.0}); });
  check([](auto& any) { any.forget(1, 1e20); });
  check([](auto& any) { any.add(); });
  check([](auto& any) { any.merge(any); });
  check([](auto& any) { any.decay(0.9); });
  CHECK(failures > 10);

  DirichletProcessMixture sampler{prior, likelihood::Normal{}, std::vector{0.0, 0.1, 50.0, 51.0}};
  CHECK(allocation_failures::check_change(
            sampler,
            [](auto& any) {
              std::mt19937_64 rng{1};
              any.sweep(rng);
            },
            [](const auto& any) { return std::pair{any.labels(), any.log_joint()}; }) > 0);
}

TEST_CASE("Tables, graphs and network posteriors survive a failed allocation") {
  using allocation_failures::check_change;
  const std::string state(40, 's');  // too long to lie inside a std::string
  network::Table table{"A", "B"};
  const auto cells = [](const network::Table& any) {
    std::vector all{any.states("A"), any.states("B")};
    for (std::int64_t i = 0; i < any.size(); ++i) {
      all.push_back(any.row(i));
    }
    return all;
  };
  CHECK(check_change(table, [&](auto& any) { any.add_row({"x", state}); }, cells) > 0);
  const network::Table first = table;
  CHECK(check_change(table, [&](auto& any) { any.add_row({state, "y"}); }, cells) > 0);
  CHECK(check_change(
            table, [&](auto& any) { any.declare_states("B", {"y", "z", state}); }, cells) > 0);

  network::Dag dag{"A", "B"};
  const auto arcs = [](const network::Dag& any) {
    return std::vector{any.parents("B"), any.children("A")};
  };
  CHECK(check_change(dag, [](auto& any) { any.add_arc("A", "B"); }, arcs) > 0);

  auto posterior = update(network::K2{}, dag, first);
  const auto wider = update(network::K2{}, dag, table);
  const auto itself = [](const auto& any) { return any; };
  auto merged = posterior;
  CHECK(check_change(merged, [&](auto& any) { any.merge(wider); }, itself) > 0);
  CHECK(check_change(posterior, [&](auto& any) { any.observe(table); }, itself) > 0);
  CHECK(check_change(posterior, [&](auto& any) { any.observe(table); }, itself) > 0);
}
