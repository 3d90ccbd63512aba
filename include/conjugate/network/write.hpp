/// \file
/// A network as BIF, and a graph as Graphviz DOT. A name that is refused leaves the stream as it
/// was.
#pragma once

#include <algorithm>
#include <cstddef>
#include <ostream>
#include <string>
#include <string_view>
#include <utility>

#include <conjugate/network/detail/bif_tokens.hpp>
#include <conjugate/network/network.hpp>

namespace conjugate::network {
namespace detail {

inline bool is_control(char c) noexcept { return static_cast<unsigned char>(c) < ' ' && c != '\t'; }

/// Other readers take quotes badly, so a name has them only if it is not one word. The format has
/// no escapes.
inline std::string bif_name(std::string_view name) {
  if (name.find('"') != std::string_view::npos || std::ranges::any_of(name, is_control)) {
    refuse("write_bif", "BIF cannot hold the name ", in_quotes(name),
           ", which has a quotation mark or a control character");
  }
  const std::string text{name};
  return !name.empty() && word_length(name) == name.size() ? text : '"' + text + '"';
}

template <class Items, class Spell>
std::string with_commas(const Items& items, Spell spell) {
  std::string text;
  const char* separator = "";
  for (const auto& item : items) {
    text.append(std::exchange(separator, ", ")).append(spell(item));
  }
  return text;
}

/// Graphviz reads backslashes and HTML entities in a label, even in quotes.
inline std::string dot_name(std::string_view name) {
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

inline void write_all(std::string_view context, std::ostream& stream, const std::string& text) {
  if (!stream.write(text.data(), std::ssize(text)).flush()) {
    refuse(context, "the stream cannot be written");
  }
}

}  // namespace detail

/// `read_bif` gives back the same bits.
inline void write_bif(std::ostream& stream, const Network& network) {
  using detail::bif_name;
  using detail::with_commas;
  std::string text = "network unknown {\n}\n";
  for (const Node& node : network.nodes()) {
    text += "variable " + bif_name(node.variable) + " {\n  type discrete [ " +
            detail::count_text(node.states.size()) + " ] { " + with_commas(node.states, bif_name) +
            " };\n}\n";
  }
  const detail::Layout& layout = detail::NetworkAccess::layout(network);
  for (std::size_t i = 0; i < layout.size(); ++i) {
    const Node& node = network.nodes()[i];
    const bool is_root = node.parents.empty();
    text += "probability ( " + bif_name(node.variable) + (is_root ? "" : " | ") +
            with_commas(node.parents, bif_name) + " ) {\n";
    const std::size_t width = node.states.size();
    for (std::size_t row = 0; row * width < node.probabilities.size(); ++row) {
      text +=
          is_root ? "  table " : "  (" + with_commas(layout.row_states(i, row), bif_name) + ") ";
      text +=
          with_commas(std::span{node.probabilities}.subspan(row * width, width), detail::to_text);
      text += ";\n";
    }
    text += "}\n";
  }
  detail::write_all("write_bif", stream, text);
}

inline void write_dot(std::ostream& stream, const Dag& dag) {
  std::string text = "digraph {\n";
  for (const std::string& variable : dag.variables()) {
    text += "  " + detail::dot_name(variable) + ";\n";
  }
  for (const Arc& arc : dag.arcs()) {
    text += "  " + detail::dot_name(arc.from) + " -> " + detail::dot_name(arc.to) + ";\n";
  }
  detail::write_all("write_dot", stream, text + "}\n");
}

inline void write_dot(std::ostream& stream, const Network& network) {
  write_dot(stream, network.dag());
}

}  // namespace conjugate::network
