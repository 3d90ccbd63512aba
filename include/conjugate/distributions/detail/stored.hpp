/// \file
/// A parameter that lives on the heap, and so is lost when its distribution is moved from.
#pragma once

#include <type_traits>
#include <utility>

#include <conjugate/core/detail/all_or_nothing.hpp>

namespace conjugate::detail {

/// Reading it after a move throws, in the name of `Owner`. Emptiness would not do as a test, since
/// Eigen's move assignment is a swap.
template <class T, class Owner>
class Stored {
 public:
  explicit Stored(T value) : value_{std::move(value)} {}

  const T& operator*() const {
    mark_.require_unmoved(Owner::name);
    return value_;
  }
  const T* operator->() const { return &**this; }

 private:
  T value_;
  [[no_unique_address]] std::conditional_t<std::is_trivially_destructible_v<T>, NoMoveMark,
                                           MoveMark> mark_;
};

}  // namespace conjugate::detail
