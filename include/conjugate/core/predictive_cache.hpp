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

/// The form for many models at once, with one array for each hyperparameter; docs/extending.md
/// lists the members of a specialisation. Its law is that `advance` gives each model the log
/// predictive density and the posterior that `log_evidence` and `update` would.
template <class Prior>
struct predictive_columns {};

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

/// The log predictive density of the data, or nothing if the cache cannot give it.
template <std::floating_point Real, PredictiveCache C, class Prior, Likelihood L, Kernel K,
          class Data>
std::optional<Real> cached_log_predictive([[maybe_unused]] const C& cache,
                                          [[maybe_unused]] const Prior& prior,
                                          [[maybe_unused]] const L& likelihood,
                                          [[maybe_unused]] const K& kernel,
                                          [[maybe_unused]] Data& data) {
  [[maybe_unused]] const auto plus = [](DoubleDouble<Real> constant,
                                        const auto& mean) -> std::optional<Real> {
    return mean ? std::optional{(constant += DoubleDouble<Real>{*mean}).value()} : std::nullopt;
  };
  if constexpr (ObservationOf<Data, L>) {
    const Observed<Data>& x = data;
    if constexpr (Predicts<C, Prior, K, decltype(factor_of<Real>(likelihood, x))>) {
      likelihood.check(x).for_observation(0).require(L::name);
      return plus(log_constant_of<Real>(likelihood, x),
                  cache.log_predictive(prior, kernel, factor_of<Real>(likelihood, x)));
    }
  } else if constexpr (SparseKernel<K> && std::ranges::forward_range<Data>) {
    if constexpr (Predicts<C, Prior, K, decltype(kernel.increment())>) {
      if (is_short<L>(kernel, data)) {
        const auto [part, status] = reduce_sparsely<Real>(likelihood, kernel, data);
        status.require(L::name);
        return plus(SummaryAccess::log_constant(part),
                    cache.log_predictive(prior, kernel, part.kernel()));
      }
    }
  }
  return std::nullopt;
}

}  // namespace detail
}  // namespace conjugate
