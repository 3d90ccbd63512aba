/// \file
/// One way to see the numbers of a container, a span or an Eigen vector as an array.
#pragma once

#include <concepts>
#include <cstddef>
#include <ranges>
#include <span>
#include <type_traits>

#include <conjugate/core/concepts.hpp>

namespace conjugate {

/// Any input range of numbers: a container, a span, a view, an Eigen vector or vector block.
template <class Range>
concept NumberRange =
    std::ranges::input_range<Range> && Number<std::remove_cv_t<std::ranges::range_value_t<Range>>>;

namespace detail {

template <class Range>
using Element = std::remove_cv_t<std::ranges::range_value_t<Range>>;

template <class Range>
concept ContiguousRange = std::ranges::contiguous_range<Range> && std::ranges::sized_range<Range>;

/// An Eigen vector that has storage. It is no `contiguous_range`, and its stride may be known only
/// at run time.
template <class Range>
concept StridedVector = std::ranges::input_range<Range> && requires(Range& range) {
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
  return {std::ranges::data(range), static_cast<std::size_t>(std::ranges::size(range))};
}

template <StridedVector Range>
  requires(!ContiguousRange<Range>)
auto as_span(Range& range) -> std::span<std::remove_pointer_t<decltype(range.data())>> {
  return {range.data(), static_cast<std::size_t>(range.size())};
}

}  // namespace detail
}  // namespace conjugate
