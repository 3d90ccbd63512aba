/// \file
/// A network as BIF, and a graph as Graphviz DOT. A name that is refused leaves the stream as it
/// was.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <ostream>
#include <string>
#include <string_view>

#include <conjugate/network/arc_probabilities.hpp>
#include <conjugate/network/detail/bif/spelling.hpp>
#include <conjugate/network/gaussian_network.hpp>
#include <conjugate/network/network.hpp>

namespace conjugate::network {
namespace detail {

/// Other readers handle quotes badly, so a name is quoted only if it is not one word.
template <class = void>
std::string bif_name(std::string_view name) {
  require_quotable(name);
  const std::string text{name};
  return !name.empty() && word_length(name) == name.size() ? text : '"' + text + '"';
}

template <class Range>
std::string bif_names(const Range& names) {
  std::string text;
  for (const std::string_view name : names) {
    text.append(text.empty() ? "" : ", ").append(bif_name(name));
  }
  return text;
}

/// Graphviz reads backslashes and HTML entities in a label, even in quotes. It takes a name that
/// starts with % for one of its own.
template <class = void>
std::string dot_name(std::string_view name) {
  std::string text = "\"";
  for (const char c : name) {
    if (c == '&') {
      text.append("&amp;");
    } else if (c == '%' && text.size() == 1) {
      text.append("&#37;");
    } else if (c == '\n') {
      text.append("\\n");
    } else if (is_control(c)) {
      refuse("write_dot", "DOT cannot hold the control character in ", in_quotes(name));
    } else {
      text.append(c == '"' || c == '\\' ? "\\" : "").append(1, c);
    }
  }
  return text + '"';
}

template <class = void>
void write_all(std::string_view context, std::ostream& stream, const std::string& text) {
  if (!stream.write(text.data(), std::ssize(text)).flush()) {
    refuse(context, "the stream cannot be written");
  }
}

/// Every variable, and then `edges`.
template <class List>
void write_digraph(std::ostream& stream, const List& variables, const std::string& edges) {
  std::string text = "digraph {\n";
  for (const std::string& variable : variables) {
    text += "  " + dot_name(variable) + ";\n";
  }
  write_all("write_dot", stream, text + edges + "}\n");
}

template <class AnyArc>
std::string dot_edge(const AnyArc& arc) {
  return "  " + dot_name(arc.from) + " -> " + dot_name(arc.to);
}

}  // namespace detail

enum class Spelling : std::uint8_t {
  portable,  ///< What another reader would refuse is respelled, and kept in a property.
  verbatim   ///< Every name as it is, in quotes if it is not one word
};

/// `read_bif` gives back the same names and the same bits.
template <class = void>
void write_bif(std::ostream& stream, const Network& original,
               Spelling spelling = Spelling::portable) {
  using detail::bif_name;
  using detail::bif_names;
  const Network network =
      spelling == Spelling::portable ? detail::with_portable_names(original) : original;
  std::string text = "network unknown {\n}\n";
  for (std::size_t i = 0; i < network.nodes().size(); ++i) {
    const Node& node = network.nodes()[i];
    text += "variable " + bif_name(node.variable) + " {\n  type discrete [ " +
            std::to_string(node.states.size()) + " ] { " + bif_names(node.states) + " };\n" +
            detail::name_properties(original.nodes()[i], node) + "}\n";
  }
  const detail::Layout<>& layout = detail::Access::layout(network);
  for (std::size_t i = 0; i < layout.size(); ++i) {
    const Node& node = network.nodes()[i];
    const bool is_root = node.parents.empty();
    text += "probability ( " + bif_name(node.variable) + (is_root ? "" : " | ") +
            bif_names(node.parents) + " ) {\n";
    const std::size_t width = node.states.size();
    for (std::size_t row = 0; row * width < node.probabilities.size(); ++row) {
      text += is_root ? "  table " : "  (" + bif_names(layout.row_states(i, row)) + ") ";
      for (std::size_t k = 0; k < width; ++k) {
        text +=
            detail::to_text(node.probabilities[row * width + k]) + (k + 1 < width ? ", " : ";\n");
      }
    }
    text += "}\n";
  }
  detail::write_all("write_bif", stream, text);
}

template <class = void>
void write_dot(std::ostream& stream, const Dag& dag) {
  std::string edges;
  for (const Arc& arc : dag.arcs()) {
    edges += detail::dot_edge(arc) + ";\n";
  }
  detail::write_digraph(stream, dag.variables(), edges);
}

template <class Model>
  requires std::same_as<Model, Network> || std::same_as<Model, GaussianNetwork>
void write_dot(std::ostream& stream, const Model& network) {
  write_dot(stream, network.dag());
}

/// The arcs whose probability is over `threshold`. Each is labelled with it, and is the thicker and
/// darker for it.
template <std::same_as<ArcProbabilities> Arcs>
void write_dot(std::ostream& stream, const Arcs& arcs, double threshold = 0.1) {
  std::string edges;
  for (const ProbableArc& arc : arcs.arcs(threshold)) {
    const auto percent = static_cast<int>(std::lround(100 * arc.probability));
    edges += detail::dot_edge(arc) + " [label=\" " + std::to_string(percent) +
             "%\", penwidth=" + detail::to_text((20 + percent) / 40.0) + ", color=gray" +
             std::to_string(70 - percent * 7 / 10) + "];\n";
  }
  detail::write_digraph(stream, arcs.variables(), edges);
}

}  // namespace conjugate::network
