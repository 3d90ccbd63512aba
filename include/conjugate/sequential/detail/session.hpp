/// \file
/// One unbranched stretch of a server's history. Two restarts from one save may see the very same
/// rewards, so each is told apart by the time at which it started.
#pragma once

#include <atomic>
#include <cstdint>
#include <ctime>
#include <utility>

namespace conjugate::detail {

/// It is never saved. Of several copies, the first to write carries the session on, and each of the
/// others starts its own. So changing a copy and swapping it in starts none.
class Session {
 public:
  Session() = default;

  Session(const Session& other) noexcept : shared_{other.shared_}, writes_{other.writes_} {
    if (shared_ != nullptr) {
      ++shared_->copies;
    }
  }

  Session& operator=(Session other) noexcept {
    std::swap(shared_, other.shared_);
    writes_ = other.writes_;
    return *this;
  }

  ~Session() { release(); }

  /// The number of the session in which to make the next write.
  std::int64_t next_write() {
    std::int64_t expected = writes_;
    if (shared_ == nullptr || !shared_->writes.compare_exchange_strong(expected, writes_ + 1)) {
      auto* const fresh = new Shared{new_number(), writes_ + 1};
      release();
      shared_ = fresh;
    }
    ++writes_;
    return shared_->number;
  }

 private:
  /// It counts its own owners, as <memory> would add a twentieth to the time of a compilation.
  struct Shared {
    std::int64_t number;
    std::atomic<std::int64_t> writes;  // by any of the copies
    std::atomic<std::int64_t> copies = 1;
  };

  void release() noexcept {
    if (shared_ != nullptr && --shared_->copies == 0) {
      delete shared_;
    }
  }

  /// A hash of the time in nanoseconds, the number of sessions so far, and an address that differs
  /// between processes. Its 48 bits survive a tool that holds doubles.
  static std::int64_t new_number() noexcept {
    static std::atomic<std::uint64_t> started{0};
    std::uint64_t hash = 0;
    const auto mix = [&hash](std::uint64_t word) -> void {  // the finaliser of SplitMix64
      hash += word;
      hash = (hash ^ hash >> 30U) * 0xBF58'476D'1CE4'E5B9;
      hash = (hash ^ hash >> 27U) * 0x94D0'49BB'1331'11EB;
      hash ^= hash >> 31U;
    };
    mix(static_cast<std::uint64_t>(std::time(nullptr)));
    mix(static_cast<std::uint64_t>(std::clock()));
#if defined(TIME_UTC)  // MinGW lacks it
    std::timespec now{};
    static_cast<void>(std::timespec_get(&now, TIME_UTC));
    mix(static_cast<std::uint64_t>(now.tv_nsec));
#endif
    mix(++started);
    mix(reinterpret_cast<std::uintptr_t>(&started));
    return static_cast<std::int64_t>(hash >> 16U);
  }

  Shared* shared_ = nullptr;
  std::int64_t writes_ = 0;
};

}  // namespace conjugate::detail
