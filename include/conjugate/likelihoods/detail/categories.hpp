/// \file
/// What the likelihoods of categories share.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <ranges>
#include <string_view>

#include <conjugate/core/conjugacy.hpp>
#include <conjugate/core/counts.hpp>
#include <conjugate/core/detail/batches.hpp>
#include <conjugate/core/detail/sparse_statistic.hpp>
#include <conjugate/kernels/dirichlet.hpp>

namespace conjugate::detail {

template <Number T>
constexpr std::int64_t require_categories(std::string_view context, T categories) {
  if (!is_count(categories) || static_cast<std::int64_t>(categories) < 2 ||
      static_cast<std::int64_t>(categories) > INT32_MAX) {
    Status{categories, "it must be a whole number from 2 to the limit of {}", INT32_MAX}
        .in("the number of categories")
        .require(context);
  }
  return static_cast<std::int64_t>(categories);
}

inline Status check_counts(const Counts& x, std::int64_t categories) noexcept {
  return check_categories(x.size(), categories);
}

inline Status check_counts(const SparseCounts& x, std::int64_t categories) noexcept {
  if (!x.cells().empty() && x.cells().back().category >= categories) {
    return Status{x.cells().back().category, "it must be from 0 to {}", categories - 1}.in(
        "a category");
  }
  return {};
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

/// The evidence of one observation, or of fewer than there are categories, at their own cost.
template <std::floating_point P, Likelihood L>
  requires std::same_as<KernelOf<L, double>, DirichletKernel<double>>
struct SparseEvidence<Dirichlet<P>, L> {
  template <std::floating_point Real, class Data>
  static std::optional<P> of(const Dirichlet<P>& prior, const Summary<L, Real>& seen, Data& data) {
    DoubleDouble<Real> sum;
    const std::optional<Status> status = with_sparse_statistic<Real>(
        seen.likelihood(), seen.kernel(), data, [&](const SparseStatistic<Real>& tally) -> Status {
          sum = tally.log_constant + seen.kernel().log_predictive(prior, tally.cells);
          return {};
        });
    status.value_or(Status{}).require(L::name);
    return status ? std::optional{static_cast<P>(sum.value())} : std::nullopt;
  }
};

}  // namespace conjugate::detail
