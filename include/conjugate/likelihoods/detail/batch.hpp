/// \file
/// What the likelihoods' `batch` members share. Each gives nothing for a bad or extreme value.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <optional>
#include <span>

#include <conjugate/core/likelihood.hpp>
#include <conjugate/core/ranges.hpp>
#include <conjugate/detail/simd/loops.hpp>
#include <conjugate/detail/support/double_double.hpp>

namespace conjugate::detail {

/// A `Purpose`, with the instruction set to use, which only tests choose.
struct BatchPlan {
  Purpose purpose;
  simd::InstructionSet set;

  BatchPlan(Purpose given, simd::InstructionSet chosen = simd::best_instruction_set()) noexcept
      : purpose{given}, set{chosen} {}
};

/// Short enough to stay in the first cache, and for a sum's rounding error to stay near an ulp.
inline constexpr std::size_t batch_block = 4096;

template <simd::Vectorizable T>
simd::Scan scan_block(std::span<const T> block, simd::InstructionSet set) {
  return simd::dispatch<simd::Scan>(set,
                                    [&](auto loops) -> simd::Scan { return scan(loops, block); });
}

struct CountScan {
  std::int64_t total = 0;
  std::int64_t greatest = 0;
};

/// Nothing unless every value is a count, and the sums are exact.
template <simd::Vectorizable T>
std::optional<CountScan> scan_counts(std::span<const T> values, simd::InstructionSet set) {
  CountScan counts;
  const bool valid = all_blocks(values, batch_block, [&](std::span<const T> block) -> bool {
    const simd::Scan seen = scan_block(block, set);
    if (!seen.whole || !is_finite(seen.sum) || seen.least < 0 || seen.sum >= 0x1p52 ||
        counts.total > INT64_MAX / 2) {
      return false;
    }
    counts.total += static_cast<std::int64_t>(seen.sum);
    counts.greatest = std::max(counts.greatest, static_cast<std::int64_t>(seen.greatest));
    return true;
  });
  return valid ? std::optional{counts} : std::nullopt;
}

/// Calls `count` with each value as the index of one of so many bins.
template <simd::Vectorizable T, std::invocable<std::size_t> Count>
bool count_singly(std::span<const T> values, std::size_t bins, Count count) {
  const auto count_all = [&](auto part) -> bool {
#pragma GCC unroll 4
    for (const T value : part) {
      const auto bin = static_cast<std::uint64_t>(static_cast<std::int64_t>(value));
      if (bin >= bins) [[unlikely]] {
        return false;
      }
      count(static_cast<std::size_t>(bin));
    }
    return true;
  };
  // Scattered counters keep the CPU from reading ahead by itself.
  constexpr std::size_t step = 16;
  constexpr std::size_t ahead = 512;
  for (; values.size() > ahead; values = values.subspan(step)) {
    simd::prefetch(&values[ahead]);
    if (!count_all(values.template first<step>())) {
      return false;
    }
  }
  return count_all(values);
}

/// Adds to each bin the number of values that equal its index. Floating-point values must have
/// passed `scan_counts`.
template <simd::Vectorizable T>
bool fill_histogram(std::span<const T> values, std::span<std::uint32_t> bins,
                    simd::InstructionSet set) {
  const auto singly = [bins](std::span<const T> part) -> bool {
    return count_singly(part, bins.size(), [bins](std::size_t bin) -> void { ++bins[bin]; });
  };
  // A look-up for each pair of bins beats a store for each value while the bins are few.
  if (bins.size() > simd::most_bins(set) || values.size() < 256) {
    return singly(values);
  }
  constexpr std::size_t line = simd::histogram_multiple;
  const std::size_t head = (0 - reinterpret_cast<std::uintptr_t>(values.data())) % line / sizeof(T);
  const std::span<const T> body = values.subspan(head, (values.size() - head) / line * line);
  return singly(values.first(head)) && singly(values.subspan(head + body.size())) &&
         simd::dispatch<bool>(set,
                              [&](auto loops) -> bool { return histogram(loops, body, bins); });
}

inline constexpr std::int64_t small_counts = 1024;

/// Σ log_constant(k) over counts up to `greatest`, from how often each occurs.
template <Likelihood L, simd::Vectorizable T>
DoubleDouble<double> sum_small_constants(const L& likelihood, std::span<const T> counts,
                                         std::int64_t greatest, simd::InstructionSet set) {
  std::array<std::uint32_t, small_counts> storage;
  const std::span<std::uint32_t> bins(storage.data(), static_cast<std::size_t>(greatest) + 1);
  std::fill_n(storage.data(), bins.size(), 0);
  fill_histogram(counts, bins, set);
  DoubleDouble<double> sum;
  for (std::int64_t k = 0; k <= greatest; ++k) {
    if (const std::uint32_t times = bins[static_cast<std::size_t>(k)]; times > 0) {
      sum += likelihood.template log_constant<double>(k) * static_cast<double>(times);
    }
  }
  return sum;
}

struct LogScan {
  DoubleDouble<double> sum;
  double least;
  double greatest;
};

/// Σ log x over a block, or nothing unless every value is positive, and of moderate size.
template <simd::Vectorizable T>
std::optional<LogScan> scan_logs(std::span<const T> block, simd::InstructionSet set) {
  const auto all = simd::dispatch<simd::Product>(
      set, [&](auto loops) -> simd::Product { return product(loops, block); });
  if (!all.is_moderate) {
    return std::nullopt;
  }
  constexpr DoubleDouble<double> log_two{std::numbers::ln2, 0x1.abc9e3b39803fp-56};
  int exponent = 0;
  const double mantissa = std::frexp(all.mantissa, &exponent);
  return LogScan{log_two * static_cast<double>(all.exponent + exponent) + std::log(mantissa),
                 all.least, all.greatest};
}

/// Whether a log likelihood that a SIMD loop has summed may stand in for the counts' constants.
/// It is rounded by its own size, which an outlier would leave behind when it is removed.
inline bool is_small_enough(DoubleDouble<double> log_likelihood, std::size_t size,
                            Purpose purpose) noexcept {
  return purpose != Purpose::removal || log_likelihood.high > -64 * static_cast<double>(size);
}

}  // namespace conjugate::detail
