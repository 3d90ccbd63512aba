/// \file
/// Structural EM (Friedman 1998). Each round fits the tables of the current graph, completes the
/// table under them, and searches on the expected counts. Those are averages over several
/// completions, so that the search can count whole rows. A new graph is kept only if its
/// approximate evidence, which comes from an exact E step, is higher.
///
/// Completions follow the current graph, so where most cells are missing they hide the arcs that it
/// lacks. Those are proposed from the available cases instead.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <conjugate/network/detail/inference/em.hpp>
#include <conjugate/network/detail/search/available_cases.hpp>
#include <conjugate/network/detail/search/discrete_search.hpp>

namespace conjugate::network::detail {

/// The same table with its columns, undeclared states and rows sorted, so that draws do not depend
/// on their order. Blank rows are left out.
template <class = void>
Table in_sorted_order(const Table& table) {
  const Indices all = first_numbers(static_cast<std::size_t>(table.size()));
  Table result = selection(search_context, table, sorted(table.variables()), all);
  for (Column<>& column : Access::columns(result)) {
    if (!column.is_declared) {
      result.declare_states(column.variable, sorted(column.states.list()));
      column.is_declared = false;
    }
  }
  Indices rows = all;
  std::erase_if(rows, [&](std::size_t row) -> bool {
    return std::ranges::all_of(Access::columns(result), [row](const Column<>& column) -> bool {
      return column.codes[row] == missing_cell;
    });
  });
  std::sort(rows.begin(), rows.end(), [&](std::size_t a, std::size_t b) -> bool {
    for (const Column<>& column : Access::columns(result)) {
      if (column.codes[a] != column.codes[b]) {
        return column.codes[a] < column.codes[b];
      }
    }
    return false;
  });
  return selection(search_context, result, result.variables(), rows);
}

template <DirichletRule Prior, class Fit = Em<>>
class StructuralEm {
 public:
  StructuralEm(const Prior& prior, const Table& table, const Search& search)
      : prior_{&prior},
        search_{&search},
        order_{table.variables()},
        table_{in_sorted_order(table)},
        constraints_{search_context, search, Access::variables(table_)},
        reporter_{search.progress},
        random_{search.seed} {
    const std::size_t cells = static_cast<std::size_t>(table_.size() + 1) * order_.size();
    copies_ = std::clamp<std::size_t>((std::size_t{1} << 23U) / cells, 1, 16);
  }

  Dag run() && {
    current_ = fitted(constraints_.required(), nullptr);
    // Early completions are poor, so the first rounds search only briefly.
    Search brief = *search_;
    brief.method = brief.method == Method::hill_climb ? brief.method : Method::order_search;
    brief.patience = 0;
    for (const Search* search : {&std::as_const(brief), search_}) {
      for (int round = 0;
           round < max_rounds && (improve(*search) || improve_by_available_cases());) {
        ++round;
      }
    }

    return named_graph(order_, Access::variables(table_), current_.parents);
  }

 private:
  static constexpr int max_rounds = 25;

  struct Fitted {
    Graph parents;
    std::unique_ptr<Fit> em;
    double log_evidence = 0;
  };

  /// EM starts from the tables that a completion gives, if there is one.
  Fitted fitted(const Graph& parents, const Table* start) {
    Posterior<Prior> posterior = prior_for(
        *prior_, named_graph(table_.variables(), Access::variables(table_), parents), table_);
    auto em = std::make_unique<Fit>(posterior, table_, MemoryLimit{});
    if (start != nullptr) {
      posterior.observe(*start);
      em->nodes() = posterior.predictive().nodes();
    } else {
      em->perturb_hidden(table_, random_);
    }
    double before = 0;
    const auto still_rises = [&](const Progress& now) -> bool {
      const double rise = now.log_evidence - std::exchange(before, now.log_evidence);
      return (now.steps < 12 || magnitude(rise) > 0.02) &&
             (start == nullptr || reporter_.report(current_.log_evidence));
    };
    const double log_evidence =
        em->run({.max_steps = 200, .progress = still_rises}).approximate_log_evidence;
    return {parents, std::move(em), log_evidence};
  }

  /// The copies of a cell take one uniform from each stratum, which steadies their counts.
  Table completion() {
    const std::size_t copies = copies_;
    const auto size = static_cast<std::size_t>(table_.size());
    Indices rows(copies * size);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      rows[i] = i % size;
    }
    std::vector<Indices> strata(order_.size(), first_numbers(copies));
    const auto draw = [&](std::size_t copy, std::size_t k,
                          const std::vector<double>& weights) -> std::size_t {
      std::swap(strata[k][copy], strata[k][copy + random_.below(copies - copy)]);
      return index_at_share(weights, (static_cast<double>(strata[k][copy]) + random_.uniform()) /
                                         static_cast<double>(copies));
    };
    return current_.em->rows().completed(
        selection(search_context, table_, table_.variables(), rows), copies, current_.em->nodes(),
        Sum{}, draw);
  }

  /// One round. It returns whether the graph has changed.
  bool improve(const Search& search) {
    if (!reporter_.report(current_.log_evidence)) {
      return false;
    }
    const Table completed = completion();
    ProgressReporter<> inner{[this](const Progress& /*now*/) -> bool {
      return reporter_.report(current_.log_evidence);
    }};
    const Graph found = search_table(SearchData<Prior>{*prior_, completed, {.copies = copies_}},
                                     constraints_, current_.parents, search, inner);
    return found != current_.parents && adopt(found, completed);
  }

  /// Tries all the proposals together, and then ever fewer of the best.
  bool improve_by_available_cases() {
    const auto proceed = [this]() -> bool { return reporter_.report(current_.log_evidence); };
    std::vector<ArcChange> changes =
        available_case_changes(*prior_, table_, constraints_, current_.parents, proceed);
    for (; !changes.empty() && proceed(); changes.resize(changes.size() / 2)) {
      if (adopt(with_changes(current_.parents, changes), completion())) {
        return true;
      }
    }
    return false;
  }

  bool adopt(const Graph& parents, const Table& completed) {
    Fitted next = fitted(parents, &completed);
    const bool is_better = next.log_evidence > current_.log_evidence + 0.1;
    if (is_better) {
      current_ = std::move(next);
    }
    return is_better;
  }

  const Prior* prior_;
  const Search* search_;
  std::vector<std::string> order_;  // of the user's columns
  Table table_;
  Constraints<> constraints_;
  ProgressReporter<> reporter_;
  SplitMix64 random_;
  std::size_t copies_ = 1;
  Fitted current_;
};

}  // namespace conjugate::network::detail
