/// \file
/// The predictive density of some data under each model of an array: from the columns in SIMD, or
/// else from a model's cache, or else from its posterior.
#pragma once

#include <concepts>
#include <cstddef>
#include <optional>
#include <span>

#include <conjugate/core/detail/model_store.hpp>

namespace conjugate::detail {

/// Of an observation or a statistic, under model k.
template <class Prior, Likelihood L, class Part, std::floating_point Real = Wide<RealOf<Prior>>>
Real score_model(const ModelStore<Prior, L>& store, std::size_t k, const Part& part) {
  const L& likelihood = store.likelihood();
  if (!store.is_in_columns(k)) {
    const auto& own = store.separate(k) == nullptr ? store.empty() : *store.separate(k);
    const CachedPredictive<Real, decltype(own.cache), Prior, L, KernelOf<L, Real>> cached{
        &own.cache, &store.prior(), &likelihood, &own.statistic.kernel()};
    if (const std::optional<Real> log = cached(part)) {
      return *log;
    }
  }
  const auto posterior =
      update(widened(store.prior()), Summary<L, Real>{likelihood, store.statistic(k)});
  if constexpr (ObservationOf<Part, L>) {
    return log_evidence(posterior, likelihood, part);
  } else {
    Summary<L, Real> data{likelihood};
    SummaryAccess::statistic(data).merge(part).require(L::name);
    return log_evidence(posterior, data);
  }
}

/// It is false if the columns decline.
template <bool IsLog, class Prior, Likelihood L, class Part>
[[gnu::always_inline]] inline bool score_columns(const ColumnModels<Prior, L>& columns,
                                                 const Part& part, std::span<double> out) {
  const bool is_done = columns.log_predictive(part, out);
  if (!IsLog && is_done) {
    exponentiate(out, simd::best_instruction_set());
  }
  return is_done;
}

/// The models that the columns have not served. The data is checked before anything is written.
template <bool IsLog, class Prior, Likelihood L, class Data, std::floating_point Real>
[[gnu::noinline]] void score_singly(const ModelStore<Prior, L>& store, Data& data,
                                    std::span<Real> out, bool are_columns_done) {
  const auto score_each = [&](const auto& own) -> void {
    std::optional<Real> unused;  // of any model that has no data
    for (std::size_t k = 0; k < store.size(); ++k) {
      if (are_columns_done && store.separate(k) == nullptr) {
        continue;
      }
      const bool is_unused = store.separate(k) == nullptr && store.count(k) == 0;
      const Real log = is_unused && unused ? *unused : score_model(store, k, own);
      unused = is_unused ? std::optional{log} : unused;
      out[k] = IsLog ? log : std::exp(log);
    }
  };
  const auto score_statistic = [&](const auto& part) -> Status {
    if constexpr (HasColumns<Prior, L>) {
      are_columns_done =
          store.columns().exists() && score_columns<IsLog>(store.columns(), part, out);
    }
    score_each(part);
    return {};
  };
  one_or_many(store.likelihood(), data, score_each, [&](auto& many) -> void {
    with_statistic(store.likelihood(), store.empty().statistic.kernel(), many, Real{1},
                   score_statistic)
        .require(L::name);
  });
}

/// Writes the log predictive density of the data under each model, or else the density. It is
/// true if the columns gave them all, and then they are all finite.
template <bool IsLog, class Prior, Likelihood L, class Data>
[[gnu::always_inline]] inline bool score_models(const ModelStore<Prior, L>& store, Data& data,
                                                std::span<Wide<RealOf<Prior>>> out) {
  bool is_done = false;
  if constexpr (HasColumns<Prior, L>) {
    const ColumnModels<Prior, L>& columns = store.columns();
    const auto one = [&](const auto& x) -> bool {
      return store.likelihood().check(x) &&
             ((!IsLog && columns.predictive_pdf(x, out)) || score_columns<IsLog>(columns, x, out));
    };
    is_done = columns.exists() && one_or_many(store.likelihood(), data, one,
                                              [](auto& /*many*/) -> bool { return false; });
  }
  if (is_done && !store.has_separate()) [[likely]] {
    return true;
  }
  score_singly<IsLog>(store, data, out, is_done);
  return false;
}

}  // namespace conjugate::detail
