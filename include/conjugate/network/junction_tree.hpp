/// \file
/// A network that is triangulated once, for many queries.
#pragma once

#include <initializer_list>
#include <string_view>
#include <utility>

#include <conjugate/network/network.hpp>

namespace conjugate::network {

/// It has the queries of a `Network`. Evidence only makes the cliques smaller, so whether the
/// marginals fit in memory is known when the tree is built.
template <class = void>
class BasicJunctionTree {
 public:
  static constexpr std::string_view name = "JunctionTree";

  explicit BasicJunctionTree(Network network, MemoryLimit limit = {})
      : network_{std::move(network)}, limit_{limit} {
    const auto tree =
        detail::Inference<>{detail::Access::layout(network_), network_.nodes(), {}, limit}
            .whole_tree();
    order_ = tree.variables;
    bytes_ = tree.bytes(detail::messages_in_a_pass * sizeof(double));
    detail::require_memory(name, bytes_, limit);
  }

  [[nodiscard]] const Network& network() const& noexcept { return network_; }
  [[nodiscard]] Network network() const&& { return network_; }

  /// The memory that a query may take while it runs.
  [[nodiscard]] double bytes() const noexcept { return bytes_; }

  [[nodiscard]] Marginals marginals(const Evidence& evidence = {}) const {
    return given(evidence).marginals();
  }
  [[nodiscard]] Explanation most_probable(const Evidence& evidence = {}) const {
    return given(evidence).most_probable();
  }
  [[nodiscard]] double probability(const Evidence& evidence) const {
    return given(evidence).probability();
  }
  [[nodiscard]] double log_probability(const Evidence& evidence) const {
    return given(evidence).log_probability();
  }
  [[nodiscard]] StateProbabilities query(std::string_view variable,
                                         const Evidence& evidence = {}) const {
    return given(evidence).query(variable);
  }
  template <detail::TextRange Range = std::initializer_list<detail::NameView>>
  [[nodiscard]] JointProbabilities joint(Range&& variables, const Evidence& evidence = {}) const {
    return given(evidence).query_all({name, "variable", variables});
  }

  /// An intervention only removes arcs, so the triangulation still serves.
  [[nodiscard]] BasicJunctionTree intervene(const Evidence& settings) const {
    BasicJunctionTree tree = *this;
    tree.network_ = network_.intervene(settings);
    return tree;
  }

  [[nodiscard]] Fields<Field<"network", Network>, Field<"limit", MemoryLimit>> fields() const {
    return {network_, limit_};
  }

 private:
  [[nodiscard]] detail::Inference<> given(const Evidence& evidence) const {
    return {detail::Access::layout(network_), network_.nodes(), evidence, limit_, &order_};
  }

  Network network_;
  MemoryLimit limit_;
  detail::Indices order_;
  double bytes_ = 0;
};

/// The name to use. The class is a template only so that it is not compiled until it is used.
using JunctionTree = BasicJunctionTree<>;

}  // namespace conjugate::network
