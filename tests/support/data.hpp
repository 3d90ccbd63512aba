/// \file
/// Reads the published data sets, from the folder that `CONJUGATE_DATA_DIR` names.
#pragma once

#include <cstdlib>
#include <string>
#include <vector>

#include "support/catch.hpp"
#include "support/table.hpp"

inline std::string data_path(const std::string& file) {
  const char* const folder = std::getenv("CONJUGATE_DATA_DIR");  // NOLINT(concurrency-mt-unsafe)
  REQUIRE(folder != nullptr);
  return folder + ("/" + file);
}

/// The lines of a CSV file, without its header.
inline std::vector<std::string> data_lines(const std::string& file) {
  const std::vector<std::string> lines = read_lines(data_path(file));
  return {lines.begin() + 1, lines.end()};
}

inline std::vector<double> column(const std::string& file, std::size_t index = 0) {
  std::vector<double> values;
  for (const std::string& line : data_lines(file)) {
    values.push_back(numbers(line).at(index));
  }
  return values;
}
