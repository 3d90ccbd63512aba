/// \file
/// A Bayesian network with known probabilities: exact inference, and forward sampling.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/core/checks.hpp>
#include <conjugate/detail/numerics/random/variates.hpp>
#include <conjugate/network/detail/elimination.hpp>
#include <conjugate/network/evidence.hpp>
#include <conjugate/network/node.hpp>
#include <conjugate/network/table.hpp>

namespace conjugate::network {

/// A graph, and a conditional probability table for each of its variables.
template <class = void>
class BasicNetwork {
 public:
  static constexpr std::string_view name = "Network";

  /// The nodes may come in any order. Each row must add up to 1 within 0.01, which is divided out.
  explicit BasicNetwork(std::vector<Node> nodes)
      : nodes_{std::move(nodes)}, layout_{detail::layout_of(name, nodes_)} {
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
      Node& node = nodes_[i];
      if (node.states.empty()) {
        detail::refuse(name, detail::in_quotes(node.variable), " has no states");
      }
      layout_.require_cells(name, i, node.probabilities.size());
      const std::size_t width = node.states.size();
      for (std::size_t row = 0; row * width < node.probabilities.size(); ++row) {
        detail::normalize_row(&node.probabilities[row * width], width, [&]() -> std::string {
          return "Network: row " + std::to_string(row) + " of " + detail::in_quotes(node.variable);
        });
      }
    }
  }

  explicit BasicNetwork(std::initializer_list<Node> nodes)
      : BasicNetwork(std::vector<Node>(nodes)) {}

  [[nodiscard]] const std::vector<Node>& nodes() const& noexcept { return nodes_; }
  [[nodiscard]] std::vector<Node> nodes() const&& { return nodes_; }
  [[nodiscard]] Fields<Field<"nodes", std::vector<Node>>> fields() const { return {nodes_}; }

  /// The number of variables.
  [[nodiscard]] std::int64_t size() const noexcept { return std::ssize(nodes_); }
  [[nodiscard]] std::vector<std::string> variables() const { return layout_.variables.list(); }
  [[nodiscard]] std::vector<std::string> states(std::string_view variable) const {
    return nodes_[index(variable)].states;
  }
  [[nodiscard]] Dag dag() const { return layout_.dag(); }

  /// The number of probabilities, less one for each row.
  [[nodiscard]] std::int64_t free_parameters() const noexcept {
    std::size_t count = 0;
    for (const Node& node : nodes_) {
      count += node.probabilities.size() - node.probabilities.size() / node.states.size();
    }
    return static_cast<std::int64_t>(count);
  }

  /// The row of a variable's table for the given states of all its parents.
  [[nodiscard]] StateProbabilities row(std::string_view variable,
                                       const Evidence& parents = {}) const {
    const std::size_t i = index(variable);
    return {variable, layout_.states[i],
            &nodes_[i].probabilities[layout_.row_start(name, i, parents)]};
  }

  /// P(variable | evidence), exactly. It throws if the evidence is impossible.
  [[nodiscard]] StateProbabilities query(std::string_view variable,
                                         const Evidence& evidence = {}) const {
    const std::size_t target = index(variable);
    const detail::Indices findings = findings_of(evidence);
    const bool is_unobserved = findings[target] == detail::unobserved;
    const std::vector<detail::TinyProbability> masses =
        joint(is_unobserved ? detail::Indices{target} : detail::Indices{}, findings);
    detail::TinyProbability total;
    for (const detail::TinyProbability mass : masses) {
      total += mass;
    }
    detail::refuse_if(total.is_zero(), name, "the evidence is impossible: its probability is 0");
    std::vector<double> probabilities(nodes_[target].states.size());
    for (std::size_t i = 0; i < masses.size(); ++i) {
      probabilities[is_unobserved ? i : findings[target]] = masses[i].over(total);
    }
    return {variable, layout_.states[target], probabilities.data()};
  }

  /// P(evidence), which is 0 if it is impossible.
  [[nodiscard]] double probability(const Evidence& evidence) const {
    return joint({}, findings_of(evidence)).front().over(detail::TinyProbability{1});
  }

  /// log P(evidence), which stays finite where the probability underflows.
  [[nodiscard]] double log_probability(const Evidence& evidence) const {
    const detail::TinyProbability mass = joint({}, findings_of(evidence)).front();
    return mass.is_zero() ? -detail::plus_infinity<double>() : mass.log();
  }

  /// Independent rows, in a table that has every state declared.
  template <RandomGenerator Generator, std::integral Count>
  [[nodiscard]] Table sample(Generator& generator, Count rows) const {
    const std::int64_t count = detail::require_count(name, "the number of rows", rows);
    detail::require_table_size(name, static_cast<double>(count), nodes_.size());
    Table draws{variables()};
    std::vector<detail::Column<>>& columns = draws.columns_;
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
      draws.declare_states(nodes_[i].variable, nodes_[i].states);
      columns[i].codes.resize(static_cast<std::size_t>(count));
    }
    detail::Variates source{generator};
    for (const std::size_t i : detail::topological_order(layout_.parents)) {
      const std::size_t width = nodes_[i].states.size();
      std::vector<double> cdfs = nodes_[i].probabilities;
      for (std::size_t cell = 0; cell < cdfs.size(); ++cell) {
        cdfs[cell] += cell % width == 0 ? 0 : cdfs[cell - 1];
      }
      for (std::size_t draw = 0; draw < columns[i].codes.size(); ++draw) {
        std::size_t row = 0;
        for (const std::size_t parent : layout_.parents[i]) {
          row = row * nodes_[parent].states.size() + columns[parent].codes[draw];
        }
        const double* const cdf = &cdfs[row * width];
        columns[i].codes[draw] = static_cast<detail::Code>(
            std::lower_bound(cdf, cdf + width, source.uniform() * cdf[width - 1]) - cdf);
      }
    }
    return draws;
  }

 private:
  friend detail::Access;

  [[nodiscard]] std::size_t index(std::string_view variable) const {
    return layout_.variables.variable(name, variable);
  }

  [[nodiscard]] detail::Indices findings_of(const Evidence& evidence) const {
    detail::Indices findings(nodes_.size(), detail::unobserved);
    for (const auto& [variable, state] : evidence) {
      const std::size_t i = index(variable);
      findings[i] = layout_.states[i].state(name, variable, state);
    }
    return findings;
  }

  [[nodiscard]] std::vector<detail::TinyProbability> joint(const detail::Indices& kept,
                                                           const detail::Indices& findings) const {
    return detail::joint_probabilities(layout_, nodes_, kept, findings);
  }

  std::vector<Node> nodes_;
  detail::Layout<> layout_;
};

/// The name to use. The class is a template only so that it is not compiled until it is used.
using Network = BasicNetwork<>;

}  // namespace conjugate::network
