#include "networks.hpp"

namespace networks {

TEST_CASE("Arc probabilities are those of a list of all graphs") {
  std::mt19937_64 rng{2};
  const Network net = random_network(rng, 4);
  // With many rows, the graphs' weights differ by far more than a double's range.
  const Table table = net.sample(rng, GENERATE(0, 40, 4000));
  const Strings names = net.variables();
  std::vector<Dag> dags = every_dag(names);
  const auto score = [&](const Dag& dag) { return log_evidence(BDeu{1}, dag, table); };
  const Search bound{
      .required = {{names[3], names[0]}}, .forbidden = {{names[0], names[1]}}, .max_parents = 2};
  check_against_list(arc_probabilities(BDeu{1}, table), dags, score);
  std::erase_if(dags, [&](const Dag& dag) {
    return !dag.has_arc(names[3], names[0]) || dag.has_arc(names[0], names[1]) ||
           std::ranges::any_of(names, [&](auto& name) { return dag.parents(name).size() > 2; });
  });
  const ArcProbabilities arcs = arc_probabilities(BDeu{1}, table, bound);
  check_against_list(arcs, dags, score);
  CHECK(arcs.is_exact());
  CHECK(arcs.arcs(0.5).front().probability == 1);
  CHECK(arcs.between(names[0], names[3]) == 1);
}

TEST_CASE("With no rows, arcs have the share of the graphs that have them", "[long]") {
  Strings names;
  for (char c = 'a'; c < 'a' + 12; ++c) {
    names.emplace_back(1, c);
  }
  // With one parent at most, graphs are rooted forests: 13¹¹ of them, of which 13¹⁰ have an arc.
  const ArcProbabilities arcs = arc_probabilities(BDeu{1}, Table{names}, {.max_parents = 1});
  CHECK_THAT(arcs.at("c", "k"), close_to(1.0 / 13));
}

TEST_CASE("Sampled arc probabilities are within their errors of the exact ones", "[long]") {
  double inside = 0;
  double uncertain = 0;
  for (const int rows : {20, 200, 5000}) {
    std::mt19937_64 rng{static_cast<unsigned>(rows)};
    const Table table = random_network(rng, 10).sample(rng, rows);
    const Strings names = table.variables();
    Search search{.required = {{names[4], names[1]}},
                  .forbidden = {{names[0], names[2]}},
                  .max_parents = 3,
                  .patience = 4};
    const ArcProbabilities exact = arc_probabilities(BDeu{1}, table, search);
    search.method = Method::mcmc;
    const ArcProbabilities sampled = arc_probabilities(BDeu{1}, table, search);
    for (const ProbableArc& arc : exact.arcs()) {
      const double miss = std::abs(sampled.at(arc.from, arc.to) - arc.probability);
      const double error = sampled.standard_error(arc.from, arc.to);
      CHECK(miss <= std::min(5 * error, 0.06));
      uncertain += arc.probability > 0.05 && arc.probability < 0.95 ? 1 : 0;
      inside += arc.probability > 0.05 && arc.probability < 0.95 && miss < 2.13 * error ? 1 : 0;
    }
    CHECK(sampled.at(names[0], names[2]) == 0);
  }
  CHECK(uncertain > 50);
  CHECK(inside / uncertain > 0.88);  // 95% are expected, by Student's t with 15 degrees of freedom.
}

TEST_CASE("Sampling weighs the peaks that strong dependence makes", "[long]") {
  const auto [rows, seed] = GENERATE(table<int, unsigned>({{200, 2}, {2000, 1}, {20'000, 2}}));
  std::vector<GaussianNode> nodes;
  for (std::size_t j = 0; j < 13; ++j) {
    std::map<std::size_t, double> slopes;
    for (const auto& [first, parent, slope] :
         {std::tuple{1U, j - 1, 0.8}, {4U, j - 3, -0.7}, {6U, j % 4, 0.9}}) {
      if (j >= first) {
        slopes[parent] += slope;
      }
    }
    GaussianNode node{"v" + std::to_string(j), 0, {}, {}, 1};
    for (const auto& [parent, slope] : slopes) {
      node.parents.push_back(nodes[parent].variable);
      node.coefficients.push_back(slope);
    }
    nodes.push_back(node);
  }
  std::mt19937_64 rng{seed};
  const RealTable data = GaussianNetwork{nodes}.sample(rng, rows);
  const ArcProbabilities sampled =
      arc_probabilities(BGe{}, data, {.method = Method::mcmc, .patience = 16});
  for (const ProbableArc& arc : arc_probabilities(BGe{}, data).arcs()) {
    const double error = sampled.standard_error(arc.from, arc.to);
    CHECK_THAT(sampled.at(arc.from, arc.to), WithinAbs(arc.probability, 4 * error));
    CHECK(error < 0.04);
  }
}

TEST_CASE("Sampling finds parents that matter only together", "[long]") {
  std::mt19937_64 rng{3};
  // Eight are more than the pass over small sets tries.
  const auto [parents, noisy_percent] = GENERATE(std::pair{3U, 20U}, std::pair{8U, 0U});
  Table table{"a", "b", "c", "d", "e", "f", "g", "h", "i", "j"};
  for (int i = 0; i < 500; ++i) {
    Strings row(10);
    std::ranges::generate(row, [&] { return std::to_string(rng() % 2); });
    if (rng() % 100 >= noisy_percent) {
      row[parents] = std::to_string(std::count(row.begin(), row.begin() + parents, "1") % 2);
    }
    table.add_row(row);
  }
  const ArcProbabilities sampled =
      arc_probabilities(BDeu{1}, table, {.method = Method::mcmc, .patience = 4});
  for (const ProbableArc& arc : arc_probabilities(BDeu{1}, table).arcs()) {
    CHECK_THAT(sampled.at(arc.from, arc.to), WithinAbs(arc.probability, 0.06));
  }
}

TEST_CASE("Sampling says so, is alike on any threads, and can be stopped") {
  std::mt19937_64 rng{1};
  const Table table = random_network(rng, 19).sample(rng, 50);
  Search search{.max_parents = 1, .patience = 0, .sweeps = 2};
  const ArcProbabilities arcs = arc_probabilities(BDeu{1}, table, search);
  CHECK_FALSE(arcs.is_exact());
  CHECK_THROWS_WITH(arcs.log_evidence(), says("sampled"));
  search.threads = Threads{3};
  CHECK(arc_probabilities(BDeu{1}, table, search) == arcs);
  search.progress = [](const Progress&) { return false; };
  CHECK_THROWS_WITH(arc_probabilities(BDeu{1}, table, search), says("stopped"));
  search.method = Method::exact;
  CHECK_THROWS_WITH(arc_probabilities(BDeu{1}, table, search), says("stopped"));
  CHECK_THROWS_WITH(arc_probabilities(BDeu{1}, table, {.method = Method::hill_climb}),
                    says("method"));
}

TEST_CASE("Published arc probabilities of ASIA", "[data]") {
  const Table table = published_table("asia_500", "models/");
  const ArcProbabilities five =
      arc_probabilities(BDeu{1}, part_of(table, {"S", "L", "B", "X", "D"}, 0, 500));
  CHECK_THAT(five.log_evidence(), close_to(-1109.14880174, 1e-10));
  CHECK_THAT(five.at("L", "D"), close_to(0.960906887726, 1e-10));
  CHECK_THAT(five.at("D", "S"), close_to(0.0001147308769, 1e-10));
  const ArcProbabilities eight = arc_probabilities(BDeu{1}, table);
  CHECK_THAT(eight.log_evidence(), close_to(-1176.82217774, 1e-10));
  CHECK_THAT(eight.at("A", "E"), close_to(0.173509218832, 1e-10));
  CHECK_THAT(eight.at("S", "D"), close_to(0.000168513137387, 1e-10));
}

}  // namespace networks
