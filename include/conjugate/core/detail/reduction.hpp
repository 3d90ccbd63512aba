/// \file
/// From data to its sufficient statistic. It tells one observation, a table and a range apart.
///
/// Long data is cut into segments that depend on its size alone. Each is reduced apart, and they
/// are merged in order, so any number of threads gives the same bits and the same first error.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <ranges>
#include <span>
#include <type_traits>
#include <utility>

#include <conjugate/core/error.hpp>
#include <conjugate/core/likelihood.hpp>
#include <conjugate/core/ranges.hpp>
#include <conjugate/core/sufficient_statistic.hpp>
#include <conjugate/core/weights.hpp>

namespace conjugate::detail {

/// A statistic, or why there is none.
template <Likelihood L, std::floating_point Real, class K = KernelOf<L, Real>>
struct Reduced {
  SufficientStatistic<L, Real, K> statistic;
  Status status{};

  constexpr bool merge(Reduced&& later) {
    if (!later.status || statistic.count() == 0) {
      *this = std::move(later);
    } else {
      status = statistic.merge(later.statistic);
    }
    return static_cast<bool>(status);
  }

  /// Adds observations one at a time, up to the first bad one. The first has the given index.
  template <std::ranges::input_range Range>
  constexpr bool add_each(const L& likelihood, Range& data, std::int64_t index, Purpose purpose) {
    for (auto&& x : data) {
      if (const Status own = statistic.template add<Element<Range>>(likelihood, x, purpose); !own)
          [[unlikely]] {
        status = own.for_observation(index);
        return false;
      }
      ++index;
    }
    return true;
  }

  /// Adds the observation that has this index, as a single `Weight` would.
  template <class T, std::floating_point W>
  bool add_weighted(const L& likelihood, const T& x, std::span<const W> weights, std::int64_t index,
                    Purpose purpose) {
    const auto add = [&]<class Part>(Part part) -> Status {
      Status own = part.add(likelihood, x, purpose);
      own = own ? part.raise(static_cast<Real>(weights[static_cast<std::size_t>(index)])) : own;
      return own ? statistic.merge(part) : own;
    };
    if constexpr (SparseKernel<K>) {
      auto increment = statistic.kernel().increment();
      status = add(SufficientStatistic<L, Real, decltype(increment)>{std::move(increment)});
    } else {
      status = add(SufficientStatistic<L, Real>{likelihood});
    }
    status = status.for_observation(index);
    return static_cast<bool>(status);
  }
};

/// Passes `reduce(0)`, `reduce(1)` and so on to `gather`, until that returns false. threads.hpp
/// has the other way to do so.
struct OnOneThread {
  template <class Reduce, class Gather>
  constexpr void operator()(std::int64_t segments, Reduce reduce, Gather gather) const {
    for (std::int64_t i = 0; i < segments && gather(reduce(i)); ++i) {
    }
  }
};

/// The number of entries that a sparse kernel pays for when it takes a whole batch, or else 0.
template <Kernel K>
constexpr std::int64_t dense_size([[maybe_unused]] const K& kernel) {
  if constexpr (SparseKernel<K>) {
    return kernel.size();
  } else {
    return 0;
  }
}

/// One segment of a range, by the likelihood's batch member where that pays.
template <std::floating_point Real, Likelihood L, std::ranges::input_range Range>
constexpr Reduced<L, Real> reduce_segment(const L& likelihood, Range& data, std::int64_t index,
                                          Purpose purpose) {
  Reduced<L, Real> result{SufficientStatistic<L, Real>{likelihood}};
  using T = Element<Range>;
  // Batches sum in `double`, so a wider statistic takes its values singly.
  if constexpr (std::same_as<Real, double> && Batchable<L, T> && (ArrayLike<Range> || Number<T>)) {
    if (!std::is_constant_evaluated()) {
      const std::int64_t least =
          std::max<std::int64_t>(32, 4 * dense_size(result.statistic.kernel()));
      for_each_span(data, [&](std::span<const T> values) -> bool {
        const std::int64_t first = std::exchange(index, index + std::ssize(values));
        if (std::ssize(values) >= least) {
          if (const auto batch = likelihood.batch(values, purpose);
              batch && result.statistic.add_batch(likelihood, values, *batch)) {
            return true;
          }
        }
        return result.add_each(likelihood, values, first, purpose);
      });
      return result;
    }
  }
  result.add_each(likelihood, data, index, purpose);
  return result;
}

/// `reduce(first, last)` gives the statistic of the observations between two indices.
template <std::floating_point Real, Likelihood L, class Run, class Reduce>
constexpr Reduced<L, Real> reduce_segments(const L& likelihood, std::int64_t size, Run run,
                                           Reduce reduce) {
  // A segment is long beside the cost of a merge, and short enough for 32-bit counters.
  constexpr std::int64_t least = 1 << 17;
  if (size <= least) {
    return reduce(0, size);
  }
  Reduced<L, Real> all{SufficientStatistic<L, Real>{likelihood}};
  const std::int64_t length =
      std::min<std::int64_t>(std::max(std::max(least, 256 * dense_size(all.statistic.kernel())),
                                      (size / 256 / 4096 + 1) * 4096),
                             1U << 31U);
  run((size - 1) / length + 1,
      [&](std::int64_t i) -> Reduced<L, Real> {
        return reduce(i * length, std::min((i + 1) * length, size));
      },
      [&](Reduced<L, Real>&& later) -> bool { return all.merge(std::move(later)); });
  return all;
}

/// A span, or a subrange with random access.
template <std::floating_point Real, Likelihood L, std::ranges::random_access_range View, class Run>
constexpr Reduced<L, Real> reduce_view(const L& likelihood, View data, Purpose purpose, Run run) {
  using Offset = std::ranges::range_difference_t<View>;
  return reduce_segments<Real>(likelihood, static_cast<std::int64_t>(data.size()), run,
                               [&](std::int64_t first, std::int64_t last) -> Reduced<L, Real> {
                                 View part(data.begin() + static_cast<Offset>(first),
                                           data.begin() + static_cast<Offset>(last));
                                 return reduce_segment<Real>(likelihood, part, first, purpose);
                               });
}

/// The statistic of any data.
template <std::floating_point Real, Likelihood L, class Data, class Run = OnOneThread>
constexpr Reduced<L, Real> reduce(const L& likelihood, Data& data, Purpose purpose,
                                  [[maybe_unused]] Run run = {}) {
  using Statistic = SufficientStatistic<L, Real>;
  if constexpr (TableOf<Data, L>) {
    if (const Status status = likelihood.check(data); !status) {
      return {Statistic{likelihood}, status.for_observation(0)};
    }
    const auto rows = likelihood.factor(data);
    return reduce_segments<Real>(likelihood, rows.count(), run,
                                 [&](std::int64_t first, std::int64_t last) -> Reduced<L, Real> {
                                   Reduced<L, Real> result{Statistic{likelihood}};
                                   result.status = result.statistic.add_rows(
                                       rows.slice(first, last - first), purpose);
                                   return result;
                                 });
  } else if constexpr (ObservationOf<Data, L>) {
    Reduced<L, Real> result{Statistic{likelihood}};
    result.status =
        result.statistic.template add<Observed<Data>>(likelihood, data, purpose).for_observation(0);
    return result;
  } else if constexpr (SliceWithoutData<Data>) {
    const auto values = data.eval();
    return reduce<Real>(likelihood, values, purpose, run);
  } else if constexpr (ContiguousRange<Data>) {
    return reduce_view<Real>(likelihood, std::span<const Element<Data>>(as_span(data)), purpose,
                             run);
  } else if constexpr (std::ranges::random_access_range<Data> && std::ranges::sized_range<Data>) {
    if constexpr (StridedVector<Data>) {
      if (is_array(data)) {
        return reduce_view<Real>(likelihood, std::span<const Element<Data>>(as_span(data)), purpose,
                                 run);
      }
    }
    const auto first = std::ranges::begin(data);
    return reduce_view<Real>(likelihood,
                             std::ranges::subrange{first, first + std::ranges::distance(data)},
                             purpose, run);
  } else {
    return reduce_segment<Real>(likelihood, data, 0, purpose);
  }
}

/// Adds a range to `result`, as far as the weights go, and returns its length. Nothing is added
/// after an error.
template <Likelihood L, std::floating_point Real, std::ranges::input_range Range,
          std::floating_point W>
std::int64_t add_weighted_range(Reduced<L, Real>& result, const L& likelihood, Range& data,
                                std::span<const W> weights, Purpose purpose) {
  using T = Element<Range>;
  std::int64_t index = 0;
  const auto add_singly = [&](auto& values) -> void {
    for (auto&& x : values) {
      if (result.status && index < std::ssize(weights)) {
        result.template add_weighted<T>(likelihood, x, weights, index, purpose);
      }
      ++index;
    }
  };
  if constexpr (std::same_as<Real, double> && std::same_as<W, double> && WeightedBatchable<L, T> &&
                (ArrayLike<Range> || Number<T>)) {
    const std::int64_t least = std::max<std::int64_t>(32, dense_size(result.statistic.kernel()));
    for_each_span(data, [&](std::span<const T> values) -> bool {
      if (result.status && std::ssize(values) >= least &&
          index + std::ssize(values) <= std::ssize(weights)) {
        const auto own = weights.subspan(static_cast<std::size_t>(index), values.size());
        if (const auto batch = likelihood.batch(values, own, purpose);
            batch && result.statistic.add_batch(likelihood, values, own, *batch)) {
          index += std::ssize(values);
          return true;
        }
      }
      add_singly(values);
      return true;
    });
  } else {
    add_singly(data);
  }
  return index;
}

/// The statistic of any data, with a weight for each observation or row.
template <std::floating_point Real, Weighable L, class Data, std::floating_point W>
Reduced<L, Real> reduce(const L& likelihood, Data& data, Purpose purpose,
                        std::span<const W> weights) {
  Reduced<L, Real> result{SufficientStatistic<L, Real>{likelihood}, check_weights(weights)};
  const auto has_size = [&](std::int64_t size) -> bool {
    if (size != std::ssize(weights)) {
      result.status = check_size("the number of weights", std::ssize(weights), size);
    }
    return static_cast<bool>(result.status);
  };
  if constexpr (TableOf<Data, L>) {
    if (const Status status = likelihood.check(data); !status) {
      result.status = status.for_observation(0);
    } else if (const auto rows = likelihood.factor(data); has_size(rows.count())) {
      result.status = result.statistic.add_rows(rows, weights);
    }
  } else if constexpr (ObservationOf<Data, L>) {
    if (has_size(1)) {
      result.template add_weighted<Observed<Data>>(likelihood, data, weights, 0, purpose);
    }
  } else if constexpr (SliceWithoutData<Data>) {
    const auto values = data.eval();
    has_size(add_weighted_range(result, likelihood, values, weights, purpose));
  } else {
    has_size(add_weighted_range(result, likelihood, data, weights, purpose));
  }
  return result;
}

/// Whether data should go to a sparse kernel as an increment. A range that can be read only once
/// has no known length.
template <Likelihood L, SparseKernel K, class Data>
constexpr bool is_short([[maybe_unused]] const K& kernel, [[maybe_unused]] Data& data) {
  if constexpr (ObservationOf<Data, L>) {
    return true;
  } else if constexpr (std::ranges::sized_range<Data>) {
    return std::ranges::ssize(data) < kernel.size();
  } else if constexpr (std::ranges::forward_range<Data>) {
    auto next = std::ranges::begin(data);
    return std::ranges::advance(next, kernel.size(), std::ranges::end(data)) > 0;
  } else {
    return false;
  }
}

/// The statistic of any data, as an increment of a sparse kernel.
template <std::floating_point Real, Likelihood L, SparseKernel K, class Data,
          class Increment = decltype(std::declval<const K&>().increment())>
constexpr Reduced<L, Real, Increment> reduce_sparsely(const L& likelihood, const K& kernel,
                                                      Data& data) {
  Reduced<L, Real, Increment> result{SufficientStatistic<L, Real, Increment>{kernel.increment()}};
  if constexpr (ObservationOf<Data, L>) {
    result.status =
        result.statistic.template add<Observed<Data>>(likelihood, data).for_observation(0);
  } else {
    result.add_each(likelihood, data, 0, Purpose::removal);
  }
  return result;
}

/// Returns `use(statistic)` for the weighted data by itself, in the form that `kernel` takes the
/// quickest, or else what is wrong with the data.
template <std::floating_point Real, Likelihood L, Kernel K, class Data, class Use>
constexpr Status with_statistic(const L& likelihood, [[maybe_unused]] const K& kernel, Data& data,
                                Real weight, Use use) {
  if (const Status status = check_nonnegative(weight); !status) {
    return status.in("weight");
  }
  const auto finish = [&]<class Part>(Reduced<L, Real, Part> part) -> Status {
    if constexpr (Weighable<L>) {
      if (part.status && weight != 1) {
        part.status = part.statistic.raise(weight);
      }
    }
    const Status status = part.status ? use(std::as_const(part.statistic)) : part.status;
    return ObservationOf<Data, L> ? status.for_observation(0) : status;
  };
  if constexpr (SparseKernel<K>) {
    if (is_short<L>(kernel, data)) {
      return finish(reduce_sparsely<Real>(likelihood, kernel, data));
    }
  }
  return finish(reduce<Real>(likelihood, data, Purpose::removal));
}

/// The same, with a weight for each observation.
template <std::floating_point Real, Likelihood L, class Data, std::floating_point W, class Use>
Status with_statistic(const L& likelihood, Data& data, const Weights<W>& weights, Use use) {
  const Reduced<L, Real> part = reduce<Real>(likelihood, data, Purpose::removal, weights.values());
  return part.status ? use(part.statistic) : part.status;
}

/// `one(x)` for a single observation or a table of one row, and otherwise `many(data)`.
template <Likelihood L, class Data, class One, class Many>
[[gnu::always_inline]] constexpr auto one_or_many([[maybe_unused]] const L& likelihood, Data& data,
                                                  [[maybe_unused]] One one,
                                                  [[maybe_unused]] Many many) {
  if constexpr (TableOf<Data, L>) {
    return !likelihood.check(data) || likelihood.factor(data).count() == 1 ? one(data) : many(data);
  } else if constexpr (ObservationOf<Data, L>) {
    const Observed<Data>& x = data;
    return one(x);
  } else {
    return many(data);
  }
}

/// Adds any data to a statistic. One observation, or a table, goes straight in.
template <Likelihood L, std::floating_point Real, class Data>
[[gnu::always_inline]] constexpr Status add_data(SufficientStatistic<L, Real>& statistic,
                                                 const L& likelihood, Data& data) {
  if constexpr (ObservationOf<Data, L>) {
    return statistic.template add<Observed<Data>>(likelihood, data).for_observation(0);
  } else {
    return with_statistic(likelihood, statistic.kernel(), data, Real{1},
                          [&](const auto& part) -> Status { return statistic.merge(part); });
  }
}

}  // namespace conjugate::detail
