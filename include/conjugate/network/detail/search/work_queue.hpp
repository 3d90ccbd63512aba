/// \file
/// Tasks of uneven length, shared among threads.
#pragma once

#include <algorithm>
#include <atomic>
#include <concepts>
#include <cstddef>
#include <vector>

#include <conjugate/core/threads.hpp>

namespace conjugate::network::detail {

/// Calls `work(worker, task)` for each task from 0 up. Each worker has a thread, and takes the next
/// task when it is free, so a result must not depend on the worker.
template <class Worker, std::invocable<Worker&, std::size_t> Work>
void run_tasks(std::vector<Worker>& workers, std::size_t tasks, Work work) {
  std::atomic<std::size_t> next{0};
  run_shares(std::min(workers.size(), tasks), [&](std::size_t thread) -> void {
    for (std::size_t task = next++; task < tasks; task = next++) {
      work(workers[thread], task);
    }
  });
}

}  // namespace conjugate::network::detail
