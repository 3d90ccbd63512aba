/// \file
/// Reads a series: one observation, one that is missing, or a range of those.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <ranges>
#include <string_view>
#include <type_traits>

#include <conjugate/core/detail/restoring.hpp>
#include <conjugate/core/ranges.hpp>

namespace conjugate::detail {

/// `Is<T>::value` says whether a `T` is an observation.
template <class T, template <class> class Is>
concept TimeStep = std::same_as<T, std::nullopt_t> || Is<T>::value ||
                   (Optional<T> && Is<typename T::value_type>::value);

template <class Data, template <class> class Is>
concept Series = !Text<Data> && (TimeStep<std::remove_cvref_t<Data>, Is> ||
                                 (std::ranges::input_range<Data> && TimeStep<Element<Data>, Is>));

/// Calls `visit` with each observation in turn, or with `std::nullopt`.
template <class Data, class Visit>
void for_each_step(Data& data, const Visit& visit) {
  if constexpr (Optional<Data>) {
    data.has_value() ? visit(*data) : visit(std::nullopt);
  } else if constexpr (std::ranges::input_range<Data>) {
    for (const Element<Data>& step : data) {
      for_each_step(step, visit);
    }
  } else {
    visit(data);
  }
}

/// The number of steps of a forecast.
template <Number T>
std::int64_t require_steps(std::string_view context, T steps) {
  const std::int64_t count = require_count(context, "steps", steps);
  if (count < 1 || count > 10'000'000) {
    Status{count, "it must be from 1 to 10,000,000"}.in("steps").require(context);
  }
  return count;
}

/// A saved number of steps, which can still grow.
constexpr std::int64_t saved_steps(std::string_view field, std::int64_t steps) {
  require_saved(steps >= 0 && steps < std::int64_t{1} << 62, field, "be from 0 to 2^62");
  return steps;
}

}  // namespace conjugate::detail
