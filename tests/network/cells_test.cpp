// Cells as a CSV reader hands them over.

#include <cmath>
#include <random>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <conjugate/conjugate.hpp>

#include "support/checks.hpp"

using namespace conjugate;

namespace {

network::Table answers(const std::vector<std::string>& cells) {
  network::Table table{"Answer", "Other"};
  for (const std::string& cell : cells) {
    table.add_row({cell, "x"});
  }
  return table;
}

/// Every function that counts a table refuses this one with these words.
void check_uncountable(const network::Table& table, const std::string& words) {
  const network::Dag dag{table.variables()};
  CHECK_THROWS_WITH(update(network::BDeu{1}, dag, table), says(words));
  CHECK_THROWS_WITH(log_evidence(network::BDeu{1}, dag, table), says(words));
  CHECK_THROWS_WITH(network::learn_structure(network::K2{}, table), says(words));
  CHECK(update(network::BDeu{1}, network::Dag{"Other"}, table).count() == table.size());
}

}  // namespace

TEST_CASE("White space around a cell makes no new state") {
  network::Table table =
      answers({"yes", " yes", "no\r", "\tno \r\n", "not sure", "yes\xC2\xA0", "\xEF\xBB\xBF no"});
  CHECK(table.states("Answer") == std::vector<std::string>{"yes", "no", "not sure"});
  table.declare_states("Answer", {"no", "yes", "not sure"});
  table.add_row({"yes ", "x"});
  CHECK(table.row(7)[0] == "yes");
}

TEST_CASE("An empty cell is missing, and is named where complete rows are needed") {
  network::Table table =
      answers({"yes", "no", GENERATE("", " ", "\r", "\xC2\xA0", "\xEF\xBB\xBF")});
  CHECK(table.states("Answer").size() == 2);
  CHECK(table.row(2)[0].empty());
  const auto count = [&] { return update(network::K2{}, network::Dag{"Answer"}, table); };
  CHECK_THROWS_WITH(count(), says(R"(the cell of "Answer" in row 2 (from 0) is missing)"));
  table.declare_states("Answer", {"no", "yes"});
  CHECK_THROWS_WITH(count(), says("is missing"));

  table.declare_states("Answer", {"no", "yes", ""});
  CHECK(count().row("Answer") == Dirichlet{2, 2, 2});
}

TEST_CASE("A marker of a missing value, or a second spelling, must be declared") {
  const std::string cell = GENERATE("NA", "NULL", "?", "NaN", "NaT", ".", "Yes");
  network::Table table = answers({"yes", "no", cell});
  check_uncountable(table, cell == "Yes" ? "one state, or two?" : "missing, or a state?");

  auto posterior = update(network::K2{}, network::Dag{"Answer"}, answers({"yes", "no"}));
  CHECK_THROWS_WITH(posterior.observe(answers({cell})), says(cell));
  CHECK(posterior.count() == 2);

  table.declare_states("Answer", {"yes", "no", cell});
  posterior.observe(table);
  posterior.observe(answers({cell}));
  CHECK(posterior.row("Answer") == Dirichlet{3, 3, 3});
}

TEST_CASE("A number that is written in two ways must be declared") {
  const std::string cell = GENERATE("1.0", "01", "+1", "1e0", "-0");
  check_uncountable(answers({"0", "1", cell}), "one state, or two?");
  auto posterior = update(network::K2{}, network::Dag{"Answer"}, answers({"0", "1"}));
  CHECK_THROWS_WITH(posterior.observe(answers({cell})), says("one state, or two?"));
  posterior.observe(answers({"1.5", "12345678901234567890", "12345678901234567891"}));
  CHECK(posterior.states("Answer").size() == 5);
}

TEST_CASE("Counts that already have such states go on") {
  network::Posterior posterior{network::K2{},
                               {{"Answer", {"", "NA", "Yes", "yes"}, false, {}, {1, 1, 1, 1}}}};
  posterior.observe(answers({"NA", "Yes", "yes", "zero"}));
  CHECK(posterior.row("Answer") == Dirichlet{2, 3, 3, 3, 2});
}

TEST_CASE("A search refuses measurements and identifiers, but takes a few numbers") {
  const auto table_of = [](int rows, auto cell) {
    std::mt19937_64 rng{1};
    network::Table table{"A", "B"};
    for (int i = 0; i < rows; ++i) {
      table.add_row(
          {cell(Normal{0, StdDev{1}}.sample(rng)), cell(Normal{0, StdDev{1}}.sample(rng))});
    }
    return table;
  };
  const auto learn = [](const network::Table& table) {
    return network::learn_structure(network::BDeu{1}, table);
  };
  const auto decimals = [](double x) { return std::to_string(std::round(100 * x) / 100); };
  const auto whole = [](double x) { return std::to_string(std::lround(170 + 10 * x)); };
  const auto names = [](double x) { return "user" + std::to_string(x); };
  const auto stars = [](double x) { return std::to_string(std::round(x) / 2 + 3); };
  CHECK_THROWS_WITH(learn(table_of(GENERATE(30, 2000), decimals)), says(R"("A" looks continuous)"));
  CHECK_THROWS_WITH(log_evidence(network::BDeu{1}, network::Dag{"A"}, table_of(500, decimals)),
                    says("looks continuous"));
  CHECK_THROWS_WITH(learn(table_of(500, whole)), says("looks continuous"));
  CHECK_THROWS_WITH(learn(table_of(500, names)), says("500 different values in 500 rows"));
  CHECK(learn(table_of(500, stars)).arcs().empty());
}

TEST_CASE("A search refuses measurements in any unit, and takes many states that are replicated") {
  const auto learn = [](int rows, const std::string& before, const std::string& after, int steps) {
    std::mt19937_64 rng{1};
    network::Table table{"A", "B", "C", "D", "E", "F"};
    for (int i = 0; i < rows; ++i) {
      std::vector<std::string> row;
      while (row.size() < 6) {
        const long value = std::lround(steps * Normal{10, StdDev{1}}.sample(rng));
        row.push_back(before + std::to_string(value / steps) + ".");
        row.back().append(std::to_string(value % steps)).append(after);
      }
      table.add_row(row);
    }
    return network::learn_structure(network::BDeu{1}, table);
  };
  const auto [before, after] = GENERATE(table<std::string, std::string>(
      {{"$", ""}, {"", "%"}, {"1,2", ""}, {"", " kg"}, {"USD ", ""}, {"code", "x"}}));
  CHECK_THROWS_WITH(learn(2000, before, after, 100), says("looks continuous"));
  CHECK_THROWS_WITH(learn(500, before, after, 10), says("looks continuous"));
  CHECK(learn(5000, "size ", after, 4).arcs().empty());
}

TEST_CASE("A table, graph or network that has been moved from is empty, and a posterior throws") {
  network::Table table = answers({"yes", "no"});
  network::Dag dag{table.variables()};
  auto posterior = update(network::K2{}, dag, table);
  network::Network net = predictive(posterior);
  network::StateProbabilities answer = net.query("Answer");
  auto [rows, graph, fit, known, result] = std::tuple{
      std::move(table), std::move(dag), std::move(posterior), std::move(net), std::move(answer)};
  std::mt19937_64 rng{1};
  // NOLINTBEGIN(bugprone-use-after-move)
  CHECK((table.size() == 0 && dag.arcs().empty() && net.size() == 0 && answer.mode().empty()));
  CHECK_THROWS(table.add_row({"yes", "x"}));
  CHECK_THROWS(table.row(0));
  CHECK_THROWS(update(network::K2{}, graph, table));
  CHECK_THROWS_WITH(network::learn_structure(network::K2{}, table), says("moved from"));
  CHECK_THROWS(dag.add_arc("Answer", "Other"));
  CHECK(log_evidence(network::K2{}, dag, rows) == 0);
  CHECK_THROWS(net.query("Answer"));
  CHECK_THROWS(net.sample(rng, 3));
  CHECK_THROWS(answer.at("yes"));
  CHECK_THROWS_WITH(posterior.observe(rows), says("moved from"));
  CHECK_THROWS_WITH(posterior.log_evidence(), says("moved from"));
  CHECK_THROWS_WITH(predictive(posterior), says("moved from"));
  CHECK_THROWS_WITH(fit.merge(posterior), says("moved from"));
  // NOLINTEND(bugprone-use-after-move)
  posterior = fit;
  CHECK(posterior.count() == 2);
}
