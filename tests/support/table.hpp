/// \file
/// Reads the reference tables, which tests/reference/oracle.py writes.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

struct Row {
  std::string text;
  std::string subject;
  std::vector<double> parameters;
  std::string function;
  std::vector<double> argument;
  long double expected = 0;

  /// Relative to |f|, or to max(1, |f|) where f is the log of something that may be near 1.
  [[nodiscard]] double error(long double value) const {
    const bool logarithm =
        function == "log_pdf" || function == "log_evidence" || function == "entropy";
    const long double scale = std::max(std::abs(expected), logarithm ? 1.0L : 0.0L);
    return value == expected ? 0 : static_cast<double>(std::abs(value - expected) / scale);
  }
};

inline std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream{text};
  for (std::string part; std::getline(stream, part, separator);) {
    parts.push_back(part);
  }
  return parts;
}

inline std::vector<std::string> read_lines(const std::string& path) {
  std::ifstream file{path};
  if (!file) {
    throw std::runtime_error("cannot read " + path);
  }
  std::ostringstream text;
  text << file.rdbuf();
  return split(text.str(), '\n');
}

inline std::vector<double> numbers(const std::string& list) {
  std::vector<double> values;
  for (const std::string& part : split(list, ',')) {
    values.push_back(std::strtod(part.c_str(), nullptr));
  }
  return values;
}

inline std::vector<Row> read_table(const std::string& path) {
  const std::vector<std::string> lines = read_lines(path);
  std::vector<Row> rows;
  for (std::size_t i = 1; i < lines.size(); ++i) {
    const std::vector<std::string> cells = split(lines[i], '\t');
    rows.push_back({lines[i], cells.at(0), numbers(cells.at(1)), cells.at(2), numbers(cells.at(3)),
                    std::stold(cells.at(4))});
  }
  return rows;
}
