/// \file
/// One variable of a network, with its conditional probability table or its counts.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <conjugate/network/dag.hpp>

namespace conjugate::network {

/// A variable and its conditional probabilities: a row for each configuration of the parents, the
/// last parent varying fastest, and in each row a probability for each state.
struct Node {
  static constexpr std::string_view name = "Node";
  std::string variable;
  std::vector<std::string> states;
  std::vector<std::string> parents = {};
  std::vector<double> probabilities;

  [[nodiscard]] Fields<Field<"variable", std::string>, Field<"states", std::vector<std::string>>,
                       Field<"parents", std::vector<std::string>>,
                       Field<"probabilities", std::vector<double>>>
  fields() const {
    return {variable, states, parents, probabilities};
  }
};

/// A variable's counts, laid out as a `Node`'s probabilities are.
struct FamilyCounts {
  static constexpr std::string_view name = "FamilyCounts";
  std::string variable;
  std::vector<std::string> states;
  bool is_declared = false;  ///< If not, the states are those found so far, sorted by name.
  std::vector<std::string> parents;
  std::vector<std::int64_t> counts;

  [[nodiscard]] Fields<Field<"variable", std::string>, Field<"states", std::vector<std::string>>,
                       Field<"is_declared", bool>, Field<"parents", std::vector<std::string>>,
                       Field<"counts", std::vector<std::int64_t>>>
  fields() const {
    return {variable, states, is_declared, parents, counts};
  }
};

}  // namespace conjugate::network
