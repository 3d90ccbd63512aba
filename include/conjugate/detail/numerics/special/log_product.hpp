/// \file
/// The log of a product of densities, any of which may be 0 or infinite.
#pragma once

#include <concepts>

#include <conjugate/detail/support/double_double.hpp>

namespace conjugate::detail {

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
