/// \file
/// The sufficient statistic of a `DirichletKernel`: an exact count for each category.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <ranges>
#include <span>
#include <utility>
#include <vector>

#include <conjugate/core/detail/restoring.hpp>
#include <conjugate/core/detail/weighted_sums.hpp>
#include <conjugate/core/kernel.hpp>
#include <conjugate/kernels/detail/sparse_cells.hpp>

namespace conjugate::detail {

struct Histogram {
  std::vector<std::int64_t> counts;
  std::int64_t trials;
};

/// The sum of the weights of each category.
template <std::floating_point Real>
struct WeightedHistogram {
  std::vector<TripleDouble<Real>> counts;
};

template <std::floating_point Real>
class TransitionKernel;

template <std::floating_point Real>
class CellCounts {
  using ExactSum = detail::ExactSum<Real>;
  using Cells = std::span<const CategoryCount>;
  using Increment = SparseCells<Real>;

  /// The part of an `ExactSum` that only weights need.
  struct Fraction {
    TripleDouble<Real> rest;
    Real tolerance = 0;
  };

 public:
  explicit CellCounts(std::int64_t categories) noexcept : size_{categories} {}

  [[nodiscard]] std::int64_t size() const noexcept { return size_; }
  [[nodiscard]] bool empty() const noexcept { return trials() == 0; }

  /// The sum of the counts.
  [[nodiscard, gnu::always_inline]] Real trials() const noexcept { return sum_.value(); }

  /// How often a category has occurred.
  template <std::integral Index>
  [[nodiscard]] Real count(Index category) const {
    return total(require_index("DirichletKernel", category, size_)).value();
  }

  [[gnu::always_inline]] Status multiply(Cells cells) {
    if (const Status status = check_cells(cells, size_); !status) [[unlikely]] {
      return status;
    }
    auto trials = static_cast<std::uint64_t>(sum_.whole);
    for (const auto cell : cells) {
      trials = trials >> 61U == 0 ? trials + static_cast<std::uint64_t>(cell.count) : trials;
    }
    if (wholes_.empty() || trials >> 61U != 0) [[unlikely]] {
      Increment part = increment();
      const Status status = part.multiply(cells);
      return status ? multiply(part) : status;
    }
    for (const auto [category, count] : cells) {
      wholes_[static_cast<std::size_t>(category)] += count;
    }
    sum_.whole = static_cast<std::int64_t>(trials);
    return {};
  }

  template <AnyCounts T>
  Status multiply(const T& counts) {
    return multiply(counts.cells());
  }

  Status multiply(const Histogram& batch) {
    CellCounts other{size_};
    other.wholes_ = batch.counts;
    other.sum_ += batch.trials;
    if (!wholes_.empty()) {
      return multiply(other);
    }
    *this = std::move(other);
    return {};
  }

  Status multiply(const WeightedHistogram<Real>& batch) {
    CellCounts other{size_};
    other.reserve(false);
    for (std::int64_t i = 0; i < size_; ++i) {
      other.add(i, weighted_amount(batch.counts[static_cast<std::size_t>(i)]));
    }
    return multiply(other);
  }

  Status multiply(const CellCounts& other) {
    ExactSum sum = sum_;
    sum += other.sum_;
    if (sum.overflowed()) {
      return summary_overflow;
    }
    if (!other.wholes_.empty()) {
      reserve(sum.is_whole() && other.fractions_.empty());
      for (std::int64_t i = 0; i < size_; ++i) {
        set(i, total(i) += other.total(i));
      }
      sum_ = sum;
    }
    return {};
  }

  Status divide(const CellCounts& other, Real weight_error = 0) {
    for (std::int64_t i = 0; i < size_; ++i) {
      if (const Status status = check_removal(i, other.total(i), weight_error); !status) {
        return status;
      }
    }
    reserve(other.fractions_.empty());
    for (std::int64_t i = 0; i < size_; ++i) {
      subtract(i, other.total(i), weight_error);
    }
    return {};
  }

  Status raise(Real power) {
    const ExactSum sum = sum_.times(power);
    if (sum.overflowed()) {
      return summary_overflow;
    }
    if (!wholes_.empty()) {
      reserve(sum.is_whole());
    }
    for (std::int64_t i = 0; i < std::ssize(wholes_); ++i) {
      set(i, total(i).times(power));
    }
    sum_ = sum;
    return {};
  }

  /// Becomes 1 if it is that but for rounding.
  bool clear_if_negligible() noexcept {
    if (!sum_.is_negligible()) {
      return false;
    }
    if (!sum_.rest.is_zero() || sum_.whole != 0 || sum_.rest.error_bound > 0) {
      for (std::int64_t i = 0; i < std::ssize(wholes_); ++i) {
        set(i, {0, {}, total(i).tolerance});
      }
    }
    sum_.clear();
    return true;
  }

  [[nodiscard]] Increment increment() const noexcept { return Increment{size_}; }

  Status multiply(const Increment& part) {
    const Status status = reserve_for(part.total());
    if (status) {
      commit(part);
    }
    return status;
  }

  template <class Factor>
  Prepared<Increment> prepare(const Factor& factor) {
    Prepared<Increment> result{increment()};
    result.status = result.change.multiply(factor);
    result.status = result.status ? reserve_for(result.change.total()) : result.status;
    return result;
  }

  void commit(const Increment& part) noexcept {
    for (const auto cell : part.cells()) {
      add(cell.category, part.weighted(cell.count));
    }
  }

  Status divide(const Increment& given, Real weight_error = 0) {
    const Increment part = given.gathered();
    for (const auto [category, count] : part.cells()) {
      if (const Status status = check_removal(category, part.weighted(count), weight_error);
          !status) {
        return status;
      }
    }
    reserve(part.total().is_whole());
    for (const auto [category, count] : part.cells()) {
      subtract(category, part.weighted(count), weight_error);
    }
    return {};
  }

  friend bool operator==(const CellCounts& a, const CellCounts& b) noexcept {
    return a.size_ == b.size_ &&
           std::ranges::all_of(std::views::iota(std::int64_t{0}, a.size_),
                               [&](std::int64_t i) -> bool { return a.total(i) == b.total(i); });
  }

  /// The list is empty until there is a count.
  [[nodiscard]] Fields<ComputedField<"counts", std::vector<ExactSum>>> fields() const {
    std::vector<ExactSum> counts(wholes_.size());
    for (std::size_t i = 0; i < counts.size(); ++i) {
      counts[i] = total(static_cast<std::int64_t>(i));
    }
    return {std::move(counts)};
  }

 protected:
  [[nodiscard]] ExactSum total(std::int64_t category) const noexcept {
    const auto i = static_cast<std::size_t>(category);
    const Fraction fraction = fractions_.empty() ? Fraction{} : fractions_[i];
    return {wholes_.empty() ? 0 : wholes_[i], fraction.rest, fraction.tolerance};
  }

  [[nodiscard, gnu::always_inline]] Real value(std::int64_t category) const noexcept {
    const bool plain = fractions_.empty() && !wholes_.empty();
    return plain ? static_cast<Real>(wholes_[static_cast<std::size_t>(category)])
                 : weighted_value(category);
  }

  [[nodiscard, gnu::noinline]] Real weighted_value(std::int64_t category) const noexcept {
    return total(category).value();
  }

  [[nodiscard]] const ExactSum& sum() const noexcept { return sum_; }

 private:
  friend Restorer;
  friend TransitionKernel<Real>;

  void resume(const std::vector<ExactSum>& counts) {
    require_saved(counts.empty() || std::ssize(counts) == size_, "counts",
                  "be empty, or have one for each category");
    for (std::size_t i = 0; i < counts.size(); ++i) {
      reserve_for(counts[i]).require("counts");
      add(static_cast<std::int64_t>(i), counts[i]);
    }
  }

  /// Makes room for every count, so that the changes which follow cannot fail.
  void reserve(bool all_whole) {
    const auto size = static_cast<std::size_t>(size_);
    std::vector<std::int64_t> wholes(wholes_.empty() ? size : 0);
    if (!all_whole) {
      fractions_.resize(size);
    }
    if (wholes_.empty()) {
      wholes_ = std::move(wholes);
    }
  }

  Status reserve_for(const ExactSum& amount) {
    ExactSum sum = sum_;
    sum += amount;
    if (sum.overflowed()) {
      return summary_overflow;
    }
    reserve(sum.is_whole());
    return {};
  }

  void add(std::int64_t category, const ExactSum& amount) noexcept {
    set(category, total(category) += amount);
    sum_ += amount;
  }

  void set(std::int64_t category, const ExactSum& count) noexcept {
    const auto i = static_cast<std::size_t>(category);
    wholes_[i] = count.whole;
    if (!fractions_.empty()) {
      fractions_[i] = {count.rest, count.tolerance};
    }
  }

  /// A count that is left must keep nine digits, of itself or of one trial.
  Status check_removal(std::int64_t category, const ExactSum& amount,
                       Real weight_error) const noexcept {
    ExactSum left = total(category);
    if (!left.subtract(amount, weight_error)) {
      return impossible_removal;
    }
    return left.is_precise(1) ? Status{} : imprecise_removal;
  }

  /// The amount is known to be there.
  void subtract(std::int64_t category, const ExactSum& amount, Real weight_error) noexcept {
    ExactSum left = total(category);
    static_cast<void>(left.subtract(amount, weight_error));
    set(category, left);
    static_cast<void>(sum_.subtract(amount, weight_error));
  }

  std::int64_t size_;
  std::vector<std::int64_t> wholes_;  // empty until there is a count
  std::vector<Fraction> fractions_;   // empty until there is a fraction
  ExactSum sum_;
};

}  // namespace conjugate::detail
