/// \file
/// The one function through which every error leaves.
#pragma once

#include <array>
#include <atomic>
#include <charconv>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include <conjugate/detail/support/floating_point.hpp>

namespace conjugate::detail {

inline void print_error(const char* message) {
  static_cast<void>(std::fputs(message, stderr));
  static_cast<void>(std::fputc('\n', stderr));
}

// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): written by its setter alone
inline std::atomic<void (*)(const char*)> error_handler{print_error};

/// `domain` is thrown as `std::domain_error`, and `size` as `std::invalid_argument`.
enum class ErrorKind : std::uint8_t { domain, size };

// clang does not keep files without exceptions apart (linkage.hpp), so the linker may take their
// `fail` for the whole program. That then throws through this function, if any file defines it. It
// takes the message over, since such a caller destroys nothing as the stack unwinds.
#if defined(__clang__) && defined(__ELF__) && !defined(__cpp_exceptions)
[[noreturn, gnu::weak]] void throw_error(ErrorKind kind, std::string& text);
#elif defined(__cpp_exceptions) || defined(_CPPUNWIND)
[[noreturn, gnu::cold, gnu::used]] inline void throw_error(ErrorKind kind, std::string& text) {
  const std::string message = std::move(text);
  if (kind == ErrorKind::size) {
    throw std::invalid_argument(message);
  }
  throw std::domain_error(message);
}
#endif

/// Throws, or without exceptions calls the handler and aborts.
[[noreturn, gnu::cold]] inline void fail(ErrorKind kind, std::string message) {
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
  throw_error(kind, message);
#else
#if defined(__clang__) && defined(__ELF__)
  if (&throw_error != nullptr) {
    throw_error(kind, message);
  }
#endif
  static_cast<void>(kind);
  error_handler.load()(message.c_str());
  std::abort();
#endif
}

/// The shortest text that reads back as `value`. Counts are written in full.
[[gnu::cold]] inline std::string to_text(long double value) {
  std::array<char, 64> text{};
  char* const first = text.data();
  char* const last = first + text.size();
  if (is_count(magnitude(value))) {
    return {first, std::to_chars(first, last, static_cast<std::int64_t>(value)).ptr};
  }
  if (const auto narrow = static_cast<double>(value); narrow == value) {
    return {first, std::to_chars(first, last, narrow).ptr};
  }
  return {first, std::to_chars(first, last, value).ptr};
}

/// Fails with "context: rule".
[[noreturn, gnu::cold]] inline void refuse(std::string_view context, std::string_view rule) {
  fail(ErrorKind::domain, std::string{context}.append(": ").append(rule));
}

constexpr void refuse_if(bool condition, std::string_view context, std::string_view rule) {
  if (condition) [[unlikely]] {
    refuse(context, rule);
  }
}

/// Fails with "context: argument is value, but rule".
[[noreturn, gnu::cold]] inline void refuse(std::string_view context, std::string_view argument,
                                           long double value, std::string_view rule) {
  refuse(context,
         std::string{argument}.append(" is ").append(to_text(value)).append(", but ").append(rule));
}

template <Number T>
constexpr void refuse_if(bool condition, std::string_view context, std::string_view argument,
                         T value, std::string_view rule) {
  if (condition) [[unlikely]] {
    refuse(context, argument, static_cast<long double>(value), rule);
  }
}

}  // namespace conjugate::detail
