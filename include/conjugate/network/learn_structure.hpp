/// \file
/// Score-based structure learning: the graph with the greatest marginal likelihood.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>

#include <conjugate/network/detail/scores/gaussian_scores.hpp>
#include <conjugate/network/detail/search/discrete_search.hpp>
#include <conjugate/network/detail/search/structural_em.hpp>
#include <conjugate/network/search.hpp>

namespace conjugate::network {

/// The result depends neither on the order of the rows or columns, nor on the number of threads. If
/// the table has missing cells, it is found by structural EM.
template <DirichletRule Prior>
[[nodiscard]] Dag learn_structure(const Prior& prior, const Table& table,
                                  const Search& search = {}) {
  using namespace detail;
  chosen_method(search, Access::variables(table).size());
  return with_searchable(search_context, prior, table, [&](const Table& checked) -> Dag {
    if (has_missing(checked)) {
      return StructuralEm<Prior>{prior, checked, search}.run();
    }
    const SearchData<Prior> data{prior, checked, {}};
    const Constraints<> constraints{search_context, search, data.rows.variables};
    ProgressReporter<> reporter{search.progress};
    const Graph best = search_table(data, constraints, constraints.required(), search, reporter);

    return named_graph(table.variables(), data.rows.variables, best);
  });
}

template <std::same_as<BGe> Prior>
[[nodiscard]] Dag learn_structure(const Prior& prior, const RealTable& table,
                                  const Search& search = {}) {
  using namespace detail;
  const Method method = chosen_method(search, Access::variables(table).size());
  const GaussianScores<Prior> scores{search_context, prior, table};
  // With few rows, ever more parents fit ever better by chance, and a local search would not end.
  Search bounded = search;
  if (method != Method::exact && !search.max_parents) {
    const Constraints<> given{search_context, search, scores.variables()};
    std::int64_t most = std::max<std::int64_t>(table.size() / 10, 3);
    for (const Indices& required : given.required()) {
      most = std::max<std::int64_t>(most, std::ssize(required));
    }
    bounded.max_parents = most;
  }
  const Constraints<> constraints{search_context, bounded, scores.variables()};
  ProgressReporter<> reporter{search.progress};
  const ScoredGraph best = GraphSearch{scores, constraints, search.threads}.run(
      constraints.required(), method, {search.patience, search.seed}, reporter);
  reporter.report(best.score, scores.scale());
  return named_graph(table.variables(), scores.variables(), best.parents);
}

}  // namespace conjugate::network
