/// \file
/// The increment of a kernel of counts: the cells that a few observations touch.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include <conjugate/core/checks.hpp>
#include <conjugate/core/counts.hpp>
#include <conjugate/core/detail/exact_sum.hpp>

namespace conjugate::detail {

/// A user's own likelihood may have got the cells of its factor wrong.
[[gnu::always_inline]] inline Status check_cells(std::span<const CategoryCount> cells,
                                                 std::int64_t categories) noexcept {
  for (const auto [category, count] : cells) {
    if (category < 0 || category >= categories) [[unlikely]] {
      return Status{category, "it must be from 0 to {}", categories - 1}.in(
          "a category of its factor");
    }
    if (count < 0) [[unlikely]] {
      return check_count(count).in("a count of its factor");
    }
  }
  return {};
}

/// Whether the cells are good, and their categories rise.
[[gnu::always_inline]] inline bool are_distinct_cells(std::span<const CategoryCount> cells,
                                                      std::int64_t categories) noexcept {
  bool is_good = static_cast<bool>(check_cells(cells, categories));
  for (std::size_t i = 1; i < cells.size(); ++i) {
    is_good = is_good && cells[i - 1].category < cells[i].category;
  }
  return is_good;
}

/// All the cells have one weight. A single cell takes no allocation.
template <std::floating_point Real>
class SparseCells {
 public:
  explicit SparseCells(std::int64_t categories) noexcept : categories_{categories} {}

  Status multiply(std::span<const CategoryCount> cells) {
    Status status = check_cells(cells, categories_);
    for (std::size_t i = 0; status && i < cells.size(); ++i) {
      if (size_++ == 0) {
        first_ = cells[i];
      } else if ((size_ == 2 && !all_.try_append(first_)) || !all_.try_append(cells[i])) {
        status = Status{"the counts add up to more than the limit of 2^63"};
      }
    }
    return status;
  }

  template <AnyCounts T>
  Status multiply(const T& counts) {
    return multiply(counts.cells());
  }

  Status raise(Real power) noexcept {
    weight_ *= power;
    return {};
  }

  /// The same, in the order of the categories, each of which comes once.
  [[nodiscard]] SparseCells gathered() const {
    SparseCells result = *this;
    result.all_.gather();
    return result;
  }

  [[nodiscard]] std::span<const CategoryCount> cells() const noexcept {
    return size_ == 1 ? std::span(&first_, 1) : all_.cells();
  }

  [[nodiscard]] Real weight() const noexcept { return weight_; }

  [[nodiscard]] ExactSum<Real> weighted(std::int64_t count) const noexcept {
    ExactSum<Real> sum;
    sum += count;
    return weight_ == 1 ? sum : sum.times(weight_);
  }

  [[nodiscard]] ExactSum<Real> total() const noexcept {
    return weighted(size_ == 1 ? first_.count : all_.total());
  }

 private:
  std::int64_t categories_;
  std::int64_t size_ = 0;
  CategoryCount first_{};
  CategoryCounts<> all_;  // once there are two
  Real weight_ = 1;
};

/// The predictive cache of a kernel of counts, which holds nothing, since the posterior's cells are
/// the prior's plus the kernel's.
struct CellPredictive {
  static constexpr bool depends_on_data = false;

  /// It declines cells that are bad, or out of order.
  template <class Prior, class K, std::floating_point Real = Wide<typename Prior::real_type>>
  [[gnu::always_inline]] static std::optional<DoubleDouble<Real>> log_predictive(
      const Prior& prior, const K& kernel, std::span<const CategoryCount> cells, Real weight = 1) {
    kernel.check_fits(prior).require("log_evidence");
    if (!are_distinct_cells(cells, kernel.size())) {
      return std::nullopt;
    }
    const bool is_single = cells.size() == 1 && cells[0].count == 1 && weight == 1;
    const Real p = is_single ? kernel.probability(prior, cells[0].category) : 1;
    // The parts stay apart, or g++ would pass the pair through memory, which doubles the time.
    Real high = 0;
    Real low = 0;
    if (p < Real{0.9} && p > Real{1e-300}) {  // near 1, its log would lose digits
      high = std::log(p);
    } else {
      const DoubleDouble<Real> log = kernel.log_predictive(prior, cells, weight);
      high = log.high;
      low = log.low;
    }
    return DoubleDouble<Real>{high, low};
  }

  template <class Prior, class K, AnyCounts T>
  static auto log_predictive(const Prior& prior, const K& kernel, const T& counts)
      -> std::optional<decltype(kernel.log_evidence(prior))> {
    return log_predictive(prior, kernel, counts.cells());
  }

  template <class Prior, class K, std::floating_point Real>
  static std::optional<DoubleDouble<Real>> log_predictive(const Prior& prior, const K& kernel,
                                                          const SparseCells<Real>& part) {
    return log_predictive(prior, kernel, part.gathered().cells(), part.weight());
  }
};

}  // namespace conjugate::detail
