/// \file
/// Saving and loading, for tests that do without JSON.
#pragma once

#include <conjugate/interop/detail/bytes.hpp>

template <class T>
T restarted(const T& object) {
  return conjugate::detail::from_bytes<T>(conjugate::detail::to_bytes(object));
}
