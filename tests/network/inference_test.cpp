#include "networks.hpp"

namespace networks {

TEST_CASE("Queries agree with the enumerated joint distribution") {
  std::mt19937_64 rng{GENERATE(1U, 2U, 3U, 4U, 5U, 6U)};
  const Network net = random_network(rng, 8);
  const auto worlds = enumerate(net);
  World evidence = named_row(net.sample(rng, 1), 0);
  std::erase_if(evidence, [&](const auto&) { return rng() % 3 != 0; });
  const double total = mass_of(worlds, evidence);
  CHECK_THAT(net.probability(evidence), close_to(total));
  const JunctionTree tree{net};
  CHECK_THAT(tree.probability(evidence), close_to(total));
  for (const auto& [variable, marginal] : tree.marginals(evidence)) {
    for (const auto& [state, probability] : marginal) {
      CHECK_THAT(net.query(variable, evidence).at(state), close_to(probability));
      CHECK_THAT(net.marginals(evidence).at(variable).at(state), close_to(probability));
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
  evidence.erase("0");  // Now b has the odds 27 to 1.
  CHECK_THAT(net.marginals(evidence).at("0").at("x"), close_to((0.9 + 27 * 0.1) / 28));
  const Explanation best = net.most_probable(evidence);
  CHECK(best.states == World{{"0", "y"}, {"class", "b"}});
  CHECK_THAT(best.probability, close_to(27 * 0.9 / 28));
  CHECK_THAT(net.most_probable().log_probability, close_to(std::log(0.75) + 2000 * std::log(0.9)));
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
  CHECK_THROWS_WITH(net.marginals(impossible), says("impossible"));
  CHECK_THROWS_WITH(net.most_probable(impossible), says("impossible"));
  CHECK_THROWS_WITH(net.joint({"Wet", "Wet"}), says("named twice"));
  CHECK_THROWS_AS(net.joint({"Wet", "Season"}).at({"no"}), std::invalid_argument);
  CHECK(net.probability(impossible) == 0);
  CHECK(net.log_probability(impossible) == -inf);
  CHECK_THROWS_WITH(net.query("Dry"), says("no variable"));
  CHECK_THROWS_WITH(net.query("Wet").at("damp"), says("no state"));
  CHECK_THROWS_WITH(net.query("Wet", {{"Wet", "no"}, {"Wet", "yes"}}), says("cannot be both"));
  CHECK_THROWS_AS((Network{{"A", {"x", "y"}, {}, {1}}}), std::invalid_argument);
  CHECK_THROWS_WITH((Network{{"A", {"x"}, {"A"}, {1}}}), says("cycle"));
}

TEST_CASE("Joint queries, explanations and interventions agree with enumeration") {
  std::mt19937_64 rng{GENERATE(1U, 2U, 3U, 4U)};
  const Network net = random_network(rng, 7);
  const Strings names = net.variables();
  const auto worlds = enumerate(net);
  const World drawn = named_row(net.sample(rng, 1), 0);
  const World evidence{*drawn.find(names[6]), *drawn.find(names[2])};
  const double total = mass_of(worlds, evidence);

  const Strings asked{names[5], names[2], names[0]};
  const JointProbabilities joint = JunctionTree{net}.joint(asked, evidence);
  World best;
  double most = 0;
  for (const auto& [row, mass] : worlds) {
    World both = evidence;
    both.insert({*row.find(names[5]), *row.find(names[0])});
    const bool agrees = row.at(names[2]) == evidence.at(names[2]);
    CHECK_THAT(joint.at({row.at(asked[0]), row.at(asked[1]), row.at(asked[2])}),
               close_to(agrees ? mass_of(worlds, both) / total : 0));
    if (std::ranges::includes(row, evidence) && mass > most) {
      most = mass;
      best = row;
    }
  }
  CHECK(joint.at(joint.mode()) == std::ranges::max(joint.probabilities()));
  std::erase_if(best, [&](const auto& entry) { return evidence.contains(entry.first); });
  CHECK(net.most_probable(evidence).states == best);
  CHECK_THAT(JunctionTree{net}.most_probable(evidence).probability, close_to(most / total));

  // The truncated factorisation divides out the table of the variable that is set.
  const World setting{*drawn.find(names[2])};
  double effect = 0;
  for (const auto& [row, mass] : worlds) {
    World parents = row;
    std::erase_if(parents,
                  [&](const auto& entry) { return !net.dag().has_arc(entry.first, names[2]); });
    effect += std::ranges::includes(row, evidence)
                  ? mass / net.row(names[2], parents).at(row.at(names[2]))
                  : 0;
  }
  CHECK_THAT(JunctionTree{net}.intervene(setting).query(names[6]).at(drawn.at(names[6])),
             close_to(effect));
}

TEST_CASE("Cliques of many blocks, with zeros, give each variable's own query") {
  std::mt19937_64 rng{2};
  std::vector<Node> nodes = random_network(rng, 40, 7).nodes();
  for (Node& node : nodes) {  // Every other row rules out its first state.
    for (std::size_t cell = 0; cell < node.probabilities.size(); cell += 2 * node.states.size()) {
      node.probabilities[cell + 1] += std::exchange(node.probabilities[cell], 0);
    }
  }
  const Network net{nodes};
  World evidence = named_row(net.sample(rng, 1), 0);
  std::erase_if(evidence,
                [&](const auto& entry) { return !net.dag().children(entry.first).empty(); });
  const JunctionTree tree{net};
  CHECK(tree.bytes() > 1e5);
  const double total = net.probability(evidence);
  for (const auto& [variable, marginal] : tree.marginals(evidence)) {
    World both = evidence;
    both[variable] = marginal.mode();
    CHECK_THAT(marginal.at(marginal.mode()), close_to(net.probability(both) / total));
  }
  Explanation best = tree.most_probable(evidence);
  best.states.merge(evidence);
  CHECK_THAT(best.probability, close_to(net.probability(best.states) / total));

  CHECK_THROWS_WITH((JunctionTree{net, MemoryLimit{1000}}), says("bytes, but the limit is 1000"));
  CHECK_THROWS_WITH(net.marginals({}, MemoryLimit{1000}), says("would need"));
  CHECK(JunctionTree{net, MemoryLimit{tree.bytes()}}.marginals() == tree.marginals());
}

TEST_CASE("A chain of 20 variables with 1,000 states is answered", "[long]") {
  Strings states;
  for (int k = 0; k < 1000; ++k) {
    states.push_back(std::to_string(k));
  }
  std::vector<double> walk(1'000'000);  // It stays or steps up, around a ring.
  for (std::size_t k = 0; k < 1000; ++k) {
    walk[1000 * k + k] = walk[1000 * k + (k + 1) % 1000] = 0.5;
  }
  std::vector<Node> nodes{{"0", states, {}, std::vector(1000, 0.001)}};
  for (std::size_t i = 1; i < 20; ++i) {
    nodes.push_back({states[i], states, {states[i - 1]}, walk});
  }
  CHECK_THAT(Network{std::move(nodes)}.marginals({{"19", "500"}}).at("0").at("498"),
             close_to(171 / 0x1p19));
}

TEST_CASE("Published marginals and explanations", "[data]") {
  const auto check = [](const std::string& name, const Evidence& evidence, double total,
                        double best) {
    const JunctionTree tree{read_bif(std::ifstream{data_path("models/" + name + ".bif")})};
    const Marginals marginals = tree.marginals(evidence);
    for (const std::string& line : data_lines("models/" + name + "_marginals.csv")) {
      const Strings cells = split(line, ',');
      CHECK_THAT(marginals.at(cells[0]).at(cells[1]), close_to(std::stod(cells[2]), 1e-10));
    }
    CHECK_THAT(tree.probability(evidence), close_to(total, 1e-10));
    CHECK_THAT(tree.most_probable(evidence).probability, close_to(best, 1e-10));
  };
  check("asia", {{"xray", "yes"}, {"dysp", "yes"}}, 0.0706701044, 0.366964874613);
  check("alarm",
        {{"BP", "LOW"}, {"HRBP", "HIGH"}, {"SAO2", "LOW"}, {"EXPCO2", "LOW"}, {"CVP", "HIGH"}},
        0.0410047681507, 0.047062416171);
}

TEST_CASE("The large published networks fit the default limit", "[data][long]") {
  for (const std::string name : {"pigs", "andes", "barley", "munin", "link", "munin1"}) {
    CHECK(JunctionTree{published_network("large/" + name)}.bytes() < 1e9);
  }
}

}  // namespace networks
