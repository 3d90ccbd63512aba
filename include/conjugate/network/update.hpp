/// \file
/// `update`, `log_evidence` and `predictive`, where the likelihood is a graph and the data a table.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/core/update.hpp>
#include <conjugate/network/detail/inference/completions.hpp>
#include <conjugate/network/detail/scores/grouping.hpp>
#include <conjugate/network/gaussian_posterior.hpp>
#include <conjugate/network/posterior.hpp>

namespace conjugate {
namespace network::detail {

/// A variable's local score: its term in the log marginal likelihood. Only the cells that occur are
/// visited, since a parent configuration with no data contributes a factor of 1.
template <SymmetricRule Prior, std::floating_point Real = double>
DoubleDouble<Real> local_score(const Prior& prior, const Table& table, const std::string& variable,
                               const std::vector<std::string>& parents) {
  constexpr std::string_view context = "log_evidence";
  const Column<>& child = column_of(context, table, variable);
  Grouping<> rows{child.codes.size()};
  auto cells = static_cast<double>(child.states.size());
  for (const std::string& parent : parents) {
    const Column<>& column = column_of(context, table, parent);
    rows.refine(column.codes, column.states.size());
    cells *= static_cast<double>(column.states.size());
    require_at_most(context, "the number of cells in a table", cells, 1e300);
  }
  if (child.codes.empty() || child.states.size() == 1) {
    return {};
  }
  const double alpha = require_pseudo_count(context, variable, pseudo_count(prior, cells));
  Grouping<> refined = rows;
  refined.refine(child.codes, child.states.size());
  std::vector<std::pair<std::uint32_t, std::uint32_t>> counts(refined.size());  // (row, count)
  for (std::size_t i = 0; i < child.codes.size(); ++i) {
    auto& [row, count] = counts[refined.groups()[i]];
    row = rows.groups()[i];
    ++count;
  }
  std::erase(counts, std::pair<std::uint32_t, std::uint32_t>{});
  counts = sorted(std::move(counts));
  DoubleDouble<Real> sum;
  std::vector<PolyaCell<Real>> row_cells;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    row_cells.push_back({alpha, static_cast<double>(counts[i].second)});
    if (i + 1 == counts.size() || counts[i + 1].first != counts[i].first) {
      const auto unseen = static_cast<double>(child.states.size() - row_cells.size());
      row_cells.push_back({DoubleDouble<double>::product(alpha, unseen), 0.0});
      sum += log_polya(row_cells);
      row_cells.clear();
    }
  }
  return sum;
}

template <DirichletRule Prior>
void require_graph(const Posterior<Prior>& posterior, const Dag& dag) {
  refuse_if(posterior.dag() != dag, "Posterior", "it is the posterior of another graph");
}

}  // namespace network::detail

/// The table may have columns that the graph lacks, and in any order.
template <network::DirichletRule Prior, network::detail::AnyTable Data>
[[nodiscard]] network::Posterior<Prior> update(const Prior& prior, const network::Dag& dag,
                                               Data&& table) {
  network::Posterior<Prior> posterior{prior, dag};
  posterior.observe(table);
  return posterior;
}

/// A posterior is the prior of the next batch.
template <network::DirichletRule Prior, network::detail::AnyTable Data>
[[nodiscard]] network::Posterior<Prior> update(const network::Posterior<Prior>& prior,
                                               Data&& table) {
  network::Posterior<Prior> posterior = prior;
  posterior.observe(table);
  return posterior;
}

template <network::DirichletRule Prior, network::detail::AnyTable Data>
[[nodiscard]] network::Posterior<Prior> update(const network::Posterior<Prior>& prior,
                                               const network::Dag& dag, Data&& table) {
  network::detail::require_graph(prior, dag);
  return update(prior, table);
}

/// The log marginal likelihood of a graph. Under `BDeu` and `K2` its tables are never built, so
/// they may be huge. A few missing cells are summed over, exactly.
template <network::DirichletRule Prior, network::detail::AnyTable Data>
[[nodiscard]] double log_evidence(const Prior& prior, const network::Dag& dag, Data&& table) {
  for (const std::string& variable : dag.variables()) {
    if (network::detail::column_of("log_evidence", table, variable).has_missing) {
      return network::detail::sum_over_completions(prior, dag, table);
    }
  }
  if constexpr (network::detail::SymmetricRule<Prior>) {
    detail::DoubleDouble<double> sum;
    for (const std::string& variable : dag.variables()) {
      network::detail::column_of("log_evidence", table, variable).require_scorable("log_evidence");
    }
    for (const std::string& variable : network::detail::sorted(dag.variables())) {
      sum += network::detail::local_score(prior, table, variable, dag.parents(variable));
    }
    return sum.value();
  } else {
    return update(prior, dag, table).log_evidence();
  }
}

template <network::DirichletRule Prior, network::detail::AnyTable Data>
[[nodiscard]] double log_evidence(const network::Posterior<Prior>& prior, Data&& table) {
  return prior.log_predictive(table);
}

template <network::DirichletRule Prior, network::detail::AnyTable Data>
[[nodiscard]] double log_evidence(const network::Posterior<Prior>& prior, const network::Dag& dag,
                                  Data&& table) {
  network::detail::require_graph(prior, dag);
  return prior.log_predictive(table);
}

template <network::DirichletRule Prior>
[[nodiscard]] network::Network predictive(const network::Posterior<Prior>& posterior) {
  return posterior.predictive();
}

namespace network {
// Argument-dependent lookup does not leave a type's own namespace.
using conjugate::log_evidence;
using conjugate::predictive;
using conjugate::update;
}  // namespace network
}  // namespace conjugate
