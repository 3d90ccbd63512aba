/// \file
/// Counts the states of many variables in one pass. A row is stored as a byte for each state, which
/// holds its weight or 0, so adding rows adds sixteen counters at a time.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <conjugate/network/detail/scores/distinct_rows.hpp>

namespace conjugate::network::detail {

/// Lane 0 counts every row. Each variable then has a lane for each of its states but 0, whose count
/// is what remains.
template <class = void>
class PackedCounts {
 public:
  static constexpr std::size_t max_lanes = 128;
  static constexpr std::size_t max_states = 32;  // a variable with more is counted by itself
  using Chunk = std::array<std::uint8_t, 16>;

  /// Counters that are all 0 between passes.
  struct Scratch {
    std::vector<Chunk> recent;
    std::vector<std::uint32_t> totals;
  };

  PackedCounts(const DistinctRows<>& rows, Indices variables) : variables_{std::move(variables)} {
    std::size_t lanes = 1;
    for (const std::size_t variable : variables_) {
      first_lanes_.push_back(lanes);
      lanes += rows.states[variable] - 1;
    }
    width_ = (lanes + 15) / 16;
    chunks_.resize(rows.weights.size() * width_);
    for (std::size_t row = 0; row < rows.weights.size(); ++row) {
      Chunk* const own = &chunks_[row * width_];
      own[0][0] = rows.weights[row];
      for (std::size_t i = 0; i < variables_.size(); ++i) {
        const std::size_t code = rows.codes[variables_[i]][row];
        const std::size_t lane = code == 0 ? 0 : first_lanes_[i] + code - 1;
        own[lane / 16][lane % 16] = rows.weights[row];
      }
    }
  }

  [[nodiscard]] const Indices& variables() const noexcept { return variables_; }
  [[nodiscard]] std::size_t first_lane(std::size_t i) const { return first_lanes_[i]; }

  /// Calls `take(lanes)` for each group that has rows.
  template <std::invocable<std::span<const std::uint32_t>> Take>
  void count(const Grouping<>& grouping, Scratch& scratch, Take take) const {
    scratch.recent.resize(std::max(scratch.recent.size(), grouping.size() * width_));
    scratch.totals.resize(16 * scratch.recent.size());
    add_rows(grouping.groups(), scratch);
    for (std::size_t group = 0; group < grouping.size(); ++group) {
      const std::span<std::uint32_t> totals(&scratch.totals[16 * group * width_], 16 * width_);
      if (scratch.recent[group * width_][0] != 0 || totals[0] != 0) {
        carry(&scratch.recent[group * width_], totals.data(), width_);
        take(totals);
        std::fill_n(totals.data(), totals.size(), 0U);
      }
    }
  }

 private:
  static void carry(Chunk* recent, std::uint32_t* totals, std::size_t width) noexcept {
    for (std::size_t chunk = 0; chunk < width; ++chunk) {
      const Chunk bytes = std::exchange(recent[chunk], {});
      for (std::size_t i = 0; i < 16; ++i) {
        totals[16 * chunk + i] += bytes[i];
      }
    }
  }

  /// The width is a constant in the loop, which is then a few SIMD additions.
  template <std::size_t Width = 1>
  void add_rows(const std::vector<std::uint32_t>& groups, Scratch& scratch) const noexcept {
    if constexpr (Width < max_lanes / 16) {
      if (width_ > Width) {
        add_rows<Width + 1>(groups, scratch);
        return;
      }
    }
    const Chunk* row = chunks_.data();
    Chunk* const all = scratch.recent.data();
    for (const std::size_t group : groups) {
      Chunk* const recent = all + group * Width;
#if defined(__GNUC__)
#pragma GCC unroll 8
#endif
      for (std::size_t chunk = 0; chunk < Width; ++chunk) {
        // No byte overflows, so words add as their bytes do, vectorised or not.
        using Words = std::array<std::uint64_t, 2>;
        const auto sum = std::bit_cast<Words>(recent[chunk]);
        const auto term = std::bit_cast<Words>(row[chunk]);
        recent[chunk] = std::bit_cast<Chunk>(Words{sum[0] + term[0], sum[1] + term[1]});
      }
      if (recent[0][0] > DistinctRows<>::max_weight) [[unlikely]] {  // the next row might overflow
        carry(recent, &scratch.totals[16 * group * Width], Width);
      }
      row += Width;
    }
  }

  Indices variables_;
  Indices first_lanes_;
  std::size_t width_;  // in chunks
  std::vector<Chunk> chunks_;
};

/// Packs all the variables that have few states, in blocks of at most `max_lanes` lanes.
template <class = void>
std::vector<PackedCounts<>> pack_counts(const DistinctRows<>& rows) {
  std::vector<PackedCounts<>> blocks;
  Indices members;
  std::size_t lanes = 1;
  for (std::size_t variable = 0; variable < rows.states.size(); ++variable) {
    if (const std::size_t states = rows.states[variable]; states <= PackedCounts<>::max_states) {
      if (lanes + states - 1 > PackedCounts<>::max_lanes) {
        blocks.emplace_back(rows, std::exchange(members, {}));
        lanes = 1;
      }
      members.push_back(variable);
      lanes += states - 1;
    }
  }
  blocks.emplace_back(rows, std::move(members));
  return blocks;
}

}  // namespace conjugate::network::detail
