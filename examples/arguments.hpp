/// \file
/// Reads the arguments of the demos. A bad one throws `std::invalid_argument`.
#pragma once

#include <charconv>
#include <cstdint>
#include <exception>
#include <fstream>
#include <iostream>
#include <stdexcept>
#include <string>
#include <vector>

/// As many counts as there are `defaults`, which stand in if none is given.
inline std::vector<std::int64_t> read_counts(int argc, char** argv,
                                             std::vector<std::int64_t> defaults,
                                             const std::string& usage) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (!words.empty() && words.size() != defaults.size()) {
    throw std::invalid_argument("give the counts " + usage + ", or none");
  }
  for (std::size_t i = 0; i < words.size(); ++i) {
    const char* const last = words[i].data() + words[i].size();
    const auto [end, error] = std::from_chars(words[i].data(), last, defaults[i]);
    if (error != std::errc{} || end != last || defaults[i] < 0 || defaults[i] > 1'000'000'000'000) {
      throw std::invalid_argument('"' + words[i] + "\" is not a whole number from 0 to 1e12");
    }
  }
  return defaults;
}

/// The numbers of a file that has a header, and then two on each line.
inline std::vector<double> read_pairs(const std::string& path) {
  std::ifstream file{path};
  std::string header;
  std::getline(file, header);
  std::vector<double> values;
  double x = 0;
  double y = 0;
  char comma = 0;
  bool is_right = true;
  while (is_right && !(file >> std::ws).eof()) {
    is_right = file >> x >> comma >> y && comma == ',';
    values.insert(values.end(), {x, y});
  }
  if (!is_right || values.empty()) {
    throw std::invalid_argument(path + " must have a header, and then lines such as 3.6,79");
  }
  return values;
}

/// Prints an error, and returns the program's exit status.
inline int failure(const std::string& program, const std::exception& error) {
  std::cerr << program << ": " << error.what() << '\n';
  return 1;
}
