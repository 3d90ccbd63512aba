/// \file
/// The count of one category: a cell of a long kernel, and of its factors.
#pragma once

#include <cstdint>
#include <span>

#include <conjugate/core/checks.hpp>
#include <conjugate/core/error.hpp>

namespace conjugate::detail {

struct CategoryCount {
  std::int64_t category;
  std::int64_t count;

  friend bool operator==(CategoryCount, CategoryCount) = default;
};

/// A user's own likelihood may have got the cells of its factor wrong.
[[gnu::always_inline]] inline Status check_cells(std::span<const CategoryCount> cells,
                                                 std::int64_t categories) noexcept {
  for (const auto [category, count] : cells) {
    if (category < 0 || category >= categories) [[unlikely]] {
      return Status{category, "it must be from 0 to {}", categories - 1}.in(
          "a category of its factor");
    }
    if (count < 0) [[unlikely]] {
      return check_count(count).in("a count of its factor");
    }
  }
  return {};
}

}  // namespace conjugate::detail
