#include "networks.hpp"

namespace networks {

namespace {

GaussianNetwork diamond() {
  return GaussianNetwork{{"a", 1, {}, {}, 4},
                         {"b", -2, {"a"}, {0.5}, 1},
                         {"c", 0, {"a"}, {-1}, 2},
                         {"d", 3, {"c", "b"}, {0.25, 2}, 0.5}};
}

}  // namespace

TEST_CASE("The queries of a Gaussian network are those of its covariance") {
  const GaussianNetwork net = diamond();
  // By hand: d has the mean −0.25, the variance 6.875, and the covariances 3 with a and 3.5 with b.
  const auto all = net.joint({"d", "a", "b"});
  CHECK_THAT(all.mean()[0], close_to(-0.25));
  CHECK_THAT(all.covariance()(0, 0), close_to(6.875));
  CHECK_THAT(all.covariance()(0, 2), close_to(3.5));
  const Normal given = net.query("a", {{"d", 2}});
  CHECK_THAT(given.mean(), close_to(1 + 3 / 6.875 * 2.25));
  CHECK_THAT(given.variance(), close_to(4 - 9 / 6.875));

  const GaussianNetwork set = net.intervene({{"b", 10}});
  CHECK_THAT(set.query("a").mean(), close_to(1));
  CHECK_THAT(set.query("d").mean(), close_to(22.75));
  CHECK_THAT(set.query("d").variance(), close_to(0.875));
  CHECK_THROWS_WITH(set.query("b"), says("observed or set"));
  CHECK_THROWS_WITH(set.query("a", {{"b", 9}}), says("impossible"));
  CHECK_THROWS_WITH(net.query("a", {{"b", inf}}), says("finite"));
  CHECK_THROWS_WITH((GaussianNetwork{{"a", 0, {"a"}, {1}, 1}}), says("cycle"));
  CHECK_THROWS_WITH((GaussianNetwork{{"a", 0, {}, {}, not_a_number}}), says("variance"));

  std::mt19937_64 rng{1};
  const RealTable draws = net.sample(rng, 2000);
  const Eigen::VectorXd d = draws.column("d");
  CHECK(kolmogorov(net.query("d"), {d.begin(), d.end()}) < kolmogorov_bound);
  CHECK_THAT(net.log_likelihood(RealTable{net.variables(), std::vector(1, draws.row(0))}),
             close_to(net.joint(net.variables()).log_pdf(draws.row(0))));
}

TEST_CASE("BGe is the normal-Wishart evidence, and its searches agree with a list of all graphs") {
  std::mt19937_64 rng{2};
  Eigen::MatrixXd rows = diamond().sample(rng, 30).matrix();
  if (GENERATE(false,
               true)) {  // Large units, an offset, and a column that is the sum of two others.
    rows = (rows * 1e5).array().round() + 1e9;
    rows.col(3) = rows.col(0) + rows.col(1);
  }
  const RealTable table{{"a", "b", "c", "d"}, rows};
  const BGe prior{.kappa = 2, .dof = 7};
  const std::vector<Dag> dags = every_dag(table.variables());
  const Dag complete = std::ranges::max(dags, {}, [](const Dag& dag) { return dag.arcs().size(); });
  const NormalInverseWishart<> joint{
      rows.colwise().mean().eval(), 2,
      InverseWishart<>{7, Scale{Eigen::MatrixXd::Identity(4, 4) * 4 / 3}}};
  CHECK_THAT(log_evidence(prior, complete, table),
             close_to(conjugate::log_evidence(joint, rows), 1e-10));

  std::map<std::pair<std::string, Strings>, double> known;  // Each family is scored once.
  const double empty = log_evidence(prior, Dag{table.variables()}, table);
  const auto score = [&](const Dag& dag) {
    double sum = empty;
    for (const std::string& child : dag.variables()) {
      const auto [entry, is_new] = known.try_emplace({child, dag.parents(child)});
      if (is_new) {
        Dag family{dag.variables()};
        for (const std::string& parent : dag.parents(child)) {
          family.add_arc(parent, child);
        }
        entry->second = log_evidence(prior, family, table) - empty;
      }
      sum += entry->second;
    }
    return sum;
  };
  const double best = score(std::ranges::max(dags, {}, score));
  CHECK_THAT(score(learn_structure(prior, table)), close_to(best, 1e-10));
  CHECK_THAT(score(learn_structure(prior, table, {.method = Method::order_search})),
             close_to(best, 1e-10));
  if (rows(0, 0) < 1e6) {
    check_against_list(arc_probabilities(prior, table), dags, score);
  }
}

TEST_CASE("Batches and shards give the Gaussian posterior of all their rows") {
  std::mt19937_64 rng{3};
  const GaussianNetwork net = diamond();
  const RealTable whole = net.sample(rng, 50);
  const RealTable first{net.variables(), whole.matrix().topRows(20)};
  const RealTable second{{"d", "c", "b", "a"}, whole.matrix({"d", "c", "b", "a"}).bottomRows(30)};
  GaussianPosterior posterior = update(BGe{}, net.dag(), first);
  const BGe prior = posterior.prior();
  const double total = log_evidence(prior, net.dag(), whole);
  CHECK_THAT(posterior.log_evidence() + log_evidence(posterior, second), close_to(total));
  CHECK_THAT(update(posterior, second).log_evidence(), close_to(total));
  CHECK_THROWS_WITH(posterior.merge(update(BGe{}, net.dag(), second)), says("same location"));
  CHECK_THROWS_WITH(posterior.observe(RealTable{"a", "b", "c"}), says("no variable \"d\""));
  posterior.merge(update(prior, net.dag(), second));
  CHECK(posterior.count() == 50);
  CHECK_THAT(posterior.log_evidence(), close_to(total));
  CHECK_THAT(posterior.mean().nodes()[3].coefficients[0],
             close_to(posterior.coefficient("d", "b").mean()));
  CHECK_THROWS_WITH(posterior.coefficient("d", "a"), says("not a parent"));

  const Eigen::VectorXd next = posterior.sample_rows(rng, 500).column("a");
  CHECK(kolmogorov(predictive(posterior.regression("a"), likelihood::Linear{std::vector{1.0}}),
                   {next.begin(), next.end()}) < kolmogorov_bound);
}

TEST_CASE("The intervals of a Gaussian network cover parameters that are drawn from the prior",
          "[long]") {
  std::mt19937_64 rng{4};
  const BGe prior{.location = {{"a", 5}, {"b", -30}}};
  const Dag dag{{"a", "b"}, {{"a", "b"}}};
  const GaussianPosterior before{prior, dag};
  std::array<std::vector<double>, 3> ranks;
  for (int i = 0; i < 400; ++i) {
    const GaussianNetwork truth = before.sample(rng);
    const GaussianPosterior after = update(before, truth.sample(rng, 4));
    const GaussianNode& b = truth.nodes()[1];
    ranks[0].push_back(after.intercept("b").cdf(b.intercept));
    ranks[1].push_back(after.coefficient("b", "a").cdf(b.coefficients[0]));
    ranks[2].push_back(after.variance("b").cdf(b.variance));
  }
  for (const std::vector<double>& own : ranks) {
    CHECK(kolmogorov(own, std::identity{}, std::identity{}) < kolmogorov_bound);
  }
}

TEST_CASE("Bad measurements are refused, as are units that the default prior would hide") {
  std::mt19937_64 rng{5};
  const GaussianNetwork net = diamond();
  const RealTable table = net.sample(rng, 100);
  const RealTable tiny{net.variables(), table.matrix() * 1e-4};
  CHECK_THROWS_WITH(learn_structure(BGe{}, tiny), says("standardized"));
  CHECK_THROWS_WITH(update(BGe{}, net.dag(), tiny), says("standardized"));
  CHECK(learn_structure(BGe{.scale = 0.5e-8}, tiny) == learn_structure(BGe{}, table));
  CHECK(learn_structure(BGe{}, tiny.standardized()) ==
        learn_structure(BGe{}, table.standardized()));
  CHECK_THROWS_WITH(learn_structure(BGe{}, net.intervene({{"b", 1}}).sample(rng, 20)),
                    says("does not vary"));
  CHECK_THROWS_WITH(learn_structure(BGe{.dof = 5}, table), says("dof is 5"));
  CHECK_THROWS_WITH(update(BGe{}, net.dag(), RealTable{net.variables()}), says("needs a location"));

  RealTable few{{"x", "y"}, {{1, 2.5}}};
  CHECK_THROWS_WITH(few.add_row({1, not_a_number}), says("\"y\" in row 1 (from 0) is not finite"));
  CHECK_THROWS_AS(few.add_row({1}), std::invalid_argument);
  CHECK(few.size() == 1);
}

TEST_CASE("With fewer rows than columns, a local search keeps to few parents", "[long]") {
  std::vector<GaussianNode> nodes(40);
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    nodes[i].variable = std::to_string(i);
  }
  std::mt19937_64 rng{6};
  const RealTable noise = GaussianNetwork{nodes}.sample(rng, 12);
  const Dag dag = learn_structure(BGe{}, noise, {.patience = 4});
  CHECK(std::ranges::all_of(dag.variables(),
                            [&](auto& name) { return dag.parents(name).size() <= 3; }));
  CHECK_THROWS_WITH(arc_probabilities(BGe{}, noise), says("give max_parents"));
}

TEST_CASE("A run of ties is cut at its nearer end") {
  RealTable table{"x"};
  for (int i = 0; i < 100; ++i) {
    table.add_row({i < 10 || i >= 90 ? i : 50.0});
  }
  CHECK(cut_points(table) == std::vector{Cuts{"x", {9, 50}}});
}

TEST_CASE("Columns of many numbers are cut into intervals") {
  Table table{"Age", "Kind", "Rooms"};
  RealTable reals{"Spend"};
  for (int i = 1; i <= 30; ++i) {
    table.add_row({std::to_string(i), i % 2 == 0 ? "flat" : "house", std::to_string(i % 4)});
    reals.add_row({i > 25 ? 0.0 : -1.5});
  }
  CHECK(discretize(table, reals).states("Spend") == Strings{"(-inf,-1.5]", "(-1.5,inf)"});
  table.add_row({"", "flat", "1"});
  const Table cut = discretize(table);
  CHECK(cut.states("Age") == Strings{"(-inf,10]", "(10,20]", "(20,inf)"});
  CHECK(cut.row(9) == Strings{"(-inf,10]", "flat", "2"});
  CHECK(cut.row(30)[0].empty());
  CHECK(cut_points(table, {.count = 2, .spacing = Spacing::equal_widths}) ==
        std::vector{Cuts{"Age", {15.5}}});

  Table fresh{"Age"};
  fresh.add_row({"10.5"});
  CHECK(discretize(fresh, {.cuts = cut_points(table)}).row(0)[0] == "(10,20]");
  CHECK(cut_points(table)[0].state(99) == "(20,inf)");
  CHECK_THROWS_WITH(discretize(table, {.cuts = {{"Height", {1}}}}), says("no variable"));
  CHECK_THROWS_WITH((Cuts{"Age", {2, 1}}), says("rising"));
  table.add_row({"NA", "flat", "1"});
  CHECK_THROWS_WITH(discretize(table), says("\"NA\", which is not a plain number"));

  Table odd{"Weight", "Spend"};
  for (int i = 0; i < 90; ++i) {
    odd.add_row({std::to_string(i) + " kg", std::to_string(std::max(i - 69, 0))});
  }
  CHECK_THROWS_WITH(discretize(odd), says("any unit"));
  CHECK(cut_points(part_of(odd, {"Spend"}, 0, 90)) == std::vector{Cuts{"Spend", {0, 10}}});
}

TEST_CASE("Published scores and arcs of the examination marks", "[data]") {
  RealTable marks{"MECH", "VECT", "ALG", "ANL", "STAT"};
  for (const std::string& line : data_lines("models/marks.csv")) {
    marks.add_row(numbers(line));
  }
  const Dag dag{marks.variables(),
                {{"ALG", "VECT"},
                 {"VECT", "MECH"},
                 {"ALG", "MECH"},
                 {"ALG", "ANL"},
                 {"ALG", "STAT"},
                 {"ANL", "STAT"}}};
  const BGe at_zero{.location = {{"MECH", 0}, {"VECT", 0}, {"ALG", 0}, {"ANL", 0}, {"STAT", 0}}};
  CHECK_THAT(log_evidence(BGe{}, dag, marks), close_to(-1807.56039807, 1e-10));
  CHECK_THAT(log_evidence(at_zero, dag, marks), close_to(-1819.76496884, 1e-10));
  CHECK_THAT(log_evidence(BGe{}, learn_structure(BGe{}, marks), marks),
             close_to(-1798.87219897, 1e-10));
  const ArcProbabilities arcs = arc_probabilities(BGe{}, marks);
  CHECK_THAT(arcs.log_evidence(), close_to(-1806.92508313, 1e-10));
  CHECK_THAT(arcs.at("ALG", "ANL"), close_to(0.798243680478, 1e-10));
  CHECK_THAT(arcs.at("MECH", "STAT"), close_to(0.000162482392988, 1e-10));
}

}  // namespace networks
