/// \file
/// The tables of a network from rows with missing cells, by EM (Lauritzen 1995).
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <conjugate/network/detail/inference/em.hpp>

namespace conjugate::network {

/// Each step sets every row of every table in proportion to its expected counts plus its
/// pseudo-counts. Whether a cell is missing must not depend on its value, given the observed cells.
template <DirichletRule Prior>
[[nodiscard]] EmFit expectation_maximization(const Prior& prior, const Dag& dag, const Table& table,
                                             const EmOptions& options = {}) {
  using namespace detail;
  require_count(em_context, "max_steps", options.max_steps);
  require_nonnegative<double>(em_context, "tolerance", options.tolerance);
  const std::vector<std::string> variables = dag.variables();
  for (std::size_t i = 0; SymmetricRule<Prior> && i < variables.size(); ++i) {
    column_of(em_context, table, variables[i]).require_scorable(em_context);
  }
  Em<> em{prior_for(prior, dag, table), table, options.memory};
  SplitMix64 random{options.seed};
  em.perturb_hidden(table, random);
  return em.run(options);
}

}  // namespace conjugate::network
