/// \file
/// Summarising on several threads.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <future>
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

/// The same bits and the same first error as on one thread. Only long, random-access data is shared
/// out, and it must be safe to read from several threads at once.
template <std::floating_point Real = double, Likelihood L, DataOf<L> Data>
Summary<L, Real> summarize(const L& likelihood, Data&& data, Threads threads) {
  const auto run = [threads](std::int64_t segments, auto work, auto gather) -> void {
    using Results = std::vector<decltype(work(0))>;
    const std::int64_t workers = std::min(threads.count(), segments);
    const auto share_of = [&](std::int64_t worker) -> Results {
      Results results;
      for (std::int64_t i = segments * worker / workers;
           i < segments * (worker + 1) / workers && (results.empty() || results.back().status);
           ++i) {
        results.push_back(work(i));
      }
      return results;
    };
    std::vector<std::future<Results>> shares;
    for (std::int64_t worker = 0; worker < workers; ++worker) {
      shares.push_back(
          std::async(worker == 0 ? std::launch::deferred : std::launch::async, share_of, worker));
    }
    for (std::future<Results>& share : shares) {
      for (auto& result : share.get()) {
        if (!gather(std::move(result))) {
          return;
        }
      }
    }
  };
  return detail::SummaryAccess::summarize<Real>(likelihood, data, detail::Constants::keep, run);
}

}  // namespace conjugate
