/// \file
/// A network as BIF, and a graph as Graphviz DOT. A name that is refused leaves the stream as it
/// was.
#pragma once

#include <algorithm>
#include <cstddef>
#include <ostream>
#include <string>
#include <string_view>

#include <conjugate/network/detail/bif_tokens.hpp>
#include <conjugate/network/network.hpp>

namespace conjugate::network {
namespace detail {

inline bool is_control(char c) noexcept { return static_cast<unsigned char>(c) < ' ' && c != '\t'; }

/// Other readers handle quotes badly, so a name is quoted only if it is not one word. The format
/// has no escapes.
template <class = void>
std::string bif_name(std::string_view name) {
  if (std::ranges::any_of(name, [](char c) -> bool { return c == '"' || is_control(c); })) {
    refuse("write_bif", "BIF cannot hold the name ", in_quotes(name),
           ", which has a quotation mark or a control character");
  }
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

/// Graphviz reads backslashes and HTML entities in a label, even in quotes.
template <class = void>
std::string dot_name(std::string_view name) {
  std::string text = "\"";
  for (const char c : name) {
    if (c == '&') {
      text.append("&amp;");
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

}  // namespace detail

/// `read_bif` gives back the same bits.
template <class = void>
void write_bif(std::ostream& stream, const Network& network) {
  using detail::bif_name;
  using detail::bif_names;
  std::string text = "network unknown {\n}\n";
  for (const Node& node : network.nodes()) {
    text += "variable " + bif_name(node.variable) + " {\n  type discrete [ " +
            std::to_string(node.states.size()) + " ] { " + bif_names(node.states) + " };\n}\n";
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
  std::string text = "digraph {\n";
  for (const std::string& variable : dag.variables()) {
    text += "  " + detail::dot_name(variable) + ";\n";
  }
  for (const Arc& arc : dag.arcs()) {
    text += "  " + detail::dot_name(arc.from) + " -> " + detail::dot_name(arc.to) + ";\n";
  }
  detail::write_all("write_dot", stream, text + "}\n");
}

template <class = void>
void write_dot(std::ostream& stream, const Network& network) {
  write_dot(stream, network.dag());
}

}  // namespace conjugate::network
