/// \file
/// Work on several threads.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include <conjugate/core/checks.hpp>
#include <conjugate/core/likelihood.hpp>
#include <conjugate/core/summary.hpp>

namespace conjugate {

/// How many threads may work, the caller's included.
class Threads {
 public:
  template <std::integral T>
  constexpr explicit Threads(T count) : count_{detail::require_count("Threads", "count", count)} {
    check_positive(count).in("count").require("Threads");
  }

  [[nodiscard]] constexpr std::int64_t count() const noexcept { return count_; }

 private:
  std::int64_t count_;
};

namespace detail {

/// `std::async`, whose header would add a twentieth to the compile time of a small program.
template <std::invocable<std::size_t> Work>
class Worker {
 public:
  Worker(Work& work, std::size_t share)
      : thread_{[this, &work, share]() -> void {
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
          try {
            work(share);
          } catch (...) {
            error_ = std::current_exception();
          }
#else
          static_cast<void>(this);
          work(share);
#endif
        }} {
  }

  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  ~Worker() {
    if (thread_.joinable()) {
      thread_.join();
    }
  }

  /// Waits, and throws what the work threw.
  void finish() {
    thread_.join();
    if (error_) {
      std::rethrow_exception(error_);
    }
  }

 private:
  std::exception_ptr error_;
  std::thread thread_;
};

/// Calls `work(share)` for each share from 0 up, each on its own thread, and waits for them all.
template <std::invocable<std::size_t> Work>
void run_shares(std::size_t shares, Work work) {
  std::vector<std::optional<Worker<Work>>> workers(shares);
  for (std::size_t share = 1; share < shares; ++share) {
    workers[share].emplace(work, share);
  }
  work(0);
  for (std::optional<Worker<Work>>& worker : workers) {
    if (worker) {
      worker->finish();
    }
  }
}

/// As `OnOneThread`. Each thread takes a stretch of the segments.
template <class Work, class Gather>
void run_on_threads(std::int64_t threads, std::int64_t segments, Work work, Gather gather) {
  const std::int64_t shares = std::max<std::int64_t>(std::min(threads, segments), 1);
  std::vector<std::vector<decltype(work(0))>> results(static_cast<std::size_t>(shares));
  run_shares(results.size(), [&](std::size_t index) -> void {
    auto& own = results[index];
    const auto share = static_cast<std::int64_t>(index);
    for (std::int64_t i = segments * share / shares;
         i < segments * (share + 1) / shares && (own.empty() || own.back().status); ++i) {
      own.push_back(work(i));
    }
  });
  for (auto& own : results) {
    for (auto& result : own) {
      if (!gather(std::move(result))) {
        return;
      }
    }
  }
}

}  // namespace detail

/// The same bits and the same first error as on one thread. Only long, random-access data is shared
/// out, and it must be safe to read from several threads at once.
template <std::floating_point Real = double, Likelihood L, DataOf<L> Data>
Summary<L, Real> summarize(const L& likelihood, Data&& data, Threads threads) {
  const auto run = [threads](std::int64_t segments, auto work, auto gather) -> void {
    detail::run_on_threads(threads.count(), segments, work, gather);
  };
  return detail::summary_of<Real>(likelihood, data, Purpose::removal, run);
}

}  // namespace conjugate
