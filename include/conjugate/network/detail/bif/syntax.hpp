/// \file
/// The parser of a BIF file. It keeps the blocks as they are written, and resolves no name.
#pragma once

#include <concepts>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/detail/support/real_reader.hpp>
#include <conjugate/network/detail/bif/tokens.hpp>
#include <conjugate/network/detail/limits.hpp>

namespace conjugate::network::detail {

using Spellings = std::vector<std::string_view>;

struct BifVariable {
  BifToken<> name;
  Spellings states;
  std::size_t states_line = 0;
  Spellings properties = {};
};

template <class = void>
void declare_variable(Names<>& variables, std::string_view name, std::size_t line) {
  if (!variables.add(name)) {
    refuse(at_line(line), "the variable ", in_quotes(name), " is declared twice");
  }
}

/// A `table`, a `default`, or a row, which starts with "(".
struct BifEntry {
  BifToken<> start;
  Spellings states;
  std::vector<double> numbers;
};

struct BifProbability {
  BifToken<> child;
  Spellings parents;
  std::vector<BifEntry> entries;
};

template <class = void>
class BifSyntax {
 public:
  std::vector<BifVariable> variables;
  std::vector<BifProbability> probabilities;

  /// The names refer to `text`.
  explicit BifSyntax(std::string_view text) : tokens_{text} {
    BifToken<> token = tokens_.next();
    for (; !token.is_end(); token = tokens_.next()) {
      if (token.is("network")) {
        read_network();
      } else if (token.text.starts_with("<")) {
        refuse(at_line(token.line), "the file looks like XML, which is not BIF");
      } else if (!token.is(";")) {
        read_declaration(token, R"("network", "variable" or "probability")");
      }
    }
    if (variables.empty()) {
      refuse(at_line(token.line), "the file declares no variable");
    }
  }

 private:
  /// Calls `read(token)` for each statement but a property, up to the closing brace. It returns the
  /// properties.
  template <std::invocable<BifToken<>> Read>
  Spellings read_block(Read read) {
    Spellings properties;
    for (BifToken<> token = tokens_.next(); !token.is("}"); token = tokens_.next()) {
      if (token.is("property")) {
        properties.push_back(tokens_.read_property());
      } else if (!token.is(";")) {
        read(token);
      }
    }
    return properties;
  }

  void read_network() {
    tokens_.skip_to_brace();
    BifToken<> token = tokens_.next();
    while (token.is_name() && !token.is("variable")) {
      token = tokens_.next();
    }
    token.require(token.is("{"), R"("{")");
    read_block([&](BifToken<> other) -> void {  // Some programs put the whole file in this block.
      read_declaration(other, R"("property", "variable", "probability" or "}")");
    });
  }

  void read_declaration(BifToken<> token, std::string_view wanted) {
    if (token.is("variable")) {
      read_variable();
    } else {
      token.require(token.is("probability"), wanted);
      read_probability();
    }
  }

  /// A name is all that stands before the brace on its line, as in `variable M. Work {`.
  void read_variable() {
    BifVariable variable{tokens_.next_variable(), {}};
    for (BifToken<> token = tokens_.next(); !token.is("{"); token = tokens_.next()) {
      token.require(token.continues(variable.name) && !token.stops_at(";},|"), R"("{")");
      variable.name.text = token.since(variable.name.text);
    }
    if (variable.name.kind == BifToken<>::Kind::word) {
      unquoted_.add(variable.name.text);
    }
    variable.properties = read_block([&](BifToken<> token) -> void {
      token.require(variable.states.empty(), R"("property" or "}")");
      token.require(token.is("type"), R"("type")");
      tokens_.expect("discrete");
      tokens_.expect("[");
      const BifToken<> size = tokens_.next();
      const double count = number(size);
      size.require(is_count(count) && count >= 1 && count <= max_states,
                   "a number of states from 1 to " + std::to_string(max_states));
      tokens_.expect("]");
      tokens_.expect("{");
      variable.states = read_states("}", static_cast<std::size_t>(count));
      variable.states_line = token.line;
    });
    if (variable.states.empty()) {
      refuse(at_line(variable.name.line), in_quotes(variable.name.text), " has no type");
    }
    variables.push_back(std::move(variable));
  }

  /// A list of states, read both as single words and as all that stands between two commas.
  struct StateList {
    Spellings words;
    Spellings phrases;
    bool has_marks = false;
    bool can_join = true;
    BifToken<> last;  // which closes it, if all is well
  };

  StateList scan_states(std::string_view close, bool joins_intervals) {
    StateList list;
    const auto next = [&]() -> BifToken<> {
      return joins_intervals ? tokens_.next_state() : tokens_.next();
    };
    BifToken<> before;
    BifToken<> token = next();
    for (; !token.is(close) && !token.stops_at(";{}"); before = std::exchange(token, next())) {
      if (token.is(",")) {
        continue;
      }
      const bool touches = before.kind == BifToken<>::Kind::word &&
                           token.text.data() == before.text.data() + before.text.size();
      list.has_marks = list.has_marks || !token.is_name() || touches;
      list.words.push_back(token.text);
      if (list.phrases.empty() || before.is(",")) {
        list.phrases.push_back(token.text);
      } else {
        list.can_join = list.can_join && token.continues(before);
        list.phrases.back() = token.since(list.phrases.back());
      }
    }
    list.last = token;
    return list;
  }

  /// Commas are optional. Where they give the right count and the words do not, a state is all that
  /// stands between two commas, as some programs write `very low` without quotes. A bracket starts
  /// an interval, unless the count then fails: bnlearn writes `[0,10)` as `[0_10_`.
  Spellings read_states(std::string_view close, std::size_t count) {
    const BifTokens<> start = tokens_;
    StateList list;
    for (const bool joins_intervals : {true, false}) {
      tokens_ = start;
      list = scan_states(close, joins_intervals);
      if (list.last.is(close) && list.words.size() == count && !list.has_marks) {
        return std::move(list.words);
      }
      if (list.last.is(close) && list.phrases.size() == count && list.can_join &&
          (count > 1 || close != "}" || list.has_marks)) {
        return std::move(list.phrases);
      }
    }
    list.last.require(list.last.is(close), "a state or " + in_quotes(close));
    refuse(at_line(list.last.line), "expected ", count, " states, but found ",
           list.has_marks ? list.phrases.size() : list.words.size());
  }

  /// Adds the names between two separators: all of it if a variable is so named, and else each
  /// word.
  void add_names(const std::vector<BifToken<>>& words, std::vector<BifToken<>>& names) const {
    if (words.size() > 1) {
      const std::string_view phrase = words.back().since(words.front().text);
      if (unquoted_.find(phrase)) {
        names.push_back({BifToken<>::Kind::word, phrase, words.front().line});
        return;
      }
    }
    for (const BifToken<>& word : words) {
      word.require(word.is_name(), R"x(a variable or ")")x");
      names.push_back(word);
    }
  }

  /// The child and then its parents, up to the parenthesis that closes them.
  std::vector<BifToken<>> read_family() {
    tokens_.expect("(");
    std::vector<BifToken<>> names;
    std::vector<BifToken<>> words{tokens_.next_variable()};
    for (int depth = 1; depth > 0;) {
      const BifToken<> token = tokens_.next();
      depth += static_cast<int>(token.is("(")) - static_cast<int>(token.is(")"));
      if (depth == 0 || token.is(",") || token.is("|")) {
        add_names(std::exchange(words, {}), names);
      } else {
        words.push_back(token);
      }
      token.require(!token.stops_at(names.size() > 1 ? "{;|" : "{;"), R"x(a parent or ")")x");
    }
    return names;
  }

  void read_probability() {
    const std::vector<BifToken<>> family = read_family();
    BifProbability block{family.front(), {}, {}};
    for (std::size_t i = 1; i < family.size(); ++i) {
      block.parents.push_back(family[i].text);
    }
    tokens_.expect("{");
    read_block([&](BifToken<> token) -> void {
      BifEntry entry{token, {}, {}};
      if (token.is("(")) {
        entry.states = read_states(")", block.parents.size());
      } else {
        token.require(token.is("table") || token.is("default"),
                      R"(a row, "table", "default" or "}")");
      }
      for (BifToken<> next = tokens_.next(); !next.is(";"); next = tokens_.next()) {
        if (!next.is(",")) {
          entry.numbers.push_back(number(next));
        }
      }
      block.entries.push_back(std::move(entry));
    });
    probabilities.push_back(std::move(block));
  }

  double number(BifToken<> token) {
    const std::optional<double> value = reals_.read<double>(token.text);
    token.require(token.kind == BifToken<>::Kind::word && value,
                  token.is_name() ? "a number" : R"(a number or ";")");
    return value.value_or(0);
  }

  BifTokens<> tokens_;
  RealReader reals_;
  Names<> unquoted_;  // the names of the variables so far
};

}  // namespace conjugate::network::detail
