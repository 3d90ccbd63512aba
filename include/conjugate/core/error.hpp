/// \file
/// The outcome of a check, and the handler of errors for programs built without exceptions.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include <conjugate/core/concepts.hpp>
#include <conjugate/detail/support/failure.hpp>

namespace conjugate {

/// Receives the message of an error in a program built without exceptions. It should not return:
/// the program is aborted if it does.
using ErrorHandler = void (*)(const char* message);

/// Replaces the handler used under `-fno-exceptions`, and returns the previous one. The default
/// handler, which a null pointer restores, prints the message to `stderr`.
inline ErrorHandler set_error_handler(ErrorHandler handler) noexcept {
  return detail::error_handler.exchange(handler != nullptr ? handler : detail::print_error);
}

/// The outcome of a check: true if all is well, else the rule that was broken and by which value.
/// It never allocates, so it suits real-time code; only `message()` builds text.
class [[nodiscard]] Status {
 public:
  /// All is well.
  constexpr Status() noexcept = default;

  /// `value` breaks `rule`, a string literal such as "a count must be a whole number from 0 up".
  /// Any "{}" in the rule stands for `bound`.
  template <Number Value, Number Bound = int>
  constexpr Status(Value value, const char* rule, Bound bound = 0) noexcept
      : value_{static_cast<long double>(value)},
        bound_{static_cast<long double>(bound)},
        rule_{rule},
        has_value_{true} {}

  /// Something other than a single value is wrong, as the string literal `reason` says.
  constexpr explicit Status(const char* reason) noexcept : rule_{reason} {}

  /// The same, for the named argument or field. It leaves a good status good.
  [[nodiscard]] constexpr Status in(const char* field) const noexcept {
    Status named = *this;
    named.field_ = field;
    return named;
  }

  /// The same, for the element of a range at `index`.
  [[nodiscard]] constexpr Status at(std::int64_t index) const noexcept {
    Status indexed = *this;
    indexed.index_ = index;
    return indexed;
  }

  /// The same, for the observation at `index` of the data, unless it already names a row.
  [[nodiscard]] constexpr Status for_observation(std::int64_t index) const noexcept {
    Status indexed = *this;
    indexed.observation_ = observation_ < 0 ? index : observation_;
    return indexed;
  }

  /// The same, for the observation at `index`, whichever it named before.
  [[nodiscard]] constexpr Status as_observation(std::int64_t index) const noexcept {
    Status indexed = *this;
    indexed.observation_ = index;
    return indexed;
  }

  /// The same, for a cell of a row.
  [[nodiscard]] constexpr Status in_column(std::size_t column) const noexcept {
    Status placed = *this;
    placed.column_ = static_cast<std::int32_t>(column);
    placed.observation_ = -1;
    return placed;
  }

  /// The same, as a disagreement of sizes, which is thrown as `std::invalid_argument`.
  [[nodiscard]] constexpr Status of_size() const noexcept {
    Status sized = *this;
    sized.kind_ = detail::ErrorKind::size;
    return sized;
  }

  constexpr explicit operator bool() const noexcept { return rule_ == nullptr; }

  /// Whether both break the same rule, by whatever value.
  [[nodiscard]] constexpr bool has_rule_of(const Status& other) const noexcept {
    return rule_ != nullptr && other.rule_ != nullptr && std::string_view{rule_} == other.rule_;
  }

  /// What is wrong, in words; empty if nothing is.
  [[nodiscard]] std::string message() const {
    return rule_ == nullptr
               ? std::string{}
               : describe(rule_, field_, index_, observation_, column_, has_value_, value_, bound_);
  }

  /// Throws unless all is well. The message starts with `context`, the type or function at work.
  constexpr void require(std::string_view context) const {
    if (rule_ != nullptr) [[unlikely]] {
      raise(context, kind_, rule_, field_, index_, observation_, column_, has_value_, value_,
            bound_);
    }
  }

 private:
  // These take the members one by one, so that a good status need never exist in memory.

  template <class... Members>
  [[noreturn, gnu::cold, gnu::noinline]] static void raise(std::string_view context,
                                                           detail::ErrorKind kind,
                                                           Members... members) {
    std::string text = describe(members...);
    detail::fail(kind, std::move(text.insert(0, ": ").insert(0, context)));
  }

  [[gnu::cold]] static std::string describe(std::string_view rule, const char* field,
                                            std::int64_t index, std::int64_t observation,
                                            std::int32_t column, bool has_value, long double value,
                                            long double bound) {
    std::string text;
    if (observation >= 0) {
      text.append("observation ").append(detail::to_text(static_cast<long double>(observation)));
    }
    if (column >= 0) {
      text.append(text.empty() ? "column " : ", column ").append(detail::to_text(column));
    }
    const bool has_place = !text.empty();
    text.append(has_place && (!has_value || field != nullptr) ? ": " : "");
    if (has_value) {
      if (field != nullptr || !has_place) {
        text.append(field != nullptr ? field : "the value");
      }
      if (index >= 0) {
        text.append(" ").append(detail::to_text(static_cast<long double>(index)));
      }
      text.append(" is ").append(detail::to_text(value)).append(", but ");
    }
    const std::size_t gap = rule.find("{}");
    text.append(rule.substr(0, gap));
    return gap == std::string_view::npos
               ? text
               : text.append(detail::to_text(bound)).append(rule.substr(gap + 2));
  }

  long double value_ = 0;
  long double bound_ = 0;
  const char* rule_ = nullptr;
  const char* field_ = nullptr;
  std::int64_t index_ = -1;
  std::int64_t observation_ = -1;
  std::int32_t column_ = -1;
  bool has_value_ = false;
  detail::ErrorKind kind_ = detail::ErrorKind::domain;
};

}  // namespace conjugate
