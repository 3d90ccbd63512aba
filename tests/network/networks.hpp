/// \file
/// Random networks, and the slow and plain ways to compute with them that the tests compare with.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <map>
#include <random>
#include <sstream>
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

inline double mass_of(const std::vector<std::pair<World, double>>& worlds, const World& evidence) {
  double sum = 0;
  for (const auto& [row, mass] : worlds) {
    sum += std::ranges::includes(row, evidence) ? mass : 0;
  }
  return sum;
}

inline std::vector<Dag> every_dag(const Strings& names) {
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

inline std::string text_of(const std::string& file) {
  std::ostringstream text;
  text << std::ifstream{file}.rdbuf();
  return text.str();
}

inline Network parse(const std::string& text) { return read_bif(std::istringstream{text}); }

inline std::string written(const Network& net) {
  std::ostringstream text;
  write_bif(text, net);
  return text.str();
}

inline std::string replaced(std::string text, const std::string& old, const std::string& fresh) {
  for (auto at = text.find(old); at != std::string::npos; at = text.find(old, at + fresh.size())) {
    text.replace(at, old.size(), fresh);
  }
  return text;
}

inline std::string own_file(const std::string& name) {
  return text_of(CONJUGATE_SOURCE_DIR "/tests/network/files/" + name);
}

/// A copy in which each cell is missing with a probability.
inline Table with_gaps(const Table& table, double share, std::mt19937_64& rng) {
  Table result{table.variables()};
  for (std::int64_t i = 0; i < table.size(); ++i) {
    Strings row = table.row(i);
    for (std::string& cell : row) {
      cell = static_cast<double>(rng() % 1000) < 1000 * share ? "" : cell;
    }
    result.add_row(row);
  }
  return result;
}

/// The posterior probability of each arc and the log evidence, by a list of the graphs.
template <class LogEvidence>
void check_against_list(const ArcProbabilities& found, const std::vector<Dag>& dags,
                        LogEvidence score) {
  std::vector<double> scores(dags.size());
  std::ranges::transform(dags, scores.begin(), score);
  const double best = std::ranges::max(scores);
  std::map<std::pair<std::string, std::string>, double> masses;
  double total = 0;
  for (std::size_t i = 0; i < dags.size(); ++i) {
    total += std::exp(scores[i] - best);
    for (const Arc& arc : dags[i].arcs()) {
      masses[{arc.from, arc.to}] += std::exp(scores[i] - best);
    }
  }
  CHECK_THAT(found.log_evidence(),
             close_to(best + std::log(total / static_cast<double>(dags.size()))));
  for (const std::string& from : found.variables()) {
    for (const std::string& to : found.variables()) {
      CHECK_THAT(found.at(from, to), WithinAbs(masses[{from, to}] / total, 1e-10));
    }
  }
}

inline Table published_table(const std::string& name, const std::string& folder = "bn/") {
  const Strings lines = read_lines(data_path(folder + name + ".csv"));
  Table table{split(lines[0], ',')};
  for (std::size_t i = 1; i < lines.size(); ++i) {
    table.add_row(split(lines[i] + ',', ','));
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
