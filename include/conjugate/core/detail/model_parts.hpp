/// \file
/// How a statistic and its predictive cache change together, whichever object holds them.
#pragma once

#include <concepts>
#include <optional>
#include <string_view>
#include <utility>

#include <conjugate/core/conjugacy.hpp>
#include <conjugate/core/detail/reduction.hpp>
#include <conjugate/core/predictive_cache.hpp>
#include <conjugate/core/update.hpp>

namespace conjugate::detail {

/// Whether removals have left the posterior nine digits.
template <Likelihood L, class Prior, PredictiveCache C, Kernel K>
constexpr bool is_precise_with([[maybe_unused]] const Prior& prior, [[maybe_unused]] const C& cache,
                               const K& left) {
  if constexpr (requires { cache.is_precise(left); }) {
    return cache.is_precise(left) || is_precise_or(left, false);
  } else {
    return is_precise_under<L>(prior, left);
  }
}

template <std::floating_point Real, class Prior, Likelihood L, class Data>
[[gnu::noinline]] Real log_predictive_by_posterior(const Prior& prior,
                                                   const Summary<L, Real>& summary, Data& data) {
  return log_evidence(update(widened(prior), summary), summary.likelihood(), data);
}

/// The log predictive density of some data: by the cache, or else by the posterior.
template <std::floating_point Real, class Prior, Likelihood L, PredictiveCache C, class Data>
[[gnu::always_inline]] inline Real log_predictive_of(const Prior& prior,
                                                     const Summary<L, Real>& summary,
                                                     const C& cache, Data& data) {
  const L& likelihood = summary.likelihood();
  if (const std::optional<Real> log = cached_log_predictive<Real>(
          cache, prior, likelihood, summary.kernel(), data)) [[likely]] {
    return *log;
  }
  return log_predictive_by_posterior(prior, summary, data);
}

/// Throws unless two models, or arrays of them, have the same prior and likelihood.
template <class M>
constexpr void require_same_pair(std::string_view context, const M& a, const M& b) {
  static_assert(can_compare<typename M::prior_type>(),
                "for models to be merged, their prior needs a const fields() or operator==");
  check_same(a.likelihood(), b.likelihood()).require(M::likelihood_type::name);
  if constexpr (can_compare<typename M::prior_type>()) {
    refuse_if(!same_value(a.prior(), b.prior()), context,
              "models with different priors cannot be merged");
  }
}

/// A temporary view of the four parts of a model. A member that returns a bad `Status`, or throws,
/// has changed nothing.
template <class Prior, Likelihood L, std::floating_point Real>
struct ModelParts {
  using Statistic = SufficientStatistic<L, Real>;
  using K = typename Statistic::kernel_type;
  using Cache = CacheOf<Prior, L, K>;

  const Prior* prior;
  const L* likelihood;
  Statistic* statistic;
  Cache* cache;

  template <class Data>
  [[gnu::always_inline]] constexpr Status observe(Data& data) const {
    if constexpr (ConstantCache<Cache>) {
      return add_data(*statistic, *likelihood, data);
    } else {
      const auto one = [&](const auto& x) -> Status {
        auto [change, status] = prepare(x);
        if (status) {
          commit(change);
        }
        return status;
      };
      // A longer table is reduced first, so that the cache need not read it again.
      return one_or_many(*likelihood, data, one,
                         [&](auto& many) -> Status { return observe(many, 1); });
    }
  }

  template <class Data>
  constexpr Status observe(Data& data, Real weight) const {
    return with_statistic(*likelihood, statistic->kernel(), data, weight,
                          [&](const auto& part) -> Status { return add(part); });
  }

  template <class Data>
  constexpr Status forget(Data& data, Real weight) const {
    return with_statistic(*likelihood, statistic->kernel(), data, weight,
                          [&](const auto& part) -> Status { return subtract(part); });
  }

  template <class T>
  constexpr auto prepare(const T& x) const {
    auto [own, status] = statistic->prepare(*likelihood, x);
    if constexpr (ConstantCache<Cache>) {
      return Prepared<decltype(own)>{std::move(own), status.for_observation(0)};
    } else {
      using Cached = decltype(follow(factor_of<Real>(*likelihood, x)).change);
      Prepared<std::pair<decltype(own), std::optional<Cached>>> both{{std::move(own), std::nullopt},
                                                                     status};
      if (status) {
        Prepared<Cached> cached = follow(factor_of<Real>(*likelihood, x));
        both.change.second.emplace(std::move(cached.change));
        both.status = cached.status;
      }
      both.status = both.status.for_observation(0);
      return both;
    }
  }

  template <class Change>
  constexpr void commit(Change& change) const {
    if constexpr (ConstantCache<Cache>) {
      statistic->commit(change);
    } else if (change.second) {
      statistic->commit(change.first);
      detail::commit(*cache, *change.second);
    }
  }

  template <class Part>
  constexpr Status add(const Part& part) const {
    if constexpr (ConstantCache<Cache>) {
      return statistic->merge(part);
    } else {
      auto [change, status] = follow(part.kernel());
      status = status ? statistic->merge(part) : status;
      if (status) {
        detail::commit(*cache, change);
      }
      return status;
    }
  }

  template <class Part>
  constexpr Status subtract(const Part& part) const {
    std::optional<Cache> next;
    const Status status = statistic->subtract(*likelihood, part, [&](const K& left) -> bool {
      if constexpr (!ConstantCache<Cache>) {
        divide_cache(next.emplace(*cache), *prior, *likelihood, left, part.kernel());
      }
      return is_precise_with<L>(*prior, next ? *next : *cache, left);
    });
    if (status && next) {
      *cache = std::move(*next);
    }
    return status;
  }

  constexpr Status raise(Real power) const {
    Statistic raised = *statistic;
    const Status status = raised.raise(power);
    if (status) {
      if constexpr (!ConstantCache<Cache>) {
        *cache = make_cache(*prior, *likelihood, raised.kernel());
      }
      *statistic = std::move(raised);
    }
    return status;
  }

 private:
  template <class Part>
  constexpr auto follow(const Part& part) const {
    return prepare_cache(*cache, *prior, *likelihood, statistic->kernel(), part);
  }
};

}  // namespace conjugate::detail
