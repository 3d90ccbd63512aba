/// \file
/// Saves a graph in the current folder, and draws it through Graphviz where that is installed.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <string>

#include <conjugate/network.hpp>

/// The name is the program's own, and is one word.
template <class Graph>
void draw_graph(const std::string& name, const Graph& graph) {
  std::ofstream file{name + ".dot"};
  conjugate::network::write_dot(file, graph);
  const std::string command = "dot -Tsvg -Nfontname=Helvetica -Efontname=Helvetica -Efontsize=11 " +
                              name + ".dot -o " + name + ".svg 2>/dev/null";
  // NOLINTNEXTLINE(concurrency-mt-unsafe): the demos have one thread
  const bool is_drawn = std::system(command.c_str()) == 0;
  std::cout << "\nSaved as "
            << std::filesystem::absolute(name + (is_drawn ? ".svg" : ".dot")).string()
            << (is_drawn ? "\n" : " (install Graphviz to see it)\n");
}
