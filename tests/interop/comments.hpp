/// \file
/// Compares a result in the manual with the value that its comment gives.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdlib>
#include <iostream>
#include <sstream>
#include <string>
#include <vector>

#include <conjugate/core/fields.hpp>

namespace comments {

struct Written {
  double value;
  double last_place;
};

inline std::vector<Written> numbers_in(const std::string& text) {
  const char* const digits = "0123456789";
  std::vector<Written> numbers;
  std::size_t length = 0;
  for (std::size_t start = text.find_first_of(digits); start != std::string::npos;
       start = text.find_first_of(digits, start + length)) {
    const double size = std::stod(text.substr(start), &length);
    const std::string before = text.substr(0, start);
    std::string unit = text.substr(start, length);  // "2.53e4" becomes "0.01e4"
    const std::size_t last = unit.find_last_of(digits, unit.find('e'));
    for (std::size_t i = 0; i < last; ++i) {
      unit[i] = unit[i] == '.' ? '.' : '0';
    }
    unit[last] = '1';
    numbers.push_back(
        {before.ends_with('-') || before.ends_with("−") ? -size : size, std::stod(unit)});
  }
  return numbers;
}

/// The result's numbers must be the comment's first, to the digits that it shows.
inline void compare(const std::string& result, const std::string& comment) {
  const std::vector<Written> actual = numbers_in(result);
  const std::vector<Written> stated = numbers_in(comment);
  bool agree = !actual.empty() && actual.size() <= stated.size();
  for (std::size_t i = 0; agree && i < actual.size(); ++i) {
    agree = std::abs(actual[i].value - stated[i].value) <= stated[i].last_place / 2;
  }
  if (!agree) {
    std::cerr << "The manual says " << comment << ", but the result is " << result << '\n';
    std::_Exit(EXIT_FAILURE);
  }
}

}  // namespace comments

template <class T>
void check_comment(const T& result, const std::string& comment) {
  std::ostringstream text;
  text.precision(15);
  conjugate::detail::print_value(text, result);
  comments::compare(text.str(), comment);
}
