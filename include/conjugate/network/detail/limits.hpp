/// \file
/// The sizes past which a request is refused, before anything is allocated for it.
#pragma once

#include <cstddef>
#include <string_view>

#include <conjugate/network/detail/names.hpp>

namespace conjugate::network::detail {

inline constexpr std::size_t max_states = 65'535;
inline constexpr double max_table_values = 0x1p31;  // rows × columns
inline constexpr double max_cells = 0x1p25;         // in all the tables of a network
inline constexpr double max_file_bytes = 0x1p30;
inline constexpr std::size_t max_searched_variables = 4096;
inline constexpr std::size_t max_exact_variables = 22;
inline constexpr std::size_t max_averaged_variables = 20;  // for exact arc probabilities
inline constexpr std::size_t max_sampled_variables = 1024;
inline constexpr double max_expert_cells = 4096;  // of a family that a search scores by `BDe`

/// Sizes are multiplied as doubles, which do not wrap around.
template <class = void>
void require_at_most(std::string_view context, std::string_view what, double size, double limit) {
  if (size > limit) {
    refuse(context, what, " would be ", to_text(size), ", but the limit is ", to_text(limit));
  }
}

template <class = void>
void require_few_states(std::string_view context, std::string_view variable, std::size_t states) {
  if (states > max_states) {
    refuse(context, in_quotes(variable), " would have more states than the limit of ", max_states);
  }
}

template <class = void>
void require_table_size(std::string_view context, double rows, std::size_t columns) {
  require_at_most(context, "the number of values in the table", rows * static_cast<double>(columns),
                  max_table_values);
}

}  // namespace conjugate::network::detail
