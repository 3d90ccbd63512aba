/// \file
/// How far a server has got in the schedule of decays that all servers share. Like Lamport's clock,
/// it moves forward to the latest that it has heard of, so no reward is ever scaled up.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>

#include <conjugate/core/detail/restoring.hpp>

namespace conjugate::detail {

/// The product of `count` decay factors, as fraction × 2^exponent, which cannot underflow.
struct DecayProduct {
  std::int64_t count = 0;
  double fraction = 0.5;
  std::int64_t exponent = 1;

  /// A factor of 0 counts as this power of 2, which is 0 in any real type.
  static constexpr int vanishing = -20'000;

  [[nodiscard]] DecayProduct times(double factor) const noexcept {
    int shift = vanishing;
    int carry = 0;
    const double product = fraction * (factor > 0 ? std::frexp(factor, &shift) : 1);
    const double reduced = std::frexp(product, &carry);
    return {count + 1, reduced, exponent + shift + carry};
  }

  [[nodiscard]] bool is_below(const DecayProduct& other) const noexcept {
    return exponent != other.exponent ? exponent < other.exponent : fraction < other.fraction;
  }

  /// The factor that takes `other` down to this, or 1 if it is there already.
  [[nodiscard]] double factor_from(const DecayProduct& other) const noexcept {
    const std::int64_t shift = std::max<std::int64_t>(exponent - other.exponent, vanishing);
    return is_below(other) ? std::ldexp(fraction / other.fraction, static_cast<int>(shift)) : 1;
  }

  [[nodiscard]] Fields<Field<"count", std::int64_t>, Field<"fraction", double>,
                       Field<"exponent", std::int64_t>>
  fields() const {
    return {count, fraction, exponent};
  }

  static DecayProduct from_fields(std::int64_t count, double fraction, std::int64_t exponent) {
    constexpr std::int64_t limit = std::int64_t{1} << 60U;
    require_saved(count >= 0 && count < limit, "count", "be a count below 2^60");
    require_saved(fraction >= 0.5 && fraction < 1, "fraction", "be at least 0.5, and below 1");
    require_saved(exponent <= 1 && exponent > -limit, "exponent", "be from -2^60 to 1");
    return {count, fraction, exponent};
  }
};

struct DecayClock {
  DecayProduct called;   // by this server's own calls
  DecayProduct applied;  // to its rewards, which a merge may have taken further

  /// A server that is more decays behind than this has joined late, and will never make them.
  static constexpr std::int64_t longest_lag = 16;

  /// Returns what is left to apply of the factor: none of it, if a merge has already done so.
  template <std::floating_point Real>
  Real decay(Real factor) noexcept {
    const bool behind = applied.is_below(called);
    called = called.times(static_cast<double>(factor));
    const Real left = behind ? static_cast<Real>(called.factor_from(applied)) : factor;
    applied = applied.is_below(called) ? applied : called;
    return left;
  }

  /// Returns the factor to apply.
  double catch_up(const DecayClock& other) noexcept {
    const double factor = other.applied.factor_from(applied);
    applied = other.applied.is_below(applied) ? other.applied : applied;
    if (applied.count - called.count > longest_lag) {
      skip_missed();
    }
    return factor;
  }

  void skip_missed() noexcept { called = applied; }

  [[nodiscard]] Fields<Field<"called", DecayProduct>, Field<"applied", DecayProduct>> fields()
      const {
    return {called, applied};
  }

  static DecayClock from_fields(DecayProduct called, DecayProduct applied) {
    require_saved(!called.is_below(applied), "applied",
                  "not be behind the decays that were called");
    return {called, applied};
  }
};

}  // namespace conjugate::detail
