/// \file
/// From the parsed blocks of a BIF file to the nodes of a network.
#pragma once

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include <conjugate/network/detail/bif/syntax.hpp>
#include <conjugate/network/detail/layout.hpp>
#include <conjugate/network/node.hpp>

namespace conjugate::network::detail {

/// Fills one variable's table from the entries of its block.
template <class = void>
class BifTable {
 public:
  BifTable(const Layout<>& layout, std::size_t variable)
      : layout_{&layout},
        variable_{variable},
        width_{layout.states[variable].size()},
        cells_(layout.cells(variable)),
        is_set_(cells_.size() / width_) {}

  std::vector<double> read(const BifProbability& block) && {
    const BifEntry* fallback = nullptr;
    for (const BifEntry& entry : block.entries) {
      const bool is_table = entry.start.is("table");
      if (const std::size_t wanted = is_table ? cells_.size() : width_;
          entry.numbers.size() != wanted) {
        refuse(at_line(entry.start.line), "expected ", wanted, " probabilities of ", name(),
               ", but found ", entry.numbers.size());
      }
      if (is_table) {  // The child's state varies slowest.
        for (std::size_t row = 0; row < is_set_.size(); ++row) {
          set(row, entry, row, is_set_.size());
        }
      } else if (!entry.start.is("default")) {
        set(row_of(entry), entry);
      } else if (std::exchange(fallback, &entry) != nullptr) {
        refuse(at_line(entry.start.line), name(), " has a second default");
      }
    }
    for (std::size_t row = 0; row < is_set_.size(); ++row) {
      if (!is_set_[row] && fallback == nullptr) {
        refuse(at_line(block.child.line), describe(row), " is missing");
      }
      if (!is_set_[row]) {
        set(row, *fallback);
      }
    }
    return std::move(cells_);
  }

 private:
  [[nodiscard]] std::string name() const { return in_quotes(layout_->variables[variable_]); }

  [[nodiscard]] std::string describe(std::size_t row) const {
    const Spellings states = layout_->row_states(variable_, row);
    return "the row of " + name() + (states.empty() ? "" : " for " + listed(states));
  }

  [[nodiscard]] std::size_t row_of(const BifEntry& entry) const {
    const std::string context = at_line(entry.start.line);
    std::size_t row = 0;
    for (std::size_t i = 0; i < entry.states.size(); ++i) {
      const std::size_t parent = layout_->parents[variable_][i];
      const Names<>& states = layout_->states[parent];
      row =
          row * states.size() + states.state(context, layout_->variables[parent], entry.states[i]);
    }
    return row;
  }

  void set(std::size_t row, const BifEntry& entry, std::size_t first = 0, std::size_t stride = 1) {
    if (is_set_[row]) {
      refuse(at_line(entry.start.line), describe(row), " is given twice");
    }
    is_set_[row] = true;
    double* const own = &cells_[row * width_];
    for (std::size_t k = 0; k < width_; ++k) {
      own[k] = entry.numbers[first + k * stride];
    }
    normalize_row(own, width_, [&]() -> std::string {
      return at_line(entry.start.line).append(": ").append(describe(row));
    });
  }

  const Layout<>* layout_;
  std::size_t variable_;
  std::size_t width_;
  std::vector<double> cells_;
  std::vector<bool> is_set_;
};

/// No table is allocated until all the names are resolved and the sizes checked.
template <class = void>
std::vector<Node> bif_nodes(const BifSyntax<>& file) {
  Layout<> layout;
  for (const BifVariable& variable : file.variables) {
    declare_variable(layout.variables, variable.name.text, variable.name.line);
    layout.states.emplace_back(at_line(variable.states_line), "state", variable.states);
  }
  layout.parents.resize(layout.size());
  std::vector<const BifProbability*> blocks(layout.size());
  double cells = 0;
  for (const BifProbability& block : file.probabilities) {
    const std::string context = at_line(block.child.line);
    const std::size_t child = layout.variables.variable(context, block.child.text);
    if (std::exchange(blocks[child], &block) != nullptr) {
      refuse(context, in_quotes(block.child.text), " has a second probability block");
    }
    layout.parents[child] = layout.find_parents(context, block.parents);
    cells += layout.configurations(layout.family(child));
    require_at_most(context, "the number of cells in the tables", cells, max_cells);
  }
  for (std::size_t i = 0; i < layout.size(); ++i) {
    if (blocks[i] == nullptr) {
      refuse(at_line(file.variables[i].name.line), in_quotes(layout.variables[i]),
             " has no probability block");
    }
  }
  if (const Indices cycle = find_cycle(layout.parents); !cycle.empty()) {
    require_no_cycle(at_line(blocks[cycle.front()]->child.line), layout.variables, cycle);
  }
  return collect(first_numbers(layout.size()), [&](std::size_t i) -> Node {
    return {layout.variables[i], layout.states[i].list(), layout.variables.at(layout.parents[i]),
            BifTable<>{layout, i}.read(*blocks[i])};
  });
}

}  // namespace conjugate::network::detail
