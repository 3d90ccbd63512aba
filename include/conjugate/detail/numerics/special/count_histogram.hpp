/// \file
/// Sums of ψ(a + k) − ψ(a) over many counts k, at a cost proportional to the number of distinct
/// counts.
#pragma once

#include <algorithm>
#include <concepts>
#include <vector>

#include <conjugate/detail/numerics/special/information.hpp>
#include <conjugate/detail/support/double_double.hpp>

namespace conjugate::detail {

template <std::floating_point Real>
class CountHistogram {
 public:
  explicit CountHistogram(std::vector<Real> counts) {
    std::ranges::sort(counts);
    for (const Real count : counts) {
      if (bins_.empty() || bins_.back().count != count) {
        bins_.push_back({count, 0});
      }
      ++bins_.back().groups;
      total_ += count;
    }
  }

  [[nodiscard]] Real total() const noexcept { return total_; }
  [[nodiscard]] Real greatest() const noexcept { return bins_.empty() ? 0 : bins_.back().count; }

  /// Σ ψ(a + k) − ψ(a) − log(1 + k/a).
  [[nodiscard]] Real remainder(Real a) const {
    const bool large = a >= asymptotic_from<Real>;
    const auto series = [](Real x) -> Real {
      const Real inverse_square = 1 / (x * x);
      return inverse_square * bernoulli_series<Derivative::first>(inverse_square);
    };
    const Real own = large ? series(a) : digamma_remainder(a);
    return sum([&](Real k) -> Real {
      return large ? k / a / (2 * (a + k)) + (own - series(a + k)) : own - digamma_remainder(a + k);
    });
  }

  /// Σ ψ(a + k) − ψ(a).
  [[nodiscard]] Real digamma_step(Real a) const {
    return remainder(a) + sum([a](Real k) -> Real { return std::log1p(k / a); });
  }

  /// Σ ψ′(a) − ψ′(a + k).
  [[nodiscard]] Real trigamma_step(Real a) const {
    const Real own = scaled_trigamma_remainder(a) / a / a;
    return sum([&](Real k) -> Real {
      const Real b = a + k;
      // Only the speed of Newton's method depends on it, so two terms of the series will do.
      const Real rest = b > 1000 ? Real{0.5} + 1 / (6 * b) : scaled_trigamma_remainder(b);
      return k / (a * b) + (own - rest / (b * b));
    });
  }

 private:
  struct Bin {
    Real count;
    Real groups;
  };

  template <std::invocable<Real> Function>
  [[nodiscard]] Real sum(Function f) const {
    DoubleDouble<Real> total;
    for (const auto [count, groups] : bins_) {
      total += groups * f(count);
    }
    return total.value();
  }

  std::vector<Bin> bins_;
  Real total_ = 0;
};

}  // namespace conjugate::detail
