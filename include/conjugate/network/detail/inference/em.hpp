/// \file
/// The steps of expectation–maximisation for the tables of one graph.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/network/em_fit.hpp>
#include <conjugate/network/posterior.hpp>

namespace conjugate::network::detail {

inline constexpr std::string_view em_context = "expectation_maximization";

template <class Nodes = std::vector<Node>, class Rows = IncompleteRows<>>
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

  [[nodiscard]] Nodes& nodes() noexcept { return nodes_; }
  [[nodiscard]] const Rows& rows() const noexcept { return rows_; }

  /// With equal tables, the states of a variable that is never observed would stay alike for ever.
  void perturb_hidden(const Table& table, SplitMix64& random) {
    for (std::size_t hidden = 0; hidden < nodes_.size() && table.size() > 0; ++hidden) {
      const std::vector<Code>& codes = column_of(em_context, table, nodes_[hidden].variable).codes;
      const bool is_hidden =
          std::ranges::all_of(codes, [](Code code) -> bool { return code == missing_cell; });
      for (std::size_t i = 0; is_hidden && i < nodes_.size(); ++i) {
        if (contains(layout_.parents[i], hidden)) {
          set_table(i, [&](std::size_t cell) -> double {
            return nodes_[i].probabilities[cell] * (0.5 + random.uniform());
          });
        }
      }
    }
  }

  EmFit run(const EmOptions& options) {
    Expectation expected = rows_.expect(nodes_);
    std::int64_t steps = 0;
    bool converged = false;
    std::vector<Nodes> latest;  // since the last extrapolation
    for (; !converged && steps < options.max_steps; ++steps) {
      if (options.progress && !options.progress({steps, log_evidence(expected)})) {
        break;
      }
      if (latest.size() == 3) {
        extrapolate(std::exchange(latest, {}), expected);
      }
      double change = 0;
      for (std::size_t i = 0; i < nodes_.size(); ++i) {
        change = std::max(change, set_table(i, [&](std::size_t cell) -> double {
                            return pseudo_counts_[i][cell] + expected.counts[i][cell];
                          }));
      }
      expected = rows_.expect(nodes_);
      converged = change <= options.tolerance;
      if (steps >= plain_steps) {
        latest.push_back(nodes_);
      }
    }
    return {Network{nodes_}, expected.log_likelihood, converged, steps, log_evidence(expected)};
  }

 private:
  /// The first steps decide which peak is climbed, so they are not hurried.
  static constexpr std::int64_t plain_steps = 8;

  /// What every step raises: the log likelihood plus Σ pseudo-count × log θ.
  [[nodiscard]] double objective(const Expectation& expected) const {
    DoubleDouble<double> sum = expected.log_likelihood;
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
      for (std::size_t cell = 0; cell < pseudo_counts_[i].size(); ++cell) {
        sum += pseudo_counts_[i][cell] * std::log(nodes_[i].probabilities[cell]);
      }
    }
    return sum.value();
  }

  /// SQUAREM (Varadhan and Roland 2008). From three successive θ, with first and second differences
  /// r and v, it tries θ₀ + 2sr + s²v for s = |r|/|v|, and goes back if that is worse.
  void extrapolate(const std::vector<Nodes>& latest, Expectation& expected) {
    const auto differences = [&](std::size_t i, std::size_t cell) -> std::pair<double, double> {
      const double r = latest[1][i].probabilities[cell] - latest[0][i].probabilities[cell];
      return {r, latest[2][i].probabilities[cell] - latest[1][i].probabilities[cell] - r};
    };
    double first = 0;
    double second = 1e-300;
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
      for (std::size_t cell = 0; cell < pseudo_counts_[i].size(); ++cell) {
        const auto [r, v] = differences(i, cell);
        first += r * r;
        second += v * v;
      }
    }
    const double s = std::clamp(std::sqrt(first / second), 1.0, longest_);
    const double before = objective(expected);
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
      set_table(i, [&](std::size_t cell) -> double {
        const auto [r, v] = differences(i, cell);
        return std::max(latest[0][i].probabilities[cell] + s * (2 * r + s * v),
                        latest[2][i].probabilities[cell] / 16);
      });
    }
    if (Expectation there = rows_.expect(nodes_);
        objective(there) >= before - 1e-14 * magnitude(before)) {
      expected = std::move(there);
      longest_ *= s == longest_ ? 4 : 1;
    } else {
      nodes_ = latest[2];
      longest_ = std::max(s / 4, 2.0);
    }
  }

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

  Nodes nodes_;
  Layout<> layout_;
  CellValues pseudo_counts_;
  Rows rows_;
  double longest_ = 4;  // the greatest s to try
};

/// The posterior of no rows, which has the states of a table.
template <DirichletRule Prior>
Posterior<Prior> prior_for(const Prior& prior, const Dag& dag, const Table& table) {
  Posterior<Prior> posterior{prior, dag};
  posterior.observe(selection(em_context, table, dag.variables(), {}));
  return posterior;
}

}  // namespace conjugate::network::detail
