/// \file
/// The generator SplitMix64 (Steele, Lea and Flood 2014). It costs nothing to seed, so each restart
/// or chain has its own, and depends on its number alone.
#pragma once

#include <cstddef>
#include <cstdint>

namespace conjugate::network::detail {

class SplitMix64 {
 public:
  explicit SplitMix64(std::uint64_t seed) noexcept : state_{seed} {}

  std::uint64_t operator()() noexcept {
    std::uint64_t bits = state_ += 0x9E37'79B9'7F4A'7C15;
    bits = (bits ^ (bits >> 30U)) * 0xBF58'476D'1CE4'E5B9;
    bits = (bits ^ (bits >> 27U)) * 0x94D0'49BB'1331'11EB;
    return bits ^ (bits >> 31U);
  }

  std::size_t below(std::size_t bound) noexcept {
    return static_cast<std::size_t>((*this)() % bound);
  }

  /// In [0, 1).
  double uniform() noexcept { return static_cast<double>((*this)() >> 11U) * 0x1p-53; }

 private:
  std::uint64_t state_;
};

/// The index at which the running sum of the weights passes the share `u` of their total. It is
/// never that of a weight of 0.
template <class Weights>
std::size_t index_at_share(const Weights& weights, double u) noexcept {
  double left = 0;
  for (const double weight : weights) {
    left += weight;
  }
  left *= u;
  std::size_t found = 0;
  for (std::size_t i = 0; i < weights.size() && left >= 0; ++i) {
    found = weights[i] > 0 ? i : found;
    left -= weights[i];
  }
  return found;
}

}  // namespace conjugate::network::detail
