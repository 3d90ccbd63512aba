#include "networks.hpp"

namespace networks {

namespace {

World observed_cells(const Table& table, std::int64_t i) {
  World row = named_row(table, i);
  std::erase_if(row, [](const auto& cell) { return cell.second.empty(); });
  return row;
}

Table declared_as(const Network& net, Table table) {
  for (const Node& node : net.nodes()) {
    table.declare_states(node.variable, node.states);
  }
  return table;
}

}  // namespace

TEST_CASE("EM ends at a fixed point of the step that enumeration gives") {
  std::mt19937_64 rng{3};
  const Network truth = random_network(rng, 6, 4);
  // With most cells missing, their groups are too large to be listed.
  const Table table = declared_as(truth, with_gaps(truth.sample(rng, 25), GENERATE(0.2, 0.7), rng));
  const EmFit fit = expectation_maximization(K2{}, truth.dag(), table);
  CHECK(fit.converged);

  const auto worlds = enumerate(fit.network);
  std::vector<double> expected(worlds.size());
  const Table filled = fit.network.impute(table);
  double log_likelihood = 0;
  for (std::int64_t i = 0; i < table.size(); ++i) {
    const World row = observed_cells(table, i);
    const double total = mass_of(worlds, row);
    log_likelihood += std::log(total);
    double most = 0;
    for (std::size_t k = 0; k < worlds.size(); ++k) {
      const double mass = std::ranges::includes(worlds[k].first, row) ? worlds[k].second : 0;
      expected[k] += mass / total;
      most = std::max(most, mass);
    }
    CHECK(std::ranges::includes(named_row(filled, i), row));
    CHECK_THAT(fit.network.probability(named_row(filled, i)), close_to(most));
  }
  CHECK_THAT(fit.log_likelihood, close_to(log_likelihood));
  CHECK_THAT(fit.network.log_likelihood(table), close_to(log_likelihood));

  const Node& last = fit.network.nodes().back();
  World parents = worlds.back().first;
  std::erase_if(
      parents, [&](const auto& cell) { return std::ranges::count(last.parents, cell.first) == 0; });
  double count = 1;
  auto total = static_cast<double>(last.states.size());
  for (std::size_t k = 0; k < worlds.size(); ++k) {
    const double share = std::ranges::includes(worlds[k].first, parents) ? expected[k] : 0;
    total += share;
    count += worlds[k].first.at(last.variable) == last.states[0] ? share : 0;
  }
  CHECK_THAT(fit.network.row(last.variable, parents).at(last.states[0]),
             close_to(count / total, 1e-9));
}

TEST_CASE("The evidence of a few gaps is the sum over their states, and EM's is just below it") {
  std::mt19937_64 rng{4};
  const Network truth = random_network(rng, 4);
  const Table whole = truth.sample(rng, 60);
  const Strings names = truth.variables();
  const auto with = [&](const std::string& a, const std::string& b, const std::string& c) {
    Table table = whole;
    table.add_row({a, b, "0", "1"});
    table.add_row({c, "1", "0", "1"});
    return table;
  };
  const double complete = log_evidence(BDeu{2}, truth.dag(), whole);
  double sum = 0;
  for (const std::string& a : truth.states(names[0])) {
    for (const std::string& b : truth.states(names[1])) {
      for (const std::string& c : truth.states(names[0])) {
        sum += std::exp(log_evidence(BDeu{2}, truth.dag(), with(a, b, c)) - complete);
      }
    }
  }
  const double exact = complete + std::log(sum);
  CHECK_THAT(log_evidence(BDeu{2}, truth.dag(), with("", "", "")), close_to(exact));
  const double bound =
      expectation_maximization(BDeu{2}, truth.dag(), with("", "", "")).approximate_log_evidence;
  CHECK(bound <= exact);
  CHECK(bound > exact - 1);
  CHECK_THAT(expectation_maximization(BDeu{2}, truth.dag(), whole).approximate_log_evidence,
             close_to(complete));
  CHECK_THROWS_WITH(log_evidence(BDeu{2}, truth.dag(), with_gaps(whole, 0.3, rng)),
                    says("too many cells are missing"));
}

TEST_CASE("EM separates the states of a hidden variable, and can be stopped") {
  std::vector<Node> nodes{{"class", {"a", "b"}, {}, {0.5, 0.5}}};
  for (const char* const name : {"x", "y", "z"}) {
    nodes.push_back({name, {"no", "yes"}, {"class"}, {0.9, 0.1, 0.1, 0.9}});
  }
  const Network truth{nodes};
  std::mt19937_64 rng{5};
  const Table draws = truth.sample(rng, 500);
  Table table{truth.variables()};
  for (std::int64_t i = 0; i < draws.size(); ++i) {
    Strings row = draws.row(i);
    row[0].clear();
    table.add_row(row);
  }
  CHECK_THROWS_WITH(expectation_maximization(K2{}, truth.dag(), table), says("every cell"));
  table.declare_states("class", {"a", "b"});
  CHECK(expectation_maximization(K2{}, truth.dag(), table).log_likelihood >
        truth.log_likelihood(table));
  const BDe even{
      expectation_maximization(K2{}, Dag{truth.variables()}, table, {.max_steps = 0}).network, 1};
  CHECK(expectation_maximization(even, truth.dag(), table).log_likelihood >
        truth.log_likelihood(table));
  CHECK(learn_structure(BDeu{1}, table, {.required = truth.dag().arcs()}) == truth.dag());
  const EmFit early = expectation_maximization(
      K2{}, truth.dag(), table, {.progress = [](const Progress& now) { return now.steps < 2; }});
  CHECK(early.steps == 2);
  CHECK_FALSE(early.converged);

  const Network sure = truth.intervene({{"class", "a"}, {"x", "no"}});
  CHECK(sure.log_likelihood(table) == -inf);
}

TEST_CASE("Structural EM finds the graph of the whole table, in any order", "[long]") {
  std::mt19937_64 rng{GENERATE(1U, 2U)};
  const Network truth = random_network(rng, 7);
  const Table whole = truth.sample(rng, 3000);
  const Table table = with_gaps(whole, 0.1, rng);
  const Dag found = learn_structure(BDeu{1}, table);
  CHECK(structural_distance(found, learn_structure(BDeu{1}, whole)) <= 1);

  Table reversed{Strings(truth.variables())};
  for (std::int64_t i = table.size(); i-- > 0;) {
    reversed.add_row(table.row(i));
  }
  Strings columns = truth.variables();
  std::ranges::reverse(columns);
  CHECK(learn_structure(BDeu{1}, part_of(reversed, columns, 0, table.size()),
                        {.threads = Threads{2}}) == found);
}

TEST_CASE("Structural EM finds an arc to a column that is mostly blank") {
  Table table{"a", "b"};
  for (int i = 0; i < 1000; ++i) {
    const std::string a = std::to_string(i % 2);
    const std::string b = std::to_string((i % 10 < 8 ? i : i + 1) % 2);
    table.add_row({i < 900 ? a : "", i < 100 ? b : ""});
  }
  CHECK(learn_structure(BDeu{1}, table).arcs().size() == 1);
  CHECK(learn_structure(K2{}, table).arcs().size() == 1);
}

TEST_CASE("Structural EM keeps to its constraints, and can be stopped") {
  std::mt19937_64 rng{1};
  const Table table = with_gaps(random_network(rng, 4).sample(rng, 100), 0.1, rng);
  const Arc arc{table.variables()[3], table.variables()[0]};
  CHECK(learn_structure(K2{}, table, {.required = {arc}}).has_arc(arc.from, arc.to));
  CHECK(learn_structure(K2{}, table, {.progress = [](const Progress&) { return false; }})
            .arcs()
            .empty());
  CHECK_THROWS_WITH(arc_probabilities(BDeu{1}, table), says("is missing"));
}

TEST_CASE("Published EM on ASIA with gaps", "[data]") {
  const Table table = published_table("asia_500_gaps", "models/");
  const Dag dag = published_dag("asia", table);
  for (const auto& [steps, expected] : {std::pair{0, -2231.24077422},
                                        {1, -1168.66677581},
                                        {2, -998.411752302},
                                        {1000, -956.176367441}}) {
    CHECK_THAT(expectation_maximization(BDeu{10}, dag, table, {.max_steps = steps}).log_likelihood,
               close_to(expected, 1e-10));
  }
  const Network fit = expectation_maximization(BDeu{10}, dag, table).network;
  CHECK_THAT(fit.row("T", {{"A", "yes"}}).at("yes"), close_to(0.307226868095, 1e-9));
  CHECK_THAT(fit.row("E", {{"T", "yes"}, {"L", "yes"}}).at("yes"), close_to(0.511802949061, 1e-9));
  CHECK_THAT(log_evidence(BDeu{10}, dag, declared_as(fit, part_of(table, table.variables(), 0, 9))),
             close_to(-33.7322196952, 1e-10));
}

TEST_CASE("With 5% of ALARM blank, the graph is about as close", "[data][long]") {
  std::mt19937_64 rng{1};
  const Table whole = published_table("alarm");
  CHECK(structural_distance(learn_structure(BDeu{1}, with_gaps(whole, 0.05, rng)),
                            published_dag("alarm", whole)) <= 7);
}

}  // namespace networks
