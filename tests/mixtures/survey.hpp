/// \file
/// A pair for rows of mixed columns, and a survey of students that it fits.
#pragma once

#include <conjugate/conjugate.hpp>

#include "support/data.hpp"

/// Hand span, height, pulse, exercise and smoking.
using Student = std::tuple<std::optional<double>, std::optional<double>, std::optional<int>,
                           std::optional<int>, std::optional<int>>;

inline auto student_prior() {
  using namespace conjugate;
  return Independent{NormalInverseGamma{19, 0.1, InverseGamma{2, Scale{2}}},
                     NormalInverseGamma{170, 0.1, InverseGamma{2, Scale{50}}},
                     Gamma{7.5, Rate{0.1}}, Dirichlet{1, 1, 1}, Dirichlet{1, 1, 1, 1}};
}

inline auto student_columns() {
  namespace of = conjugate::likelihood;
  return of::Independent{of::Normal{}, of::Normal{}, of::Poisson{}, of::Categorical{3},
                         of::Categorical{4}};
}

inline std::vector<Student> some_students() {
  return {{18.5, 173, 92, 2, 0}, {{}, 177.8, 104, 1, 2}, {20, {}, {}, 1, {}}, {{}, {}, {}, {}, {}},
          {23.1, 190, 0, 0, 3},  {17.7, 155, 64, 2, 0},  {18, 165, 70, {}, 0}};
}

/// Each student, after the sex if that is known. States are numbered in the order of their names.
inline std::vector<std::pair<std::optional<int>, Student>> read_survey() {
  std::vector<std::pair<std::optional<int>, Student>> rows;
  for (const std::string& line : data_lines("models/survey.csv")) {
    std::istringstream cells{line};
    const auto next = [&] {
      std::string cell;
      std::getline(cells, cell, ',');
      return cell;
    };
    const auto number = [&]() -> std::optional<double> {
      const std::string cell = next();
      return cell.empty() ? std::nullopt : std::optional{std::stod(cell)};
    };
    const auto state = [&](const std::vector<std::string>& names) -> std::optional<int> {
      const auto found = std::ranges::find(names, next());
      return found == names.end() ? std::nullopt
                                  : std::optional{static_cast<int>(found - names.begin())};
    };
    rows.push_back({state({"Female", "Male"}),
                    {number(), number(), number(), state({"Freq", "None", "Some"}),
                     state({"Heavy", "Never", "Occas", "Regul"})}});
  }
  return rows;
}
