#include "networks.hpp"

namespace networks {

namespace {

/// Fair coins, of which the third may say whether the first two agree.
Table coin_table(std::size_t columns, int rows, bool has_parity) {
  std::mt19937_64 rng{1};
  Strings row(columns);
  std::ranges::generate(row, [i = 0]() mutable { return "v" + std::to_string(i++); });
  Table table{row};
  for (int i = 0; i < rows; ++i) {
    std::ranges::generate(row, [&] { return std::to_string(rng() % 2); });
    if (has_parity) {
      row[2] = row[0] == row[1] ? "0" : "1";
    }
    table.add_row(row);
  }
  return table;
}

}  // namespace

TEST_CASE("The default search finds two parents that matter only together") {
  const Table table = coin_table(17, 300, true);
  const Dag truth{table.variables(), {{"v0", "v2"}, {"v1", "v2"}}};
  CHECK(log_evidence(BDeu{1}, learn_structure(BDeu{1}, table), table) >=
        log_evidence(BDeu{1}, truth, table) - 1e-9);
}

TEST_CASE("The sampler refuses graphs in which each row has its own configuration") {
  CHECK_THROWS_WITH(arc_probabilities(BDeu{1}, coin_table(19, 60, false), {.patience = 1}),
                    says("give max_parents"));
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

TEST_CASE("A hill climb ends where no single arc gains, and reports its true score", "[long]") {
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

TEST_CASE("An order search reaches the optimum that a hill climb misses", "[long]") {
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

TEST_CASE("A large search improves on its hill climb, alike on any threads", "[long]") {
  std::mt19937_64 rng{8};
  const Table table = random_network(rng, 110).sample(rng, 500);
  const Dag best = learn_structure(BDeu{1}, table, {.patience = 8});
  CHECK(learn_structure(BDeu{1}, table, {.threads = Threads{2}, .patience = 8}) == best);
  CHECK(log_evidence(BDeu{1}, best, table) >
        log_evidence(BDeu{1}, learn_structure(BDeu{1}, table, {.method = Method::hill_climb}),
                     table) +
            10);
}

TEST_CASE("A search returns no graph whose tables are too large", "[long]") {
  Table table{"A", "B", "C", "D"};  // Copies of each other, so that every arc gains.
  Strings states;
  for (int k = 0; k < 4200; ++k) {
    states.push_back("s" + std::to_string(k));
  }
  for (const std::string& variable : table.variables()) {
    table.declare_states(variable, states);
  }
  for (std::size_t i = 0; i < 200; ++i) {
    table.add_row(Strings(4, states[i % 5]));
  }
  // One table of 4,200² cells fits in 2²⁵, and two do not.
  CHECK(learn_structure(BDeu{1}, table).arcs().size() == 1);
  CHECK_THROWS_WITH(learn_structure(BDeu{1}, table, {.required = {{"A", "B"}, {"C", "D"}}}),
                    says("limit"));
}

}  // namespace networks
