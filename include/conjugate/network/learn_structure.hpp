/// \file
/// The graph under which a table has the most evidence.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <conjugate/network/detail/exact_search.hpp>
#include <conjugate/network/detail/hill_climb.hpp>
#include <conjugate/network/detail/order_search.hpp>
#include <conjugate/network/search.hpp>

namespace conjugate::network {
namespace detail {

inline Method chosen_method(const Search& search, std::size_t variables) {
  const auto size = static_cast<double>(variables);
  require_at_most(search_context, "the number of variables", size, most_searched_variables);
  require_count(search_context, "patience", search.patience);
  if (search.method == Method::exact) {
    require_at_most(search_context, "the number of variables in an exact search", size,
                    most_exact_variables);
  }
  if (search.method != Method::automatic) {
    return search.method;
  }
  return variables <= 16 ? Method::exact : Method::order_search;
}

template <DirichletRule Prior>
Dag search_graphs(const Prior& prior, const Table& table, const Search& search) {
  const Method method = chosen_method(search, TableAccess::variables(table).size());
  for (const std::string& variable : TableAccess::variables(table).list()) {
    require_searchable(search_context, variable,
                       TableAccess::column(search_context, table, variable));
  }
  const SearchData<Prior> data{prior, table};
  const Constraints constraints{search, data.rows.variables};
  const Graph& start = constraints.required();
  for (std::size_t child = 0; !EvenRule<Prior> && child < start.size(); ++child) {
    require_at_most(search_context, "under BDe, the number of cells in a required family",
                    data.rows.configurations(toggled(start[child], child)), most_expert_cells);
  }

  const auto threads = static_cast<std::size_t>(std::min<std::int64_t>(search.threads.count(), 16));
  TermStore terms;
  std::vector<Families<Prior>> stores(threads, Families<Prior>{data, constraints, terms});
  run_shares(threads, [&](std::size_t share) -> void {
    for (std::size_t child = share; child < start.size(); child += threads) {
      stores[share].get(child, start[child]);
    }
  });

  Reporter reporter{search, data.scale};
  Scored best = hill_climb(stores.front(), start, reporter);
  if (method == Method::order_search && !reporter.is_stopped()) {
    best = order_search(stores, constraints, std::move(best), search.patience, reporter);
  } else if (method == Method::exact && !reporter.is_stopped()) {
    const auto go_on = [&]() -> bool { return reporter.report(best.score); };
    if (const auto optimum = ExactSearch<Prior>{data, constraints}.run(threads, go_on)) {
      best = Scored{stores.front().get(*optimum)};
    }
  }
  reporter.report(best.score);
  return {table.variables(), named_arcs(data.rows.variables, best.parents)};
}

}  // namespace detail

/// The result depends neither on the order of the rows or columns, nor on the number of threads.
template <DirichletRule Prior>
[[nodiscard]] Dag learn_structure(const Prior& prior, const Table& table,
                                  const Search& search = {}) {
  if constexpr (detail::EvenRule<Prior>) {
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
