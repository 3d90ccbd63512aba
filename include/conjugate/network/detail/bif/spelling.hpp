/// \file
/// Names that every reader of BIF takes. pyAgrum's grammar is the strictest: it has no quotes, no
/// name that looks like a real number, and no variable of one state. So a file may have other names
/// than its network, and a second state of probability 0. A variable's properties `own_name` and
/// `own_state` then hold what `read_bif` puts back.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/network/detail/bif/syntax.hpp>
#include <conjugate/network/network.hpp>

namespace conjugate::network::detail {

inline bool is_control(char c) noexcept { return static_cast<unsigned char>(c) < ' ' && c != '\t'; }

/// The format has no escapes.
template <class = void>
void require_quotable(std::string_view name) {
  if (std::any_of(name.begin(), name.end(),
                  [](char c) -> bool { return c == '"' || is_control(c); })) {
    refuse("write_bif", "BIF cannot hold the name ", in_quotes(name),
           ", which has a quotation mark or a control character");
  }
}

/// A state may also be a whole number. bnlearn takes dots and hyphens only in a state.
template <class = void>
std::string portable_name(std::string_view name, bool is_state) {
  constexpr std::string_view digits = "0123456789";
  const std::string_view unsigned_part = name.substr(name.starts_with('-') ? 1 : 0);
  if (is_state && !unsigned_part.empty() &&
      unsigned_part.find_first_not_of(digits) == std::string_view::npos) {
    return std::string{name};
  }
  const auto is_letter = [](char c) -> bool {
    return ((c | ' ') >= 'a' && (c | ' ') <= 'z') || c == '_';
  };
  std::string text;
  for (const char c : name) {
    constexpr std::array words{"lt", "gt", "eq", "plus"};
    const std::size_t sign = std::string_view{"<>=+"}.find(c);
    if (is_letter(c) || (c >= '0' && c <= '9') || (is_state && (c == '.' || c == '-'))) {
      text += c;
    } else {
      text += sign < words.size() ? words[sign] : "_";
    }
  }
  // After leading digits, an e would make an exponent.
  const std::size_t first = text.find_first_not_of(digits);
  const bool starts_well =
      first < text.size() && is_letter(text[first]) && (first == 0 || (text[first] | ' ') != 'e');
  constexpr std::array<std::string_view, 8> keywords{
      "network", "variable", "probability", "property", "type", "discrete", "table", "default"};
  return starts_well && !contains(keywords, text) ? text : '_' + text;
}

/// A name that is already portable stays. Any other gets a number if it would clash.
template <class List>
List portable_names(const List& names, bool are_states) {
  List result = collect(names, [&](const std::string& name) -> std::string {
    return portable_name(name, are_states);
  });
  Names<> taken;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (result[i] == names[i]) {
      taken.add(names[i]);
    }
  }
  for (std::size_t i = 0; i < names.size(); ++i) {
    while (result[i] != names[i] && !taken.add(result[i])) {
      result[i] += '_' + std::to_string(i);
    }
  }
  return result;
}

/// The same tables under other names. A variable may gain or lose its second state, which never
/// occurs, and which its children treat as the first.
template <class Model>
Model renamed(const Model& network, std::vector<Node> nodes) {
  const Layout<>& before = Access::layout(network);
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    nodes[i].parents = collect(before.parents[i], [&](std::size_t parent) -> std::string {
      return nodes[parent].variable;
    });
  }
  const Layout<> after = layout_of("write_bif", nodes);
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    Indices cells{0};
    std::size_t stride = before.cells(i);
    for (const std::size_t member : before.family(i)) {
      stride /= before.states[member].size();
      append_axis(cells, after.states[member].size(),
                  before.states[member].size() == 1 ? 0 : stride);
    }
    const bool has_gained = after.states[i].size() > before.states[i].size();
    for (std::size_t cell = 0; cell < cells.size(); ++cell) {
      nodes[i].probabilities.push_back(
          has_gained && cell % 2 == 1 ? 0 : network.nodes()[i].probabilities[cells[cell]]);
    }
  }
  return Model{std::move(nodes)};
}

template <class Model>
Model with_portable_names(const Model& network) {
  const std::vector<std::string> variables = portable_names(network.variables(), false);
  std::vector<Node> nodes;
  for (const Node& node : network.nodes()) {
    std::vector<std::string> states = portable_names(node.states, true);
    if (states.size() == 1) {
      states.push_back("not_" + states.front());
    }
    nodes.push_back({variables[nodes.size()], std::move(states), {}, {}});
  }
  return renamed(network, std::move(nodes));
}

/// In a property, the characters that other readers would take for syntax are written as %XX.
inline constexpr std::string_view escaped_marks = "%{};/\\";
inline constexpr std::array<std::string_view, 6> escapes{"%25", "%7B", "%7D", "%3B", "%2F", "%5C"};

template <class = void>
std::string name_properties(const Node& own, const Node& written) {
  std::string text;
  const auto add = [&](std::string_view key, std::string_view name) -> void {
    require_quotable(name);
    text.append("  property ").append(key).append(" = \"");
    for (const char& c : name) {
      const std::size_t mark = escaped_marks.find(c);
      text.append(mark < escapes.size() ? escapes[mark] : std::string_view(&c, 1));
    }
    text.append("\";\n");
  };
  if (own.variable != written.variable) {
    add("own_name", own.variable);
  }
  for (std::size_t k = 0; k < own.states.size() && own.states != written.states; ++k) {
    add("own_state", own.states[k]);
  }
  return text;
}

/// The names that a variable's properties hold under a key.
template <class = void>
std::vector<std::string> names_in_properties(const BifVariable& variable, std::string_view key) {
  std::vector<std::string> names;
  for (std::string_view text : variable.properties) {
    const std::size_t open = text.find('"');
    if (open == text.rfind('"') || text.substr(0, text.find_first_of(" =\"")) != key) {
      continue;
    }
    std::string& name = names.emplace_back();
    for (text = text.substr(open + 1, text.rfind('"') - open - 1); !text.empty();) {
      const std::size_t mark = index_of(escapes, text.substr(0, 3));
      name += mark < escapes.size() ? escaped_marks[mark] : text.front();
      text.remove_prefix(mark < escapes.size() ? 3 : 1);
    }
  }
  return names;
}

/// Properties count only if they would be written as the names that stand in the file, which
/// someone may have edited.
template <class Model>
Model with_own_names(Model network, const std::vector<BifVariable>& declared) {
  std::vector<Node> nodes;
  Names<> variables;
  bool differs = false;
  for (const Node& node : network.nodes()) {
    const BifVariable& variable = declared[nodes.size()];
    const std::vector<std::string> name = names_in_properties(variable, "own_name");
    const std::vector<std::string> states = names_in_properties(variable, "own_state");
    Node& own = nodes.emplace_back(Node{node.variable, node.states, {}, {}});
    if (name.size() == 1 && node.variable.starts_with(portable_name(name.front(), false))) {
      own.variable = name.front();
    }
    std::vector<std::string> written = portable_names(states, true);
    bool is_constant = states.size() == 1 && node.states.size() == 2;
    for (std::size_t cell = 1; is_constant && cell < node.probabilities.size(); cell += 2) {
      is_constant = node.probabilities[cell] == 0;
    }
    if (written == node.states || (is_constant && written.front() == node.states.front())) {
      own.states = Names<>{at_line(variable.name.line), "state", states}.list();
    }
    declare_variable(variables, own.variable, variable.name.line);
    differs = differs || own.variable != node.variable || own.states != node.states;
  }
  return differs ? renamed(network, std::move(nodes)) : std::move(network);
}

}  // namespace conjugate::network::detail
