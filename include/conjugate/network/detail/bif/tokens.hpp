/// \file
/// The tokenizer for the Bayesian Interchange Format (Cozman 1998).
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include <conjugate/network/detail/names.hpp>

namespace conjugate::network::detail {

inline constexpr std::string_view bif_marks = "{}()[],;|";
inline constexpr std::string_view no_break_space = "\xC2\xA0";

template <class = void>
std::string at_line(std::size_t line) {
  return "read_bif: line " + std::to_string(line);
}

/// The length of the unquoted word at the start of `text`.
template <class = void>
std::size_t word_length(std::string_view text) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (static_cast<unsigned char>(c) <= ' ' || c == '"' ||
        bif_marks.find(c) != std::string_view::npos || text.substr(i).starts_with("//") ||
        text.substr(i).starts_with("/*") || text.substr(i).starts_with(no_break_space)) {
      return i;
    }
  }
  return text.size();
}

template <class = void>
struct BifToken {
  enum class Kind : std::uint8_t { word, quoted, mark, end };
  Kind kind = Kind::end;
  std::string_view text;  // without its quotes
  std::size_t line = 0;

  [[nodiscard]] bool is(std::string_view spelling) const noexcept {
    return kind != Kind::quoted && text == spelling;
  }
  [[nodiscard]] bool is_name() const noexcept { return kind == Kind::word || kind == Kind::quoted; }
  [[nodiscard]] bool is_end() const noexcept { return kind == Kind::end; }

  /// Whether it is one of some marks, or the end of the file.
  [[nodiscard]] bool stops_at(std::string_view marks) const noexcept {
    return is_end() || (kind == Kind::mark && marks.find(text) != std::string_view::npos);
  }

  /// Whether this goes on from `before` as one unquoted phrase.
  [[nodiscard]] bool continues(const BifToken& before) const noexcept {
    return line == before.line && kind != Kind::quoted && before.kind != Kind::quoted && !is_end();
  }

  /// The text from the start of `first` to the end of this.
  [[nodiscard]] std::string_view since(std::string_view first) const noexcept {
    return {std::to_address(first.begin()), std::to_address(text.end())};
  }

  /// Unless it `fits`, this token is refused in place of what is `wanted`.
  void require(bool fits, std::string_view wanted) const {
    if (!fits) {
      refuse(at_line(line), "expected ", wanted, ", but found ",
             is_end() ? "the end of the file" : in_quotes(text));
    }
  }
};

/// It skips a UTF-8 byte-order mark and comments, and takes any kind of line end.
template <class = void>
class BifTokens {
 public:
  explicit BifTokens(std::string_view text) : rest_{text} {
    if (rest_.starts_with("\xFF\xFE") || rest_.starts_with("\xFE\xFF") ||
        rest_.substr(0, 2).find('\0') != std::string_view::npos) {
      refuse(at_line(1), "the file looks like UTF-16: save it as UTF-8");
    }
    rest_.remove_prefix(rest_.starts_with("\xEF\xBB\xBF") ? 3 : 0);
  }

  BifToken<> next() {
    using Kind = BifToken<>::Kind;
    skip_blanks();
    if (rest_.empty()) {
      return {Kind::end, {}, last_line_};
    }
    last_line_ = line_;
    if (rest_.front() == '"') {
      const std::size_t close = rest_.find_first_of("\"\r\n", 1);
      if (close == std::string_view::npos || rest_[close] != '"') {
        refuse(at_line(line_), "a quotation mark is not closed");
      }
      return {Kind::quoted, take(close + 1).substr(1, close - 1), line_};
    }
    if (bif_marks.find(rest_.front()) != std::string_view::npos) {
      return {Kind::mark, take(1), line_};
    }
    const std::size_t length = word_length(rest_);
    if (length == 0) {
      refuse(at_line(line_), "the file is not text: it holds the byte ", in_quotes(take(1)));
    }
    return {Kind::word, take(length), line_};
  }

  /// As `next`, but an interval such as `(0, 10]` or `[0_ 10)` is one word.
  BifToken<> next_state() {
    skip_blanks();
    if (rest_.starts_with('(') || rest_.starts_with('[')) {
      const std::size_t close = rest_.find_first_of("()[]{};\"\r\n", 1);
      if (close != std::string_view::npos && (rest_[close] == ')' || rest_[close] == ']')) {
        return {BifToken<>::Kind::word, take(close + 1), line_};
      }
    }
    return next();
  }

  BifToken<> next_variable() {
    const BifToken<> token = next();
    token.require(token.is_name(), "the name of a variable");
    return token;
  }

  void expect(std::string_view spelling) {
    const BifToken<> token = next();
    token.require(token.is(spelling), in_quotes(spelling));
  }

  /// Skips to an opening brace on this line, unless quotes or a comment might hide it.
  void skip_to_brace() {
    const std::string_view before = rest_.substr(0, rest_.find_first_of("{\"\r\n"));
    if (rest_.substr(before.size()).starts_with('{') &&
        before.find("/*") == std::string_view::npos &&
        before.find(" //") == std::string_view::npos &&
        before.find("variable ") == std::string_view::npos) {
      take(before.size());
    }
  }

  /// A property is free text, up to a semicolon that is not between quotes on its line.
  std::string_view read_property() {
    take(rest_.find_first_not_of(" \t"));
    const std::string_view from = rest_;
    const std::size_t first_line = line_;
    while (!rest_.empty()) {
      const char c = take(1).front();
      if (c == ';') {
        return from.substr(0, from.size() - rest_.size() - 1);
      }
      if (const std::size_t close = c == '"' ? rest_.find_first_of("\"\r\n") : rest_.size();
          close < rest_.size() && rest_[close] == '"') {
        take(close + 1);
      }
    }
    refuse(at_line(first_line), "a property does not end in \";\"");
  }

 private:
  std::string_view take(std::size_t length) {
    const std::string_view taken = rest_.substr(0, length);
    for (std::size_t i = 0; i < taken.size(); ++i) {
      const bool ends_line = rest_[i] == '\n' || (rest_[i] == '\r' && rest_.substr(i, 2) != "\r\n");
      line_ += ends_line ? 1U : 0U;
    }
    rest_.remove_prefix(taken.size());
    return taken;
  }

  void skip_blanks() {
    while (true) {
      take(rest_.find_first_not_of(" \t\r\n\f\v\x1A"));  // DOS ends a file with the last
      if (rest_.starts_with(no_break_space)) {
        take(no_break_space.size());
      } else if (rest_.starts_with("//")) {
        take(rest_.find_first_of("\r\n"));
      } else if (rest_.starts_with("/*")) {
        const std::size_t close = rest_.find("*/", 2);
        if (close == std::string_view::npos) {
          refuse(at_line(line_), "a comment is not closed");
        }
        take(close + 2);
      } else {
        return;
      }
    }
  }

  std::string_view rest_;
  std::size_t line_ = 1;
  std::size_t last_line_ = 1;  // of the latest token
};

}  // namespace conjugate::network::detail
