/// \file
/// The options and the result of expectation–maximisation.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include <conjugate/network/network.hpp>
#include <conjugate/network/search.hpp>

namespace conjugate::network {

struct EmOptions {
  std::int64_t max_steps = 10'000;
  /// It has converged once a step moves no probability by more than this.
  double tolerance = 1e-12;
  /// If it returns false, the tables so far are the result.
  std::function<bool(const Progress&)> progress = {};
  MemoryLimit memory = {};
  /// It decides the start of a variable that is never observed.
  std::uint64_t seed = 0;
};

template <class = void>
struct BasicEmFit {
  static constexpr std::string_view name = "EmFit";

  Network network;
  double log_likelihood;  ///< Of the observed cells, under `network`
  bool converged;
  std::int64_t steps;
  /// By Cheeseman and Stutz (1996). It is exact if no cell is missing, and otherwise a lower bound.
  double approximate_log_evidence;

  [[nodiscard]] Fields<Field<"network", Network>, Field<"log_likelihood", double>,
                       Field<"converged", bool>, Field<"steps", std::int64_t>,
                       Field<"approximate_log_evidence", double>>
  fields() const {
    return {network, log_likelihood, converged, steps, approximate_log_evidence};
  }
};

/// The name to use. The class is a template only so that it is not compiled until it is used.
using EmFit = BasicEmFit<>;

}  // namespace conjugate::network
