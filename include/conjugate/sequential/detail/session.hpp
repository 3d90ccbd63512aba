/// \file
/// A session is one unbranched stretch of a server's history. Two restarts from one save may see
/// the very same rewards, so a session is identified by the time at which it starts.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <ctime>
#include <memory>
#include <optional>

namespace conjugate::detail {

/// It is never saved. Of several copies, the first to write carries the session on, and each of the
/// others starts its own. So changing a copy and swapping it in starts none.
template <class = void>
class Session {
 public:
  /// The identifier of the session that the next write carries on, or else nothing.
  std::optional<std::int64_t> next_write() noexcept {
    std::int64_t expected = writes_;
    if (shared_ == nullptr || !shared_->writes.compare_exchange_strong(expected, writes_ + 1)) {
      shared_ = nullptr;
      return std::nullopt;
    }
    ++writes_;
    return shared_->id;
  }

  /// Starts a session with a write. Its identifier is above `latest`, wherever the clock stands.
  std::int64_t start(std::int64_t latest) {
    shared_ = std::make_shared<Shared>(new_id(latest), writes_);
    return shared_->id;
  }

 private:
  struct Shared {
    Shared(std::int64_t session, std::int64_t count) noexcept : id{session}, writes{count} {}

    std::int64_t id;
    std::atomic<std::int64_t> writes;  // by any of the copies
  };

  /// The microseconds since 1970, which a double holds exactly. No two in a process are the same.
  static std::int64_t new_id(std::int64_t latest) noexcept {
    static std::atomic<std::int64_t> last{0};
#if defined(TIME_UTC)
    std::timespec now{};
    static_cast<void>(std::timespec_get(&now, TIME_UTC));
    const std::int64_t time = std::int64_t{now.tv_sec} * 1'000'000 + now.tv_nsec / 1000;
#else  // MinGW has only seconds, so an address tells processes apart
    const auto address =
        static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(&last) / 4096 % 999'983);
    const std::int64_t time = std::int64_t{std::time(nullptr)} * 1'000'000 + address;
#endif
    std::int64_t before = last.load();
    while (!last.compare_exchange_weak(before, std::max({time, before + 1, latest + 1}))) {
    }
    return std::max({time, before + 1, latest + 1});
  }

  std::shared_ptr<Shared> shared_;
  std::int64_t writes_ = 0;
};

}  // namespace conjugate::detail
