/// \file
/// A server's position in the schedule of decays that all servers share. Like a Lamport clock, it
/// advances to the latest position that a merge brings, so no reward is ever scaled up.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>

#include <conjugate/core/detail/restoring.hpp>
#include <conjugate/detail/support/double_double.hpp>
#include <conjugate/detail/support/real_types.hpp>

namespace conjugate::detail {

class DecayClock {
 public:
  /// The server has observed something.
  void start() noexcept { stage_ = stage_ == Stage::constructed ? Stage::running : stage_; }

  /// Records a call of `decay`, and returns the part of its factor that no merge has applied.
  template <std::floating_point Real>
  Real decay(Real factor) noexcept {
    start();
    const double log2_factor =
        factor > 0 ? static_cast<double>(std::log2(Wide<Real>{factor})) : log2_of_zero;
    const double log2_left = std::min(log2_factor - log2_pending_, 0.0);
    const bool is_new = log2_pending_ == 0;
    count_ += is_new && factor < 1 ? 1 : 0;
    log2_product_ = log2_product_ + log2_left;
    log2_pending_ = 0;
    return is_new ? factor : static_cast<Real>(std::exp2(log2_left));
  }

  /// Advances to `other`, and returns the factor to apply. A running server that is exactly one
  /// decay behind is about to make that call. Any other has missed the decays, and never will.
  double merge(const DecayClock& other) noexcept {
    const double gap = log2_gap(other, *this);
    if (other.count_ > count_ || stage_ != Stage::running) {
      log2_pending_ = stage_ == Stage::running && other.count_ == count_ + 1 ? gap : 0;
    }
    log2_product_ = gap < 0 ? other.log2_product_ : log2_product_;
    count_ = std::max(count_, other.count_);
    stage_ = Stage::running;
    return std::exp2(gap);
  }

  /// The factor that brings the rewards of `other` up to date, or 1 if it is not behind.
  [[nodiscard]] double factor_since(const DecayClock& other) const noexcept {
    return std::exp2(log2_gap(*this, other));
  }

  [[nodiscard]] Fields<Field<"count", std::int64_t>, Field<"log2_product", DoubleDouble<double>>,
                       Field<"log2_pending", double>>
  fields() const {
    return {count_, log2_product_, log2_pending_};
  }

  static DecayClock from_fields(std::int64_t count, DoubleDouble<double> product, double pending) {
    require_saved(count >= 0 && count >> 62U == 0, "count", "be a count below 2^62");
    require_saved(
        is_finite(product.high) && product.value() <= 0 && (count > 0 || product.value() == 0),
        "log2_product", "be that of `count` factors from 0 to 1");
    require_saved(pending <= 0 && pending >= product.value(), "log2_pending",
                  "be from log2_product to 0");
    DecayClock clock;
    clock.count_ = count;
    clock.log2_product_ = product;
    clock.log2_pending_ = pending;
    clock.stage_ = Stage::loaded;
    return clock;
  }

 private:
  /// A loaded server may have missed decays while it was down, and only a merge can tell it so.
  enum class Stage : std::uint8_t { constructed, loaded, running };

  static constexpr double log2_of_zero = -20'000;  // this power of 2 is 0 in any real type

  static double log2_gap(const DecayClock& ahead, const DecayClock& behind) noexcept {
    return std::min((ahead.log2_product_ - behind.log2_product_).value(), 0.0);
  }

  std::int64_t count_ = 0;             // of the decays applied
  DoubleDouble<double> log2_product_;  // of their factors
  double log2_pending_ = 0;            // of the factor that a merge has applied ahead of its call
  Stage stage_ = Stage::constructed;
};

}  // namespace conjugate::detail
