/// \file
/// The sizes past which a request is refused, before anything is allocated for it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include <conjugate/network/names.hpp>

namespace conjugate::network::detail {

inline constexpr std::size_t most_states = 65'535;
inline constexpr double most_table_values = 0x1p31;  // rows × columns
inline constexpr double most_cells = 0x1p24;         // of a network, or of a step of a query
inline constexpr double most_query_products = 0x1p30;
inline constexpr double most_file_bytes = 0x1p28;
inline constexpr std::size_t most_searched_variables = 4096;
inline constexpr std::size_t most_exact_variables = 22;
inline constexpr double most_expert_cells = 4096;  // of a family that a search scores by `BDe`

/// Sizes are multiplied as doubles, which do not wrap around.
inline void require_at_most(std::string_view context, std::string_view what, double size,
                            double limit) {
  if (size > limit) {
    refuse(context, what, " would be ", to_text(size), ", but the limit is ", to_text(limit));
  }
}

inline void require_few_states(std::string_view context, std::string_view variable,
                               std::size_t states) {
  if (states > most_states) {
    refuse(context, in_quotes(variable), " would have more states than the limit of ",
           count_text(most_states));
  }
}

}  // namespace conjugate::network::detail
