/// \file
/// One unbranched stretch of a server's history. Two restarts from one save may see the very same
/// rewards, so only a random number can tell them apart.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <random>

namespace conjugate::detail {

/// It is never saved. Of several copies, the first to write carries the session on, and each of the
/// others starts its own. So changing a copy and swapping it in starts none.
class Session {
 public:
  /// The number of the session in which to make the next write.
  std::int64_t next_write() {
    std::int64_t expected = writes_;
    if (!all_writes_ || !all_writes_->compare_exchange_strong(expected, writes_ + 1)) {
      const std::int64_t number = draw_number();
      all_writes_ = std::make_shared<std::atomic<std::int64_t>>(writes_ + 1);
      number_ = number;
    }
    ++writes_;
    return number_;
  }

 private:
  /// 48 bits, which survive a tool that holds doubles.
  static std::int64_t draw_number() {
    std::random_device device;
    const std::int64_t high = device() & 0xFF'FFFFU;
    return high * 0x100'0000 + (device() & 0xFF'FFFFU);
  }

  std::shared_ptr<std::atomic<std::int64_t>> all_writes_;  // by any of the copies
  std::int64_t writes_ = 0;
  std::int64_t number_ = 0;
};

}  // namespace conjugate::detail
