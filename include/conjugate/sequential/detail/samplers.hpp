/// \file
/// What draws the mean reward of each arm of a bandit. A decay leaves them all out of date at no
/// cost, and each is made afresh when it is next needed. That is the one thing in the library which
/// a `const` member changes, so it is done under a lock.
#pragma once

#include <atomic>
#include <cstddef>
#include <mutex>
#include <ranges>
#include <utility>
#include <vector>

#include <conjugate/sequential/detail/reward_table.hpp>

namespace conjugate::detail {

template <class Sampler>
class Samplers {
 public:
  Samplers() = default;
  ~Samplers() = default;
  Samplers& operator=(const Samplers&) = delete;

  Samplers(const Samplers& other) {
    const std::scoped_lock lock{other.mutex_};
    all_ = other.all_;
    dates_ = other.dates_;
  }

  Samplers(Samplers&& other) noexcept
      : all_{std::move(other.all_)}, dates_{std::move(other.dates_)} {}

  Samplers& operator=(Samplers&& other) noexcept {
    all_ = std::move(other.all_);
    dates_ = std::move(other.dates_);
    are_current_.store(false, std::memory_order_relaxed);
    return *this;
  }

  /// The date may have moved.
  void expire(Date now) noexcept {
    if (now != std::exchange(date_, now)) {
      are_current_.store(false, std::memory_order_relaxed);
    }
  }

  /// The rewards of some arms have changed, and the date may have moved.
  template <std::ranges::range Flags>
  void expire(const Flags& is_changed) noexcept {
    for (std::size_t arm = 0; arm < dates_.size(); ++arm) {
      dates_[arm] = is_changed[arm] != 0 ? Date{1, 1} : dates_[arm];  // which is no date
    }
    are_current_.store(false, std::memory_order_relaxed);
  }

  void reserve(std::size_t size) {
    make_room(all_, size);
    make_room(dates_, size);
  }

  void push_back(Sampler sampler, Date now) {
    all_.push_back(std::move(sampler));
    dates_.push_back(now);
  }

  void set(std::size_t arm, Sampler&& sampler, Date now) {
    all_[arm] = std::move(sampler);
    dates_[arm] = now;
  }

  /// The last takes its place.
  void remove(std::size_t arm) {
    if (arm + 1 < all_.size()) {
      set(arm, std::move(all_.back()), dates_.back());
    }
    all_.pop_back();
    dates_.pop_back();
  }

  /// With those of the given arms up to date. `make(arm, sampler)` renews one.
  template <std::ranges::sized_range Arms, class Make>
  const std::vector<Sampler>& current(const Arms& arms, Date now, Make make) const {
    if (!are_current_.load(std::memory_order_acquire)) {
      const std::scoped_lock lock{mutex_};
      for (const std::size_t arm : arms) {
        if (dates_[arm] != now) {
          make(arm, all_[arm]);
          dates_[arm] = now;
        }
      }
      if (arms.size() == all_.size()) {
        date_ = now;
        are_current_.store(true, std::memory_order_release);
      }
    }
    return all_;
  }

 private:
  mutable std::vector<Sampler> all_;
  mutable std::vector<Dependent<Date, Sampler>> dates_;
  mutable Date date_;
  mutable std::atomic<bool> are_current_{false};  // as of that date
  mutable std::mutex mutex_;
};

}  // namespace conjugate::detail
