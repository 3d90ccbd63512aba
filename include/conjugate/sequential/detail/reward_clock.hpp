/// \file
/// The date of a bandit: its decays, and its time if it has a half-life.
#pragma once

#include <algorithm>
#include <optional>

#include <conjugate/sequential/detail/decay_clock.hpp>
#include <conjugate/sequential/detail/reward_table.hpp>

namespace conjugate::detail {

/// Time moves the date in ticks, 1,024 to the half-life, so that what has been worked out from the
/// posteriors stays good for a while. A reward's weight makes up for its place within the tick.
class RewardClock {
 public:
  DecayClock decays;

  explicit RewardClock(std::optional<double> half_life) : half_life_{half_life} {
    check_positive(half_life.value_or(1)).in("the half-life").require("Bandit");
  }

  [[nodiscard]] std::optional<double> half_life() const noexcept { return half_life_; }
  [[nodiscard]] std::optional<double> time() const noexcept { return time_; }

  /// Of the last tick.
  [[nodiscard]] Date date() const noexcept {
    return time_ ? decays.log2_product() - ticked() : decays.log2_product();
  }

  /// The weight at `date()` of a reward that came at this time, or else at the latest.
  [[nodiscard]] double weight_at(std::optional<double> time) const {
    refuse_if(half_life_ && !time_, "Bandit",
              "with a half-life, the first reward needs a Timestamp");
    return time_ ? std::exp2((Date{time.value_or(*time_)} / half_life_.value_or(1) - ticked()).high)
                 : 1;
  }

  /// What the weights at `date()` have come down by since the last tick.
  [[nodiscard]] double since_tick() const { return time_ ? 1 / weight_at(time_) : 1; }

  /// Time never goes back.
  void advance(double time) {
    refuse_if(!half_life_, "Bandit",
              "a Timestamp needs a HalfLife, which is given to the constructor");
    if (!is_finite(time) || magnitude(time) > 1e12 * half_life_.value_or(1)) {
      Status{time, "it must be within 1e12 half-lives of 0"}.in("the time").require("Bandit");
    }
    time_ = std::max(time, time_.value_or(time));
  }

  /// Undoes `advance`.
  void take_back(std::optional<double> time) noexcept { time_ = time; }

  [[nodiscard]] Fields<Field<"decays", DecayClock>, Field<"half_life", std::optional<double>>,
                       Field<"time", std::optional<double>>>
  fields() const {
    return {decays, half_life_, time_};
  }

  static RewardClock from_fields(DecayClock decays, std::optional<double> half_life,
                                 std::optional<double> time) {
    RewardClock clock{half_life};
    clock.decays = decays;
    if (time) {
      clock.advance(*time);
    }
    return clock;
  }

 private:
  /// In half-lives.
  [[nodiscard]] double ticked() const noexcept {
    return std::floor(as_rounded(time_.value_or(0) / half_life_.value_or(1)) * 1024) / 1024;
  }

  std::optional<double> half_life_;
  std::optional<double> time_;
};

}  // namespace conjugate::detail
