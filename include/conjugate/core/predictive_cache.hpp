/// \file
/// What a pair keeps beside its statistic, so that the predictive density of one observation does
/// not cost a whole posterior.
#pragma once

#include <concepts>
#include <optional>
#include <ranges>
#include <utility>

#include <conjugate/core/conjugacy.hpp>
#include <conjugate/core/detail/reduction.hpp>

namespace conjugate {

/// The result of `kernel.predictive_cache(prior)`; docs/extending.md lists its members. Its laws:
/// - `log_predictive(prior, kernel, factor)` is the change that the factor would make to
///   `kernel.log_evidence(prior)`, or nothing. It writes nothing, since threads may share it.
/// - After `multiply` or `divide` it is, but for rounding, the cache of the new kernel.
template <class C>
concept PredictiveCache = detail::Copyable<C>;

namespace detail {

struct NoCache {
  static constexpr bool depends_on_data = false;
};

template <class C>
concept ConstantCache = !C::depends_on_data;

/// The pair's cache for the data of a kernel.
template <class Prior, Likelihood L, Kernel K>
constexpr PredictiveCache auto make_cache([[maybe_unused]] const Prior& prior,
                                          [[maybe_unused]] const L& likelihood,
                                          [[maybe_unused]] const K& kernel) {
  if constexpr (requires { conjugacy<Prior, L>::predictive_cache(prior, likelihood, kernel); }) {
    return conjugacy<Prior, L>::predictive_cache(prior, likelihood, kernel);
  } else {
    return NoCache{};
  }
}

template <class Prior, class L, class K>
using CacheOf = decltype(make_cache(std::declval<const Prior&>(), std::declval<const L&>(),
                                    std::declval<const K&>()));

/// The change by which a cache follows a part that is about to join the kernel.
template <PredictiveCache C, class Prior, Likelihood L, Kernel K, class Part>
constexpr auto prepare_cache(C& cache, const Prior& prior, [[maybe_unused]] const L& likelihood,
                             const K& kernel, const Part& part) {
  if constexpr (
      requires { cache.prepare(prior, kernel, part); } ||
      requires { cache.multiply(prior, kernel, part); }) {
    return prepare(cache, prior, kernel, part);
  } else {
    K all = kernel;
    const Status status = all.multiply(part);
    return Prepared<C>{status ? make_cache(prior, likelihood, all) : cache, status};
  }
}

/// Follows a part that has left the kernel.
template <PredictiveCache C, class Prior, Likelihood L, Kernel K, class Part>
constexpr void divide_cache(C& cache, const Prior& prior, const L& likelihood, const K& left,
                            [[maybe_unused]] const Part& part) {
  if constexpr (requires { cache.divide(prior, left, part); }) {
    if (cache.divide(prior, left, part)) {
      return;
    }
  }
  cache = make_cache(prior, likelihood, left);
}

template <class C, class Prior, class K, class Factor>
concept Predicts = requires(const C& cache, const Prior& prior, const K& kernel,
                            const Factor& factor) { cache.log_predictive(prior, kernel, factor); };

/// A cache with all that it reads. It gives a log predictive density, or nothing if it cannot.
template <std::floating_point Real, PredictiveCache C, class Prior, Likelihood L, Kernel K>
struct CachedPredictive {
  const C* cache;
  const Prior* prior;
  const L* likelihood;
  const K* kernel;

  /// Of one observation, or of a table.
  template <ObservationOf<L> T>
  [[gnu::always_inline]] std::optional<Real> operator()([[maybe_unused]] const T& x) const {
    if constexpr (Predicts<C, Prior, K, decltype(factor_of<Real>(*likelihood, x))>) {
      if (!likelihood->check(x)) [[unlikely]] {
        return std::nullopt;  // the posterior's route reports it
      }
      return of_factor(factor_of<Real>(*likelihood, x), log_constant_of<Real>(*likelihood, x));
    }
    return std::nullopt;
  }

  /// Of the statistic of some data, if that is an increment.
  template <class Part>
  std::optional<Real> operator()(
      [[maybe_unused]] const SufficientStatistic<L, Real, Part>& part) const {
    if constexpr (!std::same_as<Part, K> && Predicts<C, Prior, K, Part>) {
      return of_factor(part.kernel(), SummaryAccess::log_constant(part));
    }
    return std::nullopt;
  }

  /// Of a range, which only the increment of a sparse kernel makes quick.
  template <std::ranges::input_range Range>
    requires(!ObservationOf<Range, L>)
  std::optional<Real> operator()([[maybe_unused]] Range& data) const {
    if constexpr (std::ranges::forward_range<Range> && requires {
                    requires SparseKernel<K> &&
                                 Predicts<C, Prior, K, decltype(kernel->increment())>;
                  }) {
      if (is_short<L>(*kernel, data)) {
        const auto [part, status] = reduce_sparsely<Real>(*likelihood, *kernel, data);
        status.require(L::name);
        return (*this)(part);
      }
    }
    return std::nullopt;
  }

  template <class Factor>
  [[nodiscard, gnu::always_inline]] std::optional<Real> of_factor(
      const Factor& factor, DoubleDouble<Real> log_constant) const {
    const auto mean = cache->log_predictive(*prior, *kernel, factor);
    if (!mean) [[unlikely]] {
      return std::nullopt;
    }
    const DoubleDouble<Real> own{*mean};
    return LacksLogConstant<L> ? own.value() : (log_constant += own).value();
  }
};

template <std::floating_point Real, PredictiveCache C, class Prior, Likelihood L, Kernel K,
          class Data>
[[gnu::always_inline]] inline std::optional<Real> cached_log_predictive(
    const C& cache, const Prior& prior, const L& likelihood, const K& kernel, Data& data) {
  const CachedPredictive<Real, C, Prior, L, K> predictive{&cache, &prior, &likelihood, &kernel};
  return one_or_many(likelihood, data, predictive, predictive);
}

}  // namespace detail
}  // namespace conjugate
