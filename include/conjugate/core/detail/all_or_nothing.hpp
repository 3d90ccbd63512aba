/// \file
/// What keeps an object that holds several containers whole, after an error and after a move.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <string_view>
#include <type_traits>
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
