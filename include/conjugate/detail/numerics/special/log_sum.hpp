/// \file
/// Sums and products of numbers that are known by their logarithms.
#pragma once

#include <algorithm>
#include <concepts>
#include <vector>

#include <conjugate/detail/support/double_double.hpp>
#include <conjugate/detail/support/floating_point.hpp>

namespace conjugate::detail {

/// log Σ e^term, for terms of any size, ±∞ included.
template <std::floating_point Real>
class LogSum {
 public:
  void add(Real term) noexcept {
    if (term > greatest_) {
      rest_ =
          is_finite(term) && is_finite(greatest_) ? (1 + rest_) * std::exp(greatest_ - term) : 0;
      greatest_ = term;
    } else if (is_finite(greatest_) && is_finite(term)) {
      rest_ += std::exp(term - greatest_);
    }
  }

  [[nodiscard]] Real value() const noexcept { return greatest_ + std::log1p(rest_); }

  /// The log of a term's share in the sum.
  [[nodiscard]] Real log_share(Real term) const noexcept {
    return (term - greatest_) - std::log1p(rest_);
  }

 private:
  Real greatest_ = -plus_infinity<Real>();
  Real rest_ = 0;  // the other terms, over the greatest
};

template <std::floating_point Real>
LogSum<Real> log_sum(const std::vector<Real>& terms) noexcept {
  LogSum<Real> sum;
  std::ranges::for_each(terms, [&](Real term) -> void { sum.add(term); });
  return sum;
}

/// It is −∞ if any term is, whatever poles the others meet.
template <std::floating_point Real>
class LogProduct {
 public:
  void operator+=(Real term) noexcept {
    if (is_finite(term + sum_.high)) {
      sum_ += term;
    } else {
      (term < 0 ? zero_ : pole_) = true;
    }
  }

  [[nodiscard]] DoubleDouble<Real> value() const noexcept {
    if (zero_ || pole_) {
      return zero_ ? -plus_infinity<Real>() : plus_infinity<Real>();
    }
    return sum_.normalized();
  }

 private:
  DoubleDouble<Real> sum_;
  bool zero_ = false;
  bool pole_ = false;
};

}  // namespace conjugate::detail
