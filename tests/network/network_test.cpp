#include <algorithm>
#include <sstream>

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

double mass_of(const std::vector<std::pair<World, double>>& worlds, const World& evidence) {
  double sum = 0;
  for (const auto& [row, mass] : worlds) {
    sum += std::ranges::includes(row, evidence) ? mass : 0;
  }
  return sum;
}

std::vector<Dag> every_dag(const Strings& names) {
  std::vector<Dag> dags{Dag{names}};
  for (std::size_t i = 0; i < names.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      for (const Dag& dag : std::vector(dags)) {
        for (const Arc& arc : {Arc{names[i], names[j]}, Arc{names[j], names[i]}}) {
          Dag more = dag;
          if (!refuses([&] { more.add_arc(arc.from, arc.to); })) {
            dags.push_back(more);
          }
        }
      }
    }
  }
  return dags;
}

std::string text_of(const std::string& file) {
  std::ostringstream text;
  text << std::ifstream{file}.rdbuf();
  return text.str();
}

Network parse(const std::string& text) { return read_bif(std::istringstream{text}); }

std::string written(const Network& net) {
  std::ostringstream text;
  write_bif(text, net);
  return text.str();
}

std::string replaced(std::string text, const std::string& old, const std::string& fresh) {
  for (auto at = text.find(old); at != std::string::npos; at = text.find(old, at + fresh.size())) {
    text.replace(at, old.size(), fresh);
  }
  return text;
}

std::string own_file(const std::string& name) {
  return text_of(CONJUGATE_SOURCE_DIR "/tests/network/files/" + name);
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

TEST_CASE("Queries agree with the enumerated joint distribution") {
  std::mt19937_64 rng{GENERATE(1U, 2U, 3U, 4U, 5U, 6U)};
  const Network net = random_network(rng, 8);
  const auto worlds = enumerate(net);
  World evidence = named_row(net.sample(rng, 1), 0);
  std::erase_if(evidence, [&](const auto&) { return rng() % 3 != 0; });
  const double total = mass_of(worlds, evidence);
  CHECK_THAT(net.probability(evidence), close_to(total));
  for (const std::string& variable : net.variables()) {
    for (const auto& [state, probability] : net.query(variable, evidence)) {
      World both = evidence;
      const bool agrees = both.emplace(variable, state).first->second == state;
      CHECK_THAT(probability, close_to(agrees ? mass_of(worlds, both) / total : 0));
    }
  }
  const Table draws = net.sample(rng, 4000);
  double hits = 0;
  for (std::int64_t i = 0; i < draws.size(); ++i) {
    hits += std::ranges::includes(named_row(draws, i), evidence) ? 1 : 0;
  }
  CHECK(std::abs(hits - 4000 * total) <= 4.5 * std::sqrt(4000 * total * (1 - total)) + 1);
}

TEST_CASE("Evidence far below the least double keeps its digits") {
  std::vector<Node> nodes{{"class", {"a", "b"}, {}, {0.25, 0.75}}};
  World evidence;
  for (int i = 0; i < 2000; ++i) {  // The first half speaks for a, and the second as much for b.
    nodes.push_back({std::to_string(i), {"x", "y"}, {"class"}, {0.9, 0.1, 0.1, 0.9}});
    evidence[std::to_string(i)] = i < 1000 ? "x" : "y";
  }
  const Network net{nodes};
  CHECK_THAT(net.query("class", evidence).at("a"), close_to(0.25));
  CHECK_THAT(net.log_probability(evidence), close_to(1000 * std::log(0.09)));
}

TEST_CASE("A grid is eliminated along its arcs") {
  const auto name = [](int i, int j) { return std::to_string(i) + ',' + std::to_string(j); };
  std::vector<Node> nodes;
  for (int i = 0; i < 16; ++i) {
    for (int j = 0; j < 16; ++j) {  // Each copies one of its two parents, so all keep the mean.
      nodes.push_back(i > 0 && j > 0 ? Node{name(i, j),
                                            {"a", "b"},
                                            {name(i - 1, j), name(i, j - 1)},
                                            {1, 0, 0.5, 0.5, 0.5, 0.5, 0, 1}}
                                     : Node{name(i, j), {"a", "b"}, {}, {0.3, 0.7}});
    }
  }
  CHECK_THAT(Network{nodes}.query("15,15").at("a"), close_to(0.3));
}

TEST_CASE("A bad query is refused") {
  const Network net = parse(own_file("rows.bif"));
  const Evidence impossible{{"Season", ">=7.5"}, {"Sprinkler", "on/auto"}};
  CHECK_THROWS_WITH(net.query("Wet", impossible), says("impossible"));
  CHECK(net.probability(impossible) == 0);
  CHECK(net.log_probability(impossible) == -inf);
  CHECK_THROWS_WITH(net.query("Dry"), says("no variable"));
  CHECK_THROWS_WITH(net.query("Wet").at("damp"), says("no state"));
  CHECK_THROWS_WITH(net.query("Wet", {{"Wet", "no"}, {"Wet", "yes"}}), says("cannot be both"));
  CHECK_THROWS_AS((Network{{"A", {"x", "y"}, {}, {1}}}), std::invalid_argument);
  CHECK_THROWS_WITH((Network{{"A", {"x"}, {"A"}, {1}}}), says("cycle"));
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

TEST_CASE("An exact search finds the best of all graphs") {
  std::mt19937_64 rng{GENERATE(1U, 2U, 3U)};
  const Network net = random_network(rng, 4);
  const Table table = net.sample(rng, 300);
  const Strings names = net.variables();
  const std::vector<Dag> dags = every_dag(names);
  const Search bound{
      .required = {{names[3], names[0]}}, .forbidden = {{names[0], names[1]}}, .max_parents = 1};
  const auto obeys = [&](const Dag& dag) {
    return dag.has_arc(names[3], names[0]) && !dag.has_arc(names[0], names[1]) &&
           std::ranges::all_of(names, [&](auto& name) { return dag.parents(name).size() <= 1; });
  };
  const auto check = [&](const auto& prior) {
    double best = -inf;
    double best_bound = -inf;
    for (const Dag& dag : dags) {
      const double score = log_evidence(prior, dag, table);
      best = std::max(best, score);
      best_bound = obeys(dag) ? std::max(best_bound, score) : best_bound;
    }
    CHECK_THAT(log_evidence(prior, learn_structure(prior, table), table), close_to(best));
    CHECK_THAT(log_evidence(prior, learn_structure(prior, table, bound), table),
               close_to(best_bound));
    for (const Method method : {Method::exact, Method::order_search, Method::hill_climb}) {
      Search search = bound;
      search.method = method;
      CHECK(obeys(learn_structure(prior, table, search)));
    }
  };
  check(BDeu{5});
  check(K2{});
  check(BDe{net, 4, 0.5});
}

TEST_CASE("A hill climb ends where no single arc gains, and reports its true score") {
  std::mt19937_64 rng{5};
  const Network net =
      random_network(rng, 9, GENERATE(3U, 45U));  // 45 passes what a block of counts holds
  const Table table = net.sample(rng, 3000);
  double reported = 0;
  const auto progress = [&](const Progress& now) {
    reported = now.log_evidence;
    return true;
  };
  const Dag top =
      learn_structure(K2{}, table, {.method = Method::hill_climb, .progress = progress});
  const double score = log_evidence(K2{}, top, table);
  CHECK_THAT(reported, close_to(score, 1e-10));
  for (const std::string& from : net.variables()) {
    for (const std::string& to : net.variables()) {
      Dag neighbour = top;
      if (top.has_arc(from, to)) {
        neighbour.remove_arc(from, to);
        CHECK(log_evidence(K2{}, neighbour, table) <= score + 1e-6);
      }
      if (!refuses([&] { neighbour.add_arc(to, from); })) {
        CHECK(log_evidence(K2{}, neighbour, table) <= score + 1e-6);
      }
    }
  }
}

TEST_CASE("A search depends on neither the columns' order nor the threads, and can be stopped") {
  std::mt19937_64 rng{6};
  const Network net = random_network(rng, GENERATE(11U, 24U));
  const Table table = net.sample(rng, 1000);
  Strings shuffled = net.variables();
  std::ranges::reverse(shuffled);
  const Table own = part_of(table, net.variables(), 0, 1000);
  const Dag best = learn_structure(BDeu{1}, own);
  CHECK(learn_structure(BDeu{1}, part_of(table, shuffled, 0, 1000), {.threads = Threads{3}}) ==
        best);
  CHECK(log_evidence(BDeu{1}, best, own) >= log_evidence(BDeu{1}, net.dag(), own));
  int calls = 0;
  const Dag early = learn_structure(BDeu{1}, own, {.progress = [&](const Progress& now) {
                                      ++calls;
                                      return now.steps < 2;
                                    }});
  CHECK(calls == 3);
  CHECK(early.arcs().size() == 2);
}

TEST_CASE("An order search reaches the optimum that a hill climb misses") {
  int stuck = 0;
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    std::mt19937_64 rng{seed};
    const Table table = random_network(rng, 11).sample(rng, 1500);
    const auto score = [&](Method method) {
      return log_evidence(BDeu{1}, learn_structure(BDeu{1}, table, {.method = method}), table);
    };
    const double optimum = score(Method::exact);
    CHECK_THAT(score(Method::order_search), close_to(optimum));
    stuck += score(Method::hill_climb) < optimum - 1 ? 1 : 0;
  }
  CHECK(stuck > 0);
}

TEST_CASE("A search refuses constraints that conflict, and takes a table with no rows") {
  const Table table{"A", "B"};
  const auto learn = [&](const Search& search) { return learn_structure(BDeu{1}, table, search); };
  CHECK(learn({}).arcs().empty());
  CHECK(learn({.method = Method::order_search}).arcs().empty());
  CHECK_THROWS_WITH(learn({.required = {{"A", "B"}, {"B", "A"}}}), says("cycle"));
  CHECK_THROWS_WITH(learn({.required = {{"A", "B"}}, .forbidden = {{"A", "B"}}}), says("both"));
  CHECK_THROWS_WITH(learn({.required = {{"A", "B"}}, .max_parents = 0}), says("max_parents"));
  CHECK_THROWS_WITH(learn({.forbidden = {{"A", "C"}}}), says("no variable"));
}

TEST_CASE("Every dialect and line end of BIF gives the same network") {
  const Network net = parse(own_file("rows.bif"));
  CHECK(net.row("Wet", {{"Sprinkler", "off"}, {"Season", "4-10_days"}}).at("yes") == 0.25);
  CHECK(net.free_parameters() == 11);
  for (const char* const file : {"rows.bif", "flat.bif"}) {
    for (const char* const end : {"\n", "\r\n", "\r"}) {
      CHECK(parse("\xEF\xBB\xBF" + replaced(own_file(file), "\n", end)) == net);
    }
  }
  CHECK(parse(replaced(own_file("rows.bif"), "dry", "very dry")).states("Season")[0] == "very dry");
}

TEST_CASE("A malformed BIF file is refused with its line") {
  const auto [old, fresh, words] = GENERATE(table<std::string, std::string, std::string>({
      {"[ 3 ]", "[ 4 ]", "line 4: expected 4 states, but found 3"},
      {"[ 3 ]", "[ 1e99 ]", "line 4: expected a number of states"},
      {"no, yes", "no, no", "line 11: the state \"no\" is named twice"},
      {"variable Wet", "variable Season", "line 10: the variable \"Season\" is declared twice"},
      {"2.5e-1", "0.35", "line 14: the row of \"Season\": the sum of the probabilities is 1.1"},
      {"2.5e-1", "nan", "line 14: expected a number, but found \"nan\""},
      {"1, 0;", "1.5, -0.5;", "line 18: the row of \"Sprinkler\" for \">=7.5\": probability 1"},
      {"1, 0;", "1;", "line 18: expected 2 probabilities"},
      {"(>=7.5)", "(dry)", "line 18: the row of \"Sprinkler\" for \"dry\" is given twice"},
      {"(>=7.5)", "(wet)", "line 18: \"Season\" has no state \"wet\""},
      {"(>=7.5) 1, 0;", "", "line 16: the row of \"Sprinkler\" for \">=7.5\" is missing"},
      {"| Season )", "| Moon )", "line 16: there is no variable \"Moon\""},
      {"( Season )", "( Season | Wet )", "the arcs form a cycle"},
      {"( Season )", "( Wet )", "line 21: \"Wet\" has a second probability block"},
      {"0.875;\n}", "0.875;", "line 24: expected a row"},
      {"garden", "\"garden", "line 1: a quotation mark is not closed"},
      {"network", "/* network", "line 1: a comment is not closed"},
      {"network", "\xFF\xFE", "UTF-16"},
      {"network", "<?xml", "XML"},
  }));
  const std::string text = replaced(own_file("rows.bif"), old, fresh);
  CHECK_THROWS_WITH(parse(text), says(words));
  CHECK_THROWS_WITH(parse(replaced(text, "\n", "\r\n")), says(words));
}

TEST_CASE("A BIF file that is empty, absent or too large is refused") {
  CHECK_THROWS_WITH(parse("// nothing"), says("no variable"));
  CHECK_THROWS_WITH(read_bif(std::ifstream{"no such file"}), says("cannot be read"));
  std::string text;
  std::string all;
  for (int i = 0; i < 70; ++i) {
    text += "variable v" + std::to_string(i) + " { type discrete [2] { a, b }; }\n";
    all += " v" + std::to_string(i);
  }
  CHECK_THROWS_WITH(parse(text + "probability (" + all + ") { default 0.5, 0.5; }"),
                    says("line 71: the number of cells"));
}

TEST_CASE("Written names stay text") {
  std::mt19937_64 rng{7};
  const Network random = random_network(rng, 12);
  CHECK(parse(written(random)) == random);
  for (const std::string name : {"a b", "", "x}; variable y {", "a//b", "/*", "table", "é", ","}) {
    const Network net{{name, {name, "z"}, {}, {1e-320, 1}}, {"c", {"1"}, {name}, {1, 1}}};
    CHECK(parse(written(net)) == net);
  }
  std::ostringstream text;
  for (const std::string name : {"a\"b", "a\nb"}) {
    CHECK_THROWS_WITH(write_bif(text, Network{{"A", {name}, {}, {1}}}), says("cannot hold"));
  }
  write_dot(text, Dag{{"a\" -> b", "\\N&\n"}, {{"a\" -> b", "\\N&\n"}}});
  CHECK(text.str() == R"(digraph {
  "a\" -> b";
  "\\N&amp;\n";
  "a\" -> b" -> "\\N&amp;\n";
}
)");
  text.setstate(std::ios::badbit);
  CHECK_THROWS_WITH(write_bif(text, random), says("cannot be written"));
}

TEST_CASE("Published scores and tables of ASIA and ALARM", "[data]") {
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
