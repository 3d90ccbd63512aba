/// \file
/// The integral of a smooth unimodal function, given only its logarithm. Boost's rules need the
/// location and width of the peak, and silently miss a sharp one.
///
/// The range is transformed to the real line. A search finds the peak and its width there, and the
/// trapezoid rule then runs in t, where u = peak + width × sinh t.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>

#include <conjugate/detail/numerics/solvers/maximum.hpp>
#include <conjugate/detail/support/double_double.hpp>

namespace conjugate::detail {

/// The trapezoid rule for exp(log_f) over a range.
template <std::floating_point Real, std::invocable<Real> Function>
class SinhTrapezoidRule {
 public:
  /// `noise` is the rounding error of log_f, beyond which finer steps would not help.
  SinhTrapezoidRule(Function log_f, UnconstrainingTransform<Real> range, Real noise)
      : log_f_{log_f}, range_{range} {
    const auto transformed = [this](Real u) -> Real { return log_term(u); };
    peak_ = find_peak(transformed, range.reach(), Real{2});
    if (!peak_.is_found || peak_.height < rounding_floor) {
      return;
    }
    const Real tolerance = std::max(std::sqrt(epsilon<Real>) / 256,
                                    noise + 16 * epsilon<Real> * magnitude(peak_.height));
    sum_ = peak_.width;
    add_nodes(1);
    for (int level = 0; level < 8 && !diverges_; ++level) {
      const Real coarse = sum_.value();
      step_ /= 2;
      add_nodes(2);
      if (magnitude(sum_.value() - 2 * coarse) <= tolerance * sum_.high) {
        break;
      }
    }
  }

  /// +∞ if the integral diverges.
  [[nodiscard]] Real log_integral() const noexcept {
    if (peak_.height < rounding_floor) {
      return peak_.height;
    }
    if (!peak_.is_found || diverges_) {
      return plus_infinity<Real>();
    }
    return peak_.height + std::log(sum_.value() * step_);
  }

  /// Calls `visit(x, share)` at each node, with its share of the integral.
  template <std::invocable<Real, Real> Visit>
  void for_each(Visit visit) const {
    for (int i = -static_cast<int>(extents_[0] / step_); i * step_ <= extents_[1]; ++i) {
      if (const Real share = term(i * step_) / sum_.value(); share > 0) {
        visit(range_.point(place(i * step_)), share);
      }
    }
  }

 private:
  /// Below this log, the width of the peak is lost in the rounding of its height.
  static constexpr Real rounding_floor = -1e14;

  [[nodiscard]] Real place(Real t) const noexcept {
    return peak_.place + peak_.width * std::sinh(t);
  }

  [[nodiscard]] Real log_term(Real u) const {
    const Real value = log_f_(range_.point(u)) + range_.log_slope(u);
    return is_nan(value) ? -plus_infinity<Real>() : value;
  }

  /// The cap applies only where rounding error dominates the function.
  [[nodiscard]] Real term(Real t) const {
    const Real u = std::clamp(place(t), -range_.reach(), range_.reach());
    return peak_.width * std::cosh(t) * std::exp(std::min(log_term(u) - peak_.height, Real{30}));
  }

  /// Goes outwards from the first step, until the terms no longer matter.
  void add_nodes(int stride) {
    for (const int direction : {-1, 1}) {
      for (int i = 1;; i += stride) {
        const Real t = direction * i * step_;
        const Real value = term(t);
        const bool negligible = value < epsilon<Real> / 1024 * sum_.high;
        if (negligible || magnitude(place(t)) > range_.reach()) {
          diverges_ = diverges_ || value > 1024 * epsilon<Real> * sum_.high;
          extents_[direction > 0 ? 1 : 0] = magnitude(t);
          break;
        }
        sum_ += value;
      }
    }
  }

  Function log_f_;
  UnconstrainingTransform<Real> range_;
  Peak<Real> peak_{};
  Real step_ = Real{0.25};
  DoubleDouble<Real> sum_;
  std::array<Real, 2> extents_{};
  bool diverges_ = false;
};

/// log ∫ exp(log_f) over the range, or +∞ if that diverges.
template <std::floating_point Real, std::invocable<Real> Function>
Real log_integral(Function log_f, UnconstrainingTransform<Real> range, Real noise = 0) {
  return SinhTrapezoidRule<Real, Function>{log_f, range, noise}.log_integral();
}

}  // namespace conjugate::detail
