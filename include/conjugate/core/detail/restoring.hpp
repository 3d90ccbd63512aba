/// \file
/// From the values of its fields back to an object.
///
/// A part that only its owner can make, as only a likelihood can make its kernel, has a member
/// `resume(values...)`. The owner gets those values as `Pending`, and hands them on.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>

#include <conjugate/core/checks.hpp>
#include <conjugate/core/fields.hpp>

namespace conjugate::detail {

template <class... Values>
struct Pending {
  std::tuple<Values...> values;
};

/// A friend of the types whose `from_fields` or `resume` is private.
struct Restorer {
  template <class T, class... Values>
  static T make(Values&&... values) {
    if constexpr (HasSavedForm<T>) {
      return SavedForm<T>::from_fields(std::forward<Values>(values)...);
    } else {
      return pick<T>(0, std::forward<Values>(values)...);
    }
  }

  template <class T, class... Values>
  static auto resume(T& part, Pending<Values...> pending)
      -> decltype(part.resume(std::declval<Values>()...)) {
    std::apply([&](Values&... values) -> void { part.resume(std::move(values)...); },
               pending.values);
  }

  /// A part that could be made by itself.
  template <class T>
  static void resume(T& part, T whole) {
    part = std::move(whole);
  }

 private:
  template <class T, class... Values>
  static auto pick(int /*first choice*/, Values&&... values)
      -> decltype(T::from_fields(std::forward<Values>(values)...)) {
    return T::from_fields(std::forward<Values>(values)...);
  }

  template <class T, class... Values>
  static T pick(long /*second choice*/, Values&&... values) {
    static_assert(
        !requires { &T::from_fields; },
        "from_fields must be static, and take the fields in order, by value or by const "
        "reference");
    return T(std::forward<Values>(values)...);
  }
};

/// Throws unless a saved field is one that its object could have had.
constexpr void require_saved(bool is_possible, std::string_view field, std::string_view rule) {
  if (!is_possible) {
    [&]() -> void {
      fail(ErrorKind::domain, std::string{"\""}.append(field).append("\" must ").append(rule));
    }();
  }
}

/// A count that is kept as −1 while it is not known.
constexpr std::optional<std::int64_t> if_known(std::int64_t count) noexcept {
  return count < 0 ? std::nullopt : std::optional{count};
}

/// Of a number, a `DoubleDouble`, or any range or matrix of them.
template <class T>
bool is_all_finite(const T& value) {
  if constexpr (Number<T>) {
    return is_finite(value);
  } else if constexpr (EigenDense<T>) {
    return std::all_of(value.data(), value.data() + value.size(), is_finite<typename T::Scalar>);
  } else if constexpr (std::ranges::input_range<const T>) {
    return std::ranges::all_of(value, is_all_finite<std::ranges::range_value_t<T>>);
  } else {
    return is_finite(value.high) && is_finite(value.low);
  }
}

template <class T>
T saved_finite(std::string_view field, T value) {
  require_saved(is_all_finite(value), field, "be finite");
  return value;
}

template <Number T>
T saved_nonnegative(std::string_view field, T value) {
  require_saved(static_cast<bool>(check_nonnegative(value)), field, "be finite and not negative");
  return value;
}

}  // namespace conjugate::detail
