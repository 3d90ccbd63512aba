// Cells as a CSV reader hands them over.

#include <cmath>
#include <random>
#include <string>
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
  network::Table table = answers({"yes", " yes", "no\r", "\tno \r\n", "not sure"});
  CHECK(table.states("Answer") == std::vector<std::string>{"yes", "no", "not sure"});
  table.declare_states("Answer", {"no", "yes", "not sure"});
  table.add_row({"yes ", "x"});
  CHECK(table.row(5)[0] == "yes");
}

TEST_CASE("An empty cell is missing, and is named where complete rows are needed") {
  network::Table table = answers({"yes", "no", GENERATE("", " ", "\r")});
  CHECK(table.states("Answer").size() == 2);
  CHECK(table.row(2)[0].empty());
  check_uncountable(table, R"(the cell of "Answer" in row 2 (from 0) is missing)");
  table.declare_states("Answer", {"no", "yes"});
  check_uncountable(table, "is missing");

  table.declare_states("Answer", {"no", "yes", ""});
  CHECK(update(network::K2{}, network::Dag{"Answer"}, table).row("Answer") == Dirichlet{2, 2, 2});
}

TEST_CASE("A marker of a missing value, or a second spelling, must be declared") {
  const std::string cell = GENERATE("NA", "NULL", "?", "NaN", "Yes");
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
  const auto stars = [](double x) { return std::to_string(std::round(x) / 2); };
  CHECK_THROWS_WITH(learn(table_of(GENERATE(30, 2000), decimals)), says(R"("A" looks continuous)"));
  CHECK_THROWS_WITH(log_evidence(network::BDeu{1}, network::Dag{"A"}, table_of(500, decimals)),
                    says("looks continuous"));
  CHECK_THROWS_WITH(learn(table_of(500, whole)), says("looks continuous"));
  CHECK_THROWS_WITH(learn(table_of(500, names)), says("500 different values in 500 rows"));
  CHECK(learn(table_of(500, stars)).arcs().empty());
}
