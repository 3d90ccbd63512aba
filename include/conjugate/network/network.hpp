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
#include <conjugate/network/detail/inference/incomplete_rows.hpp>
#include <conjugate/network/detail/inference/inference.hpp>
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
    const double* const first = &nodes_[i].probabilities[layout_.row_start(name, i, parents)];
    return {variable, nodes_[i].states, {first, first + nodes_[i].states.size()}};
  }

  /// P(variable | evidence), exactly. Like the next three, it throws if the evidence is impossible.
  [[nodiscard]] StateProbabilities query(std::string_view variable, const Evidence& evidence = {},
                                         MemoryLimit limit = {}) const {
    return given(evidence, limit).query(variable);
  }

  /// The same for several variables together.
  template <detail::TextRange Range = std::initializer_list<detail::NameView>>
  [[nodiscard]] JointProbabilities joint(Range&& variables, const Evidence& evidence = {},
                                         MemoryLimit limit = {}) const {
    return given(evidence, limit).query_all({name, "variable", variables});
  }

  /// The same for each variable, at about twice the cost of one.
  [[nodiscard]] Marginals marginals(const Evidence& evidence = {}, MemoryLimit limit = {}) const {
    return given(evidence, limit).marginals();
  }

  /// The most probable configuration of all the variables that are not observed.
  [[nodiscard]] Explanation most_probable(const Evidence& evidence = {},
                                          MemoryLimit limit = {}) const {
    return given(evidence, limit).most_probable();
  }

  /// P(evidence), which is 0 if it is impossible.
  [[nodiscard]] double probability(const Evidence& evidence, MemoryLimit limit = {}) const {
    return given(evidence, limit).probability();
  }

  /// log P(evidence), which stays finite where the probability underflows.
  [[nodiscard]] double log_probability(const Evidence& evidence, MemoryLimit limit = {}) const {
    return given(evidence, limit).log_probability();
  }

  /// Pearl's do-operator: each of these variables loses its parents, and is set to its state.
  [[nodiscard]] BasicNetwork intervene(const Evidence& settings) const {
    std::vector<Node> changed = nodes_;
    for (const auto& [variable, state] : settings) {
      const std::size_t i = index(variable);
      changed[i].parents.clear();
      changed[i].probabilities.assign(changed[i].states.size(), 0);
      changed[i].probabilities[layout_.states[i].state(name, variable, state)] = 1;
    }
    return BasicNetwork{std::move(changed)};
  }

  /// The table with the missing cells of each row in their most probable configuration, given its
  /// other cells. It must have a column for each variable, and any others stay as they are.
  [[nodiscard]] Table impute(const Table& table, MemoryLimit limit = {}) const {
    return detail::IncompleteRows<>{"impute", layout_, table, limit, detail::BlankRows::kept}
        .imputed(table, nodes_);
  }

  /// The log probability of a table's observed cells, which is −∞ if a row is impossible.
  [[nodiscard]] double log_likelihood(const Table& table, MemoryLimit limit = {}) const {
    return detail::IncompleteRows<>{"log_likelihood", layout_, table, limit}
        .expect(nodes_)
        .log_likelihood;
  }

  /// Independent rows, in a table that has every state declared.
  template <RandomGenerator Generator, std::integral Count>
  [[nodiscard]] Table sample(Generator& generator, Count rows) const {
    const std::int64_t count = detail::require_count(name, "the number of rows", rows);
    detail::require_table_size(name, static_cast<double>(count), nodes_.size());
    Table draws{variables()};
    std::vector<detail::Column<>>& columns = detail::Access::columns(draws);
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

  [[nodiscard]] detail::Inference<> given(const Evidence& evidence, MemoryLimit limit) const {
    return {layout_, nodes_, evidence, limit};
  }

  std::vector<Node> nodes_;
  detail::Layout<> layout_;
};

/// The name to use. The class is a template only so that it is not compiled until it is used.
using Network = BasicNetwork<>;

}  // namespace conjugate::network
