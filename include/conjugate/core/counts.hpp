/// \file
/// How often each category occurred, as one observation.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <ranges>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/core/checks.hpp>
#include <conjugate/core/observations.hpp>
#include <conjugate/core/ranges.hpp>

namespace conjugate {
namespace detail {

/// The count of one category.
struct CategoryCount {
  std::int64_t category;
  std::int64_t count;

  friend bool operator==(CategoryCount, CategoryCount) = default;
};

/// Counts in the order of their categories. As a template it costs nothing until it is used.
template <class Cell = CategoryCount>
class CategoryCounts {
 public:
  /// Each has the members `category` and `count`.
  [[nodiscard]] std::span<const Cell> cells() const& noexcept { return cells_; }
  [[nodiscard]] std::vector<Cell> cells() const&& { return cells_; }

  /// The number of trials.
  [[nodiscard]] std::int64_t total() const noexcept { return total_; }

  /// False if the total would reach 2^63.
  bool try_append(CategoryCount cell) {
    if (cell.count >= INT64_MAX - total_) {
      return false;
    }
    cells_.push_back(cell);
    total_ += cell.count;
    return true;
  }

  void append(std::string_view context, CategoryCount cell) {
    detail::refuse_if(!try_append(cell), context,
                      "the counts add up to more than the limit of 2^63");
  }

  /// Restores the order after `append`, and adds up the counts of a repeated category.
  void gather() {
    std::sort(cells_.begin(), cells_.end(),
              [](Cell a, Cell b) -> bool { return a.category < b.category; });
    std::size_t kept = 0;
    for (const CategoryCount cell : cells_) {
      if (kept > 0 && cells_[kept - 1].category == cell.category) {
        cells_[kept - 1].count += cell.count;
      } else {
        cells_[kept++] = cell;
      }
    }
    cells_.resize(kept);
  }

  friend bool operator==(const CategoryCounts&, const CategoryCounts&) = default;

 private:
  std::vector<Cell> cells_;
  std::int64_t total_ = 0;
};

}  // namespace detail

/// A count for every category: `Counts{std::vector{3, 0, 1}}`.
class Counts : detail::CategoryCounts<> {
 public:
  template <NumberRange Range>
  explicit Counts(Range&& counts) {
    for (const detail::Element<Range> count : counts) {
      check_count(count).in("count").at(size_).require("Counts");
      if (count != 0) {
        append("Counts", {size_, static_cast<std::int64_t>(count)});
      }
      ++size_;
    }
  }

  /// The number of categories.
  [[nodiscard]] std::int64_t size() const noexcept { return size_; }

  /// The counts above 0, and their sum.
  using CategoryCounts::cells;
  using CategoryCounts::total;

  friend bool operator==(const Counts&, const Counts&) = default;

 private:
  std::int64_t size_ = 0;
};

/// (category, count) pairs, in any order: `SparseCounts{{0, 3}, {2, 1}}`, or a range of pairs such
/// as a `std::map`. It costs by the pairs, not by the number of categories.
class SparseCounts : detail::CategoryCounts<> {
 public:
  template <std::ranges::input_range Range>
    requires Number<typename detail::Element<Range>::second_type>
  explicit SparseCounts(Range&& pairs) {
    std::int64_t index = 0;
    for (const auto& [category, count] : pairs) {
      if (!detail::is_count(category)) {
        Status{category, "it must be a whole number from 0 up"}
            .in("category")
            .at(index)
            .require("SparseCounts");
      }
      check_count(count).in("count").at(index++).require("SparseCounts");
      append("SparseCounts",
             {static_cast<std::int64_t>(category), static_cast<std::int64_t>(count)});
    }
    gather();
  }

  template <class = void>
  SparseCounts(std::initializer_list<std::pair<detail::CountField<"SparseCounts", "category">,
                                               detail::CountField<"SparseCounts", "count">>>
                   pairs) {
    for (const auto& [category, count] : pairs) {
      append("SparseCounts", {category, count});
    }
    gather();
  }

  using CategoryCounts::cells;
  using CategoryCounts::total;

  friend bool operator==(const SparseCounts&, const SparseCounts&) = default;
};

namespace detail {

template <class T>
concept AnyCounts = std::same_as<T, Counts> || std::same_as<T, SparseCounts>;

}  // namespace detail

}  // namespace conjugate
