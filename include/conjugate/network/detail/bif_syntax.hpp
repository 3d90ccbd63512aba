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
#include <conjugate/network/detail/bif_tokens.hpp>
#include <conjugate/network/detail/limits.hpp>

namespace conjugate::network::detail {

using Spellings = std::vector<std::string_view>;

struct BifVariable {
  BifToken<> name;
  Spellings states;
  std::size_t states_line = 0;
};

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
    for (; token.kind != BifToken<>::Kind::end; token = tokens_.next()) {
      if (token.is("network")) {
        read_network();
      } else if (token.is("variable")) {
        read_variable();
      } else if (token.is("probability")) {
        read_probability();
      } else if (token.text.starts_with("<")) {
        refuse(at_line(token.line), "the file looks like XML, which is not BIF");
      } else if (!token.is(";")) {
        token.refuse_in_place_of(R"("network", "variable" or "probability")");
      }
    }
    if (variables.empty()) {
      refuse(at_line(token.line), "the file declares no variable");
    }
  }

 private:
  /// Calls `read(token)` for each statement but a property, up to the closing brace.
  template <std::invocable<BifToken<>> Read>
  void read_block(Read read) {
    for (BifToken<> token = tokens_.next(); !token.is("}"); token = tokens_.next()) {
      if (token.is("property")) {
        tokens_.skip_property();
      } else if (!token.is(";")) {
        read(token);
      }
    }
  }

  void read_network() {
    BifToken<> token = tokens_.next();
    while (token.is_name() && !token.is("variable")) {
      token = tokens_.next();
    }
    if (!token.is("{")) {
      token.refuse_in_place_of(R"("{")");
    }
    read_block([](BifToken<> other) -> void { other.refuse_in_place_of(R"("property" or "}")"); });
  }

  void read_variable() {
    BifVariable variable{tokens_.next_name("the name of a variable"), {}};
    tokens_.expect("{");
    read_block([&](BifToken<> token) -> void {
      if (!token.is("type") || !variable.states.empty()) {
        token.refuse_in_place_of(variable.states.empty() ? R"("type")" : R"("property" or "}")");
      }
      tokens_.expect("discrete");
      tokens_.expect("[");
      const BifToken<> size = tokens_.next();
      const double count = number(size);
      if (!is_count(count) || count < 1 || count > max_states) {
        size.refuse_in_place_of("a number of states from 1 to " + std::to_string(max_states));
      }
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

  /// Commas are optional. Where they give the right count and the words do not, a state is all that
  /// stands between two commas, as some programs write `very low` without quotes.
  Spellings read_states(std::string_view close, std::size_t count) {
    Spellings words;
    Spellings phrases;
    const char* phrase_start = nullptr;
    bool has_marks = false;
    bool can_join = true;
    BifToken<> before;
    BifToken<> token = tokens_.next();
    for (; !token.is(close); before = std::exchange(token, tokens_.next())) {
      if (token.kind == BifToken<>::Kind::end || token.is(";") || token.is("{") || token.is("}")) {
        token.refuse_in_place_of("a state or " + in_quotes(close));
      }
      if (token.is(",")) {
        continue;
      }
      has_marks = has_marks || !token.is_name();
      words.push_back(token.text);
      if (phrases.empty() || before.is(",")) {
        phrases.push_back(token.text);
        phrase_start = token.text.data();
      } else {
        can_join = can_join && token.line == before.line &&
                   token.kind != BifToken<>::Kind::quoted &&
                   before.kind != BifToken<>::Kind::quoted;
        phrases.back() = {phrase_start, token.text.data() + token.text.size()};
      }
    }
    if (words.size() == count && !has_marks) {
      return words;
    }
    if (phrases.size() != count || !can_join || (count == 1 && close == "}" && !has_marks)) {
      refuse(at_line(token.line), "expected ", count, " states, but found ",
             has_marks ? phrases.size() : words.size());
    }
    return phrases;
  }

  void read_probability() {
    tokens_.expect("(");
    BifProbability block{tokens_.next_name("the name of a variable"), {}, {}};
    for (BifToken<> token = tokens_.next(); !token.is(")"); token = tokens_.next()) {
      if (token.is_name()) {
        block.parents.push_back(token.text);
      } else if (!token.is(",") && !(token.is("|") && block.parents.empty())) {
        token.refuse_in_place_of("a parent or \")\"");
      }
    }
    tokens_.expect("{");
    read_block([&](BifToken<> token) -> void {
      BifEntry entry{token, {}, {}};
      if (token.is("(")) {
        entry.states = read_states(")", block.parents.size());
      } else if (!token.is("table") && !token.is("default")) {
        token.refuse_in_place_of(R"(a row, "table", "default" or "}")");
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
    if (token.kind != BifToken<>::Kind::word || !value) {
      token.refuse_in_place_of(token.is_name() ? "a number" : R"(a number or ";")");
    }
    return *value;
  }

  BifTokens<> tokens_;
  RealReader reals_;
};

}  // namespace conjugate::network::detail
