/// \file
/// Registers benchmarks under the names that report.py reads: "workload/contender".
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <iterator>
#include <memory>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include <benchmark/benchmark.h>

/// Small enough to stay in the second cache.
inline constexpr std::size_t in_cache = 32'768;

/// Seeded draws, made on first use. Every contender of a workload reads the same memory.
template <class T, class Distribution>
class Draws {
 public:
  Draws(Distribution distribution, std::size_t size) : distribution_{distribution}, size_{size} {}

  [[nodiscard]] std::size_t size() const { return size_; }

  [[nodiscard]] const std::vector<T>& values() const {
    if (values_->empty()) {
      std::mt19937_64 rng{1};
      Distribution distribution = distribution_;
      values_->reserve(size_);
      std::generate_n(std::back_inserter(*values_), size_,
                      [&]() -> T { return static_cast<T>(distribution(rng)); });
    }
    return *values_;
  }

 private:
  Distribution distribution_;
  std::size_t size_;
  std::shared_ptr<std::vector<T>> values_ = std::make_shared<std::vector<T>>();
};

template <class T, class Distribution>
Draws<T, Distribution> draws(Distribution distribution, std::size_t size = in_cache) {
  return {distribution, size};
}

/// Times `work(values)`, whose result is kept. So many values make one item.
template <class T, class Distribution, std::invocable<const std::vector<T>&> Work>
void contend(const std::string& name, const Draws<T, Distribution>& data, Work work,
             std::size_t each = 1) {
  benchmark::RegisterBenchmark(
      name.c_str(), [data, each, work = std::move(work)](benchmark::State& state) mutable -> void {
        const std::vector<T>& values = data.values();
        while (state.KeepRunning()) {
          benchmark::DoNotOptimize(work(values));
          benchmark::ClobberMemory();
        }
        state.counters["items"] = static_cast<double>(data.size()) / static_cast<double>(each);
      });
}
