/// \file
/// Which way a metric should go.
#pragma once

#include <cstdint>

namespace conjugate {

/// `Better::less` is for costs, errors and waiting times.
enum class Better : std::uint8_t { more, less };

}  // namespace conjugate
