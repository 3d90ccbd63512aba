/// \file
/// The options of a structure search, and its progress reports.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include <conjugate/core/threads.hpp>
#include <conjugate/network/dag.hpp>

namespace conjugate::network {

enum class Method : std::uint8_t {
  automatic,     ///< `exact` for few variables, and otherwise `order_search` or `mcmc`
  exact,         ///< The optimum, up to 22 variables, or the sum over all graphs, up to 20
  order_search,  ///< A hill climb, and then a search over the orders of the variables
  hill_climb,    ///< Adds, removes or reverses one arc at a time, while the score rises
  mcmc           ///< Draws graphs from their posterior, for `arc_probabilities`
};

struct Progress {
  std::int64_t steps;   ///< The number of reports before this one
  double log_evidence;  ///< That of the best graph so far
};

struct Search {
  Method method = Method::automatic;
  std::vector<Arc> required = {};
  std::vector<Arc> forbidden = {};
  std::optional<std::int64_t> max_parents = {};
  Threads threads{1};
  /// Called on the caller's thread. If it returns false, the best graph so far is the result.
  std::function<bool(const Progress&)> progress = {};
  /// An order search ends after so many restarts in a row that do not raise the score.
  std::int64_t patience = 64;
  /// The length of each Markov chain. A sweep visits every pair of variables.
  std::int64_t sweeps = 250;
  /// For restarts, chains and the completions of missing cells.
  std::uint64_t seed = 0;
};

}  // namespace conjugate::network
