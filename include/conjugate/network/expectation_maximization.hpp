/// \file
/// The tables of a network from rows with missing cells, by EM (Lauritzen 1995).
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/network/posterior.hpp>
#include <conjugate/network/search.hpp>

namespace conjugate::network {

struct EmOptions {
  std::int64_t max_steps = 10'000;
  /// It has converged once no probability is estimated to be further than this from its limit.
  double tolerance = 1e-11;
  /// If it returns false, the tables so far are the result.
  std::function<bool(const Progress&)> progress = {};
  MemoryLimit memory = {};
  /// It decides the start of a variable that is never observed.
  std::uint64_t seed = 0;
};

template <class = void>
struct BasicEmFit {
  static constexpr std::string_view name = "EmFit";

  Network network;
  double log_likelihood;  ///< Of the observed cells, under `network`
  bool converged;
  std::int64_t steps;
  /// By Cheeseman and Stutz (1996). It is exact if no cell is missing, and otherwise a lower bound.
  double approximate_log_evidence;

  [[nodiscard]] Fields<Field<"network", Network>, Field<"log_likelihood", double>,
                       Field<"converged", bool>, Field<"steps", std::int64_t>,
                       Field<"approximate_log_evidence", double>>
  fields() const {
    return {network, log_likelihood, converged, steps, approximate_log_evidence};
  }
};

/// The name to use. The class is a template only so that it is not compiled until it is used.
using EmFit = BasicEmFit<>;

namespace detail {

inline constexpr std::string_view em_context = "expectation_maximization";

template <class = void>
class Em {
 public:
  /// It starts from the prior's means.
  template <DirichletRule Prior>
  Em(const Posterior<Prior>& prior, const Table& table, MemoryLimit limit)
      : nodes_{prior.predictive().nodes()},
        layout_{layout_of(em_context, nodes_)},
        pseudo_counts_{Access::alphas(prior)},
        rows_{em_context, layout_, table, limit} {}

  Em(const Em&) = delete;
  Em& operator=(const Em&) = delete;
  ~Em() = default;

  [[nodiscard]] std::vector<Node>& nodes() noexcept { return nodes_; }
  [[nodiscard]] const IncompleteRows<>& rows() const noexcept { return rows_; }

  /// With equal tables, the states of a hidden variable would stay alike for ever.
  void perturb_children(std::size_t hidden, SplitMix64& random) {
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
      if (contains(layout_.parents[i], hidden)) {
        set_table(i, [&](std::size_t cell) -> double {
          return nodes_[i].probabilities[cell] * (0.5 + random.uniform());
        });
      }
    }
  }

  EmFit run(const EmOptions& options) {
    Expectation expected = rows_.expect(nodes_);
    std::int64_t steps = 0;
    bool converged = false;
    for (double before = 0; !converged && steps < options.max_steps; ++steps) {
      if (options.progress && !options.progress({steps, log_evidence(expected)})) {
        break;
      }
      double change = 0;
      for (std::size_t i = 0; i < nodes_.size(); ++i) {
        change = std::max(change, set_table(i, [&](std::size_t cell) -> double {
                            return pseudo_counts_[i][cell] + expected.counts[i][cell];
                          }));
      }
      expected = rows_.expect(nodes_);
      // Steps shrink by a steady ratio r, so those still to come add up to change × r/(1 − r).
      converged =
          change <= 16 * epsilon<double> ||
          (change <= options.tolerance && change * change <= options.tolerance * (before - change));
      before = change;
    }
    return {Network{nodes_}, expected.log_likelihood, converged, steps, log_evidence(expected)};
  }

 private:
  /// Makes each row of a table proportional to `weight(cell)`, and returns the greatest change.
  template <class Weight>
  double set_table(std::size_t i, Weight weight) {
    std::vector<double>& table = nodes_[i].probabilities;
    std::vector<double> row(layout_.states[i].size());
    double change = 0;
    for (std::size_t first = 0; first < table.size(); first += row.size()) {
      double total = 0;
      for (std::size_t k = 0; k < row.size(); ++k) {
        row[k] = weight(first + k);
        total += row[k];
      }
      for (std::size_t k = 0; k < row.size(); ++k) {
        change = std::max(change, magnitude(row[k] / total - table[first + k]));
        table[first + k] = row[k] / total;
      }
    }
    return change;
  }

  /// log p(expected counts) + log p(observed cells | θ) − log p(expected counts | θ).
  [[nodiscard]] double log_evidence(const Expectation& expected) const {
    DoubleDouble<double> sum = expected.log_likelihood;
    std::vector<PolyaCell<double>> row;
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
      for (std::size_t cell = 0; cell < expected.counts[i].size(); ++cell) {
        const double count = expected.counts[i][cell];
        sum += count > 0 ? -count * std::log(nodes_[i].probabilities[cell]) : 0;
        row.push_back({pseudo_counts_[i][cell], count});
        if (row.size() == layout_.states[i].size()) {
          sum += row.size() > 1 ? log_polya(row) : DoubleDouble<double>{};
          row.clear();
        }
      }
    }
    return sum.value();
  }

  std::vector<Node> nodes_;
  Layout<> layout_;
  CellValues pseudo_counts_;
  IncompleteRows<> rows_;
};

/// The posterior of no rows, which has the states of a table.
template <DirichletRule Prior>
Posterior<Prior> prior_for(const Prior& prior, const Dag& dag, const Table& table) {
  Posterior<Prior> posterior{prior, dag};
  posterior.observe(selection(em_context, table, dag.variables(), {}));
  return posterior;
}

}  // namespace detail

/// Each step sets every row of every table in proportion to its expected counts plus its
/// pseudo-counts. Whether a cell is missing must not depend on its value, given the observed cells.
template <DirichletRule Prior>
[[nodiscard]] EmFit expectation_maximization(const Prior& prior, const Dag& dag, const Table& table,
                                             const EmOptions& options = {}) {
  using namespace detail;
  require_count(em_context, "max_steps", options.max_steps);
  require_nonnegative<double>(em_context, "tolerance", options.tolerance);
  const std::vector<std::string> variables = dag.variables();
  for (std::size_t i = 0; SymmetricRule<Prior> && i < variables.size(); ++i) {
    column_of(em_context, table, variables[i]).require_scorable(em_context);
  }
  Em<> em{prior_for(prior, dag, table), table, options.memory};
  SplitMix64 random{options.seed};
  for (std::size_t i = 0; i < variables.size(); ++i) {
    const std::vector<Code>& codes = column_of(em_context, table, variables[i]).codes;
    if (SymmetricRule<Prior> && !codes.empty() &&
        std::count(codes.begin(), codes.end(), missing_cell) == std::ssize(codes)) {
      em.perturb_children(i, random);
    }
  }
  return em.run(options);
}

}  // namespace conjugate::network
