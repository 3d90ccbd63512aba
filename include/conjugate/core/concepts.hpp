/// \file
/// What counts as a number.
#pragma once

#include <conjugate/detail/support/real_types.hpp>

namespace conjugate {

/// The concept of any built-in arithmetic type, `bool` included.
using detail::Number;

}  // namespace conjugate
