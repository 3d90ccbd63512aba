/// \file
/// The migration of saved state from version 1 of the JSON format.
#pragma once

#include <optional>
#include <string_view>

namespace conjugate::detail {

/// An object of version 1 with the fields of today's version, or nothing if they are the same.
/// Objects within it that have a type are migrated when the reader reaches them. Whatever is
/// missing or malformed is left for the reader to report.
template <class Json>
std::optional<Json> migrated_from_version_1([[maybe_unused]] std::string_view type,
                                            [[maybe_unused]] const Json& saved) {
  return std::nullopt;
}

}  // namespace conjugate::detail
