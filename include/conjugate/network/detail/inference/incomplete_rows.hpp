/// \file
/// A table with missing cells, under a graph. Given a row's observed cells, its missing ones fall
/// into independent groups: the connected components of the moral graph. Each is a small problem of
/// inference, and rows that pose the same one share its answer.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/detail/numerics/special/log_sum.hpp>
#include <conjugate/network/detail/inference/propagation.hpp>
#include <conjugate/network/table.hpp>

namespace conjugate::network::detail {

/// A number for each cell of each variable's table.
using CellValues = std::vector<std::vector<double>>;

/// The result of an E step.
struct Expectation {
  CellValues counts;
  double log_likelihood = 0;  // of the observed cells
};

enum class BlankRows : bool { skipped, kept };

template <class Rows = std::vector<std::uint32_t>>
class IncompleteRows {
 public:
  /// A row with no observed cell says nothing, so it is left out unless it is to be filled in.
  IncompleteRows(std::string_view context, const Layout<>& layout, const Table& table,
                 MemoryLimit limit, BlankRows blank = BlankRows::skipped)
      : context_{context}, layout_{&layout}, limit_{limit}, children_{reversed(layout.parents)} {
    std::vector<const Column<>*> columns;
    std::vector<Indices> codes;
    for (std::size_t i = 0; i < layout.size(); ++i) {
      columns.push_back(&column_of(context, table, layout.variables[i]));
      codes.push_back(recoding(context, layout.variables[i], columns[i]->states, layout.states[i]));
      counts_.emplace_back(layout.cells(i));
    }
    Indices states(layout.size());
    std::vector<bool> is_missing(layout.size());
    for (std::uint32_t row = 0; std::cmp_less(row, table.size()); ++row) {
      for (std::size_t i = 0; i < layout.size(); ++i) {
        const Code code = columns[i]->codes[row];
        is_missing[i] = code == missing_cell;
        states[i] = is_missing[i] ? 0 : codes[i][code];
      }
      if (blank == BlankRows::kept || contains(is_missing, false)) {
        add_row(row, states, is_missing);
      }
    }
  }

  [[nodiscard]] Expectation expect(const std::vector<Node>& nodes) const {
    Expectation result{counts_};
    LogProduct<double> likelihood;
    for (std::size_t i = 0; i < counts_.size(); ++i) {
      for (std::size_t cell = 0; cell < counts_[i].size(); ++cell) {
        if (counts_[i][cell] > 0) {
          likelihood += counts_[i][cell] * TinyProbability{nodes[i].probabilities[cell]}.log();
        }
      }
    }
    std::vector<TinyProbability> masses;
    for (const auto& [variables, group] : groups_) {
      for (const auto& [starts, rows] : group.cases) {
        const auto weight = static_cast<double>(rows.size());
        const TinyProbability mass =
            group.cells.empty()
                ? add_by_propagation(nodes, group.tree, starts, weight, result.counts)
                : add_by_enumeration(nodes, group, starts, weight, result.counts, masses);
        likelihood += weight * mass.log();
      }
    }
    result.log_likelihood = likelihood.value().high;
    return result;
  }

  /// Fills in `copies` of the table, one after another. `choose(copy, variable, weights)` picks the
  /// state of the tree's variable for a copy; it is called for each row in turn.
  template <class Add, class Choose>
  [[nodiscard]] Table completed(Table table, std::size_t copies, const std::vector<Node>& nodes,
                                Add add, Choose choose) const {
    const std::size_t size = static_cast<std::size_t>(table.size()) / copies;
    std::vector<Column<>*> columns;
    std::vector<std::vector<Code>> codes;  // the table's, or missing while it lacks the state
    for (std::size_t i = 0; i < layout_->size(); ++i) {
      Column<>* const column = columns.emplace_back(&Access::columns(
          table)[Access::variables(table).variable(context_, layout_->variables[i])]);
      column->has_missing = false;
      codes.emplace_back(layout_->states[i].size(), missing_cell);
    }
    const auto set = [&](std::size_t i, std::size_t row, std::size_t state) -> void {
      if (codes[i][state] == missing_cell) {
        codes[i][state] = columns[i]->code_for(context_, layout_->states[i][state]);
      }
      columns[i]->codes[row] = codes[i][state];
    };
    for (const auto& entry : groups_) {
      const CliqueTree<>& tree = entry.second.tree;
      for (const auto& each : entry.second.cases) {
        propagate({context_, &tree, &nodes, &each.first, limit_}, add, [&](auto& passed) -> void {
          require_possible(passed.joint().front(), each.second.front());
          for (std::size_t draw = 0; draw < each.second.size() * copies; ++draw) {
            const std::size_t copy = draw % copies;
            const Indices states = passed.trace_back(
                [&](std::size_t k, const std::vector<double>& weights) -> std::size_t {
                  return choose(copy, k, weights);
                });
            for (std::size_t k = 0; k < states.size(); ++k) {
              set(tree.variables[k], copy * size + each.second[draw / copies], states[k]);
            }
          }
        });
      }
    }
    return table;
  }

  [[nodiscard]] Table imputed(const Table& table, const std::vector<Node>& nodes) const {
    return completed(
        table, 1, nodes, Maximum{},
        [](std::size_t /*copy*/, std::size_t k, const std::vector<double>& weights) -> std::size_t {
          return most_probable_state(k, weights);
        });
  }

 private:
  /// A group with no more configurations than this is enumerated, which is faster.
  static constexpr double few_configurations = 128;

  /// Variables that are missing together.
  struct Group {
    CliqueTree<> tree;
    /// For each configuration, if they are few, its offset in each of the tree's tables.
    std::vector<std::uint32_t> cells;
    /// The rows in which the slices of those tables start at the same cells.
    std::map<Indices, Rows> cases;
  };

  void require_possible(TinyProbability mass, std::uint32_t row) const {
    if (mass.is_zero()) {
      refuse(context_, "row ", row,
             " (from 0) is impossible: its observed cells have probability 0");
    }
  }

  /// It uses up `is_missing`.
  void add_row(std::uint32_t row, const Indices& states, std::vector<bool>& is_missing) {
    std::vector<bool> is_taken(states.size());  // whether a variable's table has a missing cell
    for (std::size_t first = 0; first < states.size(); ++first) {
      if (is_missing[first]) {
        Group& group = group_of(take_component(first, is_missing, is_taken), row);
        group
            .cases[collect(group.tree.tables,
                           [&](const auto& slice) -> std::size_t {
                             return layout_->cell_at(slice.owner, states);
                           })]
            .push_back(row);
      }
    }
    for (std::size_t i = 0; i < states.size(); ++i) {
      counts_[i][layout_->cell_at(i, states)] += is_taken[i] ? 0 : 1;
    }
  }

  Indices take_component(std::size_t first, std::vector<bool>& is_missing,
                         std::vector<bool>& is_taken) const {
    Indices found;
    const auto take = [&](std::size_t variable) -> void {
      if (is_missing[variable]) {
        is_missing[variable] = false;
        found.push_back(variable);
      }
    };
    take(first);
    for (std::size_t done = 0; done < found.size();) {  // It grows meanwhile.
      const std::size_t variable = found[done++];
      for (const std::size_t owner : toggled(children_[variable], variable)) {
        is_taken[owner] = true;
        take(owner);
        std::ranges::for_each(layout_->parents[owner], take);
      }
    }
    return sorted(std::move(found));
  }

  Group& group_of(const Indices& hidden, std::uint32_t row) {
    if (const auto known = groups_.find(hidden); known != groups_.end()) {
      return known->second;
    }
    Indices owners = hidden;
    for (const std::size_t variable : hidden) {
      owners.insert(owners.end(), children_[variable].begin(), children_[variable].end());
    }
    owners = distinct(std::move(owners));
    const std::string context = std::string{context_} + ": row " + std::to_string(row);
    const bool is_small = layout_->configurations(hidden) <= few_configurations;
    Group group{{*layout_,
                 owners,
                 is_small ? hidden : elimination_order(context, *layout_, owners, hidden, {}),
                 {}},
                {},
                {}};
    require_memory(context, group.tree.bytes(messages_in_a_pass * sizeof(double)), limit_);
    if (is_small) {
      group.cells = cells_of(group.tree);
    }
    return groups_.emplace(hidden, std::move(group)).first->second;
  }

  static std::vector<std::uint32_t> cells_of(const CliqueTree<>& tree) {
    std::vector<std::uint32_t> cells;
    Indices states(tree.states.size());
    do {
      for (const auto& slice : tree.tables) {
        cells.push_back(slice.offsets[cell_of(slice.scope, tree.states, states)]);
      }
    } while (next_configuration(states, tree.states));
    return cells;
  }

  /// These two add the expected counts of `weight` rows, and return the probability of one.
  static TinyProbability add_by_enumeration(const std::vector<Node>& nodes, const Group& group,
                                            const Indices& starts, double weight,
                                            CellValues& counts,
                                            std::vector<TinyProbability>& masses) {
    const std::size_t tables = starts.size();
    masses.assign(group.cells.size() / tables, TinyProbability{1});
    for (std::size_t t = 0; t < tables; ++t) {
      const double* const slice = &nodes[group.tree.tables[t].owner].probabilities[starts[t]];
      for (std::size_t i = 0; i < masses.size(); ++i) {
        masses[i] *= TinyProbability{slice[group.cells[i * tables + t]]};
      }
    }
    TinyProbability total;
    for (const TinyProbability mass : masses) {
      total += mass;
    }
    for (std::size_t i = 0; i < masses.size() && !total.is_zero(); ++i) {
      const double share = weight * masses[i].over(total);
      for (std::size_t t = 0; t < tables; ++t) {
        counts[group.tree.tables[t].owner][starts[t] + group.cells[i * tables + t]] += share;
      }
    }
    return total;
  }

  TinyProbability add_by_propagation(const std::vector<Node>& nodes, const CliqueTree<>& tree,
                                     const Indices& starts, double weight,
                                     CellValues& counts) const {
    const auto add = [&](std::size_t t, const std::vector<double>& shares) -> void {
      for (std::size_t i = 0; i < shares.size(); ++i) {
        counts[tree.tables[t].owner][starts[t] + tree.tables[t].offsets[i]] += weight * shares[i];
      }
    };
    TinyProbability total;
    propagate({context_, &tree, &nodes, &starts, limit_}, Sum{}, [&](auto& passed) -> void {
      total = passed.joint().front();
      if (!total.is_zero()) {
        std::move(passed).for_each_table(add);
      }
    });
    return total;
  }

  std::string_view context_;
  const Layout<>* layout_;
  MemoryLimit limit_;
  Graph children_;
  CellValues counts_;  // of the families that a row has whole
  std::map<Indices, Group> groups_;
};

}  // namespace conjugate::network::detail
