/// \file
/// A server's position in the schedule of decays that all servers share. Like a Lamport clock, it
/// advances to the latest position that a merge brings, so no reward is ever scaled up.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include <conjugate/core/detail/restoring.hpp>
#include <conjugate/detail/support/double_double.hpp>
#include <conjugate/detail/support/real_types.hpp>

namespace conjugate::detail {

/// How far a server's rewards are behind another's, as the log₂ of a factor.
struct Lag {
  double log2_factor = 0;
  std::optional<std::int64_t> undated_session{};
  double log2_missed = 0;  // the part of the factor from before that session began
};

/// Until its first merge, a server cannot know how many decays it missed before it started. Its
/// new rewards are undated: they owe only its own calls.
class DecayClock {
  struct Undated {
    std::int64_t session;
    bool restarted;

    [[nodiscard]] Fields<Field<"session", std::int64_t>, Field<"restarted", bool>> fields() const {
      return {session, restarted};
    }
  };

 public:
  [[nodiscard]] DoubleDouble<double> log2_product() const noexcept { return log2_product_; }

  /// Records a change to the rewards, in a session if the server has a name.
  void write(std::optional<std::int64_t> session) noexcept {
    start();
    if (session && stage_ != Stage::merged) {
      undated_ = Undated{*session, stage_ == Stage::restarted};
    }
  }

  /// Records a call of `decay`. What a merge has already applied of it is not applied again.
  void decay(double factor) noexcept {
    start();
    const double log2_factor = factor > 0 ? std::log2(factor) : log2_of_zero;
    count_ += log2_pending_ == 0 && factor < 1 ? 1 : 0;
    log2_product_ = log2_product_ + std::min(log2_factor - log2_pending_, 0.0);
    log2_pending_ = 0;
  }

  /// A new server that is exactly one decay behind is taken to have started with the others. A peer
  /// that is well behind can date nothing.
  [[nodiscard]] Lag lag_behind(const DecayClock& peer) const noexcept {
    const double gap = std::min((peer.log2_product_ - log2_product_).value(), 0.0);
    if (!undated_ || peer.count_ + 1 < count_) {
      return {gap};
    }
    return {gap, undated_->session, !undated_->restarted && peer.count_ == count_ + 1 ? 0 : gap};
  }

  /// Advances to `other`, and returns the lag to make up. A running server that is exactly one
  /// decay behind is about to make that call. Any other has missed the decays, and never will.
  Lag merge(const DecayClock& other) noexcept {
    const bool is_running = stage_ == Stage::started || stage_ == Stage::merged;
    start();
    const Lag lag = lag_behind(other);
    if (other.count_ > count_ || !is_running) {
      log2_pending_ = is_running && other.count_ == count_ + 1 ? lag.log2_factor : 0;
    }
    if (other.count_ + 1 >= count_) {
      stage_ = Stage::merged;
      undated_.reset();
    }
    log2_product_ = lag.log2_factor < 0 ? other.log2_product_ : log2_product_;
    count_ = std::max(count_, other.count_);
    return lag;
  }

  [[nodiscard]] Fields<Field<"count", std::int64_t>, Field<"log2_product", DoubleDouble<double>>,
                       Field<"log2_pending", double>, Field<"undated", std::optional<Undated>>>
  fields() const {
    return {count_, log2_product_, log2_pending_, undated_};
  }

  static DecayClock from_fields(std::int64_t count, DoubleDouble<double> product, double pending,
                                std::optional<Undated> undated) {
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
    clock.undated_ = undated;
    clock.stage_ = Stage::loaded;
    return clock;
  }

 private:
  /// A save may be a message from a live server. Only once it is used is it known to be a restart.
  enum class Stage : std::uint8_t { constructed, started, loaded, restarted, merged };

  static constexpr double log2_of_zero = -20'000;  // this power of 2 is 0 in any real type

  void start() noexcept {
    if (stage_ == Stage::constructed || stage_ == Stage::loaded) {
      stage_ = stage_ == Stage::loaded ? Stage::restarted : Stage::started;
      undated_.reset();
    }
  }

  std::int64_t count_ = 0;             // of the decays applied
  DoubleDouble<double> log2_product_;  // of their factors
  double log2_pending_ = 0;            // of the factor that a merge has applied ahead of its call
  std::optional<Undated> undated_;
  Stage stage_ = Stage::constructed;
};

}  // namespace conjugate::detail
