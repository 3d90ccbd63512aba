/// \file
/// The base of a kernel that is two exponents, each a sum from 0 up.
#pragma once

#include <concepts>

#include <conjugate/core/concepts.hpp>
#include <conjugate/core/detail/exact_sum.hpp>
#include <conjugate/core/detail/restoring.hpp>
#include <conjugate/core/error.hpp>

namespace conjugate::detail {

/// The exponents of a batch.
template <std::floating_point Real>
struct ExactExponents {
  ExactSum<Real> first;
  ExactSum<Real> second;
};

template <class Derived, std::floating_point Real>
class TwoExponents {
 public:
  constexpr Status multiply(const ExactExponents<Real>& batch) noexcept {
    TwoExponents result = *this;
    result.first_ += batch.first;
    result.second_ += batch.second;
    return become(result);
  }

  constexpr Status multiply(const Derived& other) noexcept {
    return multiply(ExactExponents<Real>{other.first_, other.second_});
  }

  constexpr Status divide(const Derived& other, Real weight_error = 0) noexcept {
    TwoExponents result = *this;
    const bool possible = result.first_.subtract(other.first_, weight_error) &&
                          result.second_.subtract(other.second_, weight_error);
    return possible ? become(result) : impossible_removal;
  }

  constexpr Status raise(Real power) noexcept {
    return become({first_.times(power), second_.times(power)});
  }

  /// Becomes 1 if it is that but for rounding.
  constexpr bool clear_if_negligible() noexcept {
    if (!first_.is_negligible() || !second_.is_negligible()) {
      return false;
    }
    first_.clear();
    second_.clear();
    return true;
  }

  friend constexpr bool operator==(const TwoExponents&, const TwoExponents&) noexcept = default;

 private:
  friend Restorer;
  friend Derived;

  void resume(const ExactSum<Real>& first, const ExactSum<Real>& second) noexcept {
    *this = {first, second};
  }

  constexpr TwoExponents() noexcept = default;
  constexpr TwoExponents(const ExactSum<Real>& first, const ExactSum<Real>& second) noexcept
      : first_{first}, second_{second} {}

  template <Number A, Number B>
  [[gnu::always_inline]] constexpr Status add(A first, B second) noexcept {
    if (!check_exponent(first) || !check_exponent(second)) [[unlikely]] {
      return check_exponent(first) ? check_exponent(second) : check_exponent(first);
    }
    if (!first_.can_add(first) || !second_.can_add(second)) [[unlikely]] {
      return summary_overflow;
    }
    first_ += first;
    second_ += second;
    return {};
  }

  constexpr Status become(const TwoExponents& result) noexcept {
    if (result.first_.overflowed() || result.second_.overflowed()) {
      return summary_overflow;
    }
    *this = result;
    return {};
  }

  ExactSum<Real> first_;
  ExactSum<Real> second_;
};

}  // namespace conjugate::detail
