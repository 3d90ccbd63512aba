/// \file
/// Tallies a range of observations.
///
/// Long data is cut into segments that depend on its size alone. Each is tallied apart, and they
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

namespace conjugate::detail {

/// A likelihood's vector path. A specialisation has `add(likelihood, values, constants, tally)`,
/// which fills an empty tally from a span. It may give up by returning false, as it must for a bad
/// value, and the values then go one at a time.
template <class L>
struct Bulk {};

/// A tally, or why there is none.
template <Likelihood L, std::floating_point Real>
struct Tallied {
  SufficientStatistic<L, Real> tally;
  Status status{};

  constexpr bool merge(Tallied&& later) {
    if (!later.status || tally.count.value() == 0) {
      *this = std::move(later);
    } else {
      status = tally.merge(later.tally);
    }
    return static_cast<bool>(status);
  }
};

template <Likelihood L, std::floating_point Real>
class Batches {
 public:
  using Result = Tallied<L, Real>;

  constexpr Batches(const L& likelihood, Purpose purpose) noexcept
      : likelihood_{&likelihood}, purpose_{purpose} {}

  /// `run(count, work, gather)` must pass `work(0)`, `work(1)` and so on to `gather`, in that
  /// order, until it returns false.
  template <std::ranges::input_range Range, class Run>
  [[nodiscard]] constexpr Result of(Range& data, Run run) const {
    using Span = std::span<const Element<Range>>;
    if constexpr (ContiguousRange<Range>) {
      return in_segments(Span(as_span(data)), run);
    } else {
      if constexpr (StridedVector<Range>) {
        if (is_array(data)) {
          return in_segments(Span(as_span(data)), run);
        }
      }
      if constexpr (std::ranges::random_access_range<Range> && std::ranges::sized_range<Range>) {
        const auto first = std::ranges::begin(data);
        return in_segments(std::ranges::subrange{first, first + std::ranges::distance(data)}, run);
      } else {
        return segment(data, 0);
      }
    }
  }

  /// A table is cut into slices of rows.
  template <ManyRows Rows, class Run>
  [[nodiscard]] constexpr Result of(Rows& rows, Run run) const {
    return in_segments(rows.count(), run, [&](std::int64_t first, std::int64_t last) -> Result {
      Result result = empty();
      result.status = result.tally.add_rows(rows.slice(first, last - first), purpose_);
      return result;
    });
  }

  template <class Data>
  [[nodiscard]] constexpr Result of(Data& data) const {
    return of(data, [](std::int64_t count, auto work, auto gather) -> void {
      for (std::int64_t i = 0; i < count && gather(work(i)); ++i) {
      }
    });
  }

 private:
  /// Fewer values than this go one at a time, which is as fast.
  static constexpr std::size_t least_for_vectors = 32;
  static constexpr std::int64_t most_segments = 256;

  template <class T>
  static constexpr bool has_bulk = requires(const L& likelihood, std::span<const T> values,
                                            SufficientStatistic<L, Real>& tally) {
    Bulk<L>::add(likelihood, values, Purpose::evidence, tally);
  };

  [[nodiscard]] constexpr Result empty() const {
    return {SufficientStatistic<L, Real>{*likelihood_}};
  }

  /// Long enough that a segment's own tally costs little beside its data, and short enough for
  /// 32-bit counters.
  [[nodiscard]] constexpr std::int64_t segment_size(std::int64_t size) const {
    std::int64_t least = 1 << 17;
    if constexpr (is_long_kernel<KernelOf<L, Real>>) {
      least = std::max(least, 256 * likelihood_->template kernel<Real>().size());
    }
    return std::min<std::int64_t>(std::max(least, (size / most_segments / 4096 + 1) * 4096),
                                  1U << 31U);
  }

  /// `tally(first, last)` gives the result for the observations between two indices.
  template <class Run, class TallyBetween>
  [[nodiscard]] constexpr Result in_segments(std::int64_t size, Run run, TallyBetween tally) const {
    const std::int64_t length = segment_size(size);
    if (size <= length) {
      return tally(0, size);
    }
    Result all = empty();
    run((size - 1) / length + 1,
        [&](std::int64_t i) -> Result {
          return tally(i * length, std::min((i + 1) * length, size));
        },
        [&](Result&& later) -> bool { return all.merge(std::move(later)); });
    return all;
  }

  template <std::ranges::random_access_range View, class Run>
  [[nodiscard]] constexpr Result in_segments(View data, Run run) const {
    using Offset = std::ranges::range_difference_t<View>;
    const auto size = static_cast<std::int64_t>(std::ranges::size(data));
    return in_segments(size, run, [&](std::int64_t first, std::int64_t last) -> Result {
      View part(data.begin() + static_cast<Offset>(first),
                data.begin() + static_cast<Offset>(last));
      return segment(part, first);
    });
  }

  template <std::ranges::input_range Range>
  constexpr Result segment(Range& data, std::int64_t first_index) const {
    Result result = empty();
    if constexpr (has_bulk<Element<Range>>) {
      if (!std::is_constant_evaluated()) {
        for_each_span(data, [&](std::span<const Element<Range>> values) -> bool {
          return add_span(values, std::exchange(first_index, first_index + std::ssize(values)),
                          result);
        });
        return result;
      }
    }
    add_each(data, first_index, result);
    return result;
  }

  template <class T>
  bool add_span(std::span<const T> values, std::int64_t first_index, Result& result) const {
    bool worthwhile = values.size() >= least_for_vectors;
    if constexpr (is_long_kernel<KernelOf<L, Real>>) {
      worthwhile = worthwhile && std::ssize(values) >= 4 * result.tally.kernel.size();
    }
    if (worthwhile) {
      if (Result part = empty(); Bulk<L>::add(*likelihood_, values, purpose_, part.tally)) {
        return result.merge(std::move(part));
      }
    }
    return add_each(values, first_index, result);
  }

  template <std::ranges::input_range Range>
  constexpr bool add_each(Range& data, std::int64_t index, Result& result) const {
    for (auto&& x : data) {
      if (const Status status =
              result.tally.template add<Element<Range>>(*likelihood_, x, purpose_);
          !status) [[unlikely]] {
        result.status = status.for_observation(index);
        return false;
      }
      ++index;
    }
    return true;
  }

  const L* likelihood_;
  Purpose purpose_;
};

/// The status of the first bad observation.
template <Likelihood L, std::ranges::input_range Range>
constexpr Status check_each(const L& likelihood, Range& data) {
  std::int64_t index = 0;
  for (const Element<Range>& x : data) {
    if (const Status status = likelihood.check(x); !status) {
      return status.for_observation(index);
    }
    ++index;
  }
  return {};
}

}  // namespace conjugate::detail
