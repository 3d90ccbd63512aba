/// \file
/// Arcs that the available cases speak for: the rows in which a variable, its parents and one more
/// are all observed. Scores of different rows cannot be added up, so these are only proposals.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <tuple>
#include <vector>

#include <conjugate/network/detail/search/search_options.hpp>
#include <conjugate/network/update.hpp>

namespace conjugate::network::detail {

/// An arc to add, or to remove if it is there.
struct ArcChange {
  double gain = 0;
  std::size_t parent = 0;
  std::size_t child = 0;
};

/// The log Bayes factor for changing one arc, or 0 if over two rows in three are available.
/// Structural EM then finds the arc from its completions.
template <DirichletRule Prior>
double available_case_gain(const Prior& prior, const Table& table, const Indices& parents,
                           ArcChange change) {
  const Names<>& names = Access::variables(table);
  const Indices members = toggled(
      contains(parents, change.parent) ? parents : toggled(parents, change.parent), change.child);
  Indices rows = first_numbers(static_cast<std::size_t>(table.size()));
  for (const std::size_t member : members) {
    const std::vector<Code>& codes = Access::columns(table)[member].codes;
    std::erase_if(rows, [&](std::size_t row) -> bool { return codes[row] == missing_cell; });
  }
  if (3 * std::ssize(rows) > 2 * table.size()) {
    return 0;
  }
  const Table cases = selection(search_context, table, names.at(members), rows);
  const auto score = [&](const Indices& own) -> double {
    if constexpr (SymmetricRule<Prior>) {
      return local_score(prior, cases, names[change.child], names.at(own)).value();
    } else {
      return local_score(BDeu{prior.equivalent_sample_size()}, cases, names[change.child],
                         names.at(own))
          .value();
    }
  };
  return score(toggled(parents, change.parent)) - score(parents);
}

/// The best change for each variable that has one, the greatest gain first.
template <DirichletRule Prior, std::predicate Proceed>
std::vector<ArcChange> available_case_changes(const Prior& prior, const Table& table,
                                              const Constraints<>& constraints,
                                              const Graph& parents, Proceed proceed) {
  constexpr double most_cells = max_expert_cells;  // which every prior can score
  const auto states = [&](std::size_t i) -> double {
    return static_cast<double>(Access::columns(table)[i].states.size());
  };
  const Ancestors<> ancestors{parents};
  std::vector<ArcChange> changes;
  for (std::size_t child = 0; child < parents.size() && proceed(); ++child) {
    double cells = states(child);
    for (const std::size_t parent : parents[child]) {
      cells *= states(parent);
    }
    ArcChange best{1, child, child};
    for (std::size_t parent = 0; parent < parents.size(); ++parent) {
      const bool may_add =
          constraints.allows(parent, child) && !ancestors.has_path(child, parent) &&
          parents[child].size() < constraints.max_parents() && cells * states(parent) <= most_cells;
      if (contains(parents[child], parent) ? !constraints.requires_arc(parent, child) : may_add) {
        const double gain = available_case_gain(prior, table, parents[child], {0, parent, child});
        best = gain > best.gain ? ArcChange{gain, parent, child} : best;
      }
    }
    if (best.parent != child) {
      changes.push_back(best);
    }
  }
  std::sort(changes.begin(), changes.end(), [](const auto& a, const auto& b) -> bool {
    return std::tie(b.gain, a.child) < std::tie(a.gain, b.child);
  });
  return changes;
}

/// It passes over a change that would now close a cycle.
template <class Changes>
Graph with_changes(Graph parents, const Changes& changes) {
  for (const ArcChange& change : changes) {
    if (!ancestral_set(parents, {change.parent})[change.child]) {
      parents[change.child] = toggled(parents[change.child], change.parent);
    }
  }
  return parents;
}

}  // namespace conjugate::network::detail
