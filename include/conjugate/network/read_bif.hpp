/// \file
/// From a BIF file to a network. Every error names its line.
#pragma once

#include <algorithm>
#include <cstddef>
#include <istream>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <conjugate/network/detail/bif_syntax.hpp>
#include <conjugate/network/network.hpp>

namespace conjugate::network {
namespace detail {

inline std::string read_all(std::istream& stream) {
  if (!stream) {
    refuse("read_bif", "the stream cannot be read: is the file there?");
  }
  constexpr std::streamsize block = 1 << 16U;
  std::string text;
  for (std::streamsize got = block; got == block;) {
    const std::size_t size = text.size();
    text.resize(size + block);
    got = stream.rdbuf()->sgetn(&text[size], block);
    text.resize(size + static_cast<std::size_t>(got));
    if (static_cast<double>(text.size()) > most_file_bytes) {
      refuse("read_bif", "the file is longer than the limit of 256 MiB");
    }
  }
  return text;
}

/// Fills one variable's table from the entries of its block.
class BifTable {
 public:
  BifTable(const Layout& layout, std::size_t variable)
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
        refuse(at_line(entry.start.line), "expected ", count_text(wanted), " probabilities of ",
               name(), ", but found ", count_text(entry.numbers.size()));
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
    std::string text = "the row of " + name();
    const char* separator = " for ";
    for (const std::string_view state : layout_->row_states(variable_, row)) {
      text.append(std::exchange(separator, ", ")).append(in_quotes(state));
    }
    return text;
  }

  [[nodiscard]] std::size_t row_of(const BifEntry& entry) const {
    const std::string context = at_line(entry.start.line);
    std::size_t row = 0;
    for (std::size_t i = 0; i < entry.states.size(); ++i) {
      const std::size_t parent = layout_->parents[variable_][i];
      const Names& states = layout_->states[parent];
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
    const std::span own = std::span{cells_}.subspan(row * width_, width_);
    for (std::size_t k = 0; k < width_; ++k) {
      own[k] = entry.numbers[first + k * stride];
    }
    normalize_row(own, [&]() -> std::string {
      return at_line(entry.start.line).append(": ").append(describe(row));
    });
  }

  const Layout* layout_;
  std::size_t variable_;
  std::size_t width_;
  std::vector<double> cells_;
  std::vector<bool> is_set_;
};

/// Looks the names up, and sets each variable's block. Nothing large is allocated yet.
inline Layout bif_layout(const BifSyntax& file, std::vector<const BifProbability*>& blocks) {
  Layout layout;
  for (const BifVariable& variable : file.variables) {
    if (!layout.variables.add(variable.name.text)) {
      refuse(at_line(variable.name.line), "the variable ", in_quotes(variable.name.text),
             " is declared twice");
    }
    layout.states.emplace_back(at_line(variable.states_line), "state", variable.states);
  }
  layout.parents.resize(layout.size());
  blocks.assign(layout.size(), nullptr);
  double cells = 0;
  for (const BifProbability& block : file.probabilities) {
    const std::string context = at_line(block.child.line);
    const std::size_t child = layout.variables.variable(context, block.child.text);
    if (std::exchange(blocks[child], &block) != nullptr) {
      refuse(context, in_quotes(block.child.text), " has a second probability block");
    }
    layout.parents[child] = layout.find_parents(context, block.parents);
    cells += layout.configurations(layout.family(child));
    require_at_most(context, "the number of cells in the tables", cells, most_cells);
  }
  for (std::size_t i = 0; i < layout.size(); ++i) {
    if (blocks[i] == nullptr) {
      refuse(at_line(file.variables[i].name.line), in_quotes(layout.variables[i]),
             " has no probability block");
    }
  }
  if (const Indices cycle = find_cycle(layout.parents); !cycle.empty()) {
    refuse(at_line(blocks[cycle.front()]->child.line), describe_cycle(layout.variables, cycle));
  }
  return layout;
}

}  // namespace detail

/// Reads the rest of the stream. It throws `std::domain_error` for a malformed file.
[[nodiscard]] inline Network read_bif(std::istream& stream) {
  const std::string text = detail::read_all(stream);
  const detail::BifSyntax file{text};
  std::vector<const detail::BifProbability*> blocks;
  const detail::Layout layout = detail::bif_layout(file, blocks);
  std::vector<Node> nodes;
  nodes.reserve(layout.size());
  for (std::size_t i = 0; i < layout.size(); ++i) {
    nodes.push_back({layout.variables[i], layout.states[i].list(),
                     layout.variables.at(layout.parents[i]),
                     detail::BifTable{layout, i}.read(*blocks[i])});
  }
  return Network{std::move(nodes)};
}

[[nodiscard]] inline Network read_bif(std::istream&& stream) { return read_bif(stream); }

}  // namespace conjugate::network
