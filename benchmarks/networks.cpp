// Times the searches for a structure and exact inference. It saves the tables and its results, for
// bnlearn.R and agrum.py to do the same.
// Usage: networks DATA_FOLDER OUTPUT_FOLDER

#include <algorithm>
#include <chrono>
#include <concepts>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <random>
#include <sstream>
#include <string>
#include <vector>

#include <conjugate/network.hpp>

using namespace conjugate;
using namespace conjugate::network;

namespace {

using Strings = std::vector<std::string>;

/// The benchmark's own files have no quotes.
std::vector<Strings> read_csv(const std::string& path) {
  std::vector<Strings> rows;
  std::ifstream file;
  file.exceptions(std::ios::failbit);
  file.open(path);
  file.exceptions({});
  for (std::string line; std::getline(file, line);) {
    std::istringstream cells{line};
    rows.emplace_back();
    for (std::string cell; std::getline(cells, cell, ',');) {
      rows.back().push_back(cell);
    }
  }
  return rows;
}

template <class Cell>
void write_line(std::ostream& file, const std::vector<Cell>& cells) {
  for (const Cell& cell : cells) {
    file << cell << (&cell == &cells.back() ? '\n' : ',');
  }
}

/// The least wall time of three calls.
template <std::invocable Call>
double seconds_for(Call call) {
  std::chrono::duration<double> least = std::chrono::hours{1};
  for (int round = 0; round < 3; ++round) {
    const auto start = std::chrono::steady_clock::now();
    call();
    least =
        std::min<std::chrono::duration<double>>(least, std::chrono::steady_clock::now() - start);
  }
  return least.count();
}

template <class Prior, class Data>
void contend(const std::string& data, const std::string& method, const Prior& prior,
             const Data& table, const Dag& truth, const Search& search) {
  Dag found = truth;
  const double seconds =
      seconds_for([&]() -> void { found = learn_structure(prior, table, search); });
  std::cout << data << ',' << method << ',' << seconds << ',' << std::setprecision(12)
            << log_evidence(prior, found, table) - log_evidence(prior, truth, table) << ','
            << structural_distance(found, truth) << '\n';
}

template <class Prior, class Data>
void measure(const std::string& folder, const std::string& data, const Prior& prior,
             const Data& table, const Dag& truth) {
  std::ofstream rows{folder + "/" + data + ".csv"};
  rows.precision(17);
  write_line(rows, table.variables());
  for (std::int64_t i = 0; i < table.size(); ++i) {
    write_line(rows, table.row(i));
  }
  std::ofstream arcs{folder + "/" + data + ".arcs"};
  for (const Arc& arc : truth.arcs()) {
    write_line(arcs, Strings{arc.from, arc.to});
  }
  contend(data, "hill climb", prior, table, truth, {.method = Method::hill_climb});
  contend(data, "default", prior, table, truth, {});
}

/// A variable has up to three parents, and a random table or regression.
template <class AnyNode, class Fill>
std::vector<AnyNode> random_nodes(std::mt19937_64& rng, std::size_t size, Fill fill) {
  std::vector<AnyNode> nodes(size);
  for (std::size_t i = 0; i < size; ++i) {
    nodes[i].variable = std::to_string(rng() % 1000) + "_" + std::to_string(i);
    for (std::size_t tries = i == 0 ? 0 : rng() % 4; tries > 0; --tries) {
      if (const std::string parent = nodes[rng() % i].variable;
          std::ranges::count(nodes[i].parents, parent) == 0) {
        nodes[i].parents.push_back(parent);
      }
    }
    fill(nodes[i]);
  }
  return nodes;
}

/// Each line has a network, the seconds for all its marginals, and the sum of their squares.
void infer(const std::string& from, std::ostream& results) {
  for (const std::string name : {"pigs", "andes", "barley", "munin", "link", "munin1"}) {
    const Network net = read_bif(std::ifstream{from + name + ".bif"});
    const std::vector<Strings> rows = read_csv(from + name + "_evidence.csv");
    Evidence leaves;
    std::for_each(rows.begin() + 1, rows.end(),
                  [&](const Strings& row) -> void { leaves.add(row.at(0), row.at(1)); });
    double squares = 0;
    const double seconds = seconds_for([&]() -> void {
      squares = 0;
      for (const auto& [variable, marginal] : net.marginals(leaves)) {
        for (const auto& [state, probability] : marginal) {
          squares += probability * probability;
        }
      }
    });
    results << name << ',' << seconds << ',' << JunctionTree{net}.bytes() << ','
            << std::setprecision(12) << squares << '\n';
  }
}

}  // namespace

int main(int argc, char** argv) {
  const Strings arguments{argv, argv + argc};
  const std::string from = arguments.at(1) + "/bn/";
  const std::string& to = arguments.at(2);

  const std::vector<Strings> rows = read_csv(from + "alarm.csv");
  Table alarm{rows.front()};
  std::for_each(rows.begin() + 1, rows.end(),
                [&](const Strings& row) -> void { alarm.add_row(row); });
  const std::vector<Strings> arcs = read_csv(from + "alarm_true_arcs.csv");
  Dag truth{alarm.variables()};
  std::for_each(arcs.begin() + 1, arcs.end(),
                [&](const Strings& arc) -> void { truth.add_arc(arc.at(0), arc.at(1)); });
  measure(to, "alarm", BDeu{1}, alarm, truth);

  std::mt19937_64 rng{1};
  for (const auto& [name, size] : {std::pair{"alarm", 200'000}, {"hepar2", 20'000}}) {
    const Network net = read_bif(std::ifstream{from + name + ".bif"});
    measure(to, name + std::string{"_drawn"}, BDeu{1}, net.sample(rng, size), net.dag());
  }

  const GaussianNetwork gaussian{
      random_nodes<GaussianNode>(rng, 50, [&](GaussianNode& node) -> void {
        while (node.coefficients.size() < node.parents.size()) {
          node.coefficients.push_back((rng() % 2 == 0 ? 0.01 : -0.01) *
                                      static_cast<double>(30 + rng() % 50));
        }
      })};
  measure(to, "gaussian", BGe{}, gaussian.sample(rng, 10'000), gaussian.dag());

  const Network wide{random_nodes<Node>(rng, 1000, [&](Node& node) -> void {
    node.states = {"a", "b", "c"};
    while (static_cast<double>(node.probabilities.size()) < std::pow(3, node.parents.size() + 1)) {
      const auto row = Dirichlet{1, 1, 1}.sample(rng);
      node.probabilities.insert(node.probabilities.end(), row.begin(), row.end());
    }
  })};
  contend("wide", "default", BDeu{1}, wide.sample(rng, 2000), wide.dag(), {});

  std::ofstream results{to + "/marginals.txt"};
  infer(from + "large/", results);
}
