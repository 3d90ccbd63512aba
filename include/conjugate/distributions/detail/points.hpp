/// \file
/// Reading and checking the points of vector-valued distributions.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <ranges>
#include <string_view>

#include <conjugate/core/error.hpp>
#include <conjugate/core/ranges.hpp>
#include <conjugate/distributions/detail/univariate.hpp>

namespace conjugate::detail {

constexpr void require_same_size(std::string_view context, std::int64_t given,
                                 std::int64_t expected) {
  check_size("the size", given, expected).require(context);
}

template <std::integral Index>
constexpr std::int64_t require_index(std::string_view context, Index index, std::int64_t size,
                                     const char* what = "the index") {
  if (!is_count(index) || static_cast<std::int64_t>(index) >= size) {
    Status{index, "it must be from 0 to {}", size - 1}.in(what).require(context);
  }
  return static_cast<std::int64_t>(index);
}

/// Copies a point into `coordinates`. It throws for a NaN, or if their sizes differ.
template <NumberRange Point, std::ranges::random_access_range Coordinates>
void read_point(std::string_view context, Point& point, Coordinates& coordinates) {
  const auto size = static_cast<std::int64_t>(std::ranges::size(coordinates));
  std::int64_t index = 0;
  for (const Element<Point> x : point) {
    check_point(x).in("coordinate").at(index).require(context);
    if (index < size) {
      std::ranges::begin(coordinates)[index] = static_cast<Element<Coordinates>>(x);
    }
    ++index;
  }
  require_same_size(context, index, size);
}

/// Whether a sum of probabilities is 1, to half the digits of the coarser of two types.
template <std::floating_point Real, Number Given, std::floating_point Sum>
bool is_one(Sum sum) noexcept {
  const double coarser =
      std::max({static_cast<double>(epsilon<Real>),
                static_cast<double>(epsilon<DeducedReal<Given>>), epsilon<double>});
  return magnitude(sum - 1) <= std::sqrt(coarser);
}

}  // namespace conjugate::detail
