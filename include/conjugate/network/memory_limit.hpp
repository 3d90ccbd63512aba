/// \file
/// How much memory exact inference may take.
#pragma once

#include <string_view>

#include <conjugate/core/checks.hpp>
#include <conjugate/network/dag.hpp>

namespace conjugate::network {

/// A query that would need more bytes is refused before it starts. The default is 4 GiB.
class MemoryLimit {
 public:
  static constexpr std::string_view name = "MemoryLimit";

  constexpr MemoryLimit() = default;

  template <Number T>
  constexpr explicit MemoryLimit(T bytes)
      : bytes_{detail::require_positive<double>(name, "the number of bytes", bytes)} {}

  [[nodiscard]] constexpr double bytes() const noexcept { return bytes_; }
  [[nodiscard]] constexpr Fields<Field<"bytes", double>> fields() const { return {bytes_}; }

 private:
  double bytes_ = 0x1p32;
};

}  // namespace conjugate::network
