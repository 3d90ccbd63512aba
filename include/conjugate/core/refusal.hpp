/// \file
/// Overloads that exist only to explain a misuse.
///
/// Ending a function template with `CONJUGATE_DETAIL_REFUSED("why")` deletes it, so that concepts
/// see the call as ill-formed, and puts the words into the compiler's first error line.
#pragma once

#include <cstddef>

namespace conjugate::detail {

/// A string literal as a template argument.
template <std::size_t Size>
struct Words {
  // NOLINTBEGIN(*-avoid-c-arrays): g++ prints an array of char as text
  char text[Size]{};

  constexpr Words(const char (&literal)[Size]) noexcept {
    for (std::size_t i = 0; i < Size; ++i) {
      text[i] = literal[i];
    }
  }
  // NOLINTEND(*-avoid-c-arrays)
};

template <Words>
inline constexpr bool because = true;

}  // namespace conjugate::detail

#if defined(__clang__) && defined(__cpp_deleted_function)
#define CONJUGATE_DETAIL_REFUSED(why)                                                           \
  _Pragma("clang diagnostic push") _Pragma("clang diagnostic ignored \"-Wc++26-extensions\"") = \
      delete (why)_Pragma("clang diagnostic pop")
#else
// g++ quotes the constraints of a deleted function in its first line.
#define CONJUGATE_DETAIL_REFUSED(why) requires ::conjugate::detail::because<why> = delete
#endif
