/// \file
/// The sufficient statistic of a table under a graph: the counts of each variable with its parents.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/core/detail/all_or_nothing.hpp>
#include <conjugate/network/detail/layout.hpp>
#include <conjugate/network/node.hpp>
#include <conjugate/network/table.hpp>

namespace conjugate::network::detail {

/// A member that throws leaves the counts as they were.
template <class = void>
class NetworkCounts {
 public:
  static constexpr std::string_view context = "Posterior";

  /// Checks the counts of each family, and that all have the same total.
  explicit NetworkCounts(std::vector<FamilyCounts> families)
      : families_{std::move(families)}, layout_{layout_of(context, families_)} {
    for (std::size_t i = 0; i < families_.size(); ++i) {
      const FamilyCounts& family = families_[i];
      if (family.parents != sorted(family.parents) ||
          (!family.is_declared && family.states != sorted(family.states))) {
        refuse(context, "the parents of ", in_quotes(family.variable),
               ", and its states unless they are declared, must be sorted by name");
      }
      layout_.require_cells(context, i, family.counts.size());
      std::int64_t total = 0;
      for (const std::int64_t count : family.counts) {
        total = more_rows(total, require_count(context, "one of the counts", count));
      }
      if (i > 0 && total != rows_) {
        refuse(context, "the counts of ", in_quotes(family.variable), " add up to ", total,
               ", but those before add up to ", rows_);
      }
      rows_ = total;
    }
  }

  [[nodiscard]] const std::vector<FamilyCounts>& families() const {
    mark_.require_unmoved(context);
    return families_;
  }

  [[nodiscard]] const Layout<>& layout() const {
    mark_.require_unmoved(context);
    return layout_;
  }

  [[nodiscard]] std::int64_t rows() const noexcept { return rows_; }

  /// The same counts, with cells for the states of a table too.
  [[nodiscard]] NetworkCounts with_states_of(const Table& table) const {
    return widened(states_in(table)).value_or(*this);
  }

  void add(const Table& table) {
    const std::int64_t total = more_rows(rows_, table.size());
    if (std::optional<NetworkCounts> wider = widened(states_in(table))) {
      wider->count(table);
      *this = std::move(*wider);
    } else {
      count(table);
    }
    rows_ = total;
  }

  /// The graphs must be equal.
  void merge(const NetworkCounts& other) {
    const std::int64_t total = more_rows(rows_, other.rows_);
    std::vector<States> offered;
    for (const FamilyCounts& family : families_) {
      const std::size_t theirs = other.layout_.variables.variable(context, family.variable);
      offered.push_back({&other.layout_.states[theirs], other.families_[theirs].is_declared});
    }
    NetworkCounts sum = widened(offered).value_or(*this);
    sum.add_counts(other);
    sum.rows_ = total;
    *this = std::move(sum);
  }

 private:
  struct States {
    const Names<>* names;
    bool is_declared;
  };

  static std::int64_t more_rows(std::int64_t rows, std::int64_t more) {
    if (more > (std::int64_t{1} << 53U) - rows) {
      refuse(context, "the number of rows would pass the limit of 2^53");
    }
    return rows + more;
  }

  [[nodiscard]] Indices recode(std::size_t variable, const Names<>& states) const {
    return recoding(context, layout_.variables[variable], states, layout_.states[variable]);
  }

  [[nodiscard]] std::vector<States> states_in(const Table& table) const {
    std::vector<States> offered;
    for (const FamilyCounts& family : families()) {
      const Column<>& column = column_of(context, table, family.variable);
      column.require_complete(context);
      column.require_no_marker(context, layout_.states[offered.size()]);
      offered.push_back({&column.states, column.is_declared});
    }
    return offered;
  }

  /// Counts rows whose states are all known. It allocates only before the first change.
  void count(const Table& table) {
    std::vector<const Column<>*> columns;
    std::vector<Indices> codes;
    std::vector<Indices> members;
    for (std::size_t i = 0; i < families_.size(); ++i) {
      columns.push_back(&column_of(context, table, layout_.variables[i]));
      codes.push_back(recode(i, columns[i]->states));
      members.push_back(layout_.family(i));
    }
    std::vector<std::uint32_t> cells(static_cast<std::size_t>(table.size()));
    for (std::size_t i = 0; i < families_.size(); ++i) {
      cells.assign(cells.size(), 0);
      for (const std::size_t member : members[i]) {
        const std::vector<Code>& given = columns[member]->codes;
        const Indices& own = codes[member];
        const std::size_t states = layout_.states[member].size();
        for (std::size_t row = 0; row < cells.size(); ++row) {
          cells[row] = static_cast<std::uint32_t>(cells[row] * states + own[given[row]]);
        }
      }
      for (const std::uint32_t cell : cells) {
        ++families_[i].counts[cell];
      }
    }
  }

  /// Declared states must include all the others. Undeclared ones are united, and sorted by name.
  [[nodiscard]] std::vector<std::string> union_of_states(std::size_t variable,
                                                         States offered) const {
    const FamilyCounts& own = families_[variable];
    if (offered.is_declared) {
      recoding(context, own.variable, layout_.states[variable], *offered.names);
    }
    if (own.is_declared) {
      static_cast<void>(recode(variable, *offered.names));
      return own.states;
    }
    if (offered.is_declared) {
      return offered.names->list();
    }
    Names<> all = layout_.states[variable];
    for (const std::string& state : offered.names->list()) {
      all.add(state);
    }
    if (all.size() > layout_.states[variable].size()) {
      require_one_spelling(context, own.variable, *offered.names, layout_.states[variable]);
    }
    return all.at(all.alphabetical());
  }

  /// The same counts with cells for the states offered, or nothing if none is new.
  [[nodiscard]] std::optional<NetworkCounts> widened(const std::vector<States>& offered) const {
    std::vector<FamilyCounts> wider;
    bool differs = false;
    for (std::size_t i = 0; i < families_.size(); ++i) {
      const FamilyCounts& own = families_[i];
      wider.push_back({own.variable,
                       union_of_states(i, offered[i]),
                       own.is_declared || offered[i].is_declared,
                       own.parents,
                       {}});
      differs = differs || wider[i].states != own.states || wider[i].is_declared != own.is_declared;
    }
    if (!differs) {
      return std::nullopt;
    }
    NetworkCounts next{layout_of(context, wider), std::move(wider), rows_};
    next.add_counts(*this);
    return next;
  }

  NetworkCounts(Layout<> layout, std::vector<FamilyCounts>&& families, std::int64_t rows)
      : families_{std::move(families)}, layout_{std::move(layout)}, rows_{rows} {
    for (std::size_t i = 0; i < families_.size(); ++i) {
      families_[i].counts.resize(layout_.cells(i));
    }
  }

  /// Adds the counts of `other`, all of whose states are known here.
  void add_counts(const NetworkCounts& other) {
    for (std::size_t i = 0; i < families_.size(); ++i) {
      const auto theirs = [&](std::size_t variable) -> std::size_t {
        return other.layout_.variables.variable(context, layout_.variables[variable]);
      };
      const std::vector<std::int64_t>& counts = other.families_[theirs(i)].counts;
      if (counts.empty()) {
        continue;
      }
      Indices cells{0};  // the cell here for each of the other's
      for (const std::size_t member : layout_.family(i)) {
        const Indices codes = recode(member, other.layout_.states[theirs(member)]);
        Indices finer;
        for (const std::size_t cell : cells) {
          for (const std::size_t code : codes) {
            finer.push_back(cell * layout_.states[member].size() + code);
          }
        }
        cells = std::move(finer);
      }
      for (std::size_t cell = 0; cell < cells.size(); ++cell) {
        families_[i].counts[cells[cell]] += counts[cell];
      }
    }
  }

  std::vector<FamilyCounts> families_;
  Layout<> layout_;
  std::int64_t rows_ = 0;
  MoveMark mark_;
};

}  // namespace conjugate::network::detail
