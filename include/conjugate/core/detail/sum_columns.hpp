/// \file
/// A table of double-double sums, with a row for each model, stored by columns. It logs the entries
/// that it overwrites, so that a change can be undone.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include <conjugate/core/detail/all_or_nothing.hpp>
#include <conjugate/core/detail/restoring.hpp>
#include <conjugate/core/predictive_columns.hpp>
#include <conjugate/detail/simd/loops.hpp>

namespace conjugate::detail {

/// One column as it is saved. A list that would hold only zeros is empty.
template <std::floating_point Real>
struct SavedColumn {
  std::vector<Real> high;
  std::vector<Real> low;

  template <std::invocable<std::size_t> Entry>
  static SavedColumn of(std::size_t rows, Entry entry) {
    SavedColumn column;
    for (std::size_t k = 0; k < rows; ++k) {
      const DoubleDouble<Real> sum = entry(k);
      column.high.push_back(sum.high);
      column.low.push_back(sum.low);
    }
    for (std::vector<Real>* const part : {&column.high, &column.low}) {
      if (std::ranges::count(*part, Real{0}) == std::ssize(*part)) {
        *part = {};
      }
    }
    return column;
  }

  [[nodiscard]] Fields<Field<"high", std::vector<Real>>, Field<"low", std::vector<Real>>> fields()
      const {
    return {high, low};
  }
};

template <std::same_as<double> Real>
class SumColumns {
  using Sum = DoubleDouble<Real>;

  struct Entry {
    std::size_t index;
    Sum before;
  };

 public:
  SumColumns(std::size_t sums, std::size_t derived) noexcept : sums_{sums}, values_{derived} {}

  [[nodiscard]] std::size_t width() const noexcept { return sums_; }

  [[nodiscard]] ColumnView view(std::size_t row, std::int64_t weightings,
                                simd::InstructionSet set) const noexcept {
    return {{high_.data() + row, low_.empty() ? nullptr : low_.data() + row,
             derived_.data() + (values_ > 0 ? row : 0), stride_},
            weightings,
            set};
  }

  [[nodiscard]] Real* derived(std::size_t row) noexcept {
    return derived_.data() + (values_ > 0 ? row : 0);
  }

  [[nodiscard]] std::size_t index(std::size_t row, std::size_t column) const noexcept {
    return column * stride_ + row;
  }

  [[nodiscard]] Sum operator[](std::size_t index) const noexcept {
    return {high_[index], low_.empty() ? 0 : low_[index]};
  }

  /// Changes the sums of one row, and logs each. It keeps the addresses to itself, so that they can
  /// stay in registers.
  class RowWriter {
   public:
    [[gnu::always_inline]] RowWriter(SumColumns& table, std::size_t row) noexcept
        : table_{&table}, row_{row} {
      attach();
    }
    RowWriter(const RowWriter&) = delete;
    RowWriter& operator=(const RowWriter&) = delete;
    [[gnu::always_inline]] ~RowWriter() { detach(); }

    [[nodiscard, gnu::always_inline]] Sum operator[](std::size_t column) const noexcept {
      const std::size_t i = column * stride_ + row_;
      return {high_[i], low_ == nullptr ? 0 : low_[i]};
    }

    [[gnu::always_inline]] void set(std::size_t column, Sum before, Sum after) {
      if (next_ == end_ || low_ == nullptr) {
        if (next_ == end_ || after.low != 0) [[unlikely]] {
          detach();
          table_->make_room_for(after.low != 0);
          attach();
        }
      }
      const std::size_t i = column * stride_ + row_;
      *next_++ = {i, before};
      high_[i] = after.high;
      if (low_ != nullptr) {
        low_[i] = after.low;
      }
    }

   private:
    [[gnu::always_inline]] void attach() noexcept {
      high_ = table_->high_.data();
      low_ = table_->low_.empty() ? nullptr : table_->low_.data();
      next_ = table_->log_.data() + table_->logged_;
      end_ = table_->log_.data() + table_->log_.size();
    }

    [[gnu::always_inline]] void detach() noexcept {
      table_->logged_ = static_cast<std::size_t>(next_ - table_->log_.data());
    }

    SumColumns* table_;
    std::size_t row_;
    std::size_t stride_ = table_->stride_;
    Real* high_ = nullptr;
    Real* low_ = nullptr;
    Entry* next_ = nullptr;
    Entry* end_ = nullptr;
  };

  /// The number of changes that can be undone.
  [[nodiscard]] std::size_t logged() const noexcept { return logged_; }
  void clear_log() noexcept { logged_ = 0; }

  /// Gives back the memory of a long log.
  void release_log() noexcept {
    if (log_.size() > 4096) {
      log_ = std::vector<Entry>{};
    }
  }

  /// Goes back to an earlier `logged()`, and calls `restored(row)` if a row's first sum had
  /// changed.
  template <std::invocable<std::size_t> Restored>
  void undo(std::size_t mark, Restored restored) noexcept {
    for (std::size_t i = logged_; i-- > mark;) {
      write(log_[i].index, log_[i].before);
    }
    for (; logged_ > mark; --logged_) {
      if (log_[logged_ - 1].index < stride_) {
        restored(log_[logged_ - 1].index);
      }
    }
  }

  // The rest is not logged.

  /// Makes room for so many rows. Those that are not in use hold zeros.
  void reserve(std::size_t rows) {
    if (rows > stride_) {
      constexpr std::size_t multiple = simd::run_multiple;
      const std::size_t stride =
          (std::max(rows, stride_ + stride_ / 2) + multiple - 1) / multiple * multiple;
      std::array planes{widened(high_, sums_, stride), widened(derived_, values_, stride),
                        widened(low_, low_.empty() ? 0 : sums_, stride)};
      high_ = std::move(planes[0]);
      derived_ = std::move(planes[1]);
      low_ = std::move(planes[2]);
      stride_ = stride;
    }
  }

  void clear(std::size_t row) noexcept {
    for (std::size_t j = 0; j < sums_; ++j) {
      write(index(row, j), {});
    }
  }

  void move(std::size_t from, std::size_t to) noexcept {
    for_each_column([=](Real* column) -> void {
      column[to] = column[from];
      column[from] = 0;
    });
  }

  void erase(std::size_t rows, const std::vector<std::size_t>& places) noexcept {
    for_each_column([&](Real* column) -> void {
      std::fill(close_gaps(column, column + rows, places), column + rows, 0);
    });
  }

  void scale(Real factor) {
    for (std::size_t i = 0; i < high_.size(); ++i) {
      if (high_[i] != 0) {
        const Sum product = ((*this)[i] * factor).normalized();
        put(i, magnitude(product.high) < least_column_sum ? Sum{} : product);
      }
    }
  }

  /// Adds the first rows of another table, unless a sum could grow too large.
  bool add(const SumColumns& other, std::size_t rows) {
    const auto is_small = [](Real sum) -> bool { return magnitude(sum) < greatest_column_sum / 2; };
    if (!std::ranges::all_of(high_, is_small) || !std::ranges::all_of(other.high_, is_small)) {
      return false;
    }
    for (std::size_t j = 0; j < sums_; ++j) {
      for (std::size_t k = 0; k < rows; ++k) {
        put(index(k, j), (*this)[index(k, j)] + other[other.index(k, j)]);
      }
    }
    return true;
  }

  /// Adds a multiple of a row of another table.
  void add_row(std::size_t row, const SumColumns& other, std::size_t from, Real factor) {
    for (std::size_t j = 0; j < sums_; ++j) {
      const std::size_t i = index(row, j);
      const std::size_t source = other.index(from, j);
      const Sum rough = Sum::sum(high_[i], other.high_[source]);
      if (factor == 1 && rough.low == 0 && (other.low_.empty() || other.low_[source] == 0) &&
          (low_.empty() || low_[i] == 0)) {
        high_[i] = rough.high;
      } else if (const Sum sum = (*this)[i] + other[source] * factor;
                 magnitude(sum.high) >= least_column_sum) {
        put(i, sum);
      } else {
        write(i, {});
      }
    }
  }

  [[nodiscard]] bool has_low() const noexcept { return !low_.empty(); }
  void reserve_low() { low_.resize(high_.size()); }

  /// Adds the same terms to each of the first rows.
  void add_to_all(const std::vector<ColumnTerm>& terms, std::size_t rows,
                  simd::InstructionSet set) {
    reserve_low();
    for (const ColumnTerm& term : terms) {
      const simd::SplitRow<Real> column{&high_[index(0, term.column)],
                                        &low_[index(0, term.column)]};
      auto k = simd::dispatch<std::size_t>(set, [&](auto loops) -> std::size_t {
        return add_term(loops, term.value, column, rows);
      });
      for (; k < rows; ++k) {
        write(index(k, term.column), (*this)[index(k, term.column)] + term.value);
      }
    }
  }

  [[nodiscard]] SavedColumn<Real> saved(std::size_t column, std::size_t rows) const {
    return SavedColumn<Real>::of(rows,
                                 [&](std::size_t k) -> Sum { return (*this)[index(k, column)]; });
  }

  void resume(std::size_t column, std::size_t rows, const SavedColumn<Real>& saved) {
    require_saved((saved.high.empty() || saved.high.size() == rows) &&
                      (saved.low.empty() || saved.low.size() == saved.high.size()),
                  "high", "be empty or have an entry for each model, as must the low parts");
    for (std::size_t k = 0; k < saved.high.size(); ++k) {
      const Sum sum = Sum::sum(saved.high[k], saved.low.empty() ? 0 : saved.low[k]);
      require_saved(is_finite(sum.high) && magnitude(sum.high) < 1e56, "high", "be below 1e56");
      put(index(k, column), sum);
    }
  }

 private:
  [[gnu::noinline]] void make_room_for(bool needs_low) {
    low_.resize(needs_low ? high_.size() : low_.size());
    log_.resize(logged_ == log_.size() ? 2 * logged_ + 8 : log_.size());
  }

  [[gnu::always_inline]] void write(std::size_t index, Sum sum) noexcept {
    high_[index] = sum.high;
    if (!low_.empty()) {
      low_[index] = sum.low;
    }
  }

  void put(std::size_t index, Sum sum) {
    if (sum.low != 0 && low_.empty()) {
      make_room_for(true);
    }
    write(index, sum);
  }

  [[nodiscard]] std::vector<Real> widened(const std::vector<Real>& plane, std::size_t columns,
                                          std::size_t stride) const {
    std::vector<Real> result(columns * stride);
    for (std::size_t j = 0; j < columns && stride_ > 0; ++j) {
      std::copy_n(&plane[j * stride_], stride_, &result[j * stride]);
    }
    return result;
  }

  template <std::invocable<Real*> Visit>
  void for_each_column(Visit visit) noexcept {
    for (std::vector<Real>* const plane : {&high_, &low_, &derived_}) {
      for (std::size_t start = 0; start < plane->size(); start += stride_) {
        visit(plane->data() + start);
      }
    }
  }

  std::size_t sums_;
  std::size_t values_;
  std::size_t stride_ = 0;
  std::vector<Real> high_;
  std::vector<Real> low_;  // empty until a sum needs it
  std::vector<Real> derived_;
  std::vector<Entry> log_;
  std::size_t logged_ = 0;
};

}  // namespace conjugate::detail
