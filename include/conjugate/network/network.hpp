/// \file
/// A Bayesian network whose probabilities are known: exact queries, and draws.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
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
namespace detail {
struct NetworkAccess;
}  // namespace detail

class Network {
 public:
  static constexpr std::string_view name = "Network";

  /// The nodes may come in any order. Each row must add up to 1 within 0.01, which is divided out.
  explicit Network(std::vector<Node> nodes)
      : nodes_{std::move(nodes)}, layout_{detail::layout_of(name, nodes_)} {
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
      Node& node = nodes_[i];
      if (node.states.empty()) {
        detail::refuse(name, detail::in_quotes(node.variable), " has no states");
      }
      detail::require_cells(name, layout_, i, node.probabilities.size());
      const std::size_t width = node.states.size();
      for (std::size_t row = 0; row * width < node.probabilities.size(); ++row) {
        detail::normalize_row(std::span{node.probabilities}.subspan(row * width, width),
                              [&]() -> std::string {
                                return "Network: row " + std::to_string(row) + " of " +
                                       detail::in_quotes(node.variable);
                              });
      }
    }
  }

  explicit Network(std::initializer_list<Node> nodes) : Network(std::vector<Node>(nodes)) {}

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
    const std::span<const double> own =
        table(i).subspan(layout_.row_start(name, i, parents), nodes_[i].states.size());
    return {variable, layout_.states[i], {own.begin(), own.end()}};
  }

  /// P(variable | evidence), exactly. It throws if the evidence is impossible.
  [[nodiscard]] StateProbabilities query(std::string_view variable,
                                         const Evidence& evidence = {}) const {
    const std::size_t target = index(variable);
    const detail::Findings findings = find(evidence);
    const auto observed = findings.find(target);
    const bool is_open = observed == findings.end();
    const std::vector<detail::TinyProbability> masses =
        joint(is_open ? detail::Indices{target} : detail::Indices{}, findings);
    detail::TinyProbability total;
    for (const detail::TinyProbability mass : masses) {
      total += mass;
    }
    if (total.is_zero()) {
      detail::refuse(name, "the evidence is impossible: its probability is 0");
    }
    std::vector<double> shares(nodes_[target].states.size());
    for (std::size_t i = 0; i < masses.size(); ++i) {
      shares[is_open ? i : observed->second] = masses[i].over(total);
    }
    return {variable, layout_.states[target], shares};
  }

  /// P(evidence), which is 0 if it is impossible.
  [[nodiscard]] double probability(const Evidence& evidence) const {
    return joint({}, find(evidence)).front().over(detail::TinyProbability{1});
  }

  /// Its log, which stays finite where the probability underflows.
  [[nodiscard]] double log_probability(const Evidence& evidence) const {
    const detail::TinyProbability mass = joint({}, find(evidence)).front();
    return mass.is_zero() ? -detail::plus_infinity<double>() : mass.log();
  }

  /// Independent rows, in a table that has every state declared.
  template <RandomGenerator Generator, std::integral Count>
  [[nodiscard]] Table sample(Generator& generator, Count rows) const {
    const std::int64_t count = detail::require_count(name, "the number of rows", rows);
    Table draws{layout_.variables.list()};
    for (const Node& node : nodes_) {
      draws.declare_states(node.variable, node.states);
    }
    std::vector<detail::Column>& columns = detail::TableAccess::resize(name, draws, count);
    detail::Variates source{generator};
    for (const std::size_t i : detail::topological_order(layout_.parents)) {
      const std::vector<double> sums = running_sums(i);
      const std::size_t width = nodes_[i].states.size();
      for (std::size_t draw = 0; draw < columns[i].codes.size(); ++draw) {
        std::size_t row = 0;
        for (const std::size_t parent : layout_.parents[i]) {
          row = row * nodes_[parent].states.size() + columns[parent].codes[draw];
        }
        const std::span own = std::span{sums}.subspan(row * width, width);
        columns[i].codes[draw] = static_cast<detail::Code>(
            std::ranges::lower_bound(own, source.uniform() * own.back()) - own.begin());
      }
    }
    return draws;
  }

 private:
  friend detail::NetworkAccess;

  [[nodiscard]] std::size_t index(std::string_view variable) const {
    return layout_.variables.variable(name, variable);
  }

  [[nodiscard]] std::span<const double> table(std::size_t i) const {
    return nodes_[i].probabilities;
  }

  [[nodiscard]] detail::Findings find(const Evidence& evidence) const {
    detail::Findings findings;
    for (const auto& [variable, state] : evidence) {
      const std::size_t i = index(variable);
      findings[i] = layout_.states[i].state(name, variable, state);
    }
    return findings;
  }

  [[nodiscard]] std::vector<detail::TinyProbability> joint(const detail::Indices& kept,
                                                           const detail::Findings& findings) const {
    return detail::Elimination{name, layout_, kept, findings}.run(
        [this](std::size_t i) -> std::span<const double> { return table(i); });
  }

  [[nodiscard]] std::vector<double> running_sums(std::size_t i) const {
    std::vector<double> sums = nodes_[i].probabilities;
    const std::ptrdiff_t width = std::ssize(nodes_[i].states);
    for (auto row = sums.begin(); row != sums.end(); row += width) {
      std::partial_sum(row, row + width, row);
    }
    return sums;
  }

  std::vector<Node> nodes_;
  detail::Layout layout_;
};

namespace detail {

struct NetworkAccess {
  static const Layout& layout(const Network& network) noexcept { return network.layout_; }

  /// The joint law of some variables, of which the last varies fastest.
  static std::vector<TinyProbability> joint(const Network& network, const Indices& variables) {
    return network.joint(variables, {});
  }
};

}  // namespace detail
}  // namespace conjugate::network
