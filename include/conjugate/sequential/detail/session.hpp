/// \file
/// A session is one unbranched stretch of a server's history. Two restarts from one save may see
/// the very same rewards, so a session is identified by a hash of the time at which it starts.
#pragma once

#include <atomic>
#include <cstdint>
#include <ctime>
#include <memory>

namespace conjugate::detail {

/// It is never saved. Of several copies, the first to write carries the session on, and each of the
/// others starts its own. So changing a copy and swapping it in starts none.
template <class = void>
class Session {
 public:
  /// The identifier of the session in which to make the next write.
  std::int64_t next_write() {
    std::int64_t expected = writes_;
    if (shared_ == nullptr || !shared_->writes.compare_exchange_strong(expected, writes_ + 1)) {
      shared_ = std::make_shared<Shared>(new_id(), writes_ + 1);
    }
    ++writes_;
    return shared_->id;
  }

 private:
  struct Shared {
    Shared(std::int64_t session, std::int64_t count) noexcept : id{session}, writes{count} {}

    std::int64_t id;
    std::atomic<std::int64_t> writes;  // by any of the copies
  };

  /// A hash of the time in nanoseconds, the number of sessions so far, and an address that differs
  /// between processes. Its 48 bits survive a tool that holds doubles.
  static std::int64_t new_id() noexcept {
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

  std::shared_ptr<Shared> shared_;
  std::int64_t writes_ = 0;
};

}  // namespace conjugate::detail
