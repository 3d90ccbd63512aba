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

  /// x × 2^`exponent`.
  TinyProbability(double x, std::int64_t exponent) noexcept : TinyProbability{x} {
    const std::int64_t depth = (-exponent - (exponent > 0 ? 255 : 0)) / 256;
    *this *= TinyProbability{std::ldexp(1.0, static_cast<int>(exponent + 256 * depth))};
    depth_ += depth;
  }

  static TinyProbability from_log(double log) noexcept {
    const double exponent = std::ceil(log / std::numbers::ln2);
    return {std::exp(log - exponent * std::numbers::ln2), static_cast<std::int64_t>(exponent)};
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

  /// The divisor must not be 0. The quotient may be over 1.
  constexpr void operator/=(TinyProbability other) noexcept {
    mantissa_ /= other.mantissa_;
    depth_ -= other.depth_;
    if (mantissa_ > 1) {
      mantissa_ /= step;
      --depth_;
    }
  }

  /// A difference that would be negative is 0.
  void operator-=(TinyProbability other) noexcept {
    if (!is_zero()) {
      *this *= TinyProbability{1 - other.over(*this)};
    }
  }

  friend constexpr TinyProbability operator*(TinyProbability a, TinyProbability b) noexcept {
    a *= b;
    return a;
  }

  friend bool operator<(TinyProbability a, TinyProbability b) noexcept {
    return !b.is_zero() && a.over(b) < 1;
  }

  /// This as a share of a `total` that is not 0. The share is at most 1.
  [[nodiscard]] double over(TinyProbability total) const noexcept {
    const auto gap = static_cast<int>(std::clamp<std::int64_t>(depth_ - total.depth_, -2, 8));
    const double ratio = mantissa_ / total.mantissa_;
    return std::min(gap == 0 ? ratio : std::ldexp(ratio, -256 * gap), 1.0);
  }

  [[nodiscard]] double log() const noexcept {
    if (is_zero()) {
      return -plus_infinity<double>();
    }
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
