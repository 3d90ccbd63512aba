/// \file
/// The maps that turn observations into columns of `double`, each as the constants that its SIMD
/// loop needs. The loops that sum then take the columns.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include <conjugate/detail/support/linkage.hpp>

namespace conjugate::detail::simd {

/// The most observations in a block, so that its columns stay in the first cache.
inline constexpr std::size_t map_block = 1024;

/// A loop may write a whole register from the last observation on.
struct alignas(64) MappedColumns {
  std::array<double, map_block + 8> first;
  std::array<double, map_block + 8> second;
  std::array<double, map_block + 8> third;
};

/// x → |x − location|.
struct DistanceMap {
  double location;
};

/// x → 1/x.
struct InverseMap {};

/// x → multiplier × x^exponent, for an exponent up to `greatest_exponent`. For a `Lifetime`, the
/// columns are the growth of that under watch, 1 for a failure, and the time of a failure or 1.
struct PowerLawMap {
  static constexpr double greatest_exponent = 32;

  double exponent;
  double multiplier;
};

/// `Lifetime` → the time under watch, and 1 for a failure.
struct WatchMap {};

/// `Events` → the exposure and the count.
struct EventsMap {
  double default_exposure;
};

/// `Trials` → the successes, the failures and the trials.
struct TrialsMap {};

/// `Measurement` → the value and the precision.
struct MeasurementMap {};

/// An angle x → 1 − cos(x − centre) and sin(x − centre).
struct AngleMap {
  double centre;
};

/// The totals of some `Trials`. They hold only if `is_valid`.
struct TrialTotals {
  std::int64_t successes = 0;
  std::int64_t trials = 0;
  bool is_valid = false;
};

}  // namespace conjugate::detail::simd
