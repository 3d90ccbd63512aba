/// \file
/// What keeps an object that holds several containers whole, after an error and after a move.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <iterator>
#include <ranges>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <conjugate/core/error.hpp>

namespace conjugate::detail {

/// After this, growing to `size` cannot fail. Unlike `reserve`, it keeps the growth geometric.
template <class T>
void make_room(std::vector<T>& values, std::size_t size) {
  if (size > values.capacity()) {
    values.reserve(std::max(size, 2 * values.capacity()));
  }
}

/// Closes the gaps at some places, which are in rising order, and returns the new end.
template <std::random_access_iterator Iterator, std::ranges::sized_range Places>
Iterator close_gaps(Iterator first, Iterator last, const Places& places) {
  const auto at = [&](std::size_t k) -> Iterator {
    return k < places.size() ? first + static_cast<std::ptrdiff_t>(places[k]) : last;
  };
  Iterator end = at(0);
  for (std::size_t k = 0; k < places.size(); ++k) {
    end = std::move(at(k) + 1, at(k + 1), end);
  }
  return end;
}

template <class T, std::ranges::sized_range Places>
void erase_places(std::vector<T>& values, const Places& places) {
  values.erase(close_gaps(values.begin(), values.end(), places), values.end());
}

/// Calls `action` as it goes out of scope, unless it has been disarmed.
template <std::invocable Action>
class ScopeExit {
 public:
  bool is_armed = true;

  constexpr explicit ScopeExit(Action action) noexcept : action_{action} {}
  ScopeExit(const ScopeExit&) = delete;
  ScopeExit& operator=(const ScopeExit&) = delete;
  constexpr ~ScopeExit() {
    if (is_armed) {
      action_();
    }
  }

 private:
  Action action_;
};

/// A member that knows whether its owner has been moved from.
class MoveMark {
 public:
  MoveMark() = default;
  MoveMark(const MoveMark&) = default;
  MoveMark(MoveMark&& other) noexcept : moved_{other.moved_} { other.moved_ = true; }
  MoveMark& operator=(const MoveMark&) = default;
  MoveMark& operator=(MoveMark&& other) noexcept {
    moved_ = other.moved_;
    other.moved_ = true;
    return *this;
  }
  ~MoveMark() = default;

  void require_unmoved(std::string_view owner) const {
    refuse_if(moved_, owner, "it has been moved from; assign to it before it is used again");
  }

 private:
  bool moved_ = false;
};

struct NoMoveMark {
  static constexpr void require_unmoved(std::string_view /*owner*/) noexcept {}
};

/// A mark for the owner of a `T`, unless moving that only copies it.
template <class T>
using MoveMarkFor = std::conditional_t<std::is_trivially_copyable_v<T>, NoMoveMark, MoveMark>;

}  // namespace conjugate::detail
