/// \file
/// One way to see the numbers of a container, a span or an Eigen vector as an array.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <ranges>
#include <span>
#include <type_traits>
#include <vector>

#include <conjugate/core/concepts.hpp>

namespace conjugate {

namespace detail {

template <class T>
concept Character = std::same_as<T, char> || std::same_as<T, wchar_t> || std::same_as<T, char8_t> ||
                    std::same_as<T, char16_t> || std::same_as<T, char32_t>;

template <class T>
inline constexpr bool holds_bytes = false;
template <class Allocator>
inline constexpr bool holds_bytes<std::vector<char, Allocator>> = true;
template <std::size_t Size>
inline constexpr bool holds_bytes<std::array<char, Size>> = true;
template <class T, std::size_t Size>
inline constexpr bool holds_bytes<std::span<T, Size>> = std::same_as<const T, const char>;

/// Eigen 3.4 marks some slices as having storage (bit 0x40), but gives them no `data()`. Their
/// iterators then do not compile, so they must be evaluated, and never asked if they are ranges.
template <class T, class Plain = std::remove_cvref_t<T>>
concept SliceWithoutData = requires(const Plain& x) {
  x.rowIndices();
  requires(Plain::Flags & 0x40U) != 0;
} && !requires(const Plain& x) { x.data(); };

template <class T>
concept InputRange = !SliceWithoutData<T> && std::ranges::input_range<T>;

/// A character or a range of them, whose codes must not pass for numbers: "4" is not 52. A vector,
/// `std::array` or span of `char` is the usual way to hold small numbers, so it is no text.
template <class T, class Plain = std::remove_cvref_t<T>>
concept Text = Character<Plain> ||
               (InputRange<T> && Character<std::remove_cv_t<std::ranges::range_value_t<T>>> &&
                !holds_bytes<Plain>);

}  // namespace detail

/// Any input range of numbers: a container, a span, a view, an Eigen vector or vector block.
template <class Range>
concept NumberRange =
    detail::InputRange<Range> && Number<std::remove_cv_t<std::ranges::range_value_t<Range>>> &&
    !detail::Text<Range>;

namespace detail {

template <class Range>
using Element = std::remove_cv_t<std::ranges::range_value_t<Range>>;

template <class Range>
concept ContiguousRange =
    InputRange<Range> && std::ranges::contiguous_range<Range> && std::ranges::sized_range<Range>;

/// An Eigen vector that has storage. It is no `contiguous_range`, and its stride may be known only
/// at run time.
template <class Range>
concept StridedVector = InputRange<Range> && requires(Range& range) {
  { range.data() } -> std::convertible_to<const Element<Range>*>;
  { range.innerStride() } -> std::integral;
};

/// A range that may be an array in memory; `is_array` has the last word.
template <class Range>
concept ArrayLike = ContiguousRange<Range> || StridedVector<Range>;

template <ArrayLike Range>
constexpr bool is_array(Range& range) noexcept {
  if constexpr (ContiguousRange<Range>) {
    return true;
  } else {
    return range.innerStride() == 1;
  }
}

/// The elements of a range for which `is_array` holds.
template <ContiguousRange Range>
constexpr std::span<std::remove_reference_t<std::ranges::range_reference_t<Range>>> as_span(
    Range& range) {
  return std::span(std::ranges::data(range), static_cast<std::size_t>(std::ranges::size(range)));
}

template <StridedVector Range>
  requires(!ContiguousRange<Range>)
auto as_span(Range& range) -> std::span<std::remove_pointer_t<decltype(range.data())>> {
  return std::span(range.data(), static_cast<std::size_t>(range.size()));
}

/// The numbers of a range that is no array pass through a buffer of this many.
inline constexpr std::size_t buffer_size = 2048;

/// Calls `visit` with spans that together hold the numbers, in order, until it returns false. An
/// array comes whole.
template <std::ranges::input_range Range, std::predicate<std::span<const Element<Range>>> Visit>
void for_each_span(Range&& range, Visit visit) {
  using Span = std::span<const Element<Range>>;
  if constexpr (ArrayLike<Range>) {
    if (is_array(range)) {
      if (const Span all = as_span(range); !all.empty()) {
        visit(all);
      }
      return;
    }
  }
  if constexpr (!ContiguousRange<Range>) {
    std::array<Element<Range>, buffer_size> buffer;
    auto next = std::ranges::begin(range);
    for (bool more = true; more && next != std::ranges::end(range);) {
      std::size_t filled = 0;
      for (; filled < buffer_size && next != std::ranges::end(range); ++next) {
        buffer[filled++] = *next;
      }
      // In braces, C++26 would take the pointer and the size for two `bool` elements.
      more = visit(Span(buffer.data(), filled));
    }
  }
}

/// Calls `visit` with the values in blocks of at most `size`, and is false as soon as it is.
template <class T, std::predicate<std::span<T>> Visit>
bool all_blocks(std::span<T> values, std::size_t size, Visit visit) {
  for (std::size_t first = 0; first < values.size(); first += size) {
    if (!visit(values.subspan(first, std::min(size, values.size() - first)))) {
      return false;
    }
  }
  return true;
}

}  // namespace detail
}  // namespace conjugate
