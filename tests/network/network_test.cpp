#include <algorithm>

#include "networks.hpp"

namespace networks {
namespace {

/// The evidence by the chain rule, one row at a time. `alpha(family)` is a cell's pseudo-count.
template <class Alpha>
double prequential(const Dag& dag, const Table& table, Alpha alpha) {
  std::map<std::pair<std::string, World>, double> seen;
  long double sum = 0;
  for (std::int64_t i = 0; i < table.size(); ++i) {
    const World row = named_row(table, i);
    for (const std::string& variable : dag.variables()) {
      World family;
      for (const std::string& parent : dag.parents(variable)) {
        family[parent] = row.at(parent);
      }
      double total = 0;
      for (const std::string& state : table.states(variable)) {
        family[variable] = state;
        total += alpha(family) + seen[{variable, family}];
      }
      family[variable] = row.at(variable);
      sum += std::log((alpha(family) + seen[{variable, family}]++) / total);
    }
  }
  return static_cast<double>(sum);
}

}  // namespace

TEST_CASE("A table refuses a bad row and stays as it was") {
  Table table{{"A", "B"}};
  table.declare_states("B", {"no", "yes"});
  table.add_row({"x", "yes"});
  CHECK_THROWS_AS(table.add_row({"new"}), std::invalid_argument);
  CHECK_THROWS_WITH(table.add_row({"new", "no", "no"}), says("row 1: it has 3 values"));
  CHECK_THROWS_WITH(table.add_row({"new", "maybe"}), says(R"("B" has no state "maybe")"));
  CHECK_THROWS_WITH(table.declare_states("A", {"y"}), says(R"("A" has no state "x")"));
  CHECK_THROWS_WITH(table.declare_states("C", {"y"}), says(R"(no variable "C")"));
  CHECK_THROWS_WITH((Table{"A", "A"}), says("named twice"));
  CHECK(table.size() == 1);
  CHECK(table.states("A") == Strings{"x"});
  table.declare_states("A", {"w", "x"});
  CHECK(table.row(0) == Strings{"x", "yes"});

  Table labels{"id"};
  for (int i = 0; i < 65'535; ++i) {
    labels.add_row({std::to_string(i)});
  }
  CHECK_THROWS_WITH(labels.add_row({"one more"}), says("limit of 65535"));
}

TEST_CASE("A graph refuses a cycle") {
  Dag dag{"A", "B", "C"};
  dag.add_arc("B", "C");
  dag.add_arc("A", "B");
  dag.add_arc("A", "B");
  CHECK_THROWS_WITH(dag.add_arc("C", "A"), says("cycle"));
  CHECK_THROWS_WITH(dag.add_arc("A", "A"), says("cycle"));
  CHECK_THROWS_WITH(dag.add_arc("A", "D"), says(R"(no variable "D")"));
  CHECK_THROWS_WITH(dag.remove_arc("A", "C"), says("no arc"));
  CHECK(dag == Dag{{"C", "B", "A"}, {{"A", "B"}, {"B", "C"}}});
  CHECK(dag.topological_order() == Strings{"A", "B", "C"});
  dag.remove_arc("B", "C");
  std::ostringstream text;
  text << dag;
  CHECK(text.str() == "Dag(variables = [A, B, C], arcs = [Arc(from = A, to = B)])");
}

TEST_CASE("The structural distance is 0 just between equivalent graphs") {
  const std::vector<Dag> dags = every_dag({"A", "B", "C", "D"});
  REQUIRE(dags.size() == 543);  // OEIS A003024
  std::vector<Dag> classes;
  for (const Dag& dag : dags) {
    if (std::ranges::none_of(classes, [&](auto& c) { return structural_distance(c, dag) == 0; })) {
      classes.push_back(dag);
    }
  }
  CHECK(classes.size() == 185);  // OEIS A007984
  const Dag chain{{"A", "B", "C"}, {{"A", "B"}, {"B", "C"}}};
  CHECK(structural_distance(chain, Dag{{"C", "B", "A"}, {{"A", "B"}, {"C", "B"}}}) == 2);
  CHECK(structural_distance(chain, Dag{{"C", "B", "A"}, {{"B", "A"}}}) == 1);
  CHECK_THROWS_AS(structural_distance(chain, Dag{"A", "B"}), std::invalid_argument);
  CHECK_THROWS_WITH(structural_distance(chain, Dag{"A", "B", "D"}), says("no variable"));
}

TEST_CASE("The evidence of a graph is the product of its predictives") {
  std::mt19937_64 rng{GENERATE(1U, 2U, 3U)};
  const Network net = random_network(rng, 6, 4);
  Table table = net.sample(rng, 60);
  Dag dag{net.variables()};
  for (const std::size_t i : {0U, 1U, 2U, 3U}) {  // Most of these configurations never occur.
    dag.add_arc(net.variables()[5 - i], net.variables()[0]);
  }
  const auto worlds = enumerate(net);
  const auto cells = [&](const World& family) {
    double product = 1;
    for (const auto& [variable, state] : family) {
      product *= static_cast<double>(table.states(variable).size());
    }
    return product;
  };
  const auto check = [&](const auto& prior, auto alpha) {
    const double expected = prequential(dag, table, alpha);
    CHECK_THAT(log_evidence(prior, dag, table), close_to(expected));
    CHECK_THAT(update(prior, dag, table).log_evidence(), close_to(expected));
    const auto first = update(prior, dag, part_of(table, table.variables(), 0, 0));
    CHECK_THAT(log_evidence(first, table), close_to(expected));
  };
  check(K2{}, [](const World&) { return 1.0; });
  for (const double size : {1e-8, 1.0, 1e12}) {
    check(BDeu{size}, [&](const World& family) { return size / cells(family); });
  }
  check(BDe{net, 7, 0.25}, [&](const World& family) {
    return 7 * (0.75 * mass_of(worlds, family) + 0.25 / cells(family));
  });
}

TEST_CASE("Batches and shards give the posterior of all their rows") {
  std::mt19937_64 rng{4};
  const Network net = random_network(rng, 7);
  const Table drawn = net.sample(rng, 200);
  const Strings columns = net.variables();
  const Strings backward{columns.rbegin(), columns.rend()};
  const Table head = part_of(drawn, columns, 0, 1);  // It lacks most states.
  Table tail = part_of(drawn, backward, 1, 200);
  const auto whole = update(BDeu{3}, net.dag(), part_of(drawn, columns, 0, 200));
  auto merged = update(BDeu{3}, net.dag(), head);
  CHECK(update(merged, tail) == whole);
  CHECK(update(merged, net.dag(), tail) == whole);
  merged.merge(update(BDeu{3}, Dag{backward, net.dag().arcs()}, tail));
  CHECK(merged == whole);
  CHECK_THAT(log_evidence(whole, tail),
             close_to(update(whole, tail).log_evidence() - whole.log_evidence()));
  CHECK_THROWS_WITH(merged.merge(update(BDeu{4}, net.dag(), tail)), says("different priors"));
  CHECK_THROWS_WITH(merged.merge(update(BDeu{3}, Dag{columns}, tail)), says("graphs"));
  CHECK_THROWS_WITH(merged.observe(Table{"other"}), says("no column"));
  CHECK(merged == whole);

  auto declared = update(K2{}, net.dag(), drawn);
  const auto before = declared;
  tail.add_row(Strings(7, "unheard of"));
  CHECK_THROWS_WITH(declared.observe(tail), says("has no state"));
  CHECK(declared == before);
}

TEST_CASE("Each row of a posterior is a Dirichlet") {
  Table table{"Smoking", "Cancer", "Site"};
  for (const char* const cancer : {"yes", "no", "yes"}) {
    table.add_row({"yes", cancer, "north"});
  }
  table.add_row({"no", "no", "north"});
  const Dag dag{table.variables(), {{"Smoking", "Cancer"}}};
  const auto posterior = update(BDeu{2}, dag, table);
  CHECK(posterior.row("Cancer", {{"Smoking", "yes"}}) == Dirichlet{1.5, 2.5});
  CHECK(posterior.marginal("Cancer", "yes", {{"Smoking", "no"}}) == Beta{0.5, 1.5});
  CHECK(predictive(posterior).row("Cancer", {{"Smoking", "yes"}}).at("yes") == 0.625);
  CHECK_THAT(predictive(posterior).query("Smoking", {{"Cancer", "yes"}}).at("yes"),
             close_to(5. / 6));
  CHECK(predictive(posterior).query("Site").at("north") == 1);
  CHECK_THROWS_WITH(posterior.row("Cancer"), says(R"(its parent "Smoking")"));
  CHECK_THROWS_WITH(posterior.row("Smoking", {{"Cancer", "no"}}), says("not a parent"));
  CHECK_THROWS_WITH(posterior.row("Site"), says("two states"));
  CHECK_THROWS_WITH(predictive(Posterior{K2{}, dag}), says("no states"));
  CHECK_THROWS_WITH(BDeu{0}, says("positive"));
  CHECK_THROWS_WITH((BDe{parse(own_file("rows.bif")), 1}), says("uniform share"));
}

TEST_CASE("What is too large is refused, and what only looks so is done") {
  std::vector<Node> nodes;
  Strings roots;
  World evidence;
  for (int i = 0; i < 40; ++i) {
    for (const std::string& other : roots) {
      nodes.push_back({other + "-" + std::to_string(i),
                       {"x", "y"},
                       {other, std::to_string(i)},
                       std::vector(8, 0.5)});
      evidence[nodes.back().variable] = "x";
    }
    roots.push_back(std::to_string(i));
    nodes.push_back({roots.back(), {"x", "y"}, {}, {0.5, 0.5}});
  }
  const Network net{nodes};
  std::mt19937_64 rng{1};
  CHECK_THROWS_WITH(net.query("0", evidence), says("limit"));
  CHECK(net.query("3-7").at("x") == 0.5);
  CHECK_THROWS_WITH(net.sample(rng, std::int64_t{1} << 40U), says("limit"));

  const Table table = net.sample(rng, 20);
  Dag star{roots};
  for (std::size_t i = 1; i < roots.size(); ++i) {
    star.add_arc(roots[i], "0");
  }
  CHECK_THROWS_WITH(update(K2{}, star, table), says("limit"));
  const auto alpha = [](const World& family) {
    return std::ldexp(1, -static_cast<int>(family.size()));
  };
  CHECK_THAT(log_evidence(BDeu{1}, star, table),
             close_to(prequential(star, part_of(table, roots, 0, 20), alpha)));
  CHECK_THROWS_WITH(learn_structure(K2{}, table, {.method = Method::exact}), says("limit is 22"));
}

TEST_CASE("Published scores and tables of ASIA and ALARM", "[data][long]") {
  const auto [name, one, ten, k2] = GENERATE(table<std::string, double, double, double>(
      {{"asia", -11095.8241829956, -11142.0143663388, -11110.1517192741},
       {"alarm", -218063.035638505, -217749.682479356, -217980.907774863}}));
  const Table rows = published_table(name);
  const Dag truth = published_dag(name, rows);
  CHECK_THAT(log_evidence(BDeu{1}, truth, rows), close_to(one));
  CHECK_THAT(log_evidence(BDeu{10}, truth, rows), close_to(ten));
  CHECK_THAT(log_evidence(K2{}, truth, rows), close_to(k2));
  const Network fit = predictive(update(BDeu{10}, truth, rows));
  if (name == "asia") {
    CHECK_THAT(fit.row("D", {{"B", "no"}, {"E", "yes"}}).at("no"), close_to(0.2813620071685));
  } else {
    CHECK_THAT(fit.row("BP", {{"CO", "LOW"}, {"TPR", "LOW"}}).at("LOW"), close_to(0.9883073291284));
    CHECK(structural_distance(truth, Dag{rows.variables()}) == 46);
  }
  CHECK(log_evidence(BDeu{1}, learn_structure(BDeu{1}, rows), rows) > one);
}

TEST_CASE("Published networks are read, and answer as the reference does", "[data]") {
  using Sizes = std::tuple<const char*, int, std::size_t, int>;
  for (const auto& [file, nodes, arcs, parameters] : {Sizes{"asia", 8, 8, 18},
                                                      {"alarm", 37, 46, 509},
                                                      {"alarm_fitted_by_bnlearn", 37, 46, 509},
                                                      {"hepar2", 70, 123, 1453},
                                                      {"hepar2_written_by_pyagrum", 70, 123, 1453},
                                                      {"child", 20, 25, 230},
                                                      {"child_written_by_pgmpy", 20, 25, 230},
                                                      {"asia_table_style", 8, 8, 18},
                                                      {"dog_problem", 5, 4, 10}}) {
    const Network net = published_network(file);
    CHECK(net.size() == nodes);
    CHECK(net.dag().arcs().size() == arcs);
    CHECK(net.free_parameters() == parameters);
    CHECK(parse(written(net)) == net);
  }
  const auto check = [](const char* file, const char* variable, const char* state,
                        const Evidence& evidence, double posterior, double total) {
    const Network net = published_network(file);
    CHECK_THAT(net.query(variable, evidence).at(state), close_to(posterior, 1e-10));
    CHECK_THAT(net.probability(evidence), close_to(total, 1e-10));
  };
  check("alarm", "BP", "LOW", {}, 0.3899930877293, 1);
  check("alarm", "HYPOVOLEMIA", "TRUE", {{"CVP", "HIGH"}, {"BP", "LOW"}}, 0.8372270745655,
        0.07347814812465);
  check("alarm", "LVFAILURE", "TRUE", {{"HISTORY", "TRUE"}, {"PCWP", "HIGH"}, {"CO", "LOW"}},
        0.4882271276175, 0.00141769647032);
  check("alarm", "INTUBATION", "ESOPHAGEAL",
        {{"SAO2", "LOW"},
         {"EXPCO2", "ZERO"},
         {"PRESS", "HIGH"},
         {"MINVOL", "ZERO"},
         {"HRBP", "HIGH"}},
        0.03535184953469, 0.005164168388833);
  check("alarm", "PULMEMBOLUS", "TRUE", {{"PAP", "HIGH"}, {"SAO2", "LOW"}, {"BP", "LOW"}},
        0.1570389989232, 0.01810707865753);
  check("asia", "lung", "yes", {{"asia", "yes"}, {"xray", "yes"}, {"dysp", "yes"}}, 0.4442705077554,
        0.00098822675);
  check("asia_table_style", "lung_cancer", "e1",
        {{"visit_to_Asia", "a1"}, {"positive_XraY", "d1"}, {"dyspnoea", "h1"}}, 0.4442705077554,
        0.00098822675);
  check("dog_problem", "family-out", "true", {{"light-on", "true"}, {"hear-bark", "false"}},
        0.5005517275896, 0.0662351325);
  check("child", "Disease", "Fallot",
        {{"LowerBodyO2", "<5"}, {"CO2Report", ">=7.5"}, {"XrayReport", "Asy/Patchy"}},
        0.2557877359157, 0.02123482330302);
  check("hepar2", "Cirrhosis", "decompensate",
        {{"alcoholism", "present"}, {"jaundice", "present"}, {"ascites", "present"}},
        0.1125646265865, 0.005061664066546);
}

}  // namespace networks
