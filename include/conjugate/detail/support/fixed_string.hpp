/// \file
/// A string literal as a template argument.
#pragma once

#include <cstddef>

#include <conjugate/detail/support/linkage.hpp>

namespace conjugate::detail {

template <std::size_t Size>
struct FixedString {
  // NOLINTBEGIN(*-avoid-c-arrays): g++ prints an array of char as text
  char text[Size]{};

  constexpr FixedString(const char (&literal)[Size]) noexcept {
    for (std::size_t i = 0; i < Size; ++i) {
      text[i] = literal[i];
    }
  }
  // NOLINTEND(*-avoid-c-arrays)
};

}  // namespace conjugate::detail
