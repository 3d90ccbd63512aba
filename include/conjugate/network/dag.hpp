/// \file
/// The structure of a network: a directed acyclic graph on named variables.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/core/fields.hpp>
#include <conjugate/network/detail/graph.hpp>
#include <conjugate/network/detail/names.hpp>

namespace conjugate::network {

// Argument-dependent lookup does not leave a type's own namespace.
using conjugate::operator==;
using conjugate::operator<<;

/// A directed edge, from a parent to its child.
struct Arc {
  static constexpr std::string_view name = "Arc";
  std::string from;
  std::string to;

  [[nodiscard]] Fields<Field<"from", std::string>, Field<"to", std::string>> fields() const {
    return {from, to};
  }
};

/// Parents, children and arcs are listed by name. A member that throws changes nothing.
template <class = void>
class BasicDag {
 public:
  static constexpr std::string_view name = "Dag";

  /// The graph with no arcs.
  template <detail::TextRange Range>
  explicit BasicDag(Range&& variables) : BasicDag(variables, {}) {}

  explicit BasicDag(std::initializer_list<detail::NameView> variables) : BasicDag(variables, {}) {}

  template <detail::TextRange Range = std::initializer_list<detail::NameView>>
  BasicDag(Range&& variables, const std::vector<Arc>& arcs)
      : variables_{name, "variable", variables},
        parents_(variables_.size()),
        children_(variables_.size()) {
    for (const Arc& arc : arcs) {
      link(index(arc.from), index(arc.to));
    }
    detail::require_no_cycle(name, variables_, detail::find_cycle(parents_));
  }

  /// It throws if the arc would close a cycle, and does nothing if the arc is there.
  void add_arc(std::string_view from, std::string_view to) {
    const std::size_t parent = index(from);
    const std::size_t child = index(to);
    const bool may_close = !parents_[parent].empty() && !children_[child].empty();
    if (parent == child || (may_close && detail::ancestral_set(parents_, {parent})[child])) {
      detail::refuse(name, "an arc from ", detail::in_quotes(from), " to ", detail::in_quotes(to),
                     " would close a cycle");
    }
    link(parent, child);
  }

  void remove_arc(std::string_view from, std::string_view to) {
    if (!has_arc(from, to)) {
      detail::refuse(name, "there is no arc from ", detail::in_quotes(from), " to ",
                     detail::in_quotes(to));
    }
    std::erase(parents_[index(to)], index(from));
    std::erase(children_[index(from)], index(to));
  }

  [[nodiscard]] bool has_arc(std::string_view from, std::string_view to) const {
    return detail::contains(parents_[index(to)], index(from));
  }

  /// The number of variables.
  [[nodiscard]] std::int64_t size() const noexcept { return std::ssize(parents_); }

  /// In the order given.
  [[nodiscard]] std::vector<std::string> variables() const { return variables_.list(); }

  [[nodiscard]] std::vector<std::string> parents(std::string_view variable) const {
    return variables_.at(parents_[index(variable)]);
  }

  [[nodiscard]] std::vector<std::string> children(std::string_view variable) const {
    return detail::sorted(variables_.at(children_[index(variable)]));
  }

  [[nodiscard]] std::vector<Arc> arcs() const {
    std::vector<Arc> all;
    for (const std::size_t parent : variables_.alphabetical()) {
      for (std::string& child : children(variables_[parent])) {
        all.push_back({variables_[parent], std::move(child)});
      }
    }
    return all;
  }

  /// Parents before their children.
  [[nodiscard]] std::vector<std::string> topological_order() const {
    return variables_.at(detail::topological_order(parents_));
  }

  [[nodiscard]] Fields<ComputedField<"variables", std::vector<std::string>>,
                       ComputedField<"arcs", std::vector<Arc>>>
  fields() const {
    return {variables(), arcs()};
  }

  /// The order of the variables does not matter.
  friend bool operator==(const BasicDag& a, const BasicDag& b) {
    return detail::sorted(a.variables()) == detail::sorted(b.variables()) && a.arcs() == b.arcs();
  }

 private:
  friend detail::Access;

  [[nodiscard]] std::size_t index(std::string_view variable) const {
    return variables_.variable(name, variable);
  }

  void link(std::size_t parent, std::size_t child) {
    detail::Indices& parents = parents_[child];
    const auto place = std::ranges::lower_bound(
        parents, variables_[parent], {},
        [this](std::size_t i) -> const std::string& { return variables_[i]; });
    if (place == parents.end() || *place != parent) {
      detail::make_room(children_[parent], children_[parent].size() + 1);
      parents.insert(place, parent);
      children_[parent].push_back(child);
    }
  }

  detail::Names<> variables_;
  detail::Graph parents_;  // each sorted by name
  detail::Graph children_;
};

/// The name to use. The class is a template only so that it is not compiled until it is used.
using Dag = BasicDag<>;

namespace detail {

/// A numbered graph as a `Dag`, whose variables are listed in `order`.
template <class = void>
Dag named_graph(const std::vector<std::string>& order, const Names<>& variables,
                const Graph& parents) {
  std::vector<Arc> arcs;
  for (std::size_t child = 0; child < parents.size(); ++child) {
    for (const std::size_t parent : parents[child]) {
      arcs.push_back({variables[parent], variables[child]});
    }
  }
  return {order, arcs};
}

}  // namespace detail
}  // namespace conjugate::network
