/// \file
/// Lists of variable or state numbers, and the range algorithms that the network code uses.
///
/// Every class and function of the network code is a template, if only a `template <class = void>`,
/// so that a program compiles none of it until it is used. A container of a fixed type, or a
/// `std::ranges` algorithm on one, would still be compiled where it is written. So a costly type is
/// a template parameter with a default, and these wrappers defer the algorithms.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace conjugate::network::detail {

using Indices = std::vector<std::size_t>;

/// The position of `value`, or the size of the range if it is absent.
template <class Range, class T>
std::size_t index_of(const Range& range, const T& value) {
  return static_cast<std::size_t>(std::ranges::find(range, value) - range.begin());
}

template <class Range, class T>
bool contains(const Range& range, const T& value) {
  return index_of(range, value) < range.size();
}

/// The position of the first of the greatest.
template <class Range>
std::size_t index_of_greatest(const Range& range) {
  return static_cast<std::size_t>(std::ranges::max_element(range) - range.begin());
}

/// How many of a sorted range are less than `value`.
template <class Range, class T>
std::size_t count_below(const Range& range, const T& value) {
  return static_cast<std::size_t>(std::ranges::lower_bound(range, value) - range.begin());
}

/// The list of f(element).
template <class Range, class Function>
auto collect(const Range& range, Function f) -> std::vector<decltype(f(*range.begin()))> {
  std::vector<decltype(f(*range.begin()))> values;
  values.reserve(range.size());
  for (const auto& element : range) {
    values.push_back(f(element));
  }
  return values;
}

/// 0, 1, …, `count` − 1.
template <class List = Indices>
List first_numbers(std::size_t count) {
  List numbers(count);
  for (std::size_t i = 0; i < count; ++i) {
    numbers[i] = i;
  }
  return numbers;
}

/// The inverse of a permutation.
template <class List>
List places_in(const List& order) {
  List places(order.size());
  for (std::size_t place = 0; place < order.size(); ++place) {
    places[order[place]] = place;
  }
  return places;
}

/// The place of a configuration of `scope`, where variable i has `sizes[i]` states and is in
/// `states[i]`. The last varies fastest.
inline std::size_t cell_of(const Indices& scope, const Indices& sizes,
                           const Indices& states) noexcept {
  std::size_t cell = 0;
  for (const std::size_t variable : scope) {
    cell = cell * sizes[variable] + states[variable];
  }
  return cell;
}

/// Counts on to the next configuration. After the last it returns false.
inline bool next_configuration(Indices& states, const Indices& sizes) noexcept {
  for (std::size_t i = states.size(); i-- > 0;) {
    if (++states[i] < sizes[i]) {
      return true;
    }
    states[i] = 0;
  }
  return false;
}

template <class Range>
Range sorted(Range range) {
  std::ranges::sort(range);
  return range;
}

/// Sorted, and with each value once.
template <class Range>
Range distinct(Range range) {
  std::ranges::sort(range);
  range.erase(std::ranges::unique(range).begin(), range.end());
  return range;
}

/// A sorted set with `member` inserted if it is absent, and removed if it is present.
template <class Set>
Set toggled(Set set, std::size_t member) {
  const auto place = std::ranges::lower_bound(set, member);
  if (place != set.end() && *place == member) {
    set.erase(place);
  } else {
    set.insert(place, member);
  }
  return set;
}

}  // namespace conjugate::network::detail
