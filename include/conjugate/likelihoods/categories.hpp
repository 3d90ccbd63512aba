/// \file
/// What the likelihoods of categories share.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <ranges>
#include <string_view>

#include <conjugate/core/batches.hpp>
#include <conjugate/core/conjugacy.hpp>
#include <conjugate/core/counts.hpp>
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

template <class T>
concept AnyCounts = std::same_as<T, Counts> || std::same_as<T, SparseCounts>;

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
Compensated<Real> log_multinomial_ways(const T& x) {
  Compensated<Real> ways = log_factorial<Real>(x.total());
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
    const L& likelihood = seen.likelihood();
    Compensated<Real> sum;
    const auto add_constant = [&]<class T>(const T& x) -> void {
      if constexpr (HasLogConstant<L, T>) {
        sum += log_constant_of<Real>(likelihood, x);
      }
    };
    if constexpr (ObservationOf<Data, L>) {
      const Observed<Data>& x = data;
      likelihood.check(x).for_observation(0).require(L::name);
      add_constant(x);
      sum += seen.kernel().log_predictive(prior, likelihood.factor(x));
    } else {
      if (!is_shorter_than(prior.size(), data)) {
        return std::nullopt;
      }
      check_each(likelihood, data).require(L::name);
      CategoryCounts counts;
      for (const Element<Data>& x : data) {
        add_constant(x);
        for (const CategoryCount cell : likelihood.factor(x)) {
          counts.append(L::name, cell);
        }
      }
      counts.gather();
      sum += seen.kernel().log_predictive(prior, counts.cells());
    }
    return static_cast<P>(sum.value());
  }
};

}  // namespace conjugate::detail
