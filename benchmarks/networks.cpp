// Times the searches for a structure, and saves each table for bnlearn.R to do the same.
// Usage: networks DATA_FOLDER OUTPUT_FOLDER

#include <algorithm>
#include <chrono>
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

void write_line(std::ostream& file, const Strings& cells) {
  for (const std::string& cell : cells) {
    file << cell << (&cell == &cells.back() ? '\n' : ',');
  }
}

/// The least wall time of three searches.
void contend(const std::string& data, const std::string& method, const Table& table,
             const Dag& truth, const Search& search) {
  std::chrono::duration<double> least = std::chrono::hours{1};
  Dag found = truth;
  for (int round = 0; round < 3; ++round) {
    const auto start = std::chrono::steady_clock::now();
    found = learn_structure(BDeu{1}, table, search);
    least =
        std::min<std::chrono::duration<double>>(least, std::chrono::steady_clock::now() - start);
  }
  std::cout << data << ',' << method << ',' << least.count() << ',' << std::setprecision(12)
            << log_evidence(BDeu{1}, found, table) - log_evidence(BDeu{1}, truth, table) << ','
            << structural_distance(found, truth) << '\n';
}

void measure(const std::string& folder, const std::string& data, const Table& table,
             const Dag& truth) {
  std::ofstream rows{folder + "/" + data + ".csv"};
  write_line(rows, table.variables());
  for (std::int64_t i = 0; i < table.size(); ++i) {
    write_line(rows, table.row(i));
  }
  std::ofstream arcs{folder + "/" + data + ".arcs"};
  for (const Arc& arc : truth.arcs()) {
    write_line(arcs, {arc.from, arc.to});
  }
  contend(data, "hill climb", table, truth, {.method = Method::hill_climb});
  contend(data, "default", table, truth, {});
  contend(data, "default on 2 threads", table, truth, {.threads = Threads{2}});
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
  measure(to, "alarm", alarm, truth);

  std::mt19937_64 rng{1};
  for (const auto& [name, size] : {std::pair{"alarm", 200'000}, {"hepar2", 20'000}}) {
    const Network net = read_bif(std::ifstream{from + name + ".bif"});
    measure(to, name + std::string{"_drawn"}, net.sample(rng, size), net.dag());
  }
}
