/// \file
/// Random networks, and the slow and plain ways to compute with them that the tests compare with.
#pragma once

#include <cmath>
#include <cstdlib>
#include <fstream>
#include <map>
#include <random>
#include <string>
#include <vector>

#include <conjugate/network.hpp>

#include "support/checks.hpp"
#include "support/data.hpp"

namespace networks {

using namespace conjugate;
using namespace conjugate::network;
using Strings = std::vector<std::string>;
using World = std::map<std::string, std::string>;

/// Each variable has up to `most_states` states and three parents. Names do not follow the arcs.
inline Network random_network(std::mt19937_64& rng, std::size_t size, std::size_t most_states = 3) {
  std::vector<Node> nodes;
  for (std::size_t i = 0; i < size; ++i) {
    Node node{std::string(1, static_cast<char>('a' + rng() % 26)) + std::to_string(i), {}, {}, {}};
    for (std::size_t k = 2 + rng() % (most_states - 1); k-- > 0;) {
      node.states.push_back(std::to_string(k));
    }
    std::size_t rows = 1;
    for (std::size_t j = i; j-- > 0 && node.parents.size() < 3;) {
      if (rng() % (i + 1) < 2) {
        node.parents.push_back(nodes[j].variable);
        rows *= nodes[j].states.size();
      }
    }
    for (; rows > 0; --rows) {
      const auto row = Dirichlet{std::vector(node.states.size(), 0.7)}.sample(rng);
      node.probabilities.insert(node.probabilities.end(), row.begin(), row.end());
    }
    nodes.push_back(node);
  }
  return Network{nodes};
}

inline World named_row(const Table& table, std::int64_t i) {
  World row;
  const Strings states = table.row(i);
  for (const std::string& variable : table.variables()) {
    row.emplace(variable, states[row.size()]);
  }
  return row;
}

/// Some rows and columns of a table, with no states declared.
inline Table part_of(const Table& table, const Strings& columns, std::int64_t first,
                     std::int64_t last) {
  Table part{columns};
  for (std::int64_t i = first; i < last; ++i) {
    const World row = named_row(table, i);
    Strings states;
    for (const std::string& variable : columns) {
      states.push_back(row.at(variable));
    }
    part.add_row(states);
  }
  return part;
}

/// Every configuration of the variables, with its probability.
inline std::vector<std::pair<World, double>> enumerate(const Network& net) {
  std::vector<std::pair<World, double>> worlds{{{}, 1}};
  for (const Node& node : net.nodes()) {  // parents come first
    std::vector<std::pair<World, double>> finer;
    for (auto [row, mass] : worlds) {
      std::size_t cell = 0;
      for (const std::string& parent : node.parents) {
        const Strings states = net.states(parent);
        cell = cell * states.size() +
               static_cast<std::size_t>(std::ranges::find(states, row[parent]) - states.begin());
      }
      for (std::size_t k = 0; k < node.states.size(); ++k) {
        row[node.variable] = node.states[k];
        finer.emplace_back(row, mass * node.probabilities[cell * node.states.size() + k]);
      }
    }
    worlds = finer;
  }
  return worlds;
}

inline Table published_table(const std::string& name) {
  const Strings lines = read_lines(data_path("bn/" + name + ".csv"));
  Table table{split(lines[0], ',')};
  for (std::size_t i = 1; i < lines.size(); ++i) {
    table.add_row(split(lines[i], ','));
  }
  return table;
}

inline Dag published_dag(const std::string& name, const Table& table) {
  Dag dag{table.variables()};
  for (const std::string& line : data_lines("bn/" + name + "_true_arcs.csv")) {
    dag.add_arc(split(line, ',')[0], split(line, ',')[1]);
  }
  return dag;
}

inline Network published_network(const std::string& name) {
  return read_bif(std::ifstream{data_path("bn/" + name + ".bif")});
}

}  // namespace networks
