/// \file
/// The kernel Π θᵢ^kᵢ of the probabilities θᵢ of categories, whose conjugate prior is a Dirichlet.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <ranges>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <conjugate/core/counts.hpp>
#include <conjugate/core/detail/exact_sum.hpp>
#include <conjugate/core/detail/restoring.hpp>
#include <conjugate/core/sufficient_statistic.hpp>
#include <conjugate/detail/numerics/special/marginal_likelihood.hpp>
#include <conjugate/distributions/multivariate/dirichlet.hpp>

namespace conjugate {
namespace detail {

struct Histogram {
  std::vector<std::int64_t> counts;
  std::int64_t trials;
};

}  // namespace detail

/// An improper prior, Π θᵢ^power, in which the first category may have a power of its own.
struct SharePower {
  double power = 0;
  double first_power = power;
};

template <std::floating_point Real>
class TransitionKernel;

/// Its factors are `Counts`, `SparseCounts` or their `cells()`. They cost by their own size.
template <std::floating_point Real = double>
class DirichletKernel {
  using ExactSum = detail::ExactSum<Real>;
  using Cells = std::span<const detail::CategoryCount>;

  /// The part of a `ExactSum` that only weights need.
  struct Fraction {
    detail::TripleDouble<Real> rest;
    Real slack = 0;
    std::int64_t scalings = 0;

    [[nodiscard]] Fields<Field<"rest", detail::TripleDouble<Real>>, HiddenField<"slack", Real>,
                         HiddenField<"scalings", std::int64_t>>
    fields() const {
      return {rest, slack, scalings};
    }
  };

 public:
  explicit DirichletKernel(std::int64_t categories) noexcept : size_{categories} {}

  /// Takes over the counts of a batch.
  explicit DirichletKernel(detail::Histogram batch) noexcept
      : size_{std::ssize(batch.counts)}, wholes_{std::move(batch.counts)}, sum_{batch.trials} {}

  [[nodiscard]] std::int64_t size() const noexcept { return size_; }

  /// The sum of the counts.
  [[nodiscard]] Real trials() const noexcept { return sum_.value(); }

  /// How often a category has occurred.
  template <std::integral Index>
  [[nodiscard]] Real count(Index category) const {
    return total(detail::require_index("DirichletKernel", category, size_)).value();
  }

  [[gnu::always_inline]] Status multiply(Cells cells) {
    if (const Status status = detail::check_cells(cells, size_); !status) [[unlikely]] {
      return status;
    }
    auto trials = static_cast<std::uint64_t>(sum_.whole);
    for (const auto cell : cells) {
      trials = trials >> 61U == 0 ? trials + static_cast<std::uint64_t>(cell.count) : trials;
    }
    if (wholes_.empty() || trials >> 61U != 0) [[unlikely]] {
      return multiply(cells, 1);
    }
    for (const auto [category, count] : cells) {
      wholes_[static_cast<std::size_t>(category)] += count;
    }
    sum_.whole = static_cast<std::int64_t>(trials);
    return {};
  }

  template <detail::AnyCounts T>
  Status multiply(const T& counts) {
    return multiply(counts.cells());
  }

  Status multiply(const DirichletKernel& other) {
    ExactSum sum = sum_;
    sum += other.sum_;
    if (sum.overflowed()) {
      return detail::summary_overflow;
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

  Status divide(const DirichletKernel& other) {
    for (std::int64_t i = 0; i < size_; ++i) {
      if (const Status status = check_removal(i, other.total(i)); !status) {
        return status;
      }
    }
    reserve(other.fractions_.empty());
    for (std::int64_t i = 0; i < size_; ++i) {
      subtract(i, other.total(i));
    }
    return {};
  }

  Status raise(Real power) {
    const ExactSum sum = sum_.times(power);
    if (sum.overflowed()) {
      return detail::summary_overflow;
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
        set(i, {0, {}, total(i).slack});
      }
    }
    sum_.clear();
    return true;
  }

  // The next members serve a summary, which changes the kernel in place.

  using CellList = detail::CategoryCounts;

  [[nodiscard]] const ExactSum& total() const noexcept { return sum_; }

  [[nodiscard]] static Cells cells_of(Cells cells) noexcept { return cells; }
  template <detail::AnyCounts T>
  [[nodiscard]] static Cells cells_of(const T& counts) noexcept {
    return counts.cells();
  }

  Status multiply(Cells cells, Real weight) {
    ExactSum sum = sum_;
    sum += detail::total_of(cells, weight);
    if (sum.overflowed()) {
      return detail::summary_overflow;
    }
    reserve(sum.is_whole());
    for (const auto cell : cells) {
      set(cell.category, total(cell.category) += weighted(cell, weight));
    }
    sum_ = sum;
    return {};
  }

  Status divide(Cells cells, Real weight) {
    for (const auto cell : cells) {
      if (const Status status = check_removal(cell.category, weighted(cell, weight)); !status) {
        return status;
      }
    }
    reserve(detail::total_of(cells, weight).is_whole());
    for (const auto cell : cells) {
      subtract(cell.category, weighted(cell, weight));
    }
    return {};
  }

  template <std::floating_point P>
  Status check_fits(const Dirichlet<P>& prior) const {
    return detail::check_categories(size_, prior.size());
  }

  template <std::floating_point P>
  [[nodiscard]] Dirichlet<P> posterior(const Dirichlet<P>& prior) const {
    check_fits(prior).require("update");
    return Dirichlet<P>{
        detail::tabulate<P>(size_, [&](std::int64_t i) -> std::common_type_t<P, Real> {
          return prior.alpha()[i] + value(i);
        })};
  }

  /// log(B(α + k)/B(α)).
  template <std::floating_point P>
  [[nodiscard]] detail::DoubleDouble<Real> log_evidence(const Dirichlet<P>& prior) const {
    check_fits(prior).require("log_evidence");
    return detail::log_polya(std::views::iota(std::int64_t{0}, size_) |
                             std::views::transform([&](std::int64_t i) -> detail::PolyaCell<Real> {
                               return {static_cast<Real>(prior.alpha()[i]), total(i).exact()};
                             }));
  }

  /// The log evidence of further cells under the posterior, which is not built: every other
  /// category is lumped into one.
  template <std::floating_point P>
  [[nodiscard]] detail::DoubleDouble<Real> log_predictive(const Dirichlet<P>& prior,
                                                          Cells cells) const {
    check_fits(prior).require("log_evidence");
    const auto shape = [&](std::int64_t i) -> detail::DoubleDouble<Real> {
      return total(i).exact() + static_cast<Real>(prior.alpha()[i]);
    };
    const auto concentration = detail::DistributionAccess::exact_concentration(prior);
    detail::DoubleDouble<Real> others =
        sum_.exact() + detail::DoubleDouble<Real>{static_cast<Real>(concentration.high),
                                                  static_cast<Real>(concentration.low)};
    for (const auto cell : cells) {
      others -= shape(cell.category);
    }
    others = std::ssize(cells) == size_ || others.high < 0 ? 0 : others;
    return detail::log_polya(std::views::iota(std::size_t{0}, cells.size() + 1) |
                             std::views::transform([&](std::size_t i) -> detail::PolyaCell<Real> {
                               if (i == cells.size()) {
                                 return {others, {}};
                               }
                               return {shape(cells[i].category),
                                       detail::DoubleDouble<Real>::from_count(cells[i].count)};
                             }));
  }

  template <std::floating_point P>
  [[nodiscard]] Real prior_weight(const Dirichlet<P>& prior) const {
    check_fits(prior).require("prior_weight");
    return static_cast<Real>(prior.concentration() / (prior.concentration() + sum_.value()));
  }

  /// The kernel times an improper prior, as a distribution.
  [[nodiscard]] Dirichlet<Real> normalized(std::string_view context, SharePower prior = {}) const {
    const auto shape = [&](std::int64_t i) -> Real {
      return (1 + (i == 0 ? prior.first_power : prior.power)) + value(i);
    };
    if (shape(0) <= 0) {
      Status{value(0), "the posterior is improper until it exceeds {}", -1 - prior.first_power}
          .in("the count of category 0")
          .require(context);
    }
    return Dirichlet<Real>{detail::tabulate<Real>(size_, shape)};
  }

  [[nodiscard]] Eigen::VectorX<Real> peak(std::string_view context) const {
    if (trials() == 0) {
      Status{"there is no estimate without a trial"}.require(context);
    }
    return detail::tabulate<Real>(size_,
                                  [&](std::int64_t i) -> Real { return value(i) / trials(); });
  }

  friend bool operator==(const DirichletKernel& a, const DirichletKernel& b) noexcept {
    return a.size_ == b.size_ &&
           std::ranges::all_of(std::views::iota(std::int64_t{0}, a.size_),
                               [&](std::int64_t i) -> bool { return a.total(i) == b.total(i); });
  }

  [[nodiscard]] Fields<Field<"wholes", std::vector<std::int64_t>>,
                       Field<"fractions", std::vector<Fraction>>, Field<"sum", ExactSum>>
  fields() const {
    return {wholes_, fractions_, sum_};
  }

 private:
  friend detail::Restorer;
  friend TransitionKernel<Real>;

  void resume(std::vector<std::int64_t> wholes, std::vector<Fraction> fractions,
              const ExactSum& sum) {
    detail::require_saved(wholes.empty() || std::ssize(wholes) == size_, "wholes",
                          "be empty, or have a count for each category");
    detail::require_saved(fractions.empty() || fractions.size() == wholes.size(), "fractions",
                          "be empty, or as many as the wholes");
    wholes_ = std::move(wholes);
    fractions_ = std::move(fractions);
    sum_ = sum;
    ExactSum added;
    for (std::int64_t i = 0; i < std::ssize(wholes_); ++i) {
      const ExactSum count = total(i);
      added += ExactSum::from_fields(count.whole, count.rest, count.slack, count.scalings);
    }
    detail::require_saved(
        detail::magnitude(added.value() - sum.value()) <=
            2 * (added.slack + sum.slack) + detail::rounding_allowance<Real> * sum.value(),
        "sum", "be the sum of the counts");
  }

  static ExactSum weighted(detail::CategoryCount cell, Real weight) noexcept {
    return (ExactSum{} += cell.count).times(weight);
  }

  [[nodiscard]] ExactSum total(std::int64_t category) const noexcept {
    const auto i = static_cast<std::size_t>(category);
    const Fraction fraction = fractions_.empty() ? Fraction{} : fractions_[i];
    return {wholes_.empty() ? 0 : wholes_[i], fraction.rest, fraction.slack, fraction.scalings};
  }

  [[nodiscard]] Real value(std::int64_t category) const noexcept {
    const bool plain = fractions_.empty() && !wholes_.empty();
    return plain ? static_cast<Real>(wholes_[static_cast<std::size_t>(category)])
                 : total(category).value();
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

  void set(std::int64_t category, const ExactSum& count) noexcept {
    const auto i = static_cast<std::size_t>(category);
    wholes_[i] = count.whole;
    if (!fractions_.empty()) {
      fractions_[i] = {count.rest, count.slack, count.scalings};
    }
  }

  /// A count that is left must keep nine digits, of itself or of one trial.
  Status check_removal(std::int64_t category, const ExactSum& amount) const noexcept {
    ExactSum left = total(category);
    if (!left.subtract(amount)) {
      return detail::impossible_removal;
    }
    return left.is_precise(1) ? Status{} : detail::imprecise_removal;
  }

  /// The amount is known to be there.
  void subtract(std::int64_t category, ExactSum amount) noexcept {
    ExactSum left = total(category);
    static_cast<void>(left.subtract(amount));
    set(category, left);
    static_cast<void>(sum_.subtract(amount));
  }

  std::int64_t size_;
  std::vector<std::int64_t> wholes_;  // empty until there is a count
  std::vector<Fraction> fractions_;   // empty until there is a fraction
  ExactSum sum_;
};

template <std::floating_point Real>
inline constexpr bool detail::is_long_kernel<DirichletKernel<Real>> = true;

}  // namespace conjugate
