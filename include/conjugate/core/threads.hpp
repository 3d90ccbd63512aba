/// \file
/// Work on several threads.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <thread>
#include <utility>
#include <vector>

#include <conjugate/core/checks.hpp>
#include <conjugate/core/detail/all_or_nothing.hpp>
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

/// Calls `work(share)` for each share from 0 up, each on its own thread, waits for them all, and
/// throws what the first threw. `<future>` would add a twentieth to a small program's compile time.
template <std::invocable<std::size_t> Work, class Thread = std::thread,
          class Error = std::exception_ptr>
void run_shares(std::size_t shares, Work work) {
  std::vector<Error> errors(shares);
  {
    std::vector<Thread> threads;
    const ScopeExit join{[&]() -> void {
      for (Thread& thread : threads) {
        thread.join();
      }
    }};
    for (std::size_t share = 1; share < shares; ++share) {
      threads.emplace_back([&, share]() -> void {
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
        try {
          work(share);
        } catch (...) {
          errors[share] = std::current_exception();
        }
#else
        work(share);
#endif
      });
    }
    work(0);
  }
  for (const Error& error : errors) {
    if (error) {
      std::rethrow_exception(error);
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
