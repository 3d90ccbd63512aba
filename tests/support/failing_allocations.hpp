/// \file
/// Makes one allocation fail. Eigen calls `malloc` and the standard library `operator new`, so the
/// program is linked with `--wrap` for both, as tests/CMakeLists.txt does for `calibration`.
#pragma once

#include <atomic>
#include <cstddef>
#include <new>

namespace failing_allocations {

/// How many more allocations succeed before one fails. While it is negative, all succeed.
inline std::atomic<int>& countdown() {
  static std::atomic<int> left{-1};
  return left;
}

inline bool is_due() { return countdown() >= 0 && countdown().fetch_sub(1) == 0; }

void* real_malloc(std::size_t size) asm("__real_malloc");
void* real_new(std::size_t size) asm("__real__Znwm");
[[gnu::used]] inline void* failing_malloc(std::size_t size) asm("__wrap_malloc");
[[gnu::used]] inline void* failing_new(std::size_t size) asm("__wrap__Znwm");

inline void* failing_malloc(std::size_t size) { return is_due() ? nullptr : real_malloc(size); }

inline void* failing_new(std::size_t size) {
  if (is_due()) {
    throw std::bad_alloc{};
  }
  return real_new(size);
}

}  // namespace failing_allocations

/// Calls `change` on a copy of `object` with its first allocation failing, then its second, and so
/// on until it succeeds. After each failure it calls `check` with that copy. It returns the number
/// of failures.
template <class T, class Change, class Check>
int fail_each_allocation(const T& object, Change change, Check check) {
  for (int failures = 0;; ++failures) {
    T copy = object;
    failing_allocations::countdown() = failures;
    try {
      change(copy);
      failing_allocations::countdown() = -1;
      return failures;
    } catch (const std::bad_alloc&) {
      check(copy);
    } catch (...) {
      failing_allocations::countdown() = -1;
      throw;
    }
  }
}
