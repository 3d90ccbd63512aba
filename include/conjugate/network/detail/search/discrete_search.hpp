/// \file
/// The search on a complete table of discrete variables, and the checks that go with it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <conjugate/detail/numerics/special/dirichlet.hpp>
#include <conjugate/network/detail/scores/dirichlet_scores.hpp>
#include <conjugate/network/detail/search/graph_search.hpp>

namespace conjugate::network::detail {

/// Calls `use(table)` once its columns have passed the checks of a search. Under `BDe` it is a
/// copy, with the expert's states.
template <DirichletRule Prior, class Use>
auto with_searchable(std::string_view context, [[maybe_unused]] const Prior& prior,
                     const Table& table, Use use) -> decltype(use(table)) {
  if constexpr (SymmetricRule<Prior>) {
    for (const Column<>& column : Access::columns(table)) {
      column.require_searchable(context);
    }
    return use(table);
  } else {
    Table declared = table;
    for (const std::string& variable : table.variables()) {
      declared.declare_states(variable, prior.expert().states(variable));
    }
    return use(declared);
  }
}

/// Parents that nearly single out every row predict each state with the same probability. For a
/// child with many states and few rows, that outscores having no parents, whatever the data.
template <DirichletRule Prior>
void require_replicated(std::string_view context, const SearchData<Prior>& data,
                        const Graph& parents) {
  const auto& rows = data.rows;
  for (std::size_t child = 0; child < parents.size(); ++child) {
    for (const std::size_t member : toggled(parents[child], child)) {
      if (rows.states[member] > few_states) {
        double configurations = 0;  // One that only some copies of a row have counts in part.
        for (const std::uint32_t size : rows.sizes(rows.grouped_by(parents[child]))) {
          configurations += std::min(size * data.weight, 1.0);
        }
        column_of(context, *data.table, rows.variables[member])
            .require_discrete(context, 2 * configurations >
                                           data.weight * static_cast<double>(data.table->size()));
      }
    }
  }
}

/// The cells of each variable's table.
template <class Rows>
std::vector<double> table_sizes(const Rows& rows, const Graph& parents) {
  std::vector<double> sizes;
  for (const Indices& own : parents) {
    sizes.push_back(rows.configurations(toggled(own, sizes.size())));
  }
  return sizes;
}

template <DirichletRule Prior>
void require_room(std::string_view context, const SearchData<Prior>& data, const Graph& required) {
  double total = 0;
  for (const double cells : table_sizes(data.rows, required)) {
    total += cells;
    require_at_most(context, "with the required arcs, the number of cells in the tables", total,
                    max_cells);
    require_at_most(context, "under BDe, the number of cells in a required family",
                    SymmetricRule<Prior> ? 0 : cells, max_expert_cells);
  }
}

/// Removes arcs until the tables fit in a network, each time the one that loses the least score for
/// the cells that it saves.
template <SetScores Scores>
void shrink_to_fit(FamilyCache<Scores>& cache, const DistinctRows<>& rows, Graph& parents) {
  std::vector<double> sizes = table_sizes(rows, parents);
  while (compensated_sum<double>(sizes).high > max_cells) {
    ArcMove best;
    double least_loss = 1e300;
    for (const auto* family : cache.get(parents)) {
      for (const std::size_t parent : family->parents) {
        const double saved =
            sizes[family->child] * (1 - 1 / static_cast<double>(rows.states[parent]));
        const auto lost = static_cast<double>(family->score - family->toggles[parent]);
        if (family->toggles[parent] != ruled_out && saved > 0 && lost / saved < least_loss) {
          least_loss = lost / saved;
          best = {0, parent, family->child, false};
        }
      }
    }

    parents[best.child] = toggled(parents[best.child], best.parent);
    sizes = table_sizes(rows, parents);
  }
}

/// The best graph that is found from `start`, among those that `update` takes.
template <DirichletRule Prior>
Graph search_table(const SearchData<Prior>& data, const Constraints<>& constraints,
                   const Graph& start, const Search& search, ProgressReporter<>& reporter) {
  require_room(search_context, data, start);
  const DirichletScores<Prior> scores{data};
  GraphSearch graphs{scores, constraints, search.threads};
  Graph best =
      graphs
          .run(start, chosen_method(search, start.size()), {search.patience, search.seed}, reporter)
          .parents;
  require_replicated(search_context, data, best);
  shrink_to_fit(graphs.caches().front(), data.rows, best);
  reporter.report(scored_graph(graphs.caches().front().get(best)).score, data.scale);
  return best;
}

}  // namespace conjugate::network::detail
