/// \file
/// Sets of a few variables as bits, for the dynamic programs that visit every subset.
#pragma once

#include <bit>
#include <cstddef>
#include <vector>

#include <conjugate/network/detail/indices.hpp>

namespace conjugate::network::detail {

using Set = std::size_t;

constexpr Set bit(std::size_t variable) noexcept { return Set{1} << variable; }
constexpr bool has_bit(Set set, std::size_t variable) noexcept {
  return (set & bit(variable)) != 0;
}
constexpr std::size_t first_member(Set set) noexcept {
  return static_cast<std::size_t>(std::countr_zero(set));
}

/// The index of a set among those that lack `child`, and its inverse.
constexpr Set without_bit(Set set, std::size_t child) noexcept {
  return (set & (bit(child) - 1)) | (set >> (child + 1) << child);
}
constexpr Set with_bit(Set place, std::size_t child) noexcept {
  return (place & (bit(child) - 1)) | (place >> child << (child + 1));
}

template <class List = Indices>
List members_of(Set set) {
  List found;
  for (; set != 0; set &= set - 1) {
    found.push_back(first_member(set));
  }
  return found;
}

/// The value of each set becomes the sum, or the maximum, over its subsets (Yates 1937).
template <class T, class Add>
void add_over_subsets(std::vector<T>& values, Add add) {
  for (Set member = 1; member < values.size(); member *= 2) {
    for (Set set = member; set < values.size(); set = (set + 1) | member) {
      add(values[set], values[set ^ member]);
    }
  }
}

}  // namespace conjugate::network::detail
