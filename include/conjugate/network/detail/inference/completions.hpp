/// \file
/// The exact marginal likelihood of a table with a few missing cells: the sum over every way to
/// fill them in.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/network/posterior.hpp>

namespace conjugate::network::detail {

/// The probability of rows in sequence, each predicted from the counts before it.
template <class = void>
class PolyaUrns {
 public:
  PolyaUrns(const Layout<>& layout, CellValues alphas)
      : layout_{&layout}, alphas_{std::move(alphas)} {}

  [[nodiscard]] TinyProbability probability(const std::vector<Indices>& rows) const {
    TinyProbability product{1};
    Indices cells(rows.size());
    for (std::size_t i = 0; i < alphas_.size(); ++i) {
      const std::size_t width = layout_->states[i].size();
      for (std::size_t row = 0; row < rows.size(); ++row) {
        const std::size_t cell = cells[row] = layout_->cell_at(i, rows[row]);
        const std::size_t first = cell - rows[row][i];
        double own = alphas_[i][cell];
        double total = 0;
        for (std::size_t k = first; k < first + width; ++k) {
          total += alphas_[i][k];
        }
        for (std::size_t before = 0; before < row; ++before) {
          own += cells[before] == cell ? 1 : 0;
          total += cells[before] - first < width ? 1 : 0;
        }
        product *= TinyProbability{own / total};
      }
    }
    return product;
  }

 private:
  const Layout<>* layout_;
  CellValues alphas_;
};

template <DirichletRule Prior>
double sum_over_completions(const Prior& prior, const Dag& dag, const Table& table) {
  constexpr std::string_view context = "log_evidence";
  const std::vector<std::string> variables = dag.variables();
  std::vector<const Column<>*> columns;
  for (const std::string& variable : variables) {
    columns.push_back(&column_of(context, table, variable));
    if constexpr (SymmetricRule<Prior>) {
      columns.back()->require_scorable(context);
    }
  }
  Indices complete;
  Indices incomplete;
  for (std::size_t row = 0; std::cmp_less(row, table.size()); ++row) {
    const bool has_gap = std::ranges::any_of(columns, [row](const Column<>* column) -> bool {
      return column->codes[row] == missing_cell;
    });
    (has_gap ? incomplete : complete).push_back(row);
  }
  Posterior<Prior> posterior{prior, dag};
  posterior.observe(selection(context, table, variables, complete));
  const Layout<> layout = layout_of(context, posterior.families());

  std::vector<Indices> rows;
  std::vector<std::pair<std::size_t, std::size_t>> gaps;  // (row, variable)
  Indices sizes;
  auto work = static_cast<double>(incomplete.size() * layout.size());
  for (const std::size_t row : incomplete) {
    Indices& states = rows.emplace_back(layout.size());
    for (std::size_t i = 0; i < states.size(); ++i) {
      if (const Code code = columns[i]->codes[row]; code != missing_cell) {
        states[i] = layout.states[i].state(context, variables[i], columns[i]->states[code]);
      } else {
        gaps.emplace_back(rows.size() - 1, i);
        sizes.push_back(layout.states[i].size());
        work *= static_cast<double>(sizes.back());
      }
    }
    if (work > 0x1p26 || rows.size() > 64) {
      refuse(context, "too many cells are missing to sum over their states, from row ",
             incomplete.front(),
             " (from 0) on; expectation_maximization gives an approximate log evidence");
    }
  }

  const PolyaUrns<> urns{layout, Access::alphas(posterior)};
  TinyProbability total;
  Indices chosen(gaps.size());
  do {
    for (std::size_t k = 0; k < gaps.size(); ++k) {
      rows[gaps[k].first][gaps[k].second] = chosen[k];
    }
    total += urns.probability(rows);
  } while (next_configuration(chosen, sizes));
  return posterior.log_evidence() + total.log();
}

}  // namespace conjugate::network::detail
