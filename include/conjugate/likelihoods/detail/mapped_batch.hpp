/// \file
/// Batches whose observations a SIMD loop first maps to columns of `double`.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <span>

#include <conjugate/detail/numerics/special/stirling.hpp>
#include <conjugate/detail/simd/loops.hpp>
#include <conjugate/likelihoods/detail/batch.hpp>

namespace conjugate::detail {

/// Some observations, and the columns that a map of simd/maps.hpp has made of them.
template <class T>
struct MappedBlock {
  std::span<const T> values;
  std::span<double> first;
  std::span<const double> second;
  std::span<const double> third;
};

/// Calls `use` with each block, and is false as soon as that is, or a value is bad or extreme.
template <class Map, class T, std::predicate<MappedBlock<T>> Use>
bool all_mapped_blocks(const Map& map, std::span<const T> values, simd::InstructionSet set,
                       Use use) {
  simd::MappedColumns columns;
  return all_blocks(values, simd::map_block, [&](std::span<const T> block) -> bool {
    return simd::dispatch<bool>(
               set, [&](auto loops) -> bool { return fill_columns(loops, map, block, columns); }) &&
           use(MappedBlock<T>{block, std::span(columns.first.data(), block.size()),
                              std::span(columns.second.data(), block.size()),
                              std::span(columns.third.data(), block.size())});
  });
}

template <std::floating_point Real>
Real sum_of_column(std::span<const Real> column, simd::InstructionSet set) {
  return simd::dispatch<Real>(set, [&](auto loops) -> Real { return plain_sum(loops, column); });
}

/// Σ (log k! − k log k + k).
template <std::floating_point Real>
Real sum_of_factorial_remainders(std::span<const Real> counts, simd::InstructionSet set) {
  static const std::array<Real, 17> small = []() -> std::array<Real, 17> {
    std::array<Real, 17> table{};
    for (std::size_t k = 1; k + 1 < table.size(); ++k) {
      table[k] = factorial_remainder(static_cast<Real>(k));
    }
    return table;
  }();
  return simd::dispatch<Real>(set, [&](auto loops) -> Real {
    return sum_factorial_remainders(loops, counts, small.data());
  });
}

}  // namespace conjugate::detail
