/// \file
/// A probability with an exponent of its own, so that no product of them underflows.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numbers>
#include <utility>

#include <conjugate/detail/support/floating_point.hpp>
#include <conjugate/detail/support/linkage.hpp>

namespace conjugate::detail {

/// The number `mantissa` × 2^(−256 `depth`), where the mantissa is 0 or from about 2^−256 to 1.
class TinyProbability {
 public:
  constexpr explicit TinyProbability(double probability = 0) noexcept : mantissa_{probability} {
    while (is_low()) {
      deepen();
    }
  }

  [[nodiscard]] constexpr bool is_zero() const noexcept { return mantissa_ == 0; }

  constexpr void operator*=(TinyProbability other) noexcept {
    mantissa_ *= other.mantissa_;
    depth_ += other.depth_;
    if (is_low()) [[unlikely]] {
      deepen();
    }
  }

  constexpr void operator+=(TinyProbability other) noexcept {
    if (depth_ != other.depth_) [[unlikely]] {
      if (is_zero() || (other.depth_ < depth_ && !other.is_zero())) {
        std::swap(*this, other);
      }
      other.mantissa_ *= other.depth_ == depth_ + 1 ? 1 / step : 0;
    }
    mantissa_ += other.mantissa_;
    if (depth_ > 0 && mantissa_ > 1) [[unlikely]] {
      mantissa_ /= step;
      --depth_;
    }
  }

  /// This over a `total` that is at least as great, and is not 0.
  [[nodiscard]] double over(TinyProbability total) const noexcept {
    const auto gap = static_cast<int>(std::clamp<std::int64_t>(depth_ - total.depth_, -8, 8));
    return std::min(std::ldexp(mantissa_ / total.mantissa_, -256 * gap), 1.0);
  }

  /// The log of a probability that is not 0.
  [[nodiscard]] double log() const noexcept {
    return std::min(std::log(mantissa_) - 256 * std::numbers::ln2 * static_cast<double>(depth_),
                    0.0);
  }

 private:
  static constexpr double step = 0x1p256;

  [[nodiscard]] constexpr bool is_low() const noexcept {
    return mantissa_ < 1 / step && mantissa_ > 0;
  }

  constexpr void deepen() noexcept {
    mantissa_ *= step;
    ++depth_;
  }

  double mantissa_;
  std::int64_t depth_ = 0;
};

}  // namespace conjugate::detail
