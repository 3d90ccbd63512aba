/// \file
/// What the likelihoods of categories share.
#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <optional>
#include <ranges>
#include <span>
#include <string_view>
#include <vector>

#include <conjugate/core/conjugacy.hpp>
#include <conjugate/core/counts.hpp>
#include <conjugate/distributions/derived/linear_combination.hpp>
#include <conjugate/kernels/dirichlet.hpp>
#include <conjugate/likelihoods/detail/batch.hpp>

namespace conjugate::detail {

/// The mean category under a Dirichlet, as for a rating.
template <std::floating_point Real>
struct MeanCategory {
  using real_type = Real;
  using value_type = Real;

  Dirichlet<Real> posterior;

  [[nodiscard]] std::ranges::iota_view<Dependent<std::int64_t, Real>, std::int64_t> categories()
      const {
    return {0, posterior.size()};
  }

  [[nodiscard]] LinearCombination<Real> at() const {
    return linear_combination(posterior, categories());
  }

  template <RandomGenerator Generator>
  Real sample(Generator& generator) const {
    return static_cast<Real>(draw_weighted_sum<double>(posterior.alpha(), categories(), generator));
  }
};

class CategoryLikelihood {
 public:
  static constexpr SharePower jeffreys{-0.5};

  template <Number T>
  constexpr CategoryLikelihood(std::string_view context, T categories) {
    if (!is_count(categories) || static_cast<std::int64_t>(categories) < 2 ||
        static_cast<std::int64_t>(categories) > INT32_MAX) {
      Status{categories, "it must be a whole number from 2 to the limit of {}", INT32_MAX}
          .in("the number of categories")
          .require(context);
    }
    categories_ = static_cast<std::int64_t>(categories);
  }

  [[nodiscard]] constexpr std::int64_t categories() const noexcept { return categories_; }

  template <std::floating_point Real>
  [[nodiscard]] DirichletKernel<Real> kernel() const noexcept {
    return DirichletKernel<Real>{categories_};
  }

  template <std::floating_point Real>
  [[nodiscard]] static MeanCategory<Real> mean_reward(const Dirichlet<Real>& posterior) {
    return {posterior};
  }

 protected:
  /// The probabilities or pseudo-counts, which must be one for each category.
  template <class Entries>
  [[nodiscard]] const Entries& fitting(std::string_view context, const Entries& entries) const {
    check_categories(categories_, entries.size()).require(context);
    return entries;  // NOLINT(bugprone-return-const-ref-from-parameter): callers pass lvalues
  }

  std::int64_t categories_ = 0;
};

template <AnyCounts T>
Status check_counts(const T& x, std::int64_t categories) noexcept {
  if constexpr (std::same_as<T, Counts>) {
    return check_categories(x.size(), categories);
  } else {
    const std::int64_t last = x.cells().empty() ? 0 : x.cells().back().category;
    return last < categories
               ? Status{}
               : Status{last, "it must be from 0 to {}", categories - 1}.in("a category");
  }
}

/// The log of the multinomial coefficient.
template <std::floating_point Real, AnyCounts T>
DoubleDouble<Real> log_multinomial_ways(const T& x) {
  DoubleDouble<Real> ways = log_factorial<Real>(x.total());
  for (const CategoryCount cell : x.cells()) {
    ways += -log_factorial<Real>(cell.count);
  }
  return ways;
}

/// The batch of some counts, whose categories start at `first` of so many. The factorials of small
/// counts come from how often each occurs.
template <Likelihood L, AnyCounts T>
std::optional<Batch<Histogram>> counts_batch(const L& likelihood, std::span<const T> values,
                                             std::int64_t first, Purpose purpose) {
  using Real = Dependent<double, T>;
  Batch<Histogram> all{
      {std::vector<std::int64_t>(static_cast<std::size_t>(likelihood.categories())), 0}};
  std::int64_t* const counts = all.factor.counts.data() + first;
  std::array<std::int64_t, small_counts> powers{};  // of each factorial in the coefficients
  const auto multiply = [&](std::int64_t count, std::int64_t power) -> void {
    if (count < small_counts) [[likely]] {
      powers[static_cast<std::size_t>(count)] += power;
    } else {
      all.log_constant += log_factorial<Real>(count) * static_cast<Real>(power);
    }
  };
  for (const T& x : values) {
    if (!likelihood.check(x) || x.total() > INT64_MAX / 8 - all.factor.trials) [[unlikely]] {
      return std::nullopt;
    }
    all.factor.trials += x.total();
    for (const auto [category, count] : x.cells()) {
      counts[category] += count;
    }
    if (purpose != Purpose::posterior) {
      multiply(x.total(), 1);
      for (const CategoryCount cell : x.cells()) {
        multiply(cell.count, -1);
      }
    }
  }
  for (std::int64_t k = 2; k < small_counts && purpose != Purpose::posterior; ++k) {
    if (const std::int64_t power = powers[static_cast<std::size_t>(k)]; power != 0) {
      all.log_constant += log_factorial<Real>(k) * static_cast<Real>(power);
    }
  }
  return all;
}

}  // namespace conjugate::detail
