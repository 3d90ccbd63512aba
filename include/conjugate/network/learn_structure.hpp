/// \file
/// Score-based structure learning: the graph with the greatest marginal likelihood.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <conjugate/network/detail/exact_search.hpp>
#include <conjugate/network/detail/hill_climb.hpp>
#include <conjugate/network/detail/order_search.hpp>
#include <conjugate/network/search.hpp>

namespace conjugate::network {
namespace detail {

template <class = void>
Method chosen_method(const Search& search, std::size_t variables) {
  const auto size = static_cast<double>(variables);
  require_at_most(search_context, "the number of variables", size, max_searched_variables);
  refuse_if(variables == 0, search_context, "the table has been moved from");
  require_count(search_context, "patience", search.patience);
  if (search.method == Method::exact) {
    require_at_most(search_context, "the number of variables in an exact search", size,
                    max_exact_variables);
  }
  if (search.method != Method::automatic) {
    return search.method;
  }
  return variables <= 16 ? Method::exact : Method::order_search;
}

/// Parents that nearly single out every row predict each state with the same probability. For a
/// child with many states and few rows, that outscores having no parents, whatever the data.
template <class = void>
void require_replicated(const Table& table, const DistinctRows<>& rows, const Graph& parents) {
  for (std::size_t child = 0; child < parents.size(); ++child) {
    for (const std::size_t member : toggled(parents[child], child)) {
      if (rows.states[member] > few_states) {
        std::vector<std::uint32_t> sizes = rows.sizes(rows.grouped_by(parents[child]));
        std::erase(sizes, 0U);
        column_of(search_context, table, rows.variables[member])
            .require_discrete(search_context, 2 * std::ssize(sizes) > table.size());
      }
    }
  }
}

template <DirichletRule Prior>
Dag search_graphs(const Prior& prior, const Table& table, const Search& search) {
  const Method method = chosen_method(search, Access::variables(table).size());
  for (const Column<>& column : Access::columns(table)) {
    column.require_searchable(search_context);
  }
  const SearchData<Prior> data{prior, table};
  const Constraints<> constraints{search, data.rows.variables};
  const Graph& start = constraints.required();
  for (std::size_t child = 0; !SymmetricRule<Prior> && child < start.size(); ++child) {
    require_at_most(search_context, "under BDe, the number of cells in a required family",
                    data.rows.configurations(toggled(start[child], child)), max_expert_cells);
  }

  const auto threads = static_cast<std::size_t>(std::min<std::int64_t>(search.threads.count(), 16));
  SharedTerms<> terms;
  std::vector<FamilyCache<Prior>> caches(threads, FamilyCache<Prior>{data, constraints, terms});
  run_shares(threads, [&](std::size_t thread) -> void {
    for (std::size_t child = thread; child < start.size(); child += threads) {
      caches[thread].get(child, start[child]);
    }
  });

  ProgressReporter<> reporter{search, data.scale};
  ScoredGraph<Prior> best = hill_climb(caches.front(), start, reporter);
  if (method == Method::order_search && !reporter.is_stopped()) {
    best = order_search(caches, constraints, std::move(best), search.patience, reporter);
  } else if (method == Method::exact && !reporter.is_stopped()) {
    const auto proceed = [&]() -> bool { return reporter.report(best.score); };
    if (const auto optimum = ExactSearch<Prior>{data, constraints}.run(threads, proceed)) {
      best = ScoredGraph<Prior>{caches.front().get(*optimum)};
    }
  }
  reporter.report(best.score);
  require_replicated(table, data.rows, best.parents);
  return named_graph(table.variables(), data.rows.variables, best.parents);
}

}  // namespace detail

/// The result depends neither on the order of the rows or columns, nor on the number of threads.
template <DirichletRule Prior>
[[nodiscard]] Dag learn_structure(const Prior& prior, const Table& table,
                                  const Search& search = {}) {
  if constexpr (detail::SymmetricRule<Prior>) {
    return detail::search_graphs(prior, table, search);
  } else {
    Table declared = table;
    for (const std::string& variable : table.variables()) {
      declared.declare_states(variable, prior.expert().states(variable));
    }
    return detail::search_graphs(prior, declared, search);
  }
}

}  // namespace conjugate::network
