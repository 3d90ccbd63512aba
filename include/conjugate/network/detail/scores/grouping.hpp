/// \file
/// A partition of the rows by their states in some columns. Its memory is proportional to the rows,
/// however many configurations those columns have.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include <conjugate/network/detail/column.hpp>

namespace conjugate::network::detail {

template <class = void>
class Grouping {
 public:
  /// All rows in one group.
  explicit Grouping(std::size_t rows = 0) : groups_(rows) {}

  /// The group of each row.
  [[nodiscard]] const std::vector<std::uint32_t>& groups() const noexcept { return groups_; }

  /// The number of groups, of which some may be empty.
  [[nodiscard]] std::size_t size() const noexcept { return size_; }

  /// Splits each group by one more column.
  template <class Sparse = std::unordered_map<std::uint64_t, std::uint32_t>>
  void refine(const std::vector<Code>& codes, std::size_t states) {
    const std::size_t product = size_ * states;
    const std::size_t rows = groups_.size();
    if (product > 16 * rows + 1024) {
      Sparse numbers;
      renumber(codes, states, numbers);
    } else if (product > std::min<std::size_t>(rows / 4, 4096)) {
      std::vector<std::uint32_t> numbers(product);
      renumber(codes, states, numbers);
    } else {
      append_digit(groups_.data(), codes.data(), rows, static_cast<std::uint32_t>(states));
      size_ = product;
    }
  }

 private:
  /// Compilers vectorise the loop of fixed length at -O2.
  static void append_digit(std::uint32_t* groups, const Code* codes, std::size_t rows,
                           std::uint32_t base) noexcept {
    constexpr std::size_t block = 16;
    for (; rows >= block; rows -= block, groups += block, codes += block) {
      for (std::size_t i = 0; i < block; ++i) {  // the products fit 16 bits, which is faster
        groups[i] = static_cast<Code>(groups[i] * base + codes[i]);
      }
    }
    for (std::size_t i = 0; i < rows; ++i) {
      groups[i] = groups[i] * base + codes[i];
    }
  }

  /// Numbers only the groups that occur. `numbers` holds 1 more than each, or 0.
  template <class Numbers>
  void renumber(const std::vector<Code>& codes, std::size_t states, Numbers& numbers) {
    std::uint32_t used = 0;
    for (std::size_t i = 0; i < groups_.size(); ++i) {
      std::uint32_t& number = numbers[groups_[i] * states + codes[i]];
      const std::uint32_t is_new = number == 0 ? 1 : 0;
      used += is_new;
      number += is_new * used;
      groups_[i] = number - 1;
    }
    size_ = used;
  }

  std::vector<std::uint32_t> groups_;
  std::size_t size_ = 1;
};

}  // namespace conjugate::network::detail
